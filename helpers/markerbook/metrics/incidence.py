"""The observed risk of an outcome, and whose outcome is known by a horizon.

``y`` is 0 or 1, or a time-to-event outcome. A horizon is a length of time after entry.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from markerbook.errors import InputError
from markerbook.metrics.follow_up import FollowUp, is_time_to_event


@dataclass(frozen=True)
class Status:
    """Who has the outcome by a horizon. A competing event makes a control: it never will come.

    Those censored before the horizon weigh 0, and the others stand in for them: each weighs the
    inverse of the chance of being followed that long. The weights average 1.
    """

    is_case: NDArray
    weight: NDArray

    def __getitem__(self, rows: Any) -> "Status":
        return Status(self.is_case[rows], self.weight[rows])


def followed_to(y: Any, horizon: float | None) -> tuple[FollowUp, float]:
    """Any outcome as follow-up since entry. Labels of 0 and 1 are all known at once, at time 0."""
    if is_time_to_event(y):
        if horizon is None:
            raise InputError("With follow-up times, say by which `horizon` the risk is meant.")
        return FollowUp.read(y).since_entry(), horizon
    labels = np.asarray(y)
    if labels.ndim != 1 or not np.isin(labels, (0, 1)).all():
        raise InputError("Need one outcome, 0 or 1, for each person.")
    return FollowUp(np.zeros(len(labels)), labels == 1), 0.0


def status_at(y: Any, horizon: float | None = None) -> Status:
    """Cases, controls and their weights, by Kaplan-Meier's curve of censoring.

    In a tie events come first, so someone last seen well at the horizon itself is a control.
    """
    people, horizon = followed_to(y, horizon)
    time, ended = people.time, people.event | people.of_competing().event
    if time.max() < horizon and not ended[time == time.max()].all():
        raise InputError(f"Nobody was followed as far as the horizon, {horizon:g}.")
    losses_at, losses = np.unique(time[~ended], return_counts=True)
    followed_beyond = len(time) - np.sort(time).searchsorted(losses_at, "right")
    uncensored = np.append(1.0, np.cumprod(followed_beyond / (followed_beyond + losses)))
    chance = uncensored[losses_at.searchsorted(np.minimum(time, horizon))]
    return Status(people.event & (time <= horizon), (ended | (time >= horizon)) / chance)


def cumulative_incidence(y: Any, times: ArrayLike, times_counted: float = 1.0) -> pd.DataFrame:
    """Aalen and Johansen's ``risk`` of the event by each time; with no competing event, that is
    one minus Kaplan-Meier.

    ``low`` and ``high`` are Wilson's 95% limits for the number of fully followed people that the
    estimate is ``worth``. ``at_risk`` and ``events`` count people at and up to each time. If each
    person has ``times_counted`` rows, they still count once.
    """
    times = np.atleast_1d(np.asarray(times, dtype=float))
    people, _ = followed_to(y, 0.0)
    ended = people.event | people.of_competing().event
    moments, moment_of = np.unique(people.time[ended], return_inverse=True)
    ordered = np.sort(people.time)
    at_risk = len(ordered) - ordered.searchsorted(moments).astype(float)
    ends, events = np.bincount(moment_of), np.bincount(moment_of, people.event[ended])
    steps = incidence_steps(events, ends, at_risk)
    passed = moments.searchsorted(times, "right")

    def summed(terms: NDArray) -> NDArray:
        return np.append(0.0, terms.cumsum())[passed]

    # The delta method's variance, with its squares expanded so that running sums give it.
    risk, so_far = summed(steps).clip(0, 1), steps.cumsum()
    greenwood = np.divide(
        ends, at_risk * (at_risk - ends), out=np.zeros(len(ends)), where=at_risk > ends
    )
    variance = (
        risk**2 * summed(greenwood)
        - 2 * risk * summed(so_far * greenwood + steps / at_risk)
        + summed(so_far**2 * greenwood + 2 * so_far * steps / at_risk)
        + summed(steps**2 * (1 / np.maximum(events, 1) - 1 / at_risk))
    )
    spread, still = risk * (1 - risk), len(ordered) - ordered.searchsorted(times)
    known = still + np.append(0.0, ends.cumsum())[moments.searchsorted(times)]
    worth = np.divide(spread, variance, out=np.maximum(known, 1), where=spread > 1e-12)
    worth /= times_counted
    z2 = ndtri(0.975) ** 2 / worth
    margin = np.sqrt(z2 * spread + z2**2 / 4)
    low, high = ((risk + z2 / 2 + side * margin) / (1 + z2) for side in (-1, 1))
    columns = {"risk": risk, "low": low.clip(0, risk), "high": high.clip(risk, 1), "worth": worth}
    columns["standard_error"] = np.sqrt(spread / worth)
    counts = {"at_risk": still / times_counted, "events": summed(events) / times_counted}
    return pd.DataFrame(columns | counts, pd.Index(times, name="time"))


def incidence_steps(events: NDArray, ends: NDArray, at_risk: NDArray) -> NDArray:
    """What each moment adds to the risk, from its events and its ends of any cause."""
    at_risk = np.maximum(at_risk, 1)
    return np.append(1.0, np.cumprod(1 - ends / at_risk))[:-1] * events / at_risk
