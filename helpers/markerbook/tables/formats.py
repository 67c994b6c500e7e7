"""Opens a file: text and workbooks as cells, and formats with typed columns as a frame."""

import gzip
import io
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from markerbook.errors import InputError, did_you_mean, some_of
from markerbook.tables.cells import Sheet, cells_of_objects, check_size, tidy
from markerbook.tables.delimited import open_text
from markerbook.tables.names import ROW_NAMES
from markerbook.tables.narrowing import is_worth_narrowing, narrowed_parquet

MOST_BYTES = 1_000_000_000
# Parquet's reader takes several kilobytes for each column that it has open.
_COLUMNS_AT_ONCE = 5_000
_STATISTICAL = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def open_file(
    path: Path, sheet: str | None, only: Collection[str] | None = None
) -> Sheet | pd.DataFrame:
    """Of a large text or Parquet file, markers that are not in ``only`` may be left out."""
    if reader := _STATISTICAL.get(path.suffix.lower()):
        _check_bytes(path.stat().st_size)
        return _open_statistical(path, reader)
    with opened(path) as stream:
        start = stream.read(4)
        stream.seek(0)
        if start == b"PAR1":
            return _open_parquet(stream, only)
        if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            _check_bytes(len(content := stream.read(MOST_BYTES + 1)))
            return _open_workbook(content, sheet)
        return open_text(stream, only)


def opened(path: Path) -> BinaryIO:
    """Unpacked if its content says so, since browsers unpack a download and keep its name."""
    with path.open("rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    return cast(BinaryIO, gzip.open(path)) if is_packed else path.open("rb")


def _check_bytes(count: int) -> None:
    if count > MOST_BYTES:
        raise InputError(
            f"it is over its format's limit of {MOST_BYTES:,} bytes. Save it as CSV or Parquet."
        )


def _open_workbook(content: bytes, name: str | None) -> Sheet:
    """The named sheet, or else the visible one that holds nearly all the numbers."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_bytes(sum(part.file_size for part in archive.infolist()))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if name is not None and name not in book.sheet_names:
            raise InputError(f"it has no sheet '{name}'.{did_you_mean(name, book.sheet_names)}")
        visible = [
            each.name
            for each in book.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet
        ]
        wanted = visible if name is None else [name]
        sheets = [book.get_sheet_by_name(each, load_merged_cells=True) for each in wanted]
    except CalamineError as error:
        raise InputError(f"it cannot be opened as a workbook ({error}).") from error
    sheets = [each for each in sheets if each.height and each.width]
    tables = [each for each in sheets if each.height > 1 and each.width > 1] or sheets[:1]
    if not tables:
        raise InputError("the file is empty.")
    found = {each.name: _sheet_of(each) for each in tables}
    if len(found) > 1:
        sizes = {key: len(np.unique(sheet.cells.values)) for key, sheet in found.items()}
        found = {key: found[key] for key in found if 10 * sizes[key] >= max(sizes.values())}
    if len(found) > 1:
        raise InputError(f"several sheets hold tables ({some_of(found)}). Name one with `sheet`.")
    [(chosen, sheet)] = found.items()
    if name is None and (len(tables) > 1 or len(visible) < len(book.sheet_names)):
        sheet.notes.append(f"The sheet '{chosen}' was read; `sheet` names another.")
    return sheet


def _sheet_of(worksheet: Any) -> Sheet:
    check_size(worksheet.height, worksheet.width)
    grid, (top, left) = np.array(worksheet.to_python(), object), worksheet.start
    for (row, column), (last_row, last_column) in worksheet.merged_cell_ranges or []:
        if row >= top and column >= left:
            rows = grid[row - top : last_row - top + 1]
            merged = rows[:, column - left : last_column - left + 1]
            if merged.size and (rows != "").sum() > 1:  # A title stays one cell.
                merged[:] = merged[0, 0]
    return Sheet(cells_of_objects(grid), np.arange(len(grid)) + top + 1)


def _open_parquet(stream: BinaryIO, only: Collection[str] | None) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    # pandas describes every column in one string, which for an array is over the usual limit.
    file = ParquetFile(stream, thrift_string_size_limit=2**30, pre_buffer=False)
    shape = file.metadata.num_rows, file.metadata.num_columns
    if only and is_worth_narrowing(*shape):
        table, samples_in = narrowed_parquet(file, only)
        frame = _plain_frame(table.to_pandas())
        frame.attrs["samples_in"] = samples_in
        return frame
    check_size(*shape)
    schema = file.schema_arrow
    if len(set(names := schema.names)) == len(names) > _COLUMNS_AT_ONCE:
        batches = (
            names[at : at + _COLUMNS_AT_ONCE] for at in range(0, len(names), _COLUMNS_AT_ONCE)
        )
        parts = (file.read(batch, use_threads=False) for batch in batches)
        table = pa.table([column for part in parts for column in part.columns], schema=schema)
    else:
        table = file.read()
    del file
    frame = table.to_pandas()
    del table
    pa.default_memory_pool().release_unused()
    return _plain_frame(frame)


def _open_statistical(path: Path, reader: str) -> pd.DataFrame:
    """Stata, SPSS or SAS. A column takes its value labels if every value has one."""
    import pyreadstat

    try:
        frame, about = getattr(pyreadstat, reader)(str(path))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"it cannot be opened as a {path.suffix} file ({error}).") from error
    check_size(*frame.shape)
    notes = []
    for column, labels in about.variable_value_labels.items():
        is_labelled = frame[column].dropna().isin(labels)
        if is_labelled.all():
            frame[column] = frame[column].map(labels)
        elif is_labelled.any():
            used = (f"{code} = {labels[code]}" for code in frame[column].unique() if code in labels)
            notes.append(
                f"In {column}, {some_of(used)}. If that is no value, name it in `missing`."
            )
    frame.attrs["notes"] = notes
    return _plain_frame(frame)


def _plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    if frame.empty:
        raise InputError("it has no rows.")
    if frame.index.name or not pd.api.types.is_integer_dtype(frame.index):
        names = [name or ROW_NAMES for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    frame.index = pd.RangeIndex(len(frame))
    frame.columns = [tidy(str(name)) for name in frame.columns]
    return frame
