"""Prose and numbers for pages, and keeping users' text as text."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from csv import writer
from functools import cache
from io import StringIO
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from markerbook.errors import some_of as some_of

if TYPE_CHECKING:
    import pandas as pd
    from markdown_it import MarkdownIt

_NUMBER = re.compile(r"[+-]?(\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?%?")


def literal(text: object) -> str:
    """Markdown that shows ``text`` as it is. Use it for every name that came from a user."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).splitlines()))


def listing(items: Iterable[object]) -> str:
    """``a, b and c``."""
    *others, last = [str(item) for item in items] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def number(value: Any) -> str:
    """A value at reading precision: whole numbers in full, others to three significant digits."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return "" if value is None else str(value)
    real = float(value)
    if math.isnan(real):
        return ""
    if isinstance(value, Integral) or real.is_integer() or abs(real) >= 100:
        return f"{real:,.0f}"
    return f"{real:.1e}" if abs(real) < 1e-4 else f"{real:#.3g}".rstrip(".")


def math_to_html(tex: str, block: bool) -> str:
    """MathML, which browsers draw without a script or a download."""
    from latex2mathml.converter import convert

    mathml = convert(tex, display="block" if block else "inline")
    # The converter takes the plus-or-minus sign for a letter, and so leaves no space around it.
    mathml = mathml.replace("<mi>&#x000B1;</mi>", "<mo>&#x000B1;</mo>")
    return f'<div class="mb-equation">{mathml}</div>' if block else mathml


def anchor(heading: str) -> str:
    """The id that Sphinx gives to a heading's section. A run's own report uses the same."""
    from docutils.nodes import make_id

    return make_id(heading)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.anchors import anchors_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(anchors_plugin, max_level=3, slug_func=anchor)
    return parser.use(
        dollarmath_plugin, renderer=lambda tex, mode: math_to_html(tex, mode["display_mode"])
    )


def markdown_to_html(text: str, *, inline: bool = False) -> str:
    """Render Markdown with tables and maths. Raw HTML in it is shown, not obeyed."""
    return _markdown().renderInline(text) if inline else _markdown().render(text)


def spreadsheet_safe(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return value
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def csv_text(columns: Sequence[Any], rows: Iterable[Mapping[Any, Any]]) -> str:
    """CSV in which no cell is a formula; missing values are empty."""
    text = StringIO()
    sheet = writer(text, lineterminator="\n")
    sheet.writerow(map(spreadsheet_safe, columns))
    sheet.writerows([spreadsheet_safe(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def table_csv(table: "pd.DataFrame") -> str:
    """A table with its named index, to six significant digits, for ``chapter.download``."""
    flat = table.reset_index() if any(table.index.names) else table
    flat = flat.map(lambda cell: float(f"{cell:.6g}") if isinstance(cell, float) else cell)
    flat = flat.astype(object).where(flat.notna(), None)
    return csv_text(flat.columns.tolist(), flat.to_dict("records"))


def decimal(value: float, signed: bool = False, digits: int = 3) -> str:
    """A number with a real minus sign; a missing one is empty."""
    if math.isnan(value):
        return ""
    return format(value + 0.0, f"{'+' if signed else 'z'}.{digits}f").replace("-", "−")


def interval(value: Any, signed: bool = False, digits: int = 3, between: str = " to ") -> str:
    """``0.040 (0.012 to 0.068)``, from an ``Estimate`` or from (estimate, low, high)."""
    parts = (value.estimate, value.low, value.high) if hasattr(value, "estimate") else value
    centre, low, high = (decimal(part, signed, digits) for part in parts)
    return f"{centre} ({low}{between}{high})"


def p_text(p: float) -> str:
    return "" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"
