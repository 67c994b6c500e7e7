"""Newton's method for unpenalised logistic regression: the one solver behind every such fit.

A design is terms x samples, so that each term is contiguous, and its terms are of similar size.
"""

import numpy as np
from numpy.typing import NDArray

from markerbook.kernels import fast_kernel

CONVERGED, SEPARATED, STALLED = 0, 1, 2
MOST_STEPS = 200


@fast_kernel
def newton(design: NDArray, y: NDArray, coef: NDArray, tolerance: float) -> tuple[int, float]:
    """Improve ``coef`` in place; return how the fit ended and its log-likelihood.

    It has converged when a step moves no sample's log odds by more than ``tolerance``. If the
    classes are separated there is no maximum, and it stops as soon as that is certain.
    """
    n_terms, n = design.shape
    residual, weight, move, step = np.empty(n), np.empty(n), np.empty(n), np.empty(n_terms)
    eta = coef @ design
    log_likelihood = _evaluate(eta, y, residual, weight)
    factor = _information_factor(design, weight)
    last_gain = np.inf
    for _ in range(MOST_STEPS):
        if log_likelihood > -np.log(2):  # every sample is on its own side
            return SEPARATED, log_likelihood
        gradient = design @ residual
        gain = _solve(factor, gradient, step)
        # The information matrix is the costly part: keep it while steps shrink quickly.
        if gain > 0.01 * last_gain:
            factor = _information_factor(design, weight)
            gain = _solve(factor, gradient, step)
        last_gain = gain
        np.dot(step, design, move)
        n_moved = n_running = 0
        for i in range(n):
            n_moved += abs(move[i]) > tolerance
            n_running += abs(move[i]) > 0.1
        if n_running and gain < 1e-9:  # the likelihood is flat, yet some log odds run on
            return SEPARATED, log_likelihood
        if not n_moved:
            _add(coef, step, 1.0)
            return CONVERGED, log_likelihood
        size, before = 1.0, log_likelihood
        _add(eta, move, size)
        log_likelihood = _evaluate(eta, y, residual, weight)
        while log_likelihood < before - 1e-10 * n and size > 1e-12:
            size /= 2
            _add(eta, move, -size)
            log_likelihood = _evaluate(eta, y, residual, weight)
        _add(coef, step, size)
    return STALLED, log_likelihood


@fast_kernel
def full_steps(design: NDArray, y: NDArray, coef: NDArray, log_likelihood: float) -> float:
    """``newton`` without its safeguards, for a ``coef`` that is already close.

    Returns 1 / the last term's standard error, or NaN unless a few steps settle above
    ``log_likelihood``.
    """
    residual, weight, step = np.empty(len(y)), np.empty(len(y)), np.empty(len(coef))
    eta, move = coef @ design, np.empty(len(y))
    for _ in range(6):
        reached = _evaluate(eta, y, residual, weight)
        factor = _information_factor(design, weight)
        _solve(factor, design @ residual, step)
        _add(coef, step, 1.0)
        np.dot(step, design, move)
        n_moved = 0
        for i in range(len(y)):
            eta[i] += move[i]
            n_moved += abs(move[i]) > 2e-3
        if not n_moved and reached >= log_likelihood - 1e-9:
            # The variance follows so small a move to first order, which saves one more round.
            last = np.zeros(len(coef))
            last[-1] = 1.0
            variance, influence = _solve(factor, last, step), step @ design
            for i in range(len(y)):
                slope = weight[i] * (1 - 2 * (y[i] - residual[i]))
                variance -= slope * move[i] * influence[i] ** 2
            return float(1 / np.sqrt(variance))
    return np.nan


@fast_kernel
def information_factor(design: NDArray, y: NDArray, coef: NDArray) -> NDArray:
    """The lower Cholesky factor of the information matrix at ``coef``."""
    residual, weight = np.empty(len(y)), np.empty(len(y))
    _evaluate(coef @ design, y, residual, weight)
    return _information_factor(design, weight)


@fast_kernel
def _add(total: NDArray, part: NDArray, times: float) -> None:
    for i in range(len(total)):
        total[i] += times * part[i]


@fast_kernel
def _evaluate(eta: NDArray, y: NDArray, residual: NDArray, weight: NDArray) -> float:
    """Fill in each sample's residual and weight, and return the log-likelihood."""
    total = 0.0
    # One logarithm serves 1,000 factors of at most 2, whose product cannot overflow.
    for start in range(0, len(eta), 1000):
        product = 1.0
        for i in range(np.uint64(start), np.uint64(min(start + 1000, len(eta)))):
            # exp(|eta|) as the 256th power of a short series, which vectorises; libm's does not.
            r = min(abs(eta[i]), 40.0) / 256
            odds = 1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r / 362880))
            odds = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * odds)))))
            for _ in range(8):
                odds *= odds
            unlikely = 1 / (1 + odds)
            wrong_side = (eta[i] > 0) != (y[i] > 0)
            residual[i] = (2 * y[i] - 1) * (1 - unlikely if wrong_side else unlikely)
            weight[i] = unlikely * (1 - unlikely)
            total -= abs(eta[i]) if wrong_side else 0.0
            product *= 1 - unlikely
        total += np.log(product)
    return total


@fast_kernel
def _information(design: NDArray, weight: NDArray) -> NDArray:
    """The lower triangle, in tiles of 2 x 4 sums: several times faster than BLAS at this size."""
    last = len(design) - 1
    total = np.empty((last + 1, last + 1))
    for a in range(0, last + 1, 2):
        b = min(a + 1, last)
        for p in range(0, b + 1, 4):
            q, r, s = min(p + 1, last), min(p + 2, last), min(p + 3, last)
            ap = aq = ar = as_ = bp = bq = br = bs = 0.0
            for i in range(len(weight)):
                wa, wb = weight[i] * design[a, i], weight[i] * design[b, i]
                xp, xq, xr, xs = design[p, i], design[q, i], design[r, i], design[s, i]
                ap, aq, ar, as_ = ap + wa * xp, aq + wa * xq, ar + wa * xr, as_ + wa * xs
                bp, bq, br, bs = bp + wb * xp, bq + wb * xq, br + wb * xr, bs + wb * xs
            total[a, p], total[a, q], total[a, r], total[a, s] = ap, aq, ar, as_
            total[b, p], total[b, q], total[b, r], total[b, s] = bp, bq, br, bs
    return total


@fast_kernel
def _information_factor(design: NDArray, weight: NDArray) -> NDArray:
    """A term that adds nothing to the earlier ones gets an infinite pivot, and so never moves."""
    factor = _information(design, weight)
    for j in range(len(design)):
        least = 1e-13 * factor[j, j]
        for k in range(j + 1):
            rest = factor[j, k]
            for i in range(k):
                rest -= factor[j, i] * factor[k, i]
            if k < j:
                factor[j, k], factor[k, j] = rest / factor[k, k], 0.0
            else:
                factor[j, j] = np.sqrt(rest) if rest > least else np.inf
    return factor


@fast_kernel
def _solve(factor: NDArray, gradient: NDArray, step: NDArray) -> float:
    """Fill in the Newton step; return its squared length in standard errors."""
    gain = 0.0
    for j in range(len(step)):
        rest = gradient[j]
        for i in range(j):
            rest -= factor[j, i] * step[i]
        step[j] = rest / factor[j, j]
        gain += step[j] ** 2
    for j in range(len(step) - 1, -1, -1):
        solved = step[j] = step[j] / factor[j, j]
        for i in range(j):
            step[i] -= factor[j, i] * solved
    return gain
