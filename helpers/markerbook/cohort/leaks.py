"""Signs that a column is no marker: its name, its form, and what it tells of the outcome."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betainc

from markerbook.metrics.binary import column_aucs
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
    words = {c: [w for w in words_of(c) if not _FILLER.fullmatch(w)] for c in columns}
    counts = pd.Series([word for each in words.values() for word in set(each)]).value_counts()
    common = set(counts.index[counts > max(10, len(words) / 10)])
    own = [rare for name in outcomes if (rare := set(words_of(name)) - common)]
    signs = {}
    for column, parts in words.items():
        repeated = {w for outcome in own if outcome <= set(words_of(column)) for w in outcome}
        known = _WORDS | {OUTCOME_LIKE: _WORDS[OUTCOME_LIKE] | repeated} if repeated else _WORDS
        found = [next((r for r in known if w in known[r] and w not in common), "") for w in parts]
        if is_id_name(column):
            signs[column] = IDENTIFIER, 1.0
        elif any(found):
            share = 1 - found.count("") / len(found)
            if share >= 0.5 or found[0] or found[-1]:
                signs[column] = next(reason for reason in known if reason in found), share
    return signs


def reasons_by_form(values: pd.DataFrame) -> dict[str, str]:
    """Whole numbers that count rows, or that code groups unless the whole panel does."""
    numbers, n = values.to_numpy(), len(values)
    is_whole = ((numbers == np.rint(numbers)) | np.isnan(numbers)).all(axis=0)
    whole = values.loc[:, is_whole]
    distinct = whole.nunique()
    is_code = distinct <= (MOST_CODES if is_whole.mean() < 0.5 else 2)
    codes = whole.columns[is_code] if is_code.sum() < values.shape[1] / 2 else []
    unique = whole.loc[:, distinct == n]
    steps, spacing = unique.diff().iloc[1:], np.diff(np.sort(unique, axis=0), axis=0)
    is_id = (steps > 0).all() | (steps < 0).all()
    # Measurements are not evenly spaced, and in so narrow a range some would be equal.
    is_id |= (spacing == spacing.min(axis=0)).mean(axis=0) > 0.7
    is_id |= spacing.sum(axis=0) < n**2 / 30
    return dict.fromkeys(codes, CODES) | dict.fromkeys(unique.columns[is_id], IDENTIFIER)


def separation(values: pd.DataFrame, event: NDArray) -> pd.Series:
    """Each column's AUC where it has values, folded so that 1 is perfect either way."""
    known = values.notna().to_numpy()
    enough = np.minimum(known[event].sum(axis=0), known[~event].sum(axis=0)) >= 5
    auc = np.where(enough, column_aucs(event, values), 0.5)
    return pd.Series(np.maximum(auc, 1 - auc), values.columns)


def is_related(values: pd.DataFrame, event: NDArray, time: NDArray | None) -> pd.Series:
    """Whether a column goes with the outcome closely enough for a model to take it up."""
    targets = [event] if time is None else [event, time]
    chances = [_regression(values.rank(), _ranks(target))[1] for target in targets]
    return pd.Series(np.min(chances, axis=0) < 0.01, values.columns)


def giveaways(
    values: pd.DataFrame,
    event: NDArray,
    time: NDArray | None,
    clinical: pd.DataFrame,
    entry: NDArray | None = None,
) -> dict[str, str]:
    """The columns that tell the outcome or its time, alone or once ``clinical`` is taken out.

    Age at diagnosis is of the second kind: less the age at entry, it is the follow-up.
    ``time`` runs from any ``entry``, so that a marker may follow age without being suspected.
    """
    gaps = values.isna()
    gaps = gaps.loc[:, gaps.any()]
    found = dict.fromkeys(gaps.columns[separation(gaps, event) >= GAPS_GIVE_AWAY], GAPS_GIVEAWAY)
    chance = BY_CHANCE / max(values.shape[1], 1)
    if time is not None:
        is_bounded = _is_bounded_by(values, time)
        if entry is not None:
            is_bounded |= _is_bounded_by(values.sub(entry, axis=0), time)
            clinical = clinical.assign(**{" entry": entry})
        found |= dict.fromkeys(values.columns[is_bounded], TIME_GIVEAWAY)
        for rows in (np.ones(len(time), bool), event):
            for view in _views(values[rows], time[rows], clinical[rows], chance):
                r, p, _ = _regression(view.rank(), _ranks(time[rows]))
                follows = (r >= FOLLOWS_TIME) & (p < chance)
                found |= dict.fromkeys(view.columns[follows], TIME_GIVEAWAY)
    alone = separation(values, event)
    found |= dict.fromkeys(values.columns[alone >= GIVES_AWAY], GIVEAWAY)
    # A marker just short of the limit could cross it by luck, whatever is taken out.
    for view in _views(values.loc[:, alone < 0.95], event, clinical, chance)[1:]:
        found |= dict.fromkeys(view.columns[separation(view, event) >= GIVES_AWAY], GIVEAWAY)
    return found


def centred_ranks(values: pd.DataFrame) -> NDArray:
    """Each column's ranks, spread over -0.5 to 0.5, with gaps at 0."""
    return np.nan_to_num(values.rank().to_numpy() / (values.count().to_numpy() + 1) - 0.5)


def _ranks(target: NDArray) -> NDArray:
    return pd.Series(target, dtype=float).rank().to_numpy()


def _views(
    values: pd.DataFrame, target: NDArray, clinical: pd.DataFrame, chance: float
) -> list[pd.DataFrame]:
    """The columns as they are; and, less their clinical part, those that the target then moves."""
    if clinical.empty or values.empty:
        return [values]
    _, p, part = _regression(values, target, clinical)
    return [values, (values - part).loc[:, p < chance]]


def _regression(
    values: pd.DataFrame, target: NDArray, given: pd.DataFrame | None = None
) -> tuple[NDArray, NDArray, NDArray]:
    """Least squares of each column on ``target`` and ``given``, in the rows where it has values.

    The results are the size of the partial correlation with the target, its P value, and the part
    of each column that ``given`` accounts for.
    """
    terms = pd.DataFrame(np.column_stack([target, *([] if given is None else [given])]) * 1.0)
    terms = ((terms - terms.mean()) / terms.std()).fillna(0).assign(constant=1.0).to_numpy()
    known, k = values.notna().to_numpy(float), terms.shape[1]
    x = np.nan_to_num((values - values.mean()).to_numpy(float))
    grams = np.stack([known.T @ (terms * terms[:, [at]]) for at in range(k)], axis=1)
    inverses, moments = np.linalg.inv(grams + 1e-8 * np.eye(k)), x.T @ terms
    coef = np.einsum("cij,cj->ci", inverses, moments)
    total = (x**2).sum(axis=0)
    left = np.maximum(total - (coef * moments).sum(axis=1), 1e-8 * total) + 1e-300
    unexplained = left / (left + coef[:, 0] ** 2 / np.abs(inverses[:, 0, 0]))
    freedom = known.sum(axis=0) - k
    p = np.where(freedom > 0, betainc(np.maximum(freedom, 1) / 2, 0.5, unexplained), 1.0)
    return np.sqrt(1 - unexplained), p, terms[:, 1:-1] @ coef[:, 1:-1].T


def _is_bounded_by(values: pd.DataFrame, time: NDArray) -> NDArray:
    """Never above the time or never below it, beyond any luck: the time to another endpoint."""
    found = np.zeros(values.shape[1], bool)
    for sign in (1, -1):
        numbers, limits = sign * values.to_numpy(), sign * time
        within = ~(numbers > limits[:, None]).any(axis=0)
        shorter = np.sort(limits).searchsorted(np.nan_to_num(numbers[:, within], nan=-np.inf))
        found[within] |= np.log1p(-shorter / len(time)).sum(axis=0) < np.log(BY_CHANCE**2)
    return found
