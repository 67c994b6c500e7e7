"""Which columns could be markers, and how markers and covariates are coded."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.cohort import leaks
from markerbook.cohort.coding import spellings
from markerbook.cohort.doubts import Choice, Doubt
from markerbook.cohort.files import SampleTable
from markerbook.columnwise import by_slabs, slabs_of
from markerbook.errors import InputError, some_of
from markerbook.privacy import FEW, common_labels, lower_bound, rests_on_few
from markerbook.tables.columns import Table
from markerbook.tables.features import (
    RARE_LEVELS,
    Feature,
    find_column,
    label_key,
    label_keys,
    measured_values,
)

MOST_LEVELS = 12
LAST_CYCLE = 40.0
EXCLUDED = "Named in exclude"
UNNAMED = "Not named in markers"
CONTROL_PROBE = "A control probe"
BARELY_VARIES = f"Measured, or different from the rest, in {FEW} people"


@dataclass(frozen=True)
class Verdicts:
    """Why columns are ``left_out``, the ``giveaways`` among all of them, and each one's AUC."""

    left_out: dict[str, str]
    giveaways: dict[str, str]
    strength: pd.Series
    doubts: list[Doubt]


def rejoined(names: Sequence[str], columns: Sequence[str]) -> list[str]:
    """Mend names such as 1,6-Anhydroglucose, which a list separated by commas cut in pieces."""
    whole = {
        tuple(map(label_key, column.split(","))): column for column in columns if "," in column
    }
    found, at, longest = [], 0, max(map(len, whole), default=0)
    while at < len(names):
        pieces = [tuple(map(label_key, names[at : at + size])) for size in range(longest, 1, -1)]
        match = next((each for each in pieces if each in whole), ())
        found.append(whole[match] if match else names[at])
        at += len(match) or 1
    return found


def columns_matching(patterns: Sequence[str], columns: Sequence[str], role: str) -> set[str]:
    """The columns named, where ``*`` stands for any text. A name that finds none is refused."""
    found = set()
    for pattern in rejoined(patterns, columns):
        wild = pattern.casefold().replace("[", "[[]").replace("?", "[?]")
        matches = [c for c in columns if fnmatchcase(c.casefold(), wild)] if "*" in wild else []
        found.update(matches or [find_column(pattern, columns, role)])
    return found


def covariate_features(
    table: Table, column: str, is_batch: bool, people: pd.Series | None
) -> dict[str, Feature]:
    """A number as it is; a category or batch as an indicator of each level but the commonest.

    A term for a few people would tell their outcome. So a rare level counts as a gap, and a
    covariate that sets only a few apart gets no feature.
    """
    values = table.frame[column]
    labels = spellings(values)
    if len(labels) < 2:
        raise InputError(f"The covariate '{column}' does not vary in these samples. Leave it out.")
    if values.dtype.kind in "iuf" and not is_batch:
        feature = marker_features(table, [column])[column]
        has_limit = column in table.below_limit or column in table.above_limit
        features = {column: feature if has_limit else Feature(column)}
        return {} if rests_on_few(design_table(table, features), people).item() else features
    common = common_labels(label_keys(values), people)
    levels = [label for key, label in labels.items() if key in common]
    if len(labels) > MOST_LEVELS:
        raise InputError(
            f"The covariate '{column}' has {len(labels)} categories, and the limit is "
            f"{MOST_LEVELS}. Merge some, or leave it out."
        )
    if label_keys(values).dropna().isin(common).mean() < 0.5:
        return {}
    known = levels if len(levels) == len(labels) else [*levels, RARE_LEVELS]
    return {f"{column} = {level}": Feature(column, level, known) for level in levels[1:]}


def candidate_columns(
    samples: SampleTable,
    roles: Collection[str],
    signs: dict[str, tuple[str, float]],
    markers: Sequence[str],
    keep: Collection[str],
    exclude: Collection[str],
) -> tuple[list[str], dict[str, str]]:
    """The columns of numbers that nothing plain rules out; and why not the rest.

    A * in ``markers`` passes over text and the columns that the files show to be no markers.
    """
    table, names = samples.table, samples.table.frame.columns.tolist()
    reasons = {
        column: "Text"
        for column, kind in table.frame.dtypes.items()
        if kind.kind not in "iuf" and column not in table.stray_text
    }
    described = dict.fromkeys(samples.phenotypes, "Describes the sample")
    described |= dict.fromkeys(table.controls, CONTROL_PROBE)
    described |= {column: reason for column, (reason, share) in signs.items() if share == 1}
    if markers:
        spelled = [name for name in rejoined(markers, names) if "*" not in name]
        keep = {*keep, *(exact := columns_matching(spelled, names, "markers"))}
        if text := (exact & reasons.keys()) - set(roles):
            raise InputError(f"A marker must hold numbers, and these do not: {some_of(text)}.")
        described |= dict.fromkeys(
            set(names) - columns_matching(markers, names, "markers"), UNNAMED
        )
        described |= dict.fromkeys(table.controls, CONTROL_PROBE)
    reasons |= {column: reason for column, reason in described.items() if column not in keep}
    if samples.id_column is not None:
        reasons[samples.id_column] = leaks.IDENTIFIER
    reasons |= dict.fromkeys(exclude, EXCLUDED)
    columns = [column for column in names if column not in roles]
    return [c for c in columns if c not in reasons], {
        c: reasons[c] for c in columns if c in reasons
    }


def marker_features(
    table: Table, columns: list[str], logged: Collection[str] = (), cycles: Collection[str] = ()
) -> dict[str, Feature]:
    """``cycles`` are Ct values, whose non-detects take the usual last cycle if it is above all."""
    features, logged, cycles = {}, set(logged), set(cycles)
    for part in slabs_of(table.frame, columns):
        numbers, names = part.to_numpy(float, na_value=np.nan), part.columns.tolist()
        is_logged, is_ct = ([name in each for name in names] for each in (logged, cycles))
        values = pd.DataFrame(np.where(np.isinf(numbers), np.nan, numbers))
        positive = values.mask((values <= 0) & np.array(is_logged)) if any(is_logged) else values
        lowest, highest = lower_bound(positive).fillna(1.0), 0.0 - lower_bound(-values).fillna(-1.0)
        if any(is_ct):
            highest = highest.mask(
                values.max().between(15, LAST_CYCLE) & np.array(is_ct), LAST_CYCLE
            )
        for name, low, high, log2, ct in zip(names, lowest, highest, is_logged, is_ct, strict=True):
            features[name] = Feature(name, lowest=low, highest=high, log2=log2, ct=ct)
    return features


def design_table(table: Table, features: dict[str, Feature]) -> pd.DataFrame:
    values = measured_values(table, list(features.values()))
    return pd.DataFrame(values, table.frame.index, list(features))


def judge(
    values: pd.DataFrame,
    event: NDArray,
    time: NDArray | None,
    clinical: pd.DataFrame,
    signs: dict[str, tuple[str, float]],
    trusted: Collection[str],
    max_missing: float,
    people: pd.Series | None,
    entry: NDArray | None = None,
) -> Verdicts:
    """Leave out what is plainly no marker, and ask about the rest only where it would matter."""
    barely, varies, too_sparse = by_slabs(
        lambda part: pd.concat(
            [rests_on_few(part, people), part.max() > part.min(), part.isna().mean() > max_missing],
            axis=1,
        ),
        values,
    ).T.to_numpy()
    left_out = dict.fromkeys(values.columns[barely], BARELY_VARIES)
    left_out |= dict.fromkeys(values.columns[~varies], "The same in every sample")
    left_out |= dict.fromkeys(values.columns[too_sparse], f"Missing in over {max_missing:.0%}")
    forms = leaks.reasons_by_form(values, values.columns[varies])
    left_out |= {column: reason for column, reason in forms.items() if column not in trusted}
    strength = by_slabs(lambda part: leaks.separation(part, event), values)
    telling = leaks.giveaways(values, event, time, clinical, entry, strength)

    unsure = {c: why for c, why in telling.items() if c not in left_out and c not in trusted}
    named = [c for c in values if c in signs and not (c in left_out or c in trusted or c in unsure)]
    for column, is_related in leaks.is_related(values[named], event, time).items():
        reason, share = signs[column]
        if is_related:
            unsure[column] = f"{reason}, and goes with the outcome"
        elif share >= 0.5:
            left_out[column] = reason
    doubts = []
    for reason in dict.fromkeys(unsure.values()):
        names = [column for column in unsure if unsure[column] == reason]
        choices = [
            Choice("If it is no marker, or was known only afterwards", "exclude", names),
            Choice("If it is a marker, measured blind to the outcome", "keep", names),
        ]
        doubts.append(Doubt(f"{reason}: {some_of(names, 10)}.", choices))
    left_out |= {c: why for c, why in telling.items() if c in left_out and c not in trusted}
    return Verdicts(left_out | unsure, telling, strength, doubts)


def take_rows(table: Table, kept: NDArray) -> Table:
    """The table with only the rows where ``kept`` is true."""
    if kept.all():
        return table
    return table.take(np.flatnonzero(kept))
