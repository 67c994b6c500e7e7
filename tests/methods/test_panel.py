import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from markerbook import CoxPanel, LogisticPanel, load_model, save_model
from markerbook.errors import InputError
from markerbook.methods import fit_cox


@pytest.fixture
def cohort():
    """The risk follows age, m0, and the ratio of m1 to its near twin m2; m3 only echoes age."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(500, 30))).add_prefix("m").assign(age=rng.normal(size=500))
    X["m2"] = 0.9 * X["m1"] + 0.4 * X["m2"]
    X["m3"] = X["age"] + 0.1 * X["m3"]
    log_risk = X["age"] + X["m0"] + 2.5 * X["m1"] - 2 * X["m2"]
    time = rng.exponential(np.exp(-log_risk)).round(2) + 0.01
    y = pd.DataFrame({"time": time, "event": rng.random(500) < 0.7, "entry": time * 0.05})
    return X, rng.random(500) < expit(log_risk), y


def test_given_markers_get_the_maximum_likelihood_fit(cohort):
    X, case, y = cohort[0][["m0", "m1", "age"]], *cohort[1:]
    model, expected = LogisticPanel().fit(X, case), sm.Logit(case, sm.add_constant(X)).fit(disp=0)
    np.testing.assert_allclose([model.intercept_, *model.coef_], expected.params, rtol=1e-6)
    expected = fit_cox(X, y["time"], y["event"], entry=y["entry"])
    np.testing.assert_allclose(CoxPanel().fit(X, y).coef_, expected.coef, rtol=1e-5)


@pytest.mark.parametrize("kind", [LogisticPanel, CoxPanel])
def test_forward_selection_finds_a_ratio_whatever_the_units(kind, cohort, tmp_path):
    X, y = cohort[0], cohort[1 + (kind is CoxPanel)]
    X = X.assign(m2=1e6 + 1e3 * X["m2"], flat=7.0, twin=X["m0"])
    model = kind(3, ["age"]).fit(X, y)
    assert model.selected_markers_ in (["m0", "m1", "m2"], ["m1", "m2", "twin"])
    staged = model.staged_scores(X)
    for size in (1, 2, 3):
        own = kind(size, ["age"]).fit(X, y).linear_score(X)
        assert np.ptp(staged[:, size] - own) < 1e-6
    assert len(kind(99, ["age"]).fit(X, y).selected_markers_) == 30
    save_model(model, tmp_path / "model.json")
    scores = load_model(tmp_path / "model.json").decision_function(X)
    np.testing.assert_allclose(scores, model.linear_score(X), atol=1e-8)


def test_separation_warns_and_leaves_risks_that_are_not_certain(cohort):
    X = cohort[0][["m0", "age"]]
    with pytest.warns(ConvergenceWarning, match="no finite estimate"):
        model = LogisticPanel().fit(X, X["m0"] > 0)
    assert 2 < model.coef_[0] < 10


def test_a_wrong_size_is_refused(cohort):
    with pytest.raises(InputError, match="whole number"):
        LogisticPanel(0).fit(*cohort[:2])
