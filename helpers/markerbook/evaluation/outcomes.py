"""A binary or time-to-event outcome, and the few things that resampling asks of either."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from markerbook.errors import InputError
from markerbook.inputs import as_table, binary_outcome
from markerbook.methods.clinical import ClinicalModel
from markerbook.methods.cox.absolute_risk import RiskModel
from markerbook.metrics.binary import auc
from markerbook.metrics.concordance import concordance
from markerbook.metrics.follow_up import FollowUp, is_time_to_event


@dataclass(frozen=True)
class BinaryOutcome:
    """Cases and controls; ``labels`` are the user's own codes for them."""

    labels: NDArray
    event: NDArray
    time = None
    entry = None
    horizon = None
    metric = "AUC"

    def for_model(self, rows: NDArray) -> Any:
        """The outcome of these rows, as a model's ``fit`` takes it."""
        return self.labels[rows]

    def observed(self, rows: NDArray) -> NDArray:
        """The outcome of these rows, as the metrics take it."""
        return self.event[rows]

    def discrimination(self, rows: NDArray, score: NDArray) -> float:
        return auc(self.event[rows], score)

    def competing_terms(self, clinical: ClinicalModel, X: Any) -> NDArray:
        return np.empty((len(X), 0))

    def risks(self, train: NDArray, test: NDArray, score: NDArray, terms: NDArray) -> NDArray:
        """Turn log odds into risks."""
        return expit(score[test])


@dataclass(frozen=True)
class SurvivalOutcome:
    """Follow-up times; a risk is that of having the event by ``horizon``."""

    labels: Any
    follow_up: FollowUp
    horizon: float
    metric = "C index"

    @property
    def event(self) -> NDArray:
        return self.follow_up.event

    @property
    def time(self) -> NDArray:
        return self.follow_up.time

    @property
    def entry(self) -> NDArray | None:
        return self.follow_up.entry

    def observed(self, rows: NDArray) -> FollowUp:
        """The outcome of these rows, as the metrics take it."""
        return self.follow_up[rows]

    def for_model(self, rows: NDArray) -> Any:
        """The outcome of these rows, as a model's ``fit`` takes it."""
        if isinstance(self.labels, np.ndarray):
            return self.labels[rows]
        return self.follow_up[rows].table()

    def discrimination(self, rows: NDArray, score: NDArray) -> float:
        seen = self.follow_up[rows]
        return concordance(seen.time, seen.event, score, entry=seen.entry).estimate

    def competing_terms(self, clinical: ClinicalModel, X: Any) -> NDArray:
        """What the covariates give a model of the competing event: their lines and their curves."""
        if self.follow_up.competing is None:
            return np.empty((len(X), 0))
        values = clinical.values(X)
        return np.column_stack([values[:, clinical.blocks_ == 0], clinical.fit_.departure(values)])

    def risks(self, train: NDArray, test: NDArray, score: NDArray, terms: NDArray) -> NDArray:
        """The test rows' risks, from everyone's log relative hazard and ``competing_terms``."""
        model = RiskModel.fit(self.follow_up[train], score[train], terms[train])
        return model.risks(score[test], terms[test], self.horizon, self.follow_up[test].entry)


Outcome = BinaryOutcome | SurvivalOutcome


def read_outcome(y: Any, horizon: float | None = None) -> Outcome:
    """A table is a time-to-event outcome; its ``horizon`` is by default the median event time."""
    y = as_table(y)
    if not is_time_to_event(y):
        if horizon is not None:
            raise InputError("A horizon needs a time-to-event outcome: a table of time and event.")
        labels = np.asarray(y.iloc[:, 0] if isinstance(y, pd.DataFrame) else y)
        classes, is_case = binary_outcome(labels)
        return BinaryOutcome(classes[is_case.astype(int)], is_case)
    follow_up = FollowUp.read(y)
    time, event = follow_up.since_entry().time, follow_up.event
    if horizon is None:
        horizon = float(np.median(time[event]))
    if not time[event].min() <= horizon <= time.max():
        raise InputError(
            f"The horizon {horizon:g} must lie between the first event ({time[event].min():g}) "
            f"and the end of follow-up ({time.max():g})."
        )
    return SurvivalOutcome(y, follow_up, horizon)
