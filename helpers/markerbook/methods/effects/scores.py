"""Each sample's part in a model's score, and what repeated samples do to its variance."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import chdtrc

from markerbook.metrics.follow_up import FollowUp, is_time_to_event


class AtRisk:
    """Sums over the risk sets of a Cox model with the predictor ``eta``, by Breslow's rule.

    A ``weight`` has a value per event time. With it, a column stands for its product with that.
    """

    def __init__(self, follow_up: FollowUp, eta: NDArray) -> None:
        time, entry, n = follow_up.time, follow_up.entry, len(follow_up)
        self._event, self._hazard = follow_up.event, np.exp(eta - eta.max())[:, None]
        times, self.events = np.unique(time[self._event], return_counts=True)
        first = np.zeros(n, int) if entry is None else times.searchsorted(entry, "right")
        beyond = times.searchsorted(time, "right")
        self._own = beyond[self._event] - 1
        cells = np.append(beyond, first), np.tile(np.arange(n), 2)
        self._spans = sparse.csr_array((np.repeat([1.0, -1.0], n), cells), (len(times) + 1, n))
        self._totals = self.over_people(self._hazard)

    def over_people(self, values: NDArray) -> NDArray:
        """At each event time, the sum over those at risk."""
        return (self._spans @ values)[:0:-1].cumsum(axis=0)[::-1]

    def parts(self, values: NDArray, weight: Any = 1.0) -> NDArray:
        """The score residuals."""
        means, weights = self._means(values), np.broadcast_to(weight, len(self.events))[:, None]
        parts = self._expected(weights * means) - values * self._expected(weights)
        parts[self._event] += weights[self._own] * (values[self._event] - means[self._own])
        return parts

    def information(self, values: NDArray, weight: Any = 1.0) -> NDArray:
        means, weights = self._means(values), np.broadcast_to(weight, len(self.events))[:, None]
        at_events = means.T * self.events @ (weights * means)
        return values.T @ (values * self._expected(weights)) - at_events

    def _means(self, values: NDArray) -> NDArray:
        return self.over_people(self._hazard * values) / self._totals

    def _expected(self, values: NDArray) -> NDArray:
        """For each person, the sum of ``values`` times their hazard, over their times at risk."""
        sums = np.cumsum(values * self.events[:, None] / self._totals, axis=0)
        return self._hazard * (self._spans.T @ np.pad(sums, ((1, 0), (0, 0))))


def score_parts(values: NDArray, y: Any, eta: NDArray, likelihood: Any) -> NDArray:
    """Samples by columns: what each adds to the slope of the ``likelihood`` at ``eta``."""
    if is_time_to_event(y):
        return AtRisk(FollowUp.read(y), eta).parts(values)
    return values * likelihood.residuals[:, None]


def design_effects(parts: NDArray, people: NDArray) -> NDArray:
    """For each column, how many times the variance of its sum is that of independent samples.

    Unlike a sandwich estimate it cannot shrink an interval, as that does in small or separated
    samples, and it is exactly 1 if everyone has one sample. Among few people the ratio runs low
    and is noisy, so its standard error is added.
    """
    ratio, error = _ratio(_by_person(parts, people) ** 2, _by_person(parts**2, people))
    return np.maximum(ratio + error, 1.0)


def joint_p_value(chi_square: float, parts: NDArray, people: NDArray | None) -> float:
    """With a degree of freedom per independent column, and Rao and Scott's (1984) correction."""
    lengths = np.linalg.norm(parts, axis=0)
    basis, sizes, _ = np.linalg.svd(parts / np.where(lengths > 0, lengths, 1), full_matrices=False)
    basis = basis[:, sizes > 1e-6]
    if not basis.size:
        return np.nan
    effects = np.ones(basis.shape[1])
    if people is not None:
        sums = _by_person(basis, people)
        ratio, error = _ratio(np.sum(sums**2, axis=1), _by_person(basis**2, people).sum(axis=1))
        effects = np.maximum(np.linalg.svdvals(sums) ** 2 * (1 + error / (ratio or 1)), 1.0)
    scale = effects @ effects / effects.sum()
    return float(chdtrc(effects.sum() / scale, max(chi_square, 0.0) / scale))


def _ratio(together: NDArray, alone: NDArray) -> tuple[NDArray, NDArray]:
    """The ratio of two sums over people, and its standard error."""
    total = np.maximum(alone.sum(axis=0), 1e-300)
    ratio = together.sum(axis=0) / total
    return ratio, np.linalg.norm(together - ratio * alone, axis=0) / total


def _by_person(parts: NDArray, people: NDArray) -> NDArray:
    return sparse.csr_array((np.ones(len(people)), (people, np.arange(len(people))))) @ parts
