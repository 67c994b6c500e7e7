"""How Zhou et al. (2021) validate a pair signature, with a clinical-only model added.

Pairs are chosen once on the training set. Its cross-validation then reuses them, and so is
optimistic; only the test set is new to the pairs. ``refitted_fold_auc`` is the leak-free version.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.svm import SVC

from markerbook.methods.folds import Split, stratified_folds
from markerbook.methods.logistic.unpenalised import LogisticModel
from markerbook.methods.pairs.ridge import RidgeLogistic, best_C
from markerbook.methods.pairs.signature import NoReversedPairsWarning, PairSignatureClassifier
from markerbook.metrics.binary import auc, classification_rates

SVM_GRID = [
    {"kernel": ["linear"], "C": [0.01, 0.1, 1.0]},
    {"kernel": ["rbf"], "C": [1.0, 10.0, 100.0], "gamma": [0.001, 0.01, 0.1]},
]
# Each model's learner and inputs.
MODELS = {
    "DLB1": ("SVM", "pairs"),
    "DLB2": ("logistic", "pairs"),
    "DLB3": ("SVM", "pairs and clinical"),
    "DLB4": ("logistic", "pairs and clinical"),
    "Clinical only": ("unpenalised logistic", "clinical"),
}


@dataclass(frozen=True)
class ProtocolRun:
    """One split's fitted selector, each model's chosen settings, and its scores.

    ``scores`` has a row per model and sample: model, part ("fold 1", ..., "test"), y and score.
    """

    selector: PairSignatureClassifier
    settings: dict[str, dict[str, Any]]
    scores: pd.DataFrame

    def performance(self) -> pd.DataFrame:
        """Percentages by part and model. The part "cv" is the mean of the folds."""
        groups = self.scores.groupby(["part", "model"], sort=False)
        rows = {key: performance_of(group["y"], group["score"]) for key, group in groups}
        table = pd.DataFrame(rows).T.rename_axis(["part", "model"])
        folds = table.drop("test", level="part").groupby("model", sort=False).mean()
        return pd.concat([pd.concat({"cv": folds}, names=["part"]), table])

    def aucs(self) -> dict[str, float]:
        """Every AUC as a share, under keys such as "test DLB4", and the number of pairs."""
        percent = self.performance()["AUC"]
        shares = {f"{part} {model}": value / 100 for (part, model), value in percent.items()}
        return {**shares, "pairs": len(self.selector.pairs_)}


def performance_of(y: pd.Series, score: pd.Series) -> dict[str, float]:
    """The paper's measures in per cent, calling a case above 0. F1 is weighted by class size."""
    called = (score > 0).astype(int)
    f1 = f1_score(y, called, average="weighted", zero_division=0)
    shares = {**classification_rates(y, called), "F1": f1, "AUC": auc(y, score)}
    order = ["sensitivity", "specificity", "F1", "accuracy", "AUC"]
    return {name: 100 * shares[name] for name in order}


def holdout_split(y: pd.Series, seed: int, case_code: int = 1, test_share: float = 0.2) -> Split:
    """scikit-learn's stratified split, which differs with the code (1 or 0) given to the cases."""
    training, test = train_test_split(
        np.arange(len(y)), test_size=test_share, stratify=y == case_code, random_state=seed
    )
    return training, test


def other_seeds(seed: int, count: int) -> list[int]:
    """The first ``count`` seeds from 0 up, leaving out the paper's."""
    return [other for other in range(count + 1) if other != seed][:count]


def run_protocol(
    selector: PairSignatureClassifier, X: pd.DataFrame, y: pd.Series, split: Split
) -> ProtocolRun:
    """Choose pairs on the training rows; tune, cross-validate and test each of ``MODELS``."""
    training = split[0]
    fitted = _fit(selector, X, y, training)
    signature, labels = fitted.signature(X), y.to_numpy()
    pairs, clinical = np.hsplit(signature.to_numpy(), [len(fitted.pairs_)])
    inputs = {
        "pairs": pairs if pairs.size else np.zeros((len(X), 1)),
        "clinical": clinical,
        "pairs and clinical": signature.to_numpy(),
    }
    folds = _folds(selector, y, training)
    parts = {f"fold {number}": fold for number, fold in enumerate(folds, 1)} | {"test": split}

    settings, scores = {}, []
    for name, (learner, columns) in MODELS.items():
        features = inputs[columns]
        model, settings[name] = _tuned(learner, features, labels, folds, selector.C_grid)
        for part, (seen, new) in parts.items():
            score = model.fit(features[seen], labels[seen]).decision_function(features[new])
            # Rounded, so that samples with one pattern tie exactly.
            row = {"model": name, "part": part, "y": labels[new], "score": score.round(10)}
            scores.append(pd.DataFrame(row))
    return ProtocolRun(fitted, settings, pd.concat(scores, ignore_index=True))


def refitted_fold_auc(
    selector: PairSignatureClassifier, X: pd.DataFrame, y: pd.Series, split: Split, fold: int
) -> float:
    """The AUC on one of the protocol's folds (from 1), with the pairs chosen without it."""
    seen, new = _folds(selector, y, split[0])[fold - 1]
    return auc(y.iloc[new], _fit(selector, X, y, seen).decision_function(X.iloc[new]))


def _tuned(
    learner: str, features: NDArray, labels: NDArray, folds: list[Split], C_grid: Sequence[float]
) -> tuple[Any, dict[str, Any]]:
    """An unfitted model with the settings of best accuracy in these folds, and those settings."""
    if learner == "unpenalised logistic":
        return LogisticModel(), {}
    if learner == "logistic":
        C = best_C(features, labels, folds, C_grid, "accuracy")
        return RidgeLogistic(C), {"C": C}
    search = GridSearchCV(SVC(), SVM_GRID, cv=folds, refit=False, error_score="raise")
    best = search.fit(features, labels).best_params_
    return SVC(**best), best


def _folds(selector: PairSignatureClassifier, y: pd.Series, training: NDArray) -> list[Split]:
    folds = stratified_folds(y.to_numpy()[training], selector.n_folds, None, shuffle=False)
    return [(training[seen], training[new]) for seen, new in folds]


def _fit(
    selector: PairSignatureClassifier, X: pd.DataFrame, y: pd.Series, rows: NDArray
) -> PairSignatureClassifier:
    # Finding no pair is a result like any other here: ``pairs_`` is then empty.
    with warnings.catch_warnings(action="ignore", category=NoReversedPairsWarning):
        return clone(selector).fit(X.iloc[rows], y.iloc[rows])
