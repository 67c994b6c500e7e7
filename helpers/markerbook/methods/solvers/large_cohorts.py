"""What spares a path solver time and memory on a large table. Neither device moves a solution."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markerbook.kernels import fast_kernel
from markerbook.methods.solvers.standard_columns import StandardColumns

_MOST_IN_DOUBT = 0.2
_NARROWEST, _PER_COLUMN = 60_000, 40


class Screen:
    """Finds the columns whose score reaches a limit, mostly without reading the others.

    Along a path the residuals are nearly a combination of two earlier ones, whose scores are
    known. By Cauchy and Schwarz, what is left over can move no score far.
    """

    def __init__(self, columns: StandardColumns, residuals: NDArray, scores: NDArray) -> None:
        self._columns, self._known = columns, [(residuals, scores)]

    def scores(self, residuals: NDArray, limits: NDArray) -> NDArray:
        """Each column's score or, if that is surely under its limit, an estimate."""
        vectors, scores = zip(*self._known, strict=True)
        gram = np.array([[a @ b for a in vectors] for b in vectors])
        shared = np.array([each @ residuals for each in vectors])
        # The cut-off keeps the weights small, and with them the scores' rounding errors.
        weights = np.linalg.lstsq(gram, shared, rcond=1e-7)[0]
        left = abs(residuals @ residuals - 2 * weights @ shared + weights @ gram @ weights)
        found = weights @ scores
        in_doubt = np.flatnonzero(abs(found) + np.sqrt(left * len(residuals)) >= limits)
        if len(in_doubt) > _MOST_IN_DOUBT * len(limits):
            found = self._columns.correlate_roughly(residuals)
            self._known = [self._known[-1], (residuals, found)]
        else:
            found[in_doubt] = self._columns.correlate(in_doubt, residuals)
        return found


def narrow_root(at: Any, values: NDArray, which: NDArray) -> NDArray:
    """The root of a likelihood's information or, for very many people, a sketch of it.

    The sketch adds up the root's columns in random-signed groups (Clarkson and Woodruff 2013). Its
    products are off by a few percent, which a Newton step forgives, and it fits in the cache.
    """
    width = max(_NARROWEST, _PER_COLUMN * len(values))
    if values.shape[1] < 2 * width:
        return at.information_root(values, which).astype(float, copy=False)
    sketch = np.zeros((len(which), width))
    for k in range(len(which)):
        (root,) = at.information_root(values, which[k : k + 1])
        _fold(root, _signs(len(root)), sketch[k])
    return sketch


@lru_cache(maxsize=8)
def _signs(count: int) -> NDArray:
    return np.random.default_rng(0).choice(np.array([-1, 1], np.int8), count)


@fast_kernel
def _fold(root: NDArray, signs: NDArray, total: NDArray) -> None:
    for start in range(0, len(root), len(total)):
        part, sign = root[start : start + len(total)], signs[start:]
        for i in range(len(part)):
            total[i] += sign[i] * part[i]
