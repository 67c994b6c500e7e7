"""The cross-validated grid of supervised PCA: z thresholds by numbers of components."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from markerbook.errors import InputError
from markerbook.inputs import check_same_rows
from markerbook.methods.folds import stratified_folds
from markerbook.methods.logistic.screen import ScreenInput
from markerbook.methods.logistic.unpenalised import orthonormal_design
from markerbook.methods.solvers.marker_fits import fit_components
from markerbook.methods.solvers.nested_pca import nested_components
from markerbook.metrics.binary import column_aucs

DEFAULT_THRESHOLDS = tuple(step / 10 for step in range(1, 51))
DEFAULT_COMPONENTS = tuple(range(1, 11))


class TooFewMarkers(InputError):
    """Fewer markers pass the threshold than there are components to compute."""


def score_grid(
    X: Any,
    y: ArrayLike,
    covariates: Sequence[Any] | None = None,
    *,
    thresholds: Any = None,
    n_components: Any = None,
    covariates_in_model: bool | Sequence[bool] = True,
    centre: bool = True,
    scale: bool = False,
    n_folds: int = 10,
    random_state: int = 0,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """The mean held-out AUC of every cell; screening and PCA are redone inside each fold.

    The default grid is 0.1 to 5.0 by 1 to 10. ``covariates_in_model=[True, False]`` scores both
    models for little more than the cost of one. A row has ``covariates_in_model``, ``threshold``,
    ``n_components``, ``auc``, the mean ``n_markers``, and two counts of folds: ``too_few``
    (fewer markers or samples than components; ``auc`` is then NaN) and ``separated``.
    Samples with the same label in ``groups`` stay in one fold.
    """
    data = ScreenInput.read(X, y, covariates)
    check_same_rows(X, y, groups)
    limits, counts = checked_grid(thresholds, n_components)
    models = np.unique(covariates_in_model).astype(bool)
    folds = stratified_folds(data.y, n_folds, random_state, groups)
    if any(len(np.unique(data.y[test])) < 2 for _, test in folds):
        raise InputError(f"There are too few groups to put both classes in {n_folds} folds.")
    # Every fold reads it marker by marker, twice.
    data = replace(data, values=np.ascontiguousarray(data.values))
    scored = [_score_fold(data, fold, limits, counts, models, centre, scale) for fold in folds]
    auc, separated, n_markers = (np.array(part) for part in zip(*scored, strict=True))
    cells = pd.MultiIndex.from_product(
        [models, limits, counts], names=["covariates_in_model", "threshold", "n_components"]
    )
    columns = {
        "auc": auc.mean(axis=0),
        "n_markers": np.broadcast_to(n_markers.mean(axis=0)[:, None], auc.shape[1:]),
        "too_few": np.isnan(auc).sum(axis=0),
        "separated": separated.sum(axis=0),
    }
    return pd.DataFrame({k: v.ravel() for k, v in columns.items()}, cells).reset_index()


def best_setting(grid: pd.DataFrame, z: ArrayLike) -> tuple[float, int, float]:
    """The threshold, number of components and AUC of the best cell that can be fitted.

    ``z`` is the screen of the whole sample, in which a cell may lack markers although every
    fold had enough. Of equal cells, that with the fewest components, then markers, is taken.
    """
    usable = grid[count_above(z, grid["threshold"]) >= grid["n_components"]]
    best = usable[usable["auc"] >= usable["auc"].max() - 1e-12]
    if best.empty:
        raise TooFewMarkers(
            "Every cell of the grid has fewer markers or samples than components, in some fold "
            "or in the whole sample. Try lower thresholds or fewer components."
        )
    cell = best.sort_values(["n_components", "threshold"], ascending=[True, False]).iloc[0]
    return float(cell["threshold"]), int(cell["n_components"]), float(cell["auc"])


def count_above(z: ArrayLike, thresholds: ArrayLike) -> NDArray:
    """How many markers pass each threshold on ``abs(z)``."""
    strength = np.sort(np.nan_to_num(np.abs(z)))
    return len(strength) - strength.searchsorted(np.asarray(thresholds), "right")


def checked_grid(thresholds: Any, n_components: Any) -> tuple[NDArray, NDArray]:
    """Each setting (a number, several, or None for the default grid) as a sorted array."""
    limits = np.unique(DEFAULT_THRESHOLDS if thresholds is None else thresholds)
    counts = np.unique(DEFAULT_COMPONENTS if n_components is None else n_components)
    if not limits.size or limits.dtype.kind not in "iuf" or not (limits >= 0).all():
        raise InputError(f"A threshold on |z| must be a number from 0 up, not {thresholds!r}.")
    if not counts.size or counts.dtype.kind not in "iu" or counts.min() < 1:
        raise InputError(f"n_components must be a whole number from 1 up, not {n_components!r}.")
    return limits.astype(float), counts


def centre_and_spread(markers: NDArray, centre: bool, scale: bool) -> tuple[NDArray, NDArray]:
    """What to subtract from each marker (a row), and what to divide it by, before PCA."""
    spread = markers.std(axis=1, keepdims=True) if scale else np.ones((len(markers), 1))
    return markers.mean(axis=1, keepdims=True) if centre else np.zeros_like(spread), spread


def _score_fold(
    data: ScreenInput,
    fold: tuple[NDArray, NDArray],
    limits: NDArray,
    counts: NDArray,
    models: NDArray,
    centre: bool,
    scale: bool,
) -> tuple[NDArray, NDArray, NDArray]:
    """AUC and separation (models x thresholds x counts), and the markers above each threshold."""
    (train, test), clinical, y = fold, data.clinical, data.y
    strength = np.nan_to_num(np.abs(data.screen(train)[2]))
    n_markers = count_above(strength, limits)
    ranked = np.flatnonzero(data.is_marker)[np.argsort(-strength)[: n_markers.max()]]
    training, held_out = (data.values[ranked].take(rows, axis=1) for rows in fold)
    origin, spread = centre_and_spread(training, centre, scale)
    for part in (training, held_out):
        part -= origin
        part /= spread

    bases = []
    for with_covariates in models:
        columns = clinical if with_covariates else clinical[:, :0]
        base, to_columns = orthonormal_design(columns[train])
        bases.append((base, (columns[test] @ to_columns[1:] + to_columns[0]).T))

    auc = np.full((len(models), len(limits), len(counts)), np.nan)
    separated = np.zeros(auc.shape, dtype=bool)
    sizes = np.unique(n_markers[n_markers >= counts[0]]).tolist()
    most = min(counts[-1], len(train) - 1)
    for size, (fitted, new) in zip(
        sizes, nested_components(training, held_out, sizes, most), strict=True
    ):
        possible = counts <= len(fitted)
        cells, fits = np.ix_(n_markers == size, possible), counts[possible] - 1
        for model, (base, new_base) in enumerate(bases):
            coefs, no_maximum = fit_components(base, fitted, y[train])
            # Rounded, so that samples with equal values tie in whatever order they were summed.
            scores = (coefs[fits] @ np.vstack([new_base, new])).round(10)
            auc[model][cells] = column_aucs(y[test] == 1, scores.T)
            separated[model][cells] = no_maximum[fits]
    return auc, separated, n_markers
