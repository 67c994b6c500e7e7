"""A sheet as a grid of cells, each with its text, its kind and, if it is a number, its value."""

import datetime
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from markerbook.errors import InputError

MOST_CELLS = 400_000_000
MOST_COLUMNS = 1_000_000
UNSPELLED = np.iinfo(np.int32).max

# Numbers first: with no mark to doubt, with a decimal point or comma, and like 1.234 or 1,234.
NUMBER, POINT, COMMA, POINT_OR_THOUSANDS, COMMA_OR_THOUSANDS = range(5)
BELOW_LIMIT, ABOVE_LIMIT, GAP, BLANK, WORD = range(5, 10)

# Missing in any column. The marks below are missing only among numbers: "none" can be a category.
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", ".", "?"})
_LIMIT = r"=?\s*([lu]?lo[dq]|[\d.,]+(e[-+]?\d+)?)"
_WORDS = {
    GAP: r"ndef|tag|none|missing|unknown|n\.a\.?|[-–—*]+|[-+]?inf(inity)?|#[a-z/0]+[!?]",
    BELOW_LIMIT: rf"[<≤]{_LIMIT}|(b|below |l)?lo[dq]|bdl|blq|n\.?d\.?|not detected",
    ABOVE_LIMIT: rf"[>≥]{_LIMIT}|(above )?uloq|alq",
}
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_DOUBTFUL = r"^\s*[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_ID_OR_DATE = r"^([A-Za-z].*\d|0\d+$|\d+[-/:]\d)"
_GROUPED = r"[-+]?[1-9]\d{{0,2}}([{0} '’]\d{{3}})+([{1}]\d*)?"
_STEP = 1 << 16


class Ambiguity(InputError):
    """The file can be read in more than one way; the message names the option that settles it."""


@dataclass(frozen=True)
class Cells:
    """Rows by columns, indexed as a NumPy array is. ``at`` gives each cell's place in ``pool``.

    The pool starts with an empty text. A cell that its line was too short for has, in place of
    that 0, minus the number of the line. A number that is ``UNSPELLED`` has only its value.
    """

    pool: pa.StringArray
    at: NDArray
    values: NDArray
    kinds: NDArray

    def __getitem__(self, part: Any) -> "Cells":
        return Cells(self.pool, self.at[part], self.values[part], self.kinds[part])

    def __len__(self) -> int:
        return len(self.at)

    def turned(self) -> "Cells":
        check_size(self.at.shape[1], len(self))
        return Cells(self.pool, self.at.T, self.values.T, self.kinds.T)

    def has_fraction(self) -> bool:
        return bool((np.floor(self.values) < self.values).any())

    def text(self) -> NDArray:
        """The tidied text of these cells, in their shape."""
        is_unspelled = (self.at == UNSPELLED).ravel()
        text = self.pool.take(np.maximum(self.at, 0).ravel() * ~is_unspelled)
        if pc.all(pc.ascii_is_printable(text)).as_py():
            tidied = pc.ascii_trim_whitespace(text).to_numpy(zero_copy_only=False)
        else:
            tidied = np.array([tidy(cell) for cell in text.to_pylist()], object)
        if is_unspelled.any():
            tidied[is_unspelled] = list(map(as_text, self.values.ravel()[is_unspelled].tolist()))
        return tidied.reshape(self.at.shape)

    def with_text(self, column: int, text: Iterable[str]) -> "Cells":
        """The same, with other words in one column."""
        at, kinds = self.at.copy(), self.kinds.copy()
        at[:, column], kinds[:, column] = len(self.pool) + np.arange(len(self)), WORD
        return Cells(pa.concat_arrays([self.pool, pa.array(list(text))]), at, self.values, kinds)

    def with_gaps(self, codes: Collection[str]) -> "Cells":
        """Make a gap, in place, of each of a file's own codes for a missing value."""
        if not codes:
            return self
        spelled = pc.is_in(
            pc.utf8_lower(pc.utf8_trim_whitespace(self.pool)), pa.array(map(str.lower, codes))
        )
        is_code = np.isin(self.values, numbers_in(codes))
        has_text = (self.at > 0) & (self.at != UNSPELLED)
        is_code[has_text] |= _array(spelled)[self.at[has_text]]
        self.values[is_code], self.kinds[is_code] = np.nan, GAP
        return self


@dataclass
class Sheet:
    """Every cell of a file, and the line of each row. A workbook has no ``separator``.

    ``broken`` holds the error for each line that is too short to be a row of the table.
    """

    cells: Cells
    lines: np.ndarray
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    broken: dict[int, str] = field(default_factory=dict)
    # Once the unwanted markers are gone, a table can be read only one way up.
    samples_in: str | None = None


def tidy(text: str) -> str:
    """Text without stray spaces, and with one spelling of each accent."""
    return unicodedata.normalize("NFC", text).strip().strip("\0\x1a\u200b\ufeff")


def as_text(cell: object) -> str:
    if type(cell) is float:
        return repr(cell).removesuffix(".0")
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime.date) else str(cell)


def counts_rows(cells: list[str], starts: Iterable[int] = (0, 1)) -> bool:
    return any(all(cell == str(n) for n, cell in enumerate(cells, start)) for start in starts)


def numbers_in(codes: Iterable[str]) -> list[float]:
    return [value for value, kind in map(_read_cell, codes) if kind < BELOW_LIMIT]


def check_size(n_rows: int, n_columns: int) -> None:
    if n_columns > MOST_COLUMNS or n_rows * n_columns > MOST_CELLS:
        raise InputError(
            f"about {n_rows:,} rows by {n_columns:,} columns is over the limit of "
            f"{MOST_CELLS:,} cells and {MOST_COLUMNS:,} columns. Keep fewer markers."
        )


def cells_of_rows(rows: pa.ListArray, lines: NDArray, doubt_points: bool) -> Cells:
    """Rows of text, of any lengths. Points are told apart only if something puts them in doubt."""
    starts = rows.offsets.to_numpy()
    lengths = np.diff(starts)
    check_size(len(rows), lengths.max())
    columns = np.arange(lengths.max())
    at, short = starts[:-1, None] + 1 + columns, lengths < len(columns)
    at[short] = np.where(columns < lengths[short, None], at[short], -lines[short, None])
    pool = pa.concat_arrays([pa.array([""]), rows.values])
    values, kinds = _read_pool(pool, doubt_points)
    return Cells(pool, at, values.take(at, mode="clip"), kinds.take(at, mode="clip"))


def cells_of_objects(grid: NDArray) -> Cells:
    """A workbook's or a frame's cells. A true number has no decimal mark to doubt."""
    is_true = np.frompyfunc(type, 1, 1)(grid) == float  # noqa: E721
    pool = pa.array(["", *map(as_text, grid.flat)], pa.string())
    at = np.arange(1, grid.size + 1, dtype=np.int32).reshape(grid.shape)
    values, kinds = (each[at] for each in _read_pool(pool, doubt_points=True))
    kinds[is_true & (kinds < BELOW_LIMIT)] = NUMBER
    return Cells(pool, at, values, kinds)


def _read_pool(text: pa.StringArray, doubt_points: bool) -> tuple[NDArray, NDArray]:
    """Plain numbers in bulk; then those with spaces or a comma; then each other text once."""
    values = _plain_numbers(text)
    kinds = np.full(len(text), NUMBER, np.uint8)
    rest = np.flatnonzero(np.isnan(values))
    others = pc.utf8_trim_whitespace(text.take(rest))
    values[rest] = _plain_numbers(pc.replace_substring(others, ",", "."))
    kinds[rest] = np.where(np.isnan(values[rest]), WORD, NUMBER)
    kinds[rest] = _marked(others, kinds[rest], ",", COMMA, COMMA_OR_THOUSANDS)

    unread = np.flatnonzero(kinds[rest] == WORD)
    unread = unread[~_matches(others.take(unread), _ID_OR_DATE)]
    if len(unread):
        coded = others.take(unread).dictionary_encode()
        read = np.array([_read_cell(cell) for cell in coded.dictionary.to_pylist()])
        values[rest[unread]], kinds[rest[unread]] = read[coded.indices.to_numpy()].T
    if doubt_points or np.isin(kinds[rest], (COMMA, COMMA_OR_THOUSANDS)).any():
        kinds = _marked(pc.ascii_rtrim_whitespace(text), kinds, ".", POINT, POINT_OR_THOUSANDS)
    return values, kinds


def _marked(text: pa.StringArray, kinds: NDArray, mark: str, sure: int, doubtful: int) -> NDArray:
    """The kinds, with those of the numbers that have this mark told apart."""
    place = _array(pc.find_substring(text, mark))
    has_mark = (kinds == NUMBER) & (place >= 0)
    kinds = np.where(has_mark, np.uint8(sure), kinds)
    near = np.flatnonzero(has_mark & (_array(pc.binary_length(text)) - place == 4))
    kinds[near[_matches(text.take(near), _DOUBTFUL)]] = doubtful
    return kinds


def _plain_numbers(text: pa.StringArray) -> NDArray:
    """The value of each cell such as -1.5e3, and NaN for the rest. A code such as 007 is none."""
    length = _array(pc.binary_length(text))
    is_plain = (length > 0) & (
        _array(pc.binary_length(pc.ascii_ltrim(text, "0123456789.-+eE"))) == 0
    )
    whole = np.flatnonzero(_array(pc.ascii_is_decimal(text)) & (length > 1))
    is_plain[whole] = ~_array(pc.starts_with(text.take(whole), "0"))
    values = np.full(len(text), np.nan)
    for start in range(0, len(text), _STEP):
        part, where = text.slice(start, _STEP), is_plain[start : start + _STEP]
        try:
            found = part.filter(where).cast(pa.float64())
        except pa.ArrowInvalid:  # A date has the same characters; only the slower test tells.
            where &= _matches(part, _PLAIN)
            found = part.filter(where).cast(pa.float64())
        values[start : start + _STEP][where] = found
    return values


def _read_cell(cell: str) -> tuple[float, int]:
    cell = unicodedata.normalize("NFKC", tidy(cell)).replace("−", "-").lower()
    if cell in MISSING:
        return np.nan, GAP if cell else BLANK
    for kind, pattern in _WORDS.items():
        if re.fullmatch(pattern, cell):
            return np.nan, kind
    if re.match(_DOUBTFUL, plain := cell.replace(",", ".")):
        return float(plain), COMMA_OR_THOUSANDS if "," in cell else POINT_OR_THOUSANDS
    for mark, other, kind in ((".", ",", POINT), (",", ".", COMMA)):
        is_grouped = re.fullmatch(_GROUPED.format(other, mark), cell)
        plain = (re.sub(f"[{other} '’]", "", cell) if is_grouped else cell).replace(mark, ".")
        if re.match(_PLAIN, plain) and not re.fullmatch(r"0\d+", plain):
            return float(plain), kind if mark in cell or other in cell else NUMBER
    return np.nan, WORD


def _matches(text: pa.StringArray, pattern: str) -> NDArray:
    return _array(pc.match_substring_regex(text, pattern))


def _array(values: pa.Array) -> NDArray:
    return values.to_numpy(zero_copy_only=False)
