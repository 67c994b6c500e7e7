"""A cohort's files as one table with a row per sample, whichever way up they were saved."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import log
from pathlib import Path

import pandas as pd

from markerbook.cohort.joining import id_columns, join, shared_ids
from markerbook.errors import InputError, some_of
from markerbook.tables.cells import Ambiguity
from markerbook.tables.columns import Table, typed_frame
from markerbook.tables.controls import list_controls
from markerbook.tables.features import find_column, label_key
from markerbook.tables.names import ROW_NAMES
from markerbook.tables.numbers import DecimalMark
from markerbook.tables.reader import Codes, TableFile, codes_of
from markerbook.tables.series_matrix import (
    is_series_matrix,
    read_series_matrix,
    read_series_samples,
)

GEO_SERIES = "https://ftp.ncbi.nlm.nih.gov/geo/series"
_ACCESSION = re.compile(r"(GSE\d+)(-GPL\d+)?", re.IGNORECASE)


@dataclass
class SampleTable:
    """``table.frame`` is indexed by how messages name a row, such as ``row 17 (S017)``.

    ``phenotypes`` are the columns that describe samples or the assay, and so are never markers.
    """

    table: Table
    id_column: str | None
    phenotypes: list[str]
    missing: Sequence[str] = ()


def read_samples(
    data: str | Path,
    phenotypes: str | Path | None = None,
    *,
    expected: Collection[str] = (),
    sample_id: str | None = None,
    sheet: str | None = None,
    phenotype_sheet: str | None = None,
    decimal: DecimalMark | None = None,
    missing: Codes = (),
    quantity: str | None = None,
    only: Collection[str] | None = None,
) -> SampleTable:
    """Read a table or a GEO series, and join a second table or series to it by sample id.

    A file is turned over if it then has more of the ``expected`` columns, or of the other's ids.
    Given ``only``, other columns of numbers may be left unread.
    """
    codes, extra = codes_of(missing), None
    if phenotypes or phenotype_sheet:
        path = _locate(str(phenotypes or data))
        if is_series_matrix(path):
            extra = _described(read_series_samples(path), decimal, codes)
        else:
            extra = _upright(TableFile(path, phenotype_sheet, decimal, codes), expected, sample_id)
    path = _locate(str(data))
    if is_series_matrix(path):
        table = _read_series(path, decimal, codes)
    else:
        file = TableFile(
            path, sheet, decimal, codes, quantity, only and [*only, *filter(None, [sample_id])]
        )
        table = _upright(file, expected, sample_id, extra)
        del file  # Its cells take more memory than the table does.
    described = [*table.annotations, *table.controls]
    id_column: str | None
    if extra is not None:
        table, id_column, added = join(table, extra, sample_id)
        described += added
    elif sample_id:
        id_column = find_column(sample_id, table.frame.columns, "sample_id")
    else:
        id_column = next(iter(id_columns(table.frame, None)), None)
    ids = (
        [""] * len(table.frame) if id_column is None else table.frame[id_column].fillna("").tolist()
    )
    names = [f"row {row} ({name})" if name else f"row {row}" for row, name in enumerate(ids, 1)]
    table.frame.index = pd.Index(names, dtype=object)
    return SampleTable(table, id_column, described, codes)


def _locate(data: str) -> Path:
    accession = _ACCESSION.fullmatch(data.strip().upper())
    if not accession or Path(data).is_file():
        return Path(data).expanduser()
    from markerbook.datasets.catalogue import Source
    from markerbook.datasets.download import download
    from markerbook.datasets.provenance import SourceUnavailable

    series, file = accession[1], f"{accession[0]}_series_matrix.txt.gz"
    url = f"{GEO_SERIES}/GSE{series[3:-3]}nnn/{series}/matrix/{file}"
    source = Source(series, file, url, content="", citation="", terms="")
    try:
        return source.locate() or download(url, source.cached_at, read_series_samples)
    except SourceUnavailable as error:
        raise InputError(
            f"{error} Download the series matrix yourself and give its path. For a series with "
            f"several platforms, name one, as in {series}-GPL570."
        ) from error


def _described(samples: pd.DataFrame, decimal: DecimalMark | None, codes: list[str]) -> Table:
    table = typed_frame(samples.rename_axis(ROW_NAMES).reset_index(), decimal, ["title"], codes)
    return replace(table, annotations=table.frame.columns.tolist())


def _read_series(path: Path, decimal: DecimalMark | None, codes: list[str]) -> Table:
    series = read_series_matrix(path, codes)
    table = _described(series.samples, decimal, codes)
    if clashes := set(table.annotations) & set(series.expression.columns):
        raise InputError(f"{path}: {some_of(clashes)} names both a probe and a characteristic.")
    values = typed_frame(series.expression.reset_index(drop=True), missing=codes).frame
    table.frame = pd.concat(
        [table.frame, values.set_axis(series.expression.columns, axis=1)], axis=1
    )
    list_controls(table, series.expression.columns.tolist(), {})
    return table


def _upright(
    file: TableFile, expected: Collection[str], sample_id: str | None, other: Table | None = None
) -> Table:
    """The table the way up in which it has more of the expected columns, or else of the ids."""
    names, text = set(map(label_key, expected)), [sample_id] if sample_id else []

    def fit(table: Table) -> tuple[int, int, float]:
        n_names = len(names & set(map(label_key, table.frame.columns)))
        if other is None:
            return n_names, 0, 0
        # Where no id matches either way, the likelier number of samples decides what is reported.
        n_ids = max(shared_ids(table, other, sample_id).values(), default=0)
        return n_names, n_ids, -abs(log(len(table.frame) / len(other.frame)))

    scores, errors = {}, []
    for samples_in in file.ways_up:
        table = None  # Memory may not hold both.
        try:
            table = file.table(samples_in, text)
        except InputError as error:
            errors.append(error)
            continue
        scores[samples_in] = score = fit(table)
        if score[0] > len(names) / 2 or score[1] > len(table.frame) / 2 or not (names or other):
            break
    if not scores:
        raise errors[0]
    score = scores[best := max(scores, key=scores.__getitem__)]
    if table is None or best != samples_in:
        table = file.table(best, text)
    # If nothing fits, the way up that could not be read may be the right one.
    if errors and not any(score[:2]) and (table.is_transposed or isinstance(errors[0], Ambiguity)):
        raise errors[0]
    if table.is_transposed:
        table.notes.insert(0, f"{file.path.name} has its samples in columns.")
    return table
