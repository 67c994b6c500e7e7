"""What an evaluation found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.errors import InputError
from markerbook.evaluation.answer import Answer, Challenge, is_borderline, weakest
from markerbook.evaluation.fits import FinalFit
from markerbook.evaluation.outcomes import Outcome
from markerbook.evaluation.trial import Scores, mean_of
from markerbook.log_odds import at_prevalence
from markerbook.methods.clinical import ClinicalModel
from markerbook.methods.folds import Split
from markerbook.metrics.binary import Estimate
from markerbook.metrics.calibration import (
    DECISION_THRESHOLDS,
    calibration_slope,
    calibration_table,
    net_benefit,
)
from markerbook.metrics.paired_gain import Verdict, verdict
from markerbook.metrics.permutation import PermutationTest, selection_stability


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """A model's results, split by split. Discrimination is never pooled across folds.

    ``folds`` has a row per split; a failed fit has an ``error`` there and counts in no figure.
    ``predictions`` has a row per held-out sample and repeat, and ``selected`` one per fit.
    ``model`` is fitted to everyone, after filling any gaps with ``fill_values``, and ``apparent``
    is its score on those same people. ``seconds`` is the median CPU time of one fit.
    ``baseline_model`` is the covariates' own model, and ``challenges`` lists the further tests.
    """

    outcome: Outcome
    folds: pd.DataFrame
    predictions: pd.DataFrame
    selected: pd.DataFrame | None
    splits: list[Split]
    model: Any
    fill_values: pd.Series | None
    apparent: float
    apparent_baseline: float
    seconds: float
    null_gains: NDArray
    baseline_model: ClinicalModel
    challenges: list[Challenge]
    groups: NDArray | None = None

    @classmethod
    def _of(
        cls,
        scores: Scores,
        final: FinalFit,
        challenges: Sequence[Challenge] = (),
        null_gains: Sequence[float] = (),
    ) -> "Evaluation":
        errors = [fold.error for fold in scores.by_split if fold.error]
        worked = [fold for fold in scores.by_split if not fold.error]
        if len(worked) < 2:
            raise InputError(
                f"{len(errors)} of {len(scores.by_split)} fits failed. The first: {errors[0]}"
            )
        samples, fill_values, selected = scores.samples, None, None
        if all(fold.selected is not None for fold in worked):
            selected = pd.DataFrame(np.array([f.selected for f in worked]), columns=samples.markers)
        if final.fitted.fill is not None:
            fill_values = final.fitted.samples.medians()
        clinical_score = samples.clinical_score(final.clinical)
        return cls(
            outcome=samples.outcome,
            folds=scores.folds,
            predictions=scores.predictions(),
            selected=selected,
            splits=scores.splits,
            model=final.fitted.model,
            fill_values=fill_values,
            apparent=final.apparent,
            apparent_baseline=samples.outcome.discrimination(samples.everyone, clinical_score),
            seconds=float(np.median([fold.seconds for fold in worked])),
            null_gains=np.array(null_gains, dtype=float),
            baseline_model=final.clinical,
            challenges=list(challenges),
            groups=samples.groups,
        )

    @property
    def answer(self) -> Answer:
        """The weakest that any test gives.

        It is ``yes`` if the gain lies above 0 and survives every challenge; ``confounded`` if a
        batch, controls or the run order could account for it; ``not confirmed`` if it fails at
        held-out sites or in a second cohort; and ``not shown`` or ``worse`` if there is none.
        """
        return weakest(self.gain, [each for each in self.challenges if not each.survived])

    @property
    def borderline(self) -> bool:
        """Whether another seed could give another answer, even after the repeats that were made."""
        return is_borderline(self.folds, self.challenges)

    @property
    def n_repeats(self) -> int:
        """How often the folds were dealt."""
        return int(self.folds["repeat"].nunique())

    def challenged(self, challenge: Challenge) -> "Evaluation":
        """This evaluation with one more test, such as ``second_cohort``."""
        return replace(self, challenges=[*self.challenges, challenge])

    @property
    def metric(self) -> str:
        """The name of the measure of discrimination, AUC or C index."""
        return self.outcome.metric

    @property
    def horizon(self) -> float | None:
        """The time by which risks are meant, for a time-to-event outcome."""
        return self.outcome.horizon

    @property
    def n_failed(self) -> int:
        """The number of splits on which the model could not be fitted or scored."""
        return int((self.folds["error"] != "").sum())

    @property
    def held_out(self) -> Estimate:
        """The model's mean AUC or C on held-out people."""
        return _within_unit(self._mean(self.folds["held_out"]))

    @property
    def baseline(self) -> Estimate:
        """The same for the covariates alone, on the same splits."""
        return _within_unit(self._mean(self.folds["baseline"]))

    @property
    def gain(self) -> Estimate:
        """The model minus the covariates alone, paired split by split."""
        return self._mean(self.folds["gain"])

    @property
    def monte_carlo_error(self) -> float:
        """How far the gain would move with other folds of these same people; NaN for one repeat."""
        return float(self.folds.groupby("repeat")["gain"].mean().sem())

    @property
    def p_value(self) -> float:
        """The share of shuffled cohorts, counting the real one, that gain at least as much."""
        null = self.null_gains[~np.isnan(self.null_gains)]
        return PermutationTest(self.gain.estimate, null).p_value

    @property
    def selection(self) -> pd.Series:
        """The share of fits that use each marker, most often first; unused ones are left out."""
        if self.selected is None:
            return pd.Series(dtype=float, name="share of fits")
        shares = self.selected.mean().rename("share of fits")
        return shares[shares > 0].sort_values(ascending=False, kind="stable")

    @property
    def stability(self) -> float:
        """Nogueira's index, which is 1 if all fits select alike and 0 if they select at random."""
        return np.nan if self.selected is None else selection_stability(self.selected)

    @property
    def n_markers(self) -> float:
        """The median number of markers in a fit."""
        return np.nan if self.selected is None else float(self.folds["n_markers"].median())

    @property
    def has_risks(self) -> bool:
        """Whether the model gives probabilities, and not only a ranking."""
        return bool(self.predictions["risk"].notna().all())

    @property
    def calibration_slope(self) -> float:
        """1 if risks are as spread out as they should be, less if too extreme; mean of repeats."""
        if not self.has_risks:
            return np.nan
        slopes = [
            calibration_slope(
                repeat["risk"].to_numpy(),
                self.outcome.observed(repeat["row"].to_numpy()),
                horizon=self.horizon,
            ).estimate
            for _, repeat in self.predictions.groupby("repeat")
        ]
        return float(np.mean(slopes))

    def gain_over(self, other: "Evaluation") -> Estimate:
        """This model minus another, on the splits where both were fitted."""
        same = all(
            np.array_equal(mine, theirs)
            for pair in zip(self.splits, other.splits, strict=False)
            for mine, theirs in zip(*pair, strict=True)
        )
        if not same or not np.array_equal(self.outcome.event, other.outcome.event):
            raise InputError("Only evaluations of one outcome on the same splits can be paired.")
        return self._mean(
            self.folds["held_out"] - other.folds["held_out"].reindex(self.folds.index)
        )

    def verdict(self, published_gain: float) -> Verdict:
        """Whether a published gain holds, fails a challenge, does not hold, or cannot be judged."""
        return verdict(self.gain, published_gain, self.answer)

    def calibration(self, n_bins: int = 10, prevalence: float | None = None) -> pd.DataFrame:
        """Predicted beside observed risk of held-out people; an interval counts a person once.

        With ``prevalence``, the risks are corrected to it and cases and controls are reweighted.
        """
        table = calibration_table(
            self._risks(), **self._followed(), n_bins=n_bins, times_predicted=self._times_predicted
        )
        # Reweighting multiplies a bin's observed odds, and its mean predicted odds, by one factor.
        risks = ["predicted", "observed", "low", "high"]
        return table.assign(**at_prevalence(table[risks], self.outcome.event.mean(), prevalence))

    def decision_curve(self, prevalence: float | None = None) -> pd.DataFrame:
        """Net benefit at each risk threshold, by default at the sample's own share of cases."""
        policies = {
            "model": self._risks(),
            "baseline": self.predictions["baseline_risk"],
            "everyone": np.ones(len(self.predictions)),
        }
        curves = {
            name: net_benefit(risk, **self._followed(), prevalence=prevalence)
            for name, risk in policies.items()
        }
        return pd.DataFrame({"threshold": DECISION_THRESHOLDS, **curves})

    def summary(self) -> pd.Series:
        """The main figures, as plain numbers."""
        gain = self.gain
        figures = {
            "apparent": self.apparent,
            "held_out": self.held_out.estimate,
            "baseline": self.baseline.estimate,
            "gain": gain.estimate,
            "gain_low": gain.low,
            "gain_high": gain.high,
            "p_value": self.p_value,
            "n_markers": self.n_markers,
            "stability": self.stability,
            "n_splits": len(self.folds),
            "n_failed": self.n_failed,
        }
        return pd.Series(figures, name=self.metric, dtype=float)

    def __repr__(self) -> str:
        gain = self.gain
        return (
            f"Evaluation: {self.answer}{' (borderline)' * self.borderline}; "
            f"held-out {self.metric} {self.held_out.estimate:.3f} "
            f"(apparent {self.apparent:.3f}, baseline {self.baseline.estimate:.3f}); "
            f"gain {gain.estimate:+.3f} (95% interval {gain.low:+.3f} to {gain.high:+.3f}); "
            f"{self.n_failed} of {len(self.folds)} fits failed"
        )

    def _mean(self, values: pd.Series) -> Estimate:
        return mean_of(values, self.folds)

    @property
    def _times_predicted(self) -> float:
        return len(self.predictions) / self.predictions["row"].nunique()

    def _risks(self) -> pd.Series:
        if not self.has_risks:
            raise InputError("This model ranks people but gives no risks: it needs predict_proba.")
        return self.predictions["risk"]

    def _followed(self) -> dict[str, Any]:
        rows = self.predictions["row"].to_numpy()
        return {"y": self.outcome.observed(rows), "horizon": self.horizon}


def _within_unit(estimate: Estimate) -> Estimate:
    return replace(estimate, low=max(estimate.low, 0.0), high=min(estimate.high, 1.0))
