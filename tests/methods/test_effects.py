import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lifelines import CoxPHFitter
from scipy.special import expit
from statsmodels.stats.multitest import multipletests

from markerbook.methods import marker_effects, panel_effects, proportional_hazards

R = json.loads((Path(__file__).parents[1] / "oracles" / "panels.json").read_text())
PEOPLE = pd.DataFrame(R["people"])
X, CLINICAL = PEOPLE[["a", "b", "age", "female"]], ["age", "female"]
OUTCOMES = {
    "binary": PEOPLE["case"],
    "from_start": PEOPLE[["time", "event"]],
    "late_entry": PEOPLE[["entry", "time", "event"]],
}
each_outcome = pytest.mark.parametrize("kind", OUTCOMES)


@each_outcome
def test_a_panel_equals_r(kind):
    found, expected = panel_effects(X, OUTCOMES[kind], CLINICAL), R[kind]
    assert found.terms.index.tolist() == X.columns.tolist()
    np.testing.assert_allclose(found.terms["ratio"], expected["ratio"], rtol=1e-6)
    np.testing.assert_allclose(found.terms[["low", "high"]], expected["limits"], rtol=1e-5)
    np.testing.assert_allclose(found.terms["p"], expected["p"], rtol=1e-3)
    assert found.p_value == pytest.approx(expected["p_value"], rel=1e-5)


@each_outcome
def test_each_marker_alone_equals_r(kind):
    found = marker_effects(X, OUTCOMES[kind], CLINICAL).loc[["a", "b"]]
    np.testing.assert_allclose(found[["ratio", "p"]], R[kind]["alone"], rtol=1e-3)
    np.testing.assert_allclose(found["fdr"], multipletests(found["p"], method="fdr_bh")[1])


@pytest.mark.parametrize("kind", ["from_start", "late_entry"])
def test_proportional_hazards_equals_cox_zph(kind):
    found = proportional_hazards(X, OUTCOMES[kind])
    np.testing.assert_allclose(found[["chi_square", "p"]], R[kind]["zph"], rtol=1e-4)
    assert found["trend"]["female"] == 1  # their hazard was made to rise


@each_outcome
def test_a_second_copy_of_everyone_changes_no_interval_or_test(kind):
    twice, y = np.tile(PEOPLE.index, 2), OUTCOMES[kind]
    once = X[["a", "b"]], y
    doubled = [each.iloc[twice].reset_index(drop=True) for each in once]
    panel, again = panel_effects(*once), panel_effects(*doubled, groups=twice)
    pd.testing.assert_frame_equal(panel.terms, again.terms, rtol=1e-3)
    assert again.p_value == pytest.approx(panel.p_value, rel=1e-4)
    alone = marker_effects(*doubled, groups=twice)
    pd.testing.assert_frame_equal(marker_effects(*once), alone, rtol=2e-3)
    if kind != "binary":
        expected = proportional_hazards(*once)["p"]
        np.testing.assert_allclose(proportional_hazards(*doubled, twice)["p"], expected, rtol=1e-4)


@pytest.mark.parametrize("survival", [False, True])
def test_repeated_samples_widen_an_interval_as_they_widen_the_sandwich(survival):
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(200), rng.integers(1, 5, 200))
    level = rng.normal(size=200)
    x = pd.DataFrame({"m": level[person] + rng.normal(size=len(person))})
    y = case = (rng.random(200) < expit(0.5 * level))[person]
    if survival:
        y = pd.DataFrame({"time": rng.exponential(np.exp(-0.3 * level))[person], "event": case})

    def errors(groups):
        if survival:
            fit = CoxPHFitter().fit(x.join(y).assign(id=groups), "time", "event", cluster_col="id")
            sandwich = fit.standard_errors_["m"]
        else:
            options = {"groups": groups, "use_correction": False}
            model = sm.Logit(y, sm.add_constant(x))
            sandwich = model.fit(disp=0, cov_type="cluster", cov_kwds=options).bse["m"]
        return np.array([panel_effects(x, y, groups=groups).terms["standard_error"]["m"], sandwich])

    ours, theirs = errors(person) / errors(np.arange(len(person)))
    assert 1.2 < theirs < ours < 1.06 * theirs  # ours allows for error in the widening


def test_a_separating_marker_gets_the_profile_likelihoods_one_limit():
    table = PEOPLE[["only_cases", *CLINICAL]]
    terms = panel_effects(table, PEOPLE["case"], CLINICAL).terms
    ratio, low, high = terms.loc["only_cases", ["ratio", "low", "high"]]
    assert np.isnan(ratio) and high == np.inf
    assert low == pytest.approx(R["lower_limit_if_separated"], rel=1e-3)
    assert np.isfinite(terms.loc[CLINICAL].to_numpy()).all()


@each_outcome
def test_complete_separation_and_copies_get_no_false_precision(kind):
    y = OUTCOMES[kind]
    telling = PEOPLE["case"] + PEOPLE["b"] / 1e4 if kind == "binary" else 1 - y["event"]
    found = panel_effects(X.assign(telling=telling), y, CLINICAL)
    ratio, low, high = found.terms.loc["telling", ["ratio", "low", "high"]]
    assert np.isnan(ratio) and found.p_value < 1e-9
    assert (low > 1 and high == np.inf) if kind == "binary" else (low == 0 and high < 1)
    copied = panel_effects(X.assign(copy=2 * X["a"]), y, CLINICAL)
    assert copied.terms.loc[["a", "copy"], ["low", "high"]].to_numpy().tolist() == [[0, np.inf]] * 2
    assert copied.p_value == pytest.approx(R[kind]["p_value"], rel=1e-4)


@pytest.mark.parametrize("survival", [False, True])
@pytest.mark.parametrize("n_plates", [4, 150])
def test_markers_of_a_plate_or_a_curve_of_age_are_no_discoveries(survival, n_plates):
    rng = np.random.default_rng(1)
    plate, age = rng.integers(n_plates, size=600), rng.normal(size=600)
    shift = np.linspace(-2, 2, n_plates)[plate]
    log_risk = shift + age**2 - 1 + (true := rng.normal(size=600))
    noise = rng.normal(size=(600, 200))
    table = pd.DataFrame(noise + np.repeat(np.c_[shift, age**2], 100, axis=1)).add_prefix("m")
    table = table.assign(true=true, age=age)
    y = rng.random(600) < expit(log_risk)
    if survival:
        y = pd.DataFrame(
            {"time": rng.exponential(np.exp(-log_risk)), "event": rng.random(600) < 0.7}
        )
    assert (marker_effects(table, y, ["age"])["fdr"] < 0.05).sum() > 90
    found = marker_effects(table, y, ["age"], batch=plate)
    assert found.index[found["fdr"] < 0.01].tolist() == ["true"]
    assert (found["p"] < 0.05).mean() < 0.1
    few = table[["m0", "m1", "age"]]
    assert panel_effects(few, y, ["age"]).p_value < 1e-6
    assert panel_effects(few, y, ["age"], batch=plate).p_value > 0.01


@each_outcome
def test_gaps_text_rare_levels_and_constants(kind):
    y = OUTCOMES[kind]
    event = y if kind == "binary" else y["event"]
    ward = np.where((event == 0) & (PEOPLE.index < 25), "rare", np.where(X["female"], "f", "m"))
    table = X[["a", "b"]].assign(b=X["b"].mask(X.index < 9), flat=3.0, empty=np.nan, ward=ward)
    found = marker_effects(table, y, ["ward"])
    assert found.index[0] == "a" and found["fdr"].notna().tolist() == [True, True, False, False]
    assert found["problem"]["flat"].startswith("constant")
    assert panel_effects(table, y, ["ward"]).terms["low"]["ward = rare"] == 0
    confounded = marker_effects(table, y, ["ward"], batch=event)
    assert kind != "binary" or (confounded["p"].dropna() > 0.5).all()
