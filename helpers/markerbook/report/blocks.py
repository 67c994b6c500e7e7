"""The HTML of a page's figures, tables, banners and downloads. It needs no script or other file."""

from base64 import b64encode
from collections.abc import Mapping
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from markerbook.datasets.provenance import Provenance
from markerbook.report.exhibits import Picture, heading, rendered
from markerbook.report.text import literal, markdown_to_html, number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A link carries its whole file inside the page.
MOST_BYTES_LINKED = 5_000_000


def figure_html(figure: "Figure", caption: str, alt: str, stamp: str) -> str:
    return picture_html(Picture("", caption, figure.get_figwidth(), rendered(figure, stamp)), alt)


def picture_html(picture: Picture, alt: str = "") -> str:
    """A figure with its caption, in whichever of the browser's formats is smaller."""
    types = {"png": "png", "svg": "svg+xml"}
    kind = min(sorted(types.keys() & picture.images), key=lambda each: len(picture.images[each]))
    source = f"data:image/{types[kind]};base64,{b64encode(picture.images[kind]).decode()}"
    alt = alt or picture.caption.replace("\\", "").replace("*", "")
    return (
        # The style sheet enlarges the image while the box is ticked, so no script is needed.
        '<figure class="mb-figure"><label class="mb-zoom"><input type="checkbox" hidden>'
        f'<span class="mb-scroll"><img alt="{escape(alt)}" width="{picture.inches * 100:.0f}" '
        f'src="{source}"></span></label>'
        f"<figcaption>{markdown_to_html(picture.caption, inline=True)}</figcaption></figure>"
    )


def flattened(table: pd.DataFrame, index: bool | None = None) -> pd.DataFrame:
    """The table with its index as columns. An index that only numbers the rows is left out."""
    if index is None:
        index = any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
    names = [name or " " * (level + 1) for level, name in enumerate(table.index.names)]
    return table.reset_index(names=names, allow_duplicates=True) if index else table


def as_text(table: pd.DataFrame, formats: Mapping[Any, str]) -> list[list[str]]:
    """The headings and then each row of a flat table, as they are shown."""
    columns = [
        [heading(name, "\n"), *(cell_text(value, formats.get(name)) for value in values)]
        for name, values in table.items()
    ]
    return [list(row) for row in zip(*columns, strict=True)]


def table_html(
    table: pd.DataFrame, caption: str, formats: Mapping[Any, str], index: bool | None = None
) -> str:
    """A table with its caption."""
    table = flattened(table, index)
    kinds = [_kind_of(values) for _, values in table.items()]

    def line(tag: str, texts: list[str]) -> str:
        cells = zip(kinds, map(escape, texts), strict=True)
        return "".join(f'<{tag} class="{kind}">{text}</{tag}>' for kind, text in cells)

    headings, *rows = as_text(table, formats) or [[]]
    head = line("th", headings).replace("\n", "<br>")
    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows)
    return captioned(head, body, caption)


def box_html(kind: str, title: str, markdown: str) -> str:
    return (
        f'<div class="mb-box mb-{kind}"><p class="mb-box-title"><b>{escape(title)}</b></p>'
        f"{markdown_to_html(markdown)}</div>"
    )


def data_markdown(data: Provenance) -> str:
    return f"**{data.label}.** {literal(data.description)}"


def kept_apart_html(name: str) -> str:
    return (
        f'<p class="mb-download">The rows for each person are in <code>{escape(name)}</code>, '
        "in the run's folder. This report holds none of them.</p>"
    )


def download_html(name: str, content: bytes) -> str:
    if len(content) > MOST_BYTES_LINKED:
        return f'<p class="mb-download"><code>{escape(name)}</code> is in the run\'s folder.</p>'
    return (
        f'<p class="mb-download"><a download="{escape(name)}" '
        f'href="data:application/octet-stream;base64,{b64encode(content).decode()}">'
        f"Download {escape(name)}</a> ({max(len(content) / 1000, 1):,.0f} kB)</p>"
    )


def captioned(head: str, body: str, caption: str, kind: str = "") -> str:
    return (
        f'<figure class="mb-table {kind} mathjax_ignore">'
        f"<figcaption>{markdown_to_html(caption, inline=True)}</figcaption>"
        f'<div class="mb-scroll" tabindex="0"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div></figure>"
    )


def _kind_of(values: pd.Series) -> str:
    if pd.api.types.is_numeric_dtype(values.infer_objects()):
        return "mb-number"
    return "mb-words" if any(len(str(value)) > 26 for value in values) else "mb-label"


def cell_text(value: Any, template: str | None) -> str:
    if value is None or value is pd.NA or (isinstance(value, float) and value != value):
        return ""
    return template.format(value) if template and not isinstance(value, str) else number(value)
