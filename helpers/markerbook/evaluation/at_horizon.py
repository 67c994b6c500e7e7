"""How well held-out risks foretell who has the event by the horizon."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from markerbook.evaluation.result import Evaluation, _within_unit
from markerbook.evaluation.trial import mean_of
from markerbook.metrics.binary import Estimate
from markerbook.metrics.calibration import observed_over_expected
from markerbook.metrics.horizon import brier_score, horizon_auc
from markerbook.metrics.incidence import Status, cumulative_incidence, status_at


@dataclass(frozen=True)
class Paired:
    """One measure of the model and of the baseline, and the model minus the baseline."""

    model: Estimate
    baseline: Estimate
    difference: Estimate


@dataclass(frozen=True)
class AtHorizon:
    """``incidence`` is the observed risk. A lower ``brier`` score is better."""

    incidence: Estimate
    auc: Paired
    brier: Paired
    observed_over_expected: Estimate


def horizon_performance(evaluation: Evaluation) -> AtHorizon:
    """The time-dependent AUC and the Brier score, as means over the held-out folds.

    Censoring is weighed once, in the whole cohort, since no model has a part in that.
    """
    outcome, predictions, risks = evaluation.outcome, evaluation.predictions, evaluation._risks()
    y = outcome.observed(np.arange(len(outcome.event)))
    status = status_at(y, outcome.horizon)
    auc = _over_folds(horizon_auc, evaluation, status)
    # Folds are balanced by outcome, which hides much of a Brier score's variance from them.
    first = predictions[predictions["repeat"] == predictions["repeat"].iloc[0]]
    own, other, known = first["risk"], first["baseline_risk"], status[first["row"].to_numpy()]
    by_person = brier_score(own, known), brier_score(other, known), brier_score(own, known, other)
    brier = map(_at_least_as_wide, _over_folds(brier_score, evaluation, status), by_person)
    seen = cumulative_incidence(y, outcome.horizon or 0).iloc[0]
    incidence = Estimate(seen.risk, seen.standard_error, seen.low, seen.high)
    ratio = observed_over_expected(
        risks, **evaluation._followed(), times_predicted=evaluation._times_predicted
    )
    return AtHorizon(incidence, _paired(*auc), _paired(*brier), ratio)


def _over_folds(
    measure: Callable[[Any, Status], Estimate], evaluation: Evaluation, status: Status
) -> list[Estimate]:
    folds, splits = evaluation.folds, evaluation.predictions.groupby(["repeat", "fold"])
    found = pd.DataFrame(np.nan, pd.MultiIndex.from_frame(folds[splits.keys]), range(2))
    for split, part in splits:
        known = status[part["row"].to_numpy()]
        found.loc[split] = [measure(part[c], known).estimate for c in ("risk", "baseline_risk")]
    model, baseline = (found[column].set_axis(folds.index) for column in found)
    return [mean_of(each, folds) for each in (model, baseline, model - baseline)]


def _at_least_as_wide(mean: Estimate, other: Estimate) -> Estimate:
    error = max(mean.standard_error, other.standard_error)
    margin = max(mean.high - mean.estimate, other.high - other.estimate)
    return Estimate(mean.estimate, error, mean.estimate - margin, mean.estimate + margin)


def _paired(model: Estimate, baseline: Estimate, difference: Estimate) -> Paired:
    return Paired(_within_unit(model), _within_unit(baseline), difference)
