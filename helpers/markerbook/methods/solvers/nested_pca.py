"""Principal components of nested sets of markers, sharing the work between the sets."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.linalg.blas import dsymv, dsyrk
from scipy.sparse.linalg import LinearOperator, eigsh


def nested_components(
    training: NDArray, new: NDArray, sizes: Sequence[int], n_components: int
) -> Iterator[tuple[NDArray, NDArray]]:
    """For each of the rising ``sizes``, the leading components of that many first markers.

    ``training`` and ``new`` are markers x samples, centred beforehand if at all. Each result is
    the scores of both, components x samples, scaled to unit length in training. There are no
    more components than markers or samples, and those beyond the rank are 0.
    """
    n = training.shape[1]
    # Decompose whichever is smaller: products between markers, or between samples. The first
    # are blocks of one matrix, and the second grow by the markers that each set adds.
    narrow = training[: max((size for size in sizes if size <= n), default=0)]
    between_markers = narrow @ narrow.T
    if max(sizes, default=0) > n:
        between_samples, across = np.zeros((n, n), order="F"), np.zeros((n, new.shape[1]))
    n_added = 0
    for size in sizes:
        if size <= n:
            inverse, vectors = _leading(between_markers[:size, :size].T, n_components)
            loadings = vectors * np.sqrt(inverse)
            yield loadings.T @ training[:size], loadings.T @ new[:size]
        else:
            added = training[n_added:size]
            between_samples = dsyrk(1.0, added.T, 1.0, between_samples, overwrite_c=True)
            across += added.T @ new[n_added:size]
            n_added = size
            inverse, vectors = _leading(between_samples, n_components)
            yield (vectors * (inverse > 0)).T, (vectors * inverse).T @ across


def _leading(upper: NDArray, count: int) -> tuple[NDArray, NDArray]:
    """1 / the largest eigenvalues (0 beyond the rank) and their vectors, from an upper triangle."""
    size = len(upper)
    if size > 50 + 4 * count:  # Lanczos: quadratic in size, where a full solution is cubic
        dense = np.asfortranarray(upper)
        product = LinearOperator(upper.shape, lambda v: dsymv(1.0, dense, v), dtype=float)
        start = np.random.default_rng(0).standard_normal(size)
        values, vectors = eigsh(product, count, which="LA", v0=start, tol=1e-9)
    else:
        values, vectors = eigh(upper, lower=False, driver="evd", check_finite=False)
    order = np.argsort(-values)[:count]
    values = values[order]
    real = values > 1e-13 * values[0]
    return np.divide(1, values, out=np.zeros(len(values)), where=real), vectors[:, order]
