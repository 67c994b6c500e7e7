"""A report as a Word document, in the order in which journals take a manuscript."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from io import BytesIO

import docx
from docx.document import Document
from docx.oxml import OxmlElement
from docx.shared import Cm, Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph
from markdown_it import MarkdownIt

from markerbook.report.exhibits import Grid, Picture

TEXT_CM = 17
HEADINGS = {"Title": 18, "Heading 1": 14, "Caption": 10}
_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def manuscript_docx(
    title: str,
    prose: Mapping[str, Sequence[str]],
    exhibits: Sequence[Grid | Picture],
    checklist: Grid,
    shorten: Callable[[str], str] = str,
) -> bytes:
    """``prose`` holds each section's Markdown. All text goes through ``shorten``."""
    writer = _Writer(shorten)
    document = writer.document
    document.core_properties.title = writer.clean(title)[:255]
    document.add_heading(writer.clean(title), 0)
    for section, texts in prose.items():
        document.add_heading(section)
        for text in filter(str.strip, texts):
            writer.prose(text)
    document.add_heading("Tables").paragraph_format.page_break_before = True
    for number, grid in enumerate((each for each in exhibits if isinstance(each, Grid)), 1):
        writer.table(grid, f"**Table {number}.** ")
    document.add_heading("Figures").paragraph_format.page_break_before = True
    for number, picture in enumerate((each for each in exhibits if isinstance(each, Picture)), 1):
        writer.figure(picture, f"**Figure {number}.** ")
    document.add_heading("TRIPOD+AI checklist").paragraph_format.page_break_before = True
    writer.table(checklist, "")
    document.save(file := BytesIO())
    return file.getvalue()


class _Writer:
    def __init__(self, shorten: Callable[[str], str]) -> None:
        self.document, self._shorten = _blank_a4(), shorten

    def clean(self, text: str) -> str:
        return _NOT_XML.sub("\ufffd", self._shorten(text))

    def prose(self, markdown: str, style: str | None = None) -> Paragraph:
        """Paragraphs and lists, with their bold, italics and code. Returns the last paragraph."""
        depth = 0
        for block in _MARKDOWN.parse(markdown):
            depth += block.nesting * block.type.startswith("list_item")
            if block.type != "inline":
                continue
            paragraph = self.document.add_paragraph(style="List Bullet" if depth else style)
            within = {"strong": 0, "em": 0}
            for token in block.children or []:
                within[token.tag] = within.get(token.tag, 0) + token.nesting
                text = " " if token.type.endswith("break") else token.content
                run = paragraph.add_run(self.clean(text))
                run.bold, run.italic = bool(within["strong"]) or None, bool(within["em"]) or None
                run.font.name = "Courier New" if token.type == "code_inline" else None
        return paragraph

    def table(self, grid: Grid, label: str) -> None:
        self.prose(label + grid.caption, "Caption").paragraph_format.keep_with_next = True
        table = self.document.add_table(len(grid.rows), len(grid.rows[0]), "Table Grid")
        widths = _widths(grid.rows)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        # By its id, as python-docx searches all styles each time that it is given a name.
        style = self.document.styles["Table Text"].style_id
        for place, (row, texts) in enumerate(zip(table.rows, grid.rows, strict=True)):
            for rule in ["w:cantSplit"] + ["w:tblHeader"] * (place == 0):
                row._tr.get_or_add_trPr().append(OxmlElement(rule))
            for cell, text, width in zip(row.cells, texts, widths, strict=True):
                cell.width, paragraph = width, cell.paragraphs[0]
                paragraph._p.style = style
                paragraph.add_run(self.clean(text)).bold = place == 0 or None
        self.document.add_paragraph()

    def figure(self, picture: Picture, label: str) -> None:
        width = min(Inches(picture.inches), Cm(TEXT_CM))
        self.document.add_picture(BytesIO(picture.images["png"]), width=width)
        self.document.paragraphs[-1].paragraph_format.keep_with_next = True
        self.prose(label + picture.caption, "Caption")


def _widths(rows: list[list[str]]) -> list[Cm]:
    """Each column has room for its longest word; wordy ones share what is left."""
    needs = []
    for head, *cells in zip(*rows, strict=True):
        word = max(map(len, " ".join([head, *cells]).split()), default=0)
        longest = max(map(len, cells), default=0)
        needs.append(3 + max(min(word, 16), min(longest, 26) + max(longest - 26, 0) ** 0.7))
    return [Cm(TEXT_CM * need / sum(needs)) for need in needs]


def _blank_a4() -> Document:
    document = docx.Document()
    page, about = document.sections[0], document.core_properties
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm((21 - TEXT_CM) / 2)
    about.author = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    for name, points in HEADINGS.items():
        font = document.styles[name].font
        font.size, font.color.rgb, font.bold = Pt(points), RGBColor(0, 0, 0), name != "Caption"
    cells = document.styles.add_style("Table Text", document.styles["Normal"].type)
    cells.font.size = Pt(8.5)
    cells.paragraph_format.space_before = cells.paragraph_format.space_after = Pt(1.5)
    cells.paragraph_format.line_spacing = 1
    return document
