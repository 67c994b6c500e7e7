import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from markerbook import (
    CALFClassifier,
    CoxElasticNet,
    LogisticElasticNet,
    PairSignatureClassifier,
    evaluate,
    load_model,
    save_model,
)
from markerbook.datasets import scenario
from markerbook.errors import InputError
from markerbook.evaluation.candidates import candidate_models
from markerbook.models.conversion import model_json

FROZEN = Path(__file__).parents[1] / "frozen" / "model_format_1.json"
RNG = np.random.default_rng(0)
Y = np.arange(120) % 2
X = pd.DataFrame(RNG.normal(5, 1, (120, 8)) + np.outer(Y - 0.5, [2, -2, 1, 0, 0, 0, 0, 0]))
X = X.add_prefix("m").assign(age=RNG.integers(60, 90, 120))
FOLLOW_UP = pd.DataFrame({"time": RNG.exponential(np.exp(-2 * Y)), "event": RNG.random(120) < 0.8})
GAPPY = X.mask(RNG.random(X.shape) < 0.1)
CLASSIFIERS = {
    **candidate_models(["age"]),
    "plain CALF": CALFClassifier(3),
    "binned pairs": PairSignatureClassifier(covariates=["age"], bins={"age": [80, 70]}),
}


@pytest.fixture
def reloaded(tmp_path):
    def save_and_load(model, **details):
        save_model(model, tmp_path / "model.json", **details)
        return load_model(tmp_path / "model.json")

    return save_and_load


@pytest.mark.parametrize("model", CLASSIFIERS.values(), ids=CLASSIFIERS)
def test_a_saved_classifier_scores_as_the_fitted_one(reloaded, model):
    saved, new = reloaded(model.fit(X[:80], Y[:80])), X[80:].round().iloc[:, ::-1]
    np.testing.assert_allclose(saved.decision_function(new), model.decision_function(new))
    np.testing.assert_array_equal(saved.predict(X), model.predict(X))
    assert saved.selected_markers_ == model.selected_markers_ != []
    if hasattr(model, "predict_proba"):
        np.testing.assert_allclose(saved.predict_proba(new), model.predict_proba(new))


@pytest.mark.parametrize("name", candidate_models(["age"], survival=True))
def test_a_saved_cox_model_scores_as_the_fitted_one(reloaded, name):
    model = candidate_models(["age"], survival=True)[name].fit(X, FOLLOW_UP)
    np.testing.assert_allclose(reloaded(model).predict(X), model.predict(X))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("final", [CALFClassifier(), PairSignatureClassifier()], ids=str)
def test_a_pipelines_imputation_and_scaling_are_saved(reloaded, order, final):
    steps = [SimpleImputer(strategy="median"), StandardScaler()][::order]
    model = make_pipeline(*steps, final).fit(GAPPY, Y)
    scores = reloaded(model).decision_function(GAPPY)
    np.testing.assert_allclose(scores, model.decision_function(GAPPY), atol=1e-12)


def shaped_cohort(survival=False):
    cohort = scenario("interacting covariates", 0, n_samples=900, n_markers=4, survival=survival)
    X, y = cohort["X"], cohort["y"]
    # A wider spread in cases makes the risk U-shaped.
    X["crp"] = np.where(y["event"] if survival else y, 1.6, 1) * np.sin(np.arange(900.0))
    X["apoe"] = np.resize(["e3", "e3", "e4"], 900)
    X.loc[np.flatnonzero((y["event"] if survival else y) == 0)[:2], "apoe"] = "e2"
    return X, y


SHAPED = ["age", "bmi", "crp", "apoe"]


@pytest.mark.parametrize(
    "model",
    [
        LogisticElasticNet(1.0, 0.01, SHAPED),
        PairSignatureClassifier(0.51, SHAPED),
        CoxElasticNet(1.0, 0.01, SHAPED),
        make_pipeline(
            SimpleImputer(), StandardScaler(), LogisticElasticNet(1.0, 0.01, SHAPED)
        ).set_output(transform="pandas"),
    ],
    ids=lambda model: type(model).__name__,
)
def test_curves_interactions_and_text_are_saved(reloaded, model):
    X, y = shaped_cohort(isinstance(model, CoxElasticNet))
    fitted = evaluate(model, X, y, n_folds=2, n_repeats=1, challenges=False).model
    saved, new = reloaded(fitted), X.assign(crp=3 * X["crp"]).iloc[:, ::-1]
    if isinstance(model, Pipeline):
        new.loc[:20, ["crp", "bmi", "apoe"]] = np.nan
    expected = getattr(fitted, "decision_function", fitted.predict)(new[X.columns])
    np.testing.assert_allclose(saved.decision_function(new), expected, atol=1e-9)
    assert any(term.curve for term in saved.terms) and any(term.times for term in saved.terms)
    rare = next(term for term in saved.terms if term.feature == "apoe = e2")
    assert -2.5 < rare.coefficient < 0 and set(saved.markers) <= {"m0", "m1", "m2", "m3"}


def test_format_2_opens_and_gives_the_scores_worked_out_on_paper():
    model = load_model(FROZEN.with_name("model_format_2.json"))
    new = pd.DataFrame({"a": [1, 1, 0], "bmi": [15, 22.5, 30], "sex": ["m", "f", "M"]})
    assert model.decision_function(new).tolist() == [2 + 1 + 3.75, 2 + 0.5, 1 + 7.5]
    with pytest.warns(UserWarning, match=r"row 2 \(a is 13"):
        scores = model.decision_function(new.assign(a=["Undetermined", ">4", 13]))
    np.testing.assert_array_equal(scores, [8 + 1 + 3.75, 8 + 0.5, np.nan])
    with pytest.raises(InputError, match="'bmi' has no value in row 1"):
        model.decision_function(new.assign(bmi=[15, 777, 30]))


def test_gaps_are_filled_only_with_saved_values(reloaded):
    model = CALFClassifier().fit(X, Y)
    with pytest.raises(InputError, match="has no value in row"):
        reloaded(model).decision_function(GAPPY)
    scores = reloaded(model, fill_values=X.median()).decision_function(GAPPY)
    np.testing.assert_allclose(scores, model.decision_function(GAPPY.fillna(X.median())))


def test_a_model_fitted_to_an_array_scores_arrays(reloaded):
    model = CALFClassifier().fit(X.to_numpy(), Y)
    np.testing.assert_array_equal(
        reloaded(model).predict(X.to_numpy()), model.predict(X.to_numpy())
    )


def test_true_and_false_count_as_one_and_zero(reloaded):
    model = CALFClassifier().fit(X > 5, Y)
    scores = reloaded(model).decision_function((X > 5).astype(str))
    np.testing.assert_array_equal(scores, model.decision_function(X > 5))


def test_a_missing_marker_is_refused(reloaded):
    with pytest.raises(InputError, match=r"lacks 1 of.*m0"):
        reloaded(CALFClassifier().fit(X, Y)).predict(X.drop(columns="m0"))


def test_what_cannot_be_saved_faithfully_is_refused_and_overwrites_nothing(tmp_path):
    class Squared(CALFClassifier):
        def decision_function(self, X):
            return super().decision_function(X) ** 2

    (path := tmp_path / "model.json").write_text("earlier")
    with_pca = make_pipeline(PCA(2), CALFClassifier()).fit(X, Y)
    for model in (CALFClassifier(), Squared().fit(X, Y), with_pca):
        with pytest.raises(InputError, match="cannot be saved"):
            save_model(model, path)
    assert path.read_text() == "earlier"


def test_format_1_opens_and_gives_the_scores_worked_out_on_paper():
    new = pd.DataFrame(
        {
            "a": [8, "<LOD", None],
            "b": [1, 2, None],
            "c": [2, 2, 4],
            "age": [69, 70, 85],
            "sex": ["Male", "female", None],
        }
    )
    model = load_model(FROZEN)
    expected = [2 - 0.5 - 0.25 - 1 + 0.125, -2 + 0.125, 0.5 + 0.25 + 0.125]
    assert model.decision_function(new).tolist() == expected
    assert model.predict(new).tolist() == ["AD", "control", "AD"]
    assert json.loads(model_json(model)) == json.loads(FROZEN.read_text())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 4', "Upgrade"),
        ('"intercept": 0.125,', "", "missing required field `intercept`"),
        ("0.125", "NaN", "intercept"),
        ('"log2"', '"log10"', "unknown field `log10`"),
        ('"versus": "c"', '"versus": "d"', "use d"),
        ('"scale": 2.0', '"scale": 0', "infinite"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, old, new, message):
    (path := tmp_path / "model.json").write_text(FROZEN.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_model(path)


def test_a_pickle_is_not_opened(tmp_path):
    (path := tmp_path / "model.json").write_bytes(pickle.dumps(CALFClassifier()))
    with pytest.raises(InputError, match="cannot be opened as a markerbook model"):
        load_model(path)


@given(st.lists(st.text(min_size=1), min_size=3, max_size=3, unique=True))
def test_any_column_names_survive(tmp_path_factory, names):
    named = X.iloc[:, :3].set_axis(names, axis=1)
    model, path = CALFClassifier().fit(named, Y), tmp_path_factory.mktemp("model") / "model.json"
    save_model(model, path)
    scores = load_model(path).decision_function(named.iloc[:, ::-1])
    np.testing.assert_allclose(scores, model.decision_function(named))


def test_a_model_with_curves_is_saved_when_its_columns_are_numbered(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 3)), columns=[10, 11, 12])
    y = X[10] ** 2 + X[11] + rng.normal(size=200) > 1
    model = evaluate(LogisticElasticNet(1.0, 0.02, [10]), X, y, n_repeats=1).model
    save_model(model, tmp_path / "model.json")
    saved = load_model(tmp_path / "model.json")
    assert any(term.curve for term in saved.terms)
    np.testing.assert_allclose(saved.decision_function(X), model.decision_function(X))
