"""Risk scores weighted by how often each marker was selected, and how well they predict."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from markerbook.evaluation.splits import child_seeds
from markerbook.methods.cox.hazards import BaselineHazards
from markerbook.methods.cox.unpenalised import fit_cox, maximise_likelihood
from markerbook.methods.solvers.risk_sets import RiskSets, Ties
from markerbook.metrics.concordance import compare_concordance, concordance
from markerbook.metrics.follow_up import FollowUp, follow_up_arrays
from markerbook.metrics.survival import greenwood_nam_dagostino, royston_r2, youden_at_horizon
from markerbook.parallel import parallel_map
from markerbook.studies.machado2022.concentrations import z_scores


def selection_frequency(coef: pd.DataFrame) -> pd.Series:
    """The share of models (rows) using each column, falling; unused columns are left out.

    Of equally frequent columns, that with the larger coefficients comes first.
    """
    frequency = (coef != 0).mean()[coef.abs().sum().sort_values(ascending=False).index]
    return frequency[frequency > 0].sort_values(ascending=False, kind="stable")


def frequency_tiers(frequency: pd.Series, thresholds: Sequence[float]) -> dict[str, pd.Series]:
    """For each threshold, the markers selected at least that often; empty tiers are left out."""
    tiers = {
        f"Risk score {number}": frequency[frequency >= threshold - 1e-12]
        for number, threshold in enumerate(thresholds, start=1)
    }
    return {name: tier for name, tier in tiers.items() if len(tier)}


def score_weights(
    X: pd.DataFrame,
    time: ArrayLike,
    event: ArrayLike,
    tiers: Mapping[str, pd.Series],
    covariates: Sequence[str],
    ties: Ties = "breslow",
) -> pd.DataFrame:
    """A column of weights for each tier: frequency times coefficient, the covariates' being 1.

    The coefficients come from one unpenalised fit of the covariates and that tier's markers. A
    tier is left out if this has no finite estimate, or as many terms as there are events.
    """
    n_events = follow_up_arrays(time, event)[1].sum()
    weights = {}
    for name, tier in tiers.items():
        frequency = dict.fromkeys(covariates, 1.0) | tier.to_dict()
        if 0 < len(frequency) < n_events:
            fit = fit_cox(X[list(frequency)], time, event, ties)
            if fit.converged:
                weights[name] = fit.coef * pd.Series(frequency)
    terms = dict.fromkeys(term for column in weights.values() for term in column.index)
    return pd.DataFrame(weights, index=list(terms))


def risk_scores(X: pd.DataFrame, weights: pd.DataFrame) -> pd.DataFrame:
    """Each person's weighted sum for each column of ``weights``, as a z-score."""
    return z_scores(X[weights.index] @ weights.fillna(0))


def score_performance(
    scores: pd.DataFrame, time: ArrayLike, event: ArrayLike, horizon: float, ties: Ties = "breslow"
) -> pd.DataFrame:
    """A row of measures for each column of ``scores``; the first column is the reference.

    Each score is standardised and enters a Cox model alone. ``gain`` and ``p`` are the paired
    comparison of C, and ``calibration_p`` is the Greenwood-Nam-D'Agostino test. For scores that
    were built on these same people, every measure is optimistic.
    """
    seen = FollowUp.checked(time, event)
    rows: dict[str, dict[str, float]] = {}
    for name, score in z_scores(scores).items():
        fit = fit_cox(score, time, event, ties)
        c = concordance(time, event, score)
        gain = compare_concordance(time, event, score, scores.iloc[:, 0])
        log_hazard = fit.coef.item() * score.to_numpy()[None]
        predicted = BaselineHazards.of(seen, log_hazard).risks(log_hazard, horizon)
        rows[name] = {
            **fit.summary().iloc[0][["hazard_ratio", "low", "high"]],
            "r2": float(royston_r2(fit.likelihood_ratio, seen.event.sum())),
            "aic": fit.aic,
            **asdict(youden_at_horizon(time, event, score, horizon)),
            "c": c.estimate,
            "c_low": c.low,
            "c_high": c.high,
            "gain": gain.estimate,
            "p": gain.p_value if rows else np.nan,
            "calibration_p": greenwood_nam_dagostino(time, event, predicted, horizon).p_value,
        }
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.assign(delta_aic=table.aic - table.aic.iloc[0])


def bootstrap_r2(
    scores: pd.DataFrame,
    time: ArrayLike,
    event: ArrayLike,
    n_resamples: int = 2000,
    seed: int = 0,
    ties: Ties = "breslow",
) -> pd.DataFrame:
    """Royston's R² of each score (columns) in each bootstrap resample (rows).

    People are resampled and each score's one coefficient is refitted; the scores stay fixed. A
    resample without a finite estimate gives NaN.
    """
    times, events = follow_up_arrays(time, event)
    standardised = z_scores(scores)
    starts = [
        fit_cox(score, time, event, ties).coef.to_numpy() for _, score in standardised.items()
    ]
    # Resamples are drawn in order of time, which makes sorting each one cheap.
    by_time, columns = times.argsort(), np.ascontiguousarray(standardised.to_numpy().T)

    def resample(own_seed: int) -> NDArray:
        drawn = np.random.default_rng(own_seed).integers(len(times), size=len(times))
        rows = by_time.repeat(np.bincount(drawn, minlength=len(times)))
        if not events[rows].any():
            return np.full(len(columns), np.nan)
        sets = RiskSets.of(times[rows], events[rows], ties)
        null = sets.at(np.zeros(len(rows))).log_likelihood
        fits = [
            maximise_likelihood(sets, column[None, rows], start, tolerance=0.01)
            for column, start in zip(columns, starts, strict=True)
        ]
        ratios = [2 * (fit.log_likelihood - null) if fit.converged else np.nan for fit in fits]
        return royston_r2(ratios, events[rows].sum())

    values = parallel_map(resample, child_seeds(seed, n_resamples), threads=True)
    return pd.DataFrame(values, columns=scores.columns, dtype=float)
