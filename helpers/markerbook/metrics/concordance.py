"""Harrell's C, its variance, and the paired test of Kang et al. (2015, doi:10.1002/sim.6370).

A pair is comparable when one member has the event while the other is still followed. Someone
censored at the time of an event outlived it; two events at one time are not compared. Equal
scores count half. These are the conventions of R's ``survival`` and of lifelines.
With delayed entry, the other member must also have entered before that event.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri

from markerbook.errors import InputError
from markerbook.inputs import check_same_rows
from markerbook.kernels import kernel
from markerbook.metrics.binary import Estimate
from markerbook.metrics.follow_up import FollowUp, risk_array


@dataclass(frozen=True)
class ConcordanceGain(Estimate):
    """C of a score minus C of a reference score in the same people, with a two-sided test."""

    p_value: float
    concordance: float
    reference: float


def concordance(
    time: ArrayLike,
    event: ArrayLike,
    risk: ArrayLike,
    level: float = 0.95,
    *,
    entry: ArrayLike | None = None,
) -> Estimate:
    """Harrell's C: the share of comparable pairs in which the earlier event has the higher risk.

    The standard error is the infinitesimal jackknife's, as in R's ``survival::concordance``, and
    treats the score as fixed in advance. It takes O(n log n) time.
    """
    pairs = _count_pairs(time, event, entry, risk)
    (net,) = pairs.net
    somers_d = net.sum() / pairs.total
    error = float(np.linalg.norm(net - somers_d * pairs.each) / pairs.total)
    centre, margin = float(1 + somers_d) / 2, _normal_quantile(level) * error
    return Estimate(centre, error, max(centre - margin, 0.0), min(centre + margin, 1.0))


def compare_concordance(
    time: ArrayLike,
    event: ArrayLike,
    risk: ArrayLike,
    reference: ArrayLike,
    level: float = 0.95,
    *,
    entry: ArrayLike | None = None,
) -> ConcordanceGain:
    """The gain in C of ``risk`` over ``reference``, by Kang's test for two fixed scores.

    Two scores that order everyone alike give a gain of 0 and a p-value of 1. The variance is the
    delta method on unbiased U-statistic covariances. In a tiny sample that can fail to be
    positive; the jackknife variance, its leading term, is then used.

    With d events the time is O(n log n + n log² d): one term counts pairs ordered in three ways.
    """
    pairs = _count_pairs(time, event, entry, risk, reference)
    net, reference_net = pairs.net
    gain_in_d = (net - reference_net).sum() / pairs.total

    # Over ordered pairs, h = (agreement of risk - agreement of reference - gain_in_d) sums to 0.
    squared_row_sums = np.square(net - reference_net - gain_in_d * pairs.each).sum()
    squares = pairs.squared_differences - gain_in_d**2 * pairs.total
    n, unbiased = len(net), squared_row_sums - squares / 2
    if n > 3 and unbiased > 1e-9 * squared_row_sums:
        spread = unbiased * n * (n - 1) / ((n - 2) * (n - 3))
    else:
        spread = squared_row_sums

    gain, error = float(gain_in_d / 2), float(np.sqrt(spread) / pairs.total)
    margin = _normal_quantile(level) * error
    return ConcordanceGain(
        gain,
        error,
        gain - margin,
        gain + margin,
        p_value=float(2 * ndtr(-abs(gain) / error)) if error else float(gain == 0),
        concordance=float(1 + net.sum() / pairs.total) / 2,
        reference=float(1 + reference_net.sum() / pairs.total) / 2,
    )


def _normal_quantile(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
    return float(ndtri(0.5 + level / 2))


class _Counts(NamedTuple):
    """Each person's comparable pairs and, for each score, concordant minus discordant ones.

    ``total`` counts every pair twice, as does the sum of squares of two scores' disagreement.
    """

    each: NDArray
    net: list[NDArray]
    total: int
    squared_differences: int


def _count_pairs(
    time: ArrayLike, event: ArrayLike, entry: ArrayLike | None, *risks: ArrayLike
) -> _Counts:
    seen = FollowUp.checked(time, event, entry)
    scores = [risk_array(each, time, event) for each in risks]
    check_same_rows(*risks, entry)
    pairs = _ComparablePairs(seen.time, seen.event)
    counts = pairs.count(scores)
    if seen.entry is not None:
        # Give each person a double who is censored at their entry. The pairs that the doubles
        # add are just those that came too early, so they are taken off the count instead.
        doubled = _ComparablePairs(np.r_[seen.time, seen.entry], np.r_[seen.event, seen.time < 0])
        more = doubled.count([np.tile(score, 2) for score in scores])
        owner = doubled.order % len(seen)
        each, *net = (
            2 * own - np.bincount(owner, both).astype(int)[pairs.order]
            for own, both in zip([counts.each, *counts.net], [more.each, *more.net], strict=True)
        )
        squares = 2 * counts.squared_differences - more.squared_differences
        counts = _Counts(each, net, int(each.sum()), squares)
    if not counts.total:
        raise InputError("No pair can be compared: nobody is followed beyond an event.")
    return counts


class _ComparablePairs:
    """People sorted by ``outlived``, the number of distinct event times that they outlived.

    A pair is comparable exactly when the member who outlived fewer has the event.
    """

    def __init__(self, times: NDArray, events: NDArray) -> None:
        outlived = (_ranks_among_events(times, events) + 1) // 2 - events
        self.order = _stable_order(outlived)
        self.outlived, self.event = outlived[self.order], events[self.order]

        sizes = np.bincount(self.outlived)
        events_at = np.bincount(self.outlived[self.event], minlength=len(sizes))
        earlier_events, later_people = events_at.cumsum() - events_at, len(times) - sizes.cumsum()
        self.each = earlier_events[self.outlived] + self.event * later_people[self.outlived]

    def count(self, scores: list[NDArray]) -> _Counts:
        """For one score or two, with the people in this order."""
        ranks = [_ranks_among_events(score[self.order], self.event) for score in scores]
        net, untied = zip(*map(self.agreement, ranks), strict=True)
        squares = 0
        if len(ranks) == 2:
            squares = sum(untied) - 4 * self.sign_products(ranks[0], ranks[1], net[1].sum() // 2)
        return _Counts(self.each, list(net), int(self.each.sum()), squares)

    def agreement(self, ranks: NDArray) -> tuple[NDArray, int]:
        """Each person's concordant minus discordant pairs, and the total without equal scores."""
        everyone, one_group = np.ones_like(self.event), np.zeros_like(ranks)
        rows = np.arange(len(ranks))
        lower, higher = _count_earlier(rows, one_group, self.outlived, ranks, self.event, everyone)
        later_lower, later_higher = _count_earlier(
            rows[::-1].copy(), one_group, self.outlived, ranks, everyone, self.event
        )
        return higher - lower + later_lower - later_higher, 2 * int((lower + higher).sum())

    def sign_products(self, first: NDArray, second: NDArray, net_of_second: int) -> int:
        """Comparable pairs that two scores order alike, minus those that they order oppositely.

        ``net_of_second`` (concordant minus discordant pairs) has three parts: pairs that ``first``
        gets right, ties and gets wrong. Two are counted, and the third follows.
        """
        by_first = _stable_order(first)
        first, second = first[by_first], second[by_first]
        outlived, event = self.outlived[by_first], self.event[by_first]
        rows = np.arange(len(first))
        lower, higher = _count_earlier(rows, first, outlived, second, event, first % 2 == 1)
        where_tied, where_wrong = int(higher.sum() - lower.sum()), 0
        # Each pair is met once: at the highest binary digit in which its `outlived` differ.
        for digit in range(int(self.outlived[-1]).bit_length()):
            group, later = outlived >> (digit + 1), (outlived & (1 << digit)) > 0
            earlier = event & ~later
            rows = np.flatnonzero(earlier | later)
            rows = rows[_stable_order(group[rows])]
            lower, higher = _count_earlier(rows, group, first, second, earlier, later)
            where_wrong += int(higher.sum() - lower.sum())
        return net_of_second - where_tied - 2 * where_wrong


def _ranks_among_events(values: NDArray, event: NDArray) -> NDArray:
    """Twice the number of distinct lower values among events, plus 1 if an event has this one."""
    order = values.argsort()
    ascending = values[order]
    levels = np.unique(ascending[event[order]])
    edges = np.column_stack([ascending.searchsorted(levels, side) for side in ("left", "right")])
    sizes = np.diff(edges.ravel(), prepend=0, append=len(values))
    ranks = np.empty(len(values), np.int32)
    ranks[order] = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    return ranks


def _stable_order(counts: NDArray) -> NDArray:
    # NumPy sorts 8- and 16-bit integers by radix, in linear time.
    return counts.astype(np.min_scalar_type(counts.max())).argsort(kind="stable")


@kernel
def _count_earlier(
    rows: NDArray, group: NDArray, step: NDArray, rank: NDArray, counted: NDArray, asks: NDArray
) -> tuple[NDArray, NDArray]:
    """For each row that ``asks``: the ``counted`` rows of lower and of higher rank that came at an
    earlier step of its group. ``rows`` visits each group, and each step in it, in one run."""
    size = 0
    for row in rows:
        size = max(size, rank[row] + 1)
    fenwick, at_rank = np.zeros(size + 1, np.int32), np.zeros(size + 1, np.int32)
    lower, higher = np.zeros(len(rank), np.int32), np.zeros(len(rank), np.int32)
    group_start = step_start = held = 0
    for position, row in enumerate(rows):
        new_group = group[row] != group[rows[group_start]]
        if new_group or step[row] != step[rows[step_start]]:
            # A finished step enters the tree; a finished group leaves it.
            change = -1 if new_group else 1
            for passed in rows[group_start:step_start] if new_group else rows[step_start:position]:
                if counted[passed]:
                    held += change
                    at_rank[rank[passed]] += change
                    node = rank[passed] + 1
                    while node <= size:
                        fenwick[node] += change
                        node += node & -node
            step_start = position
            if new_group:
                group_start = position
        if asks[row]:
            below, node = 0, rank[row]
            while node:
                below += fenwick[node]
                node &= node - 1
            lower[row], higher[row] = below, held - below - at_rank[rank[row]]
    return lower, higher
