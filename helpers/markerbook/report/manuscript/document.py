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
from markerbook.report.text import listing

TEXT_CM = 17
SHORT_TABLE = 13
HEADINGS = {"Title": 18, "Heading 1": 14, "Caption": 10}
_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def manuscript_docx(
    title: str,
    sections: Mapping[str, Sequence[str]],
    results: Sequence[tuple[Sequence[str], Sequence[Grid | Picture]]],
    facts: Sequence[str],
    checklist: Grid,
    shorten: Callable[[str], str] = str,
) -> bytes:
    """Each of the ``results`` is some prose, with the tables and figures that it is to cite.

    All but the ``title`` is Markdown, and all text goes through ``shorten``.
    """
    writer = _Writer(shorten)
    document = writer.document
    document.core_properties.title = writer.clean(title)[:255]
    document.add_heading(writer.clean(title), 0)
    exhibits = [each for _, shown in results for each in shown]
    grids = [each for each in exhibits if isinstance(each, Grid)]
    pictures = [each for each in exhibits if isinstance(each, Picture)]
    numbers = {id(each): n for kind in (grids, pictures) for n, each in enumerate(kind, 1)}
    said = [text for prose, shown in results for text in _citing(prose, shown, numbers)]
    for section, texts in {**sections, "Results": said, "This run": facts}.items():
        document.add_heading(section)
        for text in filter(None, texts):
            writer.prose(text)
    document.add_heading("Tables").paragraph_format.page_break_before = True
    for grid in grids:
        writer.table(grid, f"**Table {numbers[id(grid)]}.** ")
    document.add_heading("Figures").paragraph_format.page_break_before = True
    for picture in pictures:
        writer.figure(picture, f"**Figure {numbers[id(picture)]}.** ")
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
                if place + 1 < len(grid.rows) <= SHORT_TABLE:
                    paragraph.paragraph_format.keep_with_next = True
        self.document.add_paragraph()

    def figure(self, picture: Picture, label: str) -> None:
        width = min(Inches(picture.inches), Cm(TEXT_CM))
        self.document.add_picture(BytesIO(picture.images["png"]), width=width)
        self.document.paragraphs[-1].paragraph_format.keep_with_next = True
        self.prose(label + picture.caption, "Caption")


def _citing(
    prose: Sequence[str], exhibits: Sequence[Grid | Picture], numbers: Mapping[int, int]
) -> list[str]:
    cited = []
    for kind, word in ((Grid, "Table"), (Picture, "Figure")):
        if own := [numbers[id(each)] for each in exhibits if isinstance(each, kind)]:
            cited.append(f"{word}{'s' * (len(own) > 1)} {listing(own)}")
    if not cited:
        return list(prose)
    if not prose:
        return [f"See {'; '.join(cited)}."]
    first = prose[0].rstrip().removesuffix(".").removesuffix("\\")
    return [f"{first} ({'; '.join(cited)}).", *prose[1:]]


def _widths(rows: list[list[str]]) -> list[Cm]:
    """Each column has room for its longest word; wordy ones share what is left."""
    least, wishes = [], []
    for head, *cells in zip(*rows, strict=True):
        word = max(map(len, " ".join([head, *cells]).split()), default=0)
        least.append(0.45 + 0.16 * min(word, 14))
        wishes.append(max(0.45 + 0.16 * max(map(len, cells), default=0) - least[-1], 0.1) ** 0.7)
    spare = max(TEXT_CM - sum(least), 0) / sum(wishes)
    widths = [cm + spare * wish for cm, wish in zip(least, wishes, strict=True)]
    return [Cm(TEXT_CM * cm / sum(widths)) for cm in widths]


def _blank_a4() -> Document:
    document = docx.Document()
    page, about = document.sections[0], document.core_properties
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm((21 - TEXT_CM) / 2)
    about.author = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    document.styles["Normal"].font.name = "Times New Roman"
    for name, points in HEADINGS.items():
        font = document.styles[name].font
        font.size, font.color.rgb, font.bold = Pt(points), RGBColor(0, 0, 0), name != "Caption"
    cells = document.styles.add_style("Table Text", document.styles["Normal"].type)
    cells.font.size, cells.font.name = Pt(8), "Arial"
    cells.paragraph_format.space_before = cells.paragraph_format.space_after = Pt(1.5)
    cells.paragraph_format.line_spacing = 1
    return document
