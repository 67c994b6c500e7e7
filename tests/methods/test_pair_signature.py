import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score

from markerbook.errors import InputError
from markerbook.methods.pairs import signature as pair_signature
from markerbook.methods.pairs.ridge import RidgeLogistic, best_C
from markerbook.methods.pairs.signature import (
    NoReversedPairsWarning,
    PairSignatureClassifier,
    ordered_classes,
)
from markerbook.methods.solvers.svm_elimination import accuracy_curve, surviving_features

MARKERS = [f"m{number}" for number in range(30)]


def cohort(seed=0, shift=1.2):
    """m0 rises and m1 falls in cases; low values tie at a floor."""
    rng = np.random.default_rng(seed)
    y = np.arange(90) % 2
    values = rng.normal(size=(90, 30))
    values[:, :2] += np.outer(y - 0.5, [2 * shift, -2 * shift])
    X = pd.DataFrame(np.maximum(values, -1).round(3), columns=MARKERS)
    return X.assign(age=rng.normal(72 + 6 * y, 7)), y


@pytest.fixture(scope="module")
def model():
    return PairSignatureClassifier(
        covariates=["age"], bins={"age": [70, 80]}, max_candidates=15
    ).fit(*cohort())


def test_equals_scikit_learn_forest_and_logistic_around_the_elimination(model):
    X, y = cohort()
    pairs = model.reversed_pairs_
    assert len(pairs) > 15
    signs = np.sign(X[pairs["first"]].to_numpy() - X[pairs["second"]].to_numpy())
    forest = RandomForestClassifier(random_state=0).fit(signs, y)
    top = np.argsort(-forest.feature_importances_, kind="stable")[:15]
    curve = accuracy_curve(signs[:, top], y == 1, list(StratifiedKFold(3).split(X, y)))
    kept = top[surviving_features(signs[:, top], y == 1, curve.mean(axis=1).idxmax())]
    assert model.pairs_.drop(columns="coef").equals(pairs.iloc[kept].reset_index(drop=True))
    features = np.c_[signs[:, kept], (X.age >= 70) * 1 + (X.age >= 80) - 1]
    np.testing.assert_array_equal(model.signature(X), features)
    ridge = {"alpha": 1 / model.C_} if hasattr(LogisticRegression(), "alpha") else {"C": model.C_}
    peer = LogisticRegression(**ridge, tol=1e-10, max_iter=1000).fit(features, y)
    np.testing.assert_allclose(model.predict_proba(X), peer.predict_proba(features), atol=1e-4)


@pytest.mark.parametrize("scoring", ["neg_log_loss", "accuracy", "roc_auc"])
@pytest.mark.parametrize("shift", [0.1, 0.5, 5])
def test_the_penalty_is_the_one_that_a_grid_search_chooses(scoring, shift):
    X, y = cohort(shift=shift)
    X, grid = X[MARKERS[:8]].to_numpy(), [0.01, 0.1, 1, 10, 100]
    search = GridSearchCV(RidgeLogistic(), {"C": grid}, scoring=scoring, cv=3).fit(X, y)
    folds = list(StratifiedKFold(3).split(X, y))
    assert best_C(X, y == 1, folds, grid, scoring) == search.best_params_["C"]


def test_finds_the_planted_markers_and_predicts_new_samples(model):
    X, y = cohort(seed=1)
    assert {"m0", "m1"} <= set(model.selected_markers_) <= set(MARKERS)
    assert model.score(X, y) > 0.85


def distorted(X, seed):
    """Each sample through its own increasing curve."""
    rng = np.random.default_rng(seed)
    rows = []
    for row in X[MARKERS].to_numpy():
        levels, place = np.unique(row, return_inverse=True)
        rows.append(rng.normal(0, 100) + rng.lognormal(0, 3, len(levels)).cumsum()[place])
    return pd.DataFrame(rows, columns=MARKERS).assign(age=X["age"])


@given(seed=st.integers(0, 10_000))
def test_any_increasing_transform_of_each_sample_leaves_its_score_unchanged(model, seed):
    X, _ = cohort(seed)
    assert (model.decision_function(distorted(X, seed)) == model.decision_function(X)).all()


def test_training_is_invariant_too(model):
    X, y = cohort()
    assert clone(model).fit(distorted(X, 0), y).pairs_.equals(model.pairs_)


def test_a_sample_is_scored_alone_from_the_used_columns_in_any_order(model):
    X, _ = cohort(seed=2)
    one = X.iloc[[7]][["age", *model.selected_markers_[::-1]]]
    assert model.decision_function(one)[0] == model.decision_function(X)[7]
    with pytest.raises(InputError, match="needs the columns m0"):
        model.predict(X.drop(columns="m0"))


def test_units_of_a_covariate_do_not_matter():
    X, y = cohort()
    model = PairSignatureClassifier(covariates=["age"], n_pairs=3)
    scaled = X.assign(age=X["age"] / 1000 + 5)
    expected = model.fit(X, y).decision_function(X)
    np.testing.assert_allclose(model.fit(scaled, y).decision_function(scaled), expected, atol=1e-6)
    assert len(model.pairs_) == 3


@pytest.mark.parametrize("covariates", [["age"], None])
def test_without_a_reversed_pair_it_warns_and_uses_the_covariates(covariates):
    X, y = cohort(shift=0)
    with pytest.warns(NoReversedPairsWarning, match="95%"):
        model = PairSignatureClassifier(0.95, covariates).fit(X, y)
    risk = model.predict_proba(X)[:, 1]
    assert model.selected_markers_ == []
    if covariates:
        np.testing.assert_array_equal(np.argsort(risk), np.argsort(X["age"]))
    else:
        np.testing.assert_allclose(risk, y.mean())


def test_noise_scores_near_chance_in_cross_validation():
    X, y = np.random.default_rng(0).normal(size=(120, 40)), np.arange(120) % 2
    model = PairSignatureClassifier(0.55, n_pairs=8)
    assert abs(cross_val_score(model, X, y, scoring="roc_auc", cv=3).mean() - 0.5) < 0.15


def test_repeated_samples_of_a_person_do_not_inflate_the_accuracy_curve():
    X, y = np.random.default_rng(0).normal(size=(24, 14)), np.arange(24) % 2
    X, y, people = np.tile(X, (3, 1)), np.tile(y, 3), np.tile(np.arange(24), 3)
    model = PairSignatureClassifier(0.5)
    assert model.fit(X, y).accuracy_curve_.iloc[-1].mean() == 1
    assert model.fit(X, y, groups=people).accuracy_curve_.iloc[-1].mean() < 1


def test_a_value_at_a_cut_goes_up():
    assert ordered_classes([69, 70, 79, 80], [80, 70]).tolist() == [-1, 0, 0, 1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"covariates": ["Age"]}, "Did you mean 'age'"),
        ({"bins": {"age": [70]}}, "not covariates: age"),
        ({"covariates": ["age"], "bins": {"age": 70}}, "list of numbers"),
        ({"n_pairs": 0}, "n_pairs"),
        ({"max_candidates": 2.5}, "max_candidates"),
        ({"n_folds": 50}, "50 folds"),
        ({"C_grid": [0]}, "positive"),
    ],
)
def test_refuses_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        PairSignatureClassifier(**settings).fit(*cohort())


def test_refuses_more_pairs_than_the_forest_takes(monkeypatch):
    monkeypatch.setattr(pair_signature, "MAX_FOREST_CELLS", 900)
    with pytest.raises(InputError, match="takes up to 10"):
        PairSignatureClassifier(max_candidates=5).fit(*cohort())


def test_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        PairSignatureClassifier().predict(cohort()[0])
