"""Recursive feature elimination with a linear SVM (Guyon et al. 2002), for small whole numbers.

These are the steps of ``RFECV(SVC(kernel="linear", C=1))``, but each SVM starts from the one before
and is solved exactly. libsvm stops early, so where two weights are close it may drop the other.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.methods.solvers import linear_svm
from markerbook.parallel import parallel_map

# Weights this close are equal, and the last such feature goes. A score this close to 0 is a case.
TIE = 1e-6


def accuracy_curve(
    features: NDArray, is_case: NDArray, folds: Sequence[tuple[NDArray, NDArray]]
) -> pd.DataFrame:
    """Held-out accuracy by number of features (rows) and fold, eliminating within each fold."""

    def of_fold(fold: tuple[NDArray, NDArray]) -> NDArray:
        training, held_out = fold
        weights, intercepts = np.zeros((features.shape[1],) * 2), np.zeros(features.shape[1])
        for left, coef, intercept in shrinking_svms(features[training], is_case[training]):
            weights[left, len(left) - 1], intercepts[len(left) - 1] = coef, intercept
        called = features[held_out] @ weights + intercepts > -TIE
        return np.mean(called == is_case[held_out, None], axis=0)

    curves = np.array(parallel_map(of_fold, folds, threads=True))
    sizes = pd.RangeIndex(1, features.shape[1] + 1, name="features")
    return pd.DataFrame(curves.T, index=sizes).rename_axis(columns="fold")


def surviving_features(features: NDArray, is_case: NDArray, size: int) -> NDArray:
    """The positions of the last ``size`` features to be eliminated, or all if there are fewer."""
    return next(left for left, *_ in shrinking_svms(features, is_case) if len(left) <= size)


def shrinking_svms(features: NDArray, is_case: NDArray) -> Iterator[tuple[NDArray, NDArray, float]]:
    """From all features down to one: those left, and their SVM's weights and intercept."""
    signs, left = 2.0 * is_case - 1, np.arange(features.shape[1])
    rows = np.ascontiguousarray(np.column_stack([np.ones(len(signs)), features]))
    dual = linear_svm.cold_start(signs, rows.shape[1])
    while len(left):
        weights, intercept = linear_svm.solve(rows, signs, dual)
        yield left, weights, intercept
        weakest = np.flatnonzero(abs(weights) < abs(weights).min() + TIE)[-1]
        left, rows = np.delete(left, weakest), np.delete(rows, weakest + 1, axis=1)
