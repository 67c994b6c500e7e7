"""Whether predicted risks can be believed, and whether acting on them would do any good.

``y`` is 0 or 1, or a time-to-event outcome: then a risk is the event's incidence by ``horizon``.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from markerbook.errors import InputError
from markerbook.inputs import check_same_rows
from markerbook.metrics.binary import Estimate
from markerbook.metrics.follow_up import FollowUp, is_time_to_event
from markerbook.metrics.incidence import (
    cumulative_incidence,
    followed_to,
    incidence_steps,
    status_at,
)
from markerbook.privacy import joined_bins

DECISION_THRESHOLDS = np.arange(1, 100) / 100


def calibration_table(
    risk: ArrayLike,
    y: Any,
    *,
    horizon: float | None = None,
    n_bins: int = 10,
    times_predicted: float = 1.0,
) -> pd.DataFrame:
    """Predicted beside observed risk in bins of about equal size, with Wilson's 95% interval.

    If each person appears ``times_predicted`` times, the intervals still count them once.
    """
    predicted, people, horizon = _checked(risk, y, horizon)
    edges = np.quantile(predicted, np.arange(1, n_bins) / n_bins)
    bin_of = joined_bins(edges.searchsorted(predicted), times_predicted)
    rows = []
    for number in np.unique(bin_of):
        inside = bin_of == number
        seen = cumulative_incidence(people[inside], horizon, times_predicted).iloc[0]
        size = inside.sum() / times_predicted
        rows.append((predicted[inside].mean(), seen.risk, seen.low, seen.high, size))
    return pd.DataFrame(rows, columns=["predicted", "observed", "low", "high", "n"])


def observed_over_expected(
    risk: ArrayLike, y: Any, *, horizon: float | None = None, times_predicted: float = 1.0
) -> Estimate:
    """The observed risk over the mean prediction: above 1, the predictions are too low."""
    predicted, people, horizon = _checked(risk, y, horizon)
    seen = cumulative_incidence(people, horizon, times_predicted).iloc[0]
    ratios = seen[["risk", "standard_error", "low", "high"]] / (predicted.mean() or np.nan)
    return Estimate(*ratios.tolist())


def calibration_slope(risk: ArrayLike, y: Any, *, horizon: float | None = None) -> Estimate:
    """1 if risks are as spread out as they should be, and less if they are too extreme.

    It is the slope of the outcome on the risks' log odds or, for time to event, that of the
    weighted status at the horizon on their complementary log-log. NaN if there is no estimate.
    """
    from statsmodels.genmod import families  # slow to import
    from statsmodels.genmod.generalized_linear_model import GLM

    predicted, people, horizon = _checked(risk, y, horizon)
    status = status_at(people, horizon)
    link = families.links.CLogLog() if is_time_to_event(y) else families.links.Logit()
    known = status.weight > 0
    linear, status = link(predicted[known].clip(1e-12, 1 - 1e-12)), status[known]
    cases, controls = linear[status.is_case], linear[~status.is_case]
    overlap = min(cases.max(initial=-np.inf), controls.max(initial=-np.inf))
    if overlap <= max(cases.min(initial=np.inf), controls.min(initial=np.inf)):
        return Estimate(*[np.nan] * 4)
    design = np.column_stack([linear, np.ones(len(linear))])
    model = GLM(1.0 * status.is_case, design, families.Binomial(link), var_weights=status.weight)
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        fit = model.fit(cov_type="HC0" if is_time_to_event(y) else "nonrobust")
    slope, error = float(fit.params[0]), float(fit.bse[0])
    return Estimate(slope, error, *(slope + ndtri([0.025, 0.975]) * error).tolist())


def net_benefit(
    risk: ArrayLike,
    y: Any,
    *,
    horizon: float | None = None,
    prevalence: float | None = None,
    thresholds: NDArray = DECISION_THRESHOLDS,
) -> NDArray:
    """The net benefit (Vickers and Elkin 2006) of acting on risks of at least each threshold.

    A case-control sample holds more cases than a clinic sees. With ``prevalence``, the odds are
    moved from the sample's share of cases to that one, and cases and controls are reweighted.
    """
    predicted, people, horizon = _checked(risk, y, horizon)
    order = predicted.argsort()
    predicted, incidence_from = predicted[order], _IncidenceFrom(people[order], horizon)
    in_sample = incidence_from(0)
    if not 0 < in_sample < 1:
        raise InputError("A decision curve needs people both with and without the outcome.")
    if prevalence is not None and not 0 < prevalence < 1:
        raise InputError(f"prevalence must lie between 0 and 1, not {prevalence}.")
    case_weight, control_weight = 1.0, 1.0
    if prevalence is not None:
        case_weight, control_weight = prevalence / in_sample, (1 - prevalence) / (1 - in_sample)
        weighted = predicted * case_weight
        predicted = weighted / (weighted + (1 - predicted) * control_weight)
    untreated, which = np.unique(predicted.searchsorted(thresholds), return_inverse=True)
    right = np.array([incidence_from(first) for first in untreated])[which]
    harm = (1 - right) * control_weight * thresholds / (1 - thresholds)
    return (1 - untreated[which] / len(predicted)) * (right * case_weight - harm)


class _IncidenceFrom:
    """The incidence by a horizon in the rows from a given one on, without sorting them again."""

    def __init__(self, people: FollowUp, horizon: float) -> None:
        ended = (people.event | people.of_competing().event) & (people.time <= horizon)
        moments = np.unique(people.time[ended])
        kind = np.where(ended, 1 + people.event, 0)
        self._cells = 3 * moments.searchsorted(people.time, "right") + kind
        self._size = 3 * (len(moments) + 1)

    def __call__(self, first: int) -> float:
        counts = np.bincount(self._cells[first:], minlength=self._size)[3:]
        lost, competing, events = counts.reshape(-1, 3).T
        at_risk = (lost + competing + events)[::-1].cumsum()[::-1]
        return float(incidence_steps(events, events + competing, at_risk).sum())


def _checked(risk: ArrayLike, y: Any, horizon: float | None) -> tuple[NDArray, FollowUp, float]:
    predicted, (people, horizon) = np.asarray(risk, dtype=float), followed_to(y, horizon)
    if predicted.shape != people.time.shape:
        raise InputError("Need one outcome for each predicted risk.")
    check_same_rows(risk, None if isinstance(y, FollowUp) else y)
    if not ((predicted >= 0) & (predicted <= 1)).all():
        raise InputError("Predicted risks must lie between 0 and 1.")
    return predicted, people, horizon
