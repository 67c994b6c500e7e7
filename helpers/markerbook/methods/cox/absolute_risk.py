"""What a Cox model needs to give risks: baseline hazards, and a model of the competing event."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from markerbook.errors import InputError
from markerbook.inputs import check_same_rows, covariate_mask
from markerbook.methods.cox.hazards import BaselineHazards, checked_entries
from markerbook.methods.solvers.additive import FLAT, RARE, RARE_ERROR, posterior_mode
from markerbook.methods.solvers.risk_sets import Ties, risk_sets
from markerbook.metrics.follow_up import FollowUp

# Up to this many markers, each may depart from the panel's weights in the competing event's model.
MOST_MARKERS = 30
# The prior variance of those departures together, on the log hazard.
_DEPARTURE_VARIANCE = 0.25


@dataclass(frozen=True, eq=False)
class RiskModel:
    """Cause-specific Cox models. The competing one scores ``values @ coef + intercept``."""

    hazards: BaselineHazards
    coef: NDArray | None = None
    intercept: float = 0.0

    @classmethod
    def fit(
        cls,
        follow_up: FollowUp,
        score: NDArray,
        values: NDArray,
        shrunk: NDArray | bool = False,
        ties: Ties = "breslow",
    ) -> "RiskModel":
        """``score`` is the event's, and ``values`` the competing event's terms, some ``shrunk``."""
        other = follow_up.of_competing()
        if not other.event.any():
            return cls(BaselineHazards.of(follow_up, score[None], ties))
        coef = _competing_coef(other, values, np.broadcast_to(shrunk, values.shape[1]), ties)
        intercept = -float(values.mean(axis=0) @ coef)
        scores = np.array([score, values @ coef + intercept])
        return cls(BaselineHazards.of(follow_up, scores, ties), coef, intercept)

    def risks(
        self, score: NDArray, values: NDArray, horizon: float, entry: NDArray | None = None
    ) -> NDArray:
        other = [] if self.coef is None else [values @ self.coef + self.intercept]
        return self.hazards.risks(np.array([score, *other]), horizon, entry)


class AbsoluteRiskMixin:
    """Gives risks to a ``LinearScore`` of the log hazard, whose ``fit`` calls ``_learn_risks``.

    The competing event's model has the covariates and the panel's score, so it needs no further
    marker. In a small panel each marker also gets a shrunken weight of its own, and in an
    ``ordinary``, unpenalised model a free one. ``competing_coef_`` is None without such events.
    """

    hazards_: BaselineHazards
    competing_coef_: NDArray | None

    def _learn_risks(
        self: Any, X: Any, y: Any, ordinary: bool = False, groups: ArrayLike | None = None
    ) -> None:
        follow_up, score = FollowUp.read(y), self.linear_score(X)
        self._ordinary, self.groups_ = ordinary, groups
        terms, shrunk = np.empty((len(score), 0)), np.empty(0, bool)
        if follow_up.of_competing().event.any():
            clinical = covariate_mask(self.columns_, self.covariates_)
            markers = ~clinical & (self.coef_ != 0)
            own = clinical | markers & (ordinary or markers.sum() <= MOST_MARKERS)
            terms, shrunk = self._values_of(X, own), markers[own] & (not ordinary)
            panel = np.where(markers & (not ordinary), self.coef_, 0)
            terms = np.column_stack([terms, self._values_of(X, panel != 0) @ panel[panel != 0]])
            shrunk = np.append(shrunk, False)
        model = RiskModel.fit(follow_up, score, terms, shrunk, getattr(self, "ties", "breslow"))
        self.hazards_, self.competing_intercept_ = model.hazards, model.intercept
        self.competing_coef_ = None
        if model.coef is not None:
            self.competing_coef_ = model.coef[-1] * panel
            self.competing_coef_[own] += model.coef[:-1]

    def _relearn_risks(self: Any, X: Any) -> None:
        """For the same people, once ``coef_`` has changed."""
        self._learn_risks(X, self.hazards_.follow_up, self._ordinary, self.groups_)

    def predict_risk(self: Any, X: Any, horizon: float, entry: ArrayLike | None = None) -> NDArray:
        """Each sample's chance of the event within ``horizon``, before any competing event.

        A model fitted with delayed entry needs each sample's ``entry``, from which the horizon
        runs. The risk is NaN if that stretch leaves the times that the training data cover.
        """
        scores, seen = self._cause_scores(X), self.hazards_.follow_up
        check_same_rows(X, entry)
        entries = checked_entries(entry, seen.entry is not None, scores.shape[1])
        if not 0 < horizon <= (longest := seen.since_entry().time.max()):
            raise InputError(
                f"The horizon must be above 0 and within the follow-up, which ends at {longest:g}."
            )
        risks = self.hazards_.risks(scores, horizon, entries)
        if entries is not None:
            covered = pd.Series(entries).between(seen.entry.min(), seen.time.max() - horizon)
            risks[~covered] = np.nan
        return risks

    def _cause_scores(self: Any, X: Any) -> NDArray:
        scores, coef = [self.linear_score(X)], self.competing_coef_
        if coef is not None:
            used = coef != 0
            scores.append(self._values_of(X, used) @ coef[used] + self.competing_intercept_)
        return np.array(scores)


def _competing_coef(other: FollowUp, values: NDArray, shrunk: NDArray, ties: Ties) -> NDArray:
    """A term that the events cannot estimate, such as a level without any, is shrunk too."""
    coef, low, high = np.zeros(values.shape[1]), values.min(axis=0), values.max(axis=0)
    if not (varies := low < high).any():
        return coef
    is_binary = ((values == low) | (values == high)).all(axis=0)
    scale = np.where(is_binary, high - low, values.std(axis=0))[varies]
    terms = np.ascontiguousarray((values - values.mean(axis=0)).T[varies] / scale[:, None])
    precision = np.where(shrunk, shrunk.sum() / _DEPARTURE_VARIANCE, FLAT)[varies]
    likelihood_at = risk_sets(other, ties).at
    found, _, covariance = posterior_mode(terms, precision, likelihood_at)
    if (unsure := covariance.diagonal() > RARE_ERROR**2).any():
        found = posterior_mode(terms, np.where(unsure, RARE, precision), likelihood_at)[0]
    coef[varies] = found / scale
    return coef
