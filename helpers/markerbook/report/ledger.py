"""Published values, and the fixed rules that give each a verdict."""

import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import cache
from numbers import Real
from typing import Any

import yaml

from markerbook.errors import MarkerbookError, did_you_mean
from markerbook.locations import sources_root
from markerbook.report.text import anchor, counted, csv_text

VERDICTS = ("reproduced", "consistent", "differs", "not comparable")
# Tallied apart: it is far easier to match a head count, or "p < 0.05", than an AUC.
KINDS = {"result": "Results", "count": "Counts", "words": "Words and bounds"}
FITTED = "Our reading was fitted to this value, so agreement is no test."
# The id of a page's own table of rows, where a claim points if no section computes it.
OWN_LEDGER = "published-results"
_PRINTED = re.compile(r"(<=|>=|<|>|)\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)%?")
_BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Claim:
    """One published result. ``published`` is text, so that it keeps its printed precision.

    ``lacking`` says why it can never be recomputed here; ``cause`` is shown if it differs.
    The abstract makes a ``headline`` claim; a ``count`` only describes the sample or the data.
    ``section`` is the heading under which the notebook computes it.
    """

    study: str
    claim: str
    where: str
    published: str
    note: str = ""
    cause: str = ""
    lacking: str = ""
    headline: bool = False
    count: bool = False
    section: str = ""

    @property
    def kind(self) -> str:
        is_number = re.match(r"[-+−.\d]", self.published)
        return "count" if self.count else "result" if is_number else "words"


@dataclass(frozen=True)
class Published:
    """A notebook's claims, and the parameter values under which their verdicts count."""

    protocol: dict[str, Any]
    claims: dict[str, Claim]


@dataclass(frozen=True)
class Row:
    study: str
    claim: str
    variant: str
    where: str
    published: str
    recomputed: float | str | None
    low: float | None
    high: float | None
    data: str
    verdict: str
    note: str
    page: str = ""
    primary: bool = True
    headline: bool = False
    kind: str = "result"
    cause: str = ""


# The note already gives the cause.
COLUMNS = [field.name for field in fields(Row) if field.name != "cause"]


def published_for(notebook: str) -> Published:
    """The contents of ``data/published/NOTEBOOK.yml``; empty if there is no such file."""
    path = sources_root() / "data" / "published" / f"{notebook}.yml"
    entries = _parse(path.read_bytes()) if path.is_file() else {}
    study = notebook.split("/")[0]
    claims = {}
    for key, entry in entries.get("claims", {}).items():
        if not isinstance(entry["published"], str):
            raise MarkerbookError(
                f"{path}: quote the published value of {key}, to keep its digits."
            )
        marks = {mark: _listed(key, entries.get(f"{mark}s", [])) for mark in ("headline", "count")}
        sections = (
            name for name, keys in entries.get("sections", {}).items() if _listed(key, keys)
        )
        claims[key] = Claim(study, **marks | {"section": next(sections, "")} | entry)
    return Published(entries.get("protocol", {}), claims)


def printed_number(published: str) -> tuple[str, Decimal] | None:
    """The bound sign (if any) and the number in a printed value; None if it is words."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", published.strip().replace("−", "-"))
    match = _PRINTED.fullmatch(text)
    return (match[1], Decimal(match[2])) if match else None


def published_number(notebook: str, key: str) -> float:
    """A number that a paper prints, to show beside ours."""
    printed = printed_number(find_claim(notebook, key).published)
    if printed is None:
        raise MarkerbookError(f"The published value of {key} is not a number.")
    return float(printed[1])


def find_claim(notebook: str, key: str) -> Claim:
    claims = published_for(notebook).claims
    if key not in claims:
        hint = did_you_mean(key, claims)
        raise MarkerbookError(f"data/published/{notebook}.yml has no claim '{key}'.{hint}")
    return claims[key]


def agrees(published: str, value: float | str) -> bool:
    """Whether a value is the printed one to its last digit, or meets the printed bound."""
    printed = printed_number(published)
    if printed is None or isinstance(value, str):
        return str(value).casefold() == published.casefold()
    sign, target = printed
    if sign:
        return _BOUNDS[sign](value, float(target))
    half_unit = Decimal(5).scaleb(int(target.as_tuple().exponent) - 1)
    return abs(Decimal(repr(value)) - target) <= half_unit


def judge(
    claim: Claim,
    value: Any,
    *,
    data: str,
    obstacle: str = "",
    reruns: Iterable[float] | None = None,
    variant: str = "",
    note: str = "",
    cause: str = "",
) -> Row:
    """The ledger row of a recomputed value. An ``obstacle`` makes it not comparable.

    Its ``page`` is only the ``#section``, until the page's address is put before it.
    """
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, Real) and not math.isfinite(value):
        value = None
    low, high, rerun_note = _central_95(reruns)
    if obstacle or value is None:
        verdict, reason = "not comparable", obstacle or "This run gave no value."
    else:
        verdict, reason = _verdict(claim.published, value, low, high)
    cause = (cause or claim.cause) if verdict == "differs" and not reason else ""
    if verdict == "differs":
        reason = reason or cause or "The cause is unknown."
    notes = " ".join(filter(None, [reason, claim.note, note, rerun_note]))
    return Row(
        claim.study, claim.claim, variant, claim.where, claim.published,
        value, low, high, data, verdict, notes, f"#{anchor(claim.section) or OWN_LEDGER}",
        headline=claim.headline, kind=claim.kind, cause=cause,
    )  # fmt: skip


def unchecked(claim: Claim, reason: str = "") -> Row:
    """The row of a claim that was not recomputed."""
    return judge(replace(claim, section=""), None, data="", obstacle=claim.lacking or reason)


def with_primaries(rows: Sequence[Row], ranks: Sequence[Any]) -> list[Row]:
    """The rows, with one of each claim primary: the first of the lowest rank."""
    chosen: dict[tuple[str, str], int] = {}
    for place in sorted(range(len(rows)), key=ranks.__getitem__):
        chosen.setdefault((rows[place].study, rows[place].claim), place)
    return [replace(row, primary=chosen[row.study, row.claim] == n) for n, row in enumerate(rows)]


def verdict_counts(rows: Sequence[Row]) -> dict[str, dict[str, int]]:
    """For each kind of claim, its primary readings by verdict, and the differences' ``causes``.

    One omission can spoil many claims, and is one cause. An unexplained difference is its own.
    """
    table = {}
    for kind, title in KINDS.items():
        if own := [row for row in rows if row.primary and row.kind == kind]:
            counts = Counter(row.verdict for row in own)
            causes = {
                (row.study, row.cause or row.claim) for row in own if row.verdict == "differs"
            }
            table[title] = {v: counts[v] for v in VERDICTS} | {"causes": len(causes)}
    return table


def tally(rows: Sequence[Row]) -> str:
    """Such as ``Results: 12 reproduced, 3 differs (2 causes). Counts: 4 reproduced.``"""
    sentences = []
    for title, counts in verdict_counts(rows).items():
        parts = {verdict: f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict]}
        if counts["causes"] < counts["differs"]:
            parts["differs"] += f" ({counted(counts['causes'], 'cause')})"
        sentences.append(f"{title}: {', '.join(parts.values())}.")
    return " ".join(sentences)


def ledger_csv(rows: Iterable[Row], page: str = "") -> str:
    """One run's rows need the ``page`` that holds their sections."""
    return csv_text(COLUMNS, (asdict(row) | {"page": page + row.page} for row in rows))


def changed_settings(protocol: Mapping[str, Any], parameters: Mapping[str, Any]) -> list[str]:
    """The parameters that depart from the protocol."""
    return [name for name, value in protocol.items() if parameters.get(name) != value]


def _listed(key: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(key, pattern) for pattern in patterns)


@cache
def _parse(text: bytes) -> dict[str, Any]:
    return yaml.safe_load(text) or {}


def _verdict(
    published: str, value: float | str, low: float | None, high: float | None
) -> tuple[str, str]:
    """The verdict on the original data under the protocol, with a reason if the rule gives one."""
    same, printed = agrees(published, value), printed_number(published)
    if printed is None or isinstance(value, str) or low is None or high is None:
        return "reproduced" if same else "differs", ""
    sign, target = printed[0], float(printed[1])
    ends = [agrees(published, low), agrees(published, high)]
    within = all(ends) if sign else low <= target <= high
    if sign and ends[0] != ends[1]:
        return "not comparable", "Our reruns fall on both sides of the bound, so they are no test."
    if not sign and (same or within) and high - low > abs(target):
        return "not comparable", "Our reruns span more than the value itself, so they are no test."
    if same or within:
        return "reproduced" if same else "consistent", ""
    return "differs", "A near miss: the end of the range rounds to the published value." * any(ends)


def _central_95(reruns: Iterable[float] | None) -> tuple[float | None, float | None, str]:
    if reruns is None:
        return None, None, ""
    import numpy as np

    values = np.array(list(reruns), dtype=float)
    usable = values[np.isfinite(values)]
    failed = (
        f"; {len(values) - len(usable):,} more gave no value" if len(usable) < len(values) else ""
    )
    note = f"Range of {len(usable):,} reruns{failed}."
    if not len(usable):
        return None, None, note
    low, high = np.quantile(usable, [0.025, 0.975]).tolist()
    return low, high, note
