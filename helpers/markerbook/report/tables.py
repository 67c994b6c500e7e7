"""Table 1: who was studied, by outcome. No cell tells of fewer than five people."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats

from markerbook.privacy import FEW, common_labels, headcount, is_few, rests_on_few, to_pool
from markerbook.report.text import decimal, p_text

HIDDEN = "not shown"
POOLING_NOTE = f"Cells of {FEW} people are pooled or not shown."
_MOST_LEVELS = 6


def table_one(
    characteristics: pd.DataFrame,
    event: ArrayLike,
    names: Sequence[str],
    *,
    people: ArrayLike | None = None,
    tests: bool = False,
) -> pd.DataFrame:
    """Mean (SD) or n (%) of each characteristic, without and with the outcome, as ``names`` says.

    ``event`` may also number further groups, from 2.
    ``people`` labels the rows if someone has several. ``tests`` adds a column of p-values.
    """
    has_event = np.asarray(event, bool)
    groups = outcome_groups(np.asarray(event), names, people)
    sizes = [_share(rows, np.ones_like(rows)) for rows in groups.values()]
    table = [["People" if people is None else "Samples", *sizes, ""]]
    for name, values in characteristics.items():
        describe = _levels if is_categorical(values) else _numbers
        rows = list(describe(values, list(groups.values()), people))
        # With the totals, a p-value would give away the counts that were pooled.
        is_tested = tests and len(groups) == 2 and not has_small_cell(values, has_event, people)
        p = p_text(group_difference(values, has_event)) if is_tested else ""
        for place, (label, cells) in enumerate(rows):
            table.append([f"{name}: {label}" if label else name, *cells, "" if place else p])
    frame = pd.DataFrame(table, columns=["", *groups, "p"]).set_index("").rename_axis(None)
    return frame if tests else frame.drop(columns="p")


def outcome_groups(
    event: NDArray, names: Sequence[str], people: ArrayLike | None = None
) -> dict[str, NDArray]:
    """The rows of each outcome, numbered from 0, or all as one group if any is small."""
    groups = {name: event == number for number, name in enumerate(names)}
    if any(is_few(headcount(rows, people)) for rows in groups.values()):
        return {"Everyone": np.ones(len(event), bool)}
    return {name: rows for name, rows in groups.items() if rows.any()}


def is_categorical(values: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(values) or values.nunique() <= _MOST_LEVELS


def has_small_cell(values: pd.Series, event: ArrayLike, people: ArrayLike | None = None) -> bool:
    """Whether some level, or some summary of a number, has too few people of either outcome."""
    groups = [np.asarray(event) == outcome for outcome in (0, 1)]
    if not is_categorical(values):
        return any(_mean_and_sd(values, rows, people) == HIDDEN for rows in groups)
    levels = values.dropna().unique()
    return any(_is_small(values.isin([level]).to_numpy(), groups, people) for level in levels)


def group_difference(values: pd.Series, event: ArrayLike) -> float:
    """The p-value of Pearson's chi-square test for categories, or of Student's t test."""
    has_event = np.asarray(event, bool)
    if is_categorical(values):
        counts = pd.crosstab(values, has_event)
        return float(stats.chi2_contingency(counts, correction=False).pvalue)
    return float(stats.ttest_ind(values[has_event].dropna(), values[~has_event].dropna()).pvalue)


def _numbers(
    values: pd.Series, groups: list[NDArray], people: ArrayLike | None
) -> Iterator[tuple[str, list[str]]]:
    yield "", [_mean_and_sd(values, rows, people) for rows in groups]
    if (gaps := values.isna().to_numpy()).any():
        is_small = _is_small(gaps, groups, people) or _is_small(~gaps, groups, people)
        yield "missing", [HIDDEN if is_small else _share(gaps, rows) for rows in groups]


def _levels(
    values: pd.Series, groups: list[NDArray], people: ArrayLike | None
) -> Iterator[tuple[str, list[str]]]:
    common = common_labels(values, people)
    named = [level for level in values.dropna().drop_duplicates().sort_values() if level in common]
    members = {f"{v:g}" if isinstance(v, float) else str(v): values.isin([v]) for v in named}
    for label, rows in (
        ("other", values.notna() & ~values.isin(named)),
        ("missing", values.isna()),
    ):
        if rows.any():
            members[label] = rows | members.get(label, False)

    def together(labels: list[str]) -> NDArray:
        return np.any([members[label] for label in labels], axis=0)

    largest_first = sorted(members, key=lambda label: -members[label].sum())
    pooled = to_pool(largest_first, lambda labels: _is_small(together(labels), groups, people))
    if len(pooled) == len(members) > 1:
        yield "", [HIDDEN] * len(groups)
        return
    for labels in [*([label] for label in members if label not in pooled), pooled]:
        if labels:
            yield " or ".join(labels), [_share(together(labels), rows) for rows in groups]


def _is_small(members: NDArray, groups: list[NDArray], people: ArrayLike | None) -> bool:
    return any(is_few(headcount(members & rows, people)) for rows in groups)


def _share(members: NDArray, rows: NDArray) -> str:
    return f"{members[rows].sum():,} ({members[rows].mean():.1%})"


def _mean_and_sd(values: pd.Series, rows: NDArray, people: ArrayLike | None) -> str:
    part = values[rows].astype(float).replace([np.inf, -np.inf], np.nan)
    if rests_on_few(part.to_frame(), None if people is None else np.asarray(people)[rows]).item():
        return HIDDEN
    digits = max(1, 1 - int(np.floor(np.log10(part.std()))))
    return f"{decimal(part.mean(), digits=digits)} ({decimal(part.std(), digits=digits)})"
