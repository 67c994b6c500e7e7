"""When each person came under observation, on the scale of the follow-up time."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from markerbook.cohort.doubts import Choice, Doubt
from markerbook.cohort.leaks import words_of
from markerbook.errors import InputError, some_of
from markerbook.tables.columns import Table
from markerbook.tables.features import rows_named

_ENTRY = {"entry", "start", "tstart", "t0", "entrytime", "starttime"}
_AGES_AT_ENTRY, _OLDEST = (15, 110), 125


def check_entry(table: Table, entry: pd.Series, time: pd.Series) -> None:
    """Refuse an entry after the end of follow-up. Both series bear their column's name."""
    if len(late := np.flatnonzero(entry > time)):
        raise InputError(
            f"The entry '{entry.name}' is later than the time '{time.name}' in "
            f"{rows_named(table, late)}. Both must be on one scale: with age at entry, `time` is "
            "the age at the end of follow-up, and not its length."
        )


def entry_doubts(
    frame: pd.DataFrame, time: str, entry: str | None, others: Collection[str]
) -> list[Doubt]:
    """An entry in another unit than the time, or one that is missed. It may be among ``others``."""
    times = frame[time].astype(float)
    if entry:
        low, high = frame[entry].astype(float).quantile([0.05, 0.95])
        if not (_AGES_AT_ENTRY[0] < low < high < _AGES_AT_ENTRY[1] and times.median() > _OLDEST):
            return []
        finding = (
            f"The entry '{entry}' looks like an age in years, but the time '{time}' runs to about "
            f"{times.quantile(0.9):.2g}. Give the age at the end of follow-up as `time`."
        )
        return [Doubt(finding, [Choice("If they are on one scale", "keep", [time])])]
    is_age = "age" in words_of(time)
    signs = {"age"} if is_age else _ENTRY
    named = [c for c in others if any(sign in c.lower() for sign in signs)]
    likely = [
        name
        for name, values in frame[named].select_dtypes("number").items()
        if signs & set(words := words_of(name))
        and ("age" in words) == is_age
        and values.nunique() > 1
        and not (values > times).any()
    ]
    if not (likely or is_age):
        return []
    sign = f"The time '{time}' seems to be an age" if is_age else f"The file has {some_of(likely)}"
    finding = (
        f"{sign}, but no `entry` is named. Everyone would count as at risk from time 0, even "
        "before they joined the study."
    )
    choices = [Choice(f"If people joined at {name}", "entry", [name]) for name in likely]
    return [Doubt(finding, [*choices, Choice("If all were followed from 0", "keep", [time])])]
