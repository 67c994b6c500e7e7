"""Choosing a Cox elastic net's L1 ratio and penalty by cross-validation.

A fold is scored by the grouped deviance of Verweij and van Houwelingen (1993), as in glmnet: the
deviance of everyone less that of the training rows. Held-out events thus keep their whole risk
sets, however small the fold.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markerbook.errors import InputError
from markerbook.methods.cox.path import CoxProblem, checked_l1_ratios, checked_lambdas
from markerbook.methods.solvers.proximal_newton import PathSolver
from markerbook.methods.solvers.risk_sets import Ties

_TOLERANCE = 1e-3
_FEW_COLUMNS = 500
_CLEAR_RISE = 10.0
_PATIENCE = 5
_STRIDE = 0.7


@dataclass(frozen=True)
class Tuning:
    """Cross-validated deviance per event, by L1 ratio (rows) and penalty (columns).

    It is NaN where early stopping skipped a fit, which can be a whole row. Of equal deviances, the
    larger penalty is chosen, and then the larger L1 ratio.
    """

    l1_ratios: NDArray
    lambdas: NDArray
    deviance: NDArray

    @property
    def l1_ratio(self) -> float:
        return float(self.l1_ratios[self._best[0]])

    @property
    def penalty(self) -> float:
        return float(self.lambdas[self._best[1]])

    @property
    def least_deviance(self) -> float:
        return float(np.nanmin(self.deviance))

    @property
    def _best(self) -> tuple[int, int]:
        tied = np.argwhere(self.deviance == self.least_deviance)
        return max(map(tuple, tied), key=lambda at: (self.lambdas[at[1]], self.l1_ratios[at[0]]))


def tune_cox(
    X: Any,
    time: ArrayLike,
    event: ArrayLike,
    folds: Sequence[tuple[NDArray, NDArray]],
    *,
    l1_ratios: ArrayLike,
    lambdas: ArrayLike | None = None,
    penalty_factor: ArrayLike | None = None,
    ties: Ties = "breslow",
    stop_early: bool = True,
    entry: ArrayLike | None = None,
) -> Tuning:
    """Cross-validate every pair of L1 ratio and penalty on ``folds`` of (training, held-out) rows.

    All ratios share the ``lambdas``: by default, ``cox_path``'s for the largest ratio. With
    ``stop_early``, deviances well above the least are only approximate, and all ratios but the
    largest skip the weaker penalties once they have clearly passed their minimum.
    """
    problem = CoxProblem.checked(X, time, event, penalty_factor, ties, entry)
    ratios = checked_l1_ratios(l1_ratios)
    grid = problem.grid(ratios.max()) if lambdas is None else checked_lambdas(lambdas)
    return cross_validate(problem, [rows for rows, _ in folds], ratios, grid, stop_early)


def cross_validate(
    problem: CoxProblem,
    training_rows: Sequence[NDArray],
    l1_ratios: NDArray,
    lambdas: NDArray,
    stop_early: bool = True,
) -> Tuning:
    """``tune_cox`` for a prepared problem. Each fold holds out all but its ``training_rows``."""
    everyone = problem.sets
    subsets = [everyone.subset(np.isin(problem.rows, rows)) for rows in training_rows]
    held_out_events = sum(everyone.n_events - subset.n_events for subset in subsets)
    if not held_out_events:
        raise InputError("No fold holds out an event.")
    columns = problem.columns.rounded()
    starts = [PathSolver(columns, subset.at, subset.rows, problem.factors) for subset in subsets]
    if len(l1_ratios) > 1 and len(problem.factors) <= min(_FEW_COLUMNS, len(problem.rows) / 4):
        for start in starts:
            start.share_hessian()

    def deviance_of(solvers: list[PathSolver]) -> float:
        etas = zip(subsets, (solver.linear_predictor() for solver in solvers), strict=True)
        return sum(everyone.deviance(eta) - subset.deviance(eta) for subset, eta in etas)

    lambdas = np.unique(lambdas)[::-1]
    deviance = np.full((len(l1_ratios), len(lambdas)), np.nan)
    rule = _StoppingRule(appearances=held_out_events / everyone.n_events)
    for n_done, row in enumerate(np.argsort(-l1_ratios)):
        solvers = [start.branch(l1_ratios[row], _TOLERANCE) for start in starts]
        for k, penalty in enumerate(lambdas):
            if stop_early and not n_done and rule.passes_over(deviance[row, :k], lambdas):
                continue
            # Fits that are out of the running need only be good enough to show that.
            for roughly in (stop_early and k > 0 and rule.trails(deviance[row, k - 1]), False):
                for solver in solvers:
                    solver.solve(penalty, roughly)
                deviance[row, k] = deviance_of(solvers)
                if not roughly or rule.trails(deviance[row, k]):
                    break
            passed = rule.ends(deviance[row, : k + 1], penalty * l1_ratios[row])
            if stop_early and passed and n_done:
                break
        if not n_done:  # The strides of the first path leave gaps.
            done = np.flatnonzero(~np.isnan(deviance[row]))
            deviance[row] = np.interp(np.arange(len(lambdas)), done, deviance[row, done])
        if stop_early and rule.ends_all(deviance[row]):
            break
    return Tuning(l1_ratios, lambdas, deviance / held_out_events)


class _StoppingRule:
    """Ends a path once it has clearly passed its minimum and is far above the best of any path.

    Deviances are on the chi-square scale, where each useless coefficient costs about 1. They can
    rise and then fall far, when what matters is the difference of two near-identical markers. The
    largest L1 ratio is the first to find that, so its path is followed to the end, and no other
    ends before the L1 penalty of the best fit so far.
    """

    def __init__(self, appearances: float) -> None:
        self._unit = max(appearances, 1)
        self._least = self._l1_at_least = self._last_start = np.inf

    def ends(self, curve: NDArray, l1_penalty: float) -> bool:
        """Whether to leave this path, given its deviances so far."""
        if curve[-1] <= self._least:
            self._least, self._l1_at_least = curve[-1], l1_penalty
        clear_rises = self._clear_rises(curve[-1])
        steps_past_minimum = np.nanargmin(curve[::-1])
        return bool(
            l1_penalty <= self._l1_at_least
            and clear_rises > 1
            and clear_rises * steps_past_minimum > _PATIENCE
        )

    def trails(self, deviance: float) -> bool:
        """True also of a fit that was passed over."""
        return not deviance <= self._least + _CLEAR_RISE * self._unit / 2

    def passes_over(self, curve: NDArray, lambdas: NDArray) -> bool:
        """Whether to skip the next penalty: a path far behind, and rising, takes strides."""
        done, following = np.flatnonzero(~np.isnan(curve)), len(curve) + 1
        return bool(
            len(done) > 1
            and following < len(lambdas)
            and lambdas[following] > _STRIDE * lambdas[done[-1]]
            and self._clear_rises(curve[done[-1]]) > 1
            and curve[done[-1]] > curve[done[-2]]
        )

    def ends_all(self, curve: NDArray) -> bool:
        """Whether this path overfits badly from its start: smaller L1 ratios shrink even less."""
        worsening, self._last_start = curve[0] > self._last_start, curve[0]
        hopeless = np.nanargmin(curve) == 0 and self._clear_rises(curve[0]) > _PATIENCE
        return bool(worsening and hopeless)

    def _clear_rises(self, deviance: float) -> float:
        return (deviance - self._least) / (_CLEAR_RISE * self._unit)
