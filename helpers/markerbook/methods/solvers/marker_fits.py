"""Many small logistic fits that share their first terms: one per marker, or one per component."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from markerbook.kernels import fast_kernel
from markerbook.methods.solvers.newton import (
    CONVERGED,
    SEPARATED,
    full_steps,
    information_factor,
    newton,
)

CONSTANT, COLLINEAR = 3, 4  # statuses beside those of `newton`


def fit_each_marker(
    markers: NDArray, rows: NDArray, base: NDArray, y: NDArray, coef: NDArray, log_likelihood: float
) -> list[NDArray]:
    """Beta, standard error, z and status of each marker (a row), beside the orthonormal base."""
    # Every marker's first Newton step is from the base's own fit, and so shares these.
    risk = expit(coef @ base)
    weight = risk * (1 - risk)
    fit = coef, log_likelihood, y - risk, weight, np.linalg.pinv((base * weight) @ base.T)
    # Block by block, so that the table is never copied whole, however it is laid out.
    blocks = (markers[start : start + 64] for start in range(0, len(markers), 64))
    parts = [_fit_block(np.require(b, None, ["C", "W"]), rows, base, y, fit) for b in blocks]
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


@fast_kernel
def _fit_block(
    markers: NDArray, rows: NDArray, base: NDArray, y: NDArray, base_fit: tuple[Any, ...]
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    base_coef, base_log_likelihood, residual, weight, base_covariance = base_fit
    n_markers, n = len(markers), len(rows)
    last = len(base)
    beta, error, z = np.empty(n_markers), np.empty(n_markers), np.empty(n_markers)
    status = np.empty(n_markers, np.int64)
    design, coef = np.empty((last + 1, n)), np.empty(last + 1)
    for k in range(last):
        for i in range(n):
            design[k, i] = base[k, i]
    term = design[last]
    weighted = np.empty(n)
    for j in range(n_markers):
        beta[j] = error[j] = z[j] = np.nan
        for i in range(n):
            term[i] = markers[j, np.uint64(rows[i])] - markers[j, rows[0]]
        # Only the part that the covariates do not explain bears on beta.
        spread, explained = term @ term, (base @ term) @ base
        for i in range(n):
            term[i] -= explained[i]
        length = np.sqrt(term @ term)
        if length <= 1e-9 * np.sqrt(spread):
            status[j] = COLLINEAR if spread else CONSTANT
            continue
        for i in range(n):
            term[i] *= 1 / length
            weighted[i] = weight[i] * term[i]
        shared = base @ weighted
        follows = base_covariance @ shared
        coef[last] = residual @ term / (weighted @ term - shared @ follows)
        for k in range(last):
            coef[k] = base_coef[k] - coef[last] * follows[k]
        pivot, status[j] = full_steps(design, y, coef, base_log_likelihood), CONVERGED
        if np.isfinite(pivot):
            beta[j], error[j], z[j] = coef[last] / length, 1 / (pivot * length), coef[last] * pivot
            continue
        for k in range(last):
            coef[k] = base_coef[k]
        coef[last] = 0.0
        status[j], log_likelihood = newton(design, y, coef, 1e-6)
        if status[j] == CONVERGED:
            pivot = information_factor(design, y, coef)[last, last]
            beta[j], error[j], z[j] = coef[last] / length, 1 / (pivot * length), coef[last] * pivot
        elif status[j] == SEPARATED:
            sign = 1.0 if coef[last] > 0 else -1.0
            beta[j] = sign * np.inf
            z[j] = sign * np.sqrt(2 * max(log_likelihood - base_log_likelihood, 0.0))
    return beta, error, z, status


def fit_components(base: NDArray, components: NDArray, y: NDArray) -> tuple[NDArray, NDArray]:
    """Logistic fits on ``base`` and the first 1, 2, ... components, each started from the last.

    Returns a row of coefficients for each fit, and whether its likelihood has no maximum.
    """
    design = np.ascontiguousarray(np.vstack([base, components]))
    coefs = np.zeros((len(components), len(design)))
    return coefs, np.logical_or.accumulate(_fit_nested(design, y, coefs) != CONVERGED)


@fast_kernel
def _fit_nested(design: NDArray, y: NDArray, coefs: NDArray) -> NDArray:
    status, coef = np.empty(len(coefs), np.int64), np.zeros(len(design))
    for row in range(len(coefs)):
        n_terms = len(design) - len(coefs) + row + 1
        status[row], _ = newton(design[:n_terms], y, coef[:n_terms], 1e-5)
        for term in range(n_terms):
            coefs[row, term] = coef[term]
    return status
