"""Validation and penalised logistic models.

``evaluate`` runs without curves or challenges, which its peer lacks.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer, recall_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Comparison, Timing, measure
from markerbook import LogisticElasticNet, evaluate
from markerbook.datasets.simulated.markers import simulate_markers
from markerbook.evaluation.splits import child_seeds
from markerbook.methods.folds import stratified_folds

COVARIATES = ["age", "male"]
GLMNET_SCRIPT = Path(__file__).with_name("logistic_glmnet.R")


def cohort(n: int, p: int, cases: float = 0.4) -> tuple[pd.DataFrame, pd.Series]:
    rng = np.random.default_rng(0)
    y = pd.Series(rng.permutation(n) < cases * n).astype(int)
    markers = simulate_markers(y, p, planted={1: 15}, effect=0.4, undetected=0.2).expression
    clinical = pd.DataFrame({"age": rng.normal(70 + 5 * y, 8), "male": rng.integers(2, size=n)})
    return clinical.join(markers), y


def gains_by_sklearn(model: Any, X: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """What one would write: model and baseline on the same folds, and the apparent AUC."""
    folds = [split for seed in child_seeds(0, 5) for split in stratified_folds(y, 5, seed)]
    unpenalised = {"alpha": 0} if hasattr(LogisticRegression(), "alpha") else {"C": np.inf}
    clinical = LogisticRegression(**unpenalised, solver="newton-cholesky")
    scoring = {
        "auc": "roc_auc",
        "sensitivity": "recall",
        "specificity": make_scorer(recall_score, pos_label=0),
    }
    # On arrays, where it is fastest.
    X, y, covariates = np.ascontiguousarray(X), y.to_numpy(), X[COVARIATES].to_numpy()
    scores = cross_validate(model, X, y, cv=folds, scoring=scoring)
    baseline = cross_validate(clinical, covariates, y, cv=folds, scoring="roc_auc")
    roc_auc_score(y, clone(model).fit(X, y).decision_function(X))
    return scores["test_auc"] - baseline["test_score"]


def engine_comparison(label: str, X: pd.DataFrame, y: pd.Series) -> Comparison:
    model = make_pipeline(StandardScaler(), SelectKBest(k=10), LogisticRegression())
    plain = {"curves": False, "challenges": False, "n_repeats": 5}
    ours, result = measure(lambda: evaluate(model, X, y, COVARIATES, **plain, jobs=1), repeats=2)
    peer, gains = measure(lambda: gains_by_sklearn(model, X, y), repeats=2)
    np.testing.assert_allclose(result.folds["gain"], gains, atol=2e-3)
    feature = "evaluate, 5 x 5 folds of one scikit-learn pipeline"
    return Comparison(feature, label, ours, "scikit-learn cross_validate", peer, target=2)


def cv_glmnet(X: pd.DataFrame, y: pd.Series, model: LogisticElasticNet) -> dict[str, Any] | None:
    """cv.glmnet on our folds and our penalties; None if it is not installed."""
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    if not rscript:
        return None
    fold = np.empty(len(y), int)
    for number, (_, test) in enumerate(
        StratifiedKFold(5, shuffle=True, random_state=0).split(X, y)
    ):
        fold[test] = number + 1
    settings = {"y": y, "fold": fold, "lambda": model.tuning_.index, "alpha": [model.l1_ratio]}
    settings["factor"] = 1 - X.columns.isin(COVARIATES)
    with tempfile.TemporaryDirectory() as folder:
        X.to_numpy(float).tofile(Path(folder, "x.bin"))
        plain = {name: np.asarray(values).tolist() for name, values in settings.items()}
        Path(folder, "settings.json").write_text(json.dumps(plain))
        run = subprocess.run([rscript, GLMNET_SCRIPT, folder], capture_output=True, check=True)
    return json.loads(run.stdout) if run.stdout else None


def tuning_comparison(name: str, ratio: float, label: str, X: Any, y: Any) -> Comparison:
    ours, model = measure(lambda: LogisticElasticNet(ratio, None, COVARIATES).fit(X, y))
    peer = cv_glmnet(X, y, model)
    if peer:
        np.testing.assert_allclose(model.tuning_.min(), min(peer["deviance"]), rtol=0.01)
    timing = Timing(peer["seconds"]) if peer else None
    return Comparison(f"Logistic {name}, tuned in 5 folds", label, ours, "R cv.glmnet", timing, 2)


def comparisons() -> Iterator[Comparison]:
    yield engine_comparison("70 x 140", *cohort(70, 140))
    yield engine_comparison("500 x 3,000", *cohort(500, 3000))

    inputs = {
        "1,300 x 2,562": cohort(1300, 2562),
        "10,000 x 200, 2% cases": cohort(10_000, 200, cases=0.02),
        "200 x 25,000": cohort(200, 25_000),
    }
    for label, (X, y) in inputs.items():
        for name, ratio in (("lasso", 1.0), ("ridge", 0.0)):
            yield tuning_comparison(name, ratio, label, X, y)
