"""From a table of samples to a cohort that is safe to model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.cohort import leaks, repeats, values
from markerbook.cohort.coding import Coding, choose_coding, trial_coding
from markerbook.cohort.competing import death_columns, timed_coding, unnamed_deaths
from markerbook.cohort.doubts import Choice, Doubt, Doubts, Given
from markerbook.cohort.entry import entry_doubts
from markerbook.cohort.files import SampleTable
from markerbook.cohort.hidden_batches import hidden_batch_doubts, label_columns
from markerbook.cohort.markers import (
    BARELY_VARIES,
    EXCLUDED,
    candidate_columns,
    columns_matching,
    covariate_features,
    design_table,
    judge,
    marker_features,
)
from markerbook.cohort.roles import (
    Roles,
    check_counts,
    check_roles,
    event_and_time,
    find_roles,
    usable_rows,
)
from markerbook.errors import InputError, some_of
from markerbook.tables.columns import Table
from markerbook.tables.features import (
    Feature,
    label_keys,
    readings,
    rows_named,
    with_words_as,
)

FEWEST_PER_CLASS = 15
MOST_SAMPLES = 1_000_000
MOST_MARKERS = 1_000_000


@dataclass(frozen=True)
class Cohort:
    """``X``, ``y``, ``covariates`` and ``groups`` are as ``evaluate`` takes them.

    ``table`` has the same rows as they were read, and ``features`` says how it became ``X``.
    ``samples_left_out`` counts rows by reason, and ``columns_left_out`` gives each one's reason.
    ``giveaways`` told the outcome: they are among those, or are markers on the user's word.
    ``strength`` is each marker's AUC alone, and ``n_twins`` counts the near-identical samples.
    ``given`` holds the options that settle doubts.
    ``made_the_model`` is true once a finished model under test is found to be these people's own.
    """

    X: pd.DataFrame
    y: pd.Series | pd.DataFrame
    covariates: list[str]
    groups: NDArray | None
    roles: Roles
    coding: Coding
    table: Table
    id_column: str | None
    features: dict[str, Feature]
    samples_left_out: dict[str, int]
    columns_left_out: dict[str, str]
    giveaways: list[str]
    strength: pd.Series
    n_twins: int
    given: Given
    made_the_model: bool = False

    @property
    def markers(self) -> pd.DataFrame:
        return self.X.iloc[:, len(self.covariates) :]

    @property
    def kept(self) -> set[str]:
        return columns_matching(self.given["keep"], self.table.frame.columns.tolist(), "keep")

    @property
    def event(self) -> NDArray:
        return event_and_time(self.y)[0]

    @property
    def batches(self) -> list[str]:
        """The batch and the site that were named, and other columns that are named like one."""
        frame, roles = self.table.frame, self.roles
        likely = [
            column
            for column in [*self.columns_left_out, *roles.covariates]
            if leaks.is_batch_name(column) and 1 < frame[column].nunique() <= len(frame) / 2
        ]
        return list(dict.fromkeys(filter(None, [roles.batch, roles.site, *likely])))


def assemble(
    samples: SampleTable,
    outcome: str,
    *,
    time: str | None = None,
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    competing: Sequence[str] = (),
    entry: str | None = None,
    covariates: Sequence[str] = (),
    group: str | None = None,
    batch: str | None = None,
    site: str | None = None,
    controls: Sequence[str] = (),
    subgroups: Sequence[str] = (),
    markers: Sequence[str] = (),
    exclude: Sequence[str] = (),
    keep: Sequence[str] = (),
    ct: Sequence[str] = (),
    log: bool | None = None,
    max_missing: float = 0.2,
    least_measured: float = 0.5,
) -> Cohort:
    """Code the outcome, covariates and markers, or raise ``Doubts`` with all that is in doubt.

    Given ``markers``, no column's role is guessed. ``keep`` names columns to take as they are, and
    ``ct`` those of Ct values. A sample is left out if it has less than the share
    ``least_measured`` of the markers.
    """
    if not 0 <= max_missing <= 1:
        raise InputError(f"max_missing is a share from 0 to 1, not {max_missing}.")
    roles = find_roles(
        samples.table, outcome, time, covariates, group, batch, site, controls, entry, subgroups
    )
    if competing and not time:
        raise InputError("`competing` needs `time`: the column of follow-up times.")
    given = {"markers": markers, "exclude": exclude, "keep": keep, "ct": ct}
    given |= {"missing": samples.missing, "competing": competing, "negative": negative}
    doubts: list[Doubt] = []
    frame = samples.table.frame
    try:
        coding = (
            timed_coding(frame, roles.outcome, positive, negative, competing)
            if time
            else choose_coding(frame[roles.outcome], positive, negative, is_timed=False)
        )
    except Doubts as error:
        doubts += error.doubts
        coding = trial_coding(frame[roles.outcome], bool(time))
    check_roles(samples.table, roles := replace(roles, competing=coding.competing_columns))
    try:
        cohort = _assemble(samples, roles, coding, given, log, max_missing, least_measured, doubts)
        doubts += [] if doubts else _hidden_batches(cohort)
    except InputError:
        if not doubts:  # Otherwise the fault may be of a doubt's making, and can wait.
            raise
    if doubts:
        raise Doubts(doubts, given)
    return cohort


def _assemble(
    samples: SampleTable,
    roles: Roles,
    coding: Coding,
    given: Given,
    log: bool | None,
    max_missing: float,
    least_measured: float,
    doubts: list[Doubt],
) -> Cohort:
    """Each step adds its ``doubts``, and goes on as best it can so that all are found at once."""
    table, columns = samples.table, samples.table.frame.columns.tolist()
    named, exclude = given["markers"], given["exclude"]
    if "*" in exclude and (named or given["keep"]):
        named, exclude = named or given["keep"], [name for name in exclude if name != "*"]
    kept = columns_matching(given["keep"], columns, "keep")
    excluded = columns_matching(exclude, columns, "exclude")
    signs = leaks.signs_by_name(columns, [name for name in (roles.outcome, roles.time) if name])
    candidates, reasons = candidate_columns(
        samples, set(roles.columns), {} if named else signs, named, kept, excluded
    )
    others = [c for c in columns if c not in excluded and c not in (roles.outcome, roles.time)]
    deaths = death_columns(table.frame, others) if roles.time else []
    deaths = [c for c in deaths if c not in kept and c not in roles.competing]
    reasons |= {column: leaks.OUTCOME_LIKE for column in deaths if column in candidates}
    candidates = [column for column in candidates if column not in reasons]
    _check_size(len(table.frame), candidates, reasons)

    ct = columns_matching(given["ct"], columns, "ct")
    table, cycles, unsure = values.cycle_columns(table, [*candidates, *roles.controls], ct, kept)
    numbers = dict.fromkeys([*roles.times, *roles.covariates, *roles.controls, *candidates])
    worded = [c for c in numbers if c in table.stray_text and c not in (roles.batch, roles.site)]
    doubts += [*unsure, *values.word_doubts(table, worded, set(candidates))]
    table = with_words_as(table, worded, {w for c in worded for w in table.stray_text[c]}, "")

    table, y, left_out = usable_rows(table, roles, coding, candidates, least_measured)
    event, times = event_and_time(y)
    entry = y["entry"].to_numpy() if roles.entry else None
    if roles.time and roles.time not in kept:
        doubts += values.date_doubts(y["time"].rename(roles.time))
        doubts += entry_doubts(table.frame, roles.time, roles.entry, others)
    if deaths:
        doubts += unnamed_deaths(table.frame[deaths], y, given["competing"])
    groups = _groups(table, roles.group)
    check_counts(event, groups, roles, coding, FEWEST_PER_CLASS)
    ids = table.frame.drop(columns=[*candidates, *excluded])
    doubts += (repeated := repeats.repeated_ids(ids, samples.id_column, groups))

    clinical: dict[str, Feature] = {}
    for column in roles.covariates:
        is_batch = column in (roles.batch, roles.site) or column.lower() in leaks.BATCH_WORDS
        clinical |= (found := covariate_features(table, column, is_batch, groups))
        if not found:
            reasons[column] = BARELY_VARIES
    roles = replace(roles, covariates=[c for c in roles.covariates if c not in reasons])
    baseline = design_table(table, clinical)
    doubts += _telling_covariates(baseline, clinical, event, times, kept, entry)
    unused = table.frame[[c for c, why in reasons.items() if why == leaks.CLINICAL]]
    known = pd.concat([baseline, unused.select_dtypes("number").astype(float)], axis=1)
    as_measured = marker_features(table, candidates, (), cycles)
    measured = design_table(table, as_measured)
    trusted = set(candidates) if named else kept
    verdicts = judge(measured, event, times, known, signs, trusted, max_missing, groups, entry)
    del measured  # A large cohort has room for one such copy at a time.
    doubts += verdicts.doubts
    reasons |= verdicts.left_out
    chosen = [column for column in candidates if column not in reasons]

    strict = [f.column for f in clinical.values() if not f.levels and f.column != roles.entry]
    strict += roles.times
    controls = [c for c in roles.controls if table.frame[c].dtype.kind in "iuf" and c not in strict]
    read = readings(table, map(Feature, [*strict, *chosen, *controls]))
    doubts += values.code_doubts(read, strict, cycles, table.frame, kept)
    _check_size(len(table.frame), chosen, reasons)
    if clashes := clinical.keys() & set(chosen):
        raise InputError(f"A marker and a category are both called {some_of(clashes)}. Rename one.")
    logged = [column for column in chosen if column not in cycles and log is not False]
    logged = values.raw_concentrations(read, logged) if log is None else logged
    del read
    features = clinical | {column: as_measured[column] for column in chosen}
    features |= marker_features(table, logged, logged, cycles)
    X = design_table(table, features)
    markers = X.iloc[:, len(clinical) :]
    doubts += [] if repeated else repeats.copied_rows(markers, groups)
    labels, n_twins = repeats.join_twins(markers, groups)
    return Cohort(
        X, y, list(clinical), labels, roles, coding, table, samples.id_column, features,
        left_out, reasons, list(verdicts.giveaways), verdicts.strength[chosen], n_twins, given,
    )  # fmt: skip


def _hidden_batches(cohort: Cohort) -> list[Doubt]:
    frame, roles, batches = cohort.table.frame, cohort.roles, cohort.batches
    unused = [c for c, why in cohort.columns_left_out.items() if why != EXCLUDED]
    labels = [c for c in label_columns(frame[unused], roles.outcome) if c not in batches]
    people = pd.Series(np.arange(len(frame)) if cohort.groups is None else cohort.groups)
    known = cohort.X[cohort.covariates].join(frame[batches].apply(label_keys))
    first = np.flatnonzero(~people.duplicated())
    return hidden_batch_doubts(frame[labels], cohort.markers, cohort.event, known, first)


def _groups(table: Table, column: str | None) -> pd.Series | None:
    if column is None:
        return None
    groups = label_keys(table.frame[column])
    if groups.isna().any():
        rows = rows_named(table, np.flatnonzero(groups.isna()))
        raise InputError(f"The group '{column}' is missing in {rows}. Give every sample one.")
    return groups


def _check_size(n_samples: int, columns: list[str], reasons: dict[str, str]) -> None:
    if n_samples > MOST_SAMPLES or len(columns) > MOST_MARKERS:
        raise InputError(
            f"{n_samples:,} samples by {len(columns):,} markers is over the limit of "
            f"{MOST_SAMPLES:,} samples and {MOST_MARKERS:,} markers."
        )
    if not columns:
        left_out = some_of(f"{column} ({reason.lower()})" for column, reason in reasons.items())
        raise InputError(
            f"No column is left to be a marker. Left out: {left_out or 'none'}. "
            "Name any true markers in `markers`."
        )


def _telling_covariates(
    baseline: pd.DataFrame,
    features: dict[str, Feature],
    event: NDArray,
    time: NDArray | None,
    keep: set[str],
    entry: NDArray | None,
) -> list[Doubt]:
    """Each covariate is tried alone, and beside the others."""
    owners = np.array([feature.column for feature in features.values()], object)
    telling = [
        column
        for column in dict.fromkeys(owners)
        if column not in keep
        and leaks.giveaways(
            baseline.loc[:, owners == column], event, time, baseline.loc[:, owners != column], entry
        )
    ]
    finding = (
        f"The covariates give the outcome or its time away, by their values or their gaps: "
        f"{some_of(telling)}. Take any that was known only afterwards out of `covariates`."
    )
    choice = Choice("If they were known at the start", "keep", telling)
    return [Doubt(finding, [choice])] if telling else []
