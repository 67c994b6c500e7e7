"""How well a finished model's risks come true, with intervals that take the model as given."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import logit, ndtri

from markerbook.evaluation.result import Evaluation
from markerbook.log_odds import at_prevalence
from markerbook.metrics.binary import Estimate
from markerbook.metrics.calibration import observed_over_expected
from markerbook.metrics.horizon import brier_score, horizon_auc
from markerbook.metrics.incidence import Status, status_at


def risk_measures(unchanged: Evaluation, prevalence: float | None) -> dict[str, Estimate]:
    """The risks are at the sample's share of cases, which ``prevalence`` reweights."""
    from statsmodels.genmod.families import Binomial  # slow to import
    from statsmodels.genmod.generalized_linear_model import GLM

    people, horizon = unchanged.predictions, unchanged.horizon
    y = unchanged.outcome.observed(people["row"].to_numpy())
    risk, baseline = people["risk"].to_numpy(), people["baseline_risk"].to_numpy()
    status = status_at(y, horizon)
    is_case, share = status.is_case, status.is_case.mean()
    found = {"observed_over_expected": observed_over_expected(risk, y, horizon=horizon)}
    if horizon is None:
        offset = logit(risk.clip(1e-12, 1 - 1e-12))
        fit = GLM(1.0 * is_case, np.ones(len(y)), Binomial(), offset=offset).fit(
            start_params=[logit(share) - offset.mean()]
        )
        found["calibration_intercept"] = wald(fit.params[0], fit.bse[0])
    else:
        found["horizon_auc"] = horizon_auc(risk, status)
    if prevalence is not None:
        risk, baseline = (at_prevalence(each, share, prevalence) for each in (risk, baseline))
        weight = np.where(is_case, prevalence / share, (1 - prevalence) / (1 - share))
        status = replace(status, weight=weight)
        found["observed_over_expected"] = _over_expected(risk, status, prevalence)
    found["brier"] = brier_score(risk, status)
    return found | {"baseline_brier": brier_score(baseline, status)}


def _over_expected(risk: NDArray, status: Status, prevalence: float) -> Estimate:
    """The prevalence is given, so all the error is in the mean risks of cases and of controls."""
    parts = pd.Series(risk * status.weight).groupby(status.is_case)
    expected = parts.sum().sum() / len(risk)
    error = np.sqrt((parts.var() * parts.size()).sum()) / len(risk) / expected
    ratio = prevalence / expected
    return Estimate(ratio, ratio * error, *(ratio * np.exp(ndtri([0.025, 0.975]) * error)))


def wald(value: float, error: float) -> Estimate:
    """NaN where the fit had no maximum."""
    value = value if np.isfinite(error) else np.nan
    return Estimate(float(value), float(error), *(value + ndtri([0.025, 0.975]) * error).tolist())
