"""scikit-learn's own checks. The departures are deliberate, and listed in the Python reference."""

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from markerbook import (
    CALFClassifier,
    CoxElasticNet,
    LogisticElasticNet,
    LogisticPanel,
    PairSignatureClassifier,
    SupervisedPCAClassifier,
)
from markerbook.methods import AdjustedCALFClassifier, LogisticModel

FOR_ALL = {"check_dtype_object": "Text in X is an InputError, not a TypeError"}
FOR_CLASSIFIERS = {
    "check_classifiers_train": "predict compares the score with cutoff_, not with 0",
    "check_classifiers_classes": "Text labels are refused: they do not say which is the case",
    "check_supervised_y_2d": "A column vector as y is refused, not flattened with a warning",
}


class CoxOnPlainTargets(CoxElasticNet):
    """The checks know no follow-up tables, so their targets become times."""

    def fit(self, X, y):
        return super().fit(X, follow_up(y))

    def score(self, X, y):
        return super().score(X, follow_up(y))


def follow_up(y):
    if y is None:
        return None
    time = np.unique(np.asarray(y), return_inverse=True)[1] + 1
    return {"time": time, "event": np.ones(len(time))}


# The checks' tiny, cleanly separated samples rightly draw these two warnings.
@pytest.mark.filterwarnings("ignore:The predictors separate", "ignore:No pair is reversed")
@parametrize_with_checks(
    [
        AdjustedCALFClassifier(),
        CALFClassifier(),
        CoxOnPlainTargets(penalty=[0.1, 0.01], n_folds=2),
        LogisticElasticNet(n_folds=2),
        LogisticModel(),
        LogisticPanel(2),
        PairSignatureClassifier(n_folds=2, C_grid=[1]),
        SupervisedPCAClassifier(0, 1),
    ],
    expected_failed_checks=lambda model: (
        FOR_ALL if isinstance(model, CoxElasticNet) else FOR_ALL | FOR_CLASSIFIERS
    ),
)
def test_scikit_learn_check(estimator, check, monkeypatch):
    # Many checks label their classes 1 and 2. That is refused; all else in them is tested.
    monkeypatch.setattr("markerbook.inputs.EITHER_WAY", None)
    check(estimator)
