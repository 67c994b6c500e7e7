"""Nested cross-validation of the Cox model.

The paper's procedure has 1,000 outer folds, each tuning 11 mixing values in 5 inner folds.
``cv.glmnet`` is timed on ``COX_OUTER_FOLDS`` of them: 1 by default, or 10 for a whole repetition.
It must choose as we do on the same folds, or within 0.001 in relative deviance.
"""

import os
from collections.abc import Iterator

import numpy as np

from benchmarks.cox_inputs import Cohort, metabolites, run_peer
from benchmarks.harness import Comparison, Timing, measure
from markerbook.methods.cox.tuning import tune_cox
from markerbook.studies.machado2022.nested import L1_RATIOS, nested_cox, outer_folds


def nested(cohort: Cohort, n_folds: int, target: float | None = None) -> Comparison:
    whole, result = measure(
        lambda: nested_cox(*cohort, covariates=["age"], n_repetitions=1, jobs=1), repeats=1
    )
    row = "Nested Cox, per outer fold", str(cohort), Timing(whole.seconds / 10, whole.peak_mb)
    if not n_folds:
        return Comparison(*row)
    tasks = outer_folds(cohort.event, 1, 10, seed=0)[:n_folds]
    folds = np.zeros((n_folds, len(cohort.X)), int)
    for fold, task in zip(folds, tasks, strict=True):
        training = np.flatnonzero(task.is_training(len(fold)))
        for number, rows in enumerate(task.inner_training_rows(cohort.event, 5), start=1):
            fold[np.setdiff1d(training, rows)] = number
    options = {"l1_ratios": L1_RATIOS, "lambdas": result.lambdas}
    answer = run_peer("glmnet 5", cohort, folds=folds, repeats=1, **options)
    if answer is None:
        return Comparison(*row, "cv.glmnet", None, target)
    for fold, chosen, ours in zip(
        folds, answer["result"], result.folds["inner_deviance"], strict=False
    ):
        inner = [(np.flatnonzero(fold[fold > 0] != number), None) for number in range(1, 6)]
        theirs = tune_cox(
            *(part[fold > 0] for part in cohort),
            inner,
            l1_ratios=chosen["l1_ratio"],
            lambdas=chosen["penalty"],
            penalty_factor=cohort.factors,
        )
        assert abs(theirs.least_deviance / ours - 1) < 1e-3, f"cv.glmnet chose {chosen}"
    name = f"cv.glmnet, {n_folds} of 10 folds"
    return Comparison(*row, name, Timing(answer["seconds"] / n_folds), target)


def comparisons() -> Iterator[Comparison]:
    cohort = metabolites(5374, seed=0)
    nested_cox(*cohort, n_repetitions=1, n_outer=2, n_lambdas=2, jobs=1)  # loads the compiled code
    yield nested(cohort, int(os.environ.get("COX_OUTER_FOLDS", 1)), target=100)
    yield nested(metabolites(54_000, seed=12), 0)
