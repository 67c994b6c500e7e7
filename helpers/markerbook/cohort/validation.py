"""One test of a finished model, in people who had no part in making it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from markerbook.cohort.assembly import Cohort
from markerbook.cohort.modelling import suspects, usual_horizon
from markerbook.cohort.own_people import was_fitted_to
from markerbook.errors import InputError
from markerbook.evaluation.added_value import (
    added_value,
    discrimination,
    over_chance,
    regression,
    unchanged_gain,
    with_predictions,
)
from markerbook.evaluation.answer import Challenge
from markerbook.evaluation.fixed_risks import risk_measures, wald
from markerbook.evaluation.result import Evaluation
from markerbook.log_odds import at_prevalence, probability
from markerbook.metrics.binary import Estimate
from markerbook.metrics.follow_up import FollowUp
from markerbook.models.published import PUBLISHED
from markerbook.models.saved import LINEAR, LOG_HAZARD, LOG_ODDS, SavedModel
from markerbook.privacy import FEWEST_SHOWN
from markerbook.tables.features import match_columns


@dataclass(frozen=True)
class Validation:
    """``model`` is the unchanged model's AUC or C, and ``slope`` the coefficient of its score.

    ``added`` tests its markers' part of the score beside the covariates, and gives the answer.
    ``unchanged`` is the same with the model's own predictions, at the sample's share of cases.
    ``risks`` holds the measures of those risks by name; if there are none, ``no_risks`` says why.
    """

    cohort: Cohort
    model: Estimate
    slope: Estimate
    added: Evaluation
    unchanged: Evaluation
    risks: dict[str, Estimate]
    no_risks: str
    prevalence: float | None

    @property
    def n_samples(self) -> int:
        return len(self.cohort.y)

    @property
    def n_events(self) -> int:
        return int(self.cohort.event.sum())

    @property
    def left_out(self) -> dict[str, int]:
        return self.cohort.samples_left_out

    @property
    def gain(self) -> Estimate:
        return self.added.gain

    @property
    def challenge(self) -> Challenge:
        """All these tests as one, for the analysis that made the model."""
        answer, failed = self.added.answer, [c for c in self.added.challenges if not c.survived]
        doubt = failed[0].doubt if failed and self.gain.low > 0 else "no clear gain remains"
        return Challenge(
            "Second cohort",
            self.gain,
            "confounded" if answer == "confounded" else "not confirmed",
            f"in the second cohort, {doubt}",
            settled=not self.added.borderline,
            kept=answer == "yes",
        )


def validate(
    model: SavedModel,
    cohort: Cohort,
    *,
    horizon: float | None = None,
    prevalence: float | None = None,
    **folds: Any,
) -> Validation:
    """Test ``model`` in ``cohort``; ``folds`` are ``n_folds``, ``n_repeats`` and ``seed``.

    With ``prevalence``, the model is corrected to it if it can be, and the people are weighted.
    """
    check_prevalence(prevalence, cohort.roles.time)
    cohort = replace(cohort, made_the_model=cohort.made_the_model or was_fitted_to(model, cohort))
    if prevalence is not None and model.score == LOG_ODDS and model.known_share:
        model = model.at_prevalence(prevalence)
    score = model.scores_and_gaps(cohort.table)[0]
    is_named, horizon = horizon is not None, _horizon(model, cohort, horizon)
    risk, no_risks = _risks(model, cohort, score, horizon, is_named)
    added = added_value(
        marker_part(model).scores_and_gaps(cohort.table)[0],
        cohort.X[cohort.covariates],
        cohort.y,
        horizon=horizon,
        **suspects(cohort),
        **folds,
    )
    outcome = added.outcome
    own = discrimination(score, outcome)
    for challenge in _challenges(model, cohort, added, score, own):
        added = added.challenged(challenge)
    (slope,), (error,), _ = regression(score[:, None], cohort.y)
    error = np.nan if _only_ranks(model) else error
    in_sample = at_prevalence(risk, prevalence, outcome.event.mean()) if prevalence else risk
    unchanged = with_predictions(added, score, in_sample)
    measures = {} if no_risks else risk_measures(unchanged, prevalence)
    return Validation(
        cohort, own, wald(slope, error), added, unchanged, measures, no_risks, prevalence
    )


def check_prevalence(prevalence: float | None, time: str | None) -> None:
    """Refuse, before anything is fitted, a prevalence that cannot be used."""
    if prevalence is not None and time:
        raise InputError(
            "`prevalence` corrects a case-control sample. With `time`, the risks come from the "
            "cohort's own follow-up: leave `prevalence` out."
        )
    at_prevalence(0.5, 0.5, prevalence)


def marker_part(model: SavedModel) -> SavedModel:
    """The model with only the terms in which a marker has a part."""
    markers = set(model.markers)
    return structs.replace(model, terms=[t for t in model.terms if markers & set(t.features)])


def _horizon(model: SavedModel, cohort: Cohort, horizon: float | None) -> float | None:
    """By default the cohort's usual one or, for a few typed times, the last that it reaches."""
    usual, hazards = usual_horizon(cohort), model.hazards
    if horizon is not None or usual is None or hazards is None:
        return usual if horizon is None else horizon
    if hazards.entry is None and hazards.span[0] > 0:
        end = FollowUp.read(cohort.y).since_entry().time.max()
        return max((time for time, _ in hazards.event if time <= end), default=hazards.span[0])
    return min(usual, hazards.longest or hazards.span[1])


def _risks(
    model: SavedModel, cohort: Cohort, score: NDArray, horizon: float | None, is_named: bool
) -> tuple[NDArray, str]:
    """Each person's risk, or why the model gives none."""
    none = np.full(len(score), np.nan)
    if model.score == LOG_ODDS:
        if cohort.roles.time and not is_named:
            return none, "its probabilities name no time: set `horizon` to the one that they mean"
        return probability(score), ""
    if _only_ranks(model):
        return none, "its score only ranks people"
    if not cohort.roles.time:
        return none, "it needs `time`" if model.score == LOG_HAZARD else "it has no intercept"
    if model.hazards is None or horizon is None:
        return none, "it has no baseline survival"
    entry = cohort.y.get("entry") if model.hazards.entry else None
    risk = model.risks(cohort.table, horizon, entry)
    if cohort.event[~np.isnan(risk)].sum() < FEWEST_SHOWN:
        return none, "these people entered at times that its follow-up does not cover"
    return risk, ""


def _only_ranks(model: SavedModel) -> bool:
    """A typed model without an intercept is still on the scale of log odds or log hazards."""
    return model.score == LINEAR and model.method != PUBLISHED


def _challenges(
    model: SavedModel, cohort: Cohort, added: Evaluation, score: NDArray, own: Estimate
) -> list[Challenge]:
    """That the markers can add is not enough: the model itself must work, in new people."""
    found = []
    if not model.markers:
        doubt = "the model has no term beyond the covariates"
        return [Challenge("A marker in the model", added.gain, "not shown", doubt, kept=False)]
    if cohort.covariates and set(cohort.roles.covariates) <= set(_columns(model, cohort)):
        found.append(unchanged_gain(added, score))
    if cohort.covariates and not own.low > 0.5:
        doubt = "the model does no better than chance"
        found.append(
            Challenge("The model against chance", over_chance(own), "not confirmed", doubt)
        )
    if cohort.made_the_model:
        doubt = "these seem to be the very people to whom the model was fitted"
        found.append(Challenge("New people", added.gain, "not confirmed", doubt, kept=False))
    return found


def _columns(model: SavedModel, cohort: Cohort) -> list[str]:
    own = (feature.column for feature in model.preprocessing.values())
    return list(match_columns(own, cohort.table.frame.columns).values())
