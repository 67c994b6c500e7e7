"""A figure or table as the files that a journal asks for."""

import re
from dataclasses import dataclass, field
from io import BytesIO
from itertools import chain
from typing import TYPE_CHECKING, Any

import pandas as pd

from markerbook.report.style import VERMILION
from markerbook.report.text import csv_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCREEN_DPI, PRINT_DPI = 160, 300
# Journals refuse Type 3 fonts. The salt and the missing dates make equal figures equal files.
_SETTINGS: Any = {"pdf.fonttype": 42, "svg.hashsalt": "0", "figure.constrained_layout.use": False}
_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class Picture:
    """``images`` holds the figure in each format, and ``caption`` is Markdown."""

    name: str
    caption: str
    inches: float
    images: dict[str, bytes] = field(repr=False)


@dataclass(frozen=True)
class Grid:
    """A table as it is shown: the headings and then the rows, all as text."""

    name: str
    caption: str
    rows: list[list[str]]


def file_stem(text: str) -> str:
    """The first words of a caption, fit to name a file anywhere."""
    plain = re.sub(r"\*|'s\b|(?<=fig)\.|,(?=\d)", "", text.lower())
    words = re.findall(r"[a-z0-9]+", re.split(r"[.:;,] ", plain)[0])
    return "_".join([word for word in words if word not in ("the", "a")][:6])[:60] or "untitled"


def rendered(figure: "Figure", stamp: str = "", *, for_print: bool = False) -> dict[str, bytes]:
    """A PNG and, for print, an SVG and a PDF. The ``stamp`` is drawn in, to stay with any copy."""
    import matplotlib as mpl

    if stamp:
        figure.text(1, 1, stamp, ha="right", va="bottom", color=VERMILION, weight="bold")
    _keep_dollars_literal(figure)
    # Left to itself, savefig would lay the figure out again, and draw it twice, for each format.
    if figure.axes and (engine := figure.get_layout_engine()):
        engine.execute(figure)
    images = {}
    with mpl.rc_context(_SETTINGS):
        figure.set_layout_engine(None)
        box = figure.get_tightbbox().padded(0.1)
        dpi = PRINT_DPI if for_print else SCREEN_DPI
        for kind in _UNDATED if for_print else ["png"]:
            image = BytesIO()
            figure.savefig(image, format=kind, dpi=dpi, bbox_inches=box, metadata=_UNDATED[kind])
            images[kind] = image.getvalue()
    if figure.canvas.manager:  # Only then does pyplot, which is slow to import, hold it.
        import matplotlib.pyplot as plt

        plt.close(figure)
    return images


def sheet(table: pd.DataFrame) -> str:
    """A flat table as CSV, to six significant digits. The first character tells Excel of UTF-8."""
    headings = [heading(name, " ") for name in table.columns]
    rows = (dict(enumerate(map(_sheet_cell, row))) for row in table.itertuples(index=False))
    text = csv_text(range(len(headings)), chain([dict(enumerate(headings))], rows))
    return "\ufeff" + text.partition("\n")[2]


def heading(name: object, between: str) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return between.join(str(part) for part in parts if str(part).strip())


def _sheet_cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6g}" if value == value else None
    if isinstance(value, str) and re.fullmatch(r"−[\d.]+", value):
        return value.replace("−", "-")
    return None if value is pd.NA else value


def _keep_dollars_literal(figure: "Figure") -> None:
    """A user's name with two dollar signs is not a formula; a log axis's own labels are."""
    from matplotlib.text import Text

    ticks = [t for axes in figure.axes for t in (*axes.get_xticklabels(), *axes.get_yticklabels())]
    for text in (*ticks, *figure.findobj(Text)):
        if "$" in text.get_text() and "mathdefault" not in text.get_text():
            text.set_parse_math(False)
