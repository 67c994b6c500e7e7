"""Standardised predictors, laid out for the products that a path solver repeats."""

from copy import copy

import numpy as np
from numpy.typing import NDArray

from markerbook.kernels import fast_kernel

# From this many values a table outgrows the processor's cache.
LARGE = 2_000_000
_MANY_ROWS = 5_000


class StandardColumns:
    """The given ``rows`` (each once) of ``X`` as z-scores, one contiguous array per column.

    Constant columns become 0, with a ``scale`` of 1. A large table of many rows is held in single
    precision only: over so many rows the rounding averages out, far below a solver's tolerance.
    An ``intercept`` is a last column of ones, which does not pass for a useless constant.
    """

    def __init__(self, X: NDArray, rows: NDArray, intercept: bool = False) -> None:
        p, self._intercept = X.shape[1], intercept
        is_large = len(rows) > max(_MANY_ROWS, p) and len(rows) * p > LARGE
        self.values = np.empty((p + intercept, len(rows)), np.float32 if is_large else float)
        self.mean, spread = np.zeros(len(self.values)), np.ones(len(self.values))
        self.mean[:p], spread[:p] = _standardise(X, rows.astype(np.uintp), self.values[:p])
        self.values[p:], self._varies = 1, spread > 0
        self.scale = np.where(self._varies, spread, 1.0)
        self._single = self.values.astype(np.float32, copy=False)

    def rounded(self) -> "StandardColumns":
        """The same columns stored in single precision; sums are still taken in double."""
        columns = copy(self)
        columns.values = self._single
        return columns

    def spread_within(self, rows: NDArray) -> NDArray:
        """Each column's standard deviation over some of the rows; 0 if it is constant there."""
        if len(rows) == self.values.shape[1]:
            return self._varies * 1.0
        share = np.zeros(self.values.shape[1])
        share[rows] = 1 / len(rows)
        spread = _spread(self.values, share)
        spread[len(spread) - self._intercept :] = 1
        return spread

    def combine(self, which: NDArray, coef: NDArray) -> NDArray:
        """``X[:, which] @ coef``, skipping zeros."""
        return _combine(self.values, which, coef)

    def correlate(self, which: NDArray, vector: NDArray) -> NDArray:
        """``vector @ X[:, which]``."""
        return _correlate(self.values, which, vector)

    def correlate_roughly(self, vector: NDArray) -> NDArray:
        """``vector @ X`` in single precision, which halves the memory that is read."""
        return self._single @ vector.astype(np.float32)


@fast_kernel
def _standardise(X: NDArray, rows: NDArray, out: NDArray) -> tuple[NDArray, NDArray]:
    """Fill ``out``, and return the means and standard deviations."""
    p, n = out.shape
    mean, spread = np.empty(p), np.zeros(p)
    is_used, z = np.zeros(len(X), np.bool_), np.empty(len(X), out.dtype)
    is_used[rows] = True
    for j in range(p):
        x = np.ascontiguousarray(X[:, j])
        total = squares = factor = 0.0
        for i in range(len(x)):
            total += is_used[i] * x[i]
        mean[j] = centre = total / n
        for i in range(len(x)):
            squares += (is_used[i] * (x[i] - centre)) ** 2
        if np.sqrt(squares / n) > 1e-12 * abs(centre):
            spread[j] = np.sqrt(squares / n)
            factor = 1 / spread[j]
        for i in range(len(x)):
            z[i] = (x[i] - centre) * factor
        for i in range(n):
            out[j, i] = z[rows[i]]
    return mean, spread


@fast_kernel
def _spread(values: NDArray, share: NDArray) -> NDArray:
    spread = np.zeros(len(values))
    for j in range(len(values)):
        x = values[j]
        mean = square = 0.0
        for i in range(len(x)):
            mean += share[i] * x[i]
            square += share[i] * x[i] * x[i]
        if square - mean * mean > 1e-12 * square:
            spread[j] = np.sqrt(square - mean * mean)
    return spread


@fast_kernel
def _combine(values: NDArray, which: NDArray, coef: NDArray) -> NDArray:
    out = np.zeros(values.shape[1])
    used, count = np.zeros(len(coef) + 3, np.intp), 0
    weights = np.zeros(len(used))
    for k in range(len(coef)):
        if coef[k] != 0:
            used[count], weights[count] = which[k], coef[k]
            count += 1
    # Four columns share each pass over the result.
    for k in range(0, count, 4):
        a, b, c, d = values[used[k]], values[used[k + 1]], values[used[k + 2]], values[used[k + 3]]
        wa, wb, wc, wd = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for i in range(len(out)):
            out[i] += wa * a[i] + wb * b[i] + wc * c[i] + wd * d[i]
    return out


@fast_kernel
def _correlate(values: NDArray, which: NDArray, vector: NDArray) -> NDArray:
    last = len(which) - 1
    out = np.empty(last + 4)
    for k in range(0, last + 1, 4):
        a, b = values[which[k]], values[which[min(k + 1, last)]]
        c, d = values[which[min(k + 2, last)]], values[which[min(k + 3, last)]]
        with_a = with_b = with_c = with_d = 0.0
        for i in range(len(vector)):
            with_a += a[i] * vector[i]
            with_b += b[i] * vector[i]
            with_c += c[i] * vector[i]
            with_d += d[i] * vector[i]
        out[k], out[k + 1], out[k + 2], out[k + 3] = with_a, with_b, with_c, with_d
    return out[: last + 1]
