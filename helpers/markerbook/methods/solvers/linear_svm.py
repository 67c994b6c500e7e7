"""The linear SVM with C = 1, solved exactly by an active-set method that can start from any fit.

The weights are ``dual @ rows``. The dual minimises ``|weights|² / 2 - signs @ dual`` within a box,
and sums to 0. Each sample's value is either held at a bound or *free*, and free samples lie on the
margin. Every row starts with a 1, which the zero sum cancels. The free rows are kept linearly
independent, so their Gram matrix has a Cholesky factor however often rows repeat.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from markerbook.kernels import fast_kernel
from markerbook.methods.solvers.cholesky import dot, remove, solve_lower, solve_upper
from markerbook.methods.solvers.proximal_newton import ConvergenceError

# Whole numbers make many values reach their bounds at once, and the method could then cycle.
# Widening each bound by its own tiny amount prevents that.
_WIDENING = 1e-10
_TOLERANCE = 1e-8


class Dual(NamedTuple):
    """A feasible point. ``free`` starts with the ``n_free[0]`` samples that ``factor`` covers."""

    values: NDArray
    low: NDArray
    high: NDArray
    free: NDArray
    n_free: NDArray
    factor: NDArray


def cold_start(signs: NDArray, width: int) -> Dual:
    """The dual of a model with no weights, for rows of up to ``width`` columns."""
    slack = _WIDENING * np.random.default_rng(0).uniform(1, 2, (2, len(signs)))
    low, high = np.minimum(signs, 0) - slack[0], np.maximum(signs, 0) + slack[1]
    values = np.where(signs > 0, low, high)
    values[0], most = 0.0, min(len(signs), width) + 1
    free, n_free = np.zeros(most, np.intp), np.ones(1, np.intp)
    return Dual(values, low, high, free, n_free, np.zeros((most, most)))


def solve(rows: NDArray, signs: NDArray, dual: Dual) -> tuple[NDArray, float]:
    """Improve ``dual`` in place, and return the weights and the intercept."""
    weights = dual.values @ rows
    if not _improve(rows, signs, dual, weights):
        raise ConvergenceError(f"The SVM of {len(weights) - 1} features did not converge.")
    # Where a range of intercepts is equally good, libsvm takes its middle too.
    gaps = signs - rows @ weights
    can_rise, can_fall = dual.values < dual.high - 1e-6, dual.values > dual.low + 1e-6
    return weights[1:], weights[0] + (gaps[can_rise].max() + gaps[can_fall].min()) / 2


@fast_kernel
def _improve(rows: NDArray, signs: NDArray, dual: Dual, weights: NDArray) -> bool:
    values, low, _, free, n_free, factor = dual
    fitted, count = np.empty(len(rows)), n_free[0]
    n_free[0] = 0
    for k in range(count):
        _set_free(rows, signs, dual, free[k])

    for _ in range(1000 * len(rows)):
        # The Newton step among the free values, which puts their samples on the margin.
        count = n_free[0]
        step, balance = np.empty(count), np.empty(count)
        for k in range(count):
            balance[k] = 1.0
            step[k] = signs[free[k]] - dot(rows[free[k]], weights, len(weights))
        solve_lower(factor, step, count)
        solve_lower(factor, balance, count)
        offset = dot(step, balance, count) / dot(balance, balance, count)
        for k in range(count):
            step[k] -= offset * balance[k]
        solve_upper(factor, step, count)
        length, blocking = _move(dual, step, 1.0)
        for k in range(count):
            row, change = rows[free[k]], length * step[k]
            for j in range(len(weights)):
                weights[j] += change * row[j]
        if blocking >= 0:
            n_free[0] = remove(factor, free, count, blocking)
            continue

        # The held value whose sample is furthest on the wrong side of the margin is set free.
        for i in range(len(rows)):
            fitted[i] = dot(rows[i], weights, len(weights))
        for k in range(count):
            fitted[free[k]] = signs[free[k]] - offset
        worst, entering = _TOLERANCE, -1
        for i in range(len(rows)):
            violation = (signs[i] - fitted[i] - offset) * (1 if values[i] == low[i] else -1)
            if violation > worst:
                worst, entering = violation, i
        if entering < 0:
            return True
        _set_free(rows, signs, dual, entering)
    return False


@fast_kernel
def _set_free(rows: NDArray, signs: NDArray, dual: Dual, sample: int) -> None:
    """Extend the factor by a sample. If its row depends on the free ones, one of them must go."""
    _, _, _, free, n_free, factor = dual
    row = rows[sample]
    while True:
        count = n_free[0]
        shared = factor[count, :count]
        for k in range(count):
            shared[k] = dot(rows[free[k]], row, len(row))
        solve_lower(factor, shared, count)
        size = dot(row, row, len(row))
        pivot = size - dot(shared, shared, count)
        free[count], n_free[0] = sample, count + 1
        if pivot > 1e-10 * size and count < len(row):
            factor[count, count] = np.sqrt(pivot)
            return
        # Along this direction the weights stay as they are, and the objective is a straight line.
        solve_upper(factor, shared, count)
        direction, slope = factor[count, : count + 1], 0.0
        direction[count] = -1.0
        for k in range(count + 1):
            slope += direction[k] * signs[free[k]]
        for k in range(count + 1):
            direction[k] *= -1.0 if slope < 0 else 1.0
        _, blocking = _move(dual, direction, np.inf)
        n_free[0] = count
        if blocking == count:
            return
        n_free[0] = remove(factor, free, count, blocking)


@fast_kernel
def _move(dual: Dual, step: NDArray, length: float) -> tuple[float, int]:
    """Take up to ``length`` steps. Return how many, and which free value met a bound, or -1."""
    values, low, high, free, _, _ = dual
    blocking, bound = -1, 0.0
    for k in range(len(step)):
        if abs(step[k]) > 1e-13:
            limit = high[free[k]] if step[k] > 0 else low[free[k]]
            room = (limit - values[free[k]]) / step[k]
            if room < length:
                length, blocking, bound = max(room, 0.0), k, limit
    for k in range(len(step)):
        values[free[k]] += length * step[k]
    if blocking >= 0:
        values[free[blocking]] = bound
    return length, blocking
