import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from markerbook.errors import InputError
from markerbook.metrics.binary import auc
from markerbook.metrics.calibration import calibration_slope, net_benefit, observed_over_expected
from markerbook.metrics.horizon import brier_score, horizon_auc
from markerbook.metrics.incidence import cumulative_incidence, status_at

R = json.loads((Path(__file__).parents[1] / "oracles/competing_risks.json").read_text())
PEOPLE, HORIZON = pd.DataFrame(R["people"]), R["horizon"]
Y = PEOPLE[["time"]].assign(event=PEOPLE.status == 1, competing=PEOPLE.status == 2)
RISKS = np.array([R["risk"]["breslow"], R["clinical"]])


def test_incidence_and_its_error_match_r_survival():
    found = cumulative_incidence(Y, R["incidence"]["time"])
    assert_allclose(found.risk, R["incidence"]["risk"], rtol=1e-7)
    error = np.sqrt(found.risk * (1 - found.risk) / found.worth)
    assert_allclose(error, R["incidence"]["standard_error"], rtol=1e-6)
    assert found.at_risk.tolist() == [(Y.time >= time).sum() for time in found.index]


@pytest.mark.parametrize(("measure", "key"), [(horizon_auc, "auc"), (brier_score, "brier")])
def test_auc_and_brier_match_riskregressions_score(measure, key):
    found = [measure(risk, status_at(Y, HORIZON)) for risk in RISKS]
    expected, errors = R[key].values()
    assert_allclose([each.estimate for each in found], expected, rtol=1e-7)
    assert_allclose([each.standard_error for each in found], errors, rtol=0.15)


def test_a_paired_difference_matches_riskregressions_contrast():
    found = horizon_auc(RISKS[1], status_at(Y, HORIZON), minus=RISKS[0])
    assert found.estimate == pytest.approx(R["auc_gain"]["delta.AUC"][0])
    assert found.standard_error == pytest.approx(R["auc_gain"]["se"][0], rel=0.02)


def test_a_horizon_runs_from_each_persons_own_entry():
    late = Y.assign(entry=PEOPLE.age, time=PEOPLE.exit)
    pd.testing.assert_frame_equal(cumulative_incidence(late, 8), cumulative_incidence(Y, 8))
    assert_allclose(status_at(late, 8).weight, status_at(Y, 8).weight)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 2)), max_size=30), st.integers(0, 6))
def test_weighted_cases_are_the_incidence_whatever_the_ties(rows, horizon):
    time, status = np.transpose([*rows, (3, 1), (6, 0)])
    y = pd.DataFrame({"time": time, "event": status == 1, "competing": status == 2})
    known, seen = status_at(y, horizon), cumulative_incidence(y, horizon).iloc[0]
    assert known.weight.mean() == pytest.approx(1)
    assert np.mean(known.weight * known.is_case) == pytest.approx(seen.risk)
    assert 0 <= seen.low <= seen.risk <= seen.high <= 1


def test_labels_need_no_horizon():
    assert horizon_auc(RISKS[0], status_at(Y.event)).estimate == pytest.approx(
        auc(Y.event, RISKS[0])
    )


def test_the_decision_curve_counts_the_dead_as_treated_in_vain():
    treated = RISKS[0] >= 0.25
    right = cumulative_incidence(Y[treated], HORIZON).risk.item()
    found = net_benefit(RISKS[0], Y, horizon=HORIZON, thresholds=np.array([0.25, 0.999]))
    assert_allclose(found, [treated.mean() * (right - (1 - right) / 3), 0])


def test_true_risks_are_calibrated_and_those_that_ignore_death_are_not():
    rng = np.random.default_rng(0)
    x = rng.normal(size=20_000)
    onset_rate, death_rate = 0.03 * np.exp(0.7 * x), 0.08 * np.exp(0.7 * x)
    times = rng.exponential(1 / np.array([np.full(len(x), 0.05), onset_rate, death_rate]))
    first = times.argmin(axis=0)
    y = pd.DataFrame({"time": times.min(axis=0), "event": first == 1, "competing": first == 2})
    total = onset_rate + death_rate
    true, naive = onset_rate / total * -np.expm1(-10 * total), -np.expm1(-10 * onset_rate)
    for measure in (observed_over_expected, calibration_slope):
        right = measure(true, y, horizon=10)
        assert abs(right.estimate - 1) < 3 * right.standard_error
        assert measure(naive, y, horizon=10).high < 0.75


def test_a_horizon_beyond_follow_up_is_refused():
    with pytest.raises(InputError, match="Nobody was followed"):
        status_at(pd.DataFrame({"time": [1, 2], "event": [1, 0]}), 3)
