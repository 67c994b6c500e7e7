"""Turns a file's cells into typed columns."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from markerbook.columnwise import as_slice, slabs
from markerbook.tables.cells import (
    ABOVE_LIMIT,
    BELOW_LIMIT,
    BLANK,
    GAP,
    MISSING,
    NUMBER,
    UNSPELLED,
    WORD,
    Cells,
    cells_of_objects,
    numbers_in,
)
from markerbook.tables.names import is_id_name, label_columns
from markerbook.tables.numbers import DecimalMark, settle_marks

_FEW_COLUMNS = 20


@dataclass
class Table:
    """A table and what reading it involved. ``notes`` say how the file was understood.

    ``below_limit`` and ``above_limit`` give, by column, the rows whose gap is a value beyond a
    limit of the assay. ``stray_text`` gives the distinct words that keep a column of numbers from
    being numeric. ``averaged`` lists the names that several different columns had. Neither the
    ``controls`` (control probes) nor the ``annotations`` (which describe samples) are markers.
    """

    frame: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    below_limit: dict[str, NDArray] = field(default_factory=dict)
    above_limit: dict[str, NDArray] = field(default_factory=dict)
    stray_text: dict[str, list[str]] = field(default_factory=dict)
    averaged: list[str] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)
    annotations: list[str] = field(default_factory=list)
    is_transposed: bool = False

    def take(self, rows: NDArray) -> "Table":
        """The table of the rows at these positions."""
        below, above = (
            {column: np.flatnonzero(np.isin(rows, marked)) for column, marked in limits.items()}
            for limits in (self.below_limit, self.above_limit)
        )
        return replace(self, frame=self.frame.iloc[rows], below_limit=below, above_limit=above)


def typed_frame(
    frame: pd.DataFrame,
    decimal: DecimalMark | None = None,
    text: Collection[str] | None = None,
    missing: Collection[str] = (),
) -> Table:
    """Apply the reader's rules to the columns of a frame that are not yet numbers.

    Given ``text``, those columns and any named as ids become text even if they are numbers.
    """
    notes: list[str] = []
    names = label_columns(frame.columns.tolist(), notes)
    frame = frame.set_axis(names, axis=1, copy=False)
    is_ready = np.array([kind.kind in "iuf" for kind in frame.dtypes], bool)
    if text is not None:
        is_ready &= ~_is_text(names, text)
    ready = frame if is_ready.all() else frame.take(np.flatnonzero(is_ready), axis=1)
    if codes := numbers_in(missing):
        ready = ready.mask(ready.isin(codes))
    if is_ready.all():
        return Table(ready, notes)
    rest = frame.loc[:, ~is_ready]
    cells = cells_of_objects(objects_of(rest)).with_gaps(missing)
    table = typed_cells(rest.columns.tolist(), cells, decimal, text or (), missing)
    table.frame = _interleave([ready, table.frame], [is_ready, ~is_ready])
    table.notes = notes
    return table


def cells_of_frame(frame: pd.DataFrame) -> Cells:
    """The names, and under them the rows. Columns of fractions need no text."""
    is_float = np.array([kind.kind == "f" for kind in frame.dtypes], bool)
    head = cells_of_objects(frame.columns.to_numpy(object)[None])
    rest = cells_of_objects(objects_of(frame.loc[:, ~is_float]))
    shape = len(frame) + 1, frame.shape[1]
    at, values = np.full(shape, UNSPELLED, np.int32, "F"), np.empty(shape, order="F")
    for part in slabs(*shape):
        numbers = frame.iloc[:, part].loc[:, is_float[part]]
        values[1:, part][:, is_float[part]] = numbers.to_numpy(float, na_value=np.nan)
    kinds = np.full(shape, NUMBER, np.uint8, "F")
    kinds[is_blank := np.isnan(values)], at[is_blank] = BLANK, 0
    kinds[is_infinite := np.isinf(values)], values[is_infinite] = GAP, np.nan
    for rows, columns, cells, offset in (
        (slice(1), slice(None), head, 0),
        (slice(1, None), ~is_float, rest, len(head.pool)),
    ):
        at[rows, columns] = cells.at + offset
        values[rows, columns], kinds[rows, columns] = cells.values, cells.kinds
    return Cells(pa.concat_arrays([head.pool, rest.pool]), at, values, kinds)


def objects_of(frame: pd.DataFrame) -> NDArray:
    cells = frame.to_numpy(object)
    return np.where(pd.isna(cells), "", cells)


def _is_text(names: list[str], text: Collection[str]) -> NDArray:
    wanted = {name.casefold() for name in text}
    return np.array([name.casefold() in wanted or is_id_name(name) for name in names], bool)


def typed_cells(
    header: list[str],
    cells: Cells,
    decimal: DecimalMark | None,
    text: Collection[str],
    missing: Collection[str],
    separator: str = "",
) -> Table:
    """Numbers, whole numbers or text, column by column. An empty one without a name is dropped."""
    notes: list[str] = []
    names = np.array(label_columns(header, notes), object)
    is_id = _is_text(names.tolist(), text)
    is_numeric = ~is_id & ((cells.kinds < GAP).sum(axis=0) >= (cells.kinds == WORD).sum(axis=0))
    values, kinds = settle_marks(cells, is_numeric, decimal, separator)
    n_numbers, n_words = (kinds == NUMBER).sum(axis=0), (kinds == WORD).sum(axis=0)
    kept = (np.array(header, object) != "") | ((kinds != GAP) & (kinds != BLANK)).any(axis=0)
    is_text = kept & ((n_words > 0) | is_id)
    is_whole = kept & ~is_text & (n_numbers == len(cells))
    for rows in (values[:1], values):  # The first row rules most columns out.
        is_whole[is_whole] = (rows[:, is_whole] == np.rint(rows[:, is_whole])).all(axis=0)
    size = np.abs(values[:, is_whole]).max(axis=0, initial=0)
    is_text[is_whole] = (size >= 2**53) & (size < 1e21)  # barcodes, which a float would round
    is_whole[is_whole] = size < 2**53
    is_float = kept & ~is_text & ~is_whole

    words, stray_text = cells[:, is_text].text(), {}
    for labels, column in zip(words.T, np.flatnonzero(is_text), strict=True):
        gaps = MISSING if is_id[column] else MISSING | {code.lower() for code in missing}
        maybe = np.flatnonzero(np.isin(kinds[:, column], (GAP, BLANK)))
        labels[maybe[[label.lower() in gaps for label in labels[maybe]]]] = np.nan
        if n_words[column] and n_numbers[column]:
            strays = list(dict.fromkeys(labels[kinds[:, column] == WORD]))
            # Measurements may be outnumbered by one word, as where most wells are "Undetermined".
            n_values = len(np.unique(values[kinds[:, column] == NUMBER, column]))
            if n_words[column] <= n_numbers[column] or n_values >= 5 * len(strays):
                stray_text[names[column]] = strays
    # Where each column's values already lie together, they need no copy.
    floats = as_slice(np.flatnonzero(is_float)) if values.strides[0] == 8 else is_float
    blocks = [values[:, floats], values[:, is_whole].astype(np.int64), words]
    masks = [is_float, is_whole, is_text]
    frames = [
        pd.DataFrame(block, columns=names[mask], dtype=block.dtype, copy=False)
        for block, mask in zip(blocks, masks, strict=True)
    ]
    below, above = (
        {names[c]: np.flatnonzero(beyond[:, c]) for c in np.flatnonzero(is_float & beyond.any(0))}
        for beyond in (kinds == BELOW_LIMIT, kinds == ABOVE_LIMIT)
    )
    frame = _interleave(frames, [mask[kept] for mask in masks])
    return Table(frame, notes, below, above, stray_text)


def _interleave(frames: list[pd.DataFrame], masks: list[np.ndarray]) -> pd.DataFrame:
    """Join frames side by side, putting each one's columns where its mask is true."""
    main, *others = frames
    if sum(frame.shape[1] for frame in others) <= _FEW_COLUMNS:  # This way copies no numbers.
        columns = (column for frame in others for column in frame.items())
        places = np.concatenate([np.flatnonzero(mask) for mask in masks[1:]])
        for place, (name, column) in sorted(zip(places.tolist(), columns, strict=True)):
            main.insert(place, name, column, allow_duplicates=True)
        return main
    order = np.argsort(np.concatenate([np.flatnonzero(mask) for mask in masks]))
    return pd.concat(frames, axis=1, copy=False).take(order, axis=1)
