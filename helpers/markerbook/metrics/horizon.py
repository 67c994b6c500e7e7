"""How well risks foretell who has the outcome by a horizon: time-dependent AUC and Brier score.

Intervals treat the risks as fixed in advance and the weights as known, which errs on the wide side.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from markerbook.errors import InputError
from markerbook.metrics.binary import Estimate
from markerbook.metrics.incidence import Status


def horizon_auc(risk: ArrayLike, status: Status, minus: ArrayLike | None = None) -> Estimate:
    """The chance that a case outranks a control (Blanche et al. 2013); NaN if either is absent.

    With ``minus``, it is the paired difference from those other risks.
    """
    parts = _auc_parts(risk, status)
    return _mean(parts, 0) if minus is None else _mean(parts - _auc_parts(minus, status), -1)


def brier_score(risk: ArrayLike, status: Status, minus: ArrayLike | None = None) -> Estimate:
    """The mean squared distance of risk from outcome; ``minus`` is as in ``horizon_auc``."""
    errors = (status.is_case - _one_each(risk, status)) ** 2
    if minus is not None:
        errors -= (status.is_case - _one_each(minus, status)) ** 2
    centre = status.weight @ errors / status.weight.sum() if status.weight.any() else np.nan
    parts = centre + status.weight * (errors - centre) / (status.weight.mean() or 1)
    return _mean(parts, 0 if minus is None else -1)


def _auc_parts(risk: ArrayLike, status: Status) -> NDArray:
    """The AUC plus each person's influence on it."""
    _, level_of = np.unique(_one_each(risk, status), return_inverse=True)
    case, control = status.weight * status.is_case, status.weight * ~status.is_case
    if not case.any() or not control.any():
        return np.full(len(case), np.nan)
    case, control = case / case.mean(), control / control.mean()
    cases_below, controls_below = (
        (shares.cumsum() - shares / 2)[level_of]
        for shares in (np.bincount(level_of, each) / len(each) for each in (case, control))
    )
    area = np.mean(case * controls_below)
    return area + case * (controls_below - area) + control * (1 - cases_below - area)


def _one_each(risk: ArrayLike, status: Status) -> NDArray:
    values = np.asarray(risk, dtype=float)
    if values.shape != status.weight.shape or not np.isfinite(values).all():
        raise InputError("Need one finite risk for each person.")
    return values


def _mean(parts: NDArray, lowest: float) -> Estimate:
    centre, error = float(parts.mean()), float(parts.std() / np.sqrt(max(len(parts) - 1, 1)))
    low, high = np.clip(centre + ndtri([0.025, 0.975]) * error, lowest, 1).tolist()
    return Estimate(centre, error, low, high)
