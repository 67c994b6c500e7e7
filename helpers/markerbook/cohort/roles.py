"""The columns that are not markers, and the rows that can be analysed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerbook.cohort.coding import NOT_KNOWN, Coding, follow_up, spellings
from markerbook.cohort.competing import competing_events
from markerbook.cohort.entry import check_entry
from markerbook.cohort.markers import (
    columns_matching,
    rejoined,
    take_rows,
)
from markerbook.columnwise import slabs_of
from markerbook.errors import InputError, some_of
from markerbook.metrics.follow_up import FollowUp
from markerbook.privacy import common_labels
from markerbook.tables.columns import Table
from markerbook.tables.features import (
    find_column,
    label_keys,
)

_UNKNOWN = {
    "time": "No follow-up time",
    "entry": "No entry time",
    "competing": "Not known whether a competing event occurred",
}


@dataclass(frozen=True)
class Roles:
    """The columns that are not markers, as the file spells them."""

    outcome: str
    time: str | None
    covariates: list[str]
    group: str | None
    batch: str | None
    site: str | None = None
    controls: Sequence[str] = ()
    entry: str | None = None
    competing: Sequence[str] = ()
    subgroups: Sequence[str] = ()

    @property
    def times(self) -> list[str]:
        return [column for column in (self.time, self.entry) if column]

    @property
    def columns(self) -> list[str]:
        others = (self.group, self.batch, self.site, *self.controls, self.entry, *self.competing)
        return [
            c for c in (self.outcome, self.time, *self.covariates, *others, *self.subgroups) if c
        ]


def find_roles(
    table: Table,
    outcome: str,
    time: str | None = None,
    covariates: Sequence[str] = (),
    group: str | None = None,
    batch: str | None = None,
    site: str | None = None,
    controls: Sequence[str] = (),
    entry: str | None = None,
    subgroups: Sequence[str] = (),
) -> Roles:
    columns = table.frame.columns.tolist()
    if not outcome:
        raise InputError(f"Name the `outcome` column. The columns are {some_of(columns, 8)}.")
    if entry and not time:
        raise InputError("`entry` needs `time`: the column of the times at which follow-up ended.")
    covariates = rejoined(covariates, columns)
    roles = Roles(
        find_column(outcome, columns, "outcome"),
        time and find_column(time, columns, "time"),
        list(dict.fromkeys(find_column(name, columns, "covariates") for name in covariates)),
        group and find_column(group, columns, "group"),
        batch and find_column(batch, columns, "batch"),
        site and find_column(site, columns, "site"),
        sorted(columns_matching(controls, columns, "controls")),
        entry and find_column(entry, columns, "entry"),
        subgroups=[find_column(c, columns, "subgroups") for c in rejoined(subgroups, columns)],
    )
    check_roles(table, roles)
    return roles


def check_roles(table: Table, roles: Roles) -> None:
    for column in (roles.outcome, roles.time, *roles.competing):
        if roles.columns.count(column or "") > 1:
            raise InputError(f"'{column}' is part of the outcome, so it can have no other role.")
    if twice := set(roles.columns) & set(table.averaged):
        raise InputError(f"Two different columns are called {some_of(twice)}. Rename one of them.")


def usable_rows(
    table: Table,
    roles: Roles,
    coding: Coding,
    marker_columns: list[str],
    least_measured: float = 0.5,
) -> tuple[Table, pd.Series | pd.DataFrame, dict[str, int]]:
    """The rows that can be analysed, their outcome, and how many were left out for each reason."""
    labels = table.frame[roles.outcome]
    event = coding.apply(labels)
    parts = [part.notna().to_numpy() for part in slabs_of(table.frame, marker_columns)]
    present = pd.DataFrame(np.hstack(parts), table.frame.index, marker_columns)
    for limit in (table.below_limit, table.above_limit):
        for column in limit.keys() & set(marker_columns):
            present.iloc[limit[column], present.columns.get_loc(column)] = True
    usual = present.loc[:, present.mean() > 0.5]
    timed = _follow_up(table, roles, coding, event)
    others = labels[event.isna()]
    common = common_labels(label_keys(others), _people(table, roles.group)[event.isna()])
    quoted = some_of(label for key, label in spellings(others).items() if key in common)
    faults = {
        "No outcome": labels.isna(),
        f"Another outcome ({quoted})" if quoted else "Another outcome": event.isna(),
        **{reason: timed[name].isna() for name, reason in _UNKNOWN.items() if name in timed},
        "No time at risk after entry": "entry" in timed and timed["entry"] == timed["time"],
        "Most markers missing": usual.mean(axis=1) < least_measured,
    }
    kept, left_out = np.ones(len(event), bool), {}
    for reason, at_fault in faults.items():
        if count := int((kept & at_fault).sum()):
            left_out[reason] = count
        kept &= ~np.asarray(at_fault)
    y = event[kept].astype(int).rename("event")
    if timed:
        y = pd.DataFrame(timed)[kept].astype({c: int for c in timed if c in ("event", "competing")})
    return take_rows(table, kept), y, left_out


def _follow_up(
    table: Table, roles: Roles, coding: Coding, event: pd.Series
) -> dict[str, pd.Series]:
    """The columns of a time-to-event outcome, in every row; none for cases and controls."""
    if not roles.time:
        return {}
    labels = spellings(table.frame[roles.outcome][event.isna()])
    if not coding.leaves_others_out and (
        new := [v for k, v in labels.items() if k not in NOT_KNOWN]
    ):
        raise InputError(
            f"'{roles.outcome}' has {some_of(new)}, which the first "
            "cohort lacks. Leaving those people out would distort every risk: code both alike."
        )
    found = {"time": follow_up(table, roles.time), "event": event}
    if roles.entry:
        found["entry"] = follow_up(table, roles.entry)
        check_entry(table, found["entry"].where(event.notna()), found["time"])
    if coding.has_competing:
        found["competing"] = competing_events(table.frame, roles.outcome, coding)
    return found


def event_and_time(y: pd.Series | pd.DataFrame) -> tuple[NDArray, NDArray | None]:
    """Who has the event and, if they were followed, for how long since their entry."""
    if isinstance(y, pd.DataFrame):
        seen = FollowUp(**{name: column.to_numpy() for name, column in y.items()})
        return seen.event == 1, seen.since_entry().time
    return y.to_numpy(bool), None


def check_counts(
    event: NDArray, groups: pd.Series | None, roles: Roles, coding: Coding, fewest: int
) -> None:
    people = np.arange(len(event)) if groups is None else groups.to_numpy()
    classes = {"events": event} if roles.time else {"cases": event, "controls": ~event}
    for (kind, rows), label in zip(classes.items(), coding.names[::-1], strict=False):
        if (count := len(set(people[rows]))) < fewest:
            raise InputError(
                f"Too few {kind}: {count} {'samples' if groups is None else 'groups'} have "
                f"'{label}' in '{roles.outcome}', and at least {fewest} are needed. Add samples, "
                "or merge labels with `positive` and `negative`."
                + " If the groups are sites, name their column as `site`."
                * (groups is not None)
            )


def _people(table: Table, group: str | None) -> pd.Series:
    return label_keys(table.frame[group]) if group else table.frame.index.to_series()
