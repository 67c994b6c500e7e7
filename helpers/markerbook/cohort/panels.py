"""Which models a cohort's markers get, and what the tests of their effects are given."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from markerbook.cohort.assembly import Cohort
from markerbook.cohort.coding import one_spelling
from markerbook.cohort.modelling import chosen_methods
from markerbook.errors import InputError
from markerbook.evaluation.candidates import ORDINARY, Contest, candidate_models
from markerbook.evaluation.samples import is_large
from markerbook.methods.clinical import DEPARTURE
from markerbook.methods.panel import MOST_TERMS, CoxPanel, LogisticPanel
from markerbook.privacy import headcount

ALWAYS_FEW, EVENTS_PER_MARKER, MOST_PRESPECIFIED = 3, 10, 20
MARKERS_SCORE = "Markers' score"


def is_prespecified(cohort: Cohort) -> bool:
    """Whether the markers are few enough to need no selection and no penalty.

    Three always are. If they were named, so is one for every 10 events, or people in the smaller
    class, up to 20.
    """
    kinds = [cohort.event] if cohort.roles.time else [cohort.event, ~cohort.event]
    events = min(headcount(kind, cohort.groups) for kind in kinds)
    named = min(events // EVENTS_PER_MARKER, MOST_PRESPECIFIED) if cohort.given["markers"] else 0
    return cohort.markers.shape[1] <= max(named, ALWAYS_FEW)


def cohort_candidates(
    cohort: Cohort, methods: Sequence[str] = (), panel_size: int | None = None
) -> dict[str, Any]:
    """The ``methods`` named or else, for a few markers, the ordinary model; for more, all others.

    With ``panel_size``, there are only those that can keep to it. A large cohort gets one.
    """
    survival, n_markers = bool(cohort.roles.time), cohort.markers.shape[1]
    if panel_size is not None and panel_size >= n_markers:
        panel_size = None
    models, ordinary = candidate_models(cohort.covariates, survival, panel_size), {}
    if panel_size is None and n_markers <= MOST_TERMS:
        ordinary[ORDINARY] = (CoxPanel if survival else LogisticPanel)(None, cohort.covariates)
    if not methods and ordinary and is_prespecified(cohort):
        return ordinary
    if not methods and not is_large(*cohort.X.shape):
        return models
    # A penalty that admits only a few markers also shrinks them far too much.
    usual = "Forward selection" if "Forward selection" in models else "Elastic net"
    try:
        return chosen_methods(models | ordinary, methods or [usual])
    except InputError as error:
        why = " Others cannot keep to `panel_size`." * (panel_size is not None)
        raise InputError(f"{error}{why}") from None


def adjusted_batches(cohort: Cohort) -> list[str]:
    return [column for column in cohort.batches if column not in cohort.roles.covariates]


def effect_inputs(cohort: Cohort) -> dict[str, Any]:
    """The arguments of ``marker_effects`` and ``panel_effects``."""
    batches = adjusted_batches(cohort)
    batch = cohort.table.frame[batches].apply(one_spelling).set_axis(cohort.X.index)
    given = {"X": cohort.X, "y": cohort.y, "covariates": cohort.covariates, "groups": cohort.groups}
    return given | {"batch": batch if batches else None}


def hazard_terms(cohort: Cohort, contest: Contest) -> pd.DataFrame:
    """The covariates, and each marker of an ordinary model or else their joint score.

    That score is held out: one fitted to these people would follow the early events best.
    """
    result = contest.evaluations[contest.winner]
    clinical = result.baseline_model
    values = clinical.values(cohort.X[cohort.covariates])
    terms = pd.DataFrame(values, cohort.X.index, list(clinical.terms_))
    if clinical.fit_.departure:
        terms[DEPARTURE] = clinical.fit_.departure(values)
    if contest.winner == ORDINARY:
        return cohort.markers.fillna(cohort.markers.median()).join(terms)
    scores = result.predictions.groupby("row")[["score", "baseline_score"]].mean()
    added = (scores["score"] - scores["baseline_score"]).reindex(range(len(terms)), fill_value=0.0)
    if result.n_markers != 0:
        terms.insert(0, MARKERS_SCORE, np.asarray(added))
    return terms
