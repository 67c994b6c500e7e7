"""The elastic-net Cox model as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from markerbook.errors import InputError
from markerbook.inputs import check_same_rows, covariate_mask
from markerbook.methods.adjusted import with_text_covariates
from markerbook.methods.base import LinearScore, check_max_markers
from markerbook.methods.cox.absolute_risk import AbsoluteRiskMixin
from markerbook.methods.cox.path import CoxProblem, checked_l1_ratios, checked_lambdas
from markerbook.methods.cox.tuning import Tuning, cross_validate
from markerbook.methods.folds import event_strata, stratified_folds
from markerbook.methods.solvers.risk_sets import Ties
from markerbook.metrics.concordance import concordance
from markerbook.metrics.follow_up import FollowUp, outcome_columns


class CoxScore(AbsoluteRiskMixin, LinearScore):
    """A linear score that is the log relative hazard."""

    def predict(self, X: Any) -> NDArray:
        """The log hazard relative to the average training sample; higher means higher risk."""
        return self.linear_score(X)

    def score(self, X: Any, y: Any) -> float:
        """Harrell's C."""
        check_same_rows(X, *outcome_columns(y).values())
        seen = FollowUp.read(y)
        return concordance(seen.time, seen.event, self.predict(X), entry=seen.entry).estimate

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class CoxElasticNet(CoxScore):
    """A penalised Cox model; ``y`` is a table with the columns ``time`` and ``event``.

    With a column ``entry``, a person is at risk only after it. People marked in a column
    ``competing`` are censored, so the model is of the event's cause-specific hazard. They get a
    model of their own, and ``predict_risk`` combines the two.

    ``l1_ratio`` runs from 0 (ridge) to 1 (lasso), and ``penalty`` is glmnet's lambda: see
    ``cox_path``. The columns named in ``covariates`` are not penalised. If ``penalty`` is None, or
    either is a list, the choice is made by the least grouped deviance in ``n_folds`` folds,
    stratified by event, along the whole path. Several ratios share the penalties of the largest;
    the smaller ones end once they have clearly passed their least deviance. The path ends before
    more than ``max_markers`` enter.

    After ``fit``: ``coef_`` (log hazard ratios on the scale of X), ``l1_ratio_``, ``penalty_``,
    ``selected_markers_``, and ``tuning_`` (None if there was nothing to choose).
    """

    def __init__(
        self,
        l1_ratio: float | Sequence[float] = 1.0,
        penalty: float | Sequence[float] | None = None,
        covariates: Sequence[Any] | None = None,
        *,
        max_markers: int | None = None,
        ties: Ties = "breslow",
        n_folds: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.penalty = penalty
        self.covariates = covariates
        self.max_markers = max_markers
        self.ties = ties
        self.n_folds = n_folds
        self.random_state = random_state

    @with_text_covariates
    def fit(self, X: Any, y: Any, groups: ArrayLike | None = None) -> Self:
        """Tune and fit. Rows with the same value of ``groups`` stay in the same inner fold."""
        self._learn_columns(X, outcome_columns(y)["time"], groups)
        check_same_rows(X, *outcome_columns(y).values())
        follow_up = FollowUp.read(y)
        penalised = ~covariate_mask(self.columns_, self.covariates)
        problem = CoxProblem.checked(
            X, follow_up.time, follow_up.event, penalised, self.ties, follow_up.entry
        )
        ratios = checked_l1_ratios(self.l1_ratio)
        penalty = self.penalty
        lambdas = problem.grid(ratios.max()) if penalty is None else checked_lambdas(penalty)
        if penalty is None and not ratios.any() and len(problem.factors) > len(problem.rows):
            lambdas = lambdas[::9]  # ridge changes slowly, so steps of a third are fine enough
        lambdas = self._within_the_cap(problem, ratios, lambdas)

        self.tuning_: Tuning | None = None
        self.l1_ratio_, self.penalty_ = float(ratios[0]), float(lambdas[0])
        if len(ratios) * len(lambdas) > 1 and penalised.any():
            strata = event_strata(follow_up.event, self.n_folds, groups)
            folds = stratified_folds(strata, self.n_folds, self.random_state, groups)
            training_rows = [rows for rows, _ in folds]
            self.tuning_ = tuning = cross_validate(problem, training_rows, ratios, lambdas)
            self.l1_ratio_, self.penalty_ = tuning.l1_ratio, tuning.penalty

        (self.coef_,) = problem.path(self.l1_ratio_, np.array([self.penalty_]))
        self.intercept_ = -float(problem.columns.mean @ self.coef_)
        self._learn_risks(X, follow_up, self.penalty_ == 0, groups)
        return self

    def _within_the_cap(self, problem: CoxProblem, ratios: NDArray, lambdas: NDArray) -> NDArray:
        """The penalties, raised to the last at which no more than ``max_markers`` have entered."""
        check_max_markers(most := self.max_markers)
        if most is None:
            return lambdas
        if len(ratios) > 1 or ratios[0] < 1e-3:
            raise InputError("max_markers needs a single l1_ratio, above 0.")
        steps, solver = (
            np.union1d(problem.grid(ratios[0]), lambdas),
            problem.start.branch(ratios[0]),
        )
        least = steps[-1]
        for penalty in steps[steps >= lambdas.min()][::-1]:
            solver.solve(penalty)
            if np.count_nonzero(solver.original_coef() * problem.factors) > most:
                break
            least = penalty
        return np.unique(np.maximum(lambdas, least))[::-1]
