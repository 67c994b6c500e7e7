"""A model as a clinical test: how its cut-offs do in held-out people, and in subgroups of them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.errors import InputError
from markerbook.evaluation.calls import AIM, RULE_IN, Calls, Rules
from markerbook.evaluation.candidates import Contest
from markerbook.evaluation.result import Evaluation, _within_unit
from markerbook.evaluation.trial import mean_of
from markerbook.inputs import as_table, check_same_rows
from markerbook.log_odds import at_prevalence
from markerbook.metrics.binary import Estimate
from markerbook.metrics.calibration import observed_over_expected
from markerbook.metrics.cutoffs import UNKNOWN, wilson
from markerbook.privacy import FEWEST_SHOWN, headcount

FEWEST_IN_A_SUBGROUP = 10
_OF_A_SUBGROUP = ("held_out", "gain", "observed_over_expected", "sensitivity", "specificity")


@dataclass(frozen=True)
class Accuracy:
    """``rules`` has a row for each way to set cut-offs, and is empty if an outcome is too rare.

    A risk ``above`` one cut-off is positive, and one ``up_to`` the other is negative; they are
    for the final model. ``sensitivity``, ``specificity``, ``ppv``, ``npv`` and the ``grey`` share
    between the two each hold an ``Estimate``. Its interval is for the cut-off as given, whereas
    that of ``sensitivity_at_90`` (per cent specificity) allows for having had to find it.
    ``prevalence`` is the share of cases at which risks, predictive values and grey shares hold.
    """

    rules: pd.DataFrame
    sensitivity_at_90: Estimate
    prevalence: float


def accuracy(
    found: Evaluation | Contest, prevalence: float | None = None, cutoffs: Rules | None = None
) -> Accuracy:
    """Held-out sensitivity, specificity and predictive values; for time to event, by the horizon.

    Each fold is called at cut-offs chosen on the held-out risks of the people outside it, and
    those for the final model are chosen on everyone's. ``cutoffs`` names your own instead, each
    as a pair of risks at the sample's share of cases.
    """
    calls = Calls(found, cutoffs)
    share, rows, at_aim = calls.tally(calls.scored).share_of_cases, {}, UNKNOWN
    for name, pair in calls.rules.items():
        up_to, above = (_rounded(at_prevalence(each, share, prevalence)) for each in pair)
        rows[name] = {"up_to": up_to, "above": above, **calls.rates(name, calls.scored, prevalence)}
    if calls.has_enough:
        limits = wilson(AIM, calls.sizes[1])
        least, usual, most = calls.roc.sensitivity_at([limits.high, AIM, limits.low])
        own = rows[RULE_IN]["sensitivity"] if RULE_IN in rows else wilson(usual, calls.sizes[0])
        # The two sources of error add in squares on each side (Zou and Donner 2008).
        low = max(own.estimate - float(np.hypot(own.estimate - own.low, usual - least)), 0.0)
        high = min(own.estimate + float(np.hypot(own.high - own.estimate, most - usual)), 1.0)
        at_aim = Estimate(float(own.estimate), (high - low) / 3.92, low, high)
    return Accuracy(pd.DataFrame.from_dict(rows, orient="index"), at_aim, prevalence or share)


def by_subgroup(found: Evaluation | Contest, subgroups: Any) -> pd.DataFrame:
    """The same held-out predictions, within each level of each column of ``subgroups``.

    A row per column and level: ``people`` and ``events``; then an ``Estimate`` of the ``held_out``
    AUC or C, the ``gain``, ``observed_over_expected`` risk, and ``sensitivity`` and ``specificity``
    at the cohort's average risk. They are NaN in a level with under 10 cases, controls or events.
    """
    table, calls = pd.DataFrame(as_table(subgroups)), Calls(found)
    event, is_binary = calls.result.outcome.event, calls.result.horizon is None
    check_same_rows(table, event)
    rows = {}
    for column, labels in table.items():
        codes, levels = pd.factorize(labels, sort=True)
        for code, level in enumerate(levels):
            inside = (codes == code) & calls.scored
            people, events, others = (
                headcount(inside & kind, calls.people) for kind in (True, event, ~event)
            )
            figures = dict.fromkeys(_OF_A_SUBGROUP, UNKNOWN)
            if (rarer := min(events, others if is_binary else events)) >= FEWEST_IN_A_SUBGROUP:
                figures |= _discrimination(calls.result, inside[calls.row])
                if figures["held_out"].standard_error == 0:  # a few can be ranked perfectly by luck
                    figures["held_out"] = wilson(figures["held_out"].estimate, rarer)
                with suppress(InputError):  # none of them was followed to the horizon
                    figures |= _by_the_horizon(calls, inside, people)
            rows[column, level] = {"people": people, "events": events, **figures}
    return pd.DataFrame.from_dict(rows, orient="index")


def _discrimination(result: Evaluation, kept: NDArray) -> dict[str, Estimate]:
    splits = pd.MultiIndex.from_frame(result.folds[["repeat", "fold"]])
    found = pd.DataFrame(np.nan, splits, ["score", "baseline_score"])
    for split, part in result.predictions[kept].groupby(["repeat", "fold"]):
        rows, scores = part["row"].to_numpy(), part[found.columns].to_numpy().T
        with suppress(InputError):  # this fold has no pair of them to compare
            found.loc[split] = [result.outcome.discrimination(rows, score) for score in scores]
    model, baseline = (found[name].reset_index(drop=True) for name in found)
    gain = mean_of(model - baseline, result.folds)
    return {"held_out": _within_unit(mean_of(model, result.folds)), "gain": gain}


def _by_the_horizon(calls: Calls, inside: NDArray, n_people: int) -> dict[str, Estimate]:
    result, tally = calls.result, calls.tally(inside)
    if not calls.rules or tally.headcount(tally.is_case) < FEWEST_SHOWN:
        return {}
    predictions = result.predictions[inside[calls.row]]
    rates = calls.rates(next(iter(calls.rules)), inside)
    ratio = observed_over_expected(
        predictions["risk"].to_numpy(),
        result.outcome.observed(predictions["row"].to_numpy()),
        horizon=result.horizon,
        times_predicted=len(predictions) / n_people,
    )
    return {"observed_over_expected": ratio} | {k: rates[k] for k in ("sensitivity", "specificity")}


def _rounded(risk: float) -> float:
    """To three digits of its distance from 0 or 1."""
    return round(float(risk), 2 - int(np.floor(np.log10(max(min(risk, 1 - risk), 1e-12)))))
