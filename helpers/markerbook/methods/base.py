"""What the estimators share: named columns, covariates, and a linear score with a cut-off."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from markerbook.errors import InputError, some_of
from markerbook.inputs import (
    as_table,
    binary_outcome,
    check_same_rows,
    column_names,
    covariate_mask,
    group_codes,
    numeric_matrix,
)
from markerbook.log_odds import class_probabilities
from markerbook.ranges import extent_of


def check_max_markers(most: Any) -> None:
    if most is not None and not (isinstance(most, Integral) and int(most) >= 1):
        raise InputError(f"max_markers must be a whole number from 1 up, not {most!r}.")


class NamedColumnsEstimator(BaseEstimator):
    """Remembers the columns seen in ``fit`` and finds them again by name."""

    # What ``fit_beside`` puts before the estimator, where covariates are text or curve.
    clinical_: Any

    def _learn_columns(self, X: Any, y: Any, groups: Any = None) -> NDArray:
        """Check the arguments of ``fit``, record the columns of ``X`` and return its values."""
        table, self.clinical_ = as_table(X), None
        values = numeric_matrix(table)
        if len(values) < 2:
            raise InputError("Nothing can be learned from one sample.")
        group_codes(X, groups)
        check_same_rows(X, y, groups)
        self.columns_ = column_names(table)
        self.n_features_in_, self.extent_ = values.shape[1], extent_of(values)
        if self.columns_.inferred_type == "string":
            self.feature_names_in_ = self.columns_.to_numpy(object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return values

    @property
    def covariates_(self) -> list[Any]:
        """Those of ``columns_`` that are clinical."""
        names = getattr(self, "covariates", None)
        names = [] if names is None else list(names)
        return names if self.clinical_ is None else self.clinical_.columns_for(names)

    def _values_of(self, X: Any, used: NDArray) -> NDArray:
        """The values of the ``used`` training columns (a mask or positions) in new samples."""
        X = as_table(X) if self.clinical_ is None else self.clinical_.transform(X)
        if isinstance(X, pd.DataFrame) and 0 < X.size < 1e6 and X.columns.equals(self.columns_):
            # In a fold of a small cohort, looking columns up would take longer than the rest.
            values = X.to_numpy()[:, used]
            if values.dtype == float and np.isfinite(values).all():
                return values
        unnamed = self.columns_.equals(pd.RangeIndex(self.n_features_in_))
        if isinstance(X, pd.DataFrame) and (not unnamed or self.columns_.isin(X.columns).all()):
            wanted = self.columns_[used]
            positions = column_names(X).get_indexer(wanted)
            if (positions < 0).any():
                raise InputError(f"The model needs the columns {some_of(wanted[positions < 0])}.")
            return numeric_matrix(X.iloc[:, positions]) if len(wanted) else np.empty((len(X), 0))
        values = numeric_matrix(X)
        if values.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {values.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return values[:, used]


class LinearScore(NamedColumnsEstimator):
    """A score ``X @ coef_ + intercept_``, on the scale of ``X``."""

    coef_: NDArray
    intercept_: float

    def linear_score(self, X: Any) -> NDArray:
        """The score of each sample; higher means higher risk."""
        check_is_fitted(self, "coef_")
        used = self.coef_ != 0
        return self._values_of(X, used) @ self.coef_[used] + self.intercept_

    def _set_effects(self, effects: pd.Series, shift: float) -> None:
        self.coef_[self.columns_.get_indexer(effects.index)] = effects
        self.intercept_ += shift

    @property
    def selected_markers_(self) -> list[Any]:
        """The markers that the score uses; covariates are not counted."""
        clinical = covariate_mask(self.columns_, self.covariates_)
        return self.columns_[(self.coef_ != 0) & ~clinical].tolist()


class CutoffClassifier(ClassifierMixin):
    """Calls a sample a case when ``decision_function`` exceeds ``cutoff_``."""

    classes_: NDArray
    cutoff_: float

    def predict(self, X: Any) -> NDArray:
        """The class of each sample, at the cut-off learned in ``fit``."""
        is_case = self.decision_function(X) > self.cutoff_
        return self.classes_[is_case.astype(int)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of ``predict``."""
        check_same_rows(X, y, sample_weight)
        return super().score(X, y, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class LogOddsMixin:
    """For a classifier whose ``decision_function`` is the log odds of being a case."""

    def _learn_columns(self: Any, X: Any, y: Any, groups: Any = None) -> NDArray:
        values = NamedColumnsEstimator._learn_columns(self, X, y, groups)
        self.case_share_ = float(binary_outcome(y)[1].mean())
        return values

    def predict_proba(self: Any, X: Any) -> NDArray:
        """The probabilities of control and case, at the training samples' share of cases."""
        return class_probabilities(self.decision_function(X))


class LinearScoreClassifier(CutoffClassifier, LinearScore):
    """A linear score for a binary outcome."""

    def decision_function(self, X: Any) -> NDArray:
        """The score of each sample; higher means higher risk. Compare it with ``cutoff_``."""
        return self.linear_score(X)
