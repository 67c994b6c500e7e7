"""Finds the header and the samples in a grid of cells, and names the columns.

Notes are peeled off the top and the bottom, until a row is plainly a sample. A table with its
samples in columns is turned first, so that its columns of annotation are such notes too.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.columnwise import as_slice
from markerbook.errors import InputError, some_of
from markerbook.tables.cells import BELOW_LIMIT, BLANK, GAP, WORD, Cells
from markerbook.tables.names import (
    ROW_NAMES,
    is_id_name,
    names_assays,
    names_samples,
)
from markerbook.tables.rows import RowJudge

TOP_ROWS = 200  # the header is looked for among these
NO_ROWS = "it has a header but no rows."


@dataclass
class Layout:
    """A row of ``body`` for each sample, and a name for each of its columns.

    ``key`` is the column that tells the samples apart. ``annotations`` are the columns that
    describe samples. ``about`` holds, by its label, each row that describes the columns.
    """

    names: list[str]
    body: Cells
    notes: list[str] = field(default_factory=list)
    key: int | None = None
    annotations: set[str] = field(default_factory=set)
    about: dict[str, NDArray] = field(default_factory=dict)


def first_full_row(cells: Cells) -> int:
    """The first row that is about as wide as the table, and so is no title."""
    top = cells[:TOP_ROWS]
    filled, lengths = (top.kinds != BLANK).sum(axis=1), (top.at >= 0).sum(axis=1)
    if not filled.any():
        raise InputError("the file is empty.")
    width = np.median(lengths[filled > filled.max() / 2])
    widest = filled[np.flatnonzero(filled > filled.max() / 2)[:3]].max()
    is_full = (filled >= widest) | ((lengths >= width - 1) & (filled > widest * 0.6))
    is_full |= (filled == widest - 1) & (filled > 0) & (top.kinds[:, 0] == BLANK)
    full = np.flatnonzero(is_full)
    # Of several lines that start with #, none is the header; a single one may be.
    plain = np.flatnonzero([not cell.startswith("#") for cell in top[full, 0].text()])
    if len(plain) and plain[0] and not (top.kinds[full[plain[0]]] < BELOW_LIMIT).any():
        return full[plain[0]] if plain[0] > 1 else full[0]
    return full[0]


def arrange(cells: Cells, lines: NDArray, is_turned: bool) -> Layout:
    """The table in a sheet, with a row for each sample."""
    is_filled = cells.kinds != BLANK
    lone = np.flatnonzero(is_filled.sum(axis=1) == 1)
    remarks = [cell.startswith(("#", "```")) for cell in cells[lone, 0].text()]
    is_filled[lone[remarks]] = False
    if not is_filled.any():
        raise InputError("the file is empty.")
    rows = np.flatnonzero(is_filled.any(axis=1))
    cells = cells[as_slice(rows), is_filled.any(axis=0).argmax() :]
    first, after_gap = first_full_row(cells), np.diff(rows, prepend=rows[0]) > 1
    notes = []
    if is_turned:
        if first:
            notes.append(f"The lines above line {lines[rows[first]]} were skipped.")
        if first == len(cells) - 1:
            raise InputError(NO_ROWS)
        cells = cells[first:].turned()
        is_used = (cells.kinds != BLANK).any(axis=1)
        cells, after_gap = cells[as_slice(np.flatnonzero(is_used))], np.zeros(is_used.sum(), bool)
        first = 0

    judge = RowJudge(cells, first, after_gap)
    if is_turned and judge.has_a_sample_id(first) and not judge.is_wordy[first]:
        raise InputError(
            f"its first column, '{judge.label(first)}', is a sample. Put the markers' names first."
        )
    start = first + 1 + judge.count_notes(range(first + 1, len(cells)))
    stop = len(cells) - judge.count_notes(range(len(cells) - 1, start, -1))
    is_sample = np.zeros(len(cells), bool)
    is_sample[start:stop] = ((cells.kinds < GAP) | (cells.kinds == WORD))[start:stop].any(axis=1)
    header = judge.best_header(range(first, start), is_turned)
    for row in np.flatnonzero(
        is_sample & judge.is_wordy
    ).tolist():  # Also a header that is repeated.
        if is_turned or judge.label(row) == judge.label(header):
            is_sample[row] = judge.verdict(row) != "note"
    if not is_sample.any():
        raise InputError(NO_ROWS)

    others = [row for row in np.flatnonzero(~is_sample).tolist() if first <= row != header]
    others = [row for row in others if (cells.kinds[row] != GAP).any()]
    if header and not is_turned:
        notes.append(f"The header is on line {lines[rows[header]]}; the lines above were skipped.")
    elif header:
        notes.append(f"The markers are named by the column '{judge.label(header)}'.")
    skipped = [judge.label(row) for row in others if is_turned or row > header]
    if skipped := [label for label in skipped if not names_samples(label)]:  # That names columns.
        labels = some_of(filter(None, skipped), 12) or "without a label"
        notes.append(
            f"These {'columns' if is_turned else 'rows'} describe markers, not samples, and were "
            f"skipped: {labels.rstrip('.')}."
        )
    about = {judge.label(row) or f"row {row}": cells[row].text() for row in others}
    layout = Layout([], cells[as_slice(np.flatnonzero(is_sample))], notes, judge.key, about=about)
    return _named(layout, judge, header, start, others, is_turned)


def _named(
    layout: Layout, judge: RowJudge, header: int, start: int, others: list[int], is_turned: bool
) -> Layout:
    """Name the columns, and mark those that describe samples."""
    head, has_data = judge.cells[:start].text(), (layout.body.kinds != BLANK).any(axis=0)
    names, key = head[header].copy(), judge.key or 0
    # Where the rows of notes have their labels, the samples' own columns end.
    starts = Counter((judge.cells.kinds[[header, *others]] != BLANK).argmax(axis=1).tolist())
    margin, n_rows = starts.most_common(1)[0]
    is_annotation = np.arange(len(names)) <= (margin if n_rows > 1 else -1)
    if is_turned or (names_assays(names[key]) and others):
        names[key] = ""
    # Columns that the header leaves unnamed may have their names in another row.
    unnamed = (head[header] == "") & has_data
    donor = max(range(start)[::-1], key=lambda row: (head[row, unnamed] != "").sum())
    offered = head[donor][unnamed & (head[donor] != "")]
    if donor >= judge.first - 1 and (len(offered) > 1 or any(map(is_id_name, offered))):
        is_taken = (names == "") | (is_annotation & (donor > header))
        names = np.where(is_taken & (head[donor] != ""), head[donor], names)
    if not names[key] and (is_turned or head[header, key]):
        names[key] = ROW_NAMES
    names[is_annotation & ~has_data & (n_rows > 2 or donor > header)] = ""

    # So do columns for which the rows of figures, and a row of words too, have nothing.
    if others and not is_turned:
        described, is_wordy = judge.cells.kinds[others] != BLANK, judge.is_wordy[others]
        is_full = described[:, judge.block].sum(axis=1) > judge.block.sum() / 2
        if (is_full & ~is_wordy).any():
            lacks_words = ~described[is_full & is_wordy].all(axis=0)
            is_annotation |= ~described[~is_wordy].any(axis=0) & lacks_words
    if not is_turned:
        names = _told_apart(names, [row for n, row in enumerate(head) if n != header], layout.notes)
    return replace(layout, names=names.tolist(), annotations=set(names[is_annotation]) - {""})


def _told_apart(names: NDArray, rows: list[NDArray], notes: list[str]) -> NDArray:
    """Add to each repeated name what the best other row of the header says of its column."""
    repeats = pd.Index(names).duplicated(keep=False) & (names != "")
    if not repeats.any():
        return names
    best = names
    for row in rows:
        # A heading over several columns stands in the first of them.
        spread = pd.Series(row).where(row != "").ffill().to_numpy(object, na_value="")
        longer = np.where(repeats & (spread != ""), names + " (" + spread + ")", names)
        best = max(best, longer, key=lambda each: len(set(each)))
    if best is not names:
        notes.append(f"Repeated names were told apart by another row: {some_of(best[repeats], 3)}.")
    return best
