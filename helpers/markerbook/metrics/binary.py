"""Discrimination of a binary outcome. A higher score always means higher risk."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from markerbook.errors import InputError
from markerbook.inputs import check_same_rows
from markerbook.metrics.ranks import column_ranks


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error and confidence interval."""

    estimate: float
    standard_error: float
    low: float
    high: float


def split_scores(y: ArrayLike, score: ArrayLike) -> tuple[NDArray, NDArray]:
    """The scores of the cases (``y`` is 1) and of the controls (``y`` is 0)."""
    labels, values = np.asarray(y), np.asarray(score, dtype=float)
    if labels.ndim != 1 or labels.shape != values.shape:
        raise InputError(f"Need one score per label, not shapes {values.shape} and {labels.shape}.")
    check_same_rows(y, score)
    cases, controls = values[labels == 1], values[labels == 0]
    if len(cases) + len(controls) != len(labels):
        raise InputError("Labels must be 1 (case) or 0 (control).")
    if not len(cases) or not len(controls):
        raise InputError(f"Need both classes, not {len(cases)} cases and {len(controls)} controls.")
    if np.isnan(values).any():
        raise InputError(f"{np.isnan(values).sum()} of the scores are missing.")
    return cases, controls


def _share_below(values: NDArray, others: NDArray) -> NDArray:
    """For each value, the share of ``others`` below it; a tie counts half."""
    ordered = np.sort(others)
    below, up_to = ordered.searchsorted(values, "left"), ordered.searchsorted(values, "right")
    return (below + up_to) / (2 * len(others))


def auc(y: ArrayLike, score: ArrayLike) -> float:
    """The chance that a case outscores a control. It is never folded above 0.5."""
    return float(_share_below(*split_scores(y, score)).mean())


def column_aucs(is_case: NDArray, scores: ArrayLike) -> NDArray:
    """The AUC of each column of ``scores`` where it is not NaN; NaN if a class is then empty.

    ``is_case`` marks the cases among the rows, once for all columns or in a column for each.
    """
    ranks = column_ranks(scores)
    known = ~np.isnan(ranks)
    cases = known & is_case.reshape(len(ranks), -1)
    n_cases = cases.sum(axis=0)
    wins = ranks.sum(axis=0, where=cases) - n_cases * (n_cases + 1) / 2
    n_pairs = n_cases * (known.sum(axis=0) - n_cases)
    return np.divide(wins, n_pairs, out=np.full(len(wins), np.nan), where=n_pairs > 0)


def auc_interval(y: ArrayLike, score: ArrayLike, level: float = 0.95) -> Estimate:
    """The AUC with DeLong's interval, which treats the score as fixed in advance."""
    cases, controls = split_scores(y, score)
    of_cases, of_controls = _share_below(cases, controls), _share_below(controls, cases)
    error = np.sqrt(of_cases.var(ddof=1) / len(cases) + of_controls.var(ddof=1) / len(controls))
    centre, margin = float(of_cases.mean()), float(ndtri(0.5 + level / 2) * error)
    return Estimate(centre, float(error), max(centre - margin, 0.0), min(centre + margin, 1.0))


def youden_cutoff(y: ArrayLike, score: ArrayLike) -> float:
    """The cut-off with the highest sensitivity + specificity, for the rule ``score > cutoff``.

    It lies midway between two neighbouring scores. Of equally good cut-offs, the lowest is taken.
    """
    cases, controls = (np.sort(group) for group in split_scores(y, score))
    levels = np.unique(np.concatenate([cases, controls]))
    if len(levels) == 1:
        return float(levels[0])
    # Whole numbers, so that equally good cut-offs tie exactly.
    cleared = controls.searchsorted(levels[:-1], "right") * len(cases)
    missed = cases.searchsorted(levels[:-1], "right") * len(controls)
    best = int(np.argmax(cleared - missed))
    return float((levels[best] + levels[best + 1]) / 2)


def classification_rates(y: ArrayLike, called_case: ArrayLike) -> dict[str, float]:
    """Sensitivity, specificity and accuracy of yes-or-no calls."""
    cases, controls = split_scores(y, called_case)
    right = cases.sum() + len(controls) - controls.sum()
    return {
        "sensitivity": float(cases.mean()),
        "specificity": float(1 - controls.mean()),
        "accuracy": float(right / (len(cases) + len(controls))),
    }


def roc_band(
    y: ArrayLike, score: ArrayLike, *, n_resamples: int = 2000, seed: int = 0, level: float = 0.95
) -> pd.DataFrame:
    """A pointwise band for sensitivity at each false positive rate, by stratified bootstrap."""
    rng = np.random.default_rng(seed)
    cases, controls = split_scores(y, score)
    sensitivity = np.empty((n_resamples, len(controls) + 1))
    for row in sensitivity:
        drawn = np.sort(rng.choice(cases, len(cases)))
        cutoffs = np.append(np.sort(rng.choice(controls, len(controls)))[::-1], -np.inf)
        row[:] = 1 - drawn.searchsorted(cutoffs, "right") / len(cases)
    low, high = np.quantile(sensitivity, [0.5 - level / 2, 0.5 + level / 2], axis=0)
    rates = np.linspace(0, 1, len(controls) + 1)
    return pd.DataFrame({"false_positive_rate": rates, "low": low, "high": high})


def people_to_detect(true_auc: float, case_share: float, power: float = 0.8) -> int:
    """The people needed for a two-sided 5% test to tell a fixed score's AUC from 0.5.

    Uses the large-sample variance of Hanley and McNeil (1982).
    """

    def spread(area: float) -> float:
        from_cases = (2 * area**2 / (1 + area) - area**2) / case_share
        from_controls = (area / (2 - area) - area**2) / (1 - case_share)
        return float(np.sqrt(from_cases + from_controls))

    needed = (ndtri(0.975) * spread(0.5) + ndtri(power) * spread(true_auc)) / (true_auc - 0.5)
    return int(np.ceil(needed**2))
