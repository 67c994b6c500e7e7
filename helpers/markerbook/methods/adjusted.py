"""Fitting a model with markers so that it has all that the clinical model has."""

from collections.abc import Callable
from functools import reduce, wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from markerbook.inputs import as_table, binary_outcome, column_names
from markerbook.methods.clinical import ClinicalModel, likelihood_of
from markerbook.methods.solvers.additive import FLAT, RARE, posterior_mode
from markerbook.metrics.binary import youden_cutoff

Fit = TypeVar("Fit", bound=Callable[..., Any])


def fit_beside(
    model: Any, clinical: ClinicalModel, X: Any, y: Any, *arguments: Any, **named: Any
) -> Any:
    """Fit ``model`` to what ``clinical`` makes of ``X``. The result takes ``X`` as it was.

    markerbook's estimators keep ``clinical`` as ``clinical_``; others get it as a first step.
    """
    if not clinical.changes_columns and not clinical.rare_:
        return model.fit(X, y, *arguments, **named)
    X = pd.DataFrame(as_table(X))
    table = clinical.transform(X)
    declared = {
        key: names
        for key, names in model.get_params().items()
        if setting_of(key) == "covariates" and names is not None and set(names) <= set(X.columns)
    }
    # A pipeline that picks its own columns may never pass the new ones on.
    used = (
        declared
        if clinical.keep_text
        else {k: clinical.columns_for(v) for k, v in declared.items()}
    )
    rare = [name for name in clinical.rare_ if any(name in names for names in used.values())]
    without_rare = table.copy() if rare else table
    without_rare[rare] = 0.0
    model.set_params(**used).fit(without_rare, y, *arguments, **named)
    if rare:
        _add_rare_levels(model, table, without_rare, rare, y)
    if hasattr(model, "clinical_"):
        model.clinical_ = clinical
        return model.set_params(**declared)
    if not clinical.changes_columns:
        return model
    steps = model.steps if isinstance(model, Pipeline) else [("model", model)]
    return Pipeline([("clinical_model", clinical), *steps])


def with_text_covariates(fit: Fit) -> Fit:
    """Lets an estimator's ``fit`` take covariates that are text."""

    @wraps(fit)
    def coded_first(self: Any, X: Any, y: Any, *arguments: Any, **named: Any) -> Any:
        table, names = as_table(X), [] if self.covariates is None else self.covariates
        columns = column_names(table) if isinstance(table, pd.DataFrame) else ()
        if all(table[name].dtype.kind in "biuf" for name in names if name in columns):
            return fit(self, X, y, *arguments, **named)
        clinical = ClinicalModel(list(names), curves=False).fit(X, y)
        if not clinical.levels_:
            return fit(self, X, y, *arguments, **named)
        return fit_beside(self, clinical, X, y, *arguments, **named)

    return cast(Fit, coded_first)


def setting_of(key: str) -> str:
    """A parameter's own name, without those of the steps that hold it."""
    return key.rpartition("__")[2]


def steps_of(model: Any) -> list[Any]:
    """The transformers that a sample passes through, then the estimator that scores it."""
    model = getattr(model, "best_estimator_", model)
    if not isinstance(model, Pipeline):
        return [model]
    used = [step for _, step in model.steps if step not in (None, "passthrough")]
    return [part for step in used for part in steps_of(step)]


def _add_rare_levels(
    model: Any, table: pd.DataFrame, without_rare: pd.DataFrame, rare: list[Any], y: Any
) -> None:
    """Left unpenalised, these would run to infinity. So they join last, under their prior."""
    *before, last = steps_of(model)
    if not hasattr(last, "_set_effects"):
        return
    score = model.decision_function if hasattr(last, "classes_") else model.predict
    offset, likelihood_at = score(without_rare), likelihood_of(y)
    values: NDArray = np.nan_to_num(table[rare].to_numpy(float))
    spans = np.maximum(np.ptp(values, axis=0), 1e-300)
    coef, *_ = posterior_mode(
        np.vstack([np.ones(len(values)), (values / spans).T]),
        np.array([FLAT, *[RARE] * len(rare)]),
        lambda eta: likelihood_at(eta + offset),
    )
    last._set_effects(pd.Series(coef[1:] / spans, rare), coef[0])
    if hasattr(last, "_relearn_risks"):
        last._relearn_risks(reduce(lambda X, step: step.transform(X), before, table))
    if hasattr(last, "cutoff_"):
        last.cutoff_ = youden_cutoff(binary_outcome(y)[1], score(table))
