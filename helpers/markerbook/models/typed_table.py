"""The rows of a published model's table: each term's text, and its coefficient."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from markerbook.errors import InputError, some_of
from markerbook.models.typed_terms import NUMBER, number_of
from markerbook.tables.features import label_key
from markerbook.tables.reader import TableFile

MOST_ROWS = 50_000
_HEADINGS = {
    "term": r"(term|variable|predictor|feature|(bio)?marker|covariate|parameter|characteristic"
    r"|(risk )?factor|name)s?( name)?",
    "level": r"(level|categor(y|ie))s?",
    "coefficient": r"(regression |beta |β )?(coef\w*|betas?|β|b)( estimate)?|weights?|points"
    r"|(log|ln) ?(or|hr|odds|(odds|hazard) ratio|hazard)",
    "estimate": r"(parameter )?estimates?|value|effect",
    "odds ratio": r"(adjusted |a)?(or|odds ratios?)",
    "hazard ratio": r"(adjusted |a|s|cs|subdistribution )?(hr|haz(ard)? ratios?)",
    "ratio": r"exp ?(coef|b|beta|β|est\w*)",
    "centre": r"cent(re|er)(e?d (at|on))?",
    "scale": r"scale|per",
    "form": r"units?( of \w+)?|transform\w*|increments?|contrast|comparison",
    "descriptive": r"mean|sd|standard deviation",
}
_EFFECTS = ("coefficient", "odds ratio", "hazard ratio", "ratio", "estimate")
_ZERO = r"(1([.,]0*)? |0 )?\(?(ref(erence|erent)?\.?( .*)?|base(line)?|omitted)\)?|[-.]+"
_OF_ALL_TERMS = re.compile(
    r"\bper[ -]((one|1)[ -]?)?(sd|standard|iqr|interquartile|doubling|log|[2-9]|1\d)"
    r"|standardi[sz]ed|\bz.?scor|log ?(2|10)\b|log.?transform|\((log|ln)\)",
    re.IGNORECASE,
)
_VALUE = rf"({NUMBER}) ?(%?)[*†‡]*(?: ?[(\[].*| ?±.*)?"


@dataclass(frozen=True)
class Row:
    """``value`` is as typed, or None if there is none. A reference level ``is_zero``."""

    line: int
    term: str
    level: str
    forms: list[str]
    value: float | None
    is_ratio: bool
    is_zero: bool
    centre: float
    scale: float

    @property
    def coefficient(self) -> float:
        if self.value is None:
            return 0.0
        if self.is_ratio and self.value <= 0:
            raise InputError(f"A ratio must lie above 0, and this is {self.value:g}.")
        return math.log(self.value) if self.is_ratio else self.value


def read_rows(path: Path) -> tuple[list[Row], dict[str, str]]:
    """The rows below the header, and the heading of each kind of column that is used."""
    grid, lines = TableFile(path).text()
    if grid.size > 10 * MOST_ROWS:
        raise InputError(f"{path} is too large for a table of terms: is it the data?")
    texts = [[re.sub("[−–—‐‑]", "-", " ".join(cell.split())) for cell in row] for row in grid]
    start, place = _header(texts, path)
    headings = {kind: texts[start][at] for kind, at in place.items()}
    effects = [kind for kind in _EFFECTS if kind in place]
    forms = [at for at, heading in enumerate(texts[start]) if _kind(heading) == "form"]
    notes = [" ".join(cells) for cells in texts[:start]]
    notes += [headings[kind] for kind in ("term", *effects)]
    rows, term = [], ""
    for line, cells in zip(lines[start + 1 :], texts[start + 1 :], strict=True):
        cell = dict.fromkeys(_HEADINGS, "") | {kind: cells[at] for kind, at in place.items()}
        kind = next((kind for kind in effects if cell[kind]), effects[0])
        is_zero = re.fullmatch(_ZERO, cell[kind], re.IGNORECASE) is not None
        term = cell["term"] or (term if cell["level"] else "")
        notes += [] if cell[kind] else [" ".join(cells)]
        if (term or cell[kind]) and cells != texts[start] and not term.startswith("#"):
            where = f"{path}, line {line}"
            value = None if is_zero else _number(cell[kind], where)
            centre, scale = (_number(cell[part].rstrip("-"), where) for part in ("centre", "scale"))
            rows.append(
                Row(
                    int(line), term, cell["level"], [cells[at] for at in forms if cells[at]], value,
                    kind.endswith("ratio"), is_zero, centre or 0.0, 1.0 if scale is None else scale,
                )
            )  # fmt: skip
    _check_notes(notes, path)
    return rows, headings


def _check_notes(notes: list[str], path: Path) -> None:
    """A title, heading or footnote such as "per SD" does not say to which terms it applies."""
    for note in notes:
        if _OF_ALL_TERMS.search(note) and not note.startswith("#"):
            raise InputError(
                f"{path} says '{note.strip()}'. Write that scale into each term that it applies "
                "to, as in log2(x) or (x - 5.2) / 1.3, and delete those words."
            )


def _header(texts: list[list[str]], path: Path) -> tuple[int, dict[str, int]]:
    """The first row that names a column of effects, and where each kind of column is."""
    headers = (
        (start, cells, kinds)
        for start, cells in enumerate(texts)
        if set(kinds := list(map(_kind, cells))) & set(_EFFECTS)
        if kinds[0] not in _EFFECTS or "term" in kinds
        if not any(re.fullmatch(NUMBER, cell) for cell in cells)
    )
    start, cells, kinds = next(headers, (0, [], []))
    if not kinds:
        raise InputError(
            f"{path} is neither a saved model (.json) nor a table of terms. Such a table has a row "
            "for each term, under the headings 'term' and one of 'coefficient', 'odds ratio' and "
            "'hazard ratio'."
        )
    for kind in (*_EFFECTS, "term"):
        if len(same := [c for c, k in zip(cells, kinds, strict=True) if k == kind]) > 1:
            raise InputError(f"{path} has several columns of one kind: {some_of(same)}. Keep one.")
    if "descriptive" in kinds:
        raise InputError(
            f"{path} has the column '{cells[kinds.index('descriptive')]}'. If the model subtracts "
            "a mean and divides by an SD, call those columns 'centre' and 'scale'. If they only "
            "describe the original study, delete them."
        )
    place = {kind: kinds.index(kind) for kind in kinds if kind}
    if "term" not in place:
        below = texts[start + 1 :]
        worded = (
            at
            for at, kind in enumerate(kinds)
            if not kind and any(re.search(r"[^\W\d]", row[at]) for row in below)
        )
        place["term"] = next(worded, 0)
    return start, place


def _kind(heading: str) -> str:
    """A heading such as "OR (95% CI)" or "Coefficient (SE)" counts without its second part."""
    key = re.sub(
        r"[ ,(\[]+(95 ?%|s\.?e\b|ci\b|β\)|beta\)|b\)|[oh]r\)|log).*", "", label_key(heading)
    )
    key = " ".join(re.findall(r"[^\W_]+", key))
    return next((kind for kind, pattern in _HEADINGS.items() if re.fullmatch(pattern, key)), "")


def _number(cell: str, where: str) -> float | None:
    if not cell:
        return None
    found = re.fullmatch(_VALUE, re.sub(r"^'|(?<=^-) ", "", cell).replace("·", "."), re.IGNORECASE)
    if not found or not math.isfinite(value := number_of(found[1])):
        raise InputError(f"{where}: '{cell}' is not a number.")
    return value / 100 if found[2] else value
