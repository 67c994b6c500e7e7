"""Samples that are in a cohort twice, which would otherwise be tested on themselves."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from markerbook.cohort.doubts import Choice, Doubt
from markerbook.cohort.leaks import centred_ranks, is_batch_name, words_of
from markerbook.columnwise import slabs, slabs_of
from markerbook.errors import some_of
from markerbook.tables.features import label_keys
from markerbook.tables.names import is_id_name

# Two samples are twins if their squared distance is under this share of the typical one between
# nearest neighbours. Chance does not come near it once there are enough markers.
TWIN_DISTANCE = 0.1
FEWEST_MARKERS_FOR_TWINS = 30
MOST_MARKERS_FOR_TWINS = 500
MOST_COMPARED_IN_FULL, N_SORTINGS, ROWS_COMPARED = 20_000, 12, 400
_ONE_ROW = "Without a `group` that joins them, keep one row for each person."
_NOT_A_PERSON = {"visit", "well", "cohort", "platform", "group", "event", "hospital", "clinic"}


def repeated_ids(
    frame: pd.DataFrame, id_column: str | None, groups: pd.Series | None
) -> list[Doubt]:
    """An id that repeats is a person or sample seen twice, and must lie within one group."""
    for column in frame.columns:
        is_personal = is_id_name(column) and not (
            is_batch_name(column) or set(words_of(column)) & _NOT_A_PERSON
        )
        if not is_personal and column != id_column:
            continue
        ids = label_keys(frame[column])
        # One value, or a handful called "study id", labels a source and not a person.
        if ids.nunique() < (10 if re.match("study|sample$", column, re.I) else 2):
            continue
        repeats = ids.notna() & ids.duplicated(keep=False)
        if groups is not None:
            repeats &= ids.map(groups.groupby(ids).nunique()) > 1
        if repeats.any():
            rows = some_of(ids[repeats].sort_values(kind="stable").index)
            choices = [Choice("If it is no id", "exclude", [column])]
            if groups is None:
                choices.insert(0, Choice("If people have several samples", "group", [column]))
            finding = f"Duplicate samples: the column '{column}' repeats in {rows}. {_ONE_ROW}"
            return [Doubt(finding, choices)]
    return []


def identical_rows(markers: pd.DataFrame) -> NDArray:
    """A label per row, shared by rows whose values are too many to be all equal by chance."""
    rows = np.zeros(len(markers), np.uint64)
    for part in slabs_of(markers):
        # One bit pattern for each value, where there are two zeros and many NaNs.
        values = np.fmin(part.to_numpy(float) + 0.0, np.inf)
        hashes = pd.util.hash_array(values.ravel("F")).reshape(values.shape, order="F")
        rows = pd.util.hash_array(rows) + hashes @ np.arange(
            1, 2 * part.shape[1], 2, dtype=np.uint64
        )
    labels = pd.factorize(rows)[0]
    repeated = np.flatnonzero(np.bincount(labels)[labels] > 1)
    # A row's rarity: the log of the chance that another row matches it, marker by marker.
    rarity = np.zeros(len(markers))
    for _, column in markers.iloc[:, : MOST_MARKERS_FOR_TWINS * bool(len(repeated))].items():
        matches = column.iloc[repeated].map(column.value_counts()).fillna(len(markers))
        rarity[repeated] += np.log(len(markers) / matches.to_numpy())
    by_chance = rarity < 3 * np.log(len(markers))
    return np.where(by_chance, len(markers) + np.arange(len(markers)), labels)


def copied_rows(markers: pd.DataFrame, groups: pd.Series | None) -> list[Doubt]:
    labels = pd.Series(identical_rows(markers), markers.index)
    owners = pd.Series(range(len(labels)), labels.index) if groups is None else groups
    copies = labels[owners.groupby(labels).transform("nunique") > 1]
    rows = some_of(copies.sort_values(kind="stable").index, 6)
    finding = f"Duplicate samples: {rows} repeat one another's marker values exactly. {_ONE_ROW}"
    return [Doubt(finding)] if len(copies) else []


def twins(markers: pd.DataFrame) -> tuple[NDArray, NDArray]:
    """Rows that are far too like another to be a different sample, and that other row."""
    if markers.shape[1] < FEWEST_MARKERS_FOR_TWINS:
        return np.empty(0, int), np.empty(0, int)
    chosen = markers.iloc[:, :: -(-markers.shape[1] // MOST_MARKERS_FOR_TWINS)]
    ranks = np.empty(chosen.shape, np.float32)
    for part in slabs(*chosen.shape):
        ranks[:, part] = centred_ranks(chosen.iloc[:, part])
    if len(ranks) > MOST_COMPARED_IN_FULL:
        return _twins_by_sorting(ranks)
    nearest, distances = _neighbours(ranks, np.arange(len(ranks)), 500)
    is_twin = distances < _twin_limit(distances)
    return np.nonzero(is_twin)[0], nearest[is_twin]


def _twin_limit(distances: NDArray) -> float:
    return TWIN_DISTANCE * np.median(distances.max(axis=1))


def _neighbours(ranks: NDArray, rows: NDArray, at_once: int) -> tuple[NDArray, NDArray]:
    """The nearest others to these rows, and their squared distances."""
    squares = np.einsum("ij,ij->i", ranks, ranks)
    # With four neighbours, a cohort run wholly in duplicate or triplicate still has a yardstick.
    nearest, distances = np.empty((len(rows), 4), int), np.empty((len(rows), 4))
    for start in range(0, len(rows), at_once):
        own = rows[here := slice(start, start + at_once)]
        block = squares[own, None] + squares - 2 * ranks[own] @ ranks.T
        block[np.arange(len(own)), own] = np.inf
        nearest[here] = np.argpartition(block, 3, axis=1)[:, :4]
        distances[here] = np.take_along_axis(block, nearest[here], axis=1)
    return nearest, distances


def _twins_by_sorting(ranks: NDArray) -> tuple[NDArray, NDArray]:
    """Twins nearly always lie on the same side of a random plane (Charikar 2002).

    So rows are sorted by their sides of a few planes, and compared with those that come near them.
    """
    rng, found = np.random.default_rng(0), []
    limit = _twin_limit(_neighbours(ranks, rng.choice(len(ranks), 100, replace=False), 50)[1])
    for _ in range(N_SORTINGS):
        sides = ranks @ rng.standard_normal((ranks.shape[1], 20), np.float32) > 0
        order = np.argsort(sides @ 2 ** np.arange(20), kind="stable")
        for rows in np.array_split(order, len(order) // ROWS_COMPARED):
            products = (near := ranks[rows]) @ near.T
            halves = products.diagonal() / 2 - limit / 4
            is_close = products - halves > halves[:, None]
            np.fill_diagonal(is_close, False)
            has_twin = is_close.any(axis=1)
            found.append(np.array([rows[has_twin], rows[is_close[has_twin].argmax(axis=1)]]))
    first, second = np.hstack(found)
    return first, second


def join_twins(markers: pd.DataFrame, groups: pd.Series | None) -> tuple[NDArray | None, int]:
    """Group labels in which twins share a group, and how many samples that moved together."""
    labels = np.arange(len(markers)) if groups is None else pd.factorize(groups)[0]
    first, second = twins(markers)
    apart = labels[first] != labels[second]
    if not apart.any():
        return None if groups is None else labels, 0
    links = coo_array((np.ones(len(first)), (labels[first], labels[second])), (len(labels),) * 2)
    joined = connected_components(links, directed=False)[1][labels]
    return joined, len(np.union1d(first[apart], second[apart]))


def seen_before(training: pd.DataFrame, new: pd.DataFrame) -> NDArray:
    """Which new samples have the marker values, or nearly, of a training sample."""
    both, n = pd.concat([training, new], ignore_index=True), len(training)
    labels = identical_rows(both)
    seen = np.isin(labels, labels[:n])
    first, second = twins(both)
    seen[first[second < n]] = True
    return seen[n:]
