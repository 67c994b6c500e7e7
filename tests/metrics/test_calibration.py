import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from sklearn.calibration import calibration_curve
from statsmodels.duration.survfunc import SurvfuncRight
from statsmodels.stats.proportion import proportion_confint

from markerbook.errors import InputError
from markerbook.metrics.calibration import calibration_table, net_benefit
from markerbook.metrics.incidence import cumulative_incidence

RNG = np.random.default_rng(0)
RISK = RNG.random(400)
EVENT = RNG.random(400) < RISK
TIME = RNG.integers(1, 20, 400).astype(float)
Y = pd.DataFrame({"time": TIME, "event": EVENT})
THRESHOLDS = np.array([0.1, 0.4, 0.8])


def test_bins_agree_with_sklearn_and_intervals_with_statsmodels():
    table = calibration_table(RISK, EVENT)
    observed, predicted = calibration_curve(EVENT, RISK, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(table[["observed", "predicted"]].T, [observed, predicted])
    wilson = proportion_confint(observed * 40, 40, method="wilson")
    np.testing.assert_allclose(table[["low", "high"]].T, wilson, atol=1e-12)


def test_predicting_people_again_does_not_narrow_the_intervals():
    again = calibration_table(np.tile(RISK, 3), np.tile(EVENT, 3), times_predicted=3)
    np.testing.assert_allclose(again, calibration_table(RISK, EVENT))


def test_censored_risk_has_greenwoods_variance_as_in_statsmodels():
    risk, size = cumulative_incidence(Y, 10).loc[10, ["risk", "worth"]]
    curve = SurvfuncRight(TIME, EVENT)
    at = curve.surv_times.searchsorted(10)
    assert 1 - risk == pytest.approx(curve.surv_prob[at])
    assert np.sqrt(risk * (1 - risk) / size) == pytest.approx(curve.surv_prob_se[at])


def test_net_benefit_is_true_minus_weighted_false_positives():
    expected = [
        np.mean((t <= RISK) & EVENT) - np.mean((t <= RISK) & ~EVENT) * t / (1 - t)
        for t in THRESHOLDS
    ]
    np.testing.assert_allclose(net_benefit(RISK, EVENT, thresholds=THRESHOLDS), expected)


def test_a_lower_prevalence_is_like_a_sample_with_more_controls():
    rows = np.arange(400).repeat(np.where(EVENT, 1, 5))
    odds = RISK / (1 - RISK) / 5
    np.testing.assert_allclose(
        net_benefit(RISK, EVENT, prevalence=EVENT[rows].mean()),
        net_benefit((odds / (1 + odds))[rows], EVENT[rows]),
    )


def test_censored_net_benefit_uses_kaplan_meier_as_in_lifelines():
    treated = RISK >= 0.4
    spared = KaplanMeierFitter().fit(TIME[treated], EVENT[treated]).predict(10)
    found = net_benefit(RISK, Y, horizon=10, thresholds=np.array([0.4]))
    assert found[0] == pytest.approx(treated.mean() * (1 - spared - spared * 0.4 / 0.6))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prevalence": 10}, "between 0 and 1"),
        ({"risk": RISK * 100}, "between 0 and 1"),
        ({"y": EVENT + 1}, "0 or 1"),
        ({"y": Y}, "horizon"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        net_benefit(**{"risk": RISK, "y": EVENT} | change)
