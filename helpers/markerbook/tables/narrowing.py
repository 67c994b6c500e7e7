"""Of a large table, only what a model needs: its markers, and all that may name a sample.

What is left goes through the usual reader, so it is understood and checked as a small file is.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from markerbook.tables.cells import WORD, cells_of_rows
from markerbook.tables.layout import TOP_ROWS, first_full_row
from markerbook.tables.names import is_id_name

FEWEST_CELLS = 5_000_000
# A narrower table may be a long one, with a row for each measurement.
FEWEST_COLUMNS = 50
# Names stand in these first columns, which also show the reader what a sample looks like.
LEADING = 10


def is_worth_narrowing(n_rows: int, n_columns: int) -> bool:
    return n_columns > FEWEST_COLUMNS and n_rows * n_columns > FEWEST_CELLS


def is_among(names: pa.Array, wanted: Collection[str]) -> NDArray:
    """Generously: whatever the letter case and the punctuation. The reader decides later."""
    keys = _keys(pa.array([*wanted, *(name.rpartition(" (")[0] or name for name in wanted)]))
    return pc.is_in(_keys(names), keys).to_numpy(zero_copy_only=False)


def are_needed(names: pa.Array, wanted: Collection[str]) -> NDArray:
    """Of a header's names: the wanted, the leading, and those of ids."""
    needed = is_among(names, wanted) | (np.arange(len(names)) < LEADING)
    return needed | np.array(list(map(is_id_name, names.to_pylist())), bool)


@dataclass(frozen=True)
class Narrowing:
    """Keeps some ``columns`` of each line or, without them, the lines of the ``wanted`` markers."""

    wanted: Collection[str]
    columns: NDArray | None

    @classmethod
    def of(cls, top: pa.ListArray, width: int, wanted: Collection[str]) -> "Narrowing":
        """From the first lines, which hold the header."""
        cells = cells_of_rows(top, np.arange(1, len(top) + 1), doubt_points=False)
        first, is_word = first_full_row(cells), cells.kinds == WORD
        lines, places = _positions(top)
        is_header = (is_word.mean(axis=1) > 0.5) | (np.arange(len(top)) == first)
        names = [top[line].values for line in np.flatnonzero(is_header)]
        lines, places = lines[is_header[lines]], places[is_header[lines]]
        if not (
            is_among(pa.concat_arrays(names), wanted) & ((lines == first) | (places > 1))
        ).any():
            return cls(wanted, None)
        kept = np.zeros(max(width, is_word.shape[1]), bool)
        kept[places[np.concatenate([are_needed(each, wanted) for each in names])]] = True
        body = is_word[first + 1 :][~is_header[first + 1 :]]
        kept[: body.shape[1]] |= body.sum(axis=0) > len(body) / 2
        if len(top[first]) < width:  # R's header has no cell above the rows' names.
            kept |= np.roll(kept, 1) | np.roll(kept, -1)
        kept[width - 2 :] = True  # By these, a line that is too short or too long is known.
        return cls(wanted, kept)

    @property
    def samples_in(self) -> str:
        return "columns" if self.columns is None else "rows"

    def narrowed(self, rows: pa.ListArray, ends: NDArray) -> tuple[pa.ListArray, NDArray, NDArray]:
        """The rows, the lines on which they end, and how many cells each has lost."""
        lines, places = _positions(rows)
        if self.columns is None:
            leading = np.flatnonzero(places < LEADING)
            kept = (ends <= TOP_ROWS) | (ends == ends[-1])  # The last may have been cut off.
            kept[lines[leading[is_among(rows.flatten().take(leading), self.wanted)]]] = True
            return rows.filter(kept), ends[kept], np.zeros(kept.sum(), int)
        kept = self.columns.take(places, mode="clip")
        offsets = np.append(0, np.bincount(lines[kept], minlength=len(rows)).cumsum())
        narrow = pa.ListArray.from_arrays(offsets.astype(np.int32), rows.flatten().filter(kept))
        return narrow, ends, np.diff(rows.offsets.to_numpy() - offsets)


def narrowed_parquet(file: Any, wanted: Collection[str]) -> tuple[pa.Table, str]:
    """The table, and whether its samples are in "rows" or in "columns"."""
    schema = file.schema_arrow
    names = pa.array(schema.names)
    is_text = np.array([not pa.types.is_primitive(kind) for kind in schema.types], bool)
    if is_among(names, wanted).any() or not is_text.any():
        kept = names.filter(are_needed(names, wanted) | is_text).to_pylist()
        return file.read(kept, use_pandas_metadata=True), "rows"
    labels = np.flatnonzero(is_text)[:LEADING].tolist()
    batches: list[pa.RecordBatch] = []
    for batch in file.iter_batches(max(FEWEST_CELLS // len(names), TOP_ROWS)):
        rows = np.any([is_among(batch.column(at), wanted) for at in labels], axis=0)
        rows[:TOP_ROWS] |= not batches
        batches.append(batch.filter(rows))
    return pa.Table.from_batches(batches), "columns"


def _positions(rows: pa.ListArray) -> tuple[NDArray, NDArray]:
    """Each cell's row, and its place in that row."""
    starts = rows.offsets.to_numpy() - rows.offsets[0].as_py()
    lines = np.repeat(np.arange(len(rows)), np.diff(starts))
    return lines, np.arange(len(lines)) - starts[lines]


def _keys(names: pa.Array) -> pa.Array:
    plain = pc.utf8_lower(pc.utf8_normalize(names.cast(pa.string()), "NFKC"))
    return pc.replace_substring_regex(plain, r"[^\pL\pN]", "")
