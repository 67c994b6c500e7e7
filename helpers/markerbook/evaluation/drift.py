"""Markers that drift along the order of the samples, and folds that follow that order."""

import re
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import fdtrc
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.extmath import randomized_svd

from markerbook.columnwise import slabs
from markerbook.evaluation.samples import Samples
from markerbook.evaluation.trial import Repeats
from markerbook.methods.folds import Split
from markerbook.metrics.ranks import column_ranks

# The chance of finding drift along an order where there is none. It only adds a challenge.
LEVEL = 0.05
N_COMPONENTS, MOST_MARKERS = 5, 2_000
# A larger cohort shows its drift in a part of its people, and its runs in a part of its markers.
MOST_VALUES, MOST_RUNS = 20_000_000, 50
# On the chi-square scale of five components; noise alone reaches it once in 70,000 places.
CLEAR_SHIFT = 30.0
IN_STEPS = 1.1
_GOLDEN = (5**0.5 - 1) / 2


def drifting_order(samples: Samples, ids: Any) -> NDArray | None:
    """Each row's place in the order of the ``ids`` or of the rows, if markers drift along it.

    Drift is looked for within the outcome groups, beyond the covariates, in one row per person.
    """
    rows = np.unique(samples.people, return_index=True)[1]
    orders = [samples.everyone] if ids is None else [_natural_order(ids), samples.everyone]
    orders = [order for order in orders if not _only_sorts(samples, order)]
    if not orders or not len(samples.markers):
        return None
    among = samples.everyone
    if len(rows) > (most := MOST_VALUES // min(len(samples.markers), MOST_MARKERS)):
        rows = among = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    _, markers, loadings = _unexplained(samples, rows, among)
    event, components = samples.outcome.event[rows], markers @ loadings
    chances = [
        2 * min(_drift_p(each, event, order[rows]) for each in (markers, components))
        for order in orders
    ]
    return orders[int(np.argmin(chances))] if min(chances) < LEVEL else None


def outcomes_mingle(samples: Samples, order: NDArray) -> bool:
    """False if one outcome is a single stretch of the order, as in a file sorted by diagnosis."""
    event = samples.outcome.event
    return bool(event.all() or np.diff(event[order.argsort()]).sum() > 2)


def slow_components(samples: Samples, order: NDArray) -> NDArray:
    """Samples by the components that drift far enough to set the outcome groups apart.

    Where the order is sorted by outcome it cannot tell when a sample was run, and these do.
    """
    rows = np.unique(samples.people, return_index=True)[1]
    ranks, rest, loadings = _unexplained(samples, rows)
    event, scores = samples.outcome.event[rows], ranks @ loadings
    chances, between = _stretches(rest @ loadings, event, order[rows], len(rows) // 6 + 1)
    apart = np.abs(scores[rows][event].mean(axis=0) - scores[rows][~event].mean(axis=0))
    # A steady trend, run on from one group into the next, sets them 3.5 of its SDs apart.
    return scores[:, (chances < LEVEL / N_COMPONENTS) & (apart < 4 * np.sqrt(between / len(rows)))]


def contiguous_folds(samples: Samples, order: NDArray, n_folds: int, n_repeats: int) -> Repeats:
    """Each fold is one stretch of each outcome group. Each repeat cuts at other places.

    A run on both sides would let a model recognise it, so a run that the markers reveal is held
    out whole, unless it is over a third of its group.
    """
    rows = pd.DataFrame({"order": order, "stratum": samples.strata(samples.everyone, n_folds)})
    people = rows.groupby(samples.people).agg({"order": "min", "stratum": "max"})
    within = people.groupby("stratum")["order"]
    size = within.transform("size")
    place, run = (within.rank() - 0.5) / size, _runs(samples, people)
    by_run = place.groupby(run)
    is_whole = by_run.transform("size") <= 0.35 * size
    middle = place.mask(is_whole, by_run.transform("mean")).to_numpy()[samples.people]
    # A run longer than a stretch serves in each stretch that it covers, so that none is empty.
    reach = np.fmax(is_whole * by_run.transform("size") / size, 1 / n_folds) / 2
    reach = reach.to_numpy()[samples.people]

    def split(centre: float) -> Split:
        offset = (middle - centre + 0.5 + 1e-9) % 1 - 0.5
        held_out = (-reach <= offset) & (offset < reach)
        return np.flatnonzero(~held_out), np.flatnonzero(held_out)

    starts = (repeat * _GOLDEN % 1 + 0.5 for repeat in range(n_repeats))
    return [[split((start + fold) / n_folds) for fold in range(n_folds)] for start in starts]


def _runs(samples: Samples, people: pd.DataFrame) -> NDArray:
    """A label per person, shared where the components move in steps and not smoothly."""
    _, rest, loadings = _unexplained(samples, np.unique(samples.people, return_index=True)[1])
    run, off_steps, off_line = np.zeros(len(people), int), 0.0, 0.0
    for rows in people.groupby("stratum").indices.values():
        rows = rows[people["order"].to_numpy()[rows].argsort()]
        values, place = rest[rows] @ loadings, np.arange(len(rows))[:, None]
        values /= np.sqrt(np.mean(np.diff(values, axis=0) ** 2, axis=0) / 2) + 1e-12
        tree = DecisionTreeRegressor(
            min_samples_leaf=2,
            max_leaf_nodes=MOST_RUNS if samples.is_tall else None,
            ccp_alpha=CLEAR_SHIFT / values.size,
            random_state=0,
        )
        leaf = tree.fit(place, values).apply(place)
        run[rows] = run.max() + 1 + leaf
        steps = pd.DataFrame(values).groupby(leaf).transform("mean")
        # A moving average as wide as a step has about as much freedom as the steps.
        width = len(rows) // tree.get_n_leaves() | 1
        line = pd.DataFrame(values).rolling(width, min_periods=1, center=True).mean()
        off_steps += np.sum((values - steps.to_numpy()) ** 2)
        off_line += np.sum((values - line.to_numpy()) ** 2)
    return run if off_line > IN_STEPS * off_steps else np.arange(len(people))


def _natural_order(ids: Any) -> NDArray:
    """S9 comes before S10."""
    keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(each)) for each in ids]
    return np.argsort(np.argsort(keys, kind="stable"))


def _only_sorts(samples: Samples, order: NDArray) -> bool:
    """Whether the order is that of a marker or of the follow-up time, and so not the assay's."""
    outcome = samples.outcome
    rows = order.argsort()
    rows = rows[outcome.event[rows] == (outcome.event.mean() > 0.5)][:200]
    markers = np.flatnonzero(~samples.clinical)
    times = [] if outcome.time is None else [outcome.time[rows, None]]
    if outcome.entry is not None:
        times += [outcome.entry[rows, None], times[0] - outcome.entry[rows, None]]
    parts = (samples.take(rows, markers[part]) for part in slabs(len(rows), len(markers)))
    for steps in (np.diff(values, axis=0) for values in chain(times, parts)):
        rises, falls = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
        if ((rises * falls == 0) & (rises + falls >= 12)).any():
            return True
    return False


def _unexplained(
    samples: Samples, rows: NDArray, among: NDArray | None = None
) -> tuple[NDArray, NDArray, NDArray]:
    """The markers' ranks ``among`` some rows or all; what outcome and covariates leave of them in
    ``rows``; and its loadings."""
    among, columns = samples.everyone if among is None else among, np.flatnonzero(~samples.clinical)
    columns = columns[:: -(-len(columns) // min(MOST_MARKERS, MOST_VALUES // len(among)))]
    ranks = column_ranks(samples.take(among, columns))
    ranks = np.nan_to_num(ranks / (~np.isnan(ranks)).sum(axis=0), copy=False, nan=0.5)
    covariates = samples.everyones_clinical_model.values(samples.covariate_table)[rows]
    known = np.column_stack([np.ones(len(rows)), samples.outcome.event[rows], covariates])
    rest = ranks[among.searchsorted(rows)]
    rest -= known @ np.linalg.lstsq(known, rest)[0]
    return ranks, rest, randomized_svd(rest, min(N_COMPONENTS, *rest.shape), random_state=0)[2].T


def _drift_p(values: NDArray, event: NDArray, order: NDArray) -> float:
    """Bonferroni's p for any column's differing between short, middling or long stretches."""
    sizes = 3, int(len(event) ** 0.5), len(event) // 6 + 1
    chances = np.array([_stretches(values, event, order, size)[0] for size in sizes])
    return float(chances.min() * chances.size)


def _stretches(
    values: NDArray, event: NDArray, order: NDArray, size: int
) -> tuple[NDArray, NDArray]:
    """Each column's analysis of variance over stretches: its p, and the squares between them."""
    values, n, n_controls = values[np.lexsort((order, event))], len(event), int((~event).sum())
    starts = np.r_[np.arange(0, n_controls, size), np.arange(n_controls, n, size)]
    sizes = np.diff(starts, append=n)[:, None]
    between = (np.add.reduceat(values, starts) ** 2 / sizes).sum(axis=0)
    df_between, df_within = len(starts) - len(np.unique(event)), n - len(starts)
    ratio = between / ((values**2).sum(axis=0) - between + 1e-9) * df_within / max(df_between, 1)
    return np.nan_to_num(fdtrc(df_between, df_within, ratio), nan=1.0), between
