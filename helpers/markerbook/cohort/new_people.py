"""The cohort in which a finished model is tested, and the roles of the model's terms in it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import ArrayLike, NDArray

from markerbook.cohort import leaks
from markerbook.cohort.assembly import Cohort, assemble
from markerbook.cohort.coding import spellings
from markerbook.cohort.doubts import Choice, Doubt, Doubts
from markerbook.cohort.files import SampleTable
from markerbook.cohort.markers import columns_matching, marker_features, rejoined, take_rows
from markerbook.cohort.own_people import was_fitted_to
from markerbook.cohort.roles import check_counts
from markerbook.errors import InputError, some_of
from markerbook.metrics.follow_up import FollowUp
from markerbook.models.published import PUBLISHED, check_centring, read_published
from markerbook.models.saved import SavedModel, load_model
from markerbook.tables.columns import Table
from markerbook.tables.features import find_column, label_key, match_columns, measured_values

FEWEST_PER_CLASS = 5
# Beyond this ratio, two follow-ups are more alike if one is in months and the other in years.
OTHER_UNIT = 12**0.5
SCORE = "the model's score"


def saved_or_none(path: str | Path) -> SavedModel | None:
    """None for a table of terms, which can be read only beside the data."""
    return load_model(path) if Path(path).suffix.lower() == ".json" else None


def cohort_for(
    model: SavedModel | str | Path,
    samples: SampleTable,
    outcome: str,
    *,
    covariates: Sequence[str] = (),
    markers: Sequence[str] = (),
    horizon: float | None = None,
    **options: Any,
) -> tuple[SavedModel, Cohort]:
    """The model, or that of a table of terms, and the people whom it can score, once each.

    The model's own clinical terms join the ``covariates``. The ``options`` are ``assemble``'s.
    """
    frame, time = samples.table.frame, options.get("time")
    if not isinstance(model, SavedModel):
        model = read_published(model, frame, time=time, horizon=horizon)
    wanted = list(dict.fromkeys(feature.column for feature in model.preprocessing.values()))
    column_of = match_columns(wanted, frame.columns)
    if absent := [name for name in wanted if name not in column_of]:
        raise InputError(
            f"The data lacks {len(absent)} of the model's {len(wanted)} columns: "
            f"{some_of(absent, 10)}. Columns are matched by name."
        )
    column_of = {name: column_of[name] for name in wanted}  # in an order that every run shares
    columns = frame.columns.tolist()
    if own := {*column_of.values()} & {*match_columns([outcome, time or ""], columns).values()}:
        raise InputError(f"The model uses '{own.pop()}', which is part of the outcome.")
    named = [find_column(name, columns, "covariates") for name in rejoined(covariates, columns)]
    clinical = list(dict.fromkeys([*named, *_clinical(model, column_of, frame, named, markers)]))
    if model.hazards and model.hazards.entry and not options.get("entry"):
        # On the scale of age, the model's risks know age though no term holds it.
        clinical += {*match_columns([model.hazards.entry], columns).values()} - {*clinical}
    roles = {name: column_of[f.column] in clinical for name, f in model.preprocessing.items()}
    used = {name for term in model.terms for name in term.features}
    model = structs.replace(
        model,
        markers=[name for name in roles if not roles[name] and name in used],
        covariates=[name for name in roles if roles[name]],
    )
    numbers = [f for name, f in model.preprocessing.items() if not roles[name] and not f.levels]
    measured = list(dict.fromkeys(column_of[feature.column] for feature in numbers))
    categories = [column for column in column_of.values() if column not in (*clinical, *measured)]
    options["exclude"] = [*options.get("exclude", []), *categories]
    options["ct"] = [*options.get("ct", []), *(feature.column for feature in numbers if feature.ct)]
    if not measured:  # A cohort needs a marker, and a score made of categories is one.
        score = _scores_where_known(model, samples)
        table = replace(samples.table, frame=frame.assign(**{SCORE: score}))
        samples, measured = replace(samples, table=table), [SCORE]
    if not (options.get("positive") or options.get("negative")):
        options |= (
            _own_labels(model, frame[find_column(outcome, columns, "outcome")]) if outcome else {}
        )
    cohort = assemble(
        samples,
        outcome,
        covariates=[
            column for column in clinical if column in named or frame[column].nunique() > 1
        ],
        markers=measured,
        log=False,
        max_missing=1,
        **options,
    )
    model = _with_limits(model, cohort) if model.method == PUBLISHED else model
    if time and model.hazards and cohort.roles.time not in cohort.kept:
        longest = model.hazards.longest or model.hazards.span[1]
        if doubts := time_doubts(
            longest, FollowUp.read(cohort.y).since_entry().time, time, "the model"
        ):
            raise Doubts(doubts, cohort.given)
    complete = take_rows(cohort.table, ~_unfilled(model, cohort.table))
    model.checked_scores(complete, cohort.kept)  # refuses a column on another scale
    # Asked now, since the model may have been fitted to samples that its test leaves out.
    is_own = len(complete.frame) == len(cohort.y) and was_fitted_to(model, cohort)
    cohort = scorable(model, replace(cohort, made_the_model=is_own))
    if model.method == PUBLISHED:
        check_centring(model, model.scores_and_gaps(cohort.table)[0], cohort.y)
    return model, cohort


def _clinical(
    model: SavedModel,
    column_of: dict[str, str],
    frame: pd.DataFrame,
    named: list[str],
    markers: Sequence[str],
) -> list[str]:
    """Were one of these taken for a marker, the model would be praised for knowing people's age."""
    columns = list(column_of.values())
    if markers:
        chosen = columns_matching(markers, frame.columns.tolist(), "markers")
        return [column for column in columns if column not in chosen]
    if model.covariates:
        return [column_of[model.preprocessing[name].column] for name in model.covariates]
    signs = {
        c: share
        for c, (why, share) in leaks.signs_by_name(columns, []).items()
        if why == leaks.CLINICAL
    }
    plain = [column for column in columns if signs.get(column) == 1]
    categories = {column_of[f.column] for f in model.preprocessing.values() if f.levels}
    others = [column for column in columns if column not in (*plain, *named)]
    if unsure := [c for c in others if c in signs or c in categories or frame[c].nunique() == 2]:
        finding = f"The model's terms {some_of(unsure, 10)} could be clinical facts or markers."
        choices = [
            Choice("If they are clinical", "covariates", [*named, *unsure]),
            Choice("If they are markers", "markers", others),
        ]
        raise Doubts([Doubt(finding, choices)])
    return plain


def _own_labels(model: SavedModel, outcome: pd.Series) -> dict[str, list[str]]:
    """The model's classes, if they are words that this outcome has. Studies differ in their 1s."""
    labels = [each for each in model.classes or [] if isinstance(each, str) and len(each) > 1]
    is_shared = len(labels) == 2 and set(map(label_key, labels)) <= set(spellings(outcome))
    return {"negative": labels[:1], "positive": labels[1:]} if is_shared else {}


def _scores_where_known(model: SavedModel, samples: SampleTable) -> pd.Series:
    known, score = ~_unfilled(model, samples.table), np.full(len(samples.table.frame), np.nan)
    score[known] = model.scores_and_gaps(take_rows(samples.table, known))[0]
    return pd.Series(score, samples.table.frame.index)


def _with_limits(model: SavedModel, cohort: Cohort) -> SavedModel:
    """A table of terms gives no values for those beyond an assay's limits: the cohort's serve."""
    numbers = {name: f for name, f in model.preprocessing.items() if not f.levels}
    cycles = [feature.column for feature in cohort.features.values() if feature.ct]
    features = dict(model.preprocessing)
    for is_logged in (False, True):
        columns = list(dict.fromkeys(f.column for f in numbers.values() if f.log2 == is_logged))
        limits = marker_features(cohort.table, columns, columns * is_logged, cycles)
        for name, feature in numbers.items():
            if feature.log2 == is_logged:
                own = limits[feature.column]
                features[name] = structs.replace(own, centre=feature.centre, scale=feature.scale)
    return structs.replace(model, preprocessing=features)


def time_doubts(theirs: float, times: ArrayLike, column: str, other: str) -> list[Doubt]:
    """Risks are calibrated at one time, so months must not pass for years."""
    ours = pd.Series(times, dtype=float).quantile(0.9)
    finding = (
        f"The time '{column}' runs to about {ours:.2g}, and to {theirs:.2g} in {other}. "
        "Give both in one unit."
    )
    choices = [Choice("If they are in one unit", "keep", [column])]
    return [Doubt(finding, choices)] if max(ours, theirs) > OTHER_UNIT * min(ours, theirs) else []


def scorable(model: SavedModel, cohort: Cohort) -> Cohort:
    """Without the samples that the model cannot score, and each person's further samples."""
    table = cohort.table
    used = match_columns(model.columns, table.frame.columns).values()
    if empty := [c for c in used if len(table.frame) and table.frame[c].isna().all()]:
        raise InputError(f"These columns of the model are empty: {some_of(empty)}.")
    reasons = model.impossible_values(table, cohort.kept)
    cohort = without(cohort, "An impossible value, far outside the training data", reasons != "")
    cohort = without(cohort, "A gap that the model cannot fill", _unfilled(model, cohort.table))
    if cohort.groups is not None:
        again = pd.Series(cohort.groups).duplicated()
        cohort = replace(without(cohort, "A further sample of one person", again), groups=None)
    try:
        check_counts(cohort.event, None, cohort.roles, cohort.coding, FEWEST_PER_CLASS)
    except InputError as error:
        lost = some_of(f"{why.lower()}: {n}" for why, n in cohort.samples_left_out.items())
        raise InputError(f"{error} Samples left out: {lost or 'none'}.") from error
    return cohort


def without(cohort: Cohort, reason: str, rows: ArrayLike) -> Cohort:
    """The cohort once the rows marked true are left out, for this reason."""
    if (kept := ~np.asarray(rows, bool)).all():
        return cohort
    return replace(
        cohort,
        X=cohort.X[kept],
        y=cohort.y[kept],
        table=take_rows(cohort.table, kept),
        groups=None if cohort.groups is None else cohort.groups[kept],
        samples_left_out=cohort.samples_left_out | {reason: int((~kept).sum())},
    )


def _unfilled(model: SavedModel, table: Table) -> NDArray:
    features = [feature for feature in model.preprocessing.values() if feature.fill is None]
    return np.isnan(measured_values(table, features)).any(axis=1)
