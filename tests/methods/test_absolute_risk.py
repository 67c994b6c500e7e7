import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from markerbook import CoxElasticNet, evaluate
from markerbook.errors import InputError
from markerbook.evaluation import horizon_performance
from markerbook.methods.cox import hazards
from markerbook.methods.cox.hazards import BaselineHazards
from markerbook.metrics.follow_up import FollowUp
from markerbook.metrics.horizon import brier_score
from markerbook.metrics.incidence import cumulative_incidence, status_at

R = json.loads((Path(__file__).parents[1] / "oracles/competing_risks.json").read_text())
PEOPLE, HORIZON = pd.DataFrame(R["people"]), R["horizon"]
X = PEOPLE[["age", "female", "a", "b"]]
Y = PEOPLE[["time"]].assign(event=PEOPLE.status == 1, competing=PEOPLE.status == 2)
CLINICAL = ["age", "female"]


def planted(n, seed=0):
    """Marker a raises both hazards, and b only that of the event. The risk is over 10 years."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 5)), columns=["age", *"abcd"])
    onset = 0.03 * np.exp(0.4 * X.age + 0.6 * X.a + 0.5 * X.b)
    death = 0.07 * np.exp(0.7 * X.age + 0.7 * X.a)
    times = rng.exponential(1 / np.array([np.full(n, 0.04), onset, death]))
    first = times.argmin(axis=0)
    y = pd.DataFrame({"time": times.min(axis=0), "event": first == 1, "competing": first == 2})
    return X, y, (onset / (onset + death) * -np.expm1(-10 * (onset + death))).to_numpy()


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_an_ordinary_models_risks_are_those_of_riskregressions_csc(ties):
    model = CoxElasticNet(penalty=0, covariates=CLINICAL, ties=ties).fit(X, Y)
    assert_allclose(model.predict_risk(X, HORIZON), R["risk"][ties], atol=1e-5)


def test_a_model_that_chose_no_marker_has_the_baselines_risks_and_both_are_cscs():
    model = CoxElasticNet(penalty=10, covariates=CLINICAL)
    result = evaluate(model, X, Y, horizon=HORIZON, n_repeats=1, curves=False, challenges=False)
    assert_allclose(result.model.predict_risk(X, HORIZON), R["clinical"], atol=1e-5)
    assert_allclose(result.predictions.risk, result.predictions.baseline_risk, atol=1e-5)


def test_with_delayed_entry_risks_run_from_each_entry_as_in_r_survival():
    late, rows = Y.assign(entry=PEOPLE.age, time=PEOPLE.exit), R["from_entry"]["row"]
    model = CoxElasticNet(penalty=0).fit(X.drop(columns="age"), late)
    risks = model.predict_risk(X, HORIZON, entry=PEOPLE.age)
    assert_allclose(risks[rows], R["from_entry"]["risk"], atol=1e-5)
    assert np.isnan(model.predict_risk(X[:2], HORIZON, entry=[40, 99])).all()
    with pytest.raises(InputError, match="give each sample's `entry`"):
        model.predict_risk(X, HORIZON)
    with pytest.raises(InputError, match="within the follow-up"):
        model.predict_risk(X, 25, entry=PEOPLE.age)


@pytest.mark.parametrize("on_age_scale", [False, True])
def test_a_tuned_panel_recovers_planted_risks_and_pooled_steps_do_not_move_them(
    on_age_scale, monkeypatch
):
    X, y, true = planted(6_000)
    entry = np.linspace(60, 70, len(y)) if on_age_scale else None
    y = y.assign(entry=entry, time=y.time + entry) if on_age_scale else y
    model = CoxElasticNet(covariates=["age"]).fit(X, y)
    pooled = model.predict_risk(X, 10, entry)
    assert np.abs(pooled - true).mean() < 0.015
    monkeypatch.setattr(hazards, "MOST_STEPS", 10**6)
    exact = model.predict_risk(X[::40], 10, None if entry is None else entry[::40])
    assert 0 < np.abs(exact - pooled[::40]).max() < 0.003


def test_held_out_risks_are_calibrated_only_if_death_is_named():
    X, y, _ = planted(3_000)
    model, settings = CoxElasticNet(penalty=0.002, covariates=["age"]), {"challenges": False}
    result = evaluate(model, X, y, horizon=10, n_repeats=1, **settings)
    found, bins = horizon_performance(result), result.calibration(5)
    assert found.observed_over_expected.estimate == pytest.approx(1, abs=0.05)
    assert result.calibration_slope == pytest.approx(1, abs=0.2)
    assert_allclose(bins.predicted, bins.observed, atol=0.04)
    assert found.auc.difference.low > 0 > found.brier.difference.high
    by_person = brier_score(result.predictions.sort_values("row").risk, status_at(y, 10))
    assert found.brier.model.estimate == pytest.approx(by_person.estimate, abs=1e-3)
    assert found.brier.model.standard_error >= 0.999 * by_person.standard_error
    naive = evaluate(model, X, y[["time", "event"]], horizon=10, n_repeats=1, **settings)
    assert naive.predictions.risk.mean() > 1.4 * found.incidence.estimate


def test_a_level_without_deaths_or_events_keeps_finite_calibrated_risks():
    spared = np.flatnonzero(PEOPLE.status == 0)[:6]
    table = X.assign(site=np.where(X.index.isin(spared), "rare", "usual"))
    model = CoxElasticNet(penalty=0.02, covariates=["age", "site"]).fit(table, Y)
    risks = model.predict_risk(table, HORIZON)
    assert risks[spared].min() > 0.005
    assert risks.mean() == pytest.approx(cumulative_incidence(Y, HORIZON).risk.item(), abs=0.01)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 2)), max_size=30), st.integers(0, 6))
def test_equal_scores_give_aalen_johansen_whatever_the_ties(rows, horizon):
    time, status = np.transpose([*rows, (3, 1), (4, 2)])
    people = FollowUp.checked(time, status == 1, competing=status == 2)
    risk = BaselineHazards.of(people, np.zeros((2, len(time)))).risks(np.zeros((2, 1)), horizon)
    assert risk.item() == pytest.approx(cumulative_incidence(people, horizon).risk.item())
