"""One covariate-adjusted logistic regression for each marker."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr

from markerbook.errors import InputError
from markerbook.inputs import (
    binary_outcome,
    check_same_rows,
    column_names,
    covariate_mask,
    numeric_matrix,
)
from markerbook.methods.logistic.unpenalised import orthonormal_design
from markerbook.methods.solvers.marker_fits import fit_each_marker
from markerbook.methods.solvers.newton import CONVERGED, newton

STATUS_NAMES = np.array(["ok", "separates", "not converged", "constant", "collinear"], dtype=object)


def logistic_screen(X: Any, y: ArrayLike, covariates: Any = None) -> pd.DataFrame:
    """Fit ``logit P(y) = a + covariates @ b + beta * marker`` for each marker in turn.

    ``covariates`` names the clinical columns of ``X``, or is a table of its own. The result has
    a row per marker: ``beta``, ``standard_error``, Wald's ``z``, its two-sided ``p``, and
    ``status``, which is one of:

    - ``ok``.
    - ``separates``: beta is infinite and Wald's z would collapse to 0, hiding the marker, so
      ``z`` is the signed root of the likelihood-ratio statistic instead.
    - ``constant``, ``collinear`` (with the covariates) or ``not converged``: the rest is NaN.
    """
    return ScreenInput.read(X, y, covariates).table()


@dataclass(frozen=True)
class ScreenInput:
    """Checked input: ``values`` is columns x samples, ``clinical`` samples x covariates."""

    names: pd.Index
    values: NDArray
    is_marker: NDArray
    clinical: NDArray
    y: NDArray

    @classmethod
    def read(cls, X: Any, y: ArrayLike, covariates: Any) -> "ScreenInput":
        values, names = numeric_matrix(X), column_names(X)
        check_same_rows(X, y)
        if np.ndim(covariates) == 2:
            check_same_rows(X, y, covariates)
            is_marker, clinical = np.ones(len(names), dtype=bool), numeric_matrix(covariates)
        else:
            is_marker = ~covariate_mask(names, covariates)
            clinical = values[:, ~is_marker]
        return cls(names, values.T, is_marker, clinical, binary_outcome(y)[1].astype(float))

    def table(self) -> pd.DataFrame:
        """The result of ``logistic_screen``."""
        beta, error, z, status = self.screen(np.arange(len(self.y)))
        columns = {"beta": beta, "standard_error": error, "z": z, "p": 2 * ndtr(-np.abs(z))}
        markers = self.names[self.is_marker].rename("marker")
        return pd.DataFrame(columns | {"status": STATUS_NAMES[status]}, markers)

    def screen(self, rows: NDArray) -> list[NDArray]:
        """Each marker's beta, standard error, z and status code, in the samples at ``rows``."""
        if not self.is_marker.any():
            raise InputError("Every column is a covariate, so there are no markers to screen.")
        y = self.y[rows]
        design, _ = orthonormal_design(self.clinical[rows])
        coef = np.zeros(len(design))
        status, log_likelihood = newton(design, y, coef, 1e-9)
        if status != CONVERGED:
            # Samples whose class the covariates settle say nothing about any marker.
            unsettled = np.abs(coef @ design) < 15
            if unsettled.all() or len(np.unique(y[unsettled])) < 2 or log_likelihood > -np.log(2):
                raise InputError(
                    "The covariates alone separate cases from controls, so no marker can add to "
                    "them. Is the outcome, or something derived from it, among the covariates?"
                )
            return self.screen(rows[unsettled])
        found = fit_each_marker(self.values, rows, design, y, coef, log_likelihood)
        return [part[self.is_marker] for part in found]
