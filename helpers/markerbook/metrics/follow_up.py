"""A time-to-event outcome, and the checks that every one passes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from markerbook.errors import InputError, some_of
from markerbook.inputs import as_table, check_given, check_same_rows

_COLUMNS = ("time", "event", "entry", "competing")


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Each person is at risk over (``entry``, ``time``], or from the start if there is no entry.

    ``event`` and ``competing`` are Boolean, and never both true. To a Cox model and to the C index
    a competing event is censoring: they describe the event's cause-specific hazard.
    """

    time: NDArray
    event: NDArray
    entry: NDArray | None = None
    competing: NDArray | None = None

    @classmethod
    def read(cls, y: Any) -> "FollowUp":
        """From a table of ``time`` and ``event``, with any ``entry`` and ``competing``."""
        return y if isinstance(y, cls) else cls.checked(**outcome_columns(y))

    @classmethod
    def checked(
        cls,
        time: ArrayLike,
        event: ArrayLike,
        entry: ArrayLike | None = None,
        competing: ArrayLike | None = None,
    ) -> "FollowUp":
        """From a user's columns, with at least one event."""
        times, events = _times(time, "follow-up time"), _flags(event, "event")
        entries = None if entry is None else _times(entry, "entry time")
        others = None if competing is None else _flags(competing, "competing event")
        check_same_rows(time, event, entry, competing)
        if not events.any():
            raise InputError(f"There are no events among these {len(times)} people.")
        if entries is not None and (late := np.sum(entries >= times)):
            raise InputError(
                f"The entry is not before the time in {late} of {len(times)} rows. Both must be on "
                "one scale, such as age at entry and age at the end of follow-up. Leave out "
                "anyone who was never at risk."
            )
        if others is not None and (both := np.sum(others & events)):
            raise InputError(
                f"{both} rows have both the event and a competing event. Mark only the one that "
                "ended follow-up: a death after the event is not a competing event."
            )
        return cls(times, events, entries, others)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Any) -> "FollowUp":
        """These rows, which may hold no event."""
        return FollowUp(**{name: column[rows] for name, column in self._columns().items()})

    def table(self) -> pd.DataFrame:
        """As a model's ``fit`` takes it."""
        return pd.DataFrame(self._columns())

    def since_entry(self) -> "FollowUp":
        """With each person's clock started at their own entry, as a horizon is."""
        if self.entry is None:
            return self
        # 75.3 - 70.3 is not quite 5, and would miss a tie or a horizon.
        digits = 12 - int(np.log10(self.time.max(initial=1)))
        return replace(self, time=np.round(self.time - self.entry, digits), entry=None)

    def of_competing(self) -> "FollowUp":
        """With the two causes exchanged, for a model of the competing event."""
        others = np.zeros_like(self.event) if self.competing is None else self.competing
        return replace(self, event=others, competing=self.event)

    def _columns(self) -> dict[str, NDArray]:
        return {name: each for name in _COLUMNS if (each := getattr(self, name)) is not None}


def follow_up_arrays(time: ArrayLike, event: ArrayLike) -> tuple[NDArray, NDArray]:
    """Times as floats and events as booleans, with at least one event."""
    checked = FollowUp.checked(time, event)
    return checked.time, checked.event


def is_time_to_event(y: Any) -> bool:
    """Whether an outcome is a table, and not one column of labels."""
    fields = getattr(getattr(y, "dtype", None), "names", None)
    return isinstance(y, FollowUp) or bool(fields) or len(getattr(as_table(y), "columns", ())) > 1


def outcome_columns(y: Any) -> dict[str, Any]:
    """An outcome's columns by their standard names, unchecked and with any row labels.

    Entry times and deaths go by countless names, so no column but an id is passed over.
    scikit-survival's arrays name their two fields freely: the Boolean one is the event.
    """
    check_given(y)
    if isinstance(y, FollowUp):
        return y._columns()
    if isinstance(y, np.ndarray) and len(fields := y.dtype.names or ()) == 2:
        time, event = sorted((y[field] for field in fields), key=lambda each: each.dtype == bool)
        if event.dtype == bool and time.dtype != bool:
            return {"time": time, "event": event}
    if hasattr(type(y), "to_pandas"):  # as arrays: the rows had no labels, and must gain none
        y = {name: column.to_numpy() for name, column in as_table(y).items()}
    names = list(getattr(getattr(y, "dtype", None), "names", None) or getattr(y, "keys", tuple)())
    spelled = {str(name).strip().lower(): name for name in reversed(names)}
    if not {"time", "event"} <= spelled.keys():
        raise InputError(
            "A time-to-event outcome is a table with the columns 'time' and 'event', "
            "or an array made by scikit-survival."
        )
    known = {name for key, name in spelled.items() if key in _COLUMNS or key.split("_")[-1] == "id"}
    if others := [name for name in names if name not in known]:
        raise InputError(
            f"The outcome also has {some_of(others)}, which could change its meaning. Call the "
            "times of delayed entry 'entry' and the marks of a competing event 'competing', and "
            "leave any other column out of y."
        )
    return {key: y[spelled[key]] for key in _COLUMNS if key in spelled}


def risk_array(risk: ArrayLike, time: ArrayLike, event: ArrayLike) -> NDArray:
    """One finite score for each of the people in ``time``."""
    values = _numbers(risk, "risk score")
    check_same_rows(time, risk, event)
    return values


def _times(column: ArrayLike, what: str) -> NDArray:
    times = _numbers(column, what)
    if (times < 0).any():
        raise InputError(f"{(times < 0).sum()} {what}s are negative.")
    return times


def _flags(column: ArrayLike, what: str) -> NDArray:
    codes = _numbers(column, f"{what} indicator")
    if not ((codes == 1) | (codes == 0)).all():
        found = some_of(f"{code:g}" for code in np.unique(codes))
        raise InputError(
            f"Code the {what} as 1 and censoring as 0; the values are {found}. "
            "A competing event has a column of its own, 'competing'."
        )
    return codes == 1


def _numbers(column: ArrayLike, what: str) -> NDArray:
    if np.asarray(column).dtype.kind in "mM":
        raise InputError(f"The {what} holds dates or durations: convert it to years or days.")
    try:
        values = np.asarray(column, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"The {what} must be a number for everyone.") from None
    if values.ndim != 1:
        raise InputError(f"The {what} must be one column, not shape {values.shape}.")
    if not np.isfinite(values).all():
        raise InputError(
            f"The {what} is missing or infinite in {(~np.isfinite(values)).sum()} rows."
        )
    return values
