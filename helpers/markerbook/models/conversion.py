"""Writes down a fitted estimator as preprocessing and terms, and checks that nothing was lost."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from markerbook import __version__
from markerbook.errors import InputError, some_of
from markerbook.files import write_text
from markerbook.inputs import as_table
from markerbook.log_odds import probability
from markerbook.methods.adjusted import steps_of
from markerbook.methods.clinical import ClinicalModel
from markerbook.models.hazards import Hazards
from markerbook.models.saved import LINEAR, LOG_HAZARD, LOG_ODDS, SavedModel, Term
from markerbook.models.scikit_learn import input_columns, linear_view
from markerbook.ranges import LEVELS, ranges_of
from markerbook.tables.features import Feature


def model_json(model: Any, **details: Any) -> str:
    """The text that ``save_model`` writes."""
    if isinstance(model, SavedModel) and not details:
        return model.to_json()
    return export(model, **details).to_json()


def save_model(model: Any, path: str | Path, **details: Any) -> None:
    """Write a fitted estimator, or a Pipeline that imputes and scales before one, as JSON.

    ``fill_values`` gives a value per column for gaps in new samples, and ``provenance`` is a
    mapping of anything worth knowing about the training data. A linear classifier of scikit-learn
    does not know its ``covariates``, its ``case_share`` or its ``training`` table: give them here.
    """
    write_text(Path(path).expanduser(), model_json(model, **details))


def export(
    model: Any,
    *,
    fill_values: Mapping[Any, float] | pd.Series | None = None,
    provenance: Mapping[str, Any] | None = None,
    features: Mapping[str, Feature] | None = None,
    labels: Sequence[str] | None = None,
    training: Any = None,
    missing: Sequence[str] = (),
    covariates: Sequence[Any] = (),
    case_share: float | None = None,
    entry: str = "entry",
) -> SavedModel:
    """``features`` says how the training columns were made; ``labels`` names control and case.

    The inputs' ranges are those of the table ``training``, or else those that the estimator saw.
    ``missing`` holds the training file's codes for a missing value. With delayed entry,
    ``entry`` names the column of new samples from which a horizon runs.
    """
    *steps, final = steps_of(model)
    method = type(final).__name__
    if case_share is not None and not 0 < case_share < 1:
        raise InputError(f"case_share must lie between 0 and 1, not {case_share}.")
    if not hasattr(final, "columns_") or not hasattr(final, "intercept_"):
        final = linear_view(final, None if case_share is None else float(case_share))
    clinical = steps.pop(0) if steps and isinstance(steps[0], ClinicalModel) else final.clinical_
    columns = input_columns(steps[0]) if steps else final.columns_
    given = {str(column): Feature(str(column)) for column in columns}
    if clinical is not None:
        given |= _clinical_features(clinical)
    made = _after_steps({str(column): given[str(column)] for column in columns}, steps)
    name_of = dict(zip(final.columns_, made, strict=True))
    for column, cuts in (getattr(final, "bins", None) or {}).items():
        made[name_of[column]] = replace(made[name_of[column]], cuts=sorted(map(float, cuts)))
    seen = [made[name] for name in name_of.values()]
    terms, intercept = _terms(final, name_of), float(final.intercept_)
    if absent := [name for name in covariates if str(name) not in given]:
        raise InputError(f"The model has no column {some_of(absent)}, named in `covariates`.")
    covariates = [*(name_of[column] for column in final.covariates_), *map(str, covariates)]
    if clinical is not None:
        covariates += map(str, clinical.terms_)
    hazards, others, other_intercept = None, [], 0.0
    if hasattr(final, "hazards_"):
        hazards = Hazards.of(final.hazards_, entry, final.groups_)
    if hazards and hazards.competing:
        others = _linear_terms(final.competing_coef_, name_of)
        other_intercept = final.competing_intercept_
    if clinical is not None and clinical.fit_.departure:
        if others:
            others, shift, _ = _with_curves(others, clinical, given, made)
            other_intercept += shift
        terms, shift, added = _with_curves(terms, clinical, given, made)
        intercept, covariates = intercept + shift, [*covariates, *added]
    used = {name for term in terms + others for name in term.features}
    markers = map(name_of.get, getattr(final, "selected_markers_", final.columns_))
    preprocessing = {name: feature for name, feature in made.items() if name in used}

    is_classifier = hasattr(final, "classes_")
    has_odds = is_classifier and hasattr(final, "predict_proba")
    saved = SavedModel(
        method=method,
        score=LOG_ODDS if has_odds else LINEAR if is_classifier else LOG_HAZARD,
        markers=[name for name in markers if name in used and name not in covariates],
        covariates=[name for name in dict.fromkeys(covariates) if name in used],
        preprocessing=preprocessing,
        terms=terms,
        intercept=intercept,
        cutoff=float(final.cutoff_) if hasattr(final, "cutoff_") else None,
        classes=final.classes_.tolist() if is_classifier else None,
        case_share=getattr(final, "case_share_", case_share) if has_odds else None,
        hazards=hazards,
        competing_terms=others,
        competing_intercept=other_intercept,
        missing=list(missing),
        settings=_plain(final.get_params(deep=False)),
        provenance={"markerbook": __version__, **_plain(provenance or {})},
    )
    _check_same_scores(saved, model, columns, clinical)
    fills = {} if fill_values is None else {str(k): float(v) for k, v in fill_values.items()}
    for name, feature in preprocessing.items():
        if feature.fill is None and np.isfinite(fills.get(feature.column, np.nan)):
            feature = replace(feature, fill=fills[feature.column])
        if features is not None:
            first = {k: getattr(features[feature.column], k) for k in _STEPS_BEFORE_FITTING}
            feature = replace(feature, **first)
        preprocessing[name] = feature
    if training is None:
        extent = _extent_seen(final, seen, features)
    else:
        table = pd.DataFrame(as_table(training)).rename(columns=str).select_dtypes("number")
        extent = table.quantile(LEVELS)
    add_ranges(preprocessing, extent)
    return replace(saved, classes=list(labels)) if labels and is_classifier else saved


_STEPS_BEFORE_FITTING = ("column", "equals", "levels", "lowest", "highest", "ct", "log2")


def _extent_seen(
    model: Any, inputs: list[Feature], features: Mapping[str, Feature] | None
) -> pd.DataFrame:
    """What the estimator recorded of its columns, with the steps before it undone."""
    extent = {}
    for feature, levels in zip(inputs, np.transpose(getattr(model, "extent_", [])), strict=False):
        first = (features or {}).get(feature.column, feature)
        values = levels * feature.scale + feature.centre
        extent[first.column] = 2**values if first.log2 else values
    return pd.DataFrame(extent, LEVELS, dtype=float)


def add_ranges(preprocessing: dict[str, Feature], extent: pd.DataFrame) -> None:
    ranges = ranges_of(extent.filter({feature.column for feature in preprocessing.values()}))
    for name, feature in preprocessing.items():
        if feature.equals is None and feature.column in ranges:
            low, high, least, most = ranges[feature.column].tolist()
            least = max(least, 0.0) if feature.log2 else least
            preprocessing[name] = replace(feature, usual=(low, high), possible=(least, most))


def _clinical_features(clinical: ClinicalModel) -> dict[str, Feature]:
    """A gap in a category counts as its commonest level."""
    return {
        str(term): Feature(str(name))
        if level is None
        else Feature(str(name), level, clinical.levels_[name], fill=0.0)
        for term, (name, level) in clinical.terms_.items()
    }


def _with_curves(
    terms: list[Term], clinical: ClinicalModel, given: dict[str, Feature], made: dict[str, Feature]
) -> tuple[list[Term], float, list[str]]:
    """Spell out the column that holds the covariates' curves, and add its features to ``made``.

    The results are the terms, the change in the intercept, and the names of those features.
    """
    column, shape = str(clinical.departure_), clinical.fit_.departure
    if any(column in term.features and term.versus for term in terms):
        raise InputError("A model that pairs covariates with markers cannot be saved.")
    weight = sum(term.coefficient for term in terms if term.feature == column) / made[column].scale
    names = []
    for term, fill in zip(map(str, clinical.terms_), clinical.fill_, strict=True):
        # The curves see a covariate before any step of the pipeline does.
        name = term if made.get(term) == given[term] else f"{term}, as measured"
        has_fill = term in made and made[term].fill is not None and given[term].fill is None
        made[name] = replace(given[term], fill=float(fill)) if has_fill else given[term]
        names.append(name)
    slopes = {names[at]: weight * float(shape.slopes[at]) for at in np.flatnonzero(shape.slopes)}
    spelled = [
        term if term.versus else Term(term.feature, term.coefficient + slopes.pop(term.feature, 0))
        for term in terms
        if term.feature != column
    ]
    spelled += [Term(name, slope) for name, slope in slopes.items()]
    for at, (knots, values) in shape.curves.items():
        points = list(zip(knots.tolist(), (weight * values).tolist(), strict=True))
        spelled.append(Term(names[at], 1.0, curve=points))
    for (first, second), coef in shape.products.items():
        spelled.append(Term(names[first], weight * coef, times=names[second]))
    return spelled, -weight * made[column].centre, names


def _after_steps(features: dict[str, Feature], steps: list[Any]) -> dict[str, Feature]:
    for step in steps:
        if (
            isinstance(step, SimpleImputer)
            and not step.add_indicator
            and pd.isna(step.missing_values)
        ):
            features = {
                name: replace(f, fill=float(value * f.scale + f.centre)) if f.fill is None else f
                for (name, f), value in zip(features.items(), step.statistics_, strict=True)
                if not np.isnan(value)  # The imputer drops a column that was empty.
            }
        elif isinstance(step, StandardScaler):
            means = step.mean_ if step.with_mean else np.zeros(len(features))
            scales = step.scale_ if step.with_std else np.ones(len(features))
            features = {
                name: replace(f, centre=float(f.centre + mean * f.scale), scale=float(f.scale * sd))
                for (name, f), mean, sd in zip(features.items(), means, scales, strict=True)
            }
        else:
            raise InputError(
                f"The step {type(step).__name__} cannot be saved. Only SimpleImputer (for NaN, "
                "without indicators) and StandardScaler can come before the estimator."
            )
    return features


def _terms(model: Any, name_of: Mapping[Any, str]) -> list[Term]:
    if hasattr(model, "pairs_"):
        pairs = zip(*(model.pairs_[part] for part in ("first", "coef", "second")), strict=True)
        return [Term(name_of[a], float(coef), name_of[b]) for a, coef, b in pairs] + [
            Term(name_of[column], float(coef)) for column, coef in model.covariate_coef_.items()
        ]
    return _linear_terms(model.coef_, name_of)


def _linear_terms(coefs: Any, name_of: Mapping[Any, str]) -> list[Term]:
    weights = zip(name_of.values(), coefs, strict=True)
    return [Term(name, float(coef)) for name, coef in weights if coef]


def _plain(values: Mapping[str, Any]) -> dict[str, Any]:
    """Plain JSON values; NaN and infinity, which JSON lacks, become text."""
    text = json.dumps(
        dict(values), default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v)
    )
    return json.loads(text, parse_constant=str)


def _check_same_scores(
    saved: SavedModel, model: Any, columns: pd.Index, clinical: ClinicalModel | None
) -> None:
    """A subclass may score in a way that its coefficients do not tell."""
    rng = np.random.default_rng(0)
    columns = columns if clinical is None else clinical.columns_
    trial = pd.DataFrame(rng.normal(0, 3, (8, len(columns))), columns=columns)
    for name, levels in ({} if clinical is None else clinical.levels_).items():
        trial[name] = rng.choice(levels, len(trial))
    expected = (model.predict if saved.classes is None else model.decision_function)(trial)
    scores = saved.decision_function(trial)
    same = np.allclose(scores, expected, rtol=1e-7, atol=1e-7)
    if same and saved.score == LOG_ODDS:
        same = np.allclose(probability(scores), model.predict_proba(trial)[:, 1])
    if not same:
        raise InputError(
            f"This {saved.method} does not score by its coefficients: it cannot be saved."
        )
