"""Ridge logistic regression through its dual, for about as many markers as samples or more.

The markers' coefficients are ``Z.T @ dual``, with one number per sample, so a fit needs only the
kernel ``Z @ Z.T``. Newton steps are found by conjugate gradients. Nothing is factorised, and all
the folds of a cross-validation share each product with the kernel.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from markerbook.kernels import fast_kernel
from markerbook.methods.solvers.proximal_newton import ConvergenceError

# A standard deviation of 3,000 per SD keeps finite a covariate that separates the classes.
_FAINT_RIDGE = 1e-7
_MOST_STEPS = 200


class DualRidge:
    """Several fits at once, each to the samples marked in its row of ``training``.

    ``free`` (terms x samples) holds the unpenalised terms, the intercept among them. A solution is
    ``free_coef`` and ``dual``; ``log_odds`` covers every sample, held-out ones included.
    """

    def __init__(self, kernel: NDArray, free: NDArray, cases: NDArray, training: NDArray) -> None:
        self._kernel, self._free, self._cases = kernel, free, cases
        self._training = training.astype(float)
        self.free_coef = np.zeros((len(training), len(free)))
        self.dual, self._of_markers = np.zeros((2, *training.shape))

    @property
    def log_odds(self) -> NDArray:
        return self.free_coef @ self._free + self._of_markers

    def solve(self, penalty: float, tolerance: float) -> None:
        """Minimise ``-loglik / n + penalty |b|² / 2`` until a step gains under ``tolerance``."""
        strength = penalty * self._training.sum(axis=1, keepdims=True)
        for _ in range(_MOST_STEPS):
            start = self.free_coef, self.dual, self._of_markers
            ceiling = self._objective(strength) * (1 + 1e-12)
            step, gain = self._newton_step(strength)
            length = np.ones_like(strength)
            for _ in range(50):
                self.free_coef, self.dual, self._of_markers = (
                    part + length * change for part, change in zip(start, step, strict=True)
                )
                if not (worse := self._objective(strength) > ceiling).any():
                    break
                length[worse] /= 2
            if gain.max() < tolerance:
                return
        raise ConvergenceError(f"The fit did not converge at a penalty of {penalty:.3g}.")

    def _objective(self, strength: NDArray) -> NDArray:
        loss = np.logaddexp(0, self.log_odds * (1 - 2 * self._cases))
        shrinkage = strength * _dot(self.dual, self._of_markers)
        faint = _FAINT_RIDGE * _dot(self.free_coef, self.free_coef)
        return _dot(loss, self._training) + (shrinkage + faint) / 2

    def _newton_step(self, strength: NDArray) -> tuple[tuple[NDArray, NDArray, NDArray], NDArray]:
        """The change in each part of the solution, and twice the fall in the objective expected."""
        free, risk = self._free, expit(self.log_odds)
        residual = self._training * (self._cases - risk)
        weight = self._training * risk * (1 - risk)
        weighted = weight[:, None] * free
        inverse = np.linalg.inv(weighted @ free.T + _FAINT_RIDGE * np.eye(len(free)))

        def free_fit(score: NDArray) -> NDArray:
            return (inverse @ score[..., None])[..., 0]

        # The free terms are profiled out: they follow every move of the markers' part exactly.
        free_score = residual @ free.T - _FAINT_RIDGE * self.free_coef
        free_step = free_fit(free_score)
        gain = _dot(free_step, free_score)
        left = residual - strength * self.dual - weight * (free_step @ free)

        # Conjugate gradients on the markers' coefficients, each vector held as Z.T @ (its dual).
        step, step_image, direction, image = np.zeros((4, *left.shape))
        previous, enough = np.array(np.inf), None
        for _ in range(left.shape[1]):
            left_image = _images(left.astype(self._kernel.dtype), self._kernel)
            size = _dot(left, left_image)
            if enough is None:
                enough = np.maximum(1e-2 * size, 1e-20 * strength)
            going = size > enough
            if not going.any():
                break
            direction = left + size / previous * direction
            image = left_image + size / previous * image
            answer = free_fit((weight * image) @ free.T)
            curved = strength * direction + weight * (image - answer @ free)
            length = np.divide(size, _dot(image, curved), out=np.zeros_like(size), where=going)
            step += length * direction
            step_image += length * image
            free_step -= length * answer
            left -= length * curved
            gain += length * size
            previous = np.where(going, size, np.inf)
        return (free_step, step, step_image), gain


@fast_kernel
def _images(vectors: NDArray, kernel: NDArray) -> NDArray:
    """``vectors @ kernel``. For a few vectors, BLAS takes twice as long to rearrange the kernel."""
    last, zero = len(kernel) - 1, kernel.dtype.type(0)
    images = np.empty((len(vectors), last + 4))
    for k in range(0, last + 1, 4):
        a, b = kernel[k], kernel[min(k + 1, last)]
        c, d = kernel[min(k + 2, last)], kernel[min(k + 3, last)]
        for row in range(len(vectors)):
            v, image = vectors[row], images[row, k:]
            p = q = r = s = zero
            for i in range(len(v)):
                p, q, r, s = p + a[i] * v[i], q + b[i] * v[i], r + c[i] * v[i], s + d[i] * v[i]
            image[0], image[1], image[2], image[3] = p, q, r, s
    return images[:, : last + 1]


def _dot(left: NDArray, right: NDArray) -> NDArray:
    return np.einsum("fi,fi->f", left, right)[:, None]
