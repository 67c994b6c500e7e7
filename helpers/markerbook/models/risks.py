"""The risks that a saved time-to-event model gives."""

from collections.abc import Collection
from typing import Any, Final

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from markerbook.errors import InputError
from markerbook.inputs import check_same_rows
from markerbook.methods.cox.hazards import BaselineHazards, checked_entries
from markerbook.metrics.follow_up import FollowUp
from markerbook.models.hazards import Hazards
from markerbook.tables.columns import Table
from markerbook.tables.features import Feature, match_columns, readings

LOG_HAZARD: Final = "log relative hazard"
# The first version of the format that holds hazards.
FIRST_VERSION = 3


class SavedRisks:
    """The part of ``SavedModel`` that uses its ``hazards``."""

    __slots__ = ()

    def predict_risk(
        self: Any,
        X: Any,
        horizon: float,
        entry: ArrayLike | None = None,
        keep: Collection[str] = (),
    ) -> NDArray:
        """Each sample's chance of the event within ``horizon``, before any competing event.

        With delayed entry the horizon runs from ``entry``, by default a column of ``X``. The risk
        is NaN where that stretch leaves the times that the model covers, or the score is NaN.
        """
        self.hazards_to(horizon)
        check_same_rows(X, entry)
        table = self._table_of(X)
        return self.risks(table, horizon, entry, ~np.isnan(self._warned_scores(table, keep)))

    def hazards_to(self: Any, horizon: float) -> Hazards:
        """The baseline hazards, if they give risks at this horizon."""
        if self.score != LOG_HAZARD:
            raise InputError(f"A horizon needs a time-to-event model, and {self.method} is none.")
        if self.hazards is None:
            raise InputError(
                "This model holds no baseline hazards, so it ranks people but gives no risk by a "
                "horizon. "
                + (
                    "It was saved before models held them: fit it and save it again."
                    if self.format_version < FIRST_VERSION
                    else "Saving them takes at least five people with the event."
                )
            )
        self.hazards.check(horizon)
        return self.hazards

    def risks(
        self: Any, table: Table, horizon: float, entry: ArrayLike | None = None, scored: Any = True
    ) -> NDArray:
        """``predict_risk`` without the checks of range; NaN in the rows that are not ``scored``."""
        hazards, risks = self.hazards_to(horizon), np.full(len(table.frame), np.nan)
        if entry is None and hazards.entry is not None:
            if not match_columns([hazards.entry], table.frame.columns):
                raise InputError(
                    f"The table lacks the column '{hazards.entry}'. This model has delayed entry, "
                    "and each sample's horizon runs from that time."
                )
            entry = readings(table, [Feature(hazards.entry)]).iloc[:, 0]
        entries = checked_entries(entry, hazards.entry is not None, len(risks))
        rows = np.flatnonzero(np.broadcast_to(scored, len(risks)))
        scores = self._cause_scores(table, rows)[0][: 1 + bool(hazards.competing)]
        risks[rows] = hazards.risks(scores, horizon, None if entries is None else entries[rows])
        return risks

    def with_hazards_from(self: Any, table: Table, y: Any, entry: str | None = None) -> Any:
        """This model with the baseline hazards of other people; ``entry`` names their column."""
        seen = FollowUp.read(y)
        scores = self._cause_scores(table)[0][: 1 + seen.of_competing().event.any()]
        entry = entry or (self.hazards and self.hazards.entry) or "entry"
        return self.with_hazards(Hazards.of(BaselineHazards.of(seen, scores), entry))

    def with_hazards(self: Any, hazards: Hazards | None) -> Any:
        """The competing event's terms stay only if it has hazards."""
        terms = self.competing_terms if hazards and hazards.competing else []
        return msgspec.structs.replace(
            self,
            format_version=max(self.format_version, FIRST_VERSION),
            hazards=hazards,
            competing_terms=terms,
        )
