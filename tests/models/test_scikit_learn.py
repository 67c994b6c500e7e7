import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model as linear
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from markerbook import evaluate, load_model, save_model
from markerbook.errors import InputError
from markerbook.models import export

RNG = np.random.default_rng(0)
CASES = np.arange(200) % 4 == 0
Y = np.where(CASES, "ill", "fit")
X = pd.DataFrame(RNG.normal(0, 1, (200, 4)) + np.outer(CASES, [1, -1, 0.5, 0]), columns=[*"abcd"])
GAPPY = X.mask(RNG.random(X.shape) < 0.1)
WITH_ODDS = [
    linear.LogisticRegression(),
    linear.LogisticRegressionCV(
        cv=2, l1_ratios=[0], scoring="roc_auc", use_legacy_attributes=False
    ),
    linear.SGDClassifier("log_loss", random_state=0),
    LinearDiscriminantAnalysis(),
    GridSearchCV(linear.LogisticRegression(), {"fit_intercept": [True, False]}, cv=2),
]
WITHOUT = [
    LinearSVC(fit_intercept=False),
    SVC(kernel="linear"),
    linear.RidgeClassifier(),
    linear.RidgeClassifierCV(),
    linear.SGDClassifier("modified_huber", random_state=0),
    linear.Perceptron(),
]


# scikit-learn 1.9 warns without this setting, and 1.10 with it.
@pytest.mark.filterwarnings("ignore:The parameter 'use_legacy_attributes':FutureWarning")
@pytest.mark.parametrize("in_pipeline", [False, True])
@pytest.mark.parametrize("final", WITH_ODDS + WITHOUT, ids=lambda model: type(model).__name__)
def test_a_saved_linear_classifier_scores_as_the_fitted_one(tmp_path, final, in_pipeline):
    model = make_pipeline(SimpleImputer(), StandardScaler(), final) if in_pipeline else final
    table = GAPPY if in_pipeline else X
    save_model(model.fit(table, Y), tmp_path / "model.json", covariates=["c"])
    saved, new = load_model(tmp_path / "model.json"), table.iloc[:, ::-1]
    np.testing.assert_allclose(saved.decision_function(new), model.decision_function(table))
    np.testing.assert_array_equal(saved.predict(new), model.predict(table))
    assert (saved.markers, saved.covariates) == (["a", "b", "d"], ["c"])
    assert (saved.score == "log odds") == (final in WITH_ODDS)
    if final in WITH_ODDS:
        np.testing.assert_allclose(saved.predict_proba(new), model.predict_proba(table))


def test_an_evaluated_model_is_saved_with_its_text_covariates():
    table = X.assign(sex=RNG.choice(["f", "m"], 200))
    model = evaluate(WITH_ODDS[0], table, CASES, ["sex", "c"], n_folds=2, n_repeats=1).model
    saved = export(model)
    np.testing.assert_allclose(saved.predict_proba(table), model.predict_proba(table))
    assert saved.markers == ["a", "b", "d"]


@pytest.mark.parametrize(
    "model",
    [
        linear.LogisticRegression(),
        linear.LogisticRegression(class_weight="balanced"),
        linear.LogisticRegression(class_weight={"ill": 9}),
        LinearDiscriminantAnalysis(priors=[0.2, 0.8]),
    ],
    ids=str,
)
def test_class_weights_and_priors_are_undone_by_the_prevalence(model):
    saved = export(model.fit(X, Y), case_share=CASES.mean())
    assert saved.predict_proba(X, prevalence=0.25)[:, 1].mean() == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (SVC(), Y, "linear classifier"),
        (RandomForestClassifier(2), Y, "linear classifier"),
        (linear.Ridge(), CASES, "linear classifier"),
        (linear.LogisticRegression(), np.arange(200) % 3, "several classes are out of its scope"),
    ],
)
def test_other_models_are_refused(model, y, message):
    with pytest.raises(InputError, match=message):
        export(model.fit(X, y))
