"""One test of the final model in a second cohort, which had no part in making it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.cohort import markers, repeats
from markerbook.cohort.assembly import Cohort
from markerbook.cohort.doubts import Choice, Doubt, Doubts
from markerbook.cohort.files import SampleTable
from markerbook.cohort.roles import check_counts, event_and_time, find_roles, usable_rows
from markerbook.cohort.values import word_doubts
from markerbook.errors import InputError, some_of
from markerbook.evaluation.answer import Challenge
from markerbook.evaluation.challenges import second_cohort
from markerbook.evaluation.result import Evaluation
from markerbook.log_odds import probability
from markerbook.metrics.binary import Estimate
from markerbook.metrics.calibration import calibration_table
from markerbook.metrics.concordance import concordance
from markerbook.models.saved import SavedModel
from markerbook.ranges import LEVELS, on_another_scale, ranges_of, scale_text
from markerbook.tables.columns import Table
from markerbook.tables.features import label_keys, match_columns, readings, with_non_detects

FEWEST_PER_CLASS = 5


@dataclass(frozen=True)
class Validation:
    """The model's and the baseline's AUC or C, and the model's calibration, in new people."""

    n_samples: int
    n_events: int
    left_out: dict[str, int]
    model: Estimate
    baseline: Estimate
    challenge: Challenge
    calibration: pd.DataFrame

    @property
    def gain(self) -> Estimate:
        return self.challenge.gain


def check_columns(cohort: Cohort, new: SampleTable) -> None:
    """Refuse, before any model is fitted, a second cohort with other columns or other scales."""
    roles = cohort.roles
    needed = [c for c in (roles.outcome, roles.time, *roles.covariates, *cohort.markers) if c]
    found = match_columns(needed, new.table.frame.columns)
    if absent := [column for column in needed if column not in found]:
        raise InputError(
            f"The validation data lacks {some_of(absent)}. Add those columns, or name the markers "
            "among them in `exclude`, so that no model can choose them."
        )
    kept, features = cohort.kept, cohort.features.values()
    table = with_non_detects(new.table, [found[f.column] for f in features if f.ct])
    numbers = [*filter(None, [roles.time]), *(f.column for f in features if not f.levels)]
    doubts = word_doubts(table, [found[c] for c in numbers if found[c] in table.stray_text], ())
    checked = [
        feature
        for feature in features
        if feature.column not in kept and table.frame[found[feature.column]].dtype.kind in "iuf"
    ]
    ranges = ranges_of(readings(cohort.table, checked).quantile(LEVELS))
    if off := on_another_scale(readings(table, checked), ranges):
        choice = Choice("If the people really differ that much", "keep", list(off))
        doubts.append(Doubt(scale_text(off), [choice]))
    if roles.time and roles.time not in kept:
        doubts += _time_doubts(cohort.y["time"], new.table.frame[found[roles.time]])
    if doubts:
        placed = [replace(d, finding=f"In the validation data: {d.finding}") for d in doubts]
        raise Doubts(placed, cohort.given)


def _time_doubts(first: pd.Series, second: pd.Series) -> list[Doubt]:
    """Risks are calibrated at one time, so months must not pass for years."""
    if second.dtype.kind not in "iuf":
        return []
    ours, theirs = first.quantile(0.9), second.astype(float).quantile(0.9)
    finding = (
        f"The time '{second.name}' runs to about {theirs:.2g}, and to "
        f"{ours:.2g} in the training data. Give both in one unit."
    )
    choices = [Choice("If they are in one unit", "keep", [str(second.name)])]
    return [Doubt(finding, choices)] if max(ours, theirs) > 8 * min(ours, theirs) else []


def validate(
    model: SavedModel, cohort: Cohort, developed: Evaluation, new: SampleTable
) -> Validation:
    """Nothing is refitted. People of the first cohort are left out, and each person counts once."""
    try:
        table, y, left_out = _new_people(model, cohort, new)
        score = model.scores_and_gaps(table)[0]
        clinical = markers.design_table(table, {c: cohort.features[c] for c in cohort.covariates})
    except InputError as error:
        raise InputError(f"In the validation data: {error}") from error
    event, time = event_and_time(y)
    outcome = developed.outcome
    baseline = developed.baseline_model.decision_function(clinical)
    risk = probability(score) if outcome.horizon is None else model.risks(table, outcome.horizon)
    # With cases first and controls censored after them, Harrell's C is the AUC.
    order = 1.0 - event if time is None else time
    n_bins = int(np.clip(len(event) // 25, 1, 5))
    return Validation(
        len(event),
        int(event.sum()),
        left_out,
        concordance(order, event, score),
        concordance(order, event, baseline),
        second_cohort(y, score, baseline),
        calibration_table(risk, y, horizon=outcome.horizon, n_bins=n_bins),
    )


def _new_people(
    model: SavedModel, cohort: Cohort, new: SampleTable
) -> tuple[Table, pd.Series | pd.DataFrame, dict[str, int]]:
    cycles = match_columns((f.column for f in cohort.features.values() if f.ct), new.table.frame)
    table = with_non_detects(new.table, cycles.values())
    frame = table.frame
    roles = find_roles(table, cohort.roles.outcome, cohort.roles.time, cohort.roles.covariates)
    if cohort.coding.apply(frame[roles.outcome]).isna().all():
        raise InputError(
            f"'{roles.outcome}' has the values {some_of(frame[roles.outcome].unique())}, not "
            f"{some_of(cohort.coding.names)}. Code both cohorts alike."
        )
    used = match_columns(model.markers, frame.columns).values()
    if empty := [column for column in used if frame[column].isna().all()]:
        raise InputError(f"These markers of the model are empty: {some_of(empty)}.")
    is_possible = (model.impossible_values(table, cohort.kept) == "").to_numpy()
    table = markers.take_rows(table, is_possible)
    table, y, left_out = usable_rows(table, roles, cohort.coding, list(used))
    if not is_possible.all():
        left_out["An impossible value, far outside the training data"] = int((~is_possible).sum())
    found = match_columns(cohort.markers.columns, frame.columns)
    shared = [c for c in cohort.markers if c in found and frame[found[c]].dtype.kind in "iuf"]
    shared = [c for c in shared if not (cohort.features[c].log2 and frame[found[c]].min() < 0)]
    values = markers.design_table(table, {column: cohort.features[column] for column in shared})
    seen = repeats.seen_before(cohort.X[shared], values) if shared else np.zeros(len(y), bool)
    seen |= _same_people(cohort, table, new.id_column, y)
    again = pd.Series(repeats.identical_rows(values) if shared else range(len(y))).duplicated()
    group = match_columns(filter(None, [cohort.roles.group]), frame.columns)
    for column in filter(None, [new.id_column, *group.values()]):
        ids = label_keys(table.frame[column])
        again |= (ids.notna() & ids.duplicated()).to_numpy()
    counts = {
        "Also in the development data": seen.sum(),
        "A further sample of one person": (again & ~seen).sum(),
    }
    left_out |= {reason: int(count) for reason, count in counts.items() if count}
    kept = ~(seen | again.to_numpy())
    try:
        event = event_and_time(y[kept])[0]
        check_counts(event, None, roles, cohort.coding, FEWEST_PER_CLASS)
    except InputError as error:
        reasons = some_of(f"{reason.lower()}: {count}" for reason, count in left_out.items())
        raise InputError(f"{error} Samples left out: {reasons or 'none'}.") from error
    return markers.take_rows(table, kept), y[kept], left_out


def _same_people(
    cohort: Cohort, table: Table, id_column: str | None, y: pd.Series | pd.DataFrame
) -> NDArray:
    """Rows whose group or id is in the first cohort.

    Two studies often number their samples alike, so shared ids count only if nearly all of them
    also agree on the outcome and the categories among the covariates.
    """
    seen = np.zeros(len(y), bool)
    group, known = cohort.roles.group, cohort.table.frame
    if group and (found := match_columns([group], table.frame.columns)):
        seen |= label_keys(table.frame[found[group]]).isin(label_keys(known[group])).to_numpy()
    if cohort.id_column is None or id_column is None:
        return seen
    categories = {c: f for c, f in cohort.features.items() if f.equals is not None}
    old, fresh = (
        markers.design_table(part, categories)
        .assign(**{" event": event_and_time(outcome)[0]})
        .set_axis(label_keys(part.frame[column]))
        for part, column, outcome in (
            (cohort.table, cohort.id_column, cohort.y),
            (table, id_column, y),
        )
    )
    old = old[old.index.notna() & ~old.index.duplicated()]
    shared = fresh.index.isin(old.index)
    if shared.any():
        ours, theirs = old.loc[fresh.index[shared]].to_numpy(float), fresh[shared].to_numpy(float)
        if (~(np.abs(ours - theirs) > 0).any(axis=1)).mean() >= 0.9:
            seen |= shared
    return seen
