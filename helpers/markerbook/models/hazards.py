"""A saved model's baseline hazards: a few round times, each step resting on five people or more."""

from bisect import bisect
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.errors import InputError
from markerbook.methods.cox.hazards import BaselineHazards, incidence
from markerbook.privacy import FEWEST_SHOWN
from markerbook.tables.features import Finite

MOST_POINTS = 10_000
Points = list[tuple[Finite, Finite]]


class Hazards(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Each cause's cumulative hazard at a score of 0, as straight lines between (time, hazard).

    With delayed entry, ``entry`` names the column from which each person's horizon runs, and
    ``longest`` is the longest horizon that follow-up supports.
    """

    event: Points
    competing: Points | None = None
    entry: str | None = None
    longest: Finite | None = None

    def __post_init__(self) -> None:
        for points in self._causes:
            if not 0 < len(points) <= MOST_POINTS:
                raise ValueError(f"a cumulative hazard needs 1 to {MOST_POINTS:,} points")
            times, hazards = np.diff(points, axis=0).T
            if (times <= 0).any() or (hazards < 0).any() or min(points[0]) < 0:
                raise ValueError("a cumulative hazard needs rising times, and cannot fall")

    @classmethod
    def of(
        cls, exact: BaselineHazards, entry: str = "entry", groups: Any = None
    ) -> "Hazards | None":
        """None if too few had the event. A competing event that too few had is left out.

        ``groups`` labels the rows, if someone has several.
        """
        seen = exact.follow_up
        people = np.arange(len(seen)) if groups is None else pd.factorize(np.asarray(groups))[0]
        first = 0.0 if seen.entry is None else -_shared(-seen.entry, people)
        last = _shared(seen.time, people)
        if not last > first:
            return None
        grid = _round_times(first, last)
        causes = []
        for number, cause in enumerate([seen, seen.of_competing()][: len(exact.cumulative)]):
            times = pd.Series(cause.time[cause.event], people[cause.event])
            knots = _knots(grid, times if seen.entry is not None else times.clip(lower=1e-300))
            values = exact.at(knots)[number]
            if seen.entry is None:
                values[:1] = 0  # events at time 0 join the first step
            points = zip(knots.tolist(), (values - values[:1]).tolist(), strict=True)
            causes.append(list(points) or None)
        if causes[0] is None:
            return None
        competing = causes[1] if len(causes) > 1 else None
        if seen.entry is None:
            return cls(causes[0], competing)
        longest = _round_times(0.0, _shared(seen.since_entry().time, people)).max()
        return cls(causes[0], competing, entry, float(longest))

    @property
    def span(self) -> tuple[float, float]:
        """The first and the last time at which every cause's hazard is known."""
        return max(each[0][0] for each in self._causes), min(each[-1][0] for each in self._causes)

    def check(self, horizon: float) -> None:
        """Refuse a horizon that the hazards do not reach."""
        first, last = self.span
        if self.entry is not None:
            first, last = 0.0, min(last - first, self.longest or np.inf)
        if not (horizon > 0 and first <= horizon <= last):
            within = f"only at {last:g}" if first == last else f"from {first:g} to {last:g}"
            raise InputError(
                f"This model gives no risk at the horizon {horizon:g}: its follow-up gives them "
                f"{within}, in the unit of time that it was fitted with."
            )

    def risks(self, scores: NDArray, horizon: float, entry: NDArray | None = None) -> NDArray:
        """``scores`` has a row per cause. NaN where an entry's stretch leaves the ``span``."""
        self.check(horizon)
        knots = np.unique([time for points in self._causes for time, _ in points])
        none = np.zeros((len(self._causes), 1))
        steps = np.hstack([none, self._at(knots)])
        if entry is None:
            return incidence(scores, steps, none, self._at(np.array([horizon])))
        risks = incidence(scores, steps, self._at(entry), self._at(entry + horizon))
        return np.where((self.span[0] <= entry) & (entry + horizon <= self.span[1]), risks, np.nan)

    @property
    def _causes(self) -> list[Points]:
        return [points for points in (self.event, self.competing) if points is not None]

    def _at(self, times: NDArray) -> NDArray:
        return np.array([np.interp(times, *np.transpose(points)) for points in self._causes])


def _shared(times: NDArray, people: NDArray) -> float:
    """The latest time that enough people reach."""
    latest = pd.Series(times).groupby(people).max().nlargest(FEWEST_SHOWN)
    return float(latest.iloc[-1]) if len(latest) == FEWEST_SHOWN else np.nan


def _round_times(first: float, last: float) -> NDArray:
    """20 to 50 even steps, from a range whose ends are rounded down; the roundest times first."""
    unit = 10 ** np.floor(np.log10((last - first) / 50 or 1))
    step = next(size for size in (1, 2, 5, 10) if (last - first) / unit / size <= 50)
    low, high = np.round([first / unit / step, last / unit / step], 9) // 1
    counts = step * np.arange(low, high + 1)
    roundness = np.sum([counts % size == 0 for size in (10, 50, 100)], axis=0)
    times = unit * counts[np.argsort(-roundness, kind="stable")]
    return np.array([float(f"{time:.12g}") for time in times])


def _knots(grid: NDArray, events: pd.Series) -> NDArray:
    """Both ends of the grid, and each of its times that leaves no step to just a few people.

    ``events`` holds the times of a cause, labelled by person. Where they crowd, as soon after an
    operation, a straight line would mislead: such steps are divided at round times again.
    """
    every, each_first = np.sort(events), np.sort(events.groupby(level=0).min())

    def counts(times: list[float], among: NDArray = each_first) -> NDArray:
        return np.diff(among.searchsorted(times, "right"))

    knots = [grid.min(), grid.max()]
    if counts(knots).item() < FEWEST_SHOWN:
        return np.empty(0)
    for time in grid:
        more = sorted({*knots, time})
        if ((counts(more) >= FEWEST_SHOWN) | (counts(more, every) == 0)).all():
            knots = more
    enough = max(2 * FEWEST_SHOWN, len(each_first) / 50)
    for _ in range(2):
        steps = zip(pairwise(knots), counts(knots), strict=True)
        for time in [
            t for step, count in steps if count >= 2 * enough for t in _round_times(*step)
        ]:
            at = bisect(knots, time)
            if 0 < at < len(knots) and counts([knots[at - 1], time, knots[at]]).min() >= enough:
                knots.insert(at, time)
    return np.array(knots)
