"""The tests that a gain must survive: another explanation added, or other people held out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from markerbook.errors import InputError
from markerbook.evaluation.answer import SETTLED, Answer, Challenge, is_borderline, is_settled
from markerbook.evaluation.drift import (
    contiguous_folds,
    drifting_order,
    outcomes_mingle,
    slow_components,
)
from markerbook.evaluation.echo import echoes
from markerbook.evaluation.fits import run_tasks, score_split
from markerbook.evaluation.learner import Learner
from markerbook.evaluation.outcomes import Outcome, read_outcome
from markerbook.evaluation.samples import Samples
from markerbook.evaluation.trial import Repeats, Scores, Trial, mean_of
from markerbook.evaluation.within import Held, by_split, gains_within
from markerbook.inputs import as_table, check_same_rows
from markerbook.metrics.binary import Estimate
from markerbook.metrics.concordance import compare_concordance

MOST_REPEATED = 130_000_000  # values, times the repeats
FEWEST_AT_A_SITE = 5
MOST_OF_A_GAIN = 2 / 3
DRIFT = "drift along the samples' order"
ENTRY = "the time of entry"


@dataclass(frozen=True)
class Suspects:
    """What could explain a gain, other than the markers' biology; each has a row per sample."""

    batches: Mapping[str, NDArray] = field(default_factory=dict)
    controls: pd.DataFrame | None = None
    site: NDArray | None = None
    ids: ArrayLike | None = None

    @classmethod
    def read(
        cls, X: Any, covariates: Any, batch: Any, controls: Any, site: Any, ids: Any
    ) -> tuple[Any, "Suspects"]:
        """Each is given by itself or by name. Named columns leave ``X``, unless covariates."""
        table = as_table(X)
        named, found = [], {}
        for role, given in {"batch": batch, "controls": controls, "site": site}.items():
            if (names := _names_in(given, table)) is not None:
                for name in names:
                    if name not in getattr(table, "columns", ()):
                        raise InputError(f"X has no column {name!r}, which is named as {role}.")
                named += names
                given = table[names] if names else None
            if given is not None:
                check_same_rows(X, given)
                frame = pd.DataFrame(as_table(given)).reset_index(drop=True)
                found[role] = frame.rename(columns={0: role} if frame.shape[1] == 1 else {})
        check_same_rows(X, ids)
        if ids is None and not isinstance(getattr(table, "index", None), pd.RangeIndex | None):
            ids = table.index if isinstance(table, pd.DataFrame) else None
        labels = {
            str(name): np.where(column.isna(), "unknown", column.astype(str))
            for role in ("batch", "site")
            for name, column in found.get(role, pd.DataFrame()).items()
        }
        sites = labels[str(found["site"].columns[0])] if "site" in found else None
        suspects = cls(labels, found.get("controls"), sites, ids)
        named = [name for name in named if covariates is None or name not in list(covariates)]
        return table.drop(columns=named) if named else X, suspects


def _names_in(given: Any, table: Any) -> list[Any] | None:
    """The columns that ``given`` names; None if it holds a value for each row."""
    if np.isscalar(given):
        return [given]
    if not isinstance(given, list | tuple | pd.Index):
        return None
    names, columns = list(given), getattr(table, "columns", ())
    are_columns = all(isinstance(name, str) and name in columns for name in names)
    is_named = len(names) != len(table) or (are_columns and len(set(names)) == len(names))
    return names if is_named else None


class Challenger:
    """Puts one model through each challenge, in the repeats of the question that it challenges."""

    def __init__(
        self,
        samples: Samples,
        suspects: Suspects,
        deal: Callable[[int], Repeats],
        n_folds: int,
        jobs: int | None,
    ) -> None:
        self._samples, self._suspects, self._n_folds, self._jobs = samples, suspects, n_folds, jobs
        self._plans = {
            f"Beyond {name}": (_beside(samples, pd.Categorical(labels)), deal, f"'{name}'")
            for name, labels in suspects.batches.items()
            if len(set(labels)) > 1 and not samples.is_tall
        }
        if suspects.controls is not None:
            controls = _beside(samples, suspects.controls)
            self._plans["Beyond the controls"] = controls, deal, "the control measurements"
        if (entry := _unused_entry(samples)) is not None:
            self._plans[f"Beyond {ENTRY}"] = _beside(samples, entry), deal, ENTRY
        if (order := drifting_order(samples, suspects.ids)) is not None:
            blocks = partial(contiguous_folds, samples, order, n_folds)
            self._plans["Blocks of the run order held out"] = samples, blocks, DRIFT
            mingle = outcomes_mingle(samples, order)
            if (place := order if mingle else slow_components(samples, order)).size:
                self._plans["Beyond the run order"] = _beside(samples, place), deal, DRIFT
        self._trials: dict[tuple[Learner, str], Trial] = {}
        self._at_sites: dict[Learner, list[Challenge]] = {}

    def challenges(self, question: Scores, learner: Learner, seconds: float) -> list[Challenge]:
        folds, found = question.folds, []
        has_gain = mean_of(folds["gain"], folds).low > 0
        rivals: list[Held] = [[fold.baseline_score for fold in question.by_split]]
        if has_gain and self._samples.clinical.any() and self._samples.curves:
            doubt = "the gain may only echo the covariates"
            rivals.append(echoes(question))
            gains = _over_the_better(question, rivals[1])
            found.append(_tested("Covariates in any shape", question, gains, "not shown", doubt))
        for name, labels in self._suspects.batches.items():
            if self._samples.is_tall and len(set(labels)) > 1:
                gains = gains_within(labels, question, rivals)
                doubt = f"'{name}' could account for the gain"
                challenge = _tested(f"Beyond {name}", question, gains, "confounded", doubt)
                found.append(replace(challenge, suspect=f"'{name}'"))
        for name, (samples, deal, cause) in self._plans.items():
            trial = Trial([learner], samples, deal, seconds, self._jobs)
            in_blocks = samples is self._samples
            n_repeats = -(-len(folds) // self._n_folds) if in_blocks else len(question.repeats)
            (scores,) = self._trials.setdefault((learner, name), trial).scores(n_repeats)
            gains = scores.folds["gain"]
            if has_gain and not in_blocks:
                gains = _over_the_better(scores)
            if cause == DRIFT:
                challenge = _mostly_kept(name, scores, gains, folds["gain"].mean())
            else:
                doubt = f"{cause} could account for the gain"
                failure: Answer = "not shown" if cause == ENTRY else "confounded"
                challenge = _tested(name, scores, gains, failure, doubt)
            alone = (
                None if in_blocks else mean_of(scores.folds["baseline"] - folds["baseline"], folds)
            )
            found.append(replace(challenge, suspect=cause, alone=alone))
        if self._suspects.site is not None and learner not in self._at_sites:
            self._at_sites[learner] = self._sites_held_out(self._suspects.site, learner, seconds)
        return found + self._at_sites.get(learner, [])

    def _sites_held_out(self, site: NDArray, learner: Learner, seconds: float) -> list[Challenge]:
        """A site with too few of either outcome is only trained on."""
        samples, splits, weights = self._samples, {}, {}
        for name in sorted(set(site)):
            test = np.flatnonzero(site == name)
            train = np.flatnonzero(~np.isin(samples.people, samples.people[test]))
            weights[name] = samples.rarer_outcome(test)
            if min(weights[name], samples.rarer_outcome(train)) >= FEWEST_AT_A_SITE:
                splits[name] = train, test
        if not splits:
            return []
        tasks = [partial(score_split, [learner], samples, *split) for split in splits.values()]
        folds = run_tasks(tasks, seconds * len(tasks), self._jobs)
        scored = {
            name: (test, fold.score, fold.baseline_score)
            for (name, (_, test)), (fold,) in zip(splits.items(), folds, strict=True)
            if fold.score is not None
        }
        parts = {name: _paired(samples.outcome, *each) for name, each in scored.items()}
        over_chance = [_paired(samples.outcome, *each[:2]) for each in scored.values()]
        pool = partial(_pooled, weights=np.array([weights[name] for name in parts]))
        gain = pool(list(parts.values()))
        found = _elsewhere("Sites held out", "at held-out sites", gain, pool(over_chance))
        return [replace(found, parts=parts)]


def repeat_counts(samples: Samples, first: int, n_repeats: int | None) -> list[int]:
    """Unless the user sets them, the repeats double at most twice.

    Very many people seldom need a second, and get one only if it is affordable.
    """
    if n_repeats is not None:
        return [n_repeats]
    if not samples.is_tall:
        return [first, 2 * first, 4 * first]
    return [1, *(count for count in (2, 4) if count * samples.values.size <= MOST_REPEATED)]


def until_settled(
    ask: Callable[[int], tuple[Scores, Learner, float]],
    challenger: Challenger | None,
    counts: list[int],
) -> tuple[Scores, list[Challenge]]:
    """Take each count of repeats in turn, until other folds could not change the answer.

    ``ask`` gives the question's scores, the model to challenge, and the seconds of one fit.
    """
    for n_repeats in counts:
        scores, learner, seconds = ask(n_repeats)
        if n_repeats == counts[-1] or not is_borderline(scores.folds):
            found = challenger.challenges(scores, learner, seconds) if challenger else []
            if not is_borderline(scores.folds, found):
                break
    return scores, found


def second_cohort(y: Any, score: NDArray, baseline: NDArray) -> Challenge:
    """The gain of a finished model's scores over the finished baseline's, in new people."""
    check_same_rows(y, score, baseline)
    paired = partial(_paired, read_outcome(y), np.arange(len(score)), score)
    return _elsewhere("Second cohort", "in the second cohort", paired(baseline), paired())


def _elsewhere(name: str, where: str, gain: Estimate, over_chance: Estimate) -> Challenge:
    """Where the covariates point the wrong way even noise improves on them, so that is not all."""
    if gain.low > 0 and not over_chance.low > 0:
        doubt = f"the model does no better than chance {where}"
        return Challenge(name, gain, "not confirmed", doubt, kept=False)
    return Challenge(name, gain, "not confirmed", f"no clear gain remains {where}")


def _unused_entry(samples: Samples) -> NDArray | None:
    """The entry times, unless they are a covariate already.

    Among people of one age, age at entry tells the birth cohort and the time since the sample.
    Both can move the hazard, and a marker that only follows age would take the credit.
    """
    entry = getattr(samples.outcome, "entry", None)
    if entry is None or not np.ptp(entry):
        return None
    is_covariate = (samples.values[:, samples.clinical] == entry[:, None]).all(axis=0).any()
    return None if is_covariate else entry


def _beside(samples: Samples, suspect: Any) -> Samples:
    return samples.with_optional(pd.DataFrame(suspect))


def _tested(name: str, scores: Scores, gains: pd.Series, failure: Answer, doubt: str) -> Challenge:
    folds = scores.folds
    return Challenge(name, mean_of(gains, folds), failure, doubt, is_settled(gains, folds))


def _over_the_better(scores: Scores, imitations: Held | None = None) -> pd.Series:
    """The gains over the baseline or, if that predicts better, over the model's echo."""
    folds, gains = scores.folds, scores.folds["gain"]
    if not mean_of(gains, folds).low > 0:
        return gains
    echoed = by_split(scores.samples.outcome.discrimination, scores, imitations or echoes(scores))
    return min(gains, folds["held_out"] - echoed, key=pd.Series.mean)


def _mostly_kept(name: str, scores: Scores, gains: pd.Series, usual: float) -> Challenge:
    """Against drift, most of the ``usual`` gain must remain.

    An interval would mislead: blocks are few, and a measure of drift catches only some of it.
    """
    gain, doubt = mean_of(gains, scores.folds), f"{DRIFT} could account for much of the gain"
    spare = gain.estimate - MOST_OF_A_GAIN * usual
    by_repeat = gains.groupby(scores.folds["repeat"]).mean()
    settled = abs(spare) >= SETTLED * (by_repeat if len(by_repeat) > 1 else gains).sem()
    return Challenge(name, gain, "confounded", doubt, bool(settled), bool(min(spare, usual) > 0))


def _paired(
    outcome: Outcome, rows: NDArray, score: NDArray, baseline: NDArray | None = None
) -> Estimate:
    baseline = np.zeros(len(score)) if baseline is None else baseline
    # With cases first and controls censored after them, Harrell's C is the AUC.
    time = 1.0 - outcome.event if outcome.time is None else outcome.time
    entry = None if outcome.time is None or outcome.entry is None else outcome.entry[rows]
    return compare_concordance(time[rows], outcome.event[rows], score, baseline, entry=entry)


def _pooled(parts: list[Estimate], weights: NDArray) -> Estimate:
    """A weighted mean. Its error is the larger of what the sites' own and their scatter give."""
    if not parts:
        return Estimate(*[np.nan] * 4)
    gains, errors = np.array([(part.estimate, part.standard_error) for part in parts]).T
    shares = weights / weights.sum()
    centre = float(shares @ gains)
    scatter = shares**2 @ (gains - centre) ** 2 / max(1 - shares @ shares, 1e-12)
    error = float(np.sqrt(max(shares**2 @ errors**2, scatter)))
    return Estimate(centre, error, centre - ndtri(0.975) * error, centre + ndtri(0.975) * error)
