"""From log relative hazards to the chance of the event by a horizon, when death may come first.

Scores and hazards have a row for each cause: the event, then any competing event.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markerbook.errors import InputError
from markerbook.metrics.follow_up import FollowUp

# Following every person through every event is quadratic, so many small steps are pooled.
MOST_STEPS, POOLED_STEPS = 2_000, 64
_CELLS_AT_ONCE = 100_000
_LARGEST_SCORE = 300.0


@dataclass(frozen=True, eq=False)
class BaselineHazards:
    """Each cause's cumulative hazard at a score of 0: first 0, then its value at each moment."""

    follow_up: FollowUp
    moments: NDArray
    cumulative: NDArray

    @classmethod
    def of(cls, follow_up: FollowUp, scores: NDArray, ties: str = "breslow") -> "BaselineHazards":
        """Breslow's estimate, or Efron's where events tie."""
        causes = [follow_up, follow_up.of_competing()][: len(scores)]
        moments = np.unique(follow_up.time[np.any([cause.event for cause in causes], axis=0)])
        jumps = [
            _jumps(cause, _relative(score), moments, ties)
            for cause, score in zip(causes, scores, strict=True)
        ]
        return cls(follow_up, moments, np.pad(np.cumsum(jumps, axis=1), [(0, 0), (1, 0)]))

    def at(self, times: NDArray) -> NDArray:
        return self.cumulative[:, self.moments.searchsorted(times, "right")]

    def risks(self, scores: NDArray, horizon: float, entry: NDArray | None = None) -> NDArray:
        """The risk within ``horizon`` of each entry. After the last event no hazard is added."""
        if entry is None:
            start, end = self.cumulative[:, :1], self.at(np.array([horizon]))
        else:
            start, end = self.at(entry), self.at((entry + horizon) * (1 + 1e-12))
        total = self.cumulative.sum(axis=0)
        steps = self.cumulative[:, (start.sum(axis=0).min() <= total) & (total <= end.sum(0).max())]
        if steps.shape[1] <= MOST_STEPS:
            return incidence(scores, steps, start, end, jumps=True)
        kept = np.linspace(0, steps.shape[1] - 1, POOLED_STEPS + 1).round().astype(int)
        return incidence(scores, steps[:, kept], start, end)


def incidence(
    scores: NDArray, steps: NDArray, start: NDArray, end: NDArray, jumps: bool = False
) -> NDArray:
    """The chance that the event comes first, as the hazards rise from ``start`` to ``end``.

    They rise through ``steps``: by ``jumps``, as in Aalen and Johansen's product, or else steadily.
    Without a competing event the risk is 1 - exp(-hazard).
    """
    relative = _relative(scores)
    if len(scores) == 1:
        return -np.expm1(-relative * (end - start))[0]
    start, end = (np.broadcast_to(each, scores.shape)[..., None] for each in (start, end))
    risk, size = np.empty(scores.shape[1]), 1 + _CELLS_AT_ONCE // steps.shape[1]
    for rows in (slice(first, first + size) for first in range(0, len(risk), size)):
        reached = np.minimum(np.maximum(steps[:, None], start[:, rows]), end[:, rows])
        event, competing = np.diff(reached) * relative[:, rows, None]
        total = event + competing
        spared = np.cumprod(np.maximum(1 - total, 0) if jumps else np.exp(-total), axis=1)
        struck = -np.diff(spared, prepend=1.0)
        risk[rows] = np.vecdot(struck, event / np.maximum(total, 1e-300))
    return risk.clip(0, 1)


def checked_entries(entry: ArrayLike | None, needed: bool, n_samples: int) -> NDArray | None:
    """One entry time for each sample, if and only if the model has delayed entry."""
    if (entry is not None) != needed:
        raise InputError(
            "This model has delayed entry: give each sample's `entry`, from which its horizon runs."
            if needed
            else "This model follows everyone from time 0, so it takes no `entry`."
        )
    try:
        return None if entry is None else np.broadcast_to(np.asarray(entry, float), n_samples)
    except (TypeError, ValueError):
        raise InputError(f"`entry` must be a number for each of {n_samples} samples.") from None


def _relative(scores: NDArray) -> NDArray:
    return np.exp(np.clip(scores, -_LARGEST_SCORE, _LARGEST_SCORE))


def _jumps(cause: FollowUp, relative: NDArray, moments: NDArray, ties: str) -> NDArray:
    def beyond(times: NDArray) -> NDArray:
        sums = np.bincount(moments.searchsorted(times, "right"), relative, len(moments) + 1)
        return sums[::-1].cumsum()[-2::-1]

    moment_of = moments.searchsorted(cause.time[cause.event])
    tied = np.bincount(moment_of, relative[cause.event], len(moments))
    at_risk = beyond(cause.time) - (0 if cause.entry is None else beyond(cause.entry))
    moment_of.sort()
    faced = np.maximum(at_risk, tied)[moment_of]
    if ties == "efron":
        before = np.arange(len(moment_of)) - moment_of.searchsorted(moment_of)
        faced -= tied[moment_of] * before / np.bincount(moment_of)[moment_of]
    return np.bincount(moment_of, 1 / faced, len(moments))
