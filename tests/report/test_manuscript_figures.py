import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import AalenJohansenFitter

from markerbook import CoxElasticNet, LogisticElasticNet, evaluate
from markerbook.cohort import assemble, final_model, read_samples
from markerbook.datasets import example_files
from markerbook.privacy import in_large_steps
from markerbook.report.manuscript import figures, participants, terms


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(table):
        table.to_csv(path := tmp_path_factory.mktemp("cohort") / "cohort.csv", index=False)
        return read_samples(path)

    return read


@pytest.fixture(scope="module")
def binary(read):
    table = example_files()["cohort.csv"].iloc[:, :-3].map(lambda v: 8.0 if v == "NA" else v)
    table = table.assign(smoker=np.resize([0, 0, 1], len(table)))
    table.loc[:2, "diagnosis"] = None
    covariates = ["age", "smoker", "site"]
    cohort = assemble(read(table), "diagnosis", covariates=covariates, markers=["sim-*"], log=True)
    model = LogisticElasticNet(penalty=0.03, covariates=cohort.covariates)
    result = evaluate(model, cohort.X, cohort.y, cohort.covariates, n_folds=3, n_repeats=1)
    return table.dropna(), cohort, result


def test_the_area_under_the_mean_roc_curve_is_the_reported_auc(binary):
    result = binary[2]
    for column, auc in (("risk", result.held_out), ("baseline_risk", result.baseline)):
        curve = figures.mean_roc(result, column)
        assert np.trapezoid(curve, curve.index) == pytest.approx(auc.estimate, abs=0.01)


def test_the_model_table_gives_the_score_by_hand(binary):
    people, cohort, result = binary
    model = final_model(cohort, result.model, seed=0)
    table, score = terms(model, cohort, result), 0.0
    for term, unit, coefficient in table[["Term", "Unit", "Coefficient"]].to_numpy():
        column, _, level = term.partition(" = ")
        value = 1 if term == "Intercept" else people[column] == level if level else people[column]
        score += coefficient * (np.log2(value.astype(float)) if unit == "per doubling" else value)
    np.testing.assert_allclose(score.astype(float), model.decision_function(people))
    assert table["Term"].str.startswith("site = ").sum() == 3
    assert (table["Unit"] == "reference").sum() == 1


def test_a_covariate_of_zeros_and_ones_is_counted(binary):
    people, cohort, _ = binary
    n = people.query("diagnosis == 'AD'")["smoker"].sum()
    assert participants(cohort).loc["smoker: 1", "diagnosis: AD"].startswith(f"{n} (")


def test_the_flow_gives_no_small_count_away(binary):
    texts = [text.get_text() for text in figures.flow_figure(binary[1]).axes[0].texts]
    assert {"298 to 301 samples read", "Left out\nNo outcome: fewer than 5"} <= set(texts)


def test_incidence_by_held_out_risk_is_aalen_and_johansens():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(450, 3)), columns=list("abc"))
    ends = rng.exponential([np.exp(-X["a"]) * 8, [10] * 450, [20] * 450])
    time, cause = ends.min(axis=0), np.array([1, 2, 0])[ends.argmin(axis=0)]
    y = pd.DataFrame({"time": time, "event": cause == 1, "competing": cause == 2})
    result = evaluate(CoxElasticNet(penalty=0.01), X, y, n_folds=3, n_repeats=1)
    top = result.predictions.nlargest(150, "risk")["row"].to_numpy()
    table = figures.incidence_by_risk(result)["Highest third"]
    oracle = AalenJohansenFitter(calculate_variance=False).fit(time[top], cause[top], 1)
    risks, counts = table["risk"].dropna(), table["at_risk"].dropna()
    assert len(risks) > 3
    np.testing.assert_allclose(risks, oracle.cumulative_density_.iloc[:, 0].asof(risks.index))
    assert counts.tolist() == [np.sum(time[top] >= moment) for moment in counts.index]


@given(st.lists(st.integers(0, 7), min_size=1))
def test_no_step_of_a_curve_is_a_few_peoples(steps):
    counts = pd.Series(steps).cumsum()
    shown = np.diff([0, *counts[in_large_steps(counts)]])
    assert ((shown == 0) | (shown >= 5)).all()
    assert counts.iloc[-1] - shown.sum() < 5
