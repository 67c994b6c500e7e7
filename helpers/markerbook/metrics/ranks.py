"""Ranks of the columns of a table, several times as fast as pandas gives them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markerbook.columnwise import slabs
from markerbook.kernels import kernel


def column_ranks(table: ArrayLike) -> NDArray:
    """From 1 up in each column. Equal values share their mean rank, and a gap stays NaN."""
    values = np.asarray(table, float)
    ranks = np.empty(values.shape, order="F")
    for part in slabs(*values.shape):
        columns = np.ascontiguousarray(values[:, part].T)
        # NumPy's vectorised sort gives way to a slow one at the sight of a NaN.
        order = np.fmin(columns, np.inf).argsort()
        ranks[:, part] = _mean_ranks(columns, order).T
    return ranks


@kernel
def _mean_ranks(columns: NDArray, order: NDArray) -> NDArray:
    ranks = np.full(columns.shape, np.nan)
    for j in range(len(columns)):
        x, rows = columns[j], order[j]
        ordered, n_known = np.empty(len(x)), 0
        for row in rows:
            if not np.isnan(x[row]):
                ordered[n_known], rows[n_known] = x[row], row
                n_known += 1
        start = 0
        for end in range(1, n_known + 1):
            if end == n_known or ordered[end] != ordered[start]:
                for at in range(start, end):
                    ranks[j, rows[at]] = (start + end + 1) / 2
                start = end
    return ranks
