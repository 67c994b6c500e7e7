"""A page's prose, figures, tables and downloads, and the files that they also become."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from textwrap import dedent
from typing import TYPE_CHECKING, Any

import pandas as pd

from markerbook.datasets.provenance import Provenance
from markerbook.files import as_bytes, short_names, shortened
from markerbook.report import blocks, session
from markerbook.report.exhibits import Grid, Picture, file_stem, rendered, sheet
from markerbook.report.results import DOWNLOAD_MIME
from markerbook.report.session import show
from markerbook.report.text import literal, markdown_to_html

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHECKLIST = "tripod_ai"
# A link carries its whole file inside the page.
MOST_ROWS_LINKED = 5_000


@dataclass
class _Cell:
    """What one execution of a cell made."""

    execution: int
    prose: list[str] = field(default_factory=list)
    exhibits: list[Grid | Picture] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)


class Writer:
    """The part of a ``Chapter`` that shows things."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.parameters = parameters
        self._data: list[Provenance] = []
        self._cells: dict[str | int, _Cell] = {}
        self._methods = ""
        self._exports = session.request().get("export") or session.saves_its_own_files()

    def use(self, *data: Provenance) -> None:
        """Declare data behind this page. From here on, results carry the weakest kind declared."""
        self._data = list(dict.fromkeys([*self._data, *data]))

    @property
    def is_fallback(self) -> bool:
        """Whether real data was wanted and could not be had."""
        return any(entry.missing for entry in self._data)

    def say(self, markdown: str, *, aside: bool = False) -> None:
        """Show prose about this run's results. On fallback data there are none to speak of.

        It is part of a manuscript's Results too, unless it is an ``aside`` to the user.
        """
        if not self.is_fallback:
            show(f'<div class="mb-prose">{markdown_to_html(dedent(markdown))}</div>')
            self._cell.prose += [] if aside else [dedent(markdown)]

    def figure(
        self,
        figure: "Figure",
        caption: str,
        *,
        name: str = "",
        alt: str = "",
        data: Provenance | None = None,
    ) -> None:
        """Show a figure. The Markdown caption says what is drawn, and is the default alt text.

        Its files in ``figures/`` are called ``name``, or after the caption.
        """
        stamp = "Simulated data" if self._is_simulated(data) else ""
        images = rendered(figure, stamp, for_print=self._exports)
        name = self._unused(name or file_stem(caption), Picture)
        picture = Picture(name, caption, figure.get_figwidth(), images)
        show(blocks.picture_html(picture, alt))
        self._cell.exhibits.append(picture)
        for ending, image in images.items() if self._exports else ():
            self._keep(f"figures/{name}.{ending}", image)

    def table(
        self,
        table: pd.DataFrame,
        caption: str,
        *,
        name: str = "",
        formats: Mapping[Any, str] | None = None,
        index: bool | None = None,
        most: int | None = None,
        data: Provenance | None = None,
    ) -> None:
        """Show a table. ``formats`` maps a column to a template such as ``"{:.2f}"``.

        Its file in ``tables/`` is called ``name``, or after the caption. That has every row, even
        if only the first ``most`` are shown.
        """
        name, flat = self._unused(name or file_stem(caption), Grid), blocks.flattened(table, index)
        file, shown = f"{'simulated_' * self._is_simulated(data)}{name}.csv", flat.iloc[:most]
        caption = "**Simulated data.** " * self._is_simulated(data) + caption
        if is_cut := len(shown) < len(flat):
            caption += f" These are the first {most} of the {len(flat):,} rows in `{file}`."
        is_linked = is_cut and len(flat) <= MOST_ROWS_LINKED
        content = self._as_file(sheet(flat)) if is_linked or self._exports else b""
        html = blocks.table_html(shown, caption, formats or {}, index=False)
        show(html + (blocks.download_html(file, content) if is_linked else ""))
        if self._exports:
            self._cell.exhibits.append(Grid(name, caption, blocks.as_text(shown, formats or {})))
            self._keep(f"tables/{file}", content)

    def download(self, name: str, content: str | bytes, *, per_person: bool = False) -> None:
        """Offer a file: a link on the page, and a file in the run's folder.

        A link carries the whole file, even into a printed PDF, so rows ``per_person`` get none.
        """
        data = self._as_file(content)
        show(blocks.kept_apart_html(name) if per_person else blocks.download_html(name, data))
        self._keep(name, data)

    def box(self, title: str, markdown: str, kind: str = "findings") -> None:
        """Show Markdown, if there is any, in a box styled for ``findings`` or for ``data``."""
        if markdown:
            show(blocks.box_html(kind, title, dedent(markdown)))

    def for_paper(self, methods: str, checklist: pd.DataFrame) -> None:
        """Show the methods, in plain text, and the TRIPOD+AI items; and ask for a manuscript."""
        self._methods = "\n\n".join(map(literal, methods.split("\n\n")))
        self.say("> " + self._methods.replace("\n", "\n> "), aside=True)
        self.table(checklist, "The TRIPOD+AI items that this run can answer.", name=CHECKLIST)

    def _write_manuscript(self, title: str, findings: list[str], facts: list[str]) -> None:
        if not (self._methods and self._exports):
            return
        from markerbook.report.manuscript.document import manuscript_docx

        checklist, names = self._exhibit(CHECKLIST, Grid), short_names(self.parameters)
        results = [
            (cell.prose, [each for each in cell.exhibits if each is not checklist])
            for cell in self._cells.values()
        ]
        document = manuscript_docx(
            title, {"Summary": findings, "Methods": [self._methods]}, results, facts, checklist,
            lambda text: shortened(text, names),
        )  # fmt: skip
        self._keep("manuscript.docx", document)

    def _files(self) -> dict[str, bytes]:
        return {name: data for cell in self._cells.values() for name, data in cell.files.items()}

    def _exhibits(self) -> list[Grid | Picture]:
        return [each for cell in self._cells.values() for each in cell.exhibits]

    def _exhibit(self, name: str, kind: type) -> Any:
        return {each.name: each for each in self._exhibits() if isinstance(each, kind)}[name]

    @property
    def _cell(self) -> _Cell:
        """A cell that is run again replaces what it made before."""
        now = session.execution_count()
        key = session.editor_cell() or now
        if key not in self._cells or self._cells[key].execution != now:
            self._cells[key] = _Cell(now)
        return self._cells[key]

    def _unused(self, name: str, kind: type) -> str:
        this_cell = self._cell.exhibits  # First, so that its last run's names are free again.
        taken = {each.name for each in [*this_cell, *self._exhibits()] if isinstance(each, kind)}
        numbered = (f"{name}_{n}" if n > 1 else name for n in count(1))
        return next(each for each in numbered if each not in taken)

    def _as_file(self, content: str | bytes) -> bytes:
        return as_bytes(shortened(content, short_names(self.parameters)))

    def _keep(self, name: str, data: bytes) -> None:
        self._cell.files[name] = data
        if session.request():
            show("", {DOWNLOAD_MIME: {"name": name, "base64": b64encode(data).decode()}})

    def _is_simulated(self, data: Provenance | None) -> bool:
        return any(entry.kind == "simulated" for entry in ([data] if data else self._data))
