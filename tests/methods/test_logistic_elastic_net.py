import json
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from markerbook import LogisticElasticNet
from markerbook.errors import InputError
from markerbook.methods.solvers import binomial

GLMNET = json.loads((Path(__file__).parents[1] / "oracles/logistic_glmnet.json").read_text())


def cohort(n=200, p=60, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.standard_normal((n, p)) + 0.5 * rng.standard_normal((n, 1)))
    X = X.add_prefix("m").assign(age=rng.normal(70, 8, n))
    return X, rng.logistic(size=n) < 1.5 * (X["m0"] - X["m1"]) + (X["age"] - 70) / 8


@pytest.mark.parametrize("shape", ["tall", "wide", "no_covariates"])
@pytest.mark.parametrize("number", range(3), ids=["lasso", "elastic net", "ridge"])
def test_coefficients_and_first_penalty_agree_with_glmnet(shape, number):
    data = GLMNET[shape]
    X, y, fit = np.array(data["x"]), data["y"], data["fits"][number]
    model = LogisticElasticNet(fit["l1_ratio"], covariates=range(data["n_covariates"]))
    if fit["l1_ratio"] > 0:  # no penalty brings ridge to 0, so where it starts is a convention
        assert model.fit(X, y).tuning_.index[0] == pytest.approx(fit["largest"], rel=1e-5)
    for penalty, (intercept, *coef) in zip(fit["lambdas"], fit["coef"], strict=True):
        model.set_params(penalty=penalty).fit(X, y)
        np.testing.assert_allclose(model.coef_, coef, atol=1e-5)
        assert model.intercept_ == pytest.approx(intercept, abs=1e-4)
        assert np.array_equal(model.coef_ == 0, np.array(coef) == 0)


@given(
    st.integers(0, 1000),
    st.sampled_from([5, 30, 200]),
    st.sampled_from([0, 0.05, 0.5, 1]),
    st.sampled_from([0.3, 0.02, 1e-4]),
)
def test_the_optimality_conditions_hold(seed, p, ratio, penalty):
    X, y = cohort(60, p, seed)
    X = X.assign(twin=X["m0"], large=X["m2"] * 1000 + 5)
    model = LogisticElasticNet(ratio, penalty, ["age"]).fit(X, y)
    residuals = y - model.predict_proba(X)[:, 1]
    score = ((X - X.mean()) / X.std(ddof=0)).T @ residuals / len(X)
    b = model.coef_ * X.std(ddof=0)
    weight = penalty * (X.columns != "age") * X.shape[1] / (X.shape[1] - 1)
    left = score - weight * ((1 - ratio) * b + ratio * np.sign(b))
    assert (left.abs() <= 1e-6 + np.where(b == 0, weight * ratio, 0)).all()
    assert abs(residuals.mean()) < 1e-6


@pytest.mark.parametrize("ratio", [1, 0.5, 0])
def test_the_tuning_curve_is_that_of_separate_fits(ratio):
    X, y = cohort()
    model = LogisticElasticNet(ratio, covariates=["age"]).fit(X, y)
    assert model.tuning_.index[0] > model.penalty_ > model.tuning_.index[-1]
    best = model.tuning_.argmin()
    for penalty in model.tuning_.index[[0, best, best + 4]]:
        risk, fixed = np.empty(len(y)), LogisticElasticNet(ratio, penalty, ["age"])
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
            risk[test] = fixed.fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])[:, 1]
        # Ridge's inner folds share the scaling of the whole training set.
        closeness = 1e-3 if ratio else 1e-2
        assert model.tuning_[penalty] == pytest.approx(2 * log_loss(y, risk), rel=closeness)


@pytest.mark.parametrize("ratio", [1, 0.5])
@pytest.mark.parametrize("correlation", [0.95, 0.99])
@pytest.mark.parametrize("seed", range(10))
def test_the_ratio_of_twin_markers_is_found_beyond_a_rise_in_deviance(seed, correlation, ratio):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(2400, 40))
    X[:, 1] = correlation * X[:, 0] + np.sqrt(1 - correlation**2) * X[:, 1]
    truth = 1.5 * (X[:, 1] - X[:, 0]) / np.sqrt(2 - 2 * correlation)
    y = rng.logistic(size=len(X)) < truth
    model = LogisticElasticNet(ratio).fit(X[:400], y[:400])
    assert model.tuning_.index[-1] <= 1e-4 * model.tuning_.index[0]
    assert {0, 1} <= set(model.selected_markers_)
    assert roc_auc_score(y[400:], model.decision_function(X[400:])) > 0.7


@given(st.integers(0, 1000), st.sampled_from([20, 50, 200]), st.sampled_from([0, 0.5, 1]))
@settings(max_examples=15)
def test_ending_the_path_early_does_not_change_the_penalty(seed, p, ratio):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100, p))
    X[:, 1] = 0.95 * X[:, 0] + 0.3 * X[:, 1]
    y = rng.logistic(size=100) < 12 * (X[:, 1] - X[:, 0])
    short = LogisticElasticNet(ratio).fit(X, y)
    with mock.patch.object(binomial, "_WELL_ABOVE", np.inf):
        assert LogisticElasticNet(ratio).fit(X, y).penalty_ == short.penalty_


@pytest.mark.parametrize(("ratio", "p"), [(0, 20), (0, 200), (1, 200)])
@pytest.mark.parametrize("seed", range(5))
def test_a_rare_genotype_among_the_covariates_does_not_choose_the_penalty(seed, ratio, p):
    """Three carriers are cases and held out together; the fold's only other is a control."""
    X, y = cohort(150, p, seed)
    X.iloc[:, 2:12] = X.iloc[:, 2:12].add(0.5 * y, axis=0)
    train, test = next(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
    carriers = [*test[y[test]][:3], train[~y[train]][0]]
    with_genotype = X.assign(e2e2=X.index.isin(carriers))
    plain = LogisticElasticNet(ratio, covariates=["age"]).fit(X, y)
    model = LogisticElasticNet(ratio, covariates=["age", "e2e2"]).fit(with_genotype, y)
    assert 1 / 5 < model.penalty_ / plain.penalty_ < 5


@pytest.mark.parametrize(
    ("ratio", "penalty", "used"), [(1, 100, ["age"]), (1, 0, None), (0, 0, None)]
)
def test_at_the_ends_of_the_path_it_is_statsmodels_logit(ratio, penalty, used):
    X, y = cohort(p=4)
    used = used or list(X)
    model = LogisticElasticNet(ratio, penalty, ["age"]).fit(X.assign(flat=3.0), y)
    expected = sm.Logit(y, sm.add_constant(X[used])).fit(disp=0).params
    assert [model.intercept_, *model.coef_[model.coef_ != 0]] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("penalty", [None, 1e-3])
def test_a_capped_panel_holds_the_planted_markers(penalty):
    model = LogisticElasticNet(1, penalty, ["age"], max_markers=2).fit(*cohort(400))
    assert model.selected_markers_ == ["m0", "m1"]
    assert model.penalty_ > 1e-3


def test_repeated_samples_do_not_trick_the_tuning():
    X = np.random.default_rng(0).standard_normal((50, 100)).repeat(3, axis=0)
    person = np.arange(50).repeat(3)
    tricked = LogisticElasticNet().fit(X, person % 2)
    honest = LogisticElasticNet().fit(X, person % 2, groups=person)
    assert tricked.tuning_.min() < 0.5 < 1.1 < honest.tuning_.min()


@pytest.mark.parametrize("ratio", [1, 0])
def test_a_covariate_that_separates_the_classes_is_reported(ratio):
    X, y = cohort(60)
    with pytest.warns(ConvergenceWarning, match="separate"):
        model = LogisticElasticNet(ratio, covariates=["tell"]).fit(X.assign(tell=y), y)
    assert (model.predict(X.assign(tell=y)) == y).all()


@pytest.mark.parametrize("ratio", [1, 0])
def test_collinear_and_constant_covariates_change_no_score(ratio):
    X, y = cohort()
    more = X.assign(months=12 * X["age"], site=1.0)
    # The factors average 1, so more covariates mean a heavier penalty on each marker.
    plain = LogisticElasticNet(ratio, 0.05 * 63 / 61, ["age"]).fit(X, y)
    padded = LogisticElasticNet(ratio, 0.05, ["age", "months", "site"]).fit(more, y)
    np.testing.assert_allclose(padded.linear_score(more), plain.linear_score(X), atol=1e-4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"l1_ratio": 2}, "from 0"),
        ({"penalty": -1}, "from 0 up"),
        ({"n_folds": 150}, "too few for 150"),
        ({"max_markers": 0}, "from 1 up"),
        ({"max_markers": 5, "l1_ratio": 0}, "keeps every marker"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        LogisticElasticNet(**settings).fit(*cohort())
