"""A lower Cholesky factor whose first ``size`` rows follow a changing set of coordinates."""

import numpy as np
from numpy.typing import NDArray

from markerbook.kernels import fast_kernel, kernel


@kernel
def solve_factored(factor: NDArray, vector: NDArray, size: int) -> None:
    """Overwrite ``vector[:size]`` with the solution of a system, given its lower factor."""
    solve_lower(factor, vector, size)
    solve_upper(factor, vector, size)


@fast_kernel
def dot(left: NDArray, right: NDArray, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += left[i] * right[i]
    return total


@kernel
def solve_lower(factor: NDArray, vector: NDArray, size: int) -> None:
    for k in range(size):
        vector[k] = (vector[k] - dot(factor[k], vector, k)) / factor[k, k]


@fast_kernel
def solve_upper(factor: NDArray, vector: NDArray, size: int) -> None:
    for k in range(size - 1, -1, -1):
        row = factor[k]
        vector[k] = value = vector[k] / row[k]
        for i in range(k):
            vector[i] -= value * row[i]


@fast_kernel
def remove(factor: NDArray, support: NDArray, size: int, position: int) -> int:
    """Delete a row of the factor, and restore its triangle by Givens rotations."""
    size -= 1
    for k in range(position, size):
        support[k] = support[k + 1]
        row, below = factor[k], factor[k + 1]
        for i in range(k + 2):
            row[i] = below[i]
    for k in range(position, size):
        radius = np.sqrt(factor[k, k] ** 2 + factor[k, k + 1] ** 2)
        cosine, sine = factor[k, k] / radius, factor[k, k + 1] / radius
        for i in range(k, size):
            left, right = factor[i, k], factor[i, k + 1]
            factor[i, k] = cosine * left + sine * right
            factor[i, k + 1] = cosine * right - sine * left
    return size
