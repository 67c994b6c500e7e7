from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm
from statsmodels.stats.proportion import proportion_confint

from markerbook import CoxPanel, LogisticElasticNet, LogisticPanel, evaluate
from markerbook.evaluation import accuracy, by_subgroup, compare
from markerbook.evaluation.calls import Calls

QUICK = {"challenges": False, "curves": False, "n_repeats": 2, "jobs": 1}


def binormal(n, seed, shift=1.2):
    rng = np.random.default_rng(seed)
    case = np.arange(n) % 5 < 2
    return pd.DataFrame({"m": rng.normal(size=n) + shift * case}), case


def covers(interval, truth):
    return interval.low <= truth <= interval.high


@pytest.fixture(scope="module")
def large():
    return evaluate(LogisticPanel(), *binormal(20_000, 0), **QUICK)


def test_the_figures_are_those_of_two_normal_curves(large):
    found, edge = accuracy(large), norm.ppf(0.9)
    figures = found.rules.drop(columns=["up_to", "above"]).map(lambda each: each.estimate)
    other = norm.cdf(1.2 - edge)
    np.testing.assert_allclose(figures.iloc[1:3, :2], [[0.9, other], [other, 0.9]], atol=0.015)
    X, case = binormal(20_000, 0)
    midway = [np.mean(X["m"][case] > 0.6), np.mean(X["m"][~case] <= 0.6)]
    np.testing.assert_allclose(figures.iloc[0, :2], midway, atol=0.015)
    assert figures["grey"].iloc[3] == pytest.approx(0.9 - other, abs=0.015)
    assert figures["ppv"].iloc[3] == pytest.approx(0.4 * other / (0.4 * other + 0.06), abs=0.015)
    assert found.rules["above"].iloc[2] == pytest.approx(
        expit(np.log(4 / 6) + 1.2 * edge - 0.72), abs=0.015
    )
    fixed = found.rules["sensitivity"]["90% specificity"]
    assert found.sensitivity_at_90.low < fixed.low < fixed.high < found.sensitivity_at_90.high


def test_prevalence_moves_the_predictive_values_by_bayes_rule(large):
    usual, rare = (accuracy(large, share).rules.iloc[0] for share in (None, 0.05))
    sensitivity, specificity = usual["sensitivity"].estimate, usual["specificity"].estimate
    assert rare["sensitivity"].low == pytest.approx(usual["sensitivity"].low)
    true, false = 0.05 * sensitivity, 0.95 * (1 - specificity)
    assert rare["ppv"].estimate == pytest.approx(true / (true + false))
    assert rare["above"] == pytest.approx(0.05, abs=0.015)


def test_a_person_counts_once_in_any_number_of_repeats_and_samples():
    X, case = binormal(200, 1)
    twice = np.tile(np.arange(200), 2)
    for result in (
        evaluate(LogisticPanel(), X, case, **QUICK | {"n_repeats": 4}),
        evaluate(LogisticPanel(), X.to_numpy()[twice], case[twice], groups=twice, **QUICK),
    ):
        found = accuracy(result).rules["sensitivity"].iloc[0]
        expected = proportion_confint(80 * found.estimate, 80, method="wilson")
        assert 1 <= (found.high - found.low) / np.ptp(expected) + 1e-9 < 1.1


def test_a_folds_own_outcomes_do_not_move_its_calls():
    result = evaluate(LogisticPanel(), *binormal(200, 2), **QUICK | {"n_repeats": 1})
    test, event = result.splits[0][1], result.outcome.event.copy()
    event[test] = event[test][::-1]
    changed = Calls(replace(result, outcome=replace(result.outcome, event=event)))
    calls = Calls(result)
    assert changed.rules != calls.rules
    for rule in calls.rules:
        np.testing.assert_array_equal(changed.of(rule, test), calls.of(rule, test))


def test_overfitted_methods_still_meet_their_aims_and_noise_tells_nothing():
    rng = np.random.default_rng(0)
    X, case = rng.normal(size=(300, 200)), np.arange(300) % 2 == 0
    models = {"loose": LogisticElasticNet(0, 0.01), "tight": LogisticElasticNet(0, 30.0)}
    rules = accuracy(compare(models, X, case, **QUICK)).rules
    assert rules["sensitivity"]["90% sensitivity"].estimate == pytest.approx(0.9, abs=0.03)
    assert rules["specificity"]["90% specificity"].estimate == pytest.approx(0.9, abs=0.03)
    assert covers(rules["ppv"]["Average risk"], 0.5)


def test_intervals_cover_the_final_models_figures_in_new_people():
    covered = []
    for seed in range(60):
        result = evaluate(LogisticPanel(), *binormal(150, seed), **QUICK)
        found, model = accuracy(result), result.model
        rule = found.rules.loc["90% specificity"]
        edge = (np.log(rule["above"] / (1 - rule["above"])) - model.intercept_) / model.coef_[0]
        true, false = norm.sf(edge - 1.2), norm.sf(edge)
        truths = {"sensitivity": true, "specificity": 1 - false, "ppv": true / (true + 1.5 * false)}
        covered.append([covers(rule[name], truth) for name, truth in truths.items()])
        covered[-1].append(covers(found.sensitivity_at_90, norm.sf(norm.ppf(0.9) - 1.2)))
    assert (np.mean(covered, axis=0) >= 0.88).all()


def test_by_a_horizon_censoring_changes_nothing_and_the_dead_are_controls():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"m": rng.normal(size=20_000)})
    onset, death = rng.exponential(8 * np.exp(-X["m"])), rng.exponential(8, 20_000)
    entry, ends = rng.uniform(60, 70, 20_000), np.c_[onset, death, rng.uniform(0, 8, 20_000)]
    first = ends.argmin(axis=1)
    y = pd.DataFrame({"time": entry + ends.min(axis=1), "event": first == 0, "entry": entry})
    y["competing"] = first == 1
    result = evaluate(CoxPanel(), X, y, horizon=5, **QUICK | {"n_repeats": 1})
    rule = accuracy(result).rules.loc["90% sensitivity"]
    case = (onset < death) & (onset <= 5)
    positive = result.predictions.set_index("row")["risk"].sort_index() > rule["above"]
    truths = [positive[case].mean(), 1 - positive[~case].mean(), case[positive].mean()]
    found = [rule[name].estimate for name in ("sensitivity", "specificity", "ppv")]
    np.testing.assert_allclose(found, truths, atol=0.015)


def test_subgroups_show_where_a_marker_works_and_hide_the_small():
    X, case = binormal(2000, 0)
    labels = np.repeat(["works", "fails", "small"], [1000, 985, 15])
    X.loc[labels == "fails", "m"] -= 1.2 * case[labels == "fails"]
    found = by_subgroup(evaluate(LogisticPanel(), X, case, **QUICK), pd.DataFrame({"kind": labels}))
    works, fails, small = (found.loc["kind", level] for level in ("works", "fails", "small"))
    assert (works["people"], works["events"]) == (1000, 400)
    assert covers(works["held_out"], norm.cdf(1.2 / np.sqrt(2))) and covers(fails["gain"], 0)
    assert works["sensitivity"].low > fails["sensitivity"].high
    assert fails["observed_over_expected"].estimate > 1 > works["observed_over_expected"].estimate
    assert all(np.isnan(each.estimate) for each in small.iloc[2:])


def test_too_few_events_by_the_horizon_give_no_figures():
    X, _ = binormal(100, 0)
    y = pd.DataFrame({"time": np.arange(1, 101), "event": 1})
    result = evaluate(CoxPanel(), X, y, horizon=3, **QUICK)
    assert accuracy(result).rules.empty and np.isnan(accuracy(result).sensitivity_at_90.estimate)
    assert np.isnan(by_subgroup(result, np.arange(100) % 2)["sensitivity"].iloc[0].estimate)


@pytest.mark.filterwarnings("ignore:Some effects have no finite")
def test_a_perfect_test_has_no_grey_zone_and_no_certain_figure():
    result = evaluate(LogisticPanel(), *binormal(100, 0, shift=20), **QUICK)
    rule = accuracy(result).rules.loc["Two cut-offs, 90%"]
    assert rule["grey"].estimate == 0 and rule["up_to"] == rule["above"]
    assert rule["sensitivity"].low < rule["sensitivity"].estimate == 1
    area = by_subgroup(result, np.arange(100) % 2)["held_out"].iloc[0]
    assert area.low < area.estimate == 1
