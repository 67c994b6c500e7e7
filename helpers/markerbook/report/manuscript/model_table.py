"""A saved model as a table from which its score can be worked out by hand."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from msgspec.structs import replace

from markerbook.cohort.assembly import Cohort
from markerbook.evaluation.result import Evaluation
from markerbook.models.saved import LOG_ODDS, SavedModel, Term
from markerbook.report.text import number
from markerbook.tables.features import RARE_LEVELS, Feature

COLUMNS = ["Term", "Unit", "Coefficient", "Per SD", "Chosen in"]


def unit_of(feature: Feature) -> str:
    """What one step in the feature means, such as "per doubling" or "male against female"."""
    if feature.equals is not None:
        return f"{feature.equals} against {feature.levels[0]}"
    if feature.cuts:
        return f"per class, cut at {', '.join(map(number, feature.cuts))}"
    step = "doubling" if feature.log2 else "cycle" if feature.ct else "unit"
    step = step if feature.scale == 1 else f"{feature.scale:.4g} {step}s"
    return f"per {step}" + f", from {feature.centre:.4g}" * bool(feature.centre)


def terms(model: SavedModel, cohort: Cohort, result: Evaluation) -> pd.DataFrame:
    """The intercept, the covariates with their reference levels, and the markers by effect."""
    plain = [term.feature for term in model.terms if _is_plain(term)]
    spread, chosen = cohort.X[[name for name in plain if name in cohort.X]].std(), result.selection
    markers, rows, marker_rows = set(model.markers), [], []
    if model.intercept or model.classes:
        rows.append(("Intercept", "", model.intercept, np.nan, np.nan))
    references = dict(_references(model))
    for term in model.terms:
        feature = model.preprocessing[term.feature]
        is_number = _is_plain(term) and feature.equals is None
        per_sd = term.coefficient * spread.get(term.feature, np.nan) if is_number else np.nan
        row = (*_described(term, feature), np.nan if term.curve else term.coefficient, per_sd)
        if term.feature in markers:
            marker_rows.append((*row, min(chosen.get(name, 0.0) for name in term.features)))
            continue
        if level := references.pop(feature.column, None):
            rows.append((f"{feature.column} = {level}", "reference", 0.0, np.nan, np.nan))
        rows.append((*row, np.nan))
    marker_rows.sort(key=lambda row: -abs(row[2] if np.isnan(row[3]) else row[3]))
    table = pd.DataFrame([*rows, *marker_rows], columns=COLUMNS)
    return table.drop(columns="Chosen in") if np.isnan(result.stability) else table


def competing_terms(model: SavedModel, cohort: Cohort, result: Evaluation) -> pd.DataFrame:
    """The same for the competing event's hazard."""
    other = replace(model, terms=model.competing_terms, intercept=model.competing_intercept)
    return terms(other, cohort, result).drop(columns="Chosen in", errors="ignore")


def model_note(model: SavedModel, horizon: float | None = None) -> str:
    """Markdown that says how to read the table, and how its sum becomes a risk."""
    note = f"The terms add up to the {model.score}. "
    if model.score == LOG_ODDS:
        note += "The risk is 1 / (1 + exp(−sum)). "
    elif hazards := model.hazards:
        is_simple = not (hazards.competing or hazards.entry)
        if horizon and is_simple and hazards.span[0] <= horizon <= hazards.span[1]:
            spared = 1 - hazards.risks(np.zeros((1, 1)), horizon).item()
            note += f"The risk by time {horizon:g} is 1 − {spared:.6g} ^ exp(sum). "
        else:
            note += "Risks also need the baseline hazards, which are in model.json. "
    if any(feature.log2 for feature in model.preprocessing.values()):
        note += "A term per doubling takes log2 of the value. "
    return note + "*Per SD* is the coefficient for one standard deviation."


def _is_plain(term: Term) -> bool:
    return len(term.features) == 1 and not term.curve


def _described(term: Term, feature: Feature) -> tuple[str, str]:
    if term.versus:
        return f"{term.feature} > {term.versus}", "+1 if so, −1 if lower, 0 if equal"
    if term.times:
        return f"{term.feature} × {term.times}", "per unit of the product"
    if term.curve:
        points = (f"{term.coefficient * value:z.4g} at {knot:g}" for knot, value in term.curve)
        return f"{term.feature}, its curve", f"adds {', '.join(points)}; straight between them"
    return term.feature, unit_of(feature) if feature.equals is None else "1 if so, else 0"


def _references(model: SavedModel) -> Iterator[tuple[str, str]]:
    """Each category's column, with the levels that add nothing to the score."""
    categories = [each for each in model.preprocessing.values() if each.equals is not None]
    for feature in categories:
        own = {each.equals for each in categories if each.column == feature.column}
        rest = [level for level in feature.levels if level not in (*own, RARE_LEVELS)]
        yield feature.column, " or ".join(rest)
