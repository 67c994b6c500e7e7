"""Who is a case, and for how long each person was followed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerbook.cohort.doubts import Choice, Doubt, Doubts
from markerbook.cohort.leaks import words_of
from markerbook.errors import InputError, did_you_mean, some_of
from markerbook.tables.cells import as_text
from markerbook.tables.columns import Table
from markerbook.tables.features import label_key, label_keys, refuse_text, rows_named

MOST_CLASSES = 7
YES = {"1", "true", "yes", "y", "case", "cases", "positive", "pos", "event"}
NO = {"0", "false", "no", "n", "negative", "neg", "censored", "alive"}
CONTROL = {
    *("control", "controls", "ctrl", "ctl", "healthy", "healthy control", "normal"),
    *("normal control", "hc", "nc", "cn", "unaffected"),
}
NOT_KNOWN = {"unknown", "missing", "not known", "-9", "-99", "-999"}
_FLAGS = {"0", "1", "true", "false", "yes", "no", "y", "n"}
_SPARED = {"censored", "censor", "censoring", "cens", "cnsr", "alive", "survived", "free"}


@dataclass(frozen=True)
class Coding:
    """The labels of cases (or events) and of controls (or censoring), as the file spells them.

    A competing event is told by the labels ``competing``, or by a yes in ``competing_columns``.
    """

    positive: list[str]
    negative: list[str]
    competing: Sequence[str] = ()
    competing_columns: Sequence[str] = ()
    leaves_others_out: bool = True

    @property
    def has_competing(self) -> bool:
        return bool(self.competing or self.competing_columns)

    @property
    def names(self) -> list[str]:
        """The name of the controls, then that of the cases."""
        return [" or ".join(self.negative), " or ".join(self.positive)]

    def apply(self, column: pd.Series) -> pd.Series:
        """1 for a case, 0 for a control or a competing event, and NaN for anyone else."""
        codes = {label_key(label): 0.0 for label in [*self.negative, *self.competing]}
        codes |= {label_key(label): 1.0 for label in self.positive}
        return label_keys(column).map(codes).astype(float)


def spellings(column: pd.Series) -> dict[str, str]:
    """Each label's key with its commonest spelling, the commonest label first."""
    found: dict[str, str] = {}
    for label in column.value_counts().index:
        found.setdefault(label_key(label), as_text(label))
    return found


def one_spelling(column: pd.Series) -> pd.Series:
    """Numbers as they are, and each label in its commonest spelling."""
    return column if column.dtype.kind in "iuf" else label_keys(column).map(spellings(column))


def may_flag_the_controls(column: pd.Series) -> bool:
    """Whether 1 or yes could mean "no event", as in a column called censored, CNSR or healthy."""
    words = set(words_of(str(column.name))) - {"is", "flag"}
    is_reversed = bool(words & _SPARED) or (bool(words) and words <= CONTROL)
    return is_reversed and set(spellings(column)) - NOT_KNOWN <= _FLAGS


def choose_coding(
    column: pd.Series, positive: Sequence[str], negative: Sequence[str], is_timed: bool
) -> Coding:
    """Follow the user's labels, or the data's where they leave no doubt."""
    labels = spellings(column)
    name = f"The outcome '{column.name}'"
    for label in [*positive, *negative]:
        if label_key(label) not in labels:
            hint = did_you_mean(label, labels.values()) or f" It has {some_of(labels.values())}."
            raise InputError(f"{name} has no value '{label}'.{hint}")
    cases, controls = ({label_key(label) for label in given} for given in (positive, negative))
    if cases & controls:
        raise InputError(f"{some_of(cases & controls)} cannot be both `positive` and `negative`.")
    known = set(labels) - NOT_KNOWN | cases | controls
    if known and not cases and not controls and may_flag_the_controls(column):
        raise _which_are_cases(
            f"{name} has the values {some_of(labels.values())}, and by its name 1 or yes could "
            "mark the people without the outcome. Name the cases with `positive`.",
            [label for key, label in labels.items() if key in known],
        )
    if len(known) < 2:
        if is_timed and known and known <= YES | cases:
            return Coding([labels[key] for key in known], [])
        found = f"only one class ({some_of(labels.values())})" if labels else "no values"
        raise InputError(f"{name} has {found}. The analysis needs both cases and controls.")
    if len(known) == 2 and not cases and not controls:
        controls = known & (NO | CONTROL)
        if len(controls) != 1:
            # In 1/2 coding, R's survival and PLINK make 2 the case, and many forms make it "no".
            cases, controls = known & YES - {"1"}, set()
    if len(rest := known - cases - controls) == 1 and bool(cases) != bool(controls):
        cases, controls = cases or rest, controls or rest
    elif cases and not controls and not is_timed and len(rest & CONTROL) == 1:
        controls = rest & CONTROL
    if not cases or not (controls or (is_timed and not rest)):
        if column.dtype.kind in "iuf" and len(known) > MOST_CLASSES:
            raise InputError(
                f"{name} is a score or a measurement, with {len(known):,} different values. "
                "Continuous outcomes are out of markerbook's scope: it compares two groups, or "
                "models the time to an event. Give a column that says who is a case"
                + (", or who had the event." if is_timed else ", such as one made with a cut-off.")
            )
        remedy = "Name the cases with `positive`"
        if len(known) > 2 and not is_timed:
            remedy = f"Several classes or grades are out of scope: two are compared. {remedy}"
        if len(known) > 2:
            remedy += f" and the {'censored' if is_timed else 'controls'} with `negative`"
            remedy += ", and any competing event with `competing`" * is_timed
        raise _which_are_cases(
            f"{name} has the values {some_of(labels.values(), 8)}, so the two groups are not "
            f"obvious. {remedy}.",
            [label for key, label in labels.items() if key in known],
        )
    return Coding([labels[key] for key in sorted(cases)], [labels[key] for key in sorted(controls)])


def trial_coding(column: pd.Series, is_timed: bool) -> Coding:
    """A stand-in for a coding in doubt, so that the other doubts can be listed with it."""
    first, *others = spellings(column).values()
    return Coding(others if is_timed else others[:1], [first])


def _which_are_cases(finding: str, labels: list[str]) -> Doubts:
    choices = [Choice(f"If the cases are {label}", "positive", [label]) for label in sorted(labels)]
    return Doubts([Doubt(finding, choices if len(choices) <= 2 else [])])


def follow_up(table: Table, column: str) -> pd.Series:
    times = table.frame[column]
    if times.dtype.kind not in "iuf":
        remedy = "; turn dates into the time since the sample was taken or, with `entry`, into ages"
        raise refuse_text(table, column, remedy)
    if len(negative := np.flatnonzero(times < 0)):
        raise InputError(
            f"The time '{column}' is negative in {rows_named(table, negative)}. Correct it, or "
            "leave out people whose event came before their sample."
        )
    return pd.Series(times.to_numpy(float, na_value=np.nan), times.index, name=column).replace(
        np.inf, np.nan
    )
