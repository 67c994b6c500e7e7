"""Cut-offs chosen without the people whom they call."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from markerbook.evaluation.candidates import Contest
from markerbook.evaluation.result import Evaluation
from markerbook.metrics.cutoffs import RocSteps, Tally
from markerbook.metrics.incidence import Status, status_at
from markerbook.privacy import FEWEST_SHOWN

AIM, STRICTER_AIM = 0.9, 0.95
BALANCED, RULE_OUT, RULE_IN = "Average risk", "90% sensitivity", "90% specificity"

# For each rule: a risk up to the first cut-off is negative, and one above the second is positive.
Rules = Mapping[str, tuple[float, float]]


class Calls:
    """The final model's ``rules``, and each rule's calls of the held-out samples.

    A fold's cut-offs are chosen on the held-out risks of the people outside it, as the method that
    this fold picked gave them: training risks are too extreme, and each method has its own spread.
    Rules that are ``given`` serve every fold. There are none if an outcome is too rare.
    """

    def __init__(self, found: Evaluation | Contest, given: Rules | None = None) -> None:
        self.result = result = found.picked if isinstance(found, Contest) else found
        everyone = np.arange(len(result.outcome.event))
        self.people = everyone if result.groups is None else result.groups
        self.row, risk = result.predictions["row"].to_numpy(), result._risks().to_numpy()
        self._times_scored = np.bincount(self.row, minlength=len(everyone))
        self.scored = self._times_scored > 0
        tally = self.tally(self.scored)
        classes = tally.is_case, ~tally.is_case
        self.rules: Rules = {}
        self.has_enough = min(map(tally.headcount, classes)) >= FEWEST_SHOWN
        if not self.has_enough:
            return
        self.sizes = np.array([tally.worth(each) for each in classes])
        status = status_at(result.outcome.observed(everyone), result.horizon)
        if isinstance(found, Contest):
            methods = {name: _Risks(each, status) for name, each in found.evaluations.items()}
            final, picks = methods[found.winner], [methods[name] for name in found.choices]
        else:
            picks = [final := _Risks(result, status)] * len(result.folds)
        self.roc = final.roc(np.ones(len(everyone), bool))
        if given is None and len(result.folds) == 1:
            given = {}
        self.rules = _rules(self.roc, *self.sizes) if given is None else given
        self._calls = {name: np.zeros((2, len(everyone))) for name in self.rules}
        rows_of = result.predictions.groupby(["repeat", "fold"]).indices
        for split, risks in zip(result.folds.itertuples(), picks, strict=True):
            at = rows_of.get((split.repeat, split.fold), [])
            outside, rules = np.ones(len(everyone), bool), given
            outside[self.row[at]] = False
            if rules is None:
                rules = _rules(risks.roc(outside), *self.sizes * outside.mean())
            for name, (up_to, above) in rules.items():
                self._calls[name][:, self.row[at]] += [risk[at] > above, risk[at] <= up_to]

    def of(self, rule: str, rows: NDArray) -> NDArray:
        """For these samples, the share of their calls that are positive, and negative."""
        return self._calls[rule][:, rows] / self._times_scored[rows]

    def rates(self, rule: str, rows: NDArray, prevalence: float | None = None) -> dict:
        (positive, negative), n_calls = self.of(rule, rows), self._times_scored[rows].mean()
        return self.tally(rows, prevalence).rates(positive, negative, n_calls)

    def tally(self, rows: NDArray, prevalence: float | None = None) -> Tally:
        outcome = self.result.outcome
        status = status_at(outcome.observed(np.flatnonzero(rows)), outcome.horizon)
        return Tally(status, self.people[rows], prevalence)


class _Risks:
    """One method's held-out risks in all the repeats, sorted once."""

    def __init__(self, result: Evaluation, status: Status) -> None:
        self._result, self._status = result, status

    def roc(self, people: NDArray) -> RocSteps:
        status = Status(self._status.is_case, self._status.weight * people)
        return RocSteps.of(*self._levels, status[self._result.predictions["row"].to_numpy()])

    @cached_property
    def _levels(self) -> tuple[NDArray, NDArray]:
        return np.unique(self._result._risks().to_numpy(), return_inverse=True)


def _rules(roc: RocSteps, n_cases: float, n_controls: float) -> Rules:
    """Calibrated risks have the highest Youden index at the average risk. A search is noisier."""
    single = {
        BALANCED: roc.share_of_cases,
        RULE_OUT: roc.for_sensitivity(AIM, n_cases),
        RULE_IN: roc.for_specificity(AIM, n_controls),
    }
    rules = {name: (cutoff, cutoff) for name, cutoff in single.items()}
    for aim in (AIM, STRICTER_AIM):
        low, high = roc.for_sensitivity(aim, n_cases), roc.for_specificity(aim, n_controls)
        # If they cross, any one cut-off between them meets both aims.
        middle = (low + high) / 2
        rules[f"Two cut-offs, {aim:.0%}"] = min(low, middle), max(high, middle)
    return rules
