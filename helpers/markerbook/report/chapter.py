"""A notebook's voice: its prose, figures, tables, ledger rows and recorded results."""

import warnings
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from pathlib import Path
from textwrap import dedent
from typing import Any, NoReturn

from markerbook.datasets import catalogue
from markerbook.datasets.provenance import Provenance, SourceUnavailable
from markerbook.errors import MarkerbookError
from markerbook.files import short_names, shortened
from markerbook.report import blocks, ledger, session
from markerbook.report.exhibits import Picture
from markerbook.report.folder import save_unasked
from markerbook.report.ledger_tables import page_ledger_html
from markerbook.report.notebook_state import settle_parameters
from markerbook.report.opening import facts_html, run_facts
from markerbook.report.results import (
    ON_TOP,
    REPORT_ONLY,
    RESULTS_MIME,
    TITLE,
    Results,
    is_quick,
    plain,
    runs_folder,
    weakest,
)
from markerbook.report.session import show
from markerbook.report.style import use_style
from markerbook.report.text import listing, literal
from markerbook.report.writer import Writer


class Chapter(Writer):
    """Create it right after the ``parameters`` cell: ``Chapter("study/notebook", globals())``.

    That converts and checks the parameters, sets the plot style, and reads the notebook's
    published values from ``data/published/study/notebook.yml``.
    """

    def __init__(self, name: str, namespace: MutableMapping[str, Any]) -> None:
        self.name = name
        self._published = ledger.published_for(name)
        session.explain_errors(namespace)
        super().__init__(settle_parameters(namespace, self._published.protocol))
        self._opened: tuple[str, list[str], list[str]] | None = None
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

    def caution(self, runs: Mapping[str, Results]) -> None:
        """On a page that summarises others, say which of them hold no findings, and why."""
        if lacking := [page for page, results in runs.items() if results.missing]:
            text = (
                f"These pages ran on simulated data, or not at all: {listing(lacking)}. "
                "Run `markerbook data` while online, then build again."
            )
            _on_top(blocks.box_html("warning", "Real data is missing", text))
        if is_quick():
            text = (
                "Its settings are too small to support any verdict. `make book` gives the full one."
            )
            _on_top(blocks.box_html("warning", "This is a quick build", text))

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
        _on_top(
            (blocks.box_html("data" if plain_run else "warning", "Data", banner) if banner else "")
            + blocks.box_html("findings", "Findings", dedent(markdown))
        )

    def opening(
        self,
        title: str,
        facts: Mapping[str, str],
        answer: str,
        *,
        figure: str = "",
        attention: Sequence[str] = (),
    ) -> None:
        """Open a report on a cohort, in place of ``findings``: which run it is, and its answer.

        The ``title`` and ``facts`` are plain text, and the rest Markdown. ``figure`` names one that
        was already shown. The date, the software and the command are added.
        """
        facts = {**facts, **run_facts(self.name, self.parameters)}
        points = "\n".join(f"- {point}" for point in attention)
        summary = ["**Simulated data: no findings.**"] if self.is_fallback else [answer, points]
        self._opened = title, summary, [f"**{k}:** {literal(v)}" for k, v in facts.items()]
        show(facts_html(facts), marks={ON_TOP: True, TITLE: title})
        if self.is_fallback:
            return self.findings("")
        _on_top(
            blocks.box_html("findings", "Answer", answer)
            + (figure and blocks.picture_html(self._exhibit(figure, Picture)))
            + (points and blocks.box_html("warning", "Needs attention", points))
        )

    def finish(self) -> None:
        """Show this page's ledger rows and hand over its results and files. Call it last."""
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
        if self._opened:
            self._write_manuscript(*self._opened)
        elif session.request():
            facts = run_facts(self.name, self.parameters)
            show(facts_html(facts), marks={ON_TOP: True, REPORT_ONLY: True})
        shown = page_ledger_html(rows, with_data=not any(each.own for each in self._data))
        show(shown if rows else "", {RESULTS_MIME: results.to_json()})
        if session.saves_its_own_files():
            self._save(results)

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
        _on_top(blocks.box_html("warning", title, "\n\n".join([explanation, *remedies])))

    def _save(self, results: Results) -> None:
        names = short_names(self.parameters)
        record = shortened(results.to_json(), names)
        files = self._files() | {
            "results.json": record,
            "ledger.csv": ledger.ledger_csv(results.ledger, "report.html"),
        }
        folder = save_unasked(f"{Path(self.name).name}-results", files)
        held = listing(dict.fromkeys(f"{n.partition('/')[0]}{'/' * ('/' in n)}" for n in files))
        self.box("Saved", literal(f"The folder {folder} now holds {held}."), "data")
        session.scroll_here()


def _on_top(html: str) -> None:
    show(html, marks={ON_TOP: True})
