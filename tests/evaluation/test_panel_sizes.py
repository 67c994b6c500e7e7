import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from markerbook import evaluate
from markerbook.evaluation import candidate_models, gain_by_size

each_outcome = pytest.mark.parametrize("survival", [False, True])


def cohort(survival, seed=0, effect=0.8):
    """Eight of 60 markers matter. There are gaps, a curve of age, and a rare level."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(300, 61)), columns=[*map("m{}".format, range(60)), "age"])
    log_risk = effect * X.iloc[:, :8].sum(axis=1) + X["age"] ** 2 - 1
    event = rng.random(300) < (0.7 if survival else expit(log_risk))
    X["ward"] = np.where(~event & (X.index < 20), "rare", "usual")
    X.loc[:5, "m0"] = np.nan
    y = pd.DataFrame({"time": rng.exponential(np.exp(-log_risk)), "event": event})
    return X, y if survival else event


@each_outcome
@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.filterwarnings("ignore:No pair is reversed")
def test_every_candidate_keeps_to_the_panel_size(survival, size):
    X, y = cohort(survival)
    X = X.drop(columns="ward").fillna(0)
    models = candidate_models(["age"], survival, size)
    sizes = [len(model.fit(X, y).selected_markers_) for model in models.values()]
    assert max(sizes) == size and len(sizes) >= 3


@each_outcome
def test_the_curve_equals_evaluating_one_size_and_rises_to_the_true_one(survival):
    X, y = cohort(survival)
    model = candidate_models(["age", "ward"], survival, 3)["Forward selection"]
    result = evaluate(model, X, y, n_repeats=1, challenges=False, jobs=1)
    curve = gain_by_size(result, X, ["age", "ward"], most=12, jobs=1)
    assert curve[3].estimate == pytest.approx(result.gain.estimate, abs=0.005)
    assert curve[8].low > 0 and max(curve, key=lambda k: curve[k].estimate) >= 7


def test_on_noise_no_size_gains():
    X, y = cohort(False, effect=0)
    model = candidate_models(["age", "ward"], False, 3)["Forward selection"]
    result = evaluate(model, X, y, n_repeats=1, challenges=False, jobs=1)
    assert all(gain.low < 0 for gain in gain_by_size(result, X, ["age", "ward"], jobs=1).values())


@each_outcome
def test_a_large_cohorts_short_cuts_keep_to_the_size_too(survival, monkeypatch):
    monkeypatch.setattr("markerbook.evaluation.samples.MANY_VALUES", 100)
    X, y = cohort(survival)
    model = candidate_models(["age", "ward"], survival, 3)[
        f"{'Cox e' if survival else 'E'}lastic net"
    ]
    result = evaluate(model, X, y, n_folds=3, n_repeats=1, challenges=False, jobs=1)
    assert 0 < len(result.model.selected_markers_) <= 3 and result.folds["n_markers"].max() <= 3
    assert gain_by_size(result, X, ["age", "ward"], most=8, jobs=1)[8].estimate > 0.05
