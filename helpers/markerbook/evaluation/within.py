"""Gains counted only between samples of one batch, where whatever the batch adds cancels.

A biobank has thousands of plates: too many for a model to hold, and each with pairs enough.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.errors import InputError
from markerbook.evaluation.outcomes import Outcome
from markerbook.evaluation.trial import Scores
from markerbook.metrics.concordance import concordance

# For each split, the scores of its held-out rows; None where the fit failed.
Held = Sequence[NDArray | None]


def by_split(measure: Callable[[NDArray, NDArray], float], scores: Scores, held: Held) -> pd.Series:
    pairs = zip(scores.splits, held, strict=True)
    return pd.Series([np.nan if each is None else measure(test, each) for (_, test), each in pairs])


def gains_within(labels: NDArray, scores: Scores, rivals: Sequence[Held]) -> pd.Series:
    """Each split's gain over the best of the ``rivals``; NaN if no batch holds both outcomes."""
    measure = partial(concordance_within, scores.samples.outcome, pd.factorize(labels)[0])
    own = by_split(measure, scores, [fold.score for fold in scores.by_split])
    return min((own - by_split(measure, scores, rival) for rival in rivals), key=pd.Series.mean)


def concordance_within(outcome: Outcome, batch: NDArray, rows: NDArray, score: NDArray) -> float:
    """Each batch gets a stretch of time to itself, which its people enter late."""
    event = outcome.event[rows]
    time = 1.0 - event if outcome.time is None else outcome.time[rows]
    entry = getattr(outcome, "entry", None)
    both = [time, np.full(len(rows), -np.inf) if entry is None else entry[rows]]
    moments, places = np.unique(both, return_inverse=True)
    end, start = places.reshape(2, -1) + batch[rows] * len(moments)
    try:
        return concordance(end, event, score, entry=start).estimate
    except InputError:
        return np.nan
