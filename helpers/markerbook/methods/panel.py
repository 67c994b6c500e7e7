"""An ordinary logistic or Cox model of a few markers: those given, or those chosen one by one."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning

from markerbook.errors import InputError
from markerbook.inputs import binary_outcome, covariate_mask
from markerbook.methods.adjusted import with_text_covariates
from markerbook.methods.base import LinearScore, check_max_markers
from markerbook.methods.clinical import likelihood_of
from markerbook.methods.cox.elastic_net import CoxScore
from markerbook.methods.logistic.unpenalised import LogOddsClassifier, orthonormal_design
from markerbook.methods.solvers.additive import LikelihoodAt, posterior_mode
from markerbook.metrics.binary import youden_cutoff
from markerbook.metrics.follow_up import outcome_columns

# Precisions of an effect per SD: one too small to move any finite estimate, and a weak one.
NO_PRIOR, WEAK_PRIOR = 1e-8, 1.0
# Where the likelihood has no maximum, only the prior bounds an effect's variance.
UNBOUNDED = 1e3
MOST_TERMS = 500


@dataclass(frozen=True)
class Regression:
    """A fit to ``terms``: a constant, then each column less its ``mean`` and over its ``scale``."""

    terms: NDArray
    mean: NDArray
    scale: NDArray
    weights: NDArray
    likelihood: Any
    covariance: NDArray

    @classmethod
    def of(
        cls,
        values: NDArray,
        likelihood_at: LikelihoodAt,
        shrunk: Any = False,
        start: NDArray | None = None,
    ) -> "Regression":
        """By maximum likelihood, but for a weak prior on the columns marked ``shrunk``."""
        values = np.asfortranarray(values)
        mean, low, high = values.mean(axis=0), values.min(axis=0), values.max(axis=0)
        span, two_valued = high - low, ((values == low) | (values == high)).all(axis=0)
        scale = np.where(span == 0, np.inf, np.where(two_valued, span, values.std(axis=0)))
        terms = np.ascontiguousarray(np.vstack([np.ones(len(values)), ((values - mean) / scale).T]))
        precision = np.append(NO_PRIOR, np.where(shrunk | (span == 0), WEAK_PRIOR, NO_PRIOR))
        return cls(terms, mean, scale, *posterior_mode(terms, precision, likelihood_at, start))

    @property
    def coef(self) -> NDArray:
        return self.weights[1:] / self.scale

    @property
    def unbounded(self) -> NDArray:
        """True for each column that separates the outcomes, or that others determine."""
        return ~(np.abs(self.covariance.diagonal()[1:]) < UNBOUNDED)

    def finite(self, likelihood_at: LikelihoodAt) -> "Regression":
        """This fit, with a weak prior on any effect that has no estimate without one."""
        if not self.unbounded.any():
            return self
        precision = np.append(NO_PRIOR, np.where(self.unbounded, WEAK_PRIOR, NO_PRIOR))
        fit = posterior_mode(self.terms, precision, likelihood_at)
        return Regression(self.terms, self.mean, self.scale, *fit)


def forward_steps(
    values: NDArray, forced: NDArray, likelihood_at: LikelihoodAt
) -> Iterator[tuple[list[int], Regression]]:
    """The columns and the fit: first of the ``forced`` ones, then with each further marker.

    The next is the one that best follows the residuals, once those before it are regressed out of
    it. So a marker can enter for its ratio to another. A step reads ``values`` once.
    """
    used = np.flatnonzero(forced).tolist()
    spread = np.where(np.ptp(values, axis=0) > 0, values.var(axis=0) * len(values), 0.0)
    basis = orthonormal_design(values[:, used])[0]
    left, new, start = spread.copy(), basis[1:], None
    while True:
        fit = Regression.of(values[:, used], likelihood_at, ~forced[used], start)
        yield used, (fit := fit.finite(likelihood_at))
        residuals, start = fit.likelihood.residuals, fit.weights
        products = np.vstack([residuals - (basis @ residuals) @ basis, new]) @ values
        left -= np.sum(products[1:] ** 2, axis=0)
        if not len(free := np.flatnonzero((left > 1e-8 * spread) & ~forced)):
            return
        best = int(free[np.argmax(products[0, free] ** 2 / left[free])])
        own = values[:, best] - (basis @ values[:, best]) @ basis
        own -= own.mean()
        new = own[None] / np.linalg.norm(own)
        used, basis = [*used, best], np.vstack([basis, new])
        spread[best] = np.inf


class _Panel(LinearScore):
    def __init__(
        self, max_markers: int | None = None, covariates: Sequence[Any] | None = None
    ) -> None:
        self.max_markers = max_markers
        self.covariates = covariates

    def staged_scores(self, X: Any) -> NDArray:
        """The scores with 0, 1, 2, ... markers, in a column for each."""
        used = self.columns_.get_indexer(self.order_)
        return self.linear_score(X)[:, None] + self._values_of(X, used) @ self._back.T

    def _fit(self, values: NDArray, y: Any) -> Regression:
        most, forced = self.max_markers, covariate_mask(self.columns_, self.covariates)
        check_max_markers(most)
        if min((~forced).sum(), most or np.inf) > MOST_TERMS:
            raise InputError(f"An ordinary model takes at most {MOST_TERMS} markers.")
        likelihood_at, path = likelihood_of(y), []
        if most is None:
            used, fit = list(range(len(forced))), Regression.of(values, likelihood_at)
            if fit.unbounded.any():
                warnings.warn(
                    "Some effects have no finite estimate, since they separate the outcomes or "
                    "are collinear. A weak prior keeps them finite.",
                    ConvergenceWarning,
                    stacklevel=4,
                )
            path.append((fit := fit.finite(likelihood_at)).coef)
        else:
            for used, fit in islice(forward_steps(values, forced, likelihood_at), most + 1):  # noqa: B007
                path.append(fit.coef)
        self.order_, self.coef_ = self.columns_[used].tolist(), np.zeros(len(forced))
        self.coef_[used], self.intercept_ = fit.coef, -float(fit.mean @ fit.coef)
        self._back = np.array(
            [np.pad(each, (0, len(used) - len(each))) - fit.coef for each in path]
        )
        return fit


class LogisticPanel(_Panel, LogOddsClassifier):
    """Logistic regression on the ``covariates`` and a few markers.

    By default every marker enters, by maximum likelihood. With ``max_markers``, that many are
    chosen by forward selection, and each effect has a normal prior with an SD of 1 per SD.
    ``order_`` lists the columns as they entered.
    """

    @with_text_covariates
    def fit(self, X: Any, y: ArrayLike) -> Self:
        values = self._learn_columns(X, y)
        self.classes_, cases = binary_outcome(y)
        fit = self._fit(values, y)
        self.intercept_ += float(fit.weights[0])
        self.cutoff_ = youden_cutoff(cases, values @ self.coef_ + self.intercept_)
        return self


class CoxPanel(_Panel, CoxScore):
    """``LogisticPanel`` for time to event: a Cox model, with Breslow's rule for ties."""

    @with_text_covariates
    def fit(self, X: Any, y: Any, groups: ArrayLike | None = None) -> Self:
        """``groups`` only tells the saved hazards which rows are one person's."""
        self._fit(self._learn_columns(X, outcome_columns(y)["time"], groups), y)
        self._learn_risks(X, y, ordinary=self.max_markers is None, groups=groups)
        return self
