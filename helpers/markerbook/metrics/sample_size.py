"""The people needed to develop a prediction model (Riley et al. 2019, doi:10.1002/sim.7992)."""

from dataclasses import dataclass
from math import ceil, exp, log

from markerbook.errors import InputError

SHRINKAGE, OPTIMISM, MARGIN = 0.9, 0.05, 0.05
# The share of the greatest possible R² to expect when nothing is known (doi:10.1136/bmj.m441).
EXPLAINED = 0.15


@dataclass(frozen=True)
class SampleSize:
    """The people that each criterion needs.

    They keep overfitting to a ``shrinkage`` of 10% and an ``optimism`` of 0.05 in Nagelkerke's R²,
    and give the ``overall_risk`` to within 0.05.
    """

    shrinkage: int
    optimism: int
    overall_risk: int

    @property
    def people(self) -> int:
        return max(self.shrinkage, self.optimism, self.overall_risk)


def riley_sample_size(
    parameters: int, share: float, *, hazard: float | None = None, r2: float | None = None
) -> SampleSize:
    """For a model with this many candidate ``parameters``, if a ``share`` have the outcome.

    For time to event, that is the share whose follow-up ends in it, and ``hazard`` is the event
    rate times the horizon. ``r2`` is the expected Cox-Snell R², by default 15% of its maximum.
    """
    if parameters < 1 or not (0 < share < 1 or (share == 1 and hazard is not None)):
        raise InputError(f"Need parameters, and a share between 0 and 1: {parameters}, {share}.")
    if hazard is None:
        null_log_likelihood = share * log(share) + (1 - share) * log(1 - share)
        variance = share * (1 - share)
    else:
        null_log_likelihood = share * log(share) - share
        variance = (hazard * exp(-hazard)) ** 2 / share
    greatest = 1 - exp(2 * null_log_likelihood)
    expected = EXPLAINED * greatest if r2 is None else r2
    if not 0 < expected < SHRINKAGE * greatest:
        raise InputError(f"r2 must lie between 0 and {SHRINKAGE * greatest:.3f}, not {r2}.")

    def to_keep(shrinkage: float) -> int:
        return ceil(parameters / ((shrinkage - 1) * log(1 - expected / shrinkage)))

    return SampleSize(
        to_keep(SHRINKAGE),
        to_keep(expected / (expected + OPTIMISM * greatest)),
        ceil((1.96 / MARGIN) ** 2 * variance),
    )
