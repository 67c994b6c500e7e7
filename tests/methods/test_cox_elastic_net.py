import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from markerbook import CoxElasticNet, cox_path
from markerbook.errors import InputError


def cohort(n=300, p=30, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, p))).add_prefix("m").assign(age=rng.normal(70, 5, n))
    onset = rng.exponential(size=n) / np.exp(X["m0"] - X["m1"] + 0.1 * (X["age"] - 70))
    return X, pd.DataFrame({"time": np.minimum(onset, 1), "event": onset < 1})


X, Y = cohort()


@pytest.mark.parametrize("l1_ratio", [1.0, 0.0, [0, 0.5, 1]])
def test_tuning_recovers_planted_effects(l1_ratio):
    model = CoxElasticNet(l1_ratio, covariates=["age"]).fit(X, Y)
    np.testing.assert_allclose(model.coef_[[0, 1, -1]], [1, -1, 0.1], rtol=0.35)
    assert model.selected_markers_[:2] == ["m0", "m1"] and "age" not in model.selected_markers_
    assert model.score(*cohort(seed=1)) > 0.75
    assert (model.l1_ratio_, model.penalty_) == (model.tuning_.l1_ratio, model.tuning_.penalty)


def test_a_given_penalty_gives_that_point_of_the_path():
    model = CoxElasticNet(0.5, 0.1, ["age"], ties="efron").fit(X, Y)
    options = {"lambdas": [0.1], "penalty_factor": X.columns != "age", "ties": "efron"}
    (coef,) = cox_path(X, Y["time"], Y["event"], l1_ratio=0.5, **options).coef
    np.testing.assert_array_equal(model.coef_, coef)
    np.testing.assert_allclose(model.predict(X[X.columns[::-1]]), (X - X.mean()) @ coef, atol=1e-9)
    assert model.tuning_ is None


@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_noise_scores_near_a_half_with_many_more_markers_than_people(l1_ratio):
    wide, y = cohort(80, 500)
    scores = cross_val_score(CoxElasticNet(l1_ratio), wide.drop(columns=["m0", "m1", "age"]), y)
    assert abs(scores.mean() - 0.5) < 0.12


def test_it_works_in_a_pipeline_on_arrays_and_survives_pickling():
    pipeline = make_pipeline(StandardScaler(), CoxElasticNet()).fit(X, Y.to_records(index=False))
    expected = CoxElasticNet().fit(X, Y).predict(X)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(pipeline)).predict(X), expected, atol=1e-4)


def test_groups_stop_duplicated_people_from_rewarding_overfitting():
    few, y = cohort(60, 80)
    twice = np.repeat(np.arange(60), 2)
    data = few.iloc[twice].reset_index(drop=True), y.iloc[twice].reset_index(drop=True)
    grouped = CoxElasticNet().fit(*data, groups=twice)
    assert len(grouped.selected_markers_) < len(CoxElasticNet().fit(*data).selected_markers_) / 2


def test_covariates_alone_need_no_tuning():
    model = CoxElasticNet(covariates=["age"]).fit(X[["age"]], Y)
    unpenalised = CoxElasticNet(penalty=0).fit(X[["age"]], Y)
    assert model.tuning_ is None
    np.testing.assert_allclose(model.coef_, unpenalised.coef_, atol=1e-6)


@pytest.mark.parametrize("n_censored", [0, 2])
def test_hardly_any_censoring_can_be_tuned(n_censored):
    y = Y.assign(event=np.arange(len(Y)) >= n_censored)
    assert "m0" in CoxElasticNet().fit(X, y).selected_markers_


def test_a_rare_covariate_whose_only_event_is_held_out_does_not_stop_the_tuning():
    rare = X.index.isin([*Y.index[Y["event"]][:1], *Y.index[~Y["event"]][:8]])
    model = CoxElasticNet(covariates=["rare"]).fit(X.assign(rare=rare), Y)
    assert model.selected_markers_[:2] == ["m0", "m1"]


@pytest.mark.parametrize(
    ("options", "y", "groups", "message"),
    [
        ({}, Y["event"], None, "'time' and 'event'"),
        ({}, Y[::-1], None, "different orders"),
        ({}, Y.assign(event=np.arange(300) < 3), None, "3 members: too few"),
        ({}, Y, np.arange(300) % 2, "2 members: too few"),
        ({"covariates": ["Age"]}, Y, None, "Did you mean 'age'"),
        ({"n_folds": 1}, Y, None, "from 2 up"),
        ({"penalty": -1}, Y, None, "not negative"),
    ],
)
def test_bad_input_is_explained(options, y, groups, message):
    with pytest.raises(InputError, match=message):
        CoxElasticNet(**options).fit(X, y, groups)
