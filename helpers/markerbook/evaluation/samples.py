"""A cohort, checked once and laid out so that cutting a fold from it is cheap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from markerbook.columnwise import column_medians, slabs
from markerbook.errors import InputError, some_of
from markerbook.evaluation.outcomes import Outcome, read_outcome
from markerbook.evaluation.splits import child_seeds
from markerbook.inputs import as_table, check_same_rows, column_names, covariate_mask, group_codes
from markerbook.methods.clinical import ClinicalModel, is_text
from markerbook.methods.folds import MANY_SAMPLES, Split, event_strata, stratified_folds

# Beyond any of these a cohort is large, and its models are fitted as `large.py` says.
MANY_MARKERS, MANY_VALUES = 60_000, 20_000_000


def is_large(n_rows: int, n_columns: int) -> bool:
    return n_rows > MANY_SAMPLES or n_columns > MANY_MARKERS or n_rows * n_columns > MANY_VALUES


@dataclass(frozen=True)
class Samples:
    """``values`` has a column for each of ``columns``; a text column holds its levels' codes.

    ``curves`` is the baseline's setting. Its ``optional`` columns come last, and lie apart.
    """

    values: NDArray
    columns: pd.Index
    levels: dict[int, pd.Index]
    clinical: NDArray
    incomplete: NDArray
    outcome: Outcome
    groups: NDArray | None
    curves: bool = True
    optional: NDArray | None = None

    @classmethod
    def read(
        cls,
        X: Any,
        y: Any,
        covariates: Sequence[Any] | None = None,
        groups: ArrayLike | None = None,
        horizon: float | None = None,
        curves: bool = True,
    ) -> "Samples":
        """Check the arguments of ``evaluate``."""
        if np.ndim(X) != 2 or 0 in np.shape(X):
            raise InputError(f"X must be a table of samples by columns, not shape {np.shape(X)}.")
        codes = group_codes(X, groups)
        check_same_rows(X, y, groups)
        X = as_table(X)
        columns = column_names(X)
        values, levels = _coded(pd.DataFrame(X))
        if np.isinf(values).any():
            at_fault = some_of(columns[np.isinf(values).any(axis=0)])
            raise InputError(f"These columns hold infinite values: {at_fault}.")
        return cls(
            values,
            columns,
            levels,
            covariate_mask(columns, covariates),
            np.flatnonzero(np.isnan(values).any(axis=0)),
            read_outcome(y, horizon),
            codes,
            curves,
        )

    @property
    def is_large(self) -> bool:
        return is_large(*self.values.shape)

    @property
    def is_tall(self) -> bool:
        return len(self.values) > MANY_SAMPLES

    @property
    def n_optional(self) -> int:
        return len(self.columns) - self.values.shape[1]

    def take(self, rows: NDArray, columns: NDArray) -> NDArray:
        return self.values.T[columns].take(rows, axis=1).T

    def narrowed(self, markers: NDArray) -> "Samples":
        """The cohort with its clinical columns, and the markers at these positions."""
        kept = np.union1d(np.flatnonzero(self.clinical), markers)
        if len(kept) == len(self.columns):
            return self
        return replace(
            self,
            values=self.values[:, kept[: len(kept) - self.n_optional]],
            columns=self.columns[kept],
            levels={
                int(kept.searchsorted(at)): each for at, each in self.levels.items() if at in kept
            },
            clinical=self.clinical[kept],
            incomplete=np.flatnonzero(np.isin(kept, self.incomplete)),
        )

    @property
    def everyone(self) -> NDArray:
        return np.arange(len(self.values))

    @property
    def people(self) -> NDArray:
        """Each row's group or, without groups, its own number."""
        return self.everyone if self.groups is None else self.groups

    def strata(self, rows: NDArray, n_folds: int) -> NDArray:
        """What folds are balanced by. Too few events keep their own stratum, to be refused."""
        event, people = self.outcome.event[rows], self.people[rows]
        if self.outcome.time is None or len(np.unique(people[event])) < n_folds:
            return event
        return event_strata(event, n_folds, people)

    @property
    def markers(self) -> pd.Index:
        return self.columns[~self.clinical]

    def fill_values(self, train: NDArray, columns: NDArray) -> NDArray:
        """Each column's median in the training rows: of text, the commonest level; of none, 0.

        Of very many rows, an evenly spread part gives the median.
        """
        rows = train[:: -(-len(train) // MANY_SAMPLES)]
        parts = (self.take(rows, columns[part]) for part in slabs(len(rows), len(columns)))
        fill = np.concatenate(list(map(column_medians, parts)))
        for position in np.flatnonzero(np.isin(columns, list(self.levels))):
            codes = self.values[train, columns[position]]
            fill[position] = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1).argmax()
        return np.nan_to_num(fill)

    def medians(self) -> pd.Series:
        """Those of the numeric columns, in everyone."""
        numeric = np.setdiff1d(np.arange(self.values.shape[1]), list(self.levels))
        return pd.Series(self.fill_values(self.everyone, numeric), self.columns[numeric])

    def for_model(self, rows: NDArray, fill: NDArray | None, named: bool) -> Any:
        """These rows as a model takes them; ``fill`` has a value per incomplete column."""
        values = self.values.T.take(rows, axis=1).T if self.is_large else self.values[rows]
        if fill is not None:
            per_column = np.zeros(values.shape[1])
            per_column[self.incomplete] = fill
            np.copyto(values, per_column, where=np.isnan(values))
        if self.optional is not None:
            values = np.hstack([values, self.optional[rows]])
        if not named and not self.levels:
            return values
        table = pd.DataFrame(values, columns=self.columns, copy=False)
        for position, levels in self.levels.items():
            codes = np.nan_to_num(values[:, position], nan=-1).astype(int)
            table.isetitem(position, pd.Categorical.from_codes(codes, levels))
        return table

    @cached_property
    def covariate_table(self) -> pd.DataFrame:
        return self.narrowed(np.empty(0, int)).for_model(self.everyone, None, named=True)

    def clinical_model(self, train: NDArray) -> ClinicalModel:
        """The model of the covariates alone, learned on the training rows."""
        names = self.columns[self.clinical].tolist()
        n_always = len(names) - self.n_optional
        model = ClinicalModel(names[:n_always], optional=names[n_always:], curves=self.curves)
        table = self.covariate_table.take(train).reset_index(drop=True)
        return model.fit(table, self.outcome.for_model(train)).among(self.columns)

    @cached_property
    def everyones_clinical_model(self) -> ClinicalModel:
        return self.clinical_model(self.everyone)

    def clinical_score(self, model: ClinicalModel) -> NDArray:
        return model.decision_function(self.covariate_table)

    def with_optional(self, table: pd.DataFrame) -> "Samples":
        """The cohort with more columns, which the baseline and the model may both draw on."""
        values, levels = _coded(table)
        width, count = len(self.columns), table.shape[1]
        return replace(
            self,
            columns=self.columns.append(pd.Index(f"suspect {n}" for n in range(count))),
            levels=self.levels | {width + position: each for position, each in levels.items()},
            clinical=np.append(self.clinical, np.ones(count, bool)),
            optional=values,
        )

    def rarer_outcome(self, rows: NDArray) -> int:
        """How many of these people have the event or, if they are fewer, are controls."""
        event, people = self.outcome.event[rows], self.people[rows]
        kinds = [event] if self.outcome.time is not None else [event, ~event]
        return min(len(np.unique(people[kind])) for kind in kinds)

    def repeated_folds(self, n_folds: int, n_repeats: int, seed: int) -> list[list[Split]]:
        """The folds of each repeat, balanced by outcome, with every group kept together."""
        if n_folds < 2 or n_repeats < 1:
            raise InputError(f"Need 2 or more folds and 1 or more repeats: {n_folds}, {n_repeats}.")
        strata = self.strata(self.everyone, n_folds)
        if self.groups is not None:
            fewest = min(len(np.unique(self.groups[strata == kind])) for kind in np.unique(strata))
            if fewest < n_folds:
                raise InputError(
                    f"One outcome occurs in only {fewest} groups: too few for {n_folds} folds."
                )
        seeds = child_seeds(seed, n_repeats)
        return [stratified_folds(strata, n_folds, each, self.groups) for each in seeds]

    def given_splits(self, splits: Sequence[Split]) -> list[list[Split]]:
        """The user's own splits, each as a repeat, once it is clear that none leaks."""
        checked = [(self.everyone[train], self.everyone[test]) for train, test in splits]
        for number, (train, test) in enumerate(checked):
            if np.isin(self.people[test], self.people[train]).any():
                shared = "rows" if self.groups is None else "groups"
                raise InputError(f"Split {number} has {shared} on both sides.")
            if not self.rarer_outcome(test):
                raise InputError(f"Split {number} is too small to score: it lacks an outcome.")
        if len(checked) < 2:
            raise InputError("An interval needs two or more splits.")
        return [[split] for split in checked]


def _coded(table: pd.DataFrame) -> tuple[NDArray, dict[int, pd.Index]]:
    table = table.infer_objects(copy=False)
    kinds = table.dtypes.to_numpy()
    levels = {}
    for position in [at for at, kind in enumerate(kinds) if kind.kind not in "biuf"]:
        column = table.iloc[:, position]
        if is_text(column):
            codes, levels[position] = pd.factorize(column.astype(object), sort=True)
            table.isetitem(position, np.where(codes < 0, np.nan, codes))
        else:
            table.isetitem(position, pd.to_numeric(column))
    if is_large(*table.shape):  # By columns, as pandas holds them, so that nothing is copied.
        is_plain = set(table.dtypes) == {np.dtype(float)}
        values = table.to_numpy() if is_plain else table.to_numpy(float, na_value=np.nan)
        return np.asfortranarray(values), levels
    return np.ascontiguousarray(table.to_numpy(float, na_value=np.nan)), levels
