"""Cuts a text file into cells, a batch of lines at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain, islice, takewhile
from typing import BinaryIO, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from markerbook.errors import InputError
from markerbook.tables.cells import (
    BELOW_LIMIT,
    BLANK,
    COMMA,
    COMMA_OR_THOUSANDS,
    UNSPELLED,
    WORD,
    Cells,
    Sheet,
    cells_of_rows,
    check_size,
)
from markerbook.tables.layout import TOP_ROWS, first_full_row
from markerbook.tables.names import is_id_name, names_features
from markerbook.tables.narrowing import Narrowing, is_worth_narrowing

MOST_BYTES = 8_000_000_000
# Beyond this many cells, the text of a number would take more memory than all else.
MOST_SPELLED = 30_000_000
_BATCH = 1 << 22
_OPEN_QUOTE = "a quotation mark is opened and never closed. Close or delete it."
# Rows of fields, the line on which each ends, and whether the last line has its end.
Batch = tuple[pa.ListArray, NDArray, bool]


def open_text(stream: BinaryIO, only: Collection[str] | None = None) -> Sheet:
    n_lines = _count_lines(stream)
    stream.seek(0)
    with io.TextIOWrapper(stream, "utf-8-sig") as text:
        separator, width = _judge_top(text)
        batches = partial(_batches, text, separator, width)
        if only and is_worth_narrowing(n_lines, width):
            narrowing = Narrowing.of(_top_rows(batches()), width, only)
            if narrowing.columns is None or narrowing.columns.mean() < 0.5:
                return _read_narrowed(batches(), narrowing, separator)
        check_size(n_lines, width)
        sheet, is_finished = _read(batches, separator, (n_lines + 1, width), separator == ";")
        _fit_rows_to_header(sheet, is_finished, np.zeros(len(sheet.lines), int))
        return sheet


def _top_rows(batches: Iterator[Batch]) -> pa.ListArray:
    """A header of a million names is a batch by itself."""
    return pa.concat_arrays([rows for rows, *_ in islice(batches, 3)])[:TOP_ROWS]


def _read_narrowed(batches: Iterator[Batch], narrowing: Narrowing, separator: str) -> Sheet:
    kept, dropped, widest = [], [], 0
    for rows, ends, is_finished in batches:
        rows, ends, lost = narrowing.narrowed(rows, ends)
        kept.append((rows, ends, is_finished))
        dropped.append(lost)
        widest = max(widest, pc.max(rows.value_lengths()).as_py())
    shape = sum(map(len, dropped)), widest
    check_size(*shape)
    sheet, is_finished = _read(lambda: kept, separator, shape, separator == ";")
    _fit_rows_to_header(sheet, is_finished, np.concatenate(dropped))
    sheet.samples_in = narrowing.samples_in
    return sheet


def _judge_top(text: TextIO) -> tuple[str, int]:
    top = "".join(text.readlines(8 * _BATCH)[:TOP_ROWS])
    if re.match(r"\s*<(!doctype|html|\?xml)", top, re.IGNORECASE):
        raise InputError("this is a web page, not a table. Download or export it again.")
    if re.match(r"\^[A-Z]+ = ", top):
        raise InputError("this is GEO's SOFT format. Give the series matrix, or its GSE accession.")
    if not top or top.isspace():
        raise InputError("the file is empty.")
    return _separator_and_width(top)


def _count_lines(stream: BinaryIO) -> int:
    """At least as many as there are line ends, of any kind."""
    count = 0
    while block := stream.read(_BATCH):
        count += block.count(b"\n")
        if b"\r" in block:
            count += block.count(b"\r") - block.count(b"\r\n")
        if stream.tell() > MOST_BYTES:
            raise InputError(f"it is over the limit of {MOST_BYTES:,} bytes. Keep fewer markers.")
    return count


def _read(
    batches: Callable[[], Iterable[Batch]],
    separator: str,
    shape: tuple[int, int],
    doubt_points: bool,
) -> tuple[Sheet, bool]:
    at, values, kinds = (np.empty(shape, kind) for kind in (np.int32, float, np.uint8))
    pools, lines, done, n_spelled, widest = [pa.array([""])], np.empty(shape[0], int), 0, 0, 0
    is_finished, has_commas = True, False
    for rows, ends, is_finished in batches():  # noqa: B007
        part, here = cells_of_rows(rows, ends, doubt_points), slice(done, done + len(rows))
        has_commas |= ((part.kinds == COMMA) | (part.kinds == COMMA_OR_THOUSANDS)).any()
        if has_commas and done and not doubt_points:  # One comma puts every point in doubt.
            del at, values, kinds, pools
            return _read(batches, separator, shape, doubt_points=True)
        if (width := part.at.shape[1]) > shape[1]:
            check_size(shape[0] - 1, width)
            del at, values, kinds, pools
            return _read(batches, separator, (shape[0], width), doubt_points)
        if done and at.size > MOST_SPELLED:
            part = _without_spellings(part)
        is_spelled = (part.at > 0) & (part.at != UNSPELLED)
        at[here, :width] = np.where(is_spelled, part.at + n_spelled, part.at)
        values[here, :width], kinds[here, :width], lines[here] = part.values, part.kinds, ends
        at[here, width:], values[here, width:], kinds[here, width:] = -ends[:, None], np.nan, BLANK
        pools.append(part.pool[1:])
        done, n_spelled, widest = here.stop, n_spelled + len(pools[-1]), max(widest, width)
    cells = Cells(pa.concat_arrays(pools), at, values, kinds)[:done, :widest]
    return Sheet(cells, lines[:done], separator), is_finished


def _without_spellings(cells: Cells) -> Cells:
    """Numbers lose their text, unless they may be labels: in front, among words, or very long."""
    is_label = (cells.kinds == WORD).any(axis=0)
    is_label[:3] = True
    is_number = (np.abs(cells.values) < 2**53) & ~is_label
    is_kept = ~is_number & (cells.at > 0)
    at = np.where(is_number, UNSPELLED, cells.at)
    at[is_kept] = np.arange(1, is_kept.sum() + 1)
    return Cells(cells.pool.take(np.append(0, cells.at[is_kept])), at, cells.values, cells.kinds)


def _batches(text: TextIO, separator: str, width: int) -> Iterator[Batch]:
    text.seek(0)
    done = 0
    while batch := text.readlines(_BATCH):
        if separator == " " or any('"' in line for line in batch):
            rows, ends = _split_quoted(batch, text, separator, width, done)
        else:
            rows = pc.split_pattern(pc.ascii_rtrim(pa.array(batch), "\n"), separator)
            ends = done + np.arange(1, len(batch) + 1)
        done += len(batch)
        yield rows, ends, batch[-1].endswith("\n")


def _split_quoted(
    batch: list[str], rest: TextIO, separator: str, width: int, done: int
) -> tuple[pa.ListArray, NDArray]:
    """A quoted cell may run past the batch, which then grows by lines of the ``rest``."""

    def further() -> Iterator[str]:
        for line in rest:
            batch.append(line)
            yield line

    reader = csv.reader(chain(batch, further()), delimiter=separator, skipinitialspace=True)
    ends, rows = [done], []
    while reader.line_num < len(batch):
        rows.append(row := next(reader))
        ends.append(done + reader.line_num)
        # A short row of several lines, below the header, has swallowed the rows after it.
        if ends[-1] > ends[-2] + 1 and len(row) < width and separator in row[-1]:
            raise InputError(f"on line {ends[-2] + 1}, {_OPEN_QUOTE}")
    if row and "\n" in row[-1] and not "".join(batch).rstrip().endswith('"'):
        raise InputError(f"on line {ends[-2] + 1}, {_OPEN_QUOTE}")
    return pa.array(rows, pa.list_(pa.string())), np.array(ends[1:])


def _separator_and_width(top: str) -> tuple[str, int]:
    """The separator that cuts the most lines into the same number of fields."""
    unquoted = re.sub(r'"[^"]*"', "q", top) if '"' in top else top
    lines = [line for line in unquoted.split("\n") if line and not line.isspace()]
    best = (0, ",", 1)
    for separator in "\t;,|":
        # Reversed, so that in a tie the rows outvote the header.
        counts = Counter(filter(None, (line.count(separator) for line in reversed(lines))))
        # Weighting by width keeps a long preamble of "key, value" lines from winning.
        count = max(counts, key=lambda count: counts[count] ** 2 * count, default=0)
        # Lines that lack their last cells still speak for a tab, which no cell holds.
        votes = counts.total() if separator == "\t" else counts[count]
        if votes > best[0]:
            best = (votes, separator, count + 1)
    if not best[0]:
        spaces = Counter(line.count(" ") for line in lines[1:])
        if len(spaces) == 1 and min(spaces) > 1:
            return " ", min(spaces) + 1
    return best[1:]


def _fit_rows_to_header(sheet: Sheet, is_finished: bool, dropped: NDArray) -> None:
    """Make room for R's row names, refuse rows that are too long, and judge the short ones.

    ``dropped`` counts the cells of each row that were not wanted.
    """
    cells, first = sheet.cells, first_full_row(sheet.cells)
    lengths, is_filled = (cells.at > 0).sum(axis=1), cells.kinds != BLANK
    has_numbers = cells.kinds.min(axis=1) < BELOW_LIMIT
    below = np.flatnonzero(is_filled.any(axis=1))
    below = below[below > first]
    titles = takewhile(lambda row: not has_numbers[row], below if has_numbers[below].any() else [])
    width = max(lengths[row] for row in [first, *titles] if row == first or lengths[row] > 1)
    rows = below[lengths[below] > 1]
    if len(rows) and (lengths[rows] == lengths[first] + 1).mean() > 0.5 and is_filled[first, 0]:
        width = lengths[first]
        if _has_row_names(cells[first], cells[rows, 0], is_filled[rows, width].any()):
            for array, blank in ((cells.at, 0), (cells.values, np.nan), (cells.kinds, BLANK)):
                array[first] = [blank, *array[first, :-1]]
            is_filled, width = cells.kinds != BLANK, width + 1

    def error(row: int) -> str:
        return (
            f"line {sheet.lines[row]} has {lengths[row] + dropped[row]} fields, but the header has "
            f"{width + dropped[first]}. "
            "Complete or delete that line, and quote any cell that holds the separator."
        )

    for row in below[is_filled[below, width:].any(axis=1)]:
        if not cells[row, :1].text()[0].startswith("#"):
            raise InputError(error(row))
    last = np.flatnonzero(is_filled[first])[-1]
    short = below[lengths[below] <= last]
    # A program that drops empty cells at the end of a line drops them all.
    keeps_empty_cells = (~is_filled[rows, last] & (lengths[rows] > last) & has_numbers[rows]).any()
    is_cut_off = not is_finished and short.tolist() == below[-1:].tolist()
    if keeps_empty_cells or is_cut_off:
        sheet.broken = {sheet.lines[row]: error(row) for row in short}


def _has_row_names(header: Cells, first_cells: Cells, last_is_filled: bool) -> bool:
    """Whether rows one cell longer than the header start with a name, or end in a separator."""
    name, names = header[:1].text()[0], first_cells.text()
    if last_is_filled:
        return True
    are_names = len(set(names)) == len(names) and not first_cells.has_fraction()
    if not are_names or is_id_name(name) or names_features(name):
        return False
    raise InputError(
        "each row has one cell more than the header, and that cell is empty. If the rows start "
        f"with a name, as R writes them, put 'id' and a separator before '{name}'. If '{name}' "
        "does head the first column, add a separator to the end of the header."
    )
