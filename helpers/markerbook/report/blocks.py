"""The HTML of a page's figures, tables, banners and downloads. It needs no script or other file."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import replace
from html import escape
from io import BytesIO
from typing import TYPE_CHECKING, Any

import pandas as pd

from markerbook.datasets.provenance import Provenance
from markerbook.report.ledger import KINDS, Row, tally
from markerbook.report.style import VERMILION
from markerbook.report.text import literal, markdown_to_html, number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DOTS_PER_INCH = 160
LONG_LEDGER = 20
_LEDGER_HEAD = "<th>Claim</th><th>Published</th><th>Recomputed</th><th>Verdict</th>"


def figure_html(figure: "Figure", caption: str, alt: str, stamp: str) -> str:
    """A figure with its caption. The ``stamp`` is drawn into the image, to stay with any copy."""
    import matplotlib.pyplot as plt

    if stamp:
        figure.text(1, 1, stamp, ha="right", va="bottom", color=VERMILION, weight="bold")
    _keep_dollars_literal(figure)
    image = BytesIO()
    figure.savefig(image, format="png", dpi=DOTS_PER_INCH, bbox_inches="tight")
    plt.close(figure)
    return (
        # The style sheet enlarges the image while the box is ticked, so no script is needed.
        '<figure class="mb-figure"><label class="mb-zoom"><input type="checkbox" hidden>'
        f'<span class="mb-scroll"><img alt="{escape(alt)}" '
        f'width="{figure.get_figwidth() * 100:.0f}" '
        f'src="data:image/png;base64,{b64encode(image.getvalue()).decode()}"></span></label>'
        f"<figcaption>{markdown_to_html(caption, inline=True)}</figcaption></figure>"
    )


def table_html(
    table: pd.DataFrame, caption: str, formats: Mapping[Any, str], index: bool | None = None
) -> str:
    """A table with its caption. An index that only numbers the rows is left out."""
    if index is None:
        index = any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
    if index:
        names = [name or " " * (level + 1) for level, name in enumerate(table.index.names)]
        table = table.reset_index(names=names, allow_duplicates=True)
    columns = [
        (_heading(name), _kind_of(values), [_cell(value, formats.get(name)) for value in values])
        for name, values in table.items()
    ]
    head = "".join(f'<th class="{kind}">{heading}</th>' for heading, kind, _ in columns)
    cells = ([f'<td class="{kind}">{text}</td>' for text in texts] for _, kind, texts in columns)
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True))
    return _captioned(head, body, caption)


def ledger_html(rows: Iterable[Row], caption: str, *, with_study: bool = False) -> str:
    """Ledger rows, with each note under its claim so that the table fits the page."""
    body = []
    for row in rows:
        role = "headline" * row.headline if row.primary else "another reading, not tallied"
        place = " · ".join(filter(None, [row.study * with_study, row.where, row.variant, role]))
        data = {"study": row.study, "verdict": row.verdict, "kind": KINDS[row.kind]}
        data["reading"] = "primary" if row.primary else "other"
        body.append(_ledger_row(row, [place, row.note], row.data, data))
    return _captioned(_LEDGER_HEAD, "".join(body), caption, "mb-ledger")


def headlines_html(studies: Mapping[str, list[Row]], caption: str) -> str:
    """Rows without their notes, under each study's title. Only the paper's data gives a value."""
    body = []
    for title, rows in studies.items():
        body.append(f'<tr><th colspan="4" scope="rowgroup">{escape(title)}</th></tr>' * bool(rows))
        for row in rows:
            blank = replace(row, recomputed=None, low=None, high=None)
            body.append(_ledger_row(row if row.data == "original" else blank, [], "", {}))
    return _captioned(_LEDGER_HEAD, "".join(body), caption, "mb-ledger")


def page_ledger_html(rows: list[Row]) -> str:
    """A page's own rows under their tally; a long list starts folded."""
    caption = "The published results on this page. Small print gives the central 95% of reruns."
    return (
        f'<details class="mb-fold"{" open" if len(rows) <= LONG_LEDGER else ""}>'
        f"<summary>{tally(rows)}</summary>{ledger_html(rows, caption)}</details>"
    )


def box_html(kind: str, title: str, markdown: str) -> str:
    return (
        f'<div class="mb-box mb-{kind}"><p class="mb-box-title"><b>{escape(title)}</b></p>'
        f"{markdown_to_html(markdown)}</div>"
    )


def data_markdown(data: Provenance) -> str:
    return f"**{data.kind.capitalize()} data.** {literal(data.description)}"


def kept_apart_html(name: str, place: str) -> str:
    return (
        f'<p class="mb-download">The rows for each person are in <code>{escape(name)}</code>, '
        f"in {place}. This report holds none of them.</p>"
    )


def download_html(name: str, content: bytes) -> str:
    return (
        f'<p class="mb-download"><a download="{escape(name)}" '
        f'href="data:application/octet-stream;base64,{b64encode(content).decode()}">'
        f"Download {escape(name)}</a> ({max(len(content) / 1000, 1):,.0f} kB)</p>"
    )


def _keep_dollars_literal(figure: "Figure") -> None:
    """A user's name with two dollar signs is not a formula; a log axis's own labels are."""
    from matplotlib.text import Text

    ticks = [t for axes in figure.axes for t in (*axes.get_xticklabels(), *axes.get_yticklabels())]
    for text in (*ticks, *figure.findobj(Text)):
        if "$" in text.get_text() and "mathdefault" not in text.get_text():
            text.set_parse_math(False)


def _ledger_row(row: Row, notes: list[str], data: str, filters: Mapping[str, str]) -> str:
    def small(*texts: str) -> str:
        return "".join(f"<br><small>{escape(text)}</small>" for text in texts if text)

    claim = escape(row.claim)
    claim = f'<a href="{escape(row.page)}">{claim}</a>' if row.page else claim
    reruns = "" if row.low == row.high else f"{number(row.low)} to {number(row.high)}"
    attributes = "".join(f' data-{name}="{escape(value)}"' for name, value in filters.items())
    return (
        f'<tr{attributes}><td class="mb-words">{claim}{small(*notes)}</td>'
        f"<td>{escape(row.published)}</td><td>{_recomputed(row.recomputed)}{small(reruns)}</td>"
        f'<td><span class="mb-verdict mb-{row.verdict.replace(" ", "-")}">{row.verdict}</span>'
        f"{small(data)}</td></tr>"
    )


def _captioned(head: str, body: str, caption: str, kind: str = "") -> str:
    return (
        f'<figure class="mb-table {kind} mathjax_ignore">'
        f"<figcaption>{markdown_to_html(caption, inline=True)}</figcaption>"
        f'<div class="mb-scroll" tabindex="0"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div></figure>"
    )


def _heading(name: Any) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return "<br>".join(escape(str(part)) for part in parts if str(part).strip())


def _kind_of(values: pd.Series) -> str:
    if pd.api.types.is_numeric_dtype(values.infer_objects()):
        return "mb-number"
    return "mb-words" if any(len(str(value)) > 26 for value in values) else "mb-label"


def _cell(value: Any, template: str | None) -> str:
    if value is None or value is pd.NA or (isinstance(value, float) and value != value):
        return ""
    return escape(
        template.format(value) if template and not isinstance(value, str) else number(value)
    )


def _recomputed(value: float | str | None) -> str:
    # One digit more than papers print, so that a reader can check the rounding.
    precise = isinstance(value, float) and not value.is_integer() and abs(value) < 1000
    return _cell(value, "{:#.4g}" if precise else None)
