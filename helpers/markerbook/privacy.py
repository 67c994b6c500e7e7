"""The one rule that keeps individuals out of a run's outputs.

Nothing shown rests on 1 to 4 people. Such counts are hidden or pooled, and a value that a model
must store is rounded until it is nobody's own.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from markerbook.columnwise import column_medians

FEWEST_SHOWN = 5
FEW = f"fewer than {FEWEST_SHOWN}"

Cell = TypeVar("Cell", bound=Hashable)


def is_few(count: float) -> bool:
    return bool(0 < count < FEWEST_SHOWN)


def count_text(count: float) -> str:
    return FEW if is_few(count) else f"{count:,.0f}"


def headcount(rows: ArrayLike, people: ArrayLike | None = None) -> int:
    """The people in the rows marked true. ``people`` labels the rows, if someone has several."""
    marked = np.asarray(rows, bool)
    return int(marked.sum()) if people is None else len(set(np.asarray(people)[marked]))


def common_labels(labels: pd.Series, people: ArrayLike | None = None) -> set:
    """The labels that enough people share for them to be quoted."""
    owners = pd.Series(np.arange(len(labels)) if people is None else np.asarray(people))
    counts = owners.groupby(labels.to_numpy()).nunique()
    return set(counts.index[counts >= FEWEST_SHOWN])


def rests_on_few(values: pd.DataFrame, people: ArrayLike | None = None) -> pd.Series:
    """For each column, whether all but a few people have no value or the same one."""
    differs = values.notna() & values.ne(column_medians(values.to_numpy(float)))
    if people is not None:
        differs = differs.groupby(np.asarray(people)).any()
    return differs.sum() < FEWEST_SHOWN


def to_pool(cells: Iterable[Cell], is_small: Callable[[list[Cell]], bool]) -> list[Cell]:
    """The cells to show as one, so that no small one can be had by subtraction from a total.

    They are the small ones, and as many others, from the last, as it takes to make them not small.
    """
    others = list(cells)
    pooled = [cell for cell in others if is_small([cell])]
    others = [cell for cell in others if cell not in pooled]
    while pooled and others and is_small(pooled):
        pooled.insert(0, others.pop())
    return pooled


def joined_bins(bin_of: NDArray, rows_per_person: float = 1.0) -> NDArray:
    """Each row's bin, once every bin of a few people has joined its neighbour."""
    while True:
        bins, sizes = np.unique(bin_of, return_counts=True)
        smallest = sizes.argmin()
        if len(bins) == 1 or not is_few(sizes[smallest] / rows_per_person):
            return bin_of
        bin_of = np.where(bin_of == bins[smallest], bins[abs(smallest - 1)], bin_of)


def in_large_steps(counts: Iterable[float], start: float = 0) -> NDArray:
    """Which of these running counts can be shown, so that no two differ by a few people."""
    shown = []
    for count in counts:
        shown.append(not is_few(abs(count - start)))
        start = count if shown[-1] else start
    return np.array(shown)


def lower_bound(values: pd.DataFrame) -> pd.Series:
    """For each column, a round number just under its lowest value, and positive if that is."""
    lowest = values.min()
    own_digit = 10 ** (np.ceil(np.log10(lowest.where(lowest > 0))) - 1)
    step = np.fmin(_leading_digit(values.std()), own_digit).fillna(1.0)
    return _unless_shared(values, lowest, (np.ceil((lowest / step).round(9)) - 1) * step)


def typical_value(values: pd.DataFrame) -> pd.Series:
    """For each column, the rounded mean of the values in its middle: a median that is no one's."""
    ranks = values.rank(method="first")
    middle = values.where((ranks - (values.count() + 1) / 2).abs() <= FEWEST_SHOWN / 2).mean()
    step = _leading_digit(values.std()).fillna(1.0) / 10
    return _unless_shared(values, values.median(), (middle / step).round() * step)


def _leading_digit(spread: pd.Series) -> pd.Series:
    return 10 ** np.floor(np.log10(spread.where(spread > 0)))


def _unless_shared(values: pd.DataFrame, exact: pd.Series, rounded: pd.Series) -> pd.Series:
    """A value that many have, such as an assay's floor, tells of no one and stays exact."""
    is_shared = values.eq(exact).sum() >= FEWEST_SHOWN
    return exact.where(is_shared, rounded.map(lambda value: float(f"{value:.12g}")))
