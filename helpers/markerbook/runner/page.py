"""Turning an executed notebook into a page to read."""

import re
from copy import deepcopy
from html import escape
from typing import Any

from nbconvert import TemplateExporter
from nbconvert.filters import Highlight2HTML
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from pygments.formatters import HtmlFormatter

from markerbook.locations import PACKAGE, shipped_sources
from markerbook.report.results import DOWNLOAD_MIME, ON_TOP, REPORT_ONLY, TITLE
from markerbook.report.text import literal, markdown_to_html
from markerbook.runner.math_font import font_face

# Cells with these tags are folded away behind these words.
FOLDS = {
    "parameters": "Show the parameters",
    "findings": "Show code",
}
# A cell with this tag, such as a tutorial's introduction, is left out of a run's own report.
BOOK_ONLY = "book-only"
SHOWN = ("text/html", "text/markdown", "image/png", "text/plain")
TEMPLATE = """{% extends "display_priority.j2" %}
{% block markdowncell %}{{ cell.source | prose }}{% endblock %}
{% block rawcell %}{{ cell.source | prose }}{% endblock %}
{% block input %}{% if "remove-input" not in cell.metadata.tags -%}
<details><summary>Code</summary>{{ cell.source | highlight }}</details>{% endif %}{% endblock %}
{% block stream %}<pre>{{ output.text | e }}</pre>{% endblock %}
{% block execute_result %}{% block data_priority scoped %}{{ super() }}{% endblock %}{% endblock %}
{% block data_html %}{{ output.data["text/html"] }}{% endblock %}
{% block data_markdown %}{{ output.data["text/markdown"] | prose }}{% endblock %}
{% block data_png %}<img alt="A figure" src="data:image/png;base64,{{ output.data["image/png"] }}">
{% endblock %}
{% block data_text %}<pre>{{ output.data["text/plain"] | e }}</pre>{% endblock %}"""


def attachments(executed: NotebookNode, mime: str) -> list[Any]:
    """What the notebook's outputs carry under one media type."""
    outputs = (output for cell in executed.cells for output in cell.get("outputs", []))
    return [output.data[mime] for output in outputs if mime in output.get("data", {})]


def tidied(executed: NotebookNode) -> NotebookNode:
    """A copy to pass on: without warnings, progress, attached files or papermill's notes."""
    tidy = deepcopy(executed)
    tidy.metadata.pop("papermill", None)
    for cell in tidy.cells:
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            for output in cell.outputs:
                output.get("data", {}).pop(DOWNLOAD_MIME, None)
    return tidy


def as_page(executed: NotebookNode, *, in_book: bool = False) -> NotebookNode:
    """A copy with the findings under the title, and without attachments.

    Only outputs move, so the copy can still be run from top to bottom.
    """
    page = deepcopy(executed)
    cells, on_top = [], []
    for cell in page.cells:
        if not in_book and BOOK_ONLY in cell.metadata.get("tags", []):
            continue
        cell.metadata = _folded(cell.metadata.get("tags", []))
        cells.append(cell)
        if cell.cell_type != "code":
            continue
        stopped = any(output.get("ename") == "SystemExit" for output in cell.outputs)
        shown = [output for output in map(_readable, cell.outputs) if output]
        shown = [out for out in shown if not (in_book and out.get("metadata", {}).get(REPORT_ONLY))]
        on_top += [output for output in shown if output.get("metadata", {}).get(ON_TOP)]
        cell.outputs = [output for output in shown if output not in on_top]
        if stopped:
            break
    if on_top:
        on_top.sort(key=lambda output: REPORT_ONLY not in output.metadata)
        summary = new_code_cell(
            "# The findings, from the end of this notebook.", id="findings", outputs=on_top
        )
        summary.metadata.tags = ["remove-input"]
        cells.insert(1 + sum(BOOK_ONLY in cell.metadata.tags for cell in cells[1:2]), summary)
    page.cells = cells
    return page


def page_html(page: NotebookNode) -> str:
    """One self-contained file: no script, and nothing to load. Code is folded away."""
    title = page.cells[0].source.partition("\n")[0].lstrip("# ") if page.cells else ""
    for output in (output for cell in page.cells[1:2] for output in cell.get("outputs", [])):
        if TITLE in output.get("metadata", {}):
            title = output.metadata[TITLE]
            page.cells[0].source = f"# {literal(title)}"
    filters = {"prose": markdown_to_html, "highlight": Highlight2HTML("python")}
    filters["filter_data_type"] = lambda data: [mime for mime in SHOWN if mime in data][:1]
    exporter = TemplateExporter(template_name="base", raw_template=TEMPLATE, filters=filters)
    body, _ = exporter.from_notebook_node(page)
    # Neighbouring cells share one fold; links to other pages of the book lead nowhere from here.
    body = re.sub(r"</details>\s*<details><summary>Code</summary>", "", body)
    body = re.sub(r'<a href="[\w./-]+\.(?:ipynb|md)(?:#[\w-]*)?">(.*?)</a>', r"\1", body)
    return document_html(title, body)


def document_html(title: str, body: str) -> str:
    static = shipped_sources() / "book/_static"
    sheets = static / "markerbook.css", PACKAGE / "runner/standalone.css", static / "print.css"
    styles = [sheet.read_text("utf-8") for sheet in sheets] + [font_face(body)]
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{''.join(styles)}"
        f"{HtmlFormatter().get_style_defs('.highlight')}</style></head>"
        f"<body><main>{body}</main></body></html>\n"
    )


def _folded(tags: list[str]) -> dict[str, object]:
    prompt = next((FOLDS[tag] for tag in tags if tag in FOLDS), None)
    if prompt is None or "remove-input" in tags:
        return {"tags": tags}
    return {"tags": sorted({*tags, "hide-input"}), "mystnb": {"code_prompt_show": prompt}}


def _readable(output: NotebookNode) -> NotebookNode | None:
    if output.output_type == "error":
        return None
    if output.output_type == "stream":
        return output
    output.data = {
        mime: content
        for mime, content in output.data.items()
        if content and "markerbook" not in mime
    }
    return output if output.data else None
