"""Work on a large table a slab of columns at a time, so that no step copies all of it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

SLAB_CELLS = 2_000_000


def slabs(n_rows: int, n_columns: int) -> list[slice]:
    """Runs of columns; one, if the table is small or empty."""
    step = max(SLAB_CELLS // max(n_rows, 1), 1)
    return [slice(start, start + step) for start in range(0, max(n_columns, 1), step)]


def slabs_of(table: pd.DataFrame, columns: Sequence[Any] | None = None) -> Iterator[pd.DataFrame]:
    """The table, or these ``columns`` of it, in pieces."""
    if columns is None:
        return (table.iloc[:, part] for part in slabs(*table.shape))
    positions = table.columns.get_indexer(columns)
    return (table.iloc[:, as_slice(positions[part])] for part in slabs(len(table), len(columns)))


def by_slabs(
    function: Callable[[pd.DataFrame], Any],
    table: pd.DataFrame,
    columns: Sequence[Any] | None = None,
) -> Any:
    """``function(table[columns])``, where that gives a value or a row for each column alone."""
    return pd.concat(list(map(function, slabs_of(table, columns))))


def column_medians(values: NDArray) -> NDArray:
    """Of the values that are not NaN. One sort is much faster than ``np.nanmedian``."""
    if not len(values):
        return np.full(values.shape[1], np.nan)
    ordered = np.sort(np.ascontiguousarray(values.T))
    known, each = np.sum(~np.isnan(ordered), axis=1), np.arange(len(ordered))
    return (ordered[each, (known - 1) // 2] + ordered[each, known // 2]) / 2


def as_slice(positions: NDArray) -> slice | NDArray:
    """As a slice if they can be, which copies nothing."""
    is_run = len(positions) and (np.diff(positions) == 1).all()
    return slice(positions[0], positions[-1] + 1) if is_run else positions
