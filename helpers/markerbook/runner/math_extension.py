"""A Sphinx extension that writes equations as MathML with its font, so that pages need no CDN."""

from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from markerbook.files import write_text
from markerbook.report.text import math_to_html
from markerbook.runner.math_font import font_face

FONT_SHEET = "math_font.css"


def _visit(translator: Any, node: nodes.Element) -> None:
    translator.body.append(math_to_html(node.astext(), isinstance(node, nodes.math_block)))
    raise nodes.SkipNode


def _write_font(app: Sphinx, _: Exception | None) -> None:
    pages = "".join(path.read_text("utf-8") for path in Path(app.outdir).rglob("*.html"))
    write_text(Path(app.outdir, "_static", FONT_SHEET), font_face(pages))


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_html_math_renderer("mathml", (_visit, None), (_visit, None))
    app.add_css_file(FONT_SHEET)
    app.connect("build-finished", _write_font)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
