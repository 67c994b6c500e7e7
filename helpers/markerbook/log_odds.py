"""From log odds to probabilities, with NumPy alone: a saved model scores without scikit-learn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from markerbook.errors import InputError


def probability(log_odds: NDArray) -> NDArray:
    return np.exp(-np.logaddexp(0, -log_odds))


def class_probabilities(log_odds: NDArray) -> NDArray:
    """A column for the control and one for the case, each accurate however close to 0."""
    return np.column_stack([probability(-log_odds), probability(log_odds)])


def prevalence_shift(share: float, prevalence: float) -> float:
    """What Bayes' rule adds to a log odds when the share of cases becomes ``prevalence``."""
    if not 0 < prevalence < 1:
        raise InputError(
            f"prevalence must lie between 0 and 1, as 0.13 does for 13%, and is {prevalence:g}."
        )
    return float(np.log(prevalence / (1 - prevalence) * (1 - share) / share))


def at_prevalence(risk: Any, share: float, prevalence: float | None) -> Any:
    """Risks that hold at this ``share`` of cases, moved to ``prevalence`` if there is one."""
    if prevalence is None:
        return risk
    weighted = risk * np.exp(prevalence_shift(share, prevalence))
    return weighted / (weighted + 1 - risk)
