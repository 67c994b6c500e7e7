"""A cohort followed for dementia, in one shape whether it is simulated, public or the user's."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import pandas as pd
from msgspec import structs

from markerbook.cohort.assembly import Cohort, assemble
from markerbook.cohort.coding import (
    choose_coding,
    follow_up,
    may_flag_the_controls,
    one_spelling,
    spellings,
)
from markerbook.cohort.doubts import Doubts
from markerbook.cohort.files import read_samples
from markerbook.cohort.markers import design_table
from markerbook.datasets.provenance import Provenance
from markerbook.datasets.serum_mirna import load_mci_cohort
from markerbook.errors import InputError, some_of
from markerbook.privacy import rests_on_few
from markerbook.studies.machado2022.simulated_cohort import simulate_metabolite_cohort
from markerbook.tables.columns import Table
from markerbook.tables.features import find_column, label_keys, refuse_text

TimeUnit = Literal["years", "months", "days"]
_PER_YEAR = {"years": 1.0, "months": 12.0, "days": 365.25}
_LONGEST_LIFE = 125
_ORDERED = {"low": 0, "medium": 1, "intermediate": 1, "high": 2}


@dataclass(frozen=True)
class FollowUpCohort:
    """Everyone in the source, before exclusions; the four tables share their rows.

    ``people`` holds time (years), event, age and, if known, died and apoe4 (1 for a carrier).
    ``covariates`` codes age and the other clinical columns as numbers, and ``characteristics``
    shows them as they are to be printed. ``effects`` are the true ones of a simulation.
    """

    people: pd.DataFrame
    covariates: pd.DataFrame
    characteristics: pd.DataFrame
    markers: pd.DataFrame
    provenance: Provenance
    effects: pd.Series | None = None
    notes: list[str] = field(default_factory=list)
    columns_left_out: dict[str, str] = field(default_factory=dict)

    def usable_covariates(self, rows: pd.Series) -> list[str]:
        """Exclusions can leave a level so few people that its term would tell their outcome."""
        is_rare = rests_on_few(self.covariates[rows])
        return [name for name in self.covariates if name == "age" or not is_rare[name]]


def simulated_study(n_people: int, effect_scale: float, seed: int) -> FollowUpCohort:
    """The teaching cohort, calibrated to what the paper prints of Whitehall II."""
    cohort = simulate_metabolite_cohort(
        n_people, effect_scale=effect_scale, seed=seed, calibrated=True
    )
    people = cohort.people
    characteristics = {
        "Age": people.age,
        "Sex": pd.Categorical.from_codes(people.female, ["men", "women"]),
        "Education": pd.Categorical.from_codes(people.education, ["low", "medium", "high"]),
        "Ethnicity": pd.Categorical.from_codes(people.non_white, ["white", "non-white"]),
    }
    return FollowUpCohort(
        people[["time", "event", "age", "died", "apoe4"]],
        people[["age", "female", "education", "non_white"]],
        pd.DataFrame(characteristics),
        cohort.metabolites,
        cohort.provenance,
        cohort.effects,
    )


def mci_study() -> FollowUpCohort:
    """GSE150693: serum miRNAs, already on a log scale, and conversion from MCI to Alzheimer's."""
    cohort = load_mci_cohort()
    samples, provenance = cohort.samples, cohort.provenance
    people = samples[["event", "age"]].assign(
        time=samples.time / _PER_YEAR["days"], apoe4=samples.apoe4.clip(upper=1)
    )
    sex = pd.Categorical.from_codes(samples.male.astype(int), ["women", "men"])
    if provenance.kind == "original":
        description = f"{provenance.description} It is not the paper's cohort."
        provenance = replace(provenance, kind="stand-in", description=description)
    characteristics = pd.DataFrame({"Age": samples.age, "Sex": sex})
    return FollowUpCohort(
        people, samples[["age", "male"]], characteristics, cohort.expression, provenance
    )


def study_from_file(
    path: str | Path,
    *,
    time: str = "time",
    event: str = "event",
    age: str = "age",
    covariates: Sequence[str] = (),
    death: str | None = None,
    apoe4: str | None = None,
    time_unit: TimeUnit = "years",
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    markers: Sequence[str] = (),
    exclude: Sequence[str] = (),
    keep: Sequence[str] = (),
    missing: Sequence[str] = (),
    ct: Sequence[str] = (),
    sheet: str | None = None,
    is_whitehall: bool = False,
) -> FollowUpCohort:
    """A user's table, with the markers and covariates that ``assemble`` finds in it.

    The paper makes its own exclusions, so every row comes back, and a concentration under a
    detection limit stays missing.
    """
    samples = read_samples(path, expected=[time, event, age], sheet=sheet, missing=missing)
    table, frame = samples.table, samples.table.frame
    named = {"age": age, "died": death, "apoe4": apoe4}
    columns = {role: find_column(name, frame.columns, role) for role, name in named.items() if name}
    age = columns.pop("age")
    if frame[age].dtype.kind not in "iuf" and age not in table.stray_text:
        raise refuse_text(table, age)
    flags = {role: _yes_or_no(frame[column], role) for role, column in columns.items()}
    try:
        cohort = assemble(
            samples, event, time=time, positive=positive, negative=negative, competing=["none"],
            covariates=[age, *covariates], exclude=[*exclude, *columns.values()], keep=keep,
            markers=markers, ct=ct, log=False, max_missing=1, least_measured=0,
        )  # fmt: skip
    except Doubts as error:  # The chapter has no `group` or `entry`, and its own exclusions.
        doubts = [
            replace(doubt, choices=[c for c in doubt.choices if c.option not in ("group", "entry")])
            for doubt in error.doubts
        ]
        raise Doubts(doubts, {**error.given, "exclude": exclude}) from None
    roles = cohort.roles
    if age not in roles.covariates:
        raise InputError(f"The age '{age}' hardly varies, so there is nothing to compare with.")
    if clashes := {*cohort.markers, *roles.covariates} & {"age", "apoe4"} - {
        age,
        *columns.values(),
    }:
        raise InputError(f"Rename the column {some_of(clashes)}: the analysis uses that name.")

    years = _years(table, str(roles.time), time_unit)
    outcome = {"time": years, "event": cohort.coding.apply(frame[roles.outcome])}
    coded = pd.concat([_coded(cohort, column) for column in roles.covariates], axis=1)
    steps = {c: structs.replace(cohort.features[c], lowest=None) for c in cohort.markers}
    whose = "declared to be Whitehall II" if is_whitehall else "which is not the paper's cohort"
    return FollowUpCohort(
        pd.DataFrame({**outcome, "age": frame[age], **flags}),
        coded.rename(columns={age: "age"}).reindex(frame.index),
        frame[roles.covariates].apply(one_spelling),
        design_table(table, steps),
        Provenance(
            "original" if is_whitehall else "stand-in",
            f"The file {Path(path).name}, {whose}.",
            own=True,
        ),
        notes=table.notes,
        columns_left_out={
            c: why for c, why in cohort.columns_left_out.items() if c not in columns.values()
        },
    )


def marker_sets(definitions: Sequence[str], columns: Sequence[str]) -> dict[str, list[str]]:
    """Sets written as ``name: marker + marker``; the name may be left out."""
    sets = {}
    for definition in definitions:
        name, colon, members = definition.partition(": ")
        listed = (members if colon else definition).split(" + ")
        sets[name.strip()] = [find_column(m.strip(), columns, "comparison_sets") for m in listed]
    return sets


def _coded(cohort: Cohort, column: str) -> pd.DataFrame:
    """A covariate as numbers. Low, medium and high make one ordered column, as in the paper."""
    values = cohort.table.frame[column]
    keys = label_keys(values)
    if keys.nunique() > 2 and keys.dropna().isin(_ORDERED).all():
        return keys.map(_ORDERED).astype(float).to_frame()
    if values.dtype.kind in "iuf":
        return cohort.X.get(column, values).astype(float).to_frame()
    names = [name for name in cohort.covariates if cohort.features[name].column == column]
    # A gap would exclude the person, so a rare level joins the commonest.
    return cohort.X[names].fillna(0).where(values.notna(), axis=0)


def _years(table: Table, column: str, unit: TimeUnit) -> pd.Series:
    years = follow_up(table, column) / _PER_YEAR[unit]
    if years.max() > _LONGEST_LIFE:
        raise InputError(
            f"The time '{column}' reaches {years.max():,.0f} years. Set `time_unit` to its unit."
        )
    return years


def _yes_or_no(column: pd.Series, role: str) -> pd.Series:
    if role == "apoe4" and column.dropna().isin([0, 1, 2]).all():
        return column.astype(float).clip(upper=1)
    if may_flag_the_controls(column):
        raise InputError(
            f"By its name, 1 or yes in the column '{column.name}' could mean the opposite of "
            f"'{role}'. Recode it if so, and rename it."
        )
    try:
        return choose_coding(column, (), (), is_timed=True).apply(column)
    except InputError:
        raise InputError(
            f"Code the column '{column.name}' ({role}) as 1 or yes, and 0 or no. "
            f"It has {some_of(spellings(column).values()) or 'no values'}."
        ) from None
