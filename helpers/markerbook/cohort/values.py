"""What the cells of a column mean: words, codes, dates, qPCR cycles and raw concentrations."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.cohort.doubts import Choice, Doubt
from markerbook.cohort.leaks import words_of
from markerbook.columnwise import by_slabs, slabs_of
from markerbook.errors import some_of
from markerbook.ranges import WIDE_PANEL
from markerbook.tables.cells import as_text
from markerbook.tables.columns import Table
from markerbook.tables.features import NO_CT, rows_named, with_non_detects

_CODE = re.compile(r"-?9+|-?9{2,}[678]|-?(7{2,}|8{2,})")
_CT_WORDS = {"ct", "cq", "dct", "ddct", "dcq", "δct", "δcq", "deltact"}
_CT_LETTERS = re.compile("c[tq]", re.IGNORECASE)


def word_doubts(table: Table, columns: Sequence[str], markers: Collection[str]) -> list[Doubt]:
    """One doubt for all the words that stand among numbers."""
    cells = defaultdict(list)
    for column in columns:
        for word in table.stray_text[column]:
            cells[word].append(column)
    if not cells:
        return []
    places = []
    for word, (column, *others) in cells.items():
        rows = rows_named(table, np.flatnonzero(table.frame[column] == word)[:2])
        more = f" and {len(others):,} more columns" * bool(others)
        places.append(f"'{column}' has '{word}' in {rows}{more}")
    choices = [Choice("If they mean a missing value", "missing", list(cells))]
    if named := [column for column in columns if column in markers]:
        choices.append(Choice("If those columns are no markers", "exclude", named))
    finding = f"Words stand among numbers: {some_of(places, 20)}. Correct any that is a slip."
    return [Doubt(finding, choices)]


def code_doubts(
    values: pd.DataFrame,
    strict: Collection[str],
    cycles: Collection[str],
    whole: pd.DataFrame,
    trusted: Collection[str] = (),
) -> list[Doubt]:
    """Values far outside their column's range that repeat, or that read like 999.

    Markers have floors and outliers, and among thousands some repeat by chance, so more is asked
    of them than of the ``strict`` columns. ``whole`` is the table that `missing` would act on.
    """
    columns = values.columns.difference(list(trusted), sort=False)
    fewest = 3 if len(columns) > WIDE_PANEL else 2
    found = {
        column: codes
        for part in slabs_of(values, columns)
        for column, each in part.loc[:, _worth_a_look(part) | part.columns.isin(strict)].items()
        if (codes := _codes(each.dropna().to_numpy(), column in strict, fewest))
    }
    for column in columns.intersection(list(cycles)):
        # Some instruments write 0 for a non-detect, which as a Ct is the highest expression.
        if (values[column] == 0).any() and values[column].replace(0, np.nan).min() > 5:
            found[column] = [0.0]
    if not found:
        return []
    numbers = sorted({code for codes in found.values() for code in codes})
    places = (f"{' and '.join(map(as_text, codes))} in '{c}'" for c, codes in found.items())
    finding = f"These values lie far outside the rest of their column: {some_of(places, 20)}."
    choices = [
        Choice("If they mean a missing value", "missing", list(map(as_text, numbers))),
        Choice("If they were measured", "keep", list(found)),
    ]
    held = by_slabs(lambda part: part.select_dtypes("number").isin(numbers).sum(), whole)
    if 0 in numbers or (held.drop(list(found), errors="ignore") > max(2, len(whole) / 50)).any():
        finding += (
            " Other columns may hold them as true values, so if they are codes, write NA in their"
            " place in the file, or ND for a non-detect."
        )
        del choices[0]
    return [Doubt(finding, choices)]


def _worth_a_look(values: pd.DataFrame) -> NDArray:
    """Columns whose least or greatest value repeats, or reads like a code."""
    numbers = values.to_numpy()
    found = np.zeros(numbers.shape[1], bool)
    for end in (np.fmin.reduce(numbers), np.fmax.reduce(numbers)):
        found |= (numbers == end).sum(axis=0) > 1
        whole = np.flatnonzero(end % 1 == 0)
        found[whole] |= np.array(list(map(_reads_like_a_code, end[whole])), bool)
    return found


def date_doubts(times: pd.Series) -> list[Doubt]:
    """Durations start near 0. Day numbers, YYYYMMDD and calendar years do not."""
    low, high = times.quantile([0.05, 0.95])
    if not ((low > 10_000 and low > high / 3) or 1900 < low < high < 2100):
        return []
    finding = (
        f"The time '{times.name}' runs from about {low:.0f} to {high:.0f}, as dates do. If it "
        "holds dates, replace them by the time since each sample was taken."
    )
    return [Doubt(finding, [Choice("If it holds durations", "keep", [str(times.name)])])]


def cycle_columns(
    table: Table, columns: Sequence[str], named: Collection[str], trusted: Collection[str]
) -> tuple[Table, list[str], list[Doubt]]:
    """The table with its qPCR non-detects marked, the columns of Ct values, and those in doubt.

    The signs are the name, the range and a word such as Undetermined. Two make it plain.
    """
    worded = [c for c in columns if any(map(NO_CT.fullmatch, table.stray_text.get(c, ())))]
    table = with_non_detects(table, worded)
    cycles, unsure = [], []
    for column in columns:
        has_name = bool(_CT_LETTERS.search(column) and _CT_WORDS & set(words_of(column)))
        has_non_detects = len(table.below_limit.get(column, ())) > 0
        if column in named:
            cycles.append(column)
        elif (has_name or has_non_detects) and table.frame[column].dtype.kind in "iuf":
            low, high = table.frame[column].astype(float).quantile([0.1, 0.9])
            signs = has_name + (column in worded) + bool(low >= 10 and 20 <= high <= 45)
            if signs > 1:
                cycles.append(column)
            elif signs and has_non_detects and column not in trusted:
                unsure.append(column)
    if not unsure:
        return table, cycles, []
    finding = (
        f"There are non-detects in {some_of(unsure, 10)}, which may be Ct values. There a "
        "non-detect is the highest value, and in a concentration the lowest."
    )
    choices = [
        Choice("If they are Ct values", "ct", unsure),
        Choice("If they are concentrations", "keep", unsure),
    ]
    return table, cycles, [Doubt(finding, choices)]


def raw_concentrations(values: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """The markers to log: a whole panel if it is skewed, else a small panel's very skewed ones.

    Only skew that the logarithm removes counts. That of logged values on a floor remains.
    """
    skew, after = by_slabs(_skew_before_and_after_log, values, columns).T.to_numpy()
    raw = pd.Index(columns)[by_slabs(pd.DataFrame.min, values, columns) >= 0]
    is_mended = np.abs(after) < skew / 2
    if (is_mended & (skew > 1)).sum() > len(columns) / 4:
        return raw.tolist()
    return [] if len(columns) > WIDE_PANEL else raw[is_mended & (skew > 2)].tolist()


def _skew_before_and_after_log(values: pd.DataFrame) -> pd.DataFrame:
    raw = values.loc[:, values.min() >= 0]
    numbers = raw.to_numpy()
    logged = np.log(np.maximum(numbers, np.fmin.reduce(np.where(numbers > 0, numbers, np.nan))))
    return pd.DataFrame({"before": raw.skew(), "after": pd.DataFrame(logged).skew().to_numpy()})


def _reads_like_a_code(value: float) -> bool:
    return _CODE.fullmatch(as_text(float(value))) is not None


def _codes(column: NDArray, is_strict: bool, fewest: int) -> list[float]:
    """The most values at either end, up to three, that are all far from the rest."""
    found: list[float] = []
    # Among thousands of counts, some outlier is 999 by chance.
    alone = np.inf if fewest > 2 and not is_strict and not (column % 1).any() else 3
    for sign in (1, -1):
        distinct, counts = np.unique(sign * column, return_counts=True)
        for n_outer in (3, 2, 1):
            rest, outer = distinct[:-n_outer], sign * distinct[-n_outer:]
            if len(rest) < (2 if is_strict else 10):
                continue
            widths = (distinct[-n_outer] - rest[-1]) / (rest[-1] - rest[0])
            if sign < 0 and outer[0] < 0 <= -rest[-1] and _is_negative_code(outer[0], is_strict):
                widths = np.inf
            if all(
                widths > _widths_needed(value, count, sign < 0, is_strict, fewest, alone)
                for value, count in zip(outer, counts[-n_outer:], strict=True)
            ):
                found += outer.tolist()
                break
    return found


def _is_negative_code(value: float, is_strict: bool) -> bool:
    return _reads_like_a_code(value) or (is_strict and value == -1)


def _widths_needed(
    value: float, count: int, is_low: bool, is_strict: bool, fewest: int, alone: float
) -> float:
    """How far a value must lie from the rest, in multiples of their range, to be in doubt."""
    if _reads_like_a_code(value) and (is_strict or value < 0 or value > 100):
        return 0.5 if count >= (2 if is_strict else fewest) else 3 if value < 0 else alone
    if is_strict:
        return np.inf if count < 2 else 1 if value <= 0 else 3
    is_floor = is_low and (value == 0 or value % 1 != 0)
    return np.inf if count < fewest or is_floor else 3
