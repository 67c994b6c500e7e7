"""A model made to fit a new cohort, with its markers' weights kept in proportion."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy.special import logit

from markerbook import __version__
from markerbook.cohort.assembly import Cohort
from markerbook.cohort.validation import marker_part
from markerbook.evaluation.added_value import regression
from markerbook.metrics.follow_up import FollowUp
from markerbook.models.conversion import add_ranges
from markerbook.models.saved import FORMAT_VERSION, LOG_HAZARD, LOG_ODDS, SavedModel, Term
from markerbook.privacy import typical_value
from markerbook.ranges import LEVELS
from markerbook.tables.features import match_columns, readings


def recalibrated(
    model: SavedModel,
    cohort: Cohort,
    *,
    refit_covariates: bool = False,
    provenance: Mapping[str, Any] | None = None,
) -> SavedModel | None:
    """A new slope, and a new intercept or new baseline hazards; None if no slope is above 0.

    With ``refit_covariates`` the covariates' effects are this cohort's too, which is what a model
    from a matched sample lacks.
    """
    own = match_columns(model.columns, cohort.table.frame.columns).values()
    shared = [name for name in cohort.covariates if cohort.features[name].column in own]
    clinical = cohort.covariates if refit_covariates else shared
    new = replace(
        marker_part(model) if refit_covariates else model,
        format_version=FORMAT_VERSION,
        method=f"{model.method.removesuffix(', recalibrated')}, recalibrated",
        hazards=None,
        competing_terms=[],
        competing_intercept=0.0,
        cutoff=None,
        classes=None,
        case_share=None,
        missing=list(cohort.given["missing"]),
        provenance={"markerbook": __version__, **(provenance or {}), "made from": model.provenance},
    )
    new, slope = _refitted(new, cohort, clinical if refit_covariates else [], cohort.y)
    if not slope > 0:
        return None
    score = new.scores_and_gaps(cohort.table)[0]
    if not cohort.roles.time:
        share = float(cohort.event.mean())
        cutoff = float(logit(share))  # One searched for would lie between two people's scores.
        new = replace(new, classes=cohort.coding.names, cutoff=cutoff, case_share=share)
        return _finished(replace(new, score=LOG_ODDS), cohort)
    new = replace(new, score=LOG_HAZARD, intercept=new.intercept - round(float(score.mean()), 2))
    new = new.with_hazards_from(cohort.table, cohort.y, cohort.roles.entry)
    if new.hazards and new.hazards.competing:
        rival, slope = _refitted(new, cohort, clinical, FollowUp.read(cohort.y).of_competing())
        if np.isfinite(slope):
            centre = round(float(rival.scores_and_gaps(cohort.table)[0].mean()), 2)
            competing = {
                "competing_terms": rival.terms,
                "competing_intercept": rival.intercept - centre,
            }
            new = replace(rival, terms=new.terms, intercept=new.intercept, **competing)
            new = new.with_hazards_from(cohort.table, cohort.y)
    return _finished(new, cohort)


def _refitted(
    model: SavedModel, cohort: Cohort, clinical: list[str], y: Any
) -> tuple[SavedModel, float]:
    """The regression of ``y`` on the score and these covariates, and the score's coefficient."""
    fills = typical_value(cohort.X[clinical])
    values = cohort.X[clinical].fillna(fills).assign(score=model.scores_and_gaps(cohort.table)[0])
    (*effects, slope), errors, intercept = regression(values.to_numpy(float), y)
    # A score that the covariates determine gets no weight, and is no failure.
    if np.isnan(errors).all():
        return model, np.nan
    features = {name: model.preprocessing[name] for t in model.terms for name in t.features}
    terms = [replace(term, coefficient=float(slope * term.coefficient)) for term in model.terms]
    for name, effect in zip(clinical, effects, strict=True):
        feature = replace(cohort.features[name], fill=float(fills[name]))
        name = name if features.get(name, feature) == feature else f"{name}, as measured"
        features[name] = feature
        terms.append(Term(name, float(effect)))
    markers = [name for name in model.markers if name in features]
    refitted = replace(
        model,
        preprocessing=features,
        terms=terms,
        intercept=float(intercept + slope * model.intercept),
        markers=markers,
        covariates=[name for name in features if name not in markers],
    )
    return refitted, float(slope)


def _finished(model: SavedModel, cohort: Cohort) -> SavedModel:
    """New samples are checked against the ranges of these people."""
    features = dict(model.preprocessing)
    add_ranges(features, readings(cohort.table, features.values()).quantile(LEVELS))
    return replace(model, preprocessing=features)
