"""Two ways to minimise a penalised quadratic whose Hessian is ``root @ root.T``.

``root`` has a row per coefficient and a column per sample. One model factorises a matrix the size
of the support, the other a matrix the size of the sample; the smaller is the faster.
"""

from copy import copy

import numpy as np
from numpy.typing import NDArray

from markerbook.methods.solvers.cholesky import solve_factored
from markerbook.methods.solvers.coordinate_descent import DAMPING, descend

_WORTH_LAPACK = 150


class GramModel:
    """Keeps the Hessian, and the Cholesky factor of the support from one problem to the next."""

    def __init__(self, root: NDArray) -> None:
        self._roots = [root]
        self._hessian = root @ root.T
        self._forget_support()

    def branch(self) -> "GramModel":
        """An independent model that shares this one's Hessian."""
        model = copy(self)
        model._forget_support()
        return model

    def close(self) -> None:
        """Free the root, which only ``extend`` needs."""
        self._roots = []

    def _forget_support(self) -> None:
        self._factor = np.empty_like(self._hessian)
        self._support = np.empty(len(self._hessian), np.intp)
        self._size, self._l2 = 0, np.empty(0)

    def extend(self, root: NDArray) -> None:
        """Append coefficients, given their rows of the root."""
        self._roots = [*self._roots, root]
        old, size = len(self._hessian), self._size
        hessian, factor = np.empty((2, old + len(root), old + len(root)))
        hessian[:old, :old] = self._hessian
        hessian[:, old:] = np.concatenate([block @ root.T for block in self._roots])
        hessian[old:, :old] = hessian[:old, old:].T
        factor[:size, :size] = self._factor[:size, :size]
        self._hessian, self._factor = hessian, factor
        self._support = np.concatenate([self._support, np.empty(len(root), np.intp)])

    def minimise(
        self, gradient: NDArray, coef: NDArray, l1: NDArray, l2: NDArray
    ) -> tuple[NDArray, NDArray]:
        """The minimum, from ``coef`` and the gradient there, and the model's gradient at it."""
        if l2 is not self._l2:
            if not self._size or (l2[: len(self._l2)] != self._l2).any():
                self._factorise(coef, l1, l2)
            self._l2 = l2
        coef, gradient = coef.copy(), gradient.copy()
        self._size = descend(
            self._hessian, gradient, coef, l1, l2, self._factor, self._support, self._size
        )
        return coef, gradient

    def _factorise(self, coef: NDArray, l1: NDArray, l2: NDArray) -> None:
        """Factorise a large support at once; ``descend`` builds up a small one by itself."""
        self._size = 0
        if len(coef) < _WORTH_LAPACK:
            return
        support = np.flatnonzero((coef != 0) | (l1 == 0))
        if len(support) >= _WORTH_LAPACK:
            self._size = size = len(support)
            block = self._hessian[support].take(support, axis=1)
            block.flat[:: size + 1] = block.diagonal() * (1 + DAMPING) + l2[support] + 1e-100
            self._factor[:size, :size] = np.linalg.cholesky(block)
            self._support[:size] = support


class SampleSpaceModel:
    """For ridge-like fits that keep more coefficients than there are samples.

    With an L2 penalty, every coefficient is a soft-thresholded function of ``u = root.T @ step``,
    which has one value per sample. Newton's method finds u on the dual, a convex piecewise
    quadratic, and is exact as soon as a step leaves the coefficients' signs as they were.
    """

    def __init__(self, root: NDArray) -> None:
        self._root = root
        self._curvature = np.einsum("ji,ji->j", root, root)
        self._l2 = self._ridge = np.empty(0)
        # The kernel is ``root.T @ (weights * root)``; the factor is that of I plus the kernel.
        self._weights, self._kernel = np.zeros(len(root)), np.zeros((root.shape[1],) * 2)
        self._factor: NDArray | None = None

    def extend(self, root: NDArray) -> None:
        """Append coefficients, given their rows of the root."""
        self._root = np.concatenate([self._root, root])
        self._curvature = np.concatenate([self._curvature, np.einsum("ji,ji->j", root, root)])
        self._weights = np.concatenate([self._weights, np.zeros(len(root))])

    def minimise(
        self, gradient: NDArray, coef: NDArray, l1: NDArray, l2: NDArray
    ) -> tuple[NDArray, NDArray]:
        """The minimum, from ``coef`` and the gradient there, and the model's gradient at it."""
        root = self._root
        if l2 is not self._l2:
            self._change_penalty(l2)
        ridge = self._ridge

        def shrink(pull: NDArray) -> NDArray:
            return (pull - np.minimum(np.maximum(pull, -l1), l1)) / ridge

        def same_signs(first: NDArray, second: NDArray) -> bool:
            return bool(((np.sign(first) == np.sign(second)) | (l1 == 0)).all())

        start = pull = (ridge - l2) * coef - gradient

        # The first guess is that no coefficient changes its sign or leaves 0.
        weights = ((coef != 0) | (l1 == 0)) / ridge
        u = self._solve(weights, ((pull - l1 * np.sign(coef)) * weights - coef) @ root)
        pull = pull - root @ u
        before, new, length = coef, shrink(pull), 1.0
        for _ in range(100):
            if length < 1e-10 or (length == 1 and same_signs(new, before)):
                break
            step = self._solve((new != 0) / ridge, (new - coef) @ root - u)
            change, length, before = root @ step, 1.0, new
            new = shrink(pull - change)
            along, square = step @ u + change @ coef, step @ step
            while length > 1e-10 and not (length == 1 and same_signs(new, before)):
                if length * (2 * along + length * square) + ridge @ (new**2 - before**2) <= 0:
                    break
                length /= 2
                new = shrink(pull - length * change)
            u, pull = u + length * step, pull - length * change
        return new, gradient + start - pull

    def _change_penalty(self, l2: NDArray) -> None:
        """Along a path nearly all of ``l2`` changes by one factor, and the kernel with it."""
        if len(self._l2):
            most = self._l2.argmax()
            growth = self._l2[most] / l2[most]
            self._weights *= growth
            self._kernel *= growth
            self._factor = None
        # Coefficients with no L2 penalty are tied weakly to where they are now.
        self._l2, self._ridge = l2, np.maximum(l2, 1e-7 * self._curvature + 1e-100)

    def _solve(self, weights: NDArray, vector: NDArray) -> NDArray:
        change = weights - self._weights
        for sign in (1, -1):
            changed = np.flatnonzero(sign * change > 1e-12 * weights)
            if len(changed):
                rows = self._root[changed]
                rows *= np.sqrt(sign * change[changed, None])
                self._kernel += sign * (rows.T @ rows)
                self._factor = None
        self._weights = weights
        if self._factor is None:
            self._factor = np.linalg.cholesky(self._kernel + np.eye(len(self._kernel)))
        solve_factored(self._factor, vector, len(vector))
        return vector
