"""What every estimator, metric and evaluation accepts, checked in one place."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from markerbook.errors import InputError, did_you_mean, some_of

# R's survival and PLINK make 2 the case; many forms make 1 "yes" and 2 "no".
EITHER_WAY = [1, 2]
_KEEP_NAMES = '.set_output(transform="pandas")'


def as_table(X: Any) -> Any:
    """A polars, Arrow or similar table or column as pandas, with its names; the rest as it is."""
    # Asked of the type, since a pandas table answers to the names of its columns too.
    if hasattr(type(X), "to_pandas"):
        return X.to_pandas()
    if hasattr(type(X), "columns") and not isinstance(X, pd.DataFrame):
        raise InputError(f"A {type(X).__name__} cannot be read by name: convert it to pandas.")
    return X


def column_names(X: Any) -> pd.Index:
    """The columns of a table; positions stand in for the names of an array."""
    X = as_table(X)
    if not isinstance(X, pd.DataFrame):
        return pd.RangeIndex(np.asarray(X).shape[1])
    if X.columns.has_duplicates:
        raise InputError(f"Column names repeat: {some_of(X.columns[X.columns.duplicated()])}.")
    return X.columns


def numeric_matrix(X: Any) -> NDArray:
    """``X`` as finite floats, or an error that names the columns at fault."""
    X = as_table(X)
    if hasattr(type(X), "toarray"):
        raise InputError("A sparse matrix is not supported: convert it with X.toarray().")
    try:
        values = X.to_numpy(float) if isinstance(X, pd.DataFrame) else np.asarray(X)
        if values.dtype.kind != "c":
            values = values.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        table = pd.DataFrame(X).infer_objects()
        text = table.select_dtypes(exclude=["number", "bool"]).columns
        raise InputError(
            f"These columns are not all numbers: {some_of(text)}. Code them or leave them out."
        ) from error
    # In scikit-learn's words, which its checks and its users look for.
    if values.dtype.kind == "c":
        raise InputError("Complex data not supported.")
    if values.ndim != 2 or not len(values):
        raise InputError(
            f"Need a table of samples by columns, not shape {values.shape}. Reshape your data."
        )
    if not values.size:
        raise InputError(
            f"X has 0 feature(s) (shape={values.shape}) while a minimum of 1 is required."
        )
    finite = np.isfinite(values).all(axis=0)
    if not finite.all():
        raise InputError(
            f"These columns hold missing or infinite values: {some_of(column_names(X)[~finite])}. "
            f"Impute each NaN first: make_pipeline(SimpleImputer(), model){_KEEP_NAMES}."
        )
    return values


def covariate_mask(columns: pd.Index, covariates: Sequence[Any] | None) -> NDArray:
    """True at the clinical columns."""
    if isinstance(covariates, str):
        raise InputError(f"covariates must be a list of column names, such as [{covariates!r}].")
    names = [] if covariates is None else list(covariates)
    for name in names:
        if isinstance(name, str) and isinstance(columns, pd.RangeIndex):
            raise InputError(
                f"There is no covariate column {name!r}, because X has no column names. Give a "
                f"DataFrame; a pipeline keeps its names with pipeline{_KEEP_NAMES}."
            )
        if name not in columns:
            raise InputError(f"There is no covariate column {name!r}.{did_you_mean(name, columns)}")
    mask = np.zeros(len(columns), bool)
    for name in names:
        mask[columns.get_loc(name)] = True
    return mask


def check_same_rows(first: Any, *others: Any) -> None:
    """Refuse inputs of different lengths, or whose row labels disagree. None is ignored."""
    given = [each for each in (first, *others) if each is not None]
    lengths = [_n_rows(each) for each in given]
    if len(set(lengths)) > 1:
        raise InputError(f"The inputs must have the same number of rows, not {some_of(lengths)}.")
    labelled = [each.index for each in given if isinstance(each, pd.Series | pd.DataFrame)]
    if any(_out_of_order(*pair) for pair in combinations(labelled, 2)):
        raise InputError(
            "The inputs list their samples in different orders. "
            "Align them by label, as in y.loc[X.index] or groups.loc[X.index]."
        )


def _n_rows(given: Any) -> int:
    try:
        return len(given)
    except TypeError:
        if not np.asarray(given).ndim:
            raise InputError(f"Need a value for each sample, not {given!r}.") from None
        return len(np.asarray(given))


def _out_of_order(first: pd.Index, second: pd.Index) -> bool:
    """Whether a label stands in different rows. Plain row numbers count only as a whole set."""
    if first.equals(second):
        return False
    known, row_numbers = set(second), pd.RangeIndex(len(first))
    if first.equals(row_numbers) or second.equals(row_numbers):
        return set(first) == known
    return any(a != b and a in known for a, b in zip(first, second, strict=True))


def group_codes(X: Any, groups: Any) -> NDArray | None:
    """A whole number for each row's group, counted in order of appearance; None without groups."""
    if groups is None:
        return None
    if np.shape(groups) != (_n_rows(X),):
        raise InputError(f"groups needs one label for each of the {len(X)} rows, such as an id.")
    check_same_rows(X, groups)
    codes = pd.factorize(pd.Series(as_table(groups)))[0]
    if (codes < 0).any():
        raise InputError(f"The group is missing in {np.sum(codes < 0)} rows.")
    return codes


def check_given(y: Any) -> None:
    """Refuse a missing outcome."""
    if y is None:
        raise InputError("This requires y to be passed, but the target y is None.")


def binary_outcome(y: ArrayLike) -> tuple[NDArray, NDArray]:
    """The two classes and a mask of the cases. As in scikit-learn, the greater is the case.

    Text labels are refused: sorting would make "control" the case and turn every score around.
    """
    check_given(y)
    labels = np.asarray(y)
    if labels.ndim != 1:
        raise InputError(f"The outcome must be one column, not shape {labels.shape}.")
    if pd.isna(labels).any():
        raise InputError(f"The outcome is missing in {pd.isna(labels).sum()} rows.")
    if labels.dtype == object:
        labels = np.array(labels.tolist())
    classes = np.unique(labels)
    if len(classes) != 2:
        why = "Only binary classification is supported. Cut a continuous outcome in two first."
        raise InputError(
            f"The outcome needs two classes, not {len(classes)}: {some_of(classes)}. "
            + (why if len(classes) > 2 else "Nothing can be learned from one class.")
        )
    if labels.dtype.kind not in "biuf":
        raise InputError(
            f"The outcome is text ({some_of(classes)}), so the cases are not obvious. "
            f"Code them as 1 or True, for example with y == '{classes[0]}'."
        )
    if classes.tolist() == EITHER_WAY:
        raise InputError(
            "The outcome is coded 1 and 2, and either could mark the cases. "
            "Say which, with y == 1 or y == 2."
        )
    return classes, labels == classes[1]
