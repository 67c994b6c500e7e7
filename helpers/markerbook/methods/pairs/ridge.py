"""The final model of a pair signature."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import check_scoring

from markerbook.methods.base import LogOddsMixin
from markerbook.methods.folds import Split
from markerbook.methods.solvers.proximal_newton import ConvergenceError


class RidgeLogistic(LogOddsMixin, ClassifierMixin, BaseEstimator):
    """scikit-learn's ridge logistic regression, with the inverse penalty ``C``.

    Newton's method solves it exactly, so the solver's path cannot decide which ``C`` is best.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(self, X: NDArray, y: NDArray) -> Self:
        self.classes_ = np.unique(y)
        rows = np.column_stack([np.ones(len(X)), X])
        rows[y == self.classes_[0]] *= -1
        penalty = np.append(0, np.full(X.shape[1], 1 / self.C))

        def loss(coef: NDArray) -> float:
            return float(penalty @ coef**2 / 2 - log_expit(rows @ coef).sum())

        coef = np.zeros(len(penalty))
        for _ in range(100):
            miss = expit(-rows @ coef)
            score, root = miss @ rows - penalty * coef, rows.T * np.sqrt(miss * (1 - miss))
            step = np.linalg.solve(root @ root.T + np.diag(penalty), score)
            if step @ score < 1e-9:
                self.intercept_, self.coef_ = coef[0] + step[0], coef[1:] + step[1:]
                return self
            ceiling = loss(coef) * (1 + 1e-12)
            while loss(coef + step) > ceiling:
                step /= 2
            coef += step
        raise ConvergenceError(f"The fit did not converge with C = {self.C:g}.")

    def decision_function(self, X: NDArray) -> NDArray:
        return np.asarray(X) @ self.coef_ + self.intercept_

    def predict(self, X: NDArray) -> NDArray:
        return self.classes_[(self.decision_function(X) > 0).astype(int)]


def best_C(
    X: NDArray, is_case: NDArray, folds: Sequence[Split], grid: Sequence[float], scoring: str
) -> float:
    """The first ``C`` with the best mean score in the folds, as ``GridSearchCV`` would choose."""
    scorer = _FAST_SCORERS.get(scoring) or check_scoring(RidgeLogistic(), scoring)

    def merit(C: float) -> float:
        fits = ((RidgeLogistic(C).fit(X[seen], is_case[seen]), new) for seen, new in folds)
        return float(np.mean([scorer(model, X[new], is_case[new]) for model, new in fits]))

    return max(grid, key=merit)


# scikit-learn's own take longer to check their input than the fits take.
_FAST_SCORERS = {
    "accuracy": lambda model, X, y: np.mean(model.predict(X) == y),
    "neg_log_loss": lambda model, X, y: log_expit(model.decision_function(X) * (2 * y - 1)).mean(),
}
