"""The short cuts for large cohorts, tried on small ones by lowering the limits."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from markerbook import evaluate
from markerbook.evaluation import large
from markerbook.evaluation import samples as samples_module
from markerbook.evaluation.learner import Learner
from markerbook.evaluation.outcomes import read_outcome
from markerbook.evaluation.samples import Samples
from markerbook.evaluation.within import concordance_within
from markerbook.methods import folds
from markerbook.methods.cox.elastic_net import CoxElasticNet
from markerbook.methods.logistic.elastic_net import LogisticElasticNet

NETS = {False: LogisticElasticNet(0.5, None, ["age"]), True: CoxElasticNet(0.5, None, ["age"])}


@pytest.fixture
def tall(monkeypatch):
    monkeypatch.setattr(samples_module, "MANY_SAMPLES", 1_000)


@pytest.fixture
def wide(monkeypatch):
    monkeypatch.setattr(samples_module, "MANY_MARKERS", 100)
    monkeypatch.setattr(large, "MOST_SCREENED", 30)


def cohort(n, p, timed, effect=0.6, plate_effect=0.0):
    """Three markers matter. A plate can move both the risk and every marker."""
    rng = np.random.default_rng(1)
    plate = rng.permutation(n) // 50
    shift = plate_effect * rng.normal(size=n)[plate]
    own, age = rng.normal(size=(n, p)), rng.normal(size=n)
    onset = rng.exponential(np.exp(-effect * own[:, :3].sum(axis=1) - age**2 / 2 - shift))
    X = pd.DataFrame(100 + own + shift[:, None]).add_prefix("m").mask(rng.random((n, p)) < 0.03)
    y = pd.DataFrame({"time": onset.clip(max=0.3), "event": onset < 0.3})
    return X.assign(age=age), y if timed else y["event"], plate


def fit(model, X, y, train, final=False):
    samples = Samples.read(X, y, ["age"])
    return Learner(model, 0).fit(samples, train, samples.clinical_model(train), final)


@pytest.mark.parametrize("timed", [False, True])
def test_a_folds_scores_are_the_estimators_own_at_that_penalty(wide, timed):
    X, y, _ = cohort(300, 200, timed)
    train, test = np.arange(240), np.arange(240, 300)
    quick, plain = (fit(NETS[timed], X, y, train, final) for final in (False, True))
    assert quick.score(test) == pytest.approx(plain.score(test), abs=0.01)
    assert quick.selected()[:3].all()
    assert (quick.selected() == plain.selected()).mean() > 0.99


@pytest.mark.parametrize("timed", [False, True])
def test_held_out_rows_teach_nothing(wide, timed):
    X, y, _ = cohort(300, 200, timed)
    train, others = np.arange(240), np.r_[:240, 299:239:-1]
    changed = X.mul(np.where(X.index < 240, 1, 3), axis=0), y.iloc[others].set_axis(y.index)
    first, second = (fit(NETS[timed], *each, train).score(train) for each in ((X, y), changed))
    assert first == pytest.approx(second, abs=1e-9)


def test_screening_noise_neither_gains_nor_misleads_the_tuning(wide):
    X, y, _ = cohort(200, 2_000, timed=False, effect=0)
    found = evaluate(NETS[False], X, y, n_repeats=1, challenges=False)
    assert found.answer == "not shown"
    assert found.n_markers <= 5


def test_the_screen_is_the_correlation_with_the_residuals():
    rng = np.random.default_rng(0)
    x, residuals = rng.normal(5, 1, (20, 50)), rng.normal(size=50)
    x[rng.random(x.shape) < 0.1] = np.nan
    inside = np.arange(50) < 40
    seen = np.nan_to_num(x[:, :40] - np.nanmean(x[:, :40], axis=1, keepdims=True))
    found = large._strengths(x, (residuals * inside)[None], 1.0 * inside[None])[0]
    assert found == pytest.approx((seen @ residuals[:40]) ** 2 / (seen**2).sum(axis=1), rel=1e-4)


def test_a_capped_panel_keeps_to_its_size(wide):
    X, y, _ = cohort(300, 200, timed=False)
    model = LogisticElasticNet(1.0, None, ["age"], max_markers=2)
    assert [fit(model, X, y, np.arange(300), f).selected().sum() for f in (False, True)] == [2, 2]


@pytest.mark.parametrize(
    ("timed", "effect", "plate_effect", "answer"),
    [(True, 0.6, 0.5, "yes"), (True, 0, 1, "confounded"), (False, 0, 1, "confounded")],
)
def test_a_gain_must_remain_within_plates(tall, timed, effect, plate_effect, answer):
    X, y, plate = cohort(3_000, 10, timed, effect, plate_effect)
    found = evaluate(NETS[timed], X, y, batch=plate)
    assert found.answer == answer
    assert found.n_repeats == 1 or answer != "yes"


@pytest.mark.parametrize("late", [False, True])
def test_concordance_within_batches_counts_only_their_own_pairs(late):
    rng = np.random.default_rng(0)
    time, event, batch = rng.integers(3, 9, 60), rng.random(60) < 0.5, rng.integers(0, 4, 60)
    entry, score = rng.integers(0, time) * late, rng.integers(0, 9, 60) * 1.0
    y = pd.DataFrame({"time": time, "event": event} | ({"entry": entry} if late else {}))
    pairs = [
        np.sign(score[i] - score[j]) / 2 + 0.5
        for i, j in product(range(60), repeat=2)
        if event[i] and batch[i] == batch[j] and entry[j] < time[i]
        if time[i] < time[j] or (time[i] == time[j] and not event[j])
    ]
    found = concordance_within(read_outcome(y), batch, np.arange(60), score)
    assert found == pytest.approx(np.mean(pairs))
    assert np.isnan(concordance_within(read_outcome(event), 1 * event, np.arange(60), score))


def test_very_many_groups_stay_whole_in_balanced_folds(monkeypatch):
    monkeypatch.setattr(folds, "MANY_SAMPLES", 100)
    groups = np.random.default_rng(0).permutation(1_000) // 2
    dealt = folds.stratified_folds(groups % 10 == 0, 5, 0, groups)
    assert sorted(np.concatenate([test for _, test in dealt])) == list(range(1_000))
    for train, test in dealt:
        assert not set(groups[train]) & set(groups[test])
        assert (len(test), np.sum(groups[test] % 10 == 0)) == (200, 20)
