import numpy as np
import pandas as pd
import pytest

from markerbook import load_model, save_model
from markerbook.methods import fit_cox
from markerbook.metrics import cumulative_incidence
from markerbook.studies.machado2022 import log_z, risk_scores, saved_score, z_scores

RNG, N = np.random.default_rng(0), 800
RAW = pd.DataFrame(RNG.lognormal(size=(N, 3)), columns=["glucose", "unused", "valine"])
RAW.loc[:9, "valine"] = 0
AGE = pd.Series(RNG.uniform(45, 69, N))
ENDS = RNG.exponential([np.full(N, 40), 50 / RAW.glucose**0.5, 40 * np.exp((57 - AGE) / 9)])
PEOPLE = pd.DataFrame({"time": ENDS.min(axis=0), "age": AGE})
PEOPLE["event"], PEOPLE["died"] = ENDS[1] == PEOPLE.time, ENDS[2] == PEOPLE.time
WEIGHTS = pd.DataFrame({"score": {"age": 0.02, "glucose": 0.4, "unused": np.nan, "valine": -0.1}})


@pytest.mark.parametrize("log", [True, False])
def test_a_saved_score_takes_raw_values_and_its_risks_allow_for_death(log, tmp_path):
    how = {"log": log, "zeros": "half minimum", "ties": "breslow", "age_column": "Age at visit"}
    save_model(saved_score(WEIGHTS.score, RAW, PEOPLE, **how, provenance={}), tmp_path / "s.json")
    model, new = load_model(tmp_path / "s.json"), RAW.assign(**{"Age at visit": AGE})
    X = (log_z(RAW, "half minimum") if log else z_scores(RAW)).assign(age=AGE)
    score = risk_scores(X, WEIGHTS).score
    expected = score * fit_cox(score, PEOPLE.time, PEOPLE.event).coef.item()
    np.testing.assert_allclose(model.decision_function(new), expected, atol=1e-6)
    assert model.markers == ["glucose", "valine"]
    assert model.preprocessing["glucose"].lowest != RAW.glucose.min()
    y = PEOPLE[["time", "event"]].assign(competing=PEOPLE.died)
    seen = cumulative_incidence(y, 20).risk.item()
    assert model.predict_risk(new, 20).mean() == pytest.approx(seen, abs=0.01)
