"""Preparing concentrations for a model: logarithms and z-scores."""

from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from markerbook.errors import InputError, some_of

Columns = TypeVar("Columns", pd.DataFrame, pd.Series)
Zeros = Literal["minimum", "half minimum"]


def z_scores(values: Columns) -> Columns:
    """Each column with mean 0 and sample SD 1; a constant column becomes missing."""
    return (values - values.mean()) / np.where(values.max() > values.min(), values.std(), np.nan)


def log_z(concentrations: pd.DataFrame, zeros: Zeros = "minimum") -> pd.DataFrame:
    """The z-scores of the logarithms of ``without_zeros``."""
    return z_scores(np.log(without_zeros(concentrations, zeros)))


def without_zeros(concentrations: pd.DataFrame, zeros: Zeros) -> pd.DataFrame:
    """A zero becomes its column's smallest positive value.

    ``"half minimum"`` halves that value. It is common, but in a measure with a narrow range, such
    as a percentage, it turns every zero into a far outlier.
    """
    share = {"minimum": 1.0, "half minimum": 0.5}.get(zeros)
    if share is None:
        raise InputError(f"zeros must be 'minimum' or 'half minimum', not {zeros!r}.")
    negative = concentrations.columns[(concentrations < 0).any()]
    if len(negative):
        raise InputError(
            f"These markers have negative values, so they have no logarithm: {some_of(negative)}. "
            "If they are on a log or z scale already, turn the log transform off."
        )
    floor = share * concentrations.where(concentrations > 0).min()
    return np.maximum(concentrations, floor.to_numpy())
