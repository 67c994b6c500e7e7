"""Penalised logistic fits to one cohort and its folds, on glmnet's scale of penalties."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from markerbook.methods.solvers.dual_ridge import DualRidge
from markerbook.methods.solvers.proximal_newton import PathSolver
from markerbook.methods.solvers.standard_columns import StandardColumns

# A held-out deviance needs far fewer digits than a final fit; single precision will do.
_PATH_TOLERANCE = 5e-3
_DUAL_TOLERANCE = 0.3
# Tuning stops at a held-out loss this many times the least so far, and the training rows' own.
_WELL_ABOVE, _BY_HEART = 1.1, 4
# As in cv.glmnet, no held-out probability counts as less than 1e-5. Otherwise one carrier of a
# rare genotype, whose coefficient has no finite estimate in that fold, could choose the penalty.
_MOST_LOSS = -np.log(1e-5)


class LogisticLikelihood:
    """The log-likelihood of the ``rows``, at the log odds ``eta`` of every sample."""

    def __init__(self, cases: NDArray, rows: NDArray, eta: NDArray) -> None:
        self._rows, self._n = rows, len(eta)
        self._sign = 2.0 * cases[rows] - 1
        margin = self._sign * eta[rows]
        self._miss = expit(-margin)
        self.log_likelihood = -float(_log_loss(margin).sum())

    @cached_property
    def residuals(self) -> NDArray:
        residuals = np.zeros(self._n)
        residuals[self._rows] = self._sign * self._miss
        return residuals

    def information_root(self, columns: NDArray, which: NDArray) -> NDArray:
        """R, a row per chosen column, such that ``R @ R.T`` is the information."""
        root = columns[which].take(self._rows, axis=1)
        root *= np.sqrt(self._miss * (1 - self._miss))
        return root


class LogisticProblem:
    """A cohort, standardised once for any number of fits."""

    def __init__(
        self, values: NDArray, cases: NDArray, penalised: NDArray, l1_ratio: float
    ) -> None:
        self._cases, self._l1_ratio, self._rows = cases, l1_ratio, np.arange(len(cases))
        self._columns = StandardColumns(values, self._rows, intercept=True)
        # As in glmnet, the penalty factors average 1 over the columns.
        self._factor = len(penalised) / max(penalised.sum(), 1)
        self._penalised = np.append(penalised, False)
        self._start = self._solver(self._rows)
        self._dual = l1_ratio == 0 and 4 * penalised.sum() > len(cases)

    @property
    def largest_penalty(self) -> float:
        """Where the first marker enters; for ridge, where it would at a ratio of 0.001."""
        return (self._start.largest_penalty or 1.0) / max(self._l1_ratio, 1e-3)

    def path(self, penalties: NDArray) -> Iterator[tuple[NDArray, float]]:
        """The coefficients, on the original scale, and the intercept at each falling penalty."""
        solver = self._start.branch(self._l1_ratio)
        for penalty in penalties:
            if self._dual and penalty > 0:
                coef = self._ridge_coef(penalty)
            else:
                solver.solve(penalty)
                coef = solver.original_coef()
            yield coef[:-1], float(coef[-1] - self._columns.mean[:-1] @ coef[:-1])

    def held_out_deviance(
        self, folds: Sequence[tuple[NDArray, NDArray]], penalties: NDArray
    ) -> Iterator[float]:
        """At each falling penalty, the deviance of the held-out rows, summed over the folds.

        A rise alone does not end the path: the deviance can then fall further, as it does when
        what matters is the ratio of two similar markers. It ends once the fits have also learned
        their own rows by heart, where the rest would cost the most.
        """
        training = np.zeros((len(folds), len(self._rows)), bool)
        for mask, (rows, _) in zip(training, folds, strict=True):
            mask[rows] = True
        paths = self._dual_paths if self._dual else self._primal_paths
        least = previous = np.inf
        for log_odds in paths(training, penalties):
            losses = np.minimum(_log_loss(log_odds * (2.0 * self._cases - 1)), _MOST_LOSS)
            held_out = losses[~training]
            yield 2 * float(held_out.sum())
            loss = held_out.mean()
            if loss > max(previous, _WELL_ABOVE * least, _BY_HEART * losses[training].mean()):
                return
            least, previous = min(least, loss), loss

    def _primal_paths(self, training: NDArray, penalties: NDArray) -> Iterator[NDArray]:
        starts = (self._solver(np.flatnonzero(mask)) for mask in training)
        solvers = [start.branch(self._l1_ratio, _PATH_TOLERANCE) for start in starts]
        for penalty in penalties:
            for solver in solvers:
                solver.solve(penalty)
            yield np.array([solver.linear_predictor() for solver in solvers])

    def _dual_paths(self, training: NDArray, penalties: NDArray) -> Iterator[NDArray]:
        ridge = self._ridge(self._kernel.astype(np.float32), training)
        # A covariate that separates a fold must not still be growing as the penalty falls: the
        # held-out deviance would blame the penalty.
        ridge.solve(penalties[0] * self._factor, 1e-8)
        for penalty in penalties:
            ridge.solve(penalty * self._factor, _DUAL_TOLERANCE)
            yield ridge.log_odds

    def _solver(self, rows: NDArray) -> PathSolver:
        likelihood_at = partial(LogisticLikelihood, self._cases, rows)
        return PathSolver(self._columns, likelihood_at, rows, self._penalised * self._factor)

    @cached_property
    def _kernel(self) -> NDArray:
        markers = self._columns.values[self._penalised]
        return markers.T @ markers

    def _ridge(self, kernel: NDArray, training: NDArray) -> DualRidge:
        free = self._columns.values[~self._penalised]
        return DualRidge(kernel, free, self._cases.astype(float), training)

    def _ridge_coef(self, penalty: float) -> NDArray:
        ridge = self._ridge(self._kernel, np.ones((1, len(self._rows)), bool))
        ridge.solve(penalty * self._factor, 1e-10)
        coef = self._columns.values @ ridge.dual[0]
        coef[~self._penalised] = ridge.free_coef[0]
        return coef / self._columns.scale


def _log_loss(margin: NDArray) -> NDArray:
    """``log(1 + exp(-margin))``, several times as fast as ``np.logaddexp``."""
    return np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0)
