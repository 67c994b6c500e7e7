"""A second cohort beside the one that made the model: the same columns, and other people."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.cohort import markers, repeats
from markerbook.cohort.assembly import Cohort
from markerbook.cohort.doubts import Choice, Doubt, Doubts
from markerbook.cohort.files import SampleTable
from markerbook.cohort.new_people import scorable, time_doubts, without
from markerbook.cohort.roles import event_and_time, find_roles, usable_rows
from markerbook.cohort.values import word_doubts
from markerbook.errors import InputError, some_of
from markerbook.models.saved import SavedModel
from markerbook.ranges import LEVELS, on_another_scale, ranges_of, scale_text
from markerbook.tables.columns import Table
from markerbook.tables.features import label_keys, match_columns, readings, with_non_detects


def check_columns(cohort: Cohort, new: SampleTable) -> None:
    """Refuse, before any model is fitted, a second cohort with other columns or other scales."""
    roles = cohort.roles
    needed = [
        c
        for c in (roles.outcome, *roles.times, *roles.competing, *roles.covariates, *cohort.markers)
        if c
    ]
    found = match_columns(needed, new.table.frame.columns)
    if absent := [column for column in needed if column not in found]:
        raise InputError(
            f"The validation data lacks {some_of(absent)}. Add those columns, or name the markers "
            "among them in `exclude`, so that no model can choose them."
        )
    kept, features = cohort.kept, cohort.features.values()
    table = with_non_detects(new.table, [found[f.column] for f in features if f.ct])
    numbers = [*roles.times, *(f.column for f in features if not f.levels)]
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
        times, first = new.table.frame[found[roles.time]], cohort.y["time"].quantile(0.9)
        if times.dtype.kind in "iuf":
            doubts += time_doubts(first, times, roles.time, "the training data")
    if doubts:
        placed = [replace(d, finding=f"In the validation data: {d.finding}") for d in doubts]
        raise Doubts(placed, cohort.given)


def other_people(model: SavedModel, cohort: Cohort, new: SampleTable) -> Cohort:
    """The second cohort, coded as the first. People of the first are left out, and repeats too."""
    try:
        second = _coded_alike(model, cohort, new)
        table, frame = second.table, second.table.frame
        found = match_columns(cohort.markers.columns, frame.columns)
        shared = [c for c in cohort.markers if c in found and frame[found[c]].dtype.kind in "iuf"]
        shared = [c for c in shared if not (cohort.features[c].log2 and frame[found[c]].min() < 0)]
        values = markers.design_table(table, {column: cohort.features[column] for column in shared})
        seen = _same_people(cohort, table, new.id_column, second.y)
        seen |= bool(shared) and repeats.seen_before(cohort.X[shared], values)
        labels = repeats.identical_rows(values) if shared else range(len(seen))
        again = pd.Series(labels).duplicated().to_numpy()
        for column in filter(None, [new.id_column, second.roles.group]):
            ids = label_keys(frame[column])
            again |= (ids.notna() & ids.duplicated()).to_numpy()
        second = without(second, "Also in the development data", seen)
        return scorable(model, without(second, "A further sample of one person", again[~seen]))
    except InputError as error:
        raise InputError(f"In the validation data: {error}") from error


def _coded_alike(model: SavedModel, cohort: Cohort, new: SampleTable) -> Cohort:
    """The first cohort's batch, site and controls challenge this one too, if it has them."""
    cycles = match_columns((f.column for f in cohort.features.values() if f.ct), new.table.frame)
    table, first = with_non_detects(new.table, cycles.values()), cohort.roles
    frame = table.frame
    found = match_columns([*first.columns, *cohort.columns_left_out], frame.columns)
    group, batch, site = (found.get(c or "") for c in (first.group, first.batch, first.site))
    controls = [found[column] for column in first.controls if column in found]
    roles = find_roles(
        table,
        first.outcome,
        first.time,
        first.covariates,
        group,
        batch,
        site,
        controls,
        first.entry,
    )
    if cohort.coding.apply(frame[roles.outcome]).isna().all():
        raise InputError(
            f"'{roles.outcome}' has the values {some_of(frame[roles.outcome].unique())}, not "
            f"{some_of(cohort.coding.names)}. Code both cohorts alike."
        )
    used = match_columns((model.preprocessing[name].column for name in model.markers), frame)
    table, y, left_out = usable_rows(table, roles, cohort.coding, list(used.values()))
    return replace(
        cohort,
        X=markers.design_table(table, {name: cohort.features[name] for name in cohort.covariates}),
        y=y,
        groups=None,
        roles=roles,
        table=table,
        id_column=new.id_column,
        samples_left_out=left_out,
        columns_left_out={
            found[c]: why for c, why in cohort.columns_left_out.items() if c in found
        },
        given={**cohort.given, "keep": list(match_columns(cohort.kept, frame.columns).values())},
    )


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
