import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline

from markerbook import SupervisedPCAClassifier, evaluate
from markerbook.datasets.simulated.markers import simulate_markers
from markerbook.errors import InputError
from markerbook.evaluation.candidates import PICKED, candidate_models, compare


def cohort(n=150, effect=0.0):
    y = pd.Series(np.arange(n) % 2)
    simulated = simulate_markers(y, 30, planted={1: 3}, effect=effect)
    age = np.random.default_rng(1).normal(70 + 4 * y, 8)
    planted = simulated.effects.columns[simulated.effects.iloc[0] != 0]
    return simulated.expression.assign(age=age), y, planted


def keeping(k):
    return make_pipeline(SelectKBest(k=k), LogisticRegression(solver="newton-cholesky"))


def test_picking_agrees_with_a_grid_search_nested_in_each_fold():
    X, y, _ = cohort()
    sizes = [1, 4, 20]
    contest = compare(
        {f"{k}": keeping(k) for k in sizes}, X, y, ["age"], curves=False, n_folds=4, n_repeats=2
    )
    splits, expected, chosen = contest.picked.splits, [], []
    for number, (train, test) in enumerate(splits):
        fold_of = np.empty(len(y), int)
        for fold, (_, rows) in enumerate(splits[number // 4 * 4 :][:4]):
            fold_of[rows] = fold
        inner = PredefinedSplit(fold_of[train])
        search = GridSearchCV(keeping(1), {"selectkbest__k": sizes}, scoring="roc_auc", cv=inner)
        expected.append(search.fit(X.iloc[train], y[train]).score(X.iloc[test], y[test]))
        chosen.append(search.best_params_["selectkbest__k"])
    assert len(set(chosen)) > 1
    assert contest.picked.folds["held_out"].tolist() == pytest.approx(expected)
    assert contest.picks.tolist() == [chosen.count(k) / 8 for k in sizes]

    alone = evaluate(keeping(4), X, y, ["age"], curves=False, n_folds=4, n_repeats=2)
    pd.testing.assert_frame_equal(alone.folds, contest.evaluations["4"].folds)


def test_every_binary_candidate_runs_and_the_planted_markers_win():
    X, y, planted = cohort(effect=1.2)
    X.iloc[::7, 20] = np.nan
    contest = compare(candidate_models(["age"]), X, y, n_folds=3, n_repeats=1)
    assert list(contest.everything) == [*candidate_models(None), PICKED]
    assert not any(result.n_failed for result in contest.everything.values())
    assert contest.picked.gain.estimate > 0.1
    assert contest.picked.model is contest.evaluations[contest.winner].model
    assert (contest.evaluations["Panel of 20"].selection[planted] == 1).all()


def test_every_cox_candidate_finds_a_planted_hazard():
    X, high_risk, _ = cohort(effect=2.0)
    time = np.random.default_rng(2).exponential(np.exp(-2.5 * high_risk))
    y = pd.DataFrame({"time": np.minimum(time, 1), "event": time < 1})
    models = candidate_models(["age"], survival=True)
    contest = compare(models, X, y, groups=np.arange(150) // 3, n_folds=3, n_repeats=1)
    assert len(contest.evaluations) == 3
    assert all(result.gain.estimate > 0.05 for result in contest.everything.values())
    assert contest.picked.has_risks


def test_cox_nets_are_picked_by_the_deviance_of_their_training_rows_alone():
    X, high_risk, _ = cohort(effect=0.5)
    y = pd.DataFrame({"time": np.random.default_rng(2).exponential(np.exp(-high_risk)), "event": 1})
    models, settings = candidate_models(["age"], survival=True), {"n_folds": 3, "n_repeats": 1}
    contest = compare(models, X, y, curves=False, challenges=False, **settings)

    def best_in(rows):
        fits = {name: clone(m).fit(X.iloc[rows], y.iloc[rows]) for name, m in models.items()}
        return min(fits, key=lambda name: fits[name].tuning_.least_deviance)

    assert contest.choices == [best_in(train) for train, _ in contest.picked.splits]
    assert contest.winner == best_in(slice(None))
    models["Cox ridge"].set_params(n_folds=3)  # other inner folds give other deviances
    assert not compare(models, X, y, challenges=False, **settings).by_deviance


def test_a_candidate_that_cannot_be_fitted_is_named_and_never_picked():
    X, y, _ = cohort()
    hopeless = {"Strict": SupervisedPCAClassifier(threshold=50)}
    contest = compare(hopeless | {"Plain": keeping(2)}, X, y, n_folds=3, n_repeats=1)
    assert "Only 0" in contest.unusable["Strict"]
    assert contest.picks.to_dict() == {"Plain": 1.0}
    with pytest.raises(InputError, match=r"No candidate could be fitted\. Strict: Only 0"):
        compare(hopeless, X, y)
