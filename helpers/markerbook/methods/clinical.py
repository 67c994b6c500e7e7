"""The model of the covariates alone, and what it hands on to a model with markers."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from markerbook.errors import InputError, some_of
from markerbook.inputs import as_table, binary_outcome, check_same_rows, covariate_mask
from markerbook.methods.solvers.additive import LikelihoodAt, fit_additive
from markerbook.methods.solvers.binomial import LogisticLikelihood
from markerbook.methods.solvers.risk_sets import risk_sets
from markerbook.metrics.follow_up import FollowUp, is_time_to_event

DEPARTURE = "covariates' curves"
MOST_LEVELS = 1_000


class ClinicalModel(TransformerMixin, BaseEstimator):
    """A logistic or Cox model of the ``covariates``, which may be numbers or text.

    It is the ordinary straight-line fit unless the training rows give evidence of more. With
    ``curves``, a number may then bend (a shrunken linear spline) and two covariates may interact.
    ``optional`` columns, such as a batch, likewise enter only on evidence, and shrunk. A level
    too rare to have an estimate of its own gets a shrunken one. Gaps take the training median,
    or the commonest level.

    ``transform`` gives a model with markers the same: text becomes indicators (unless
    ``keep_text``), and all that is not a straight line becomes one more column.
    """

    def __init__(
        self,
        covariates: Sequence[Any] = (),
        *,
        optional: Sequence[Any] = (),
        curves: bool = True,
        keep_text: bool = False,
    ) -> None:
        self.covariates = covariates
        self.optional = optional
        self.curves = curves
        self.keep_text = keep_text

    def fit(self, X: Any, y: Any) -> Self:
        """``terms_`` then maps the name of each numeric term to its column and level."""
        check_same_rows(X, y)
        table = pd.DataFrame(as_table(X))
        names = [*self.covariates, *self.optional]
        covariate_mask(table.columns, names)
        self.among(table.columns)
        self.levels_ = {name: _levels(table[name]) for name in names if is_text(table[name])}
        self.terms_: dict[Any, tuple[Any, str | None]] = {}
        for name in names:
            if name in self.levels_:
                levels = self.levels_[name][0 if name in self.optional else 1 :]
                self.terms_ |= {f"{name} = {level}": (name, level) for level in levels}
            else:
                self.terms_[name] = name, None
        values = self._coded(table)
        self.fill_ = np.array([_median(column) for column in values.T])
        # Each batch is a block of its own, and the optional numbers share one.
        blocks = [
            0 if name not in self.optional else 1 if level is None else 2 + names.index(name)
            for name, level in self.terms_.values()
        ]
        self.blocks_ = np.array(blocks, int)
        self.fit_ = fit_additive(self._filled(values), self.blocks_, likelihood_of(y), self.curves)
        return self

    def among(self, columns: pd.Index) -> Self:
        """Name the columns that ``transform`` will get, if ``fit`` saw only the clinical ones."""
        self.columns_ = columns
        others = columns.drop(list(self.optional)) if self.optional else columns
        # scikit-learn refuses a table in which some names are text and some are not.
        self.departure_ = (
            max(others, default=0) + 1 if others.inferred_type == "integer" else DEPARTURE
        )
        return self

    def values(self, X: Any) -> NDArray:
        """Samples by terms, without gaps."""
        return self._filled(self._coded(pd.DataFrame(as_table(X))))

    def decision_function(self, X: Any) -> NDArray:
        """The log odds, or the log relative hazard."""
        return self.fit_.score(self.values(X))

    @property
    def rare_(self) -> list[Any]:
        """The columns of ``transform`` that an unpenalised fit would send to infinity."""
        terms = [term for term, rare in zip(self.terms_, self.fit_.rare, strict=True) if rare]
        return terms + [self.departure_] * self.fit_.departure_is_rare

    @property
    def changes_columns(self) -> bool:
        return bool(self.optional or self.fit_.departure or (self.levels_ and not self.keep_text))

    def columns_for(self, covariates: Sequence[Any]) -> list[Any]:
        """What stands for these covariates in the result of ``transform``."""
        coded = {} if self.keep_text else self.levels_
        names = [name for name in covariates if name not in coded]
        names += [
            term for term, (name, _) in self.terms_.items() if name in coded and name in covariates
        ]
        return [*names, self.departure_] if self.fit_.departure else names

    def transform(self, X: Any) -> Any:
        """Numeric columns keep their places, and new ones follow."""
        if not self.changes_columns:
            return X
        table = pd.DataFrame(as_table(X))
        values = self.values(table)
        made = dict(zip(self.terms_, values.T, strict=True))
        made[self.departure_] = self.fit_.departure(values)
        new = [name for name in self.columns_for(self.covariates) if name not in self.covariates]
        if clashes := [name for name in new if name in table]:
            raise InputError(f"Rename the column {some_of(clashes)}: the baseline uses that name.")
        gone = [*self.optional, *([] if self.keep_text else self.levels_)]
        added = pd.DataFrame({name: made[name] for name in new}, table.index)
        if gone:  # a challenge's columns come last, and a slice copies nothing
            are_last = list(table.columns[-len(gone) :]) == gone
            table = table.iloc[:, : -len(gone)] if are_last else table.drop(columns=gone)
        return pd.concat([table, added], axis=1, copy=False)

    def _coded(self, table: pd.DataFrame) -> NDArray:
        parts = [np.empty((len(table), 0))]
        for name in [*self.covariates, *self.optional]:
            if name not in table:
                raise InputError(f"The model needs the column {name}.")
            if name not in self.levels_:
                parts.append(table[name].to_numpy(float, na_value=np.nan))
                continue
            codes, labels = pd.factorize(table[name])
            place = {_key(level): at for at, level in enumerate(self.levels_[name])}
            if unknown := [label for label in labels if _key(label) not in place]:
                raise InputError(
                    f"The column '{name}' has {some_of(unknown)}, but the model knows only "
                    f"{some_of(self.levels_[name], 12)}. Recode it."
                )
            level = np.array([*(place[_key(label)] for label in labels), 0])[codes]
            parts.append(level[:, None] == np.arange(name not in self.optional, len(place)))
        return np.column_stack(parts)

    def _filled(self, values: NDArray) -> NDArray:
        return np.where(np.isfinite(values), values, self.fill_)


def likelihood_of(y: Any) -> LikelihoodAt:
    """The logistic or partial likelihood of an outcome, as a function of everyone's score."""
    if is_time_to_event(y):
        return risk_sets(FollowUp.read(y)).at
    cases = binary_outcome(y)[1]
    return partial(LogisticLikelihood, cases, np.arange(len(cases)))


def is_text(column: pd.Series) -> bool:
    """Ages typed as text are numbers: as categories they would cripple the baseline."""
    if column.dtype.kind in "biuf" or column.dtype.name == "category":
        return column.dtype.name == "category"
    words = column[pd.to_numeric(column, errors="coerce").isna()].dropna()
    if 0 < len(words) < column.count() / 2 and column.nunique() - words.nunique() > 5:
        raise InputError(
            f"The column '{column.name}' holds numbers, and also {some_of(words.unique())}. "
            "Make those missing."
        )
    return len(words) > 0


def _levels(column: pd.Series) -> list[str]:
    """The commonest first. A categorical column may declare levels that these rows lack."""
    found: dict[str, str] = {}
    counts = column.value_counts(sort=False)
    for _, label in sorted(zip(-counts.to_numpy(), map(str, counts.index), strict=True)):
        found.setdefault(_key(label), label)
    if len(found) > MOST_LEVELS:
        raise InputError(f"'{column.name}' has {len(found):,} levels; the limit is {MOST_LEVELS}.")
    return list(found.values())


def _key(label: object) -> str:
    return " ".join(str(label).casefold().split())


def _median(column: NDArray) -> float:
    known = column[np.isfinite(column)]
    return float(np.median(known)) if len(known) else 0.0
