"""Cox's partial likelihood when people join the risk sets late, so that these are not nested.

Subtracting those who have yet to enter would lose every digit once hazards differ widely. So each
risk set is built by merging disjoint groups, two at a time, and the sets share most merges. A
merge adds one outer product to the information: that of the distance between its two groups' means.

Groups are numbered: first each row alone, then the empty group, then the result of each merge.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from markerbook.kernels import kernel

_NEGLIGIBLE = -300.0


class Merges:
    """``pairs`` lists the merges. It ends with one per event time: the survivors and the tied.

    Of ``n_rows`` rows, ``rows`` count. Each is at risk from the event time numbered ``first`` to
    that numbered ``last``, at which those with an ``event`` have it.
    """

    def __init__(
        self, n_rows: int, rows: NDArray, first: NDArray, last: NDArray, event: NDArray, efron: bool
    ) -> None:
        by_time = np.argsort(last[event], kind="stable")
        self.events, self.moment = rows[event][by_time], last[event][by_time]
        tied = np.bincount(self.moment)
        rank = np.arange(len(self.moment)) - (tied.cumsum() - tied)[self.moment]
        self.share = 1 - efron * rank / tied[self.moment]

        # A span of event times is cut where its ends first differ in binary. Both halves then
        # reach the edge of a block of 2^level times, and within such a block the halves are nested.
        last = last - event
        level = np.maximum(np.frexp(first ^ last)[1] - 1, 0).astype(np.intp)
        left, right = first < last, first <= last
        people, joins = np.r_[rows[left], rows[right]], np.r_[first[left], last[right]]
        level = np.r_[level[left], level[right]]
        step = np.where(joins >> level & 1, joins ^ ((1 << level) - 1), joins)
        order = np.lexsort((step, level))
        pieces = np.column_stack([level, step, people])[order]
        self.pairs = _plan(n_rows, pieces, self.events, self.moment).astype(np.uintp)
        self.survivors, self.tied = self.pairs[-len(tied) :].T.astype(np.intp)


class LateEntryLikelihood:
    """As ``PartialLikelihood``, but the root of the information has a column per merge."""

    def __init__(self, merges: Merges, eta: NDArray) -> None:
        self._merges, self._n_rows = merges, len(eta)
        relative = np.maximum(eta - eta.max(), _NEGLIGIBLE)
        self._hazards = hazards = _sum_groups(np.exp(relative), merges.pairs)
        self._survivors = hazards[merges.survivors][merges.moment]
        self._tied = merges.share * hazards[merges.tied][merges.moment]
        self._jumps = 1 / (self._survivors + self._tied)
        self.log_likelihood = float(np.sum(relative[merges.events] + np.log(self._jumps)))

    @cached_property
    def residuals(self) -> NDArray:
        residuals = -self._hazards[: self._n_rows] * self._exposure[: self._n_rows]
        residuals[self._merges.events] += 1
        return residuals

    def information_root(self, columns: NDArray, which: NDArray | None = None) -> NDArray:
        which = np.arange(len(columns)) if which is None else which
        return _root(columns, which, self._merges.pairs, *self._root_weights)

    @cached_property
    def _exposure(self) -> NDArray:
        """The baseline hazard that each group meets, summed over the risk sets that hold it."""
        merges, size = self._merges, len(self._hazards)
        exposure = np.bincount(merges.survivors[merges.moment], self._jumps, size)
        exposure += np.bincount(merges.tied[merges.moment], self._jumps * merges.share, size)
        _hand_down(exposure, merges.pairs)
        return exposure

    @cached_property
    def _root_weights(self) -> tuple[NDArray, NDArray]:
        merges, merged = self._merges, slice(self._n_rows + 1, None)
        first, second = self._hazards[merges.pairs.T]
        share = first / self._hazards[merged]
        weight = self._exposure[merged] * share * second
        between = (self._survivors * self._jumps) * (self._tied * self._jumps)
        weight[-len(merges.tied) :] = np.bincount(merges.moment, between)
        return np.sqrt(weight), share


@kernel
def _plan(empty: int, pieces: NDArray, events: NDArray, moment: NDArray) -> NDArray:
    """``pieces`` are (level, step, row); the steps run through each block from its outer edge."""
    n_times = moment[-1] + 1
    n_levels = pieces[-1, 0] + 1 if len(pieces) else 0
    pairs = np.empty((len(pieces) + len(events) + (n_levels + 1) * n_times, 2), np.intp)
    count = np.zeros(1, np.intp)

    def merged(first: int, second: int) -> int:
        if first == empty or second == empty:
            return first + second - empty
        pairs[count[0], 0], pairs[count[0], 1] = first, second
        count[0] += 1
        return empty + count[0]

    survivors, tied, at = np.full(n_times, empty), np.full(n_times, empty), 0
    for level in range(n_levels):
        inner = (1 << level) - 1
        chain = below = both = empty
        for step in range(((n_times - 1) | inner) + 1):
            before = chain
            if not step & inner:
                chain = empty
            while at < len(pieces) and pieces[at, 0] == level and pieces[at, 1] == step:
                chain = merged(chain, pieces[at, 2])
                at += 1
            k = step ^ inner if step >> level & 1 else step
            if k >= n_times:
                below = -1
                continue
            if chain != before or survivors[k] != below:
                below, both = survivors[k], merged(survivors[k], chain)
            survivors[k] = both
    for i in range(len(events)):
        tied[moment[i]] = merged(tied[moment[i]], events[i])
    end = count[0] + n_times
    pairs[count[0] : end, 0], pairs[count[0] : end, 1] = survivors, tied
    return pairs[:end]


@kernel
def _sum_groups(hazards: NDArray, pairs: NDArray) -> NDArray:
    start = len(hazards) + 1
    totals = np.zeros(start + len(pairs))
    totals[: start - 1] = hazards
    for k in range(len(pairs)):
        totals[start + k] = totals[pairs[k, 0]] + totals[pairs[k, 1]]
    return totals


@kernel
def _hand_down(exposure: NDArray, pairs: NDArray) -> None:
    start = len(exposure) - len(pairs)
    for k in range(len(pairs) - 1, -1, -1):
        exposure[pairs[k, 0]] += exposure[start + k]
        exposure[pairs[k, 1]] += exposure[start + k]


@kernel
def _root(
    columns: NDArray, which: NDArray, pairs: NDArray, weight: NDArray, share: NDArray
) -> NDArray:
    start = columns.shape[1] + 1
    root, means = np.empty((len(which), len(pairs))), np.zeros(start + len(pairs))
    for j in range(len(which)):
        means[: start - 1] = columns[which[j]]
        for k in range(len(pairs)):
            distance = means[pairs[k, 0]] - means[pairs[k, 1]]
            means[start + k] = means[pairs[k, 1]] + share[k] * distance
            root[j, k] = weight[k] * distance
    return root
