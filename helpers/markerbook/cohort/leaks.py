"""Signs that a column is no marker: its name, its form, and what it tells of the outcome."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betainc

from markerbook.columnwise import by_slabs, slabs_of
from markerbook.metrics.binary import column_aucs
from markerbook.metrics.ranks import column_ranks
from markerbook.tables.names import is_id_name

GIVES_AWAY = 0.98  # a single column's AUC, which few true markers reach
GAPS_GIVE_AWAY = 0.9
FOLLOWS_TIME = 0.85  # a rank correlation
BY_CHANCE = 0.001  # the most that any of a panel's columns may seem to follow the outcome by luck
MOST_CODES = 10

IDENTIFIER = "An identifier or row number"
OUTCOME_LIKE = "Named like an outcome"
TECHNICAL = "Named like a technical detail"
CLINICAL = "Named like a clinical fact"
CODES = "A few whole-number codes, not a measurement"
GIVEAWAY = "Gives the outcome away"
GAPS_GIVEAWAY = "Its gaps give the outcome away"
TIME_GIVEAWAY = "Gives the follow-up time away"

BATCH_WORDS = {"batch", "plate", "site", "centre", "center", "run", "chip", "slide", "lane"}
_WORDS = {
    OUTCOME_LIKE: {
        *("outcome", "diagnosis", "diagnosed", "dx", "status", "event", "case", "label", "class"),
        *("group", "target", "phenotype", "disease", "dementia", "psychosis", "onset", "incident"),
        *("death", "died", "dead", "survival", "censored", "censor", "followup", "fu", "tte"),
        *("time", "days", "months", "years", "converted", "converter", "conversion", "progressed"),
        *("progression", "relapse", "stage", "severity", "mmse", "moca", "cdr", "adas", "braak"),
    },
    TECHNICAL: BATCH_WORDS | {"well", "order", "visit", "date", "year", "index", "unnamed"},
    CLINICAL: {"age", "sex", "gender", "male", "female", "bmi", "education", "apoe4", "smoking"},
}
_FILLER = re.compile(r"\d.*|at|to|of|is|id|no|nr|num|number|score|total|baseline")
_NUMBERED_BATCH = re.compile(rf"({'|'.join(sorted(BATCH_WORDS))})(id|no|nr|num|number)(?![a-z])")


def words_of(name: str) -> list[str]:
    """``AgeAtOnset_2`` has age, at, onset and 2; "follow-up" is one word, and MMSE2 is mmse."""
    spaced = re.sub(r"(?<=[A-Za-z][a-z])(?=[A-Z][a-z])", " ", name).lower()
    spaced = re.sub(r"follow.up", "followup", spaced)
    spaced = _NUMBERED_BATCH.sub(r"\1 \2", spaced)  # Olink's PlateID, and CDISC's SITEID
    spaced = re.sub(r"\b(?!apoe)([a-z]{4,})(?=\d)", r"\1 ", spaced)
    return re.findall(r"[^\W_]+", spaced)


def is_batch_name(name: str) -> bool:
    words = {re.sub(r"(?<=ch)es$|s$|\d+$", "", word) for word in words_of(name)}
    return bool(words & (BATCH_WORDS | {"hospital", "clinic"})) or {"assay", "date"} <= words


def signs_by_name(
    columns: Collection[str], outcomes: Collection[str]
) -> dict[str, tuple[str, float]]:
    """What a name suggests, and the share of its words that do.

    One word inside a longer name, as in "High mobility group box 1", says nothing. Nor does a word
    that many columns share, as in "index 1", "index 2": it names a panel.
    """
    spelled = {column: words_of(column) for column in columns}
    words = {c: [w for w in spelled[c] if not _FILLER.fullmatch(w)] for c in columns}
    counts = pd.Series([word for each in words.values() for word in set(each)]).value_counts()
    common = set(counts.index[counts > max(10, len(words) / 10)])
    own = [rare for name in outcomes if (rare := set(words_of(name)) - common)]
    signs = {}
    for column, parts in words.items():
        repeated = {w for outcome in own if outcome <= set(spelled[column]) for w in outcome}
        known = _WORDS | {OUTCOME_LIKE: _WORDS[OUTCOME_LIKE] | repeated} if repeated else _WORDS
        found = [next((r for r in known if w in known[r] and w not in common), "") for w in parts]
        if is_id_name(column):
            signs[column] = IDENTIFIER, 1.0
        elif any(found):
            share = 1 - found.count("") / len(found)
            if share >= 0.5 or found[0] or found[-1]:
                signs[column] = next(reason for reason in known if reason in found), share
    return signs


def reasons_by_form(values: pd.DataFrame, columns: Sequence[str]) -> dict[str, str]:
    """Whole numbers that count rows, or that code groups unless the whole panel does."""
    distinct, n = by_slabs(_distinct_if_whole, values, columns), len(values)
    is_code = distinct <= (MOST_CODES if len(distinct) < len(columns) / 2 else 2)
    codes = distinct.index[is_code] if is_code.sum() < len(columns) / 2 else []
    unique = values[distinct.index[distinct == n]]
    steps, spacing = unique.diff().iloc[1:], np.diff(np.sort(unique, axis=0), axis=0)
    is_id = (steps > 0).all() | (steps < 0).all()
    # Measurements are not evenly spaced, and in so narrow a range some would be equal.
    is_id |= (spacing == spacing.min(axis=0)).mean(axis=0) > 0.7
    is_id |= spacing.sum(axis=0) < n**2 / 30
    return dict.fromkeys(codes, CODES) | dict.fromkeys(unique.columns[is_id], IDENTIFIER)


def _distinct_if_whole(values: pd.DataFrame) -> pd.Series:
    numbers = values.to_numpy()
    is_whole = ((numbers == np.rint(numbers)) | np.isnan(numbers)).all(axis=0)
    return values.loc[:, is_whole].nunique().astype(int)


def separation(values: pd.DataFrame, event: NDArray) -> pd.Series:
    """Each column's AUC where it has values, folded so that 1 is perfect either way."""
    known = values.notna().to_numpy()
    enough = np.minimum(known[event].sum(axis=0), known[~event].sum(axis=0)) >= 5
    auc = np.where(enough, column_aucs(event, values), 0.5)
    return pd.Series(np.maximum(auc, 1 - auc), values.columns)


def is_related(values: pd.DataFrame, event: NDArray, time: NDArray | None) -> pd.Series:
    """Whether a column goes with the outcome closely enough for a model to take it up."""
    targets = [event] if time is None else [event, time]
    chances = [_Regression(_ranks(target)).fit(column_ranks(values))[1] for target in targets]
    return pd.Series(np.min(chances, axis=0) < 0.01, values.columns)


def giveaways(
    values: pd.DataFrame,
    event: NDArray,
    time: NDArray | None,
    clinical: pd.DataFrame,
    entry: NDArray | None = None,
    strength: pd.Series | None = None,
) -> dict[str, str]:
    """The columns that tell the outcome or its time, alone or once ``clinical`` is taken out.

    Age at diagnosis is of the second kind: less the age at entry, it is the follow-up.
    ``time`` runs from any ``entry``, so that a marker may follow age without being suspected.
    ``strength`` is the columns' ``separation``, if that is known.
    """
    strength = separation(values, event) if strength is None else strength
    chance = BY_CHANCE / max(values.shape[1], 1)
    found: dict[str, str] = {}
    if entry is not None:
        clinical = clinical.assign(**{" entry": entry})
    # The time is tried in everyone, and in those with the event.
    timed = [
        (rows, _Regression(_ranks(time[rows])), _Regression(time[rows], clinical[rows]))
        for rows in (slice(None), event)
        if time is not None
    ]
    on_event, both = _Regression(event, clinical), min(event.sum(), (~event).sum()) >= 5
    for part in slabs_of(values):
        gaps, names, alone = part.isna().to_numpy(), part.columns, strength[part.columns]
        # For a column of yes and no, the AUC is a difference of two shares.
        apart = np.abs(gaps[event].mean(axis=0) - gaps[~event].mean(axis=0)) if both else 0 * alone
        found |= dict.fromkeys(names[0.5 + apart / 2 >= GAPS_GIVE_AWAY - 1e-12], GAPS_GIVEAWAY)
        if time is not None:
            is_bounded = _is_bounded_by(part, time)
            if entry is not None:
                is_bounded |= _is_bounded_by(part.sub(entry, axis=0), time)
            found |= dict.fromkeys(names[is_bounded], TIME_GIVEAWAY)
        for rows, on_ranks, on_time in timed:
            for view in (part[rows], on_time.less_given(part[rows], chance)):
                r, p, _ = on_ranks.fit(column_ranks(view))
                follows = (r >= FOLLOWS_TIME) & (p < chance)
                found |= dict.fromkeys(view.columns[follows], TIME_GIVEAWAY)
        found |= dict.fromkeys(names[alone >= GIVES_AWAY], GIVEAWAY)
        # A marker just short of the limit could cross it by luck, whatever is taken out.
        view = on_event.less_given(part.loc[:, alone < 0.95], chance)
        found |= dict.fromkeys(view.columns[separation(view, event) >= GIVES_AWAY], GIVEAWAY)
    return found


def centred_ranks(values: pd.DataFrame) -> NDArray:
    """Each column's ranks, spread over -0.5 to 0.5, with gaps at 0."""
    return np.nan_to_num(column_ranks(values) / (values.count().to_numpy() + 1) - 0.5)


def _ranks(target: NDArray) -> NDArray:
    return pd.Series(target, dtype=float).rank().to_numpy()


class _Regression:
    """Least squares of each column on ``target`` and ``given``, in the rows where it has values."""

    def __init__(self, target: NDArray, given: pd.DataFrame | None = None) -> None:
        terms = pd.DataFrame(np.column_stack([target, *([] if given is None else [given])]) * 1.0)
        terms = ((terms - terms.mean()) / terms.std()).fillna(0).assign(constant=1.0)
        self._terms = np.ascontiguousarray(terms)
        self._gram = self._terms.T @ self._terms

    def fit(self, values: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """The size of the partial correlation with the target, its P value, and the slopes."""
        terms, k, gaps = self._terms, self._terms.shape[1], np.isnan(values)
        n_known = len(values) - gaps.sum(axis=0)
        x = np.where(gaps, 0.0, values)
        x = np.where(gaps, 0.0, x - x.sum(axis=0) / np.maximum(n_known, 1))
        patchy = np.flatnonzero(gaps.any(axis=1))
        lost, rows = gaps[patchy].T.astype(float), terms[patchy]
        grams = self._gram - np.stack([lost @ (rows * rows[:, [at]]) for at in range(k)], axis=1)
        # The ridge outweighs what rounding leaves where a column has no values.
        ridge = max(1e-8, 1e-11 * len(terms)) * np.eye(k)
        inverses, moments = np.linalg.inv(grams + ridge), x.T @ terms
        coef = np.einsum("cij,cj->ci", inverses, moments)
        total = np.einsum("ij,ij->j", x, x)
        left = np.maximum(total - (coef * moments).sum(axis=1), 1e-8 * total) + 1e-300
        unexplained = left / (left + coef[:, 0] ** 2 / np.abs(inverses[:, 0, 0]))
        freedom = n_known - k
        p = np.where(freedom > 0, betainc(np.maximum(freedom, 1) / 2, 0.5, unexplained), 1.0)
        return np.sqrt(1 - unexplained), p, coef[:, 1:-1]

    def less_given(self, values: pd.DataFrame, chance: float) -> pd.DataFrame:
        """The columns that the target moves, less the part that ``given`` accounts for."""
        if self._terms.shape[1] == 2 or values.empty:
            return values.iloc[:, :0]
        _, p, slopes = self.fit(values.to_numpy(float))
        return values.loc[:, p < chance] - self._terms[:, 1:-1] @ slopes[p < chance].T


def _is_bounded_by(values: pd.DataFrame, time: NDArray) -> NDArray:
    """Never above the time or never below it, beyond any luck: the time to another endpoint."""
    found = np.zeros(values.shape[1], bool)
    for sign in (1, -1):
        numbers, limits = sign * values.to_numpy(), sign * time
        if not (within := ~(numbers > limits[:, None]).any(axis=0)).any():
            continue
        shorter = np.sort(limits).searchsorted(np.nan_to_num(numbers[:, within], nan=-np.inf))
        found[within] |= np.log1p(-shorter / len(time)).sum(axis=0) < np.log(BY_CHANCE**2)
    return found
