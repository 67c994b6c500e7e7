"""Lasso, ridge and elastic-net logistic regression, with covariates left unpenalised."""

from collections.abc import Sequence
from itertools import takewhile
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from markerbook.errors import InputError
from markerbook.inputs import binary_outcome, covariate_mask
from markerbook.methods.adjusted import with_text_covariates
from markerbook.methods.base import check_max_markers
from markerbook.methods.folds import stratified_folds
from markerbook.methods.logistic.unpenalised import (
    LogOddsClassifier,
    fit_logistic,
    warn_of_separation,
)
from markerbook.methods.solvers.binomial import LogisticProblem
from markerbook.metrics.binary import youden_cutoff


class LogisticElasticNet(LogOddsClassifier):
    """Minimises ``-loglik / n + penalty * sum(f * (l1_ratio |b| + (1 - l1_ratio) b² / 2))``.

    As in glmnet, b is the coefficient of a standardised column, and the factors f, which are 0
    for the covariates, average 1.

    Parameters
    ----------
    l1_ratio
        From 0 (ridge) to 1 (lasso).
    penalty
        glmnet's lambda. By default, that with the least deviance in ``n_folds`` stratified folds.
    covariates
        The clinical columns of ``X``.
    max_markers
        The penalty is kept large enough that no more markers than this enter.

    Attributes
    ----------
    coef_
        Log odds per unit of each column of ``X``, added to ``intercept_``.
    penalty_
        The penalty used.
    tuning_
        The held-out deviance per sample along the path, until the fits plainly overfit; None if
        a penalty was given.
    cutoff_
        The Youden cut-off of the training scores.
    """

    def __init__(
        self,
        l1_ratio: float = 1.0,
        penalty: float | None = None,
        covariates: Sequence[Any] | None = None,
        *,
        max_markers: int | None = None,
        n_folds: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.penalty = penalty
        self.covariates = covariates
        self.max_markers = max_markers
        self.n_folds = n_folds
        self.random_state = random_state

    @with_text_covariates
    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Tune and fit. Rows with the same value of ``groups`` stay in the same inner fold."""
        self._check_settings()
        values = self._learn_columns(X, y, groups)
        self.classes_, cases = binary_outcome(y)
        penalised = ~covariate_mask(self.columns_, self.covariates)
        problem = LogisticProblem(values, cases, penalised, self.l1_ratio)
        penalties = self._penalties(problem, wide=values.shape[1] > len(values))
        if self.max_markers is not None:
            most = self.max_markers
            fits = problem.path(penalties)
            allowed = takewhile(lambda fit: np.count_nonzero(fit[0][penalised]) <= most, fits)
            penalties = penalties[: sum(1 for _ in allowed)]

        self.tuning_: pd.Series | None = None
        self.penalty_ = float(penalties[-1])
        if self.penalty is None:
            folds = stratified_folds(cases, self.n_folds, self.random_state, groups)
            deviance = np.fromiter(problem.held_out_deviance(folds, penalties), float)
            tried = pd.Index(penalties[: len(deviance)], name="penalty")
            self.tuning_ = pd.Series(deviance / len(cases), tried, name="deviance")
            self.penalty_ = float(penalties[deviance.argmin()])

        ((self.coef_, self.intercept_),) = problem.path(np.array([self.penalty_]))
        self.cutoff_ = youden_cutoff(cases, values @ self.coef_ + self.intercept_)
        if not fit_logistic(values[:, ~penalised | (self.penalty_ == 0)], cases).converged:
            warn_of_separation()
        return self

    def _penalties(self, problem: LogisticProblem, wide: bool) -> NDArray:
        """Falling penalties. Ridge changes slowly along them; a capped panel needs fine steps."""
        if self.l1_ratio == 0:
            step, span = 0.6, 1e-7
        else:
            step, span = 0.9 if self.max_markers is None else 0.96, 1e-2 if wide else 1e-4
        grid = problem.largest_penalty * step ** np.arange(np.log(span) / np.log(step) + 1)
        if self.penalty is None:
            return grid
        return np.append(grid[grid > self.penalty], self.penalty)

    def _check_settings(self) -> None:
        ratio, penalty, most = self.l1_ratio, self.penalty, self.max_markers
        if not (isinstance(ratio, Real) and 0 <= ratio <= 1):
            raise InputError(f"l1_ratio runs from 0 (ridge) to 1 (lasso), not {ratio!r}.")
        if penalty is not None and not (isinstance(penalty, Real) and 0 <= penalty < np.inf):
            raise InputError(f"penalty must be None or a number from 0 up, not {penalty!r}.")
        check_max_markers(most)
        if most is not None and ratio < 1e-3:
            raise InputError("Ridge keeps every marker: max_markers needs a larger l1_ratio.")
