"""A model's term as people write it, such as ``(age - 70) / 10``, read against a cohort."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, replace

import pandas as pd

from markerbook.errors import InputError, did_you_mean
from markerbook.tables.cells import as_text
from markerbook.tables.features import label_key, match_columns
from markerbook.tables.names import is_unit

MOST_LEVELS = 50
NUMBER = r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?"
BASES = {"ln": math.e, "loge": math.e, "log2": 2.0, "log10": 10.0}
_LOG = r"ln|loge|log2|log10|log"
_SPREAD = r"\b(sds?|standard\w*|iqr|z[- ]?score\w*)\b|^(scale|z)\("
_VERSUS = r" ?\((?:vs?|versus|ref|reference)\b[^)]*\)|[ ,]+(?:vs?\.?|versus) [^):*×]+"
_AS_MEASURED = (
    r"-+|n/?a|none|raw|linear|identity|untransformed|continuous|binary|categorical|yes/no|0/1"
)
_FORMS = "age, sex = male, ln(x), log2(x), log10(x), (age - 70) / 10, age^2 or age * sex = male"


@dataclass(frozen=True)
class Factor:
    """1 where ``column`` is ``level``; or (the column or its ``log`` - ``centre``) / ``scale``."""

    column: str
    level: str | None = None
    log: str = ""
    centre: float = 0.0
    scale: float = 1.0

    def __str__(self) -> str:
        if self.level is not None:
            return f"{self.column} = {self.level}"
        text = f"{self.log}({self.column})" if self.log else self.column
        if self.centre:
            text = f"({text} {'-' if self.centre > 0 else '+'} {abs(self.centre):.10g})"
        return text if self.scale == 1 else f"{text} / {self.scale:.10g}"

    def moved(self, centre: float = 0.0, scale: float = 1.0) -> "Factor":
        if not scale or self.level is not None:
            raise InputError("A category cannot be centred or scaled, and no scale can be 0.")
        return replace(self, centre=self.centre + centre * self.scale, scale=self.scale * scale)


def number_of(text: str) -> float:
    """No coefficient is written with thousands, so a comma is the decimal mark."""
    return float(text.replace(",", "."))


class TermReader:
    """With ``log_is_natural``, as in a program's printout, a plain ``log`` is no cause to ask."""

    def __init__(self, frame: pd.DataFrame, log_is_natural: bool) -> None:
        self._frame, self._log_is_natural = frame, log_is_natural
        self._alike = defaultdict(list)
        for column in frame.columns:
            self._alike[_loose(column)].append(column)

    def column(self, text: str) -> str | None:
        """The column so named, whatever its letter case, spaces, stops and hyphens."""
        options = self._alike.get(_loose(text), [])
        return match_columns([text], options).get(text, options[0] if len(options) == 1 else None)

    def levels(self, column: str) -> dict[str, str]:
        """By key; none if the column has too many values to be a category."""
        labels = self._frame[column].dropna().unique()
        return {} if len(labels) > MOST_LEVELS else {label_key(x): as_text(x) for x in labels}

    def factors(self, text: str) -> list[Factor]:
        """One factor, or the two of a product."""
        if found := self._factor(text):
            return [self._checked(found)]
        square = re.fullmatch(r"(?:I\()?(.+?) ?(?:(?:\^|\*\*) ?2|²|[ _]squared)\)?", text)
        pairs = [(square[1], square[1])] if square else []
        pairs += [(text[: m.start()], text[m.end() :]) for m in re.finditer(r"[:*×#]| x ", text)]
        for pair in pairs:
            if all(parts := [self._factor(part) for part in pair]):
                return [self._checked(part) for part in parts if part]
        raise InputError(
            f"It is no column of the data.{did_you_mean(text, self._frame.columns)} A term is "
            f"written like {_FORMS}. For any other form, add a column to the data."
        )

    def _checked(self, factor: Factor) -> Factor:
        """A column that is named without a level must leave no doubt about its coding."""
        if factor.level is not None:
            return factor
        column, levels = factor.column, self.levels(factor.column)
        is_text = not any(re.fullmatch(NUMBER, key) for key in levels)
        if factor != Factor(column) or not ((levels and is_text) or set(levels) == {"1", "2"}):
            return factor
        for yes, no in (("yes", "no"), ("true", "false"), ("y", "n")):
            if set(levels) == {yes, no}:
                return Factor(column, levels[yes])
        raise InputError(
            f"The data codes it as {', '.join(sorted(levels.values())[:5])}. Say which level the "
            f"coefficient is for, as in '{column} = {max(levels.values())}'."
        )

    def _factor(self, text: str) -> Factor | None:
        if column := self.column(text := text.strip()):
            return Factor(column)
        if re.search(_SPREAD, text, re.IGNORECASE):
            raise InputError(
                "It is scaled by the spread in the original study, which these data cannot tell. "
                "Write that study's mean and SD, as in (x - 5.2) / 1.3."
            )
        return self._level(text) or self._transformed(text)

    def _transformed(self, text: str) -> Factor | None:
        def match(pattern: str) -> tuple[Factor, dict[str, str]] | None:
            found = re.fullmatch(pattern, text, re.IGNORECASE)
            inner = found and self._factor(found["x"])
            return (inner, found.groupdict()) if found and inner else None

        if found := match(r"I?\((?P<x>.+)\)"):
            return found[0]
        if found := match(r"(?P<x>.+?)[ ,(]+per (?P<step>.+?)\)?"):
            return _per(found[0], found[1]["step"].lower())
        if found := match(rf"(?P<x>.+?)[ ,(]+cent(?:e?red|ered) (?:at|on) (?P<n>{NUMBER})\D*"):
            return found[0].moved(centre=number_of(found[1]["n"]))
        if found := match(rf"(?P<x>.+?) ?(?P<sign>[-+/]) ?(?P<n>{NUMBER})"):
            sign, n = found[1]["sign"], number_of(found[1]["n"])
            return (
                found[0].moved(scale=n) if sign == "/" else found[0].moved(n * int(f"{sign}1") * -1)
            )
        if found := (
            match(rf"(?:np\.)?(?P<log>{_LOG})(?:[ _-]transformed)?(?:[ _.-]|(?=\())(?P<x>.+)")
            or match(rf"(?P<x>.+?)[ ,_(]+(?P<log>{_LOG})(?:[ -]transformed)?\)?")
        ):  # fmt: skip
            return self._logarithm(found[0], found[1]["log"].lower())
        found = match(r"(?P<x>.+?) ?[,(\[] ?(?P<unit>[^,(\[]+?)[)\]]?")
        return found[0] if found and _is_plain_unit(found[1]["unit"]) else None

    def _logarithm(self, inner: Factor, log: str) -> Factor:
        if log == "log" and not self._log_is_natural:
            raise InputError(
                f"Which logarithm is meant? Write ln({inner}), log2({inner}) or log10({inner})."
            )
        if inner.log or inner.centre or inner.scale < 0 or inner.level is not None:
            raise InputError("Add a column with these values to the data, and name it as the term.")
        log = log if log in ("log2", "log10") else "ln"
        return Factor(inner.column, log=log, centre=math.log(inner.scale, BASES[log]))

    def _level(self, text: str) -> Factor | None:
        """sex = male, sexmale, C(sex)[T.male], sex (male vs female), male sex, 2.apoe, male."""
        text = re.sub(_VERSUS, "", text, flags=re.IGNORECASE)
        text = re.sub(r"^(?:C|(?:as\.)?factor)\(([^,]+?)(?:,.*)?\)", r"\1=", text)
        readings = []
        for cut in range(1, min(len(text), 200)):
            left, right = text[:cut], text[cut:]
            if left[-1] not in " -._" and not (left[-1].isdigit() and right[0].isdigit()):
                level = re.sub(r"^[ =:_,]*(-\s*(?=[^\W\d]))?", "", right)
                level = re.sub(r"^(?:\[T\.|[(\[])([^\]]*)[)\]]$", r"\1", level)
                is_explicit = re.fullmatch(r" ?(=|\[T\.)[^:*×#]*", right) is not None
                readings += [(left, level, is_explicit)]
            if right[0] in " .":
                readings += [(right, left, False)]
        for name, level, is_explicit in readings:
            column = self.column(name)
            levels = self.levels(column) if column else {}
            if column and levels and (label_key(level) in levels or is_explicit):
                return Factor(column, levels.get(label_key(level), level.strip()))
        if re.fullmatch(NUMBER, text):
            return None
        owners = [c for c in self._frame.select_dtypes(object) if label_key(text) in self.levels(c)]
        return (
            Factor(owners[0], self.levels(owners[0])[label_key(text)]) if len(owners) == 1 else None
        )


def with_form(term: str, form: str) -> str:
    """The term with what a column of units or transformations says of it, if that is anything."""
    form = re.sub(r"^[(\[](.*)[)\]]$", r"\1", form)
    if _is_plain_unit(form) or re.fullmatch(_AS_MEASURED, form, re.IGNORECASE):
        return term
    is_step = re.match(r"\d|doubling|decade", form, re.IGNORECASE)
    return f"{term}, {'per ' * bool(is_step)}{form}"


def _is_plain_unit(text: str) -> bool:
    """Not "log mg/L", though it is shaped like a unit."""
    is_changed = re.search(
        r"(?i)log|\b(ln|per|sd|iqr|z|sq\w+|root|inv\w*|stand\w+|cent\w+)\b", text
    )
    return not is_changed and is_unit(re.sub(r"m[23²³]|points?", "m", text))


def _per(inner: Factor, step: str) -> Factor:
    found = re.fullmatch(rf"({NUMBER})?[ -]*(.*?)(?: ?(?:increase|increment|higher|older))?", step)
    size, unit = (number_of(found[1] or "1"), found[2]) if found else (1.0, step)
    log = "log2" if unit == "doubling" else f"log{size:g}" if unit == "fold" else ""
    if log in BASES and inner in (Factor(inner.column), Factor(inner.column, log=log)):
        return replace(inner, log=log)
    if unit == "decade" or not unit or _is_plain_unit(unit):
        return inner.moved(scale=size * (10 if unit == "decade" else 1))
    raise InputError(f"'per {step}' is not understood. A term is written like {_FORMS}.")


def _loose(name: str) -> str:
    return re.sub(r"[\s_.`-]+", "", label_key(name))
