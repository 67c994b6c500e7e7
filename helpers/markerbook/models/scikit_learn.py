"""A linear classifier of scikit-learn, under the names that markerbook's own estimators use."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC, NuSVC

from markerbook.errors import InputError


def input_columns(step: Any) -> pd.Index:
    return pd.Index(getattr(step, "feature_names_in_", range(getattr(step, "n_features_in_", 0))))


def linear_view(model: Any, case_share: float | None) -> Any:
    """``case_share`` is that of the training rows, which scikit-learn seldom keeps."""
    name = type(model).__name__
    if not all(hasattr(model, part) for part in ("coef_", "intercept_", "classes_")):
        raise InputError(
            f"This {name} cannot be saved. Only a fitted markerbook estimator can, or a fitted "
            "linear classifier of scikit-learn, such as LogisticRegression."
        )
    if len(model.classes_) != 2:
        raise InputError(
            f"This {name} has {len(model.classes_)} classes and cannot be saved: markerbook "
            "compares two groups, and several classes are out of its scope."
        )
    coef = np.ravel(model.coef_.toarray() if issparse(model.coef_) else model.coef_)
    view = SimpleNamespace(
        columns_=input_columns(model),
        coef_=coef,
        intercept_=np.ravel(model.intercept_)[0],
        classes_=model.classes_,
        cutoff_=0.0,
        clinical_=None,
        covariates_=[],
        case_share_=_weighted_share(model, case_share),
        get_params=model.get_params,
    )
    # Platt's scaling and the modified Huber loss give probabilities that are not the score's.
    is_huber = isinstance(model, SGDClassifier) and model.loss == "modified_huber"
    if hasattr(model, "predict_proba") and not (is_huber or isinstance(model, SVC | NuSVC)):
        view.predict_proba = model.predict_proba
    return view


def _weighted_share(model: Any, share: float | None) -> float | None:
    """The share of cases at which the probabilities hold: priors and class weights move it."""
    if hasattr(model, "priors_"):
        return float(model.priors_[1])
    weights = getattr(model, "class_weight", None)
    if weights == "balanced":
        return 0.5
    if not weights or share is None:
        return share
    control, case = (weights.get(label, 1.0) for label in model.classes_)
    return case * share / (case * share + control * (1 - share))
