"""One reader for users' tables: open the file, find the samples in it, and type the columns."""

import csv
import gzip
import logging
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from markerbook.errors import InputError, some_of
from markerbook.tables import controls
from markerbook.tables.cells import Sheet, as_text, tidy
from markerbook.tables.columns import Table, cells_of_frame, typed_cells, typed_frame
from markerbook.tables.formats import open_file
from markerbook.tables.layout import Layout, arrange
from markerbook.tables.names import is_id_name, merge_repeats, names_features, names_samples
from markerbook.tables.numbers import DecimalMark
from markerbook.tables.quantities import one_quantity, widened

Codes = str | float | Collection[str | float] | None


def read_table(
    path: str | Path,
    *,
    samples_in: Literal["rows", "columns"] = "rows",
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
    text: Collection[str] = (),
    missing: Codes = (),
    quantity: str | None = None,
) -> pd.DataFrame:
    """Read a table as people and laboratories save it, with a row for each sample.

    The separator, the decimal mark and the layout are found from the content. ``NA``, ``<LOD``,
    ``>ULOQ`` and the like, and the codes in ``missing``, become NaN. Identifiers, dates and the
    columns named in ``text`` stay text. ``quantity`` chooses among several kinds of value. How the
    file was understood is logged, and listed in ``.attrs["notes"]``. The columns that are no
    markers are listed in ``.attrs["controls"]`` and ``.attrs["annotations"]``.
    """
    table = TableFile(path, sheet, decimal, missing, quantity).table(samples_in, text)
    if strays := [
        f"'{word}' in {column}"
        for column, words in table.stray_text.items()
        if not is_id_name(column) and column not in text
        for word in words
    ]:
        table.notes.append(
            f"A cell that is no number keeps its column as text: {some_of(strays, 10)}. "
            "Codes for a missing value can be named in `missing`."
        )
    for note in table.notes:
        logging.getLogger(__name__).warning("%s: %s", Path(path).name, note)
    lists = {"notes": table.notes, "controls": table.controls, "annotations": table.annotations}
    table.frame.attrs = {name: items for name, items in lists.items() if items}
    return table.frame


def codes_of(missing: Codes) -> list[str]:
    """From a list, one number, or a text such as ``999,UNK``."""
    if missing is None or isinstance(missing, str | int | float):
        missing = [] if missing is None else as_text(missing).split(",")
    return [code for code in (tidy(as_text(each)) for each in missing) if code]


class TableFile:
    """An opened file, which can be read either way up.

    Given ``only``, a large file may lose its other markers, and one of its ``ways_up``.
    """

    def __init__(
        self,
        path: str | Path,
        sheet: str | None = None,
        decimal: DecimalMark | None = None,
        missing: Codes = (),
        quantity: str | None = None,
        only: Collection[str] | None = None,
    ) -> None:
        self.path = Path(path).expanduser()
        self._decimal, self._missing, self._quantity = decimal, codes_of(missing), quantity
        with self._naming_the_file():
            self._content = content = open_file(self.path, sheet, only)
        way = content.samples_in if isinstance(content, Sheet) else content.attrs.get("samples_in")
        self.ways_up = [way] if way else ["rows", "columns"]

    def text(self) -> tuple[np.ndarray, np.ndarray]:
        """Every cell as it was typed, and each row's line: for a table that holds no samples."""
        content = self._content
        if not isinstance(content, Sheet):
            return cells_of_frame(content).text(), np.arange(len(content) + 1) + 1
        return content.cells.text(), content.lines

    def table(self, samples_in: str = "rows", text: Collection[str] = ()) -> Table:
        """The table with a row per sample."""
        if samples_in not in ("rows", "columns"):
            raise InputError(f"samples_in must be 'rows' or 'columns', not {samples_in!r}.")
        content, is_turned = self._content, samples_in == "columns"
        with self._naming_the_file():
            if isinstance(content, Sheet):
                table = self._of_sheet(content, is_turned, text)
            elif is_turned or _may_be_long(content):
                sheet = Sheet(cells_of_frame(content), np.arange(len(content) + 1) + 1)
                table = self._of_sheet(sheet, is_turned, text)
            else:
                table = typed_frame(content, self._decimal, text, self._missing)
                table.notes += content.attrs.get("notes", [])
                controls.list_controls(table, table.frame.columns.tolist(), {})
            table.frame, table.averaged = merge_repeats(table.frame, table.notes)
        return table

    def _of_sheet(self, sheet: Sheet, is_turned: bool, text: Collection[str]) -> Table:
        layout = arrange(sheet.cells.with_gaps(self._missing), sheet.lines, is_turned)
        notes = [*sheet.notes, *_short_lines(sheet, layout)]
        if is_turned:
            layout = _without_counters(one_quantity(layout, self._quantity))
        else:
            layout = widened(layout, self._quantity, text) or layout
        layout = controls.without_control_samples(layout, is_export=len(layout.about) > 1)
        table = typed_cells(
            layout.names, layout.body, self._decimal, text, self._missing, sheet.separator
        )
        table.notes[:0] = [*notes, *layout.notes]
        table.annotations = [
            name for name in table.frame.columns.unique() if name in layout.annotations
        ]
        table.is_transposed = is_turned
        controls.list_controls(table, layout.names, layout.about)
        return table

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError as error:
            raise InputError(
                f"{self.path}: this is not UTF-8 text. Save it as 'CSV UTF-8' or as a workbook."
            ) from error
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
            raise InputError(f"{self.path}: the file is damaged or cut off ({error}).") from error
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror or error}.") from error
        except csv.Error as error:
            raise InputError(f"{self.path}: a quotation mark is never closed ({error}).") from error
        except InputError as error:
            raise type(error)(f"{self.path}: {error}") from error
        except pa.ArrowException as error:
            raise InputError(f"{self.path}: {error}") from error


def _may_be_long(frame: pd.DataFrame) -> bool:
    return any(map(names_features, frame.columns[:100])) and any(map(names_samples, frame.columns))


def _short_lines(sheet: Sheet, layout: Layout) -> list[str]:
    """A note on the rows that lack their last cells, or an error if cells have been lost."""
    at = layout.body.at
    lines = np.unique(-at[(at < 0) & (np.array(layout.names, object) != "")]).tolist()
    if broken := sheet.broken.keys() & lines:
        raise InputError(sheet.broken[min(broken)])
    note = f"These lines end early, and their last cells count as missing: {some_of(lines)}."
    return [note] if lines else []


def _without_counters(layout: Layout) -> Layout:
    names = np.array(layout.names, object)
    if not (is_counter := controls.counters(layout.names)).any():
        return layout
    return replace(
        layout,
        names=names[~is_counter].tolist(),
        body=layout.body[:, ~is_counter],
        about={label: row[~is_counter] for label, row in layout.about.items()},
        notes=[*layout.notes, f"Counters and decoys were left out: {some_of(names[is_counter])}."],
    )
