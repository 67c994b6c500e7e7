"""One question put to a cohort, split by split, in as many repeats as it turns out to need."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.evaluation.fits import FoldScore, run_tasks, score_split
from markerbook.evaluation.learner import Learner
from markerbook.evaluation.samples import Samples
from markerbook.methods.folds import Split
from markerbook.metrics.binary import Estimate
from markerbook.metrics.paired_gain import corrected_mean

Repeats = list[list[Split]]
_PREDICTED = ("score", "risk", "baseline_risk", "baseline_score")


@dataclass(frozen=True)
class Scores:
    """A model's result on each split, in the order of their repeats."""

    samples: Samples
    repeats: Repeats
    by_split: Sequence[FoldScore]

    @property
    def splits(self) -> list[Split]:
        return [split for folds in self.repeats for split in folds]

    @cached_property
    def folds(self) -> pd.DataFrame:
        scores = self.by_split
        return pd.DataFrame(
            {
                "repeat": [number for number, folds in enumerate(self.repeats) for _ in folds],
                "fold": [number for folds in self.repeats for number in range(len(folds))],
                "n_train": [len(train) for train, _ in self.splits],
                "n_test": [len(test) for _, test in self.splits],
                "held_out": [fold.held_out for fold in scores],
                "baseline": [fold.baseline for fold in scores],
                "gain": [fold.held_out - fold.baseline for fold in scores],
                "sensitivity": [fold.sensitivity for fold in scores],
                "specificity": [fold.specificity for fold in scores],
                "n_markers": [np.nan if f.selected is None else f.selected.sum() for f in scores],
                "warning": [" ".join(fold.warned.values()) for fold in scores],
                "error": [fold.error for fold in scores],
            }
        )

    def predictions(self) -> pd.DataFrame:
        sizes = self.folds["n_test"].to_numpy()

        def joined(field: str) -> NDArray:
            parts = zip((getattr(fold, field) for fold in self.by_split), sizes, strict=True)
            return np.concatenate([np.full(n, np.nan) if p is None else p for p, n in parts])

        columns = {
            "repeat": self.folds["repeat"].to_numpy().repeat(sizes),
            "fold": self.folds["fold"].to_numpy().repeat(sizes),
            "row": np.concatenate([test for _, test in self.splits]),
            **{field: joined(field) for field in _PREDICTED},
        }
        scored = ~np.isnan(columns["score"])
        return pd.DataFrame({name: values[scored] for name, values in columns.items()})


class Trial:
    """``deal(n)`` gives the first n repeats. Asking for more repeats fits only the new ones."""

    def __init__(
        self,
        learners: Sequence[Learner],
        samples: Samples,
        deal: Callable[[int], Repeats],
        seconds_per_split: float,
        jobs: int | None,
    ) -> None:
        self._learners, self._samples, self._deal = learners, samples, deal
        self._seconds, self._jobs = seconds_per_split, jobs
        self._done: list[list[FoldScore]] = []

    def scores(self, n_repeats: int) -> list[Scores]:
        """Those of each learner."""
        repeats = self._deal(n_repeats)
        splits = [split for folds in repeats for split in folds]
        task = partial(partial, score_split, self._learners, self._samples)
        new = [task(*split) for split in islice(splits, len(self._done), None)]
        self._done += run_tasks(new, self._seconds * len(new), self._jobs)
        by_learner = zip(*self._done[: len(splits)], strict=True)
        return [Scores(self._samples, repeats, each) for each in by_learner]


def mean_of(values: pd.Series, folds: pd.DataFrame) -> Estimate:
    """A value for each split, averaged over those that were scored; NaN with fewer than two."""
    kept = (values.notna() & folds["held_out"].notna()).to_numpy()
    if kept.sum() < 2:
        return Estimate(*[np.nan] * 4)
    n_train, n_test = folds["n_train"].to_numpy(), folds["n_test"].to_numpy()
    return corrected_mean(values.to_numpy()[kept], n_train[kept], n_test[kept])
