"""Cox's partial likelihood and its derivatives, in time linear in the number of people.

People are sorted once, longest follow-up first, so that each risk set extends the one before.
Block k holds those who join at the k-th event time: first the censored, then the events.

The l-th of d tied events faces the survivors plus a share of the tied: 1 by Breslow's rule and
1 - l/d by Efron's. Hazards are held relative to the greatest in the risk set, so none overflows.
"""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from markerbook.errors import InputError
from markerbook.kernels import fast_kernel, kernel
from markerbook.methods.solvers.late_entry import LateEntryLikelihood, Merges
from markerbook.metrics.follow_up import FollowUp

Ties = Literal["breslow", "efron"]

_NEGLIGIBLE = -300.0


class RiskSets:
    """Who is at risk at each event. ``rows`` lists the people who count, in risk-set order."""

    def __init__(
        self, time: NDArray, event: NDArray, ties: Ties, rows: NDArray, entry: NDArray | None = None
    ) -> None:
        if ties not in ("breslow", "efron"):
            raise InputError(f"ties must be 'breslow' or 'efron', not {ties!r}.")
        self.time, self.event, self.ties, self.entry = time, event, ties, entry
        self.rows = rows.astype(np.uintp)
        events = np.flatnonzero(event[rows])
        if not len(events):
            raise InputError("A Cox model needs events, and these samples have none.")
        _, first, self.tied = np.unique(-time[rows[events]], return_index=True, return_counts=True)
        ends = events[first] + self.tied
        self.n_events = len(events)
        # Unsigned positions spare the compiled loops a test for negative indices.
        self.blocks = np.column_stack([np.r_[0, ends[:-1]], events[first], ends]).astype(np.uintp)
        self._merges = None
        moments = time[rows[events[first]]][::-1]
        if entry is not None and entry[rows].max() >= moments[0]:
            begin, end = (moments.searchsorted(each[rows], "right") for each in (entry, time))
            self._merges = Merges(
                len(time), rows.astype(np.intp), begin, end - 1, event[rows], ties == "efron"
            )

    @classmethod
    def of(
        cls, time: NDArray, event: NDArray, ties: Ties = "breslow", entry: NDArray | None = None
    ) -> "RiskSets":
        """The risk sets of everyone, from float times and Boolean events in any order."""
        return cls(time, event, ties, np.lexsort((event, -time)), entry)

    def subset(self, kept: NDArray) -> "RiskSets":
        """The risk sets among the rows where ``kept`` is true; rows keep their numbers."""
        return RiskSets(self.time, self.event, self.ties, self.rows[kept[self.rows]], self.entry)

    def renumbered(self) -> "RiskSets":
        """The same for data cut down to ``rows``, whose passes then read memory in sequence."""
        time, event = self.time[self.rows], self.event[self.rows]
        entry = None if self.entry is None else self.entry[self.rows]
        return RiskSets(time, event, self.ties, np.arange(len(time)), entry)

    def at(self, eta: NDArray) -> "PartialLikelihood | LateEntryLikelihood":
        """The likelihood at the linear predictor ``eta``, which has a value for every row."""
        if self._merges is not None:
            return LateEntryLikelihood(self._merges, eta)
        return PartialLikelihood(self, eta)

    def deviance(self, eta: NDArray) -> float:
        """Twice the distance from the highest log-likelihood that any predictor could reach."""
        return 2 * (self._saturated - self.at(eta).log_likelihood)

    @cached_property
    def _saturated(self) -> float:
        d = self.tied
        return -float(np.sum(gammaln(d + 1) if self.ties == "efron" else d * np.log(d)))


def risk_sets(follow_up: FollowUp, ties: Ties = "breslow") -> RiskSets:
    """Those of everyone in an outcome."""
    return RiskSets.of(follow_up.time, follow_up.event, ties, follow_up.entry)


class PartialLikelihood:
    """The log partial likelihood at one linear predictor; derivatives are computed on demand."""

    def __init__(self, sets: RiskSets, eta: NDArray) -> None:
        self._sets, self._n_rows = sets, len(eta)
        self._hazards, self._carry, of_events = _relative_predictor(eta, sets.rows, sets.blocks)
        np.exp(self._hazards, out=self._hazards)
        log_totals, self._rates = _sum_risk_sets(
            self._hazards, self._carry, sets.blocks, sets.ties == "efron"
        )
        self.log_likelihood: float = of_events - log_totals

    @cached_property
    def residuals(self) -> NDArray:
        """Observed minus expected events in each row: the score is ``X.T @ residuals``."""
        sets = self._sets
        return _residuals(
            self._hazards, self._carry, self._rates, sets.rows, sets.blocks, self._n_rows
        )

    def information_root(self, columns: NDArray, which: NDArray | None = None) -> NDArray:
        """A matrix R with a row per predictor, such that ``R @ R.T`` is the exact information.

        ``columns`` is ``X.T``, C-contiguous, and ``which`` picks predictors. The information sums
        the covariances of nested risk sets. By Welford's recurrence each person adds one outer
        product to them: that of their distance from the mean of those who joined before.
        """
        which = np.arange(len(columns)) if which is None else which
        sets = self._sets
        return _root(
            columns, which, sets.rows, sets.blocks, self._hazards, self._carry, *self._root_weights
        )

    @cached_property
    def _root_weights(self) -> tuple[NDArray, NDArray, NDArray]:
        return _weigh_root(self._hazards, self._carry, self._rates, self._sets.blocks)


@kernel
def _relative_predictor(
    eta: NDArray, rows: NDArray, blocks: NDArray
) -> tuple[NDArray, NDArray, float]:
    """Sorted ``eta`` less its running maximum, each block's change of unit, and the events' sum."""
    relative, carry = np.empty(np.intp(blocks[-1, 2])), np.ones(len(blocks))
    highest, of_events = -np.inf, 0.0
    for k in range(len(blocks)):
        start, split, end = blocks[k, 0], blocks[k, 1], blocks[k, 2]
        before = highest
        for i in range(start, end):
            relative[i] = value = eta[rows[i]]
            if value > highest:
                highest = value
        if highest > before:
            carry[k] = np.exp(before - highest)
        for i in range(split, end):
            of_events += relative[i] - highest
        for i in range(start, end):
            relative[i] = max(relative[i] - highest, _NEGLIGIBLE)
    return relative, carry, of_events


@fast_kernel
def _sum_risk_sets(
    hazards: NDArray, carry: NDArray, blocks: NDArray, efron: bool
) -> tuple[float, NDArray]:
    """The summed logs of the denominators, and three rates per block.

    They are the baseline hazard's jump for survivors, its jump for the tied, and the weight of
    the distance between those two groups in the information.
    """
    rates = np.zeros((len(blocks), 3))
    survivors = log_totals = 0.0
    for k in range(len(blocks)):
        start, split, end = blocks[k, 0], blocks[k, 1], blocks[k, 2]
        survivors *= carry[k]
        tied = 0.0
        for i in range(start, split):
            survivors += hazards[i]
        for i in range(split, end):
            tied += hazards[i]
        count = np.intp(end - split)
        terms, repeats = (count, 1) if efron else (1, count)
        for term in range(terms):
            share = 1 - term / count
            total = survivors + share * tied
            log_totals += repeats * np.log(total)
            jump = repeats / total
            rates[k, 0] += jump
            rates[k, 1] += jump * share
            rates[k, 2] += jump * survivors * share * tied / total
        survivors += tied
    return log_totals, rates


@kernel
def _residuals(
    hazards: NDArray, carry: NDArray, rates: NDArray, rows: NDArray, blocks: NDArray, n_rows: int
) -> NDArray:
    residuals = np.zeros(n_rows)
    earlier = 0.0
    for k in range(len(blocks) - 1, -1, -1):
        for i in range(blocks[k, 1], blocks[k, 2]):
            residuals[rows[i]] = 1 - hazards[i] * (earlier + rates[k, 1])
        earlier += rates[k, 0]
        for i in range(blocks[k, 0], blocks[k, 1]):
            residuals[rows[i]] = -hazards[i] * earlier
        earlier *= carry[k]
    return residuals


@kernel
def _weigh_root(
    hazards: NDArray, carry: NDArray, rates: NDArray, blocks: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """Each person's weight, 1 / the hazard of those before, and 1 / each block's two totals.

    Tied events are averaged among themselves. The first has nobody before it, so its place
    takes the distance between the tied and the survivors.
    """
    earlier = np.zeros(len(blocks))
    for k in range(len(blocks) - 1, 0, -1):
        earlier[k - 1] = (earlier[k] + rates[k, 0]) * carry[k]
    weight, per_before = np.empty(len(hazards)), np.empty(len(hazards))
    per_total = np.empty((len(blocks), 2))
    survivors = 0.0
    for k in range(len(blocks)):
        split = blocks[k, 1]
        survivors *= carry[k]
        tied = 0.0
        for i in range(blocks[k, 0], blocks[k, 2]):
            if i < split:
                before, rate = survivors, rates[k, 0]
                survivors += hazards[i]
            else:
                before, rate = tied, rates[k, 1]
                tied += hazards[i]
            weight[i] = np.sqrt((earlier[k] + rate) * hazards[i] * before / (before + hazards[i]))
            per_before[i] = 1 / max(before, 1e-200)
        weight[split] = np.sqrt(earlier[k] * survivors * tied / (survivors + tied) + rates[k, 2])
        per_total[k, 0], per_total[k, 1] = 1 / max(survivors, 1e-200), 1 / tied
        survivors += tied
    return weight, per_before, per_total


@kernel
def _root(
    columns: NDArray,
    which: NDArray,
    rows: NDArray,
    blocks: NDArray,
    hazards: NDArray,
    carry: NDArray,
    weight: NDArray,
    per_before: NDArray,
    per_total: NDArray,
) -> NDArray:
    root = np.empty((len(which), len(hazards)))
    for j in range(len(which)):
        x, out = columns[which[j]], root[j]
        survivors = 0.0
        for k in range(len(blocks)):
            split = blocks[k, 1]
            survivors *= carry[k]
            for i in range(blocks[k, 0], split):
                value = x[rows[i]]
                out[i] = weight[i] * (value - survivors * per_before[i])
                survivors += hazards[i] * value
            tied = hazards[split] * x[rows[split]]
            for i in range(split + np.uintp(1), blocks[k, 2]):
                value = x[rows[i]]
                out[i] = weight[i] * (value - tied * per_before[i])
                tied += hazards[i] * value
            out[split] = weight[split] * (tied * per_total[k, 1] - survivors * per_total[k, 0])
            survivors += tied
    return root
