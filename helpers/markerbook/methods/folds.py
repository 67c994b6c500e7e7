"""Stratified folds, for an estimator's own tuning and for validating it alike."""

from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from markerbook.errors import InputError
from markerbook.inputs import group_codes

Split = tuple[NDArray, NDArray]
MANY_SAMPLES = 20_000


def stratified_folds(
    strata: ArrayLike,
    n_folds: int,
    seed: int | None,
    groups: ArrayLike | None = None,
    *,
    shuffle: bool = True,
) -> list[Split]:
    """(training, held-out) rows, balanced by ``strata``; rows of one group share a fold."""
    if not isinstance(n_folds, Integral) or n_folds < 2:
        raise InputError(f"n_folds must be a whole number from 2 up, not {n_folds!r}.")
    labels = np.asarray(strata)
    codes = group_codes(strata, groups)
    people = np.arange(len(labels)) if codes is None else codes
    fewest = min(len(pd.unique(people[labels == each])) for each in np.unique(labels))
    if fewest < n_folds:
        raise InputError(
            f"One outcome has {fewest} members: too few for {n_folds} folds. Lower n_folds."
        )
    if codes is not None and len(labels) > MANY_SAMPLES and codes.max() > MANY_SAMPLES / 10:
        # So many groups balance themselves, and scikit-learn would weigh each one in Python.
        of_groups = pd.Series(labels).groupby(codes).max()
        if of_groups.value_counts().min() >= n_folds:
            dealt = stratified_folds(of_groups, n_folds, seed, shuffle=shuffle)
            held_out = (np.isin(codes, test) for _, test in dealt)
            return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out]
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    folds = splitter(n_folds, shuffle=shuffle, random_state=seed)
    # Sorted, so that the folds do not depend on which group comes first.
    ranked = None if groups is None else pd.factorize(np.asarray(groups), sort=True)[0]
    return list(folds.split(labels, labels, ranked))


def event_strata(event: NDArray, n_folds: int, groups: ArrayLike | None = None) -> NDArray:
    """Events and censored people, or one stratum if the censored are too few to share out."""
    people = np.arange(len(event)) if groups is None else np.asarray(groups)
    return event if len(pd.unique(people[~event])) >= n_folds else np.ones_like(event)
