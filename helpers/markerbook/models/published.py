"""A published model, typed as a table of terms and coefficients, as a saved model."""

import math
import re
from collections import defaultdict
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.errors import InputError, some_of
from markerbook.metrics.follow_up import FollowUp
from markerbook.metrics.incidence import cumulative_incidence
from markerbook.models.hazards import Hazards
from markerbook.models.saved import LINEAR, LOG_HAZARD, LOG_ODDS, SavedModel, Term
from markerbook.models.typed_table import Row, read_rows
from markerbook.models.typed_terms import BASES, NUMBER, Factor, TermReader, number_of, with_form
from markerbook.tables.features import Feature, label_key

PUBLISHED = "A published model"
_INTERCEPT = r"[(_]?((model )?intercept|const(ant)?( term)?|cons|(b|beta|β)[ _]?0|alpha|α)\)?:?"
_MEAN_SCORE = r"mean (of (the )?)?(score|sum|lp|linear predictor|prognostic index)"
_BASELINE = (
    r"\b(?:(?P<survival>baseline[ _]surv[a-z]*|s_?0)|baseline[ _](?P<risk>risk)"
    r"|(?P<hazard>(baseline[ _]cumulative|cumulative[ _]baseline)[ _]hazard|h_?0))(?![a-z\d])"
)
_UNITS = {"years": r"y(ea)?rs?|y", "months": r"months?", "weeks": r"weeks?", "days": r"days?"}


def read_published(
    path: str | Path,
    data: pd.DataFrame,
    *,
    time: str | None = None,
    horizon: float | None = None,
) -> SavedModel:
    """Read the table against the cohort ``data``, or raise one error with every row in doubt.

    ``time`` names the cohort's follow-up, and ``horizon`` is that of a baseline survival whose
    row gives none. Until their roles are known, all the terms count as markers.
    """
    path = Path(path).expanduser()
    rows, headings = read_rows(path)
    _check_kind(rows, headings, path)
    is_printout = any(row.term == "(Intercept)" for row in rows) or "coef" in headings.values()
    reading = _Reading(TermReader(data, is_printout), time, horizon)
    faults = []
    for row in rows:
        try:
            reading.add(row)
        except InputError as error:
            typed = " ".join(filter(None, [row.term, row.level, *row.forms]))
            faults.append(f"Line {row.line}, '{typed}': {error}")
    if faults := faults or reading.level_faults():
        more = [f"There are {len(faults) - 10:,} more."] * (len(faults) > 10)
        raise InputError("\n".join([f"{path} cannot be used as it is.", *faults[:10], *more]))
    return reading.model(path, "hazard ratio" in headings)


def check_centring(model: SavedModel, score: NDArray, y: Any) -> None:
    """A baseline survival may be for a score of 0 or for the average person, and papers differ.

    The outcome only decides whether to ask: it would flatter the model to choose by it.
    """
    if not model.hazards or model.provenance["constants"] or abs(mean := score.mean()) < 0.7:
        return
    time, hazard = model.hazards.event[0]
    observed = cumulative_incidence(FollowUp.read(y).since_entry(), time)["risk"].iloc[0]
    at_zero, at_mean = (
        -np.expm1(-hazard * np.exp(s.clip(max=99))).mean() for s in (score, score - mean)
    )
    if abs(at_mean - observed) < abs(at_zero - observed):
        raise InputError(
            f"The model's scores average about {mean:.2g} here. Is its baseline survival that of "
            "a score of 0, or that of the original study's average person? Add the row 'mean "
            "linear predictor' to its table, with 0 or with that study's mean score."
        )


def _check_kind(rows: list[Row], headings: dict[str, str], path: Path) -> None:
    """An "estimate" may be a coefficient or a ratio."""
    if set(headings) & {"coefficient", "odds ratio", "hazard ratio", "ratio"}:
        return
    typed = [row for row in rows if row.value is not None]
    effects = [row for row in typed if not re.fullmatch(_INTERCEPT, label_key(row.term))]
    if all(row.coefficient > 0 for row in typed) and all(r.coefficient > 0.1 for r in effects):
        raise InputError(
            f"{path}: the column '{headings['estimate']}' could hold coefficients or ratios. Call "
            "it 'coefficient', 'odds ratio' or 'hazard ratio'."
        )


class _Reading:
    """The model so far. A row without a value heads the levels below it."""

    def __init__(self, reader: TermReader, time: str | None, horizon: float | None) -> None:
        self._reader, self._time, self._horizon = reader, time, horizon
        self._terms: dict[tuple[Factor, ...], tuple[list[Factor], float]] = {}
        self._constants: dict[str, float] = {}
        self._hazards: dict[float, float] = {}
        self._heading: str | None = None
        self._headings: dict[str, int] = {}
        self._skipped: list[str] = []

    def add(self, row: Row) -> None:
        key, column = label_key(row.term), self._reader.column(row.term)
        is_blank = row.value is None and not row.is_zero
        if not column and (baseline := re.search(_BASELINE, key)):
            self._add_baseline(baseline, row)
        elif not column and re.fullmatch(_INTERCEPT, key):
            if not is_blank:
                self._add_constant("intercept", row.coefficient)
        elif not column and re.fullmatch(_MEAN_SCORE, key):
            if is_blank:
                raise InputError("It has no value. Write 0 if the score is not centred.")
            self._add_constant("mean score", -(row.value or 0.0))
        elif not row.term:
            raise InputError("The row has a value but no term.")
        elif is_blank and column and not row.level and not self._is_level(row.term):
            self._heading, self._headings[column] = column, row.line
        else:
            self._add_term(row, is_blank)

    def _is_level(self, text: str) -> bool:
        levels = self._reader.levels(self._heading) if self._heading else {}
        return label_key(re.sub(r"(?i) ?\(ref\w*\.?\)", "", text)) in levels

    def _add_term(self, row: Row, is_blank: bool) -> None:
        text = f"{row.term} = {row.level}" if row.level else row.term
        if not row.level and self._is_level(text):
            text = f"{self._heading} = {text}"
        else:
            self._heading = None
        text = reduce(with_form, row.forms, text)
        try:
            factors = self._reader.factors(text)
        except InputError:
            if row.coefficient:
                raise
            self._skipped += [text] * is_blank
            return
        if is_blank and factors[0].level is None:
            raise InputError("It has no value. Write 0 if the model does not use it.")
        if row.centre or row.scale != 1:
            if len(factors) > 1:
                raise InputError("Centre or scale a product within the term, as in (age - 70)^2.")
            factors = [factors[0].moved(row.centre, row.scale)]
        key = tuple(sorted(factors, key=str))
        if key in self._terms:
            raise InputError("This term is there twice. Keep the rows of one model.")
        self._terms[key] = factors, row.coefficient

    def _add_constant(self, name: str, value: float) -> None:
        if name in self._constants:
            raise InputError(f"The {name} is there twice. Keep the rows of one model.")
        self._constants[name] = value

    def _add_baseline(self, found: re.Match[str], row: Row) -> None:
        if not self._time:
            raise InputError("This is a time-to-event model: name the follow-up as `time`.")
        rest = f"{found.string[: found.start()]} {found.string[found.end() :]} {row.level}"
        times = [abs(number_of(each)) for each in re.findall(NUMBER, rest)] or [self._horizon or 0]
        if len(times) > 1 or not times[0] or times[0] in self._hazards:
            raise InputError("Give it one time of its own, as in 'baseline survival at 10'.")
        theirs, ours = _unit(rest), _unit(self._time)
        if theirs and ours and theirs != ours:
            raise InputError(f"The time '{self._time}' is in {ours}. Give this time in {ours} too.")
        value = row.value or 0.0
        if not 0 < value < (math.inf if found["hazard"] else 1):
            raise InputError("Its value must lie between 0 and 1, as 0.93 does for 93%.")
        survival = 1 - value if found["risk"] else value
        self._hazards[times[0]] = value if found["hazard"] else -math.log(survival)

    def level_faults(self) -> list[str]:
        """Every level in the data needs a coefficient, but for one: the reference."""
        listed: dict[str, dict[str, float]] = defaultdict(dict)
        for factors, coefficient in self._terms.values():
            for each in (each for each in factors if each.level is not None):
                levels = listed[each.column]
                levels[label_key(each.level)] = levels.get(label_key(each.level)) or coefficient
        faults = [
            f"Line {line}, '{column}': It has no value, and none of its levels follows."
            for column, line in self._headings.items()
            if column not in listed
        ]
        for column, levels in listed.items():
            seen = self._reader.levels(column)
            others = [label for key, label in seen.items() if key not in levels]
            if len(others) > (all(levels.values()) and levels.keys() <= seen.keys()):
                faults.append(
                    f"The data has {some_of(others)} in '{column}', and the model has "
                    f"{some_of(levels)}. Spell the levels alike, and give a row with 0 (or a "
                    "ratio of 1) to each that counts as the reference."
                )
        return faults

    def model(self, path: Path, has_hazard_ratios: bool) -> SavedModel:
        used = [(factors, value) for factors, value in self._terms.values() if value]
        if not used:
            raise InputError(f"{path} has no term with a coefficient.")
        features = {str(each): self._feature(each) for factors, _ in used for each in factors}
        is_cox = has_hazard_ratios or bool(self._hazards)
        points = sorted(self._hazards.items())
        if [hazard for _, hazard in points] != sorted(self._hazards.values()):
            raise InputError(f"{path}: its baseline survival rises with time.")
        skipped = f"Rows of the model that have no value were skipped: {some_of(self._skipped)}."
        return SavedModel(
            method=PUBLISHED,
            score=LOG_HAZARD if is_cox else LOG_ODDS if "intercept" in self._constants else LINEAR,
            markers=list(features),
            covariates=[],
            preprocessing=features,
            terms=[
                Term(str(first), value, times=str(rest[0]) if rest else None)
                for (first, *rest), value in used
            ],
            intercept=sum(self._constants.values()),
            hazards=Hazards(points) if points else None,
            provenance={
                "table": path.name,
                "constants": self._constants,
                "notes": [skipped] * bool(self._skipped),
            },
        )

    def _feature(self, factor: Factor) -> Feature:
        if factor.level is not None:
            terms = (each for factors, _ in self._terms.values() for each in factors)
            listed = {
                label_key(f.level): f.level for f in terms if f.column == factor.column and f.level
            }
            levels = self._reader.levels(factor.column) | listed
            return Feature(factor.column, factor.level, list(levels.values()))
        if not factor.log:
            return Feature(factor.column, centre=factor.centre, scale=factor.scale)
        per_unit = math.log2(BASES[factor.log])
        centre, scale = factor.centre * per_unit, factor.scale * per_unit
        return Feature(factor.column, lowest=1e-300, log2=True, centre=centre, scale=scale)


def _unit(text: str) -> str | None:
    words = re.findall(r"[a-z]+", text.lower())
    named = (name for name, unit in _UNITS.items() if any(re.fullmatch(unit, w) for w in words))
    return next(named, None)
