"""Cut-offs on a risk, and how often the calls that they make are right."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markerbook.log_odds import prevalence_shift
from markerbook.metrics.binary import Estimate
from markerbook.metrics.incidence import Status
from markerbook.privacy import FEWEST_SHOWN

UNKNOWN = Estimate(*[np.nan] * 4)


@dataclass(frozen=True)
class RocSteps:
    """The weight of cases and of controls at or under each of the rising ``levels``.

    A sample is positive above a cut-off, and every cut-off lies midway between two levels.
    """

    levels: NDArray
    cases: NDArray
    controls: NDArray
    share_of_cases: float

    @classmethod
    def of(cls, levels: NDArray, level_of: NDArray, status: Status) -> "RocSteps":
        """From ``np.unique(risk, return_inverse=True)``, so that many subsets need one sort."""
        cases = np.bincount(level_of, status.weight * status.is_case, len(levels))
        controls = np.bincount(level_of, status.weight * ~status.is_case, len(levels))
        held = cases + controls > 0
        sums = np.pad(np.array([cases[held], controls[held]]).cumsum(axis=1), ((0, 0), (1, 0)))
        totals = sums[:, -1]
        cases, controls = sums / np.where(totals > 0, totals, 1)[:, None]
        return cls(levels[held], cases, controls, float(totals[0] / totals.sum()))

    def for_sensitivity(self, aim: float, n_cases: float) -> float:
        return self._above(self.cases.searchsorted(1 - _share_for(aim, n_cases), "right") - 1)

    def for_specificity(self, aim: float, n_controls: float) -> float:
        return self._above(self.controls.searchsorted(_share_for(aim, n_controls) - 1e-12))

    def sensitivity_at(self, specificity: Any) -> NDArray:
        return 1 - np.interp(specificity, self.controls, self.cases)

    def _above(self, count: Any) -> float:
        """Midway between the lowest ``count`` levels and the rest, or else 0 or 1."""
        if 0 < count < len(self.levels):
            return float(self.levels[count - 1 : count + 1].mean())
        return float(count > 0)


def _share_for(aim: float, n: float) -> float:
    """The k-th of n values is expected to exceed a share k / (n + 1) of new ones, not k / n."""
    return min(aim + (aim - 0.5) / n, 1.0)


class Tally:
    """Shares of people with Wilson's 95% intervals, in which a person counts once.

    ``people`` numbers each sample's person. With ``prevalence``, cases are reweighted to be that
    share. A share of fewer than five people is NaN.
    """

    def __init__(self, status: Status, people: NDArray, prevalence: float | None = None) -> None:
        self.is_case, self._weight, self._people = status.is_case, status.weight, people
        self.share_of_cases = float(np.average(status.is_case, weights=status.weight))
        if prevalence is not None and 0 < self.share_of_cases < 1:
            odds_ratio = np.exp(prevalence_shift(self.share_of_cases, prevalence))
            self._weight = status.weight * np.where(status.is_case, odds_ratio, 1.0)

    def headcount(self, rows: NDArray) -> float:
        """The people among these rows whose outcome is known; rows may count in part."""
        most = np.zeros(self._people.max() + 1)
        np.maximum.at(most, self._people, rows * (self._weight > 0))
        return float(most.sum())

    def worth(self, rows: NDArray) -> float:
        """The number of equally weighted people that these rows are worth (Kish)."""
        return float(self._weight @ rows) / self._per_person(rows)

    def rates(
        self, positive: NDArray, negative: NDArray, n_calls: float = 1
    ) -> dict[str, Estimate]:
        """Each is the share of a sample's ``n_calls`` of that kind; the rest are in the grey zone.

        Sensitivity and specificity are those of the people outside it. The final model will differ
        from these calls as they do from each other, so their disagreement widens the intervals.
        """
        cases, controls, everyone = self.is_case, ~self.is_case, np.ones(len(positive), bool)
        called = positive + negative
        shares = {
            "sensitivity": (positive * cases, called * cases, cases, cases),
            "specificity": (negative * controls, called * controls, controls, controls),
            "ppv": (positive * cases, positive, cases, controls),
            "npv": (negative * controls, negative, controls, cases),
            "grey": (1 - called, everyone, everyone, everyone),
        }
        widening = 1.0
        if n_calls > 1:
            kinds = [each[rows] for each in (positive, negative) for rows in (cases, controls)]
            within = sum(np.sum(each * (1 - each)) for each in kinds) * n_calls / (n_calls - 1)
            overall = sum(each.sum() * (1 - each.mean()) for each in kinds if len(each))
            widening += 2 * within / (overall or 1)
        return {name: self._share(*each, widening) for name, each in shares.items()}

    def _share(
        self, part: NDArray, whole: NDArray, hits: NDArray, misses: NDArray, widening: float
    ) -> Estimate:
        """``hits`` and ``misses`` mark who could be in the part, and who in the rest."""
        if min(map(self.headcount, (whole, hits, misses))) < FEWEST_SHOWN:
            return UNKNOWN
        total = float(self._weight @ whole)
        share = float(np.clip(self._weight @ part / total, 0, 1))
        # The sample size at which a binomial share has the weighted one's variance.
        size = total / ((1 - share) * self._per_person(hits) + share * self._per_person(misses))
        return wilson(share, size / widening)

    def _per_person(self, rows: NDArray) -> float:
        weights = np.bincount(self._people, self._weight * rows)
        return float(weights @ weights / weights.sum())


def wilson(share: float, size: float) -> Estimate:
    from statsmodels.stats.proportion import proportion_confint  # slow to import

    low, high = proportion_confint(share * size, size, method="wilson")
    error = np.sqrt(share * (1 - share) / size)
    return Estimate(
        share, float(error), float(np.clip(low, 0, share)), float(np.clip(high, share, 1))
    )
