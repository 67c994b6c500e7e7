"""How the held-out gain grows with the number of markers."""

from collections.abc import Sequence
from functools import partial
from time import thread_time
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.evaluation.fits import _failure_kept, run_tasks
from markerbook.evaluation.learner import Learner
from markerbook.evaluation.result import Evaluation
from markerbook.evaluation.samples import Samples
from markerbook.evaluation.trial import mean_of
from markerbook.methods.panel import CoxPanel, LogisticPanel
from markerbook.metrics.binary import Estimate

MOST_REPEATS = 3


def gain_by_size(
    result: Evaluation,
    X: Any,
    covariates: Sequence[Any] | None = None,
    *,
    most: int = 20,
    jobs: int | None = None,
) -> dict[int, Estimate]:
    """The gain of panels of 1 to ``most`` markers chosen by forward selection.

    It takes the outcome and the first three repeats' splits from ``result``, an evaluation on
    this ``X``. A large cohort needs one repeat. One path in each training fold gives every size.
    """
    outcome = result.outcome
    samples = Samples.read(X, outcome.labels, covariates, result.groups, result.horizon)
    most = min(most, len(samples.markers))
    model = (LogisticPanel if outcome.time is None else CoxPanel)(most, covariates)
    n_repeats = 1 if samples.is_large and result.folds["fold"].any() else MOST_REPEATS
    folds = result.folds[result.folds["repeat"] < n_repeats].assign(held_out=0.0)
    task = partial(_gains, Learner(model, 0), samples, most)
    first, *others = (partial(task, *split) for split in result.splits[: len(folds)])
    jobs = jobs or (1 if samples.is_tall else None)  # Each fit copies its rows twice.
    start, gains = thread_time(), [first()]
    gains += run_tasks(others, (thread_time() - start) * len(others), jobs)
    table = pd.DataFrame(gains, columns=range(1, most + 1))
    return {size: mean_of(table[size], folds) for size in table if table[size].count() > 1}


def _gains(learner: Learner, samples: Samples, most: int, train: NDArray, test: NDArray) -> NDArray:
    """NaN where the fit fails, or runs out of markers."""
    clinical, gains = samples.clinical_model(train), np.full(most, np.nan)
    judge = partial(samples.outcome.discrimination, test)
    with _failure_kept():
        fitted = learner.fit(samples, train, clinical)
        scores = fitted.model.staged_scores(fitted._rows(test)).T[1:]
        gains[: len(scores)] = [judge(score) for score in scores]
    return gains - judge(samples.clinical_score(clinical)[test])
