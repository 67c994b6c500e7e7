"""Held-out performance of any model, and its gain over the clinical covariates."""

import warnings
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import FitFailedWarning

from markerbook.errors import InputError, some_of
from markerbook.evaluation.answer import Challenge
from markerbook.evaluation.challenges import (
    Challenger,
    Suspects,
    repeat_counts,
    second_cohort,
    until_settled,
)
from markerbook.evaluation.fits import FinalFit, FoldScore, discrimination_in, fit_final, run_tasks
from markerbook.evaluation.learner import Learner, declared_covariates
from markerbook.evaluation.null import marker_shuffles, with_markers_from
from markerbook.evaluation.result import Evaluation
from markerbook.evaluation.samples import Samples
from markerbook.evaluation.trial import Repeats, Scores, Trial
from markerbook.inputs import as_table, check_same_rows
from markerbook.methods.folds import Split
from markerbook.ranges import LEVELS, impossible, on_another_scale, ranges_of, scale_text

FIRST_REPEATS = 5


def evaluate(
    model: Any,
    X: Any,
    y: Any,
    covariates: Sequence[Any] | None = None,
    groups: ArrayLike | None = None,
    *,
    batch: Any = None,
    controls: Any = None,
    site: Any = None,
    ids: ArrayLike | None = None,
    validation: tuple[Any, Any] | None = None,
    curves: bool = True,
    challenges: bool = True,
    n_folds: int = 5,
    n_repeats: int | None = None,
    splits: Sequence[Split] | None = None,
    n_permutations: int = 0,
    horizon: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Evaluation:
    """Refit ``model`` inside repeated folds, beside the covariates alone, and challenge its gain.

    Parameters
    ----------
    model
        A scikit-learn-style estimator or pipeline. Whatever its ``fit`` learns (scaling, screening,
        tuning, a cut-off) is learned again in each training fold. Its score is
        ``decision_function``, else ``predict_proba``, else ``predict``: higher means higher risk.
        In a large cohort markerbook's own estimators take short cuts: see *Large cohorts*.
    X
        Samples by columns, markers and covariates together; the model sees them all. Unless the
        model deals with missing values itself, they become the training fold's medians.
    y
        1 for a case and 0 for a control, or a table with the columns ``time`` and ``event``.
    covariates
        The clinical columns, by default the model's own ``covariates``. They may be text. The
        baseline is their ``ClinicalModel``, whose curves the model gets too; without any, it
        scores 0.5.
    groups
        A label per row, such as a person's id. A group is never split, in the model's inner tuning
        either if its ``fit`` takes ``groups`` or it has a ``cv`` setting, which gives way to
        folds of whole groups.
    batch, controls
        Labels such as plates, and measurements that cannot be the biology sought. Each is a column
        or a table, or names columns of ``X``, which are then no markers. The gain must remain when
        both models may use it.
    site
        Likewise a batch; and the gain must remain when each site is held out in turn.
    ids
        The samples' names, by default the index of ``X``. If markers drift along their order or
        the rows', the gain must remain when stretches of that order are held out.
    validation
        (X, y) of a second cohort, in which the final model must gain too.
    curves, challenges
        Turn both off for plain cross-validation against a straight-line baseline.
    n_folds, n_repeats, seed
        With the outcome and groups, these fix the folds: two evaluations then pair split by split.
        By default there are 5, 10 or 20 repeats: the first at which the answer is not borderline.
        Over 20,000 samples there are 1, 2 or 4.
    splits
        Your own (training, held-out) row positions, in place of the folds.
    n_permutations
        How often to repeat it all with marker rows shuffled among people of like clinical risk.
    horizon
        The time by which risks are calibrated; by default the median time of the events.
    jobs
        Processes to use; by default all cores once the work is long enough to repay starting them.
    """
    if n_permutations < 0:
        raise InputError(f"n_permutations cannot be negative: {n_permutations}.")
    learner = Learner(model, seed)
    clinical = declared_covariates(model) if covariates is None else covariates
    X, suspects = Suspects.read(X, clinical, batch, controls, site, ids)
    samples = Samples.read(X, y, clinical, groups, horizon, curves)
    deal: Callable[[int], Repeats] = cache(partial(samples.repeated_folds, n_folds, seed=seed))
    counts = repeat_counts(samples, FIRST_REPEATS, n_repeats)
    if splits is not None:
        given = samples.given_splits(splits)
        deal, counts = partial(_first, given), [len(given)]
    deal(min(counts[0], 1))  # a design that cannot be dealt is refused before any fit

    (final,) = run_tasks([partial(fit_final, learner, samples)], 0, jobs=1)
    confirmation = [] if validation is None else [_confirmation(final, X, *validation)]
    trial = Trial([learner], samples, deal, final.seconds, jobs)
    scores, found = until_settled(
        lambda count: (trial.scores(count)[0], learner, final.seconds),
        Challenger(samples, suspects, deal, n_folds, jobs) if challenges else None,
        counts,
    )
    null_gains = []
    if n_permutations:
        risk = samples.clinical_score(final.clinical)
        shuffles = marker_shuffles(risk, samples.groups, n_permutations, seed)
        tasks = [partial(_shuffled_gain, learner, scores, rows) for rows in shuffles]
        null_gains = run_tasks(tasks, final.seconds * len(scores.splits) * n_permutations, jobs)
    evaluation = Evaluation._of(scores, final, [*found, *confirmation], null_gains)
    _pass_on_warnings(scores.by_split, final)
    return evaluation


def _first(repeats: Repeats, count: int) -> Repeats:
    return repeats[:count]


def _confirmation(final: FinalFit, first: Any, X: Any, y: Any) -> Challenge:
    """The second cohort's gaps take the first one's medians."""
    samples, fitted = final.fitted.samples, final.fitted
    check_same_rows(X, y)
    table = pd.DataFrame(as_table(X))
    if absent := [name for name in samples.columns if name not in table]:
        raise InputError(f"The validation data lacks {some_of(absent)}.")
    table = table[samples.columns]
    ranges = ranges_of(pd.DataFrame(as_table(first)).select_dtypes("number").quantile(LEVELS))
    if off := on_another_scale(numbers := table.select_dtypes("number").astype(float), ranges):
        raise InputError(f"In the validation data: {scale_text(off)}")
    if len(faults := (reasons := impossible(numbers, ranges))[reasons != ""]):
        warnings.warn(f"Left out of validation: {some_of(faults)}.", stacklevel=3)
        rows = (reasons == "").to_numpy()
        labels = pd.DataFrame(y) if isinstance(y, dict) else as_table(y)
        table, y = table[rows], labels[rows] if hasattr(labels, "shape") else np.array(y)[rows]
    table = table if fitted.handles_missing else table.fillna(samples.medians())
    return second_cohort(y, fitted.score_of(table), final.clinical.decision_function(table))


def _pass_on_warnings(scores: Sequence[FoldScore], final: FinalFit) -> None:
    """Warn once of each kind of trouble, with how often it came up."""
    fits = [final.warned, *(fold.warned for fold in scores)]
    for kind, message in {k: text for warned in fits for k, text in warned.items()}.items():
        count = sum(kind in warned for warned in fits)
        warnings.warn(f"{message} (in {count} of {len(fits)} fits)", kind, stacklevel=3)
    if errors := [fold.error for fold in scores if fold.error]:
        message = f"{len(errors)} of {len(scores)} fits failed and are left out. First: {errors[0]}"
        warnings.warn(message, FitFailedWarning, stacklevel=3)


def _shuffled_gain(learner: Learner, scores: Scores, rows: NDArray) -> float:
    shuffled = with_markers_from(scores.samples, rows)
    held_out = [discrimination_in([learner], shuffled, a, [b]).item() for a, b in scores.splits]
    return float((held_out - scores.folds["baseline"]).mean())
