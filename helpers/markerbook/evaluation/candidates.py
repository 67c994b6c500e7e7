"""The models that compete on a cohort, and an honest account of picking the best of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from markerbook.errors import InputError, MarkerbookError
from markerbook.evaluation.challenges import Challenger, Suspects, repeat_counts, until_settled
from markerbook.evaluation.fits import (
    FinalFit,
    discrimination_in,
    fit_final,
    inner_deviance,
    run_tasks,
)
from markerbook.evaluation.learner import Learner, declared_covariates
from markerbook.evaluation.result import Evaluation
from markerbook.evaluation.samples import Samples
from markerbook.evaluation.trial import Repeats, Scores, Trial
from markerbook.methods.calf import AdjustedCALFClassifier
from markerbook.methods.cox.elastic_net import CoxElasticNet
from markerbook.methods.logistic.elastic_net import LogisticElasticNet
from markerbook.methods.pairs.signature import PairSignatureClassifier
from markerbook.methods.panel import MOST_TERMS, CoxPanel, LogisticPanel
from markerbook.methods.supervised_pca.classifier import SupervisedPCAClassifier

FIRST_REPEATS = 3
PICKED, ORDINARY = "Best by inner CV", "Ordinary regression"
L1_RATIOS = {"Lasso": 1.0, "Elastic net": 0.5, "Ridge": 0.0}


def candidate_models(
    covariates: Sequence[Any] | None, survival: bool = False, panel_size: int | None = None
) -> dict[str, Any]:
    """The fixed list of candidates. Each takes the covariates, and tunes itself inside ``fit``.

    With ``panel_size``, they are the methods that can keep to that many markers, and do.
    """
    if panel_size is not None:
        return _within(panel_size, covariates, survival)
    if survival:
        return {
            f"Cox {name.lower()}": CoxElasticNet(ratio, covariates=covariates)
            for name, ratio in L1_RATIOS.items()
        }
    return {
        "CALF": AdjustedCALFClassifier(6, covariates),
        "Supervised PCA": SupervisedPCAClassifier(None, None, covariates, n_folds=5),
        # SVM-RFE takes time in proportion to its candidates, and here it runs in every inner fold.
        "Pairs": PairSignatureClassifier(0.6, covariates, max_candidates=50),
        **{name: LogisticElasticNet(ratio, None, covariates) for name, ratio in L1_RATIOS.items()},
        "Panel of 20": LogisticElasticNet(1.0, None, covariates, max_markers=20),
    }


def _within(size: int, covariates: Sequence[Any] | None, survival: bool) -> dict[str, Any]:
    if size < 1:
        raise InputError(f"panel_size is the most markers in the model: 1 or more, not {size}.")
    net, panel = (CoxElasticNet, CoxPanel) if survival else (LogisticElasticNet, LogisticPanel)
    models: dict[str, Any] = {
        f"Cox {name.lower()}" if survival else name: net(ratio, None, covariates, max_markers=size)
        for name, ratio in L1_RATIOS.items()
        if ratio
    }
    if size <= MOST_TERMS:
        models["Forward selection"] = panel(size, covariates)
    if not survival:
        models["CALF"] = AdjustedCALFClassifier(min(size, 6), covariates)
        if size > 1:
            pairs = candidate_models(covariates)["Pairs"]
            models["Pairs"] = pairs.set_params(n_pairs=size // 2)
    return models


@dataclass(frozen=True)
class Contest:
    """Several models on the same folds.

    The best of ``evaluations`` flatters, because it was chosen for its held-out result. ``picked``
    does not: there each training fold chooses its own winner, as ``choices`` lists and ``picks``
    counts. Its ``model`` is the overall ``winner``. ``unusable`` says why any candidate is absent.
    """

    evaluations: dict[str, Evaluation]
    picked: Evaluation
    winner: str
    picks: pd.Series
    unusable: dict[str, str]
    choices: list[str]
    by_deviance: bool = False

    @property
    def everything(self) -> dict[str, Evaluation]:
        """Every candidate, then the picking procedure."""
        return {**self.evaluations, PICKED: self.picked}


def compare(
    models: Mapping[str, Any],
    X: Any,
    y: Any,
    covariates: Sequence[Any] | None = None,
    groups: ArrayLike | None = None,
    *,
    batch: Any = None,
    controls: Any = None,
    site: Any = None,
    ids: ArrayLike | None = None,
    curves: bool = True,
    challenges: bool = True,
    n_folds: int = 5,
    n_repeats: int | None = None,
    horizon: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Contest:
    """``evaluate`` each model, and also the procedure "try them all and keep the best".

    When fold i is held out, the other folds are the inner folds that pick the winner. The fit that
    leaves out folds i and j serves the choice for both, which halves the number of inner fits.
    Cox elastic nets that differ only in their L1 ratio need none: the least deviance in their own
    tuning picks among them, in each fold and at the end (``by_deviance``).
    Of equally good models the first is taken. Warnings and errors are in each result's ``folds``.
    The answer is the procedure's, with 3, 6 or 12 repeats by default; the winner is challenged.
    """
    if n_folds < 3 or not models:
        raise InputError("Picking a model needs at least one candidate and three folds.")
    learners = {name: Learner(model, seed) for name, model in models.items()}
    if covariates is None:
        covariates = declared_covariates(*models.values())
    X, suspects = Suspects.read(X, covariates, batch, controls, site, ids)
    samples = Samples.read(X, y, covariates, groups, horizon, curves)
    deal: Callable[[int], Repeats] = cache(partial(samples.repeated_folds, n_folds, seed=seed))
    counts = repeat_counts(samples, FIRST_REPEATS, n_repeats)
    deal(min(counts[0], 1))  # a design that cannot be dealt is refused before any fit

    tried = run_tasks(
        [partial(_final_or_reason, each, samples) for each in learners.values()], 0, 1
    )
    outcomes = dict(zip(learners, tried, strict=True))
    finals = {name: final for name, final in outcomes.items() if isinstance(final, FinalFit)}
    unusable = {name: reason for name, reason in outcomes.items() if name not in finals}
    picking = _Picking({name: learners[name] for name in finals}, finals, samples, deal, jobs)
    picking.unusable |= unusable
    challenger = Challenger(samples, suspects, deal, n_folds, jobs) if challenges else None
    scores, found = until_settled(picking.ask, challenger, counts)

    evaluations, winner = picking.evaluations, picking.winner
    picked = Evaluation._of(scores, finals[winner], found)
    # Picking means fitting every candidate in every inner fold, and then the winner once more.
    of_all = sum(each.seconds for each in evaluations.values())
    seconds = of_all if picking.by_deviance else picked.seconds + (n_folds - 1) * of_all
    picks = pd.Series(picking.choices).value_counts(normalize=True)
    picks = picks.reindex(evaluations, fill_value=0.0)
    picked = replace(picked, seconds=seconds)
    return Contest(
        evaluations, picked, winner, picks, picking.unusable, picking.choices, picking.by_deviance
    )


def _final_or_reason(learner: Learner, samples: Samples) -> FinalFit | str:
    try:
        return fit_final(learner, samples)
    except (MarkerbookError, ValueError, ArithmeticError) as error:
        return str(error)


class _Picking:
    """The procedure that picks a winner in each training set, and what it last found."""

    def __init__(
        self,
        learners: dict[str, Learner],
        finals: dict[str, FinalFit],
        samples: Samples,
        deal: Callable[[int], Repeats],
        jobs: int | None,
    ) -> None:
        self._learners, self._finals, self._samples = learners, finals, samples
        self._deal, self._jobs = deal, jobs
        self._seconds = sum(final.seconds for final in finals.values())
        self._outer = Trial(list(learners.values()), samples, deal, self._seconds, jobs)
        self._inner: list[NDArray] = []
        self.unusable: dict[str, str] = {}
        settings = {
            repr(each.template.get_params() | {"l1_ratio": 0}) for each in learners.values()
        }
        self._deviance = {name: inner_deviance(final.fitted) for name, final in finals.items()}
        is_tuned = np.isfinite(list(self._deviance.values())).all()
        self.by_deviance = bool(len(learners) > 1 and len(settings) == 1 and is_tuned)

    def ask(self, n_repeats: int) -> tuple[Scores, Learner, float]:
        outer = dict(zip(self._learners, self._outer.scores(n_repeats), strict=True))
        self.evaluations: dict[str, Evaluation] = {}
        for name, scores in outer.items():
            try:
                self.evaluations[name] = Evaluation._of(scores, self._finals[name])
                self.unusable.pop(name, None)
            except InputError as error:
                self.unusable[name] = str(error)
        if not self.evaluations:
            reasons = " ".join(f"{name}: {reason}" for name, reason in self.unusable.items())
            raise InputError(f"No candidate could be fitted. {reasons}")
        repeats = self._deal(n_repeats)
        self.winner = _best({name: outer[name].folds["held_out"] for name in self.evaluations})
        self.choices = [self.winner] * sum(map(len, repeats))
        if self.by_deviance:
            self.winner = _best({name: [-self._deviance[name]] for name in self.evaluations})
            self.choices = [
                _best(
                    {name: [-outer[name].by_split[at].inner_deviance] for name in self.evaluations}
                )
                for at in range(len(self.choices))
            ]
        elif len(self.evaluations) > 1:
            self._inner += self._inner_scores(repeats[len(self._inner) // len(repeats[0]) :])
            tables = (dict(zip(self._learners, each, strict=True)) for each in self._inner)
            self.choices = [_best({name: t[name] for name in self.evaluations}) for t in tables]
        picked = [outer[name].by_split[at] for at, name in enumerate(self.choices)]
        winner, seconds = self._learners[self.winner], self._finals[self.winner].seconds
        return Scores(self._samples, repeats, picked), winner, seconds

    def _inner_scores(self, repeats: Repeats) -> list[NDArray]:
        """For each split, the candidates' scores (rows) on its inner folds."""
        n_folds, learners = len(repeats[0]), list(self._learners.values())
        plan = list(product(range(len(repeats)), combinations(range(n_folds), 2)))
        tasks = []
        for repeat, pair in plan:
            tests = [repeats[repeat][number][1] for number in pair]
            train = np.setdiff1d(self._samples.everyone, np.concatenate(tests))
            tasks.append(partial(discrimination_in, learners, self._samples, train, tests))
        inner: list[list[NDArray]] = [[] for _ in range(len(repeats) * n_folds)]
        results = run_tasks(tasks, self._seconds * len(tasks), self._jobs)
        for (repeat, pair), scores in zip(plan, results, strict=True):
            # Fold i must stay unseen by its own choice: that takes the score on j, and j's on i.
            for held_out, column in zip(pair[::-1], scores.T, strict=True):
                inner[repeat * n_folds + held_out].append(column)
        return [np.column_stack(columns) for columns in inner]


def _best(scores: Mapping[str, ArrayLike]) -> str:
    """The name with the highest mean score, among those with the fewest failed fits."""

    def merit(name: str) -> tuple[int, float]:
        values = np.asarray(scores[name])
        return -int(np.isnan(values).sum()), round(float(np.nansum(values)), 12)

    return max(scores, key=merit)
