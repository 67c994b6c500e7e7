"""Whether a cohort is the very one that made a model, which holds no list of its people."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.cohort.assembly import Cohort
from markerbook.log_odds import probability
from markerbook.methods.cox.hazards import BaselineHazards
from markerbook.metrics.follow_up import FollowUp
from markerbook.models.hazards import Hazards
from markerbook.models.saved import SavedModel
from markerbook.privacy import typical_value
from markerbook.tables.features import measured_values


def was_fitted_to(model: SavedModel, cohort: Cohort) -> bool:
    """By a report's counts and values for gaps, or by an intercept or hazards that fit exactly."""
    counts = model.provenance.get("samples"), model.provenance.get("events")
    if counts == (len(cohort.y), cohort.event.sum()) and _has_its_fills(model, cohort):
        return True
    score, share = model.scores_and_gaps(cohort.table)[0], cohort.event.mean()
    if model.hazards and cohort.roles.time:
        return _has_its_hazards(model.hazards, FollowUp.read(cohort.y), score)
    return model.case_share == share and abs(probability(score).mean() - share) < 1e-4


def _has_its_fills(model: SavedModel, cohort: Cohort) -> bool:
    features = [f for f in model.preprocessing.values() if f.fill is not None]
    typical = typical_value(pd.DataFrame(measured_values(cohort.table, features)))
    same = np.isclose(typical, np.array([f.fill for f in features]))
    return bool(same.sum() >= 0.9 * len(features))


def _has_its_hazards(hazards: Hazards, seen: FollowUp, score: NDArray) -> bool:
    """The first step is passed over, since events at time 0 join it."""
    times, saved = np.transpose(hazards.event)[:, 1:]
    found = (BaselineHazards.of(seen, score[None], t).at(times)[0] for t in ("breslow", "efron"))
    steps = np.diff(saved)
    return bool(steps.any()) and any(np.allclose(np.diff(each), steps, 1e-4, 0) for each in found)
