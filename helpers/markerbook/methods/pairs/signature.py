"""A classifier on the order of marker pairs within a sample (Zhou et al. 2021)."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.validation import check_is_fitted

from markerbook.errors import InputError, some_of
from markerbook.inputs import binary_outcome, covariate_mask
from markerbook.methods.adjusted import with_text_covariates
from markerbook.methods.base import CutoffClassifier, LogOddsMixin, NamedColumnsEstimator
from markerbook.methods.folds import stratified_folds
from markerbook.methods.pairs.ridge import RidgeLogistic, best_C
from markerbook.methods.pairs.screen import TieRule, orderings, screen_pairs
from markerbook.methods.solvers.svm_elimination import accuracy_curve, surviving_features
from markerbook.metrics.binary import youden_cutoff

C_GRID = (0.01, 0.1, 1.0, 10.0, 100.0)
MAX_FOREST_CELLS = 200_000_000

Folds = list[tuple[NDArray, NDArray]]


class NoReversedPairsWarning(UserWarning):
    """No pair passed the screen, so the fitted model uses no marker."""


def ordered_classes(values: ArrayLike, cuts: Sequence[float]) -> NDArray:
    """Classes one apart and centred on 0: -1, 0, +1 for two cuts. A value at a cut goes up."""
    return np.digitize(np.asarray(values, dtype=float), np.sort(cuts)) - len(cuts) / 2


class PairSignatureClassifier(LogOddsMixin, CutoffClassifier, NamedColumnsEstimator):
    """Screen reversed pairs, thin them by forest and SVM-RFE, and fit a ridge logistic model.

    A pair enters as +1, 0 or -1 (first marker greater, tied, less), so no increasing transform
    of a sample's marker values changes its score. If no pair is reversed, ``fit`` warns with
    ``NoReversedPairsWarning`` and uses the covariates alone; without any, the score is constant.

    Parameters
    ----------
    stability, ties, inclusive
        The screen; see ``reversed_pairs``.
    covariates
        Clinical columns of ``X``. They join the final model only, each penalised as if it spanned
        -1 to +1 like a pair, so their units do not matter.
    bins
        Cuts that turn a covariate into ordered classes, such as ``{"age": [70, 80]}``.
    max_candidates
        A random forest keeps this many pairs for SVM-RFE, if more are reversed.
    n_pairs
        The most pairs that SVM-RFE keeps. None: the fewest with the best mean accuracy.
    n_folds
        Stratified folds, taken in row order, that choose the number of pairs and ``C``.
    C_grid, scoring
        The inverse penalties to try, and the scikit-learn scorer that picks one.
    random_state
        The forest's seed.

    Attributes
    ----------
    pairs_
        The chosen pairs, as rows of the table of ``reversed_pairs``, with their ``coef``.
        ``reversed_pairs_`` and ``candidates_`` are those left by the screen and by the forest.
    accuracy_curve_
        SVM-RFE's accuracy by number of pairs (rows) and fold. The candidates were chosen with the
        held-out rows too, so it overstates accuracy on new samples.
    covariate_coef_
        Log odds per unit, or per class, of each covariate.
    C_
        The chosen inverse penalty.
    cutoff_
        The Youden cut-off of the training log odds, which include ``intercept_``.
    """

    def __init__(
        self,
        stability: float = 0.6,
        covariates: Sequence[Any] | None = None,
        *,
        ties: TieRule = "strict",
        inclusive: bool = False,
        bins: Mapping[Any, Sequence[float]] | None = None,
        max_candidates: int = 400,
        n_pairs: int | None = None,
        n_folds: int = 3,
        C_grid: Sequence[float] = C_GRID,
        scoring: str = "neg_log_loss",
        random_state: int | None = 0,
    ) -> None:
        self.stability = stability
        self.covariates = covariates
        self.ties = ties
        self.inclusive = inclusive
        self.bins = bins
        self.max_candidates = max_candidates
        self.n_pairs = n_pairs
        self.n_folds = n_folds
        self.C_grid = C_grid
        self.scoring = scoring
        self.random_state = random_state

    @with_text_covariates
    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn every step from these rows; rows of one group share an inner fold."""
        values = self._learn_columns(X, y, groups)
        self.classes_, is_case = binary_outcome(y)
        clinical = covariate_mask(self.columns_, self.covariates)
        self._check_settings(self.columns_[clinical])
        folds = stratified_folds(is_case, self.n_folds, None, groups, shuffle=False)

        self.reversed_pairs_ = screen_pairs(
            values[:, ~clinical],
            is_case,
            self.columns_[~clinical],
            self.stability,
            self.ties,
            self.inclusive,
        )
        self.candidates_ = self._most_important(self.reversed_pairs_, values, is_case)
        self.pairs_, self.accuracy_curve_ = self._eliminate(values, is_case, folds)

        self.covariate_coef_ = pd.Series(0.0, index=self.columns_[clinical])
        features = self._features(values)
        coef, self.intercept_, self.C_ = self._tuned_logistic(features, is_case, folds)
        self.pairs_ = self.pairs_.assign(coef=coef[: len(self.pairs_)]).reset_index(drop=True)
        self.covariate_coef_[:] = coef[len(self.pairs_) :]
        self.cutoff_ = youden_cutoff(is_case, self.decision_function(values))
        return self

    @property
    def selected_markers_(self) -> list[Any]:
        """The markers in the chosen pairs; covariates are not counted."""
        return pd.unique(self.pairs_[["first", "second"]].to_numpy().ravel()).tolist()

    def signature(self, X: Any) -> pd.DataFrame:
        """What the final model sees: each chosen pair's ordering, then the covariates."""
        pairs = [f"{a} > {b}" for a, b in self.pairs_[["first", "second"]].to_numpy()]
        return pd.DataFrame(
            self._features(X),
            index=X.index if isinstance(X, pd.DataFrame) else None,
            columns=[*pairs, *self.covariate_coef_.index],
        )

    def decision_function(self, X: Any) -> NDArray:
        """The log odds of being a case. Compare it with ``cutoff_``."""
        features = self._features(X)
        coef = np.concatenate([self.pairs_["coef"], self.covariate_coef_])
        # Summed row by row, so that samples with one pattern tie exactly.
        return (np.ascontiguousarray(features) * coef).sum(axis=1) + self.intercept_

    def _set_effects(self, effects: pd.Series, shift: float) -> None:
        self.covariate_coef_[effects.index] = effects
        self.intercept_ += shift

    def _check_settings(self, covariates: pd.Index) -> None:
        n_pairs = 1 if self.n_pairs is None else self.n_pairs
        for name, value in {"max_candidates": self.max_candidates, "n_pairs": n_pairs}.items():
            if not isinstance(value, Integral) or int(value) < 1:
                raise InputError(f"{name} must be a whole number from 1 up, not {value!r}.")
        if np.ndim(self.C_grid) != 1 or not len(self.C_grid) or min(self.C_grid) <= 0:
            raise InputError(f"C_grid must be a list of positive numbers, not {self.C_grid!r}.")
        if unknown := [name for name in self.bins or {} if name not in covariates]:
            raise InputError(f"bins names columns that are not covariates: {some_of(unknown)}.")
        for name, cuts in (self.bins or {}).items():
            if np.ndim(cuts) != 1 or not np.isfinite(cuts).all():
                raise InputError(f"The cuts of {name!r} must be a list of numbers, not {cuts!r}.")

    def _most_important(
        self, pairs: pd.DataFrame, values: NDArray, is_case: NDArray
    ) -> pd.DataFrame:
        if len(pairs) <= self.max_candidates:
            return pairs
        if len(pairs) * len(values) > MAX_FOREST_CELLS:
            raise InputError(
                f"{len(pairs):,} pairs are reversed; with {len(values):,} samples the forest "
                f"takes up to {MAX_FOREST_CELLS // len(values):,}. Raise stability."
            )
        forest = RandomForestClassifier(random_state=self.random_state)
        importance = forest.fit(self._orderings(pairs, values), is_case).feature_importances_
        return pairs.iloc[np.argsort(-importance, kind="stable")[: self.max_candidates]]

    def _eliminate(
        self, values: NDArray, is_case: NDArray, folds: Folds
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The pairs that SVM-RFE keeps, and its accuracy curve if it chose their number."""
        size, curve = self.n_pairs, pd.DataFrame()
        if self.candidates_.empty:
            warnings.warn(
                f"No pair is reversed at a stability of {self.stability:.0%}, so the "
                "model uses no marker. A lower stability admits weaker pairs.",
                NoReversedPairsWarning,
                stacklevel=3,
            )
            return self.candidates_, curve
        features = self._orderings(self.candidates_, values)
        if size is None:
            curve = accuracy_curve(features, is_case, folds)
            size = int(curve.sum(axis=1).idxmax())
        return self.candidates_.iloc[surviving_features(features, is_case, size)], curve

    def _orderings(self, pairs: pd.DataFrame, X: Any) -> NDArray:
        positions = self.columns_.get_indexer(pairs[["first", "second"]].to_numpy().ravel())
        used, place = np.unique(positions, return_inverse=True)
        values = self._values_of(X, used)
        # A few rows at a time, as there may be millions of pairs.
        blocks = np.array_split(values, 1 + len(values) * len(pairs) // 1_000_000)
        return np.vstack([orderings(b[:, place[::2]], b[:, place[1::2]]) for b in blocks])

    def _features(self, X: Any) -> NDArray:
        check_is_fitted(self, "pairs_")
        names = self.covariate_coef_.index
        clinical = self._values_of(X, self.columns_.get_indexer(names)).copy()
        for name, cuts in (self.bins or {}).items():
            column = names.get_loc(name)
            clinical[:, column] = ordered_classes(clinical[:, column], cuts)
        return np.hstack([self._orderings(self.pairs_, X), clinical])

    def _tuned_logistic(
        self, features: NDArray, is_case: NDArray, folds: Folds
    ) -> tuple[NDArray, float, float]:
        """Coefficients on the scale of ``features``, the intercept, and the chosen ``C``."""
        if not features.shape[1]:
            return np.empty(0), float(logit(is_case.mean())), float("nan")
        centre, scale = features.mean(axis=0), np.ptp(features, axis=0) / 2
        scale[: len(self.pairs_)] = scale[scale == 0] = 1
        features = (features - centre) / scale
        C = best_C(features, is_case, folds, self.C_grid, self.scoring)
        best = RidgeLogistic(C).fit(features, is_case)
        coef = best.coef_ / scale
        return coef, float(best.intercept_ - centre @ coef), float(C)
