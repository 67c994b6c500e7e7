"""The elastic-net path of a Cox model (Simon et al. 2011, doi:10.18637/jss.v039.i05)."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from markerbook.errors import InputError, some_of
from markerbook.inputs import check_same_rows, column_names, numeric_matrix
from markerbook.methods.solvers.proximal_newton import PathSolver
from markerbook.methods.solvers.risk_sets import RiskSets, Ties, risk_sets
from markerbook.methods.solvers.standard_columns import StandardColumns
from markerbook.metrics.follow_up import FollowUp


@dataclass(frozen=True)
class CoxPath:
    """``coef`` has a row per value of ``lambdas`` and a column per column of X, on X's scale."""

    lambdas: NDArray
    coef: NDArray


def cox_path(
    X: Any,
    time: ArrayLike,
    event: ArrayLike,
    *,
    l1_ratio: float,
    lambdas: ArrayLike | None = None,
    penalty_factor: ArrayLike | None = None,
    ties: Ties = "breslow",
    n_lambdas: int = 100,
    entry: ArrayLike | None = None,
) -> CoxPath:
    """Penalised Cox fits, with exact zeros, for a series of penalties.

    Each minimises ``-loglik / n + lambda * sum(f * (l1_ratio |b| + (1 - l1_ratio) b^2 / 2))``.
    As in glmnet, b is the coefficient of a standardised column, and the ``penalty_factor`` f is
    rescaled to average 1. A factor of 0 forces a column in; a constant column gets 0.
    With ``entry``, on the scale of ``time``, a person is at risk only after it.

    ``lambdas`` are returned in the order given. By default ``n_lambdas`` of them fall
    geometrically from the largest useful one to 1e-4 of it (0.01 with more columns than rows).
    Unlike glmnet's, the path never ends early: each fit converges or raises an error.
    """
    problem = CoxProblem.checked(X, time, event, penalty_factor, ties, entry)
    (l1_ratio,) = checked_l1_ratios([l1_ratio])
    grid = problem.grid(l1_ratio, n_lambdas) if lambdas is None else checked_lambdas(lambdas)
    return CoxPath(grid, problem.path(l1_ratio, grid))


class CoxProblem:
    """The ``rows`` of a cohort, sorted by time and standardised once for any number of fits."""

    def __init__(
        self, X: NDArray, sets: RiskSets, factors: NDArray, names: pd.Index | None = None
    ) -> None:
        self.rows, self.factors = sets.rows.astype(np.intp), factors
        self._names = names
        self.columns = StandardColumns(X, self.rows)
        self.sets = sets.renumbered()
        self.start = PathSolver(self.columns, self.sets.at, self.sets.rows, factors)
        self._refuse_undetermined(self.start)

    @classmethod
    def checked(
        cls,
        X: Any,
        time: Any,
        event: Any,
        penalty_factor: ArrayLike | None,
        ties: Ties,
        entry: Any = None,
    ) -> "CoxProblem":
        """The problem for a user's input, or an error that says what is wrong with it."""
        values = numeric_matrix(X)
        sets = risk_sets(FollowUp.checked(time, event, entry), ties)
        check_same_rows(X, time, event, entry)
        names = column_names(X)
        return cls(values, sets, _rescaled_factors(penalty_factor, names), names)

    def grid(self, l1_ratio: float, n_lambdas: int = 100) -> NDArray:
        """glmnet's penalties. Ridge zeroes nothing, so it starts where a ratio of 0.001 would."""
        if not isinstance(n_lambdas, Integral) or n_lambdas < 1:
            raise InputError(f"n_lambdas must be a whole number from 1 up, not {n_lambdas!r}.")
        # With no penalised column to bring in, all penalties give the same fit.
        largest = (self.start.largest_penalty or 1.0) / max(l1_ratio, 1e-3)
        span = 1e-2 if len(self.factors) > len(self.rows) else 1e-4
        return largest * np.geomspace(1, span, n_lambdas)

    def path(self, l1_ratio: float, lambdas: NDArray) -> NDArray:
        """The coefficients at each penalty, on the original scale."""
        solver = self.start.branch(l1_ratio)
        coef = np.empty((len(lambdas), len(self.factors)))
        for k in np.argsort(-lambdas):
            solver.solve(lambdas[k])
            coef[k] = solver.original_coef()
        if lambdas.min() == 0:
            self._refuse_undetermined(solver)
        return coef

    def _refuse_undetermined(self, solver: PathSolver) -> None:
        """Only for named columns: a fold of a sound cohort may lack events in a rare group."""
        if self._names is not None and len(columns := solver.undetermined()):
            raise InputError(
                f"These unpenalised columns have no finite estimate: "
                f"{some_of(self._names[columns])}. They are collinear, or they order the events "
                "perfectly, as a group without events does. Penalise them or leave some out."
            )


def checked_l1_ratios(l1_ratios: ArrayLike) -> NDArray:
    """One or more L1 ratios as an array."""
    ratios = _numbers(l1_ratios, "l1_ratio")
    if (ratios > 1).any():
        raise InputError(f"l1_ratio runs from 0 (ridge) to 1 (lasso), not to {ratios.max():g}.")
    return ratios


def checked_lambdas(lambdas: ArrayLike) -> NDArray:
    """One or more penalties as an array."""
    return _numbers(lambdas, "A penalty")


def _rescaled_factors(penalty_factor: Any, names: pd.Index) -> NDArray:
    if penalty_factor is None:
        return np.ones(len(names))
    if isinstance(penalty_factor, pd.Series):
        labels = penalty_factor.index
        if set(labels) == set(names):
            penalty_factor = penalty_factor.loc[names]
        elif not isinstance(labels, pd.RangeIndex) and not isinstance(names, pd.RangeIndex):
            odd = some_of(names.symmetric_difference(labels, sort=False))
            raise InputError(f"The penalty factors and X name different columns: {odd}.")
    factors = _numbers(penalty_factor, "A penalty factor")
    if len(factors) != len(names):
        raise InputError(f"There are {len(factors)} penalty factors for {len(names)} columns.")
    return factors / (factors.mean() or 1)


def _numbers(given: ArrayLike, what: str) -> NDArray:
    try:
        values = np.array(given, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a number, not {given!r}.") from None
    if values.ndim != 1 or not len(values):
        raise InputError(f"{what} must be a number or a list of them, not shape {values.shape}.")
    wrong = ~np.isfinite(values) | (values < 0)
    if wrong.any():
        raise InputError(f"{what} must be finite and not negative, unlike {values[wrong][0]:g}.")
    return values
