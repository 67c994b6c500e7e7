"""Elastic-net paths by proximal Newton steps, for any concave log-likelihood.

The objective is glmnet's: ``-loglik / n + penalty * sum(factor * (r |b| + (1 - r) b^2 / 2))`` with
r the L1 ratio and b on the scale of the standardised columns. Gradients are always exact, so the
Hessian only affects how fast the steps converge, and is kept for as long as it serves. Steps are
taken in a working set of columns; every solution is then checked against all the others.
"""

from collections.abc import Callable
from copy import copy
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from markerbook.errors import MarkerbookError
from markerbook.kernels import kernel
from markerbook.methods.solvers.large_cohorts import Screen, narrow_root
from markerbook.methods.solvers.quadratic_models import GramModel, SampleSpaceModel
from markerbook.methods.solvers.standard_columns import LARGE, StandardColumns

EXACT = 2e-5
_ROUGH = 0.15
# A prior with a standard deviation of 3,000 keeps unpenalised coefficients finite.
_FAINT_RIDGE = 1e-7
_LONGEST_STRIDE = 0.7
_MOST_STEPS = 300


class ConvergenceError(MarkerbookError):
    """A fit whose optimum was not reached."""


class Likelihood(Protocol):
    """A log-likelihood at one linear predictor; its score is ``X.T @ residuals``."""

    log_likelihood: float

    @property
    def residuals(self) -> NDArray: ...

    def information_root(self, columns: NDArray, which: NDArray) -> NDArray: ...


class _Point(NamedTuple):
    coef: NDArray
    gradient: NDArray
    likelihood: Likelihood


class PathSolver:
    """Solves for ever smaller penalties, each from the solution before. It starts at the fit of
    the unpenalised columns alone, and ``branch`` sets off from there with a given L1 ratio.

    Only ``rows`` enter the likelihood, and the penalty is rescaled to their standard deviations,
    so the folds of a cross-validation share one copy of the columns and yet learn nothing from
    their held-out rows. The solution is ``coef`` for the columns ``working``, and 0 elsewhere.
    """

    def __init__(
        self,
        columns: StandardColumns,
        likelihood_at: Callable[[NDArray], Likelihood],
        rows: NDArray,
        factors: NDArray,
    ) -> None:
        self._columns, self._likelihood_at, self._n = columns, likelihood_at, len(rows)
        self._spread = columns.spread_within(rows)
        self._weight = len(rows) * factors * self._spread
        self._per_weight = np.divide(
            1, self._weight, out=np.zeros(len(factors)), where=self._weight > 0
        )
        self._l1_ratio, self._penalty, self._tolerance = 1.0, 0.0, 1e-8
        self._outside = self._weight > 0
        self._drift: NDArray
        self.working = np.flatnonzero((factors == 0) & (self._spread > 0))
        self._point = self._evaluate(np.zeros(len(self.working)))
        self._refresh()
        self._converge()
        self._point = self._evaluate(self.coef)
        self._refresh()
        residuals = self._point.likelihood.residuals
        scores = columns.correlate(np.arange(len(factors)), residuals)
        self._screen = Screen(columns, residuals, scores) if columns.values.size > LARGE else None
        self._pressure = abs(scores) * self._per_weight
        #: The smallest lasso penalty at which every penalised coefficient is 0.
        self.largest_penalty = float(self._pressure.max())

    def share_hessian(self) -> None:
        """Take in every column now, so that all later branches start from one Hessian."""
        self._admit(0.0)
        self.coef = self._point.coef

    def branch(self, l1_ratio: float, tolerance: float = EXACT) -> "PathSolver":
        """A solver for one path. It stops at a step below ``tolerance``, and takes that step."""
        solver = copy(self)
        solver._l1_ratio, solver._tolerance = l1_ratio, tolerance
        solver._penalty = self.largest_penalty / max(l1_ratio, 0.03)
        solver._outside, solver._screen = self._outside.copy(), copy(self._screen)
        assert isinstance(self._model, GramModel)
        solver._model = self._model.branch()
        return solver

    def solve(self, penalty: float, roughly: bool = False) -> None:
        """Move to ``penalty``, by way of larger ones if it is far below the last."""
        if penalty * self._l1_ratio >= self.largest_penalty * (1 - 1e-12):
            return
        floor = penalty or 1e-4 * self.largest_penalty
        stride = _LONGEST_STRIDE if self._outside.any() else 0.1
        while self._penalty * stride > floor:
            self._advance(self._penalty * stride, _ROUGH)
        self._advance(penalty, _ROUGH if roughly else self._tolerance)

    def linear_predictor(self) -> NDArray:
        """The solution's linear predictor in every row, held-out ones included."""
        return self._columns.combine(self.working, self.coef)

    def original_coef(self) -> NDArray:
        """The solution, with a coefficient for every column on its original scale."""
        coef = np.zeros(len(self._weight))
        coef[self.working] = self.coef
        return coef / self._columns.scale

    def undetermined(self) -> NDArray:
        """Unpenalised columns with no finite estimate: a standard error above 50 per SD."""
        free = self.working[(self._weight[self.working] == 0) | (self._penalty == 0)]
        root = self._point.likelihood.information_root(self._columns.values, free)
        variance = np.linalg.inv(root @ root.T + _FAINT_RIDGE * np.eye(len(free))).diagonal()
        return free[variance * self._spread[free] ** 2 > 50**2]

    def _advance(self, penalty: float, tolerance: float) -> None:
        self._penalty, threshold = penalty, penalty * self._l1_ratio
        self._admit(threshold)
        self._converge(tolerance, look_ahead=tolerance < _ROUGH)
        while self._outside.any():
            self._pressure = abs(self._scores(0.995 * threshold)) * self._per_weight
            if not self._admit(0.995 * threshold):
                break
            self._converge(tolerance)

    def _scores(self, threshold: float) -> NDArray:
        """Of every column, well enough to tell which of those outside reach the threshold."""
        residuals = self._point.likelihood.residuals
        if self._screen is None:
            return self._columns.correlate_roughly(residuals)
        limits = np.where(self._outside, threshold * self._weight, np.inf)
        return self._screen.scores(residuals, limits)

    def _root(self, which: NDArray) -> NDArray:
        return narrow_root(self._curved_at, self._columns.values, which)

    def _admit(self, threshold: float) -> bool:
        """If any column outside would enter, take in those that are nearest to it."""
        if not self._outside.any():
            return False
        pressure = np.where(self._outside, self._pressure, -1.0)
        if pressure.max() < threshold:
            return False
        # Over a large table, a few large batches cost less than many small ones.
        new = np.flatnonzero(pressure >= (0.8 if self._screen is None else 0.5) * threshold)
        room = max(16, int(np.count_nonzero(self.coef)) // 2)
        if threshold > 0 and len(new) > room:
            new = new[np.argsort(-pressure[new], kind="stable")[:room]]
        self._outside[new] = False
        self.working = np.concatenate([self.working, new])
        coef, gradient, likelihood = self._point
        zeros, slopes = np.zeros(len(new)), -self._columns.correlate(new, likelihood.residuals)
        self._point = _Point(
            np.concatenate([coef, zeros]), np.concatenate([gradient, slopes]), likelihood
        )
        self._drift = np.concatenate([self._drift, zeros])
        if len(new) > len(coef) or self._model_kind() is not type(self._model):
            self._refresh()
        else:
            self._model.extend(self._root(new))
        return True

    def _model_kind(self) -> type[GramModel] | type[SampleSpaceModel]:
        wide = self._l1_ratio < 1 and self._penalty > 0 and len(self.working) > 1.5 * self._n
        return SampleSpaceModel if wide else GramModel

    def _refresh(self) -> None:
        """Take the Hessian at the current point."""
        self._curved_at = self._point.likelihood
        root = self._root(self.working)
        self._model = self._model_kind()(root)
        if isinstance(self._model, GramModel) and not self._outside.any():
            self._model.close()
        self._drift, self._slow_steps = np.zeros(len(root)), 0

    def _evaluate(self, coef: NDArray) -> _Point:
        likelihood = self._likelihood_at(self._columns.combine(self.working, coef))
        gradient = -self._columns.correlate(self.working, likelihood.residuals)
        return _Point(coef, gradient, likelihood)

    def _converge(self, tolerance: float = 1e-8, look_ahead: bool = False) -> None:
        """Take Newton steps within the working set until one is below ``tolerance``."""
        weight = self._penalty * self._weight[self.working]
        l1 = self._l1_ratio * weight
        l2 = np.where(weight > 0, (weight - l1) * self._spread[self.working], _FAINT_RIDGE)
        m = len(weight)
        hessian_cost = 1 + m * m * self._n / (12 * m * self._n + 2e6)

        previous = np.inf
        for count in range(_MOST_STEPS):
            point = self._point
            hint: NDArray | float = 0.0
            if look_ahead and count == 0:
                # The model will err on the way to this penalty much as it did on the last.
                hint, self._drift = self._drift, np.zeros(m)
            coef, expected = self._model.minimise(point.gradient + hint, point.coef, l1, l2)
            expected -= hint
            size, added_penalty = _measure_step(point.coef, coef, point.gradient, expected, l1, l2)
            # The more slowly steps shrink, the more of the way remains after this one.
            if size * max(1, 30 * size / previous) < tolerance and not (look_ahead and count == 0):
                self.coef = coef
                return

            trial = self._evaluate(coef)
            fresh = self._curved_at is point.likelihood
            if not _improves(point, trial, added_penalty):
                if fresh and not np.any(hint):
                    self._point = self._backtrack(point, coef, l1, l2)
                self._refresh()
                continue
            self._point = trial
            if tolerance < _ROUGH:
                self._drift = self._drift + (trial.gradient - expected)
            self._slow_steps += count > (tolerance < 1e-4)
            if size > 0.5 * previous or (count == 0 and self._slow_steps > hessian_cost):
                self._refresh()
            previous = size or np.inf
        raise ConvergenceError(
            f"The fit did not converge at a penalty of {self._penalty:.3g}. Use a larger penalty."
        )

    def _backtrack(self, point: _Point, coef: NDArray, l1: NDArray, l2: NDArray) -> _Point:
        for _ in range(60):
            coef = (point.coef + coef) / 2
            trial = self._evaluate(coef)
            _, added = _measure_step(point.coef, coef, point.gradient, trial.gradient, l1, l2)
            if _improves(point, trial, added):
                return trial
        return point


def _improves(point: _Point, trial: _Point, added_penalty: float) -> bool:
    before = point.likelihood.log_likelihood
    return trial.likelihood.log_likelihood - added_penalty >= before - 1e-12 * (1 + abs(before))


@kernel
def _measure_step(
    start: NDArray, end: NDArray, gradient: NDArray, end_gradient: NDArray, l1: NDArray, l2: NDArray
) -> tuple[float, float]:
    """The size of a step, and what it adds to the penalty.

    Many small changes to correlated columns can add up, so the size is the greater of the
    largest change and a tenth of the step's length in standard errors.
    """
    largest = curved = added = 0.0
    for j in range(len(start)):
        change = end[j] - start[j]
        largest = max(largest, abs(change))
        curved += change * (end_gradient[j] - gradient[j])
        added += l1[j] * (abs(end[j]) - abs(start[j])) + l2[j] * change * (end[j] + start[j]) / 2
    return max(largest, np.sqrt(abs(curved)) / 10), added
