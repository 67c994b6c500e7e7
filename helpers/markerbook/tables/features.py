"""How a table's columns become a model's numbers: the same code in training and in prediction."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from msgspec import Meta, Struct, field
from numpy.typing import NDArray

from markerbook.columnwise import as_slice, slabs_of
from markerbook.errors import InputError, did_you_mean, some_of
from markerbook.tables.cells import as_text, tidy
from markerbook.tables.columns import Table, typed_frame

# Among `levels`, it stands for the labels that too few people had for a model to name them.
RARE_LEVELS = "(rare)"
# What qPCR instruments write for a well that never crossed the threshold.
NO_CT = re.compile(r"undet\w*\.?|no[ _]?(c[tq]|amp\w*)", re.IGNORECASE)

Finite = Annotated[float, Meta(ge=-1e300, le=1e300)]


class Feature(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One number per sample, made from ``column`` by these steps in turn.

    A category becomes 1 where it ``equals`` that level and 0 at the other ``levels``. A value under
    a detection limit becomes ``lowest``, and one above a limit ``highest``, as does a non-detect
    among ``ct`` values. With ``log2``, values are raised to ``lowest`` and logged. A gap becomes
    ``fill``. Last come ``(x - centre) / scale`` and the ordered classes of ``cuts``.

    ``usual`` and ``possible`` are ranges of the column as it is read, for checking new samples.
    """

    column: str
    equals: str | None = None
    levels: list[str] = field(default_factory=list)
    lowest: Finite | None = None
    highest: Finite | None = None
    ct: bool = False
    log2: bool = False
    fill: Finite | None = None
    centre: Finite = 0.0
    scale: Finite = 1.0
    cuts: list[Finite] = field(default_factory=list)
    usual: tuple[Finite, Finite] | None = None
    possible: tuple[Finite, Finite] | None = None

    def __post_init__(self) -> None:
        ranges = [each for each in (self.usual, self.possible) if each]
        if len(ranges) == 1 or any(low >= high for low, high in ranges):
            raise ValueError(f"'{self.column}' needs two rising ranges, or none")
        if self.scale == 0 or (self.log2 and (self.lowest or 0) <= 0):
            raise ValueError(f"the steps for '{self.column}' would give infinite values")


def label_key(label: object) -> str:
    """Equal for labels that differ only in letter case, spaces or a final full stop."""
    if type(label) is str and label.isascii() and label.isalnum():  # as a million names are
        return label.lower()
    text = unicodedata.normalize("NFKC", tidy(as_text(label)))
    return " ".join(text.casefold().removesuffix(".").split())


def label_keys(column: pd.Series) -> pd.Series:
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        return column.map(label_key, na_action="ignore").astype(object)  # 1 and True would merge
    codes, labels = pd.factorize(column)
    keys = np.array([*map(label_key, labels), np.nan], object)
    return pd.Series(keys[codes], column.index, object, column.name)


def match_columns(wanted: Iterable[str], columns: Iterable[str]) -> dict[str, str]:
    """The column for each name that has one: spelled exactly, or else alike but for case."""
    names, present = set(wanted), set(columns)
    found = {name: name for name in names & present}
    if len(found) < len(names):
        alike = defaultdict(list)
        for column in present - names:
            alike[label_key(column)].append(column)
        for name in names - present:
            options = alike.pop(label_key(name), [])
            if len(options) > 1:
                raise InputError(
                    f"'{name}' could be any of {some_of(sorted(options))}: rename one."
                )
            found.update(dict.fromkeys([name], options[0]) if options else {})
    return found


def find_column(name: str, columns: Sequence[str], role: str) -> str:
    if found := match_columns([name], columns):
        return found[name]
    hint = did_you_mean(name, columns) or f" The columns are {some_of(columns, 8)}."
    raise InputError(f"There is no column '{name}' ({role}).{hint}")


def rows_named(table: Table, rows: Iterable[int]) -> str:
    """Rows as their owner finds them: by sample id, else by number below the header."""
    return some_of(table.frame.index[row] for row in rows)


def refuse_text(table: Table, column: str, remedy: str = "") -> InputError:
    values = table.frame[column]
    cell = next(iter(table.stray_text.get(column) or values.dropna()), "")
    rows = rows_named(table, np.flatnonzero(values == cell)) or "a row that is not used"
    return InputError(
        f"The column '{column}' must hold numbers, but has '{cell}' in {rows}. "
        f"Correct that cell or write NA{remedy}."
    )


def with_words_as(
    table: Table, columns: Collection[str], words: Collection[str], mark: str
) -> Table:
    """The table with these columns typed again, once ``mark`` stands in place of the words."""
    if not columns:
        return table
    cells = table.frame[list(columns)].reset_index(drop=True)
    again = typed_frame(cells.mask(cells.isin(list(words)), mark))
    typed = again.frame.set_axis(table.frame.index).set_axis(cells.columns, axis=1)
    strays = {c: found for c, found in table.stray_text.items() if c not in cells}
    return replace(
        table,
        frame=pd.concat([table.frame.drop(columns=cells.columns), typed], axis=1)[
            table.frame.columns
        ],
        below_limit=table.below_limit | again.below_limit,
        above_limit=table.above_limit | again.above_limit,
        stray_text=strays | again.stray_text,
    )


def with_non_detects(table: Table, columns: Iterable[str]) -> Table:
    """The table in which a word such as Undetermined, in these columns, is a non-detect."""
    found = {
        column: words
        for column in columns
        if table.frame[column].dtype == object
        if (words := {w for w in table.frame[column].dropna() if NO_CT.fullmatch(str(w))})
    }
    return with_words_as(table, found, set().union(*found.values()), "ND")


def readings(table: Table, features: Iterable[Feature]) -> pd.DataFrame:
    """The numeric columns of these features as they were read, under the features' spelling."""
    distinct = list({feature.column: feature for feature in features}.values())
    values = pd.DataFrame(
        _as_read(table, distinct)[2], table.frame.index, [f.column for f in distinct]
    )
    return values.iloc[:, as_slice(np.flatnonzero([f.equals is None for f in distinct]))]


def measured_values(table: Table, features: Sequence[Feature]) -> NDArray:
    """Samples by features, up to the logarithm; gaps are still NaN."""
    table, column_of, values = _as_read(table, features)
    for feature, target in zip(features, values.T, strict=True):
        column = column_of[feature.column]
        if feature.equals is not None:
            target[:] = _indicator(table, column, feature)
            continue
        if (rows := table.above_limit.get(column)) is not None and len(rows):
            if feature.highest is None and (feature.fill is not None or np.isnan(target).all()):
                raise InputError(
                    f"The column '{column}' is above its limit in {rows_named(table, rows)}, and "
                    "its highest value is not known here. Write the limit as a number."
                )
            target[rows] = np.nanmax(target) if feature.highest is None else feature.highest
        undetected = feature.highest if feature.ct else feature.lowest
        if undetected is not None and column in table.below_limit:
            rows = table.below_limit[column]
            target[rows[np.isnan(target[rows])]] = undetected
        if feature.log2:
            if (target < 0).any():
                raise InputError(
                    f"The column '{column}' has negative values, so it has no logarithm. "
                    "Is it on a log scale already?"
                )
            target[:] = np.log2(target.clip(min=feature.lowest))
    return values


def _as_read(table: Table, features: Sequence[Feature]) -> tuple[Table, dict[str, str], NDArray]:
    """The table with its non-detects marked, each feature's column in it, and their numbers."""
    wanted = list(dict.fromkeys(feature.column for feature in features))
    column_of = match_columns(wanted, table.frame.columns)
    if absent := [name for name in wanted if name not in column_of]:
        raise InputError(
            f"The table lacks {len(absent)} of the model's {len(wanted)} columns: "
            f"{some_of(absent, 10)}. Columns are matched by name."
        )
    table = with_non_detects(table, {column_of[f.column] for f in features if f.ct})
    frame = table.frame
    values = np.full((len(frame), len(features)), np.nan, order="F")
    places = np.flatnonzero([feature.equals is None for feature in features])
    for numbers in slabs_of(frame, [column_of[features[at].column] for at in places.tolist()]):
        for column in numbers.columns[[kind.kind not in "biuf" for kind in numbers.dtypes]]:
            truths = label_keys(numbers[column]).map({"true": 1.0, "false": 0.0})
            if truths.count() < numbers[column].count():
                raise refuse_text(table, column)
            numbers = numbers.assign(**{column: truths})
        here, places = np.split(places, [numbers.shape[1]])
        read = numbers.to_numpy(float, na_value=np.nan)
        values[:, as_slice(here)] = np.where(np.isinf(read), np.nan, read)
    return table, column_of, values


def finished_values(measured: NDArray, features: Sequence[Feature]) -> NDArray:
    """The remaining steps. A gap stays NaN if its feature has no ``fill``."""
    fill, centre, scale = (
        np.array([getattr(feature, step) for feature in features], float)
        for step in ("fill", "centre", "scale")
    )
    values = (np.where(np.isnan(measured), fill, measured) - centre) / scale
    for feature, target in zip(features, values.T, strict=True):
        if feature.cuts:
            known = ~np.isnan(target)
            target[known] = np.digitize(target[known], sorted(feature.cuts)) - len(feature.cuts) / 2
    return values


def _indicator(table: Table, column: str, feature: Feature) -> NDArray:
    keys = label_keys(table.frame[column])
    is_known = keys.isin(map(label_key, feature.levels))
    # Where most labels are unknown, the column is coded in another way, and that is refused.
    if RARE_LEVELS in feature.levels and is_known.sum() >= keys.count() / 2:
        keys = keys.where(is_known)
    unknown = np.flatnonzero(keys.notna() & ~is_known)
    if len(unknown):
        raise InputError(
            f"The column '{column}' has '{table.frame[column].iloc[unknown[0]]}' in "
            f"{rows_named(table, unknown[:1])}, but the model knows only "
            f"{some_of(feature.levels, 12)}. Recode it."
        )
    return np.where(keys.isna(), np.nan, keys == label_key(feature.equals))
