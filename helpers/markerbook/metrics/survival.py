"""Explained variation, classification at a horizon and calibration, for time-to-event outcomes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtrc

from markerbook.errors import InputError
from markerbook.inputs import check_same_rows
from markerbook.metrics.follow_up import FollowUp, follow_up_arrays, risk_array
from markerbook.metrics.incidence import cumulative_incidence, status_at


@dataclass(frozen=True)
class HorizonCutoff:
    """How the rule ``risk > cutoff`` tells who has the event by a horizon."""

    cutoff: float
    sensitivity: float
    specificity: float


@dataclass(frozen=True)
class CalibrationTest:
    """A chi-square test of fit. With a single group there is no test, and ``p_value`` is NaN."""

    chi_square: float
    degrees_of_freedom: int
    p_value: float


def royston_r2(likelihood_ratio: ArrayLike, n_events: ArrayLike) -> NDArray:
    """Royston's (2006) explained variation, from a Cox model's likelihood-ratio chi-square."""
    randomness = -np.expm1(-np.divide(likelihood_ratio, n_events))
    return randomness / (randomness + np.pi**2 / 6 * (1 - randomness))


def check_horizon(time: ArrayLike, event: ArrayLike, horizon: float) -> None:
    """Refuse a horizon with no event by it, or with nobody followed beyond it."""
    times, events = follow_up_arrays(time, event)
    if not times[events].min() <= horizon < times.max():
        raise InputError(
            f"The horizon {horizon:g} must lie between the first event ({times[events].min():.4g}) "
            f"and the end of follow-up ({times.max():.4g}). Set `horizon` within that range."
        )


def youden_at_horizon(
    time: ArrayLike, event: ArrayLike, risk: ArrayLike, horizon: float
) -> HorizonCutoff:
    """The cut-off with the highest cumulative sensitivity + dynamic specificity.

    Cases have the event by ``horizon``; controls are followed beyond it. Each case is weighted by
    the inverse of its chance of still being observed (Uno et al. 2007). The cut-off lies midway
    between two neighbouring scores.
    """
    check_horizon(time, event, horizon)
    times, events = follow_up_arrays(time, event)
    is_case, is_control = events & (times <= horizon), times > horizon
    known = is_case | is_control
    levels, level_of = np.unique(risk_array(risk, time, event)[known], return_inverse=True)
    weights = status_at(FollowUp(times, events), horizon).weight[is_case]
    cases = np.bincount(level_of[is_case[known]], weights, len(levels))
    controls = np.bincount(level_of[is_control[known]], minlength=len(levels))
    sensitivity, specificity = 1 - cases.cumsum() / cases.sum(), controls.cumsum() / controls.sum()
    best = int(np.argmax(sensitivity + specificity))
    return HorizonCutoff(
        float(levels[best : best + 2].mean()), float(sensitivity[best]), float(specificity[best])
    )


def risk_groups(
    risk: ArrayLike, had_event: ArrayLike, n_groups: int = 10, fewest_events: int = 5
) -> pd.Categorical:
    """Quantile groups of risk, labelled from 1. Going up, a group with too few events joins the
    next (``1–2``); a short last group joins the one before it."""
    check_same_rows(risk, had_event)
    values = np.asarray(risk, dtype=float)
    quantile_of = np.quantile(values, np.arange(1, n_groups) / n_groups).searchsorted(values)
    ends, held = [], 0.0
    for number, count in enumerate(np.bincount(quantile_of, np.asarray(had_event, float)), 1):
        held += count
        if held >= fewest_events:
            ends.append(number)
            held = 0.0
    ends[-1:] = [n_groups]
    starts = [1] + [end + 1 for end in ends[:-1]]
    labels = [f"{a}–{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)]
    return pd.Categorical.from_codes(np.searchsorted(ends, quantile_of + 1), labels, ordered=True)


def greenwood_nam_dagostino(
    time: ArrayLike, event: ArrayLike, predicted: ArrayLike, horizon: float, n_groups: int = 10
) -> CalibrationTest:
    """Whether ``predicted`` risks by ``horizon`` match Kaplan-Meier's (Demler et al. 2015).

    Groups are merged until each holds five events. A group in which the Kaplan-Meier risk reaches
    1 has no Greenwood variance; it joins the one below.
    """
    check_horizon(time, event, horizon)
    times, events = follow_up_arrays(time, event)
    risks = risk_array(predicted, time, event)
    group_of = risk_groups(risks, events & (times <= horizon), n_groups).codes.copy()
    terms = []
    for group in range(group_of.max(), -1, -1):
        inside = group_of == group
        seen = cumulative_incidence(FollowUp(times, events)[inside], horizon)
        observed, worth = seen.risk.item(), seen.worth.item()
        if observed < 1 - 1e-12:
            terms.append((observed - risks[inside].mean()) ** 2 * worth / observed / (1 - observed))
        else:
            group_of[inside] -= 1
    freedom = max(len(terms) - 1, 0)
    p_value = float(chdtrc(freedom, sum(terms))) if freedom else np.nan
    return CalibrationTest(float(sum(terms)), freedom, p_value)


def rates_by_group(
    time: ArrayLike, event: ArrayLike, expected: ArrayLike, groups: pd.Categorical
) -> pd.DataFrame:
    """Observed and predicted events per 1,000 units of time, with exact Poisson 95% limits.

    ``expected`` is each person's cumulative hazard at the end of their own follow-up.
    """
    from statsmodels.stats.rates import confint_poisson  # slow to import

    times, events = follow_up_arrays(time, event)
    hazards = risk_array(expected, time, event)
    people = pd.DataFrame({"time": times, "events": events, "expected": hazards})
    sums = people.groupby(groups, observed=True).sum()
    low, high = confint_poisson(sums.events.to_numpy(), 1, method="exact-c")
    counts = {"observed": sums.events, "low": low, "high": high, "predicted": sums.expected}
    return 1000 * pd.DataFrame(counts).div(sums.time, axis=0)
