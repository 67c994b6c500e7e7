"""Work on a large table a slab of columns at a time, so that no step copies all of it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

SLAB_CELLS = 2_000_000


def slabs(n_rows: int, n_columns: int) -> list[slice]:
    """Runs of columns; one, if the table is small or empty."""
    step = max(SLAB_CELLS // max(n_rows, 1), 1)
    return [slice(start, start + step) for start in range(0, max(n_columns, 1), step)]


def by_slabs(function: Callable[[pd.DataFrame], Any], table: pd.DataFrame) -> Any:
    """``function(table)``, where that gives a value or a row for each column on its own."""
    return pd.concat([function(table.iloc[:, part]) for part in slabs(*table.shape)])


def as_slice(positions: NDArray) -> slice | NDArray:
    """As a slice if they can be, which copies nothing."""
    is_run = len(positions) and (np.diff(positions) == 1).all()
    return slice(positions[0], positions[-1] + 1) if is_run else positions
