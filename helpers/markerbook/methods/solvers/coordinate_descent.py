"""The subproblem of every elastic-net fit: a quadratic with L1 and L2 penalties.

Cyclic coordinate descent needs thousands of sweeps when markers are nearly collinear. Here the
descent is greedy and fully corrective: the coordinate that most violates optimality joins the
support, and the whole support then moves to its joint minimum, or as far as the first coefficient
that reaches zero. A Cholesky factor follows the support, so each change costs one sweep.
"""

import numpy as np
from numpy.typing import NDArray

from markerbook.kernels import fast_kernel, kernel
from markerbook.methods.solvers.cholesky import dot, remove, solve_factored, solve_lower

# Each curvature is raised by this share, so that duplicate columns can be factorised. That
# shortens a Newton step imperceptibly and does not move the point that the steps converge to.
DAMPING = 1e-11
_SLACK = 1e-11


@fast_kernel
def descend(
    hessian: NDArray,
    gradient: NDArray,
    coef: NDArray,
    l1: NDArray,
    l2: NDArray,
    factor: NDArray,
    support: NDArray,
    size: int,
) -> int:
    """Move ``coef`` to the minimum over b of ``g'd + d'Hd/2 + sum(l1 |b| + l2 b^2 / 2)``.

    Here ``d = b - coef``, and ``hessian`` (H) is symmetric and positive semi-definite. Zeros are
    exact. ``gradient`` (g) is also updated in place, to ``g + Hd``.

    ``factor`` holds the lower Cholesky factor for the coordinates ``support[:size]``. Both are
    updated, and the new size is returned: pass it to the next call with the same ``hessian`` and
    ``l2``, or 0 to start afresh.
    """
    n = len(coef)
    inside, sign = np.zeros(n), np.zeros(n)
    moved, step, pull = np.zeros(n), np.zeros(n), np.zeros(n)
    for k in range(size):
        inside[support[k]] = 1
    for j in range(n):
        if coef[j] != 0 or l1[j] == 0 or inside[j]:
            sign[j] = 1.0 if coef[j] > 0 or (coef[j] == 0 and gradient[j] < 0) else -1.0
            pull[j] = -(gradient[j] + l2[j] * coef[j] + l1[j] * sign[j])
            if not inside[j]:
                size = _add(hessian, l2[j], factor, support, size, j)
                inside[j] = 1

    for _ in range(20 * n + 20):
        for k in range(size):
            step[k] = pull[support[k]]
        solve_factored(factor, step, size)

        length, blocked = 1.0, -1
        for k in range(size):
            j = support[k]
            if l1[j] > 0 and (coef[j] + length * step[k]) * sign[j] < 0:
                length, blocked = -coef[j] / step[k], k
        for k in range(size):
            j = support[k]
            coef[j] += length * step[k]
            moved[j] += length * step[k]
            pull[j] *= 1 - length
        if blocked >= 0:
            j = support[blocked]
            coef[j] = inside[j] = 0
            size = remove(factor, support, size, blocked)
            continue

        _absorb(hessian, moved, gradient)
        worst, entering = 0.0, -1
        for j in range(n):
            excess = abs(gradient[j]) - l1[j] * (1 + _SLACK)
            if excess > worst and not inside[j]:
                worst, entering = excess, j
        if entering < 0:
            break
        size = _add(hessian, l2[entering], factor, support, size, entering)
        sign[entering] = 1.0 if gradient[entering] < 0 else -1.0
        inside[entering], pull[entering] = 1, worst * sign[entering]

    _absorb(hessian, moved, gradient)
    return size


@fast_kernel
def _absorb(hessian: NDArray, moved: NDArray, gradient: NDArray) -> None:
    """Add ``hessian @ moved`` to the gradient, and clear ``moved``."""
    for j in range(len(moved)):
        if moved[j] != 0:
            row, distance = hessian[j], moved[j]
            for i in range(len(gradient)):
                gradient[i] += distance * row[i]
            moved[j] = 0


@kernel
def _add(hessian: NDArray, l2: float, factor: NDArray, support: NDArray, size: int, j: int) -> int:
    row = factor[size]
    for k in range(size):
        row[k] = hessian[j, support[k]]
    solve_lower(factor, row, size)
    floor = DAMPING * hessian[j, j] + 1e-100
    row[size] = np.sqrt(max(hessian[j, j] + l2 - dot(row, row, size), 0.0) + floor)
    support[size] = j
    return size + 1
