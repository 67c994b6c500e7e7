"""Unpenalised Cox regression: one model, or one per marker."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri

from markerbook.errors import InputError, some_of
from markerbook.inputs import check_same_rows, column_names, covariate_mask, numeric_matrix
from markerbook.methods.solvers.cox_newton import maximise_likelihood
from markerbook.methods.solvers.risk_sets import Ties, risk_sets
from markerbook.metrics.follow_up import FollowUp


@dataclass(frozen=True)
class CoxFit:
    """A Cox model on the scale of its columns.

    A column that earlier ones determine has the coefficient 0 and no standard error. ``converged``
    is false when the likelihood has no maximum, as when a column orders the events perfectly.
    ``expected`` is each person's cumulative hazard over their own follow-up.
    """

    coef: pd.Series
    standard_error: pd.Series
    log_likelihood: float
    likelihood_ratio: float
    expected: NDArray
    converged: bool

    @property
    def aic(self) -> float:
        return 2 * self.standard_error.count() - 2 * self.log_likelihood

    def summary(self) -> pd.DataFrame:
        """A row per column: coef, standard_error, hazard_ratio with 95% low and high, z and p."""
        return _wald_table(self.coef, self.standard_error)


def fit_cox(
    X: Any,
    time: ArrayLike,
    event: ArrayLike,
    ties: Ties = "breslow",
    entry: ArrayLike | None = None,
) -> CoxFit:
    """Fit every column of ``X`` (a table, or one named column) by maximum partial likelihood.

    With ``entry``, on the scale of ``time``, a person is at risk only after it.
    """
    X = X.to_frame() if isinstance(X, pd.Series) else X
    columns, scale = _standardised_columns(X, time, event, entry)
    sets = risk_sets(FollowUp.checked(time, event, entry), ties)
    used = _independent(columns)
    best = maximise_likelihood(sets, columns[used], np.zeros(used.sum()))
    coef, variance = np.zeros(len(used)), np.full(len(used), np.nan)
    coef[used], variance[used] = best.coef, best.variance
    return CoxFit(
        pd.Series(coef / scale, column_names(X)),
        pd.Series(np.sqrt(variance) / scale, column_names(X)),
        best.log_likelihood,
        2 * (best.log_likelihood - sets.at(np.zeros(len(sets.time))).log_likelihood),
        sets.event - sets.at(coef @ columns).residuals,
        best.converged,
    )


def cox_screen(
    X: Any,
    time: ArrayLike,
    event: ArrayLike,
    covariates: Sequence[Any] | None = None,
    ties: Ties = "breslow",
    entry: ArrayLike | None = None,
) -> pd.DataFrame:
    """Each marker's own Cox model, adjusted for the ``covariates`` (columns of ``X``).

    The table is that of ``CoxFit.summary``, with a ``problem`` for any marker without an estimate.
    """
    columns, scale = _standardised_columns(X, time, event, entry)
    names = column_names(X)
    clinical = covariate_mask(names, covariates)
    sets = risk_sets(FollowUp.checked(time, event, entry), ties)
    order, sets = sets.rows.astype(np.intp), sets.renumbered()
    adjusters = columns[clinical][_independent(columns[clinical])].take(order, axis=1)
    base = maximise_likelihood(sets, adjusters, np.zeros(len(adjusters)))
    if not base.converged:
        raise InputError(
            f"The Cox model of {some_of(names[clinical])} alone has no finite estimate. "
            "Merge or drop a category in which nobody, or everybody, has the event."
        )
    at_base = sets.at(base.coef @ adjusters)
    base_root = at_base.information_root(adjusters)
    projection = np.linalg.solve(base_root @ base_root.T, base_root)
    design, rows = np.vstack([adjusters, columns[:1]]), []
    for position in np.flatnonzero(~clinical):
        design[-1] = columns[position].take(order)
        # Every marker's first Newton step starts from the covariates' fit, so most of it is shared.
        (root,) = at_base.information_root(design[-1:])
        slopes = projection @ root
        information = root @ root - slopes @ (base_root @ root)
        if information < 1e-9 * sets.n_events:
            rows.append((np.nan, np.nan, "constant, given the covariates"))
            continue
        step = np.clip(design[-1] @ at_base.residuals / information, -1, 1)
        fit = maximise_likelihood(sets, design, np.append(base.coef - step * slopes, step))
        if fit.converged:
            per_unit = 1 / scale[position]
            rows.append((fit.coef[-1] * per_unit, np.sqrt(fit.variance[-1]) * per_unit, ""))
        else:
            rows.append((np.nan, np.nan, "no finite estimate"))
    found = pd.DataFrame(rows, names[~clinical], ["coef", "standard_error", "problem"])
    return _wald_table(found.coef, found.standard_error).assign(problem=found.problem)


def _standardised_columns(X: Any, *outcome: ArrayLike | None) -> tuple[NDArray, NDArray]:
    values = numeric_matrix(X)
    check_same_rows(X, *outcome)
    columns = np.subtract(values.T, values.mean(axis=0)[:, None], order="C")
    varies = np.ptp(columns, axis=1) > 0
    scale = np.where(varies, np.sqrt(np.vecdot(columns, columns) / len(values)), 1.0)
    columns *= (varies / scale)[:, None]
    return columns, scale


def _independent(columns: NDArray) -> NDArray:
    """True for each standardised column that is not a combination of those before it."""
    left = columns @ columns.T / columns.shape[1]
    kept = np.zeros(len(left), bool)
    for position, row in enumerate(left):
        kept[position] = row[position] > 1e-9
        if kept[position]:
            left -= np.outer(row, row / row[position])
    return kept


def _wald_table(coef: pd.Series, error: pd.Series) -> pd.DataFrame:
    margin = ndtri(0.975) * error
    with np.errstate(over="ignore"):
        ratios = {"hazard_ratio": coef, "low": coef - margin, "high": coef + margin}
        ratios = {name: np.exp(value) for name, value in ratios.items()}
    test = {"z": coef / error, "p": 2 * ndtr(-(coef / error).abs())}
    return pd.DataFrame({"coef": coef, "standard_error": error, **ratios, **test})
