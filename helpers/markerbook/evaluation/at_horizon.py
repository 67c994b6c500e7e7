"""How well held-out risks foretell who has the event by the horizon."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerbook.evaluation.result import Evaluation, _within_unit
from markerbook.evaluation.trial import mean_of
from markerbook.metrics.binary import Estimate
from markerbook.metrics.calibration import observed_over_expected
from markerbook.metrics.horizon import brier_score, horizon_auc
from markerbook.metrics.incidence import cumulative_incidence, status_at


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
    outcome, predictions, folds = evaluation.outcome, evaluation.predictions, evaluation.folds
    y, risks = outcome.observed(np.arange(len(outcome.event))), evaluation._risks()
    status, splits = status_at(y, outcome.horizon), predictions.groupby(["repeat", "fold"])
    paired = []
    for measure in (horizon_auc, brier_score):
        found = pd.DataFrame(np.nan, pd.MultiIndex.from_frame(folds[splits.keys]), range(2))
        for split, part in splits:
            known = status[part["row"].to_numpy()]
            found.loc[split] = [measure(part[c], known).estimate for c in ("risk", "baseline_risk")]
        model, baseline = found.set_axis(folds.index)[0], found.set_axis(folds.index)[1]
        own, other = (_within_unit(mean_of(each, folds)) for each in (model, baseline))
        paired.append(Paired(own, other, mean_of(model - baseline, folds)))
    seen = cumulative_incidence(y, outcome.horizon or 0).iloc[0]
    incidence = Estimate(seen.risk, seen.standard_error, seen.low, seen.high)
    ratio = observed_over_expected(
        risks, **evaluation._followed(), times_predicted=evaluation._times_predicted
    )
    return AtHorizon(incidence, paired[0], paired[1], ratio)
