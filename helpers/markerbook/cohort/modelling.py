"""From a cohort to its final model: the candidates, the horizon, and what is saved."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from msgspec.structs import replace
from scipy.special import logit

from markerbook.cohort.assembly import Cohort
from markerbook.cohort.coding import one_spelling
from markerbook.cohort.leaks import words_of
from markerbook.cohort.markers import EXCLUDED, design_table, marker_features
from markerbook.cohort.roles import event_and_time
from markerbook.columnwise import by_slabs
from markerbook.errors import InputError, some_of
from markerbook.evaluation.fits import fit_final
from markerbook.evaluation.learner import Learner
from markerbook.evaluation.samples import Samples, is_large
from markerbook.methods.folds import MANY_SAMPLES
from markerbook.metrics.follow_up import FollowUp
from markerbook.models.conversion import export
from markerbook.models.saved import LOG_ODDS, SavedModel
from markerbook.privacy import typical_value
from markerbook.tables.features import Feature, readings


def chosen_methods(candidates: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """Those named, in any letter case and with or without "Cox"; all of them if none is."""
    by_key = {_key(name): name for name in candidates}
    for name in names:
        if _key(name) not in by_key:
            raise InputError(
                f"'{name}' is not a method for this outcome. There are: {', '.join(candidates)}."
            )
    wanted = {by_key[_key(name)] for name in names} or candidates
    return {name: model for name, model in candidates.items() if name in wanted}


def suspects(cohort: Cohort) -> dict[str, Any]:
    """The arguments of ``evaluate`` that name what else could explain a gain."""
    table, roles = cohort.table, cohort.roles
    frame = table.frame
    batches = [column for column in cohort.batches if column != roles.site]
    orders = [
        column
        for column, why in cohort.columns_left_out.items()
        if why != EXCLUDED
        and {"order", "injection"} & set(words_of(column))
        and frame[column].dtype.kind in "iuf"
    ]
    controls = design_table(table, _control_features(cohort, [*roles.controls, *orders]))
    return {
        "batch": frame[batches].apply(one_spelling) if batches else None,
        "site": one_spelling(frame[roles.site]) if roles.site else None,
        "controls": controls if controls.shape[1] else None,
        "ids": frame[cohort.id_column].to_numpy() if cohort.id_column else range(len(frame)),
    }


def usual_horizon(cohort: Cohort) -> float | None:
    """About the median time of the events, which itself would be one person's."""
    event, time = event_and_time(cohort.y)
    if time is None:
        return None
    time = FollowUp.read(cohort.y).since_entry().time
    middle = typical_value(pd.DataFrame(time[event])).item()
    return float(min(max(middle, time[event].min()), time.max()))


def final_model(
    cohort: Cohort, fitted: Any, seed: int, provenance: Mapping[str, Any] | None = None
) -> SavedModel:
    """The saved form of a model of everyone. Its values for gaps are nobody's own readings.

    If the cohort has gaps, the model is fitted again with those same values in them. Its cut-off
    is the average risk, the first of those that ``accuracy`` tests.
    """
    X = cohort.X
    if is_large(*X.shape):  # The model then knows only some of the columns.
        X = X.loc[:, X.columns.isin(getattr(fitted, "columns_", X.columns))]
    fills = by_slabs(typical_value, X)
    # Among very many people they are the medians for all practical purposes.
    if len(X) <= MANY_SAMPLES and X.isna().any(axis=None):
        filled = Samples.read(X.fillna(fills), cohort.y, cohort.covariates, cohort.groups, None)
        fitted = fit_final(Learner(fitted, seed), filled).fitted.model
    model = export(
        fitted, features=cohort.features, fill_values=fills, labels=cohort.coding.names,
        provenance=provenance, training=readings(cohort.table, [cohort.features[c] for c in X]),
        missing=cohort.given["missing"], entry=getattr(cohort.roles, "entry", None) or "entry",
    )  # fmt: skip
    if model.score != LOG_ODDS:
        return model
    return replace(model, cutoff=float(logit(cohort.event.mean())))


def _control_features(cohort: Cohort, columns: list[str]) -> dict[str, Feature]:
    if text := [c for c in columns if cohort.table.frame[c].dtype.kind not in "biuf"]:
        raise InputError(f"Controls must be numbers: {some_of(text)}. Name a label as `batch`.")
    return marker_features(cohort.table, columns)


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower())).removeprefix("cox")
