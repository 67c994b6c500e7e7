"""What a finished model's markers add to the covariates, in people whom it has never seen.

The model's own covariates would make an unfair baseline: if its training sample was matched on
age, any marker of age would seem to help here. So the baseline is learned in these people.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.evaluation.answer import Challenge, is_settled
from markerbook.evaluation.evaluate import evaluate
from markerbook.evaluation.outcomes import Outcome, read_outcome
from markerbook.evaluation.result import Evaluation
from markerbook.evaluation.trial import mean_of
from markerbook.methods.base import LinearScore
from markerbook.methods.cox.unpenalised import fit_cox
from markerbook.methods.logistic.unpenalised import fit_logistic
from markerbook.metrics.binary import Estimate
from markerbook.metrics.concordance import concordance
from markerbook.metrics.follow_up import FollowUp, is_time_to_event

SCORE = "the markers' score"


def regression(values: NDArray, y: Any) -> tuple[NDArray, NDArray, float]:
    """A logistic or Cox model's coefficients, their errors (NaN if it diverges) and intercept."""
    if not is_time_to_event(y):
        logistic = fit_logistic(values, np.asarray(y))
        return logistic.coef, np.sqrt(np.diag(logistic.covariance)[1:]), logistic.intercept
    seen = FollowUp.read(y)
    cox = fit_cox(values, seen.time, seen.event, entry=seen.entry)
    return cox.coef.to_numpy(), np.where(cox.converged, cox.standard_error, np.nan), 0.0


class ScoreBesideCovariates(LinearScore):
    """A regression on the covariates and ``SCORE``, which may not be turned around."""

    def __init__(self, covariates: Sequence[Any] = ()) -> None:
        self.covariates = covariates

    def fit(self, X: Any, y: Any) -> Self:
        values, is_score = self._learn_columns(X, y), self.columns_ == SCORE
        self.coef_, _, self.intercept_ = regression(values, y)
        if (weight := self.coef_[is_score].item()) < 0:
            # Only what the covariates do not explain of the score changes its sign.
            centred = values - values.mean(axis=0)
            explained = np.linalg.lstsq(centred[:, ~is_score], centred[:, is_score])[0].ravel()
            self.coef_ = self.coef_.copy()
            self.coef_[~is_score] += 2 * weight * explained
            self.coef_[is_score] = -weight
        return self

    def predict(self, X: Any) -> NDArray:
        return self.linear_score(X)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class OverChance(Evaluation):
    """Without covariates nothing is fitted, so the whole cohort's ``own`` interval serves."""

    own: Estimate

    @property
    def held_out(self) -> Estimate:
        return self.own

    @property
    def gain(self) -> Estimate:
        return over_chance(self.own)

    @property
    def borderline(self) -> bool:
        return self.gain.low > 0 and not all(each.settled for each in self.challenges)


def over_chance(own: Estimate) -> Estimate:
    return Estimate(own.estimate - 0.5, own.standard_error, own.low - 0.5, own.high - 0.5)


def discrimination(score: NDArray, outcome: Outcome) -> Estimate:
    """With cases first and controls censored after them, Harrell's C is the AUC."""
    order = 1.0 - outcome.event if outcome.time is None else outcome.time
    return concordance(order, outcome.event, score, entry=outcome.entry)


def added_value(
    marker_score: NDArray, covariates: pd.DataFrame, y: Any, n_folds: int = 5, **options: Any
) -> Evaluation:
    """Only the score's weight and the covariates' are fitted; ``options`` are ``evaluate``'s."""
    names, outcome = covariates.columns.tolist(), read_outcome(y)
    kinds = [outcome.event] if outcome.time is not None else [outcome.event, ~outcome.event]
    n_folds = min(n_folds, *(int(kind.sum()) for kind in kinds))
    X = covariates.assign(**{SCORE: marker_score})
    result = evaluate(ScoreBesideCovariates(names), X, y, names, n_folds=n_folds, **options)
    if names:
        return result
    parts = {field.name: getattr(result, field.name) for field in fields(result)}
    return OverChance(**parts, own=discrimination(marker_score, outcome))


def unchanged_gain(result: Evaluation, score: NDArray) -> Challenge:
    """The whole model, with nothing refitted, against the same baseline on the same folds."""
    own = [result.outcome.discrimination(test, score[test]) for _, test in result.splits]
    gains = own - result.folds["baseline"]
    doubt = "the model as it stands is not clearly better than the covariates alone"
    gain, settled = mean_of(gains, result.folds), is_settled(gains, result.folds)
    return Challenge("The model unchanged", gain, "not confirmed", doubt, settled)


def with_predictions(result: Evaluation, score: NDArray, risk: NDArray) -> Evaluation:
    """The model's own predictions beside the baseline's held-out ones, for tables and figures.

    If some people have a risk, those who have none are left out.
    """
    first = result.predictions[result.predictions["repeat"] == 0]
    first = first.assign(score=score[first["row"]], risk=risk[first["row"]])
    return replace(
        result, predictions=first if np.isnan(risk).all() else first.dropna(subset="risk")
    )
