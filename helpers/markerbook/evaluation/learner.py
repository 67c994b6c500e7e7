"""Fitting and questioning any scikit-learn-style model, whatever it does or does not offer."""

from copy import copy, deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from markerbook.errors import InputError
from markerbook.evaluation.large import ScoredFit, ShortPath, screened
from markerbook.evaluation.samples import Samples
from markerbook.methods.adjusted import fit_beside, setting_of, steps_of
from markerbook.methods.base import NamedColumnsEstimator
from markerbook.methods.clinical import ClinicalModel
from markerbook.methods.cox.absolute_risk import AbsoluteRiskMixin
from markerbook.methods.cox.elastic_net import CoxElasticNet
from markerbook.methods.folds import stratified_folds
from markerbook.methods.logistic.elastic_net import LogisticElasticNet

_PLAIN_FOLDS = (KFold, StratifiedKFold)


def declared_covariates(*models: Any) -> Any:
    """The first ``covariates`` that one of the models, or a step of one, was given."""
    parameters = (item for model in models for item in model.get_params().items())
    declared = (value for key, value in parameters if setting_of(key) == "covariates")
    return next((names for names in declared if names is not None), None)


class Learner:
    """An unfitted model, and what was found out once about how to call it."""

    def __init__(self, model: Any, seed: int) -> None:
        if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "get_params")):
            raise InputError(f"Need a model object with fit and get_params, not {model!r}.")
        self.template, self.seed = clone(model), seed
        parameters = self.template.get_params()
        unseeded = [
            k for k, v in parameters.items() if setting_of(k) == "random_state" and v is None
        ]
        self.template.set_params(**dict.fromkeys(unseeded, seed))
        parts = _parts(model)

        # scikit-learn checks a wide DataFrame far more slowly than an array.
        self.needs_names = not all(map(_ignores_names, parts))
        self.picks_columns = any(map(_picks_columns, parts))
        has_imputer = any(hasattr(part, "missing_values") for part in parts)
        self.handles_missing = has_imputer or all(map(_allows_missing, steps_of(self.template)))
        self.inner_folds = _inner_folds(self.template)

    def fit(
        self, samples: Samples, train: NDArray, clinical: ClinicalModel, final: bool = False
    ) -> Any:
        """Learn everything from the training rows. The ``final`` fit is handed to the user.

        In a large cohort, markerbook's own estimators take the short cuts of ``large.py``.
        """
        model = deepcopy(self.template)
        if not samples.is_large or not _stands_beside(model, clinical):
            return self._fit(model, samples, train, clinical, final)
        if _tunes_only_a_penalty(model):
            path = ShortPath(model, samples, train, clinical, self.seed)
            if not final:
                return ScoredFit(samples, train, path.markers, *path.scores())
            markers = path.markers if len(path.markers) else np.flatnonzero(~samples.clinical)[:1]
            n_columns = len(markers) + len(clinical.columns_for(clinical.covariates))
            model.set_params(penalty=path.penalty * len(markers) / n_columns)
            del path
        else:
            (markers,) = screened(samples, clinical, [train])
        narrow = samples.narrowed(markers)
        fitted = self._fit(model, narrow, train, copy(clinical).among(narrow.columns), final)
        return replace(fitted, offered=np.isin(np.flatnonzero(~samples.clinical), markers))

    def _fit(
        self, model: Any, samples: Samples, train: NDArray, clinical: ClinicalModel, final: bool
    ) -> "Fitted":
        arguments = {}
        imputes = len(samples.incomplete) > 0 and not self.handles_missing
        fill = samples.fill_values(train, samples.incomplete) if imputes else None
        if self.picks_columns:
            clinical = copy(clinical).set_params(keep_text=True)
        named = final or self.needs_names or clinical.changes_columns or bool(clinical.rare_)
        grouped = samples.groups is not None
        with config_context(skip_parameter_validation=not final, enable_metadata_routing=grouped):
            if samples.groups is not None:
                arguments = self._keep_together(model, samples, train)
            X, y = samples.for_model(train, fill, named), samples.outcome.for_model(train)
            fitted = fit_beside(model, clinical, X, y, **arguments)
        if grouped:
            # Row numbers would be wrong for any other data that the model is refitted to.
            own = self.template.get_params()
            model.set_params(**{key: own[key] for key in self.inner_folds})
        columns = clinical.transform(X[:1]).columns if clinical.changes_columns else samples.columns
        return Fitted(
            fitted, samples, train, fill, columns if named else None, self.handles_missing
        )

    def _keep_together(self, model: Any, samples: Samples, train: NDArray) -> dict[str, NDArray]:
        """Make every inner split respect the groups, and give the arguments of ``fit``."""
        groups = samples.people[train]
        outermost = {f"{prefix}cv" for prefix, _ in _prefixed_steps(model)}
        for key, count in self.inner_folds.items():
            if key in outermost:
                folds = stratified_folds(samples.strata(train, count), count, self.seed, groups)
            else:  # A tuner inside a tuner sees rows that only scikit-learn's routing can name.
                folds = GroupKFold(count, shuffle=True, random_state=self.seed)
            model.set_params(**{key: folds})
        for part in _parts(model):
            if has_fit_parameter(part, "groups") and hasattr(part, "set_fit_request"):
                part.set_fit_request(groups=True)
        routed = get_routing_for_object(model).consumes("fit", ["groups"])
        return {"groups": groups} if routed or has_fit_parameter(model, "groups") else {}


@dataclass(frozen=True)
class Fitted:
    """A model fitted to the rows ``train``. ``columns`` are those that it saw, unless unnamed.

    ``offered`` marks its samples' markers among the cohort's, if it got only some.
    """

    model: Any
    samples: Samples
    train: NDArray
    fill: NDArray | None
    columns: pd.Index | None
    handles_missing: bool
    offered: NDArray | None = None

    def score(self, rows: NDArray) -> NDArray:
        return self.score_of(self._rows(rows))

    def score_of(self, X: Any) -> NDArray:
        return self._score(*self._transformed(X))

    def predictions(
        self, rows: NDArray, training_score: NDArray, terms: NDArray
    ) -> tuple[NDArray, NDArray | None, NDArray | None]:
        """The score of each row and, where the model gives them, its risk and its call.

        Someone else's Cox model borrows everyone's clinical ``terms`` for a competing event.
        """
        last, X = self._transformed(self._rows(rows))
        outcome, score, risk, called = self.samples.outcome, self._score(last, X), None, None
        if outcome.time is not None:
            if isinstance(last, AbsoluteRiskMixin):
                entry = outcome.follow_up[rows].entry
                risk = last.hazards_.risks(last._cause_scores(X), outcome.horizon, entry)
            elif hasattr(last, "coef_"):  # only then is the score known to be a log hazard
                scores = np.zeros(len(terms))
                scores[self.train], scores[rows] = training_score, score
                scores -= training_score.mean()
                risk = outcome.risks(self.train, rows, scores, np.column_stack([terms, scores]))
            return score, risk, None
        if hasattr(last, "predict_proba"):
            risk = last.predict_proba(X)[:, 1]
        if hasattr(last, "cutoff_"):
            called = score > last.cutoff_
        elif hasattr(last, "classes_"):
            called = last.predict(X) == last.classes_[1]
        return score, risk, called

    def selected(self) -> NDArray | None:
        """True at each marker that the model uses; None if that cannot be told."""
        *before, last = steps_of(self.model)
        before = [step for step in before if not isinstance(step, ClinicalModel)]
        columns = self.samples.columns
        if self.columns is None:
            columns = pd.RangeIndex(len(columns))
        names = np.asarray(columns if self.columns is None else self.columns, dtype=object)
        for step in before:
            if (kept := _kept_by(step, names)) is None:
                return None
            names = kept
        if hasattr(last, "selected_markers_"):
            names = names[pd.Index(getattr(last, "columns_", names)).isin(last.selected_markers_)]
        elif np.size(getattr(last, "coef_", ())) == len(names):
            names = names[np.ravel(last.coef_) != 0]
        used = columns.isin(names)[~self.samples.clinical]
        if self.offered is None:
            return used
        return np.isin(np.arange(len(self.offered)), np.flatnonzero(self.offered)[used])

    def _score(self, last: Any, X: Any) -> NDArray:
        is_binary = self.samples.outcome.time is None
        if is_binary and hasattr(last, "decision_function"):
            score = last.decision_function(X)
        elif is_binary and hasattr(last, "predict_proba"):
            score = last.predict_proba(X)[:, 1]
        else:
            score = last.predict(X)
        values = np.asarray(score, dtype=float).ravel()
        if not np.isfinite(values).all():
            raise ValueError("The model gave missing or infinite scores.")
        return values

    def _rows(self, rows: NDArray) -> Any:
        return self.samples.for_model(rows, self.fill, named=self.columns is not None)

    def _transformed(self, X: Any) -> tuple[Any, Any]:
        """The last step and its input, so that a pipeline's other steps run only once."""
        *before, last = steps_of(self.model)
        for step in before:
            X = step.transform(X)
        if getattr(last, "clinical_", None) is not None:
            X, last = last.clinical_.transform(X), copy(last)
            last.clinical_ = None
        return last, X


def _stands_beside(model: Any, clinical: ClinicalModel) -> bool:
    """Whether it is one of markerbook's estimators, with just the baseline's covariates."""
    own = getattr(model, "covariates", None)
    is_ours = isinstance(model, NamedColumnsEstimator) and not getattr(model, "bins", None)
    return is_ours and set(() if own is None else own) == set(clinical.covariates)


def _tunes_only_a_penalty(model: Any) -> bool:
    is_net = type(model) in (LogisticElasticNet, CoxElasticNet)
    return is_net and model.penalty is None and np.isscalar(model.l1_ratio)


def _kept_by(step: Any, names: NDArray) -> NDArray | None:
    """The columns that come out of a transformer; None if it mixes them or will not say."""
    if hasattr(step, "get_support"):
        return names[step.get_support()]
    original = {str(name): name for name in names}
    try:
        out = step.get_feature_names_out(np.array(list(original), dtype=object))
        kept = [original[name if name in original else name.partition("__")[2]] for name in out]
    except (AttributeError, KeyError, ValueError):
        return None
    return np.array(kept, dtype=object)


def _parts(model: Any) -> list[Any]:
    return [model, *(value for value in model.get_params().values() if hasattr(value, "fit"))]


def _inner_folds(model: Any) -> dict[str, int]:
    """Each ``cv`` setting that knows nothing of groups, with the folds to put in its place."""
    return {
        key: cv if isinstance(cv, int) else cv.n_splits if type(cv) in _PLAIN_FOLDS else 5
        for key, cv in model.get_params().items()
        if setting_of(key) == "cv" and not isinstance(cv, str) and "Group" not in type(cv).__name__
    }


def _picks_columns(part: Any) -> bool:
    by_name = isinstance(part, ColumnTransformer | FunctionTransformer)
    return by_name or hasattr(part, "categorical_features")


def _ignores_names(part: Any) -> bool:
    return type(part).__module__.startswith("sklearn.") and not _picks_columns(part)


def _allows_missing(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.allow_nan


def _prefixed_steps(model: Any, prefix: str = "") -> list[tuple[str, Any]]:
    """The steps that see all the training rows, each with the prefix of its settings."""
    if not isinstance(model, Pipeline):
        return [(prefix, model)]
    steps = [(name, step) for name, step in model.steps if hasattr(step, "fit")]
    return [each for name, step in steps for each in _prefixed_steps(step, f"{prefix}{name}__")]
