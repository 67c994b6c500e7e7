"""A risk score as a saved model, which takes the concentrations as they were measured."""

from typing import Any, Self

import numpy as np
import pandas as pd

from markerbook.methods.base import LinearScore
from markerbook.methods.cox.absolute_risk import AbsoluteRiskMixin
from markerbook.methods.cox.unpenalised import fit_cox
from markerbook.methods.solvers.risk_sets import Ties
from markerbook.models.conversion import export
from markerbook.models.saved import SavedModel
from markerbook.privacy import lower_bound
from markerbook.studies.machado2022.concentrations import Zeros, without_zeros
from markerbook.tables.features import Feature


class RiskScore(AbsoluteRiskMixin, LinearScore):
    """A Cox model of one weighted sum of age and markers. ``weights`` are per unit of ``X``."""

    covariates = ("age",)

    def __init__(self, weights: dict[str, float], ties: Ties = "breslow") -> None:
        self.weights = weights
        self.ties = ties

    def fit(self, X: pd.DataFrame, y: pd.DataFrame) -> Self:
        values, weights = self._learn_columns(X, y), np.array([self.weights[c] for c in X])
        slope = fit_cox((values @ weights)[:, None], y["time"], y["event"], self.ties).coef.item()
        self.coef_ = slope * weights
        self.intercept_ = -float(values.mean(axis=0) @ self.coef_)
        self._learn_risks(X, y)
        return self

    def predict(self, X: Any) -> Any:
        return self.linear_score(X)


def saved_score(
    weights: pd.Series,
    concentrations: pd.DataFrame,
    people: pd.DataFrame,
    *,
    log: bool,
    zeros: Zeros,
    ties: Ties,
    age_column: str,
    provenance: dict[str, Any],
) -> SavedModel:
    """``weights`` are per year of age and per SD of a marker. Death competes, if it is known."""
    weights = weights.dropna()
    measured = concentrations[weights.index.drop("age")]
    values, features = measured, {name: Feature(name) for name in measured}
    if log:
        floors = lower_bound(values := without_zeros(measured, zeros))
        features = {name: Feature(name, lowest=float(floors[name]), log2=True) for name in measured}
        values = np.log2(values)
    per_unit = weights / values.std().reindex(weights.index, fill_value=1.0)
    y = people[["time", "event"]]
    if "died" in people:
        y = y.assign(competing=(people.died == 1) & (people.event == 0))
    return export(
        RiskScore(per_unit.to_dict(), ties).fit(values.assign(age=people.age), y),
        features=features | {"age": Feature(age_column)},
        training=measured.assign(**{age_column: people.age}),
        provenance={**provenance, "time": "years", "samples": len(y), "events": int(y.event.sum())},
    )
