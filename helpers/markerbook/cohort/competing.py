"""What else ended follow-up: a death, or another event after which the outcome cannot occur."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from markerbook.cohort.coding import CONTROL, NO, NOT_KNOWN, YES, Coding, choose_coding, spellings
from markerbook.cohort.doubts import Choice, Doubt, Doubts
from markerbook.cohort.leaks import words_of
from markerbook.errors import InputError, did_you_mean, some_of
from markerbook.tables.features import label_key, label_keys, match_columns

NOTHING = "none"
_TOO_HIGH = "Taking a competing event for censoring makes every risk too high."
_DEATH = "(deaths?|died|dead|deceased|mortality)"
# As in "Died", "death without dementia" and "dementia-free death", but not "died with dementia".
_PLAIN_DEATH = re.compile(rf"{_DEATH}( (without|w o|before|free|no) .*)?|.* free {_DEATH}")
_PLAIN_CENSORING = re.compile(
    r"(censor\w*|alive|living|lost|loss|ltfu|withdr\w+|drop\w*|moved|emigrat\w+|stable|well)\b.*"
    r"|(none|no)\b.*|.* (free|normal|unimpaired|censor\w*)"
    # Not "non-AD dementia", "end of life" or "end-stage renal disease".
    r"|no[nt] ?(demented|convert\w+|progress\w+|cases?|events?|diagnosed)"
    r"|end( of (the )?(study|followup|trial|observation))?"
)
_DEATH_COLUMN = re.compile(rf"{_DEATH}|vital|alive|fatal")


def timed_coding(
    frame: pd.DataFrame,
    outcome: str,
    positive: Sequence[str],
    negative: Sequence[str],
    competing: Sequence[str],
) -> Coding:
    """``competing`` holds labels of the outcome, or names a yes-or-no column, or is "none".

    Unless it is "none", a label that plainly means death competes, even under ``negative``.
    """
    column, labels = frame[outcome], spellings(frame[outcome])
    named = [] if _is_declined(competing) else competing
    ended = {label_key(name) for name in named} & labels.keys()
    flags = [_flag_column(frame, outcome, name) for name in named if label_key(name) not in ended]
    cases = {label_key(label) for label in positive}
    if cases & ended:
        raise InputError(f"{some_of(cases & ended)} cannot be both `positive` and `competing`.")
    ended |= plain_deaths(labels, cases) if cases else set()
    censored = [label for label in negative if label_key(label) not in ended]
    others = column.mask(label_keys(column).isin(ended)) if ended else column
    coding = choose_coding(others, positive, censored, is_timed=True)

    cases, listed = (set(map(label_key, each)) for each in (coding.positive, coding.negative))
    ended |= plain_deaths(labels, cases)
    deaths = [labels[key] for key in sorted(ended)]
    coding = Coding(coding.positive, [], deaths, flags, leaves_others_out=False)
    # To leave people out for how their follow-up ended would distort the risks of the rest.
    rest = [key for key in labels if key not in cases | ended and key not in NOT_KNOWN - listed]
    unclear = [key for key in rest if not _means_censoring(key)]
    unmarked = label_keys(column)[competing_events(frame, outcome, coding) != 1]
    unplaced = [key for key in unclear if key not in listed and (unmarked == key).any()]
    censored = [labels[key] for key in sorted(rest) if key not in unplaced]
    if _is_declined(competing):
        return Coding(coding.positive, censored + deaths)
    asked = unplaced if competing else unclear if len(rest) > 1 or _mentions_death(rest) else []
    if asked:
        raise _does_it_compete(outcome, [labels[key] for key in asked], bool(unplaced))
    return replace(coding, negative=censored)


def plain_deaths(keys: Collection[str], cases: Collection[str]) -> set[str]:
    """Where the event is itself a death, another word for death may or may not be the event."""
    if _mentions_death(cases):
        return set()
    return {key for key in keys if _PLAIN_DEATH.fullmatch(" ".join(words_of(key)))}


def competing_events(frame: pd.DataFrame, outcome: str, coding: Coding) -> pd.Series:
    """1 where a competing event ended follow-up, and NaN where that is not known."""
    ended = label_keys(frame[outcome]).isin(map(label_key, coding.competing)).astype(float)
    found = match_columns(coding.competing_columns, frame.columns)
    for name in coding.competing_columns:
        if name not in found:
            raise InputError(f"There is no column '{name}', which marks the competing event.")
        ended = ended.mask(ended != 1, ended + _marks(frame[found[name]]))
    # A death after the event competes with nothing.
    return ended.mask(coding.apply(frame[outcome]) == 1, 0.0)


def death_columns(frame: pd.DataFrame, columns: Collection[str]) -> list[str]:
    """Named for death, and with too few values to be a protein such as "Death receptor 5"."""
    return [
        name
        for name in columns
        if _DEATH_COLUMN.search(name.lower())
        and any(map(_DEATH_COLUMN.fullmatch, words_of(name)))
        and label_keys(frame[name]).nunique() <= 3
    ]


def unnamed_deaths(marks: pd.DataFrame, y: pd.DataFrame, competing: Sequence[str]) -> list[Doubt]:
    """A doubt for each of the ``death_columns`` that sets some of the censored apart."""
    censored = marks[y["event"] + y.get("competing", 0) == 0]
    return [
        Doubt(
            f"The column '{name}' seems to mark deaths among people without the event. {_TOO_HIGH}",
            [
                Choice("If death ended their follow-up", "competing", [name]),
                Choice("If not", "exclude", [name]),
            ],
        )
        for name, column in censored.items()
        if column.nunique(dropna=False) > 1 and not _is_declined(competing)
    ]


def _is_declined(competing: Sequence[str]) -> bool:
    return [label_key(name) for name in competing] == [NOTHING]


def _flag_column(frame: pd.DataFrame, outcome: str, name: str) -> str:
    if name not in (found := match_columns([name], frame.columns)):
        labels = list(spellings(frame[outcome]).values())
        hint = did_you_mean(name, [*labels, *frame.columns]) or f" It has {some_of(labels)}."
        raise InputError(f"`competing` is '{name}': no column, and no value of '{outcome}'.{hint}")
    return found[name]


def _marks(column: pd.Series) -> pd.Series:
    keys, labels = label_keys(column), spellings(column)
    is_reversed = not {"alive", "vital", "survived"}.isdisjoint(words_of(str(column.name)))
    codes = {} if is_reversed else dict.fromkeys(NO, 0.0) | dict.fromkeys(YES, 1.0)
    codes |= {"alive": 0.0, "living": 0.0} | dict.fromkeys(plain_deaths(labels, ()), 1.0)
    marks = keys.map(codes).astype(float)
    if labels.keys() - codes.keys() - NOT_KNOWN or (marks.isna().any() and not (marks == 0).any()):
        raise InputError(
            f"The competing event's column '{column.name}' has {some_of(labels.values())}. Give a "
            "column such as 'died', with 1 or yes for those who did and 0 or no for all others."
        )
    return marks


def _mentions_death(keys: Collection[str]) -> bool:
    return any(re.fullmatch(_DEATH, word) for key in keys for word in words_of(key))


def _means_censoring(key: str) -> bool:
    words = " ".join(words_of(key))
    is_plain = _PLAIN_CENSORING.fullmatch(words) and not _mentions_death([words])
    return bool(
        key in NO | CONTROL | NOT_KNOWN or is_plain or re.fullmatch(f"not? {_DEATH}", words)
    )


def _does_it_compete(outcome: str, labels: list[str], is_unplaced: bool) -> Doubts:
    finding = (
        f"In '{outcome}', {some_of(labels, 8)} could mean death, or another event after which the "
        f"outcome cannot occur. {_TOO_HIGH}"
    )
    choices = [Choice("If so" if len(labels) == 1 else "For those that do", "competing", labels)]
    if is_unplaced:
        finding += " Remove the rows of anyone who was never at risk."
        choices.append(Choice("If they were only censored", "negative", labels))
    else:
        choices.append(Choice("If there is no such event", "competing", [NOTHING]))
    return Doubts([Doubt(finding, choices)])
