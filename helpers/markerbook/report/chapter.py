"""A notebook's voice: its prose, figures, tables, ledger rows and recorded results."""

import os
import warnings
from base64 import b64encode
from collections.abc import Iterable, Mapping, MutableMapping
from itertools import count
from pathlib import Path
from textwrap import dedent
from typing import TYPE_CHECKING, Any, NoReturn

import pandas as pd
from IPython.display import display

from markerbook import reads
from markerbook.datasets import catalogue
from markerbook.datasets.provenance import Provenance, SourceUnavailable
from markerbook.errors import MarkerbookError
from markerbook.files import as_bytes, short_names, shortened
from markerbook.report import blocks, ledger
from markerbook.report.notebook_state import settle_parameters
from markerbook.report.results import (
    DOWNLOAD_MIME,
    ON_TOP,
    RESULTS_MIME,
    Results,
    is_quick,
    plain,
    runs_folder,
    weakest,
)
from markerbook.report.style import use_style
from markerbook.report.text import listing, literal, markdown_to_html

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Chapter:
    """Create it right after the ``parameters`` cell: ``Chapter("study/notebook", globals())``.

    That converts and checks the parameters, sets the plot style, and reads the notebook's
    published values from ``data/published/study/notebook.yml``.
    """

    def __init__(self, name: str, namespace: MutableMapping[str, Any]) -> None:
        self.name = name
        self._published = ledger.published_for(name)
        self.parameters = settle_parameters(namespace, self._published.protocol)
        self._data: list[Provenance] = []
        self._rows: dict[tuple[str, str], ledger.Row] = {}
        self._primary: dict[tuple[str, str], bool] = {}
        self._values: dict[str, Any] = {}
        self._titles: dict[str, str] = {}
        changed = ledger.changed_settings(self._published.protocol, self.parameters)
        self.departure = (
            f"Settings differ from the protocol: {listing(changed)}." if changed else ""
        )
        if is_quick():
            self.departure = "This is a quick build, with reduced settings."
        use_style()

    def use(self, *data: Provenance) -> None:
        """Declare data behind this page. From here on, results carry the weakest kind declared."""
        self._data = list(dict.fromkeys([*self._data, *data]))

    @property
    def is_fallback(self) -> bool:
        """Whether real data was wanted and could not be had."""
        return any(entry.missing for entry in self._data)

    def published(self, key: str) -> float:
        """A published number, to show beside ours."""
        return ledger.published_number(self.name, key)

    def check(
        self,
        key: str,
        value: Any,
        *,
        reruns: Iterable[float] | None = None,
        variant: str = "",
        primary: bool | None = None,
        fitted: bool = False,
        note: str = "",
        cause: str = "",
        data: Provenance | None = None,
    ) -> None:
        """Add a ledger row. ``value`` is in the printed unit (62.1 for "62%"), or is text.

        ``reruns`` are its values under other splits or seeds, if the paper's is unpublished.
        Of a claim's readings one is tallied: the ``primary`` one, else the one without a
        ``variant``, else the first. A value that the reading was ``fitted`` to earns no verdict.
        ``cause`` is shown only if it differs. ``data`` overrides the page's kind of data.
        """
        if not (data or self._data):
            raise MarkerbookError("Declare the data with chapter.use(...) before checking a claim.")
        data = data or weakest(self._data)
        obstacle = self.departure or ledger.FITTED * fitted
        if data.kind != "original":
            obstacle = data.description.strip() or f"{data.kind.capitalize()} data."
        if data.missing:
            obstacle = f"Simulated data, because the real data is missing. {data.missing}"
        if primary is not None:
            self._primary[key, variant] = primary
        self._rows[key, variant] = ledger.judge(
            ledger.find_claim(self.name, key), value, data=data.kind, obstacle=obstacle,
            reruns=reruns, variant=variant, note=note, cause=cause,
        )  # fmt: skip

    def record(self, **values: Any) -> None:
        """Keep values for ``results.json``, sweeps and other pages."""
        self._values.update(plain(values))

    def main_results(self, **titles: str) -> None:
        """Put the main recorded values in words, the foremost first, for a sweep's report."""
        if unknown := [name for name in titles if name not in self._values]:
            raise MarkerbookError(f"Record {listing(unknown)} before giving it a title.")
        self._titles |= titles

    def say(self, markdown: str) -> None:
        """Show prose about this run's results. On fallback data there are none to speak of."""
        if not self.is_fallback:
            _show(f'<div class="mb-prose">{markdown_to_html(dedent(markdown))}</div>')

    def figure(
        self, figure: "Figure", caption: str, *, alt: str = "", data: Provenance | None = None
    ) -> None:
        """Show a figure. The Markdown caption says what is drawn, and is the default alt text."""
        stamp = "Simulated data" if self._is_simulated(data) else ""
        alt = alt or caption.replace("\\", "").replace("*", "")
        _show(blocks.figure_html(figure, caption, alt, stamp))

    def table(
        self,
        table: pd.DataFrame,
        caption: str,
        *,
        formats: Mapping[Any, str] | None = None,
        index: bool | None = None,
        data: Provenance | None = None,
    ) -> None:
        """Show a table. ``formats`` maps a column to a template such as ``"{:.2f}"``."""
        label = "**Simulated data.** " if self._is_simulated(data) else ""
        _show(blocks.table_html(table, label + caption, formats or {}, index))

    def download(self, name: str, content: str | bytes, *, per_person: bool = False) -> None:
        """Offer a file: a link on the page, and a file in the run's folder.

        A link carries the whole file, even into a printed PDF, so rows ``per_person`` get none.
        Outside ``markerbook run`` they go to a new file in the working folder.
        """
        data = as_bytes(shortened(content, short_names(self.parameters)))
        in_run = reads.LOG in os.environ
        attached = {DOWNLOAD_MIME: {"name": name, "base64": b64encode(data).decode()}}
        if not per_person:
            html = blocks.download_html(name, data)
        elif in_run:
            html = blocks.kept_apart_html(name, "the run's folder")
        else:
            html = blocks.kept_apart_html(_save_as_new(name, data), "the working folder")
        _show(html, attached if in_run else None)

    def results_of(self, *pages: str) -> list[Results]:
        """The results of other pages of the book, or an error that says which runs are needed."""
        found = [self.results_if_built(page) for page in pages]
        if absent := [page for page, results in zip(pages, found, strict=True) if not results]:
            raise MarkerbookError(
                f"This notebook needs the runs {listing(absent)}. Run `markerbook build` first."
            )
        return [results for results in found if results]

    def results_if_built(self, page: str) -> Results | None:
        """The results of another page, if the book has been built."""
        path = runs_folder() / page / "results.json"
        return Results.from_json(path.read_bytes()) if path.is_file() else None

    def box(self, title: str, markdown: str, kind: str = "findings") -> None:
        """Show Markdown, if there is any, in a box styled for ``findings`` or for ``data``."""
        if markdown:
            _show(blocks.box_html(kind, title, dedent(markdown)))

    def caution(self, runs: Mapping[str, Results]) -> None:
        """On a page that summarises others, say which of them hold no findings, and why."""
        if lacking := [page for page, results in runs.items() if results.missing]:
            text = (
                f"These pages ran on simulated data, or not at all: {listing(lacking)}. "
                "Run `markerbook data` while online, then build again."
            )
            _show(blocks.box_html("warning", "Real data is missing", text), on_top=True)
        if is_quick():
            text = (
                "Its settings are too small to support any verdict. `make book` gives the full one."
            )
            _show(blocks.box_html("warning", "This is a quick build", text), on_top=True)

    def findings(self, markdown: str) -> None:
        """Show the findings and the data behind them, at the top of the page."""
        if self.is_fallback:
            self._missing_banner(
                "Simulated data: no findings",
                "The real data could not be had, so this page shows the method on simulated data. "
                "Nothing on it says anything about people or about the paper.",
            )
            return
        sources = map(blocks.data_markdown, self._data)
        banner = "\n\n".join(filter(None, [*sources, literal(self.departure)]))
        plain_run = not self.departure and not self._is_simulated(None)
        _show(
            (blocks.box_html("data" if plain_run else "warning", "Data", banner) if banner else "")
            + blocks.box_html("findings", "Findings", dedent(markdown)),
            on_top=True,
        )

    def finish(self) -> None:
        """Show this page's ledger rows and hand the results to the runner. Call it last."""
        lacking = [ledger.unchecked(c) for c in self._published.claims.values() if c.lacking]
        order = {True: 0, None: 1, False: 2}
        ranks = [(order[self._primary.get(reading)], bool(reading[1])) for reading in self._rows]
        rows = ledger.with_primaries(
            [*self._rows.values(), *lacking], ranks + [(order[None], True)] * len(lacking)
        )
        results = Results(
            self.name, self.parameters, self._values, rows, self._data,
            sorted(catalogue.requested), self.departure, titles=self._titles,
        )  # fmt: skip
        _show(blocks.page_ledger_html(rows) if rows else "", {RESULTS_MIME: results.to_json()})

    def stop(self, reason: SourceUnavailable) -> NoReturn:
        """End the notebook here, saying what is missing: for pages that must not invent data."""
        self.use(Provenance.fallback(reason, "Not run."))
        self._missing_banner("Data missing: no findings", "This page runs only on real data.")
        for key, claim in self._published.claims.items():
            if not claim.lacking:
                self._rows.setdefault((key, ""), ledger.unchecked(claim, str(reason)))
        self.finish()
        # papermill takes exit code 0 as an orderly end; IPython would explain how to quit.
        warnings.filterwarnings("ignore", "To exit")
        raise SystemExit(0)

    def _missing_banner(self, title: str, explanation: str) -> None:
        remedies = Results(data=self._data).missing
        _show(blocks.box_html("warning", title, "\n\n".join([explanation, *remedies])), on_top=True)

    def _is_simulated(self, data: Provenance | None) -> bool:
        return any(entry.kind == "simulated" for entry in ([data] if data else self._data))


def _save_as_new(name: str, content: bytes) -> str:
    """Write to the working folder, under a numbered name if this one is taken."""
    first = Path(Path(name).name)
    numbered = (first.with_stem(f"{first.stem}_{n}") if n > 1 else first for n in count(1))
    path = next(path for path in numbered if not os.path.lexists(path))
    path.write_bytes(content)
    return path.name


def _show(html: str, attached: Mapping[str, Any] | None = None, *, on_top: bool = False) -> None:
    metadata = {ON_TOP: True} if on_top else {}
    display({"text/html": html, **(attached or {})}, raw=True, metadata=metadata)
