"""Models and their baseline on one training set, and many such tasks on the available cores."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from operator import call
from time import thread_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markerbook import parallel
from markerbook.evaluation.learner import Fitted, Learner
from markerbook.evaluation.samples import Samples
from markerbook.methods.clinical import ClinicalModel
from markerbook.metrics.binary import classification_rates
from markerbook.parallel import available_jobs, parallel_map

# Starting worker processes costs about this much, so shorter work stays in this one.
SECONDS_WORTH_SHARING = 6.0
LARGE_FITS = 2


@dataclass(frozen=True)
class FoldScore:
    """What the baseline and a model achieved on held-out rows. A failed fit has an ``error``."""

    baseline: float
    baseline_score: NDArray
    baseline_risk: NDArray
    held_out: float = np.nan
    score: NDArray | None = None
    risk: NDArray | None = None
    training_score: NDArray | None = None
    sensitivity: float = np.nan
    specificity: float = np.nan
    selected: NDArray | None = None
    inner_deviance: float = np.nan
    seconds: float = np.nan
    error: str = ""
    warned: dict[type[Warning], str] = field(default_factory=dict)


@dataclass(frozen=True)
class FinalFit:
    """The model and the baseline fitted to everyone, and the model scored on them."""

    fitted: Fitted
    clinical: ClinicalModel
    apparent: float
    seconds: float
    warned: dict[type[Warning], str]


def score_split(
    learners: Sequence[Learner], samples: Samples, train: NDArray, test: NDArray
) -> list[FoldScore]:
    """Fit the baseline and each learner to the training rows, and score the held-out ones."""
    clinical, outcome = samples.clinical_model(train), samples.outcome
    score = samples.clinical_score(clinical)
    terms = outcome.competing_terms(clinical, samples.covariate_table)
    risk = outcome.risks(train, test, score, terms)
    baseline = FoldScore(outcome.discrimination(test, score[test]), score[test], risk)
    found = []
    for learner in learners:
        fold = baseline
        with _failure_kept() as trouble:
            start = thread_time()
            fitted = learner.fit(samples, train, clinical)
            fold = _scored(replace(baseline, seconds=thread_time() - start), fitted, test, terms)
        found.append(replace(fold, **trouble))
    return found


def discrimination_in(
    learners: Sequence[Learner], samples: Samples, train: NDArray, tests: Sequence[NDArray]
) -> NDArray:
    """Only the AUC or C, learners by sets of held-out rows; NaN where a fit failed."""
    clinical, found = samples.clinical_model(train), np.full((len(learners), len(tests)), np.nan)
    for row, learner in zip(found, learners, strict=True):
        with _failure_kept():
            fitted = learner.fit(samples, train, clinical)
            row[:] = [samples.outcome.discrimination(test, fitted.score(test)) for test in tests]
    return found


def fit_final(learner: Learner, samples: Samples) -> FinalFit:
    """Fit to everyone. Unlike a fold, this raises what the model raises."""
    start, clinical = thread_time(), samples.everyones_clinical_model
    with _failure_kept(raising=True) as trouble:
        fitted = learner.fit(samples, samples.everyone, clinical, final=True)
        score = fitted.score(samples.everyone)
    apparent = samples.outcome.discrimination(samples.everyone, score)
    return FinalFit(fitted, clinical, apparent, thread_time() - start, trouble["warned"])


def inner_deviance(fitted: Any) -> float:
    """The least cross-validated deviance that a Cox model's own tuning found; NaN without one."""
    tuning = getattr(getattr(fitted, "model", None), "tuning_", None)
    return getattr(tuning, "least_deviance", np.nan)


def run_tasks(
    tasks: Sequence[Callable[[], Any]], expected_seconds: float, jobs: int | None
) -> list[Any]:
    """Call each task. The results do not depend on the number of jobs."""
    if jobs is None and expected_seconds < SECONDS_WORTH_SHARING:
        jobs = 1
    given = (each for task in tasks[:1] for each in getattr(task, "args", ()))
    if parallel.cluster_map or not any(isinstance(s, Samples) and s.is_large for s in given):
        return parallel_map(call, tasks, jobs=jobs)
    # Threads share a large cohort, but each fit needs room. They also share the warning filters.
    with warnings.catch_warnings():
        return parallel_map(
            call, tasks, jobs=jobs or min(available_jobs(), LARGE_FITS), threads=True
        )


@contextmanager
def _failure_kept(raising: bool = False) -> Iterator[dict[str, Any]]:
    """Collect the error, or the first warning of each kind, so that a worker can hand it back."""
    trouble: dict[str, Any] = {}
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            yield trouble
        trouble["warned"] = {each.category: str(each.message) for each in reversed(caught)}
    except Exception as error:  # someone else's model can fail in any way; it is counted
        if raising or isinstance(error, MemoryError):
            raise
        trouble["error"] = f"{type(error).__name__}: {error}"


def _scored(fold: FoldScore, fitted: Fitted, test: NDArray, terms: NDArray) -> FoldScore:
    outcome, training_score = fitted.samples.outcome, fitted.score(fitted.train)
    score, risk, called = fitted.predictions(test, training_score, terms)
    rates = {} if called is None else classification_rates(outcome.event[test], called)
    return replace(
        fold,
        held_out=outcome.discrimination(test, score),
        score=score,
        risk=risk,
        training_score=training_score.astype(np.float32),
        sensitivity=rates.get("sensitivity", np.nan),
        specificity=rates.get("specificity", np.nan),
        selected=fitted.selected(),
        inner_deviance=inner_deviance(fitted),
    )
