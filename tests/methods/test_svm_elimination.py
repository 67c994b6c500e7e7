import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import RFE, RFECV
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from markerbook.methods.solvers import linear_svm
from markerbook.methods.solvers.svm_elimination import (
    accuracy_curve,
    shrinking_svms,
    surviving_features,
)

LIBSVM = SVC(kernel="linear", tol=1e-9)


def orderings(seed, n=60, width=16, shift=0.5, n_patterns=None):
    """Signs with a repeated, a mirrored and a constant column, and rows that may repeat."""
    rng = np.random.default_rng(seed)
    y = np.append([False, True], rng.random(n - 2) < rng.uniform(0.1, 0.9))
    noise = rng.normal(size=(n_patterns or n, width))
    noise = noise[rng.integers(len(noise), size=n)] if n_patterns else noise
    features = np.sign(np.round(noise + shift * y[:, None]))
    features[:, -1], features[:, -2], features[:, -3] = features[:, 0], -features[:, 1], 0
    return features.astype(np.int8), y


def objective(features, y, weights, intercept):
    margins = (2 * y - 1) * (features @ weights + intercept)
    return weights @ weights / 2 + np.maximum(1 - margins, 0).sum()


@given(
    st.builds(
        orderings,
        st.integers(0, 10**6),
        st.integers(2, 150),
        st.integers(4, 40),
        st.sampled_from([0, 0.3, 1, 4]),
        st.sampled_from([None, 1, 3, 20]),
    )
)
def test_every_warm_start_ends_with_no_gap_between_primal_and_dual(case):
    features, y = case
    rows, signs = np.column_stack([np.ones(len(y)), features]), 2.0 * y - 1
    dual = linear_svm.cold_start(signs, rows.shape[1])
    for width in range(rows.shape[1], 1, -1):
        weights, intercept = linear_svm.solve(np.ascontiguousarray(rows[:, :width]), signs, dual)
        assert abs(dual.values.sum()) < 1e-7
        assert (abs(signs * dual.values - 0.5) < 0.5 + 1e-7).all()
        np.testing.assert_allclose(weights, dual.values @ rows[:, 1:width], atol=1e-9)
        bound = signs @ dual.values - weights @ weights / 2
        assert objective(rows[:, 1:width], y, weights, intercept) == pytest.approx(bound, abs=1e-5)


@pytest.mark.parametrize("shape", [(60, 16, 0.5), (20, 40, 0), (90, 8, 0.3, 5), (30, 6, 4)])
def test_each_svm_equals_libsvm_and_its_weakest_feature_goes(shape):
    features, y = orderings(0, *shape)
    expected = np.arange(features.shape[1])
    for left, weights, intercept in shrinking_svms(features, y):
        np.testing.assert_array_equal(left, expected)
        peer = LIBSVM.fit(features[:, left], y)
        np.testing.assert_allclose(
            [*weights, intercept], [*peer.coef_[0], *peer.intercept_], 0, 1e-6
        )
        expected = np.delete(left, -1 - abs(peer.coef_[0, ::-1]).round(6).argmin())
    assert not len(expected)


def test_without_ties_it_equals_scikit_learn_rfecv():
    rng = np.random.default_rng(0)
    y = rng.random(90) < 0.4
    features = rng.normal(size=(90, 8)) + y[:, None]
    folds = list(StratifiedKFold(3).split(features, y))
    peer = RFECV(LIBSVM, cv=folds).fit(features, y).cv_results_
    expected = np.column_stack([peer[f"split{fold}_test_score"] for fold in range(3)])
    np.testing.assert_array_equal(accuracy_curve(features, y, folds), expected)
    ranking = RFE(LIBSVM, n_features_to_select=1).fit(features, y).ranking_
    for size in (1, 2, 7, 99):
        kept = surviving_features(features, y, size)
        np.testing.assert_array_equal(kept, np.flatnonzero(ranking <= size))
