"""Fitted models as readable JSON. Opening one runs no code and needs no scikit-learn."""

import json
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.errors import InputError, some_of
from markerbook.inputs import as_table
from markerbook.log_odds import class_probabilities, prevalence_shift
from markerbook.models.hazards import Hazards
from markerbook.models.risks import LOG_HAZARD, SavedRisks
from markerbook.ranges import impossible, on_another_scale, scale_text
from markerbook.tables.columns import Table, typed_frame
from markerbook.tables.features import (
    Feature,
    Finite,
    finished_values,
    match_columns,
    measured_values,
    readings,
    rows_named,
)

FORMAT = "markerbook model"
FORMAT_VERSION = 3
MOST_BYTES = 100_000_000
MOST_AT_ONCE = 5_000_000
Score = Literal["log odds", "log relative hazard", "linear score"]
LOG_ODDS, _, LINEAR = get_args(Score)


class Term(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """``coefficient`` times a feature, or times one of three things made from it.

    They are the sign of its difference from ``versus``, its product with ``times``, and the
    broken line through the (knot, value) points of ``curve``, which is level beyond them.
    """

    feature: str
    coefficient: Finite
    versus: str | None = None
    times: str | None = None
    curve: list[tuple[Finite, Finite]] | None = None

    def __post_init__(self) -> None:
        if [self.versus, self.times, self.curve].count(None) < 2:
            raise ValueError("a term takes only one of versus, times and curve")
        if self.curve is not None and not (
            self.curve and (np.diff(self.curve, axis=0) > 0)[:, 0].all()
        ):
            raise ValueError("a curve needs rising knots")

    @property
    def features(self) -> list[str]:
        return [name for name in (self.feature, self.versus, self.times) if name is not None]

    def value(self, column: dict[str, NDArray]) -> NDArray:
        own = column[self.feature]
        if self.versus is not None:
            own = np.sign(own - column[self.versus])
        elif self.times is not None:
            own = own * column[self.times]
        elif self.curve:
            knots, values = np.transpose(self.curve)
            own = np.interp(own, knots, values)
        return self.coefficient * own


class SavedModel(SavedRisks, msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A model as ``load_model`` returns it. It scores as the fitted estimator did.

    An unknown field is refused, since ignoring it could change the scores.
    """

    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    method: str
    score: Score
    markers: list[str]
    covariates: list[str]
    preprocessing: dict[str, Feature]
    terms: list[Term]
    intercept: Finite
    cutoff: Finite | None = None
    classes: list[str | bool | int | float] | None = None
    case_share: Annotated[float, msgspec.Meta(gt=0, lt=1)] | None = None
    hazards: Hazards | None = None
    competing_terms: list[Term] = msgspec.field(default_factory=list)
    competing_intercept: Finite = 0.0
    missing: list[str] = msgspec.field(default_factory=list)
    settings: dict[str, Any] = msgspec.field(default_factory=dict)
    provenance: dict[str, Any] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        used = {name for term in self.terms + self.competing_terms for name in term.features}
        if unknown := used - set(self.preprocessing):
            raise ValueError(f"its terms use {some_of(unknown)}, which 'preprocessing' lacks")
        if self.classes is not None and (len(self.classes) != 2 or self.cutoff is None):
            raise ValueError("a classifier needs two classes and a cutoff")
        if self.hazards is not None and self.score != LOG_HAZARD:
            raise ValueError(f"hazards need a score that is a {LOG_HAZARD}")
        if self.competing_terms and not (self.hazards and self.hazards.competing):
            raise ValueError("competing_terms need the competing event's hazards")

    @property
    def selected_markers_(self) -> list[str]:
        return self.markers

    @property
    def cutoff_(self) -> float | None:
        return self.cutoff

    def decision_function(self, X: Any, keep: Collection[str] = ()) -> NDArray:
        """The score of each sample; higher means higher risk. Columns are matched by name.

        A column on another scale is refused, and a row with an impossible value scores NaN, with
        a warning. The columns in ``keep`` are not checked.
        """
        return self._warned_scores(self._table_of(X), keep)

    @property
    def columns(self) -> list[str]:
        """Those that a table of new samples needs."""
        entry = [self.hazards.entry] if self.hazards and self.hazards.entry else []
        return list(dict.fromkeys([*(f.column for f in self.preprocessing.values()), *entry]))

    def _table_of(self, X: Any) -> Table:
        frame = pd.DataFrame(as_table(X)).rename(columns=str, copy=False)
        if frame.columns.has_duplicates:
            raise InputError(f"Names repeat: {some_of(frame.columns[frame.columns.duplicated()])}.")
        needed = match_columns(self.columns, frame.columns)
        table = typed_frame(
            frame[list(needed.values())].reset_index(drop=True), missing=self.missing
        )
        table.frame.index = pd.Index(f"row {row}" for row in frame.index)
        return table

    def _warned_scores(self, table: Table, keep: Collection[str]) -> NDArray:
        scores, _, reasons = self.checked_scores(table, keep)
        if faults := [f"{row} ({why})" for row, why in reasons.items() if why]:
            warnings.warn(f"Not scored: {some_of(faults)}.", stacklevel=3)
        return scores

    def predict(self, X: Any) -> NDArray:
        """The class at the saved cut-off or, for time to event, the score."""
        scores = self.decision_function(X)
        return scores if self.classes is None else self.classes_of(scores)

    def predict_proba(self, X: Any, prevalence: float | None = None) -> NDArray:
        """The probabilities of control and case, at ``prevalence`` or else at ``case_share``."""
        return class_probabilities(self.shift_to(prevalence) + self.decision_function(X))

    @property
    def known_share(self) -> float | None:
        """``case_share``. A cohort report's model of an earlier format has its counts instead."""
        events, samples = (self.provenance.get(key) for key in ("events", "samples"))
        is_counted = isinstance(events, int) and isinstance(samples, int) and 0 < events < samples
        return self.case_share or (events / samples if is_counted else None)  # type: ignore[operator]

    def shift_to(self, prevalence: float | None) -> float:
        """What to add to the log odds, among people of whom this share are cases."""
        if self.score != LOG_ODDS:
            raise InputError(
                f"The score of {self.method} is a {self.score}, not a probability"
                + (", so `prevalence` does not apply to it." if prevalence is not None else ".")
            )
        if prevalence is None:
            return 0.0
        if (share := self.known_share) is None:
            raise InputError(
                "This model does not record the share of cases in its training data, which "
                "`prevalence` needs. Save it again with `save_model(..., case_share=y.mean())`, "
                'or add the share to its file, as in "case_share": 0.5.'
            )
        return prevalence_shift(share, prevalence)

    def at_prevalence(self, prevalence: float | None) -> "SavedModel":
        """The model for people of whom this share are cases. It ranks and classifies as before."""
        if prevalence is None:
            return self
        shift = self.shift_to(prevalence)
        cutoff = None if self.cutoff is None else self.cutoff + shift
        moved = {"intercept": self.intercept + shift, "cutoff": cutoff, "case_share": prevalence}
        return msgspec.structs.replace(self, **moved)

    def classes_of(self, scores: NDArray) -> NDArray:
        classes = np.array(self.classes)[(scores > self.cutoff).astype(int)]
        unscored = np.isnan(scores)
        return np.where(unscored, np.array(None), classes) if unscored.any() else classes

    def checked_scores(
        self, table: Table, keep: Collection[str] = ()
    ) -> tuple[NDArray, pd.DataFrame, pd.Series]:
        """``scores_and_gaps`` of a table on the training scale, and why any row scores NaN."""
        everyone, numbers = np.arange(len(table.frame)), self.preprocessing.values()
        worded = match_columns(self.columns, table.stray_text)
        readings(table, [f for f in numbers if f.column in worded])  # names a stray word's row
        spread = table.take(everyone[:: 1 + len(everyone) // self._rows_at_once])
        if off := on_another_scale(*self._readings_and_ranges(spread, keep)):
            raise InputError(
                f"{scale_text(off)} If the people really differ that much, name them in `keep` "
                "(`--keep` on the command line)."
            )
        reasons = self.impossible_values(table, keep)
        rows, scores = np.flatnonzero(reasons == ""), np.full(len(reasons), np.nan)
        found, gaps = self._cause_scores(table, rows)
        scores[rows] = found[0]
        return scores, gaps.set_axis(rows).reindex(everyone, fill_value=False), reasons

    def impossible_values(self, table: Table, keep: Collection[str] = ()) -> pd.Series:
        """For each row, in words; empty where there is none."""
        parts = (self._readings_and_ranges(part, keep) for part in self._blocks(table))
        return pd.concat([impossible(*part) for part in parts])

    @property
    def _rows_at_once(self) -> int:
        return max(MOST_AT_ONCE // max(len(self.preprocessing), 1), 1_000)

    def _blocks(self, table: Table, rows: NDArray | None = None) -> Iterator[Table]:
        """Each step copies its numbers, so a large table goes through them a block at a time."""
        rows = np.arange(len(table.frame)) if rows is None else rows
        return map(table.take, np.array_split(rows, 1 + len(rows) // self._rows_at_once))

    def _readings_and_ranges(
        self, table: Table, keep: Collection[str]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        features = self.preprocessing.values()
        kept = match_columns(keep, (feature.column for feature in features)).values()
        ranges = {
            f.column: (*f.usual, *f.possible)
            for f in features
            if f.usual and f.possible and f.column not in kept
        }
        bounds = pd.DataFrame(ranges, ["low", "high", "least", "most"], dtype=float)
        return readings(table, features), bounds

    def scores_and_gaps(self, table: Table) -> tuple[NDArray, pd.DataFrame]:
        """The scores, and for each sample which of the model's columns had to be filled in."""
        scores, gaps = self._cause_scores(table)
        return scores[0], gaps

    def _cause_scores(
        self, table: Table, rows: NDArray | None = None
    ) -> tuple[NDArray, pd.DataFrame]:
        scores, gaps = zip(*map(self._scores_of_block, self._blocks(table, rows)), strict=True)
        return np.hstack(scores), pd.concat(gaps, ignore_index=True)

    def _scores_of_block(self, table: Table) -> tuple[NDArray, pd.DataFrame]:
        features = list(self.preprocessing.values())
        measured = measured_values(table, features)
        values = finished_values(measured, features)
        if (unfilled := np.isnan(values)).any():
            first = int(unfilled.any(axis=0).argmax())
            raise InputError(
                f"The column '{features[first].column}' has no value in "
                f"{rows_named(table, np.flatnonzero(unfilled[:, first]))}, and this model has "
                "no values to fill gaps with. Complete or remove those rows."
            )
        column = dict(zip(self.preprocessing, values.T, strict=True))
        scores = np.outer([self.intercept, self.competing_intercept], np.ones(len(values)))
        for score, terms in zip(scores, (self.terms, self.competing_terms), strict=True):
            for term in terms:
                score += term.value(column)
        gaps = pd.DataFrame(np.isnan(measured), columns=[feature.column for feature in features])
        return scores, gaps.loc[:, ~gaps.columns.duplicated()]

    def to_json(self) -> str:
        content = msgspec.to_builtins(self)
        for optional in (
            "case_share",
            "hazards",
            "competing_terms",
            "competing_intercept",
            "missing",
        ):
            if not content[optional]:
                del content[optional]
        return json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def load_model(path: str | Path) -> SavedModel:
    """Open a saved model of this or any earlier release."""
    file = Path(path).expanduser()
    try:
        if file.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is over the limit of {MOST_BYTES:,} bytes")
        content = json.loads(file.read_bytes())
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise ValueError(f'it lacks "format": "{FORMAT}"')
        # Each version only adds optional fields, so one schema reads them all.
        if (version := content.get("format_version")) not in range(1, FORMAT_VERSION + 1):
            raise ValueError(
                f"its format_version is {version!r}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade markerbook"
            )
        return msgspec.convert(content, SavedModel)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except (ValueError, msgspec.ValidationError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} cannot be opened as a markerbook model: {error}.") from error
