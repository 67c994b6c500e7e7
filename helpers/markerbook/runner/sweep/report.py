"""A sweep's report: its findings, a link to each run, and a plot of each result."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape

import matplotlib as mpl
import pandas as pd

from markerbook.report import blocks
from markerbook.report.style import use_style
from markerbook.report.text import interval, listing, literal, markdown_to_html, number
from markerbook.runner.page import document_html
from markerbook.runner.sweep.figure import published_lines, result_figure
from markerbook.runner.sweep.findings import findings, is_plotted, shown_results
from markerbook.runner.sweep.table import ResultColumn, as_label, describe, is_number
from markerbook.runner.sweep_store import FAILED, OK, PENDING, REPORT, RUNS, TABLE, Sweep

# The page stays quick to write and to open; results.csv has everything.
MOST_FIGURES, MOST_ROWS = 100, 200


def report_html(sweep: Sweep) -> str:
    title = f"Sweep of {sweep.notebook}"
    main, others = shown_results(sweep)
    parts = [
        f"<h1>{escape(title)}</h1>",
        *_opening(sweep, main),
        *_runs(sweep, main),
        *_failures(sweep),
        *_figures(sweep, [result for result in main + others if is_plotted(result)]),
        *_other_results(sweep, others),
        *_settings(sweep),
    ]
    return document_html(title, "\n".join(parts))


def _figures(sweep: Sweep, plotted: list[ResultColumn]) -> Iterator[str]:
    if not plotted:
        return
    swept, line = sweep.swept, ", and a dashed line marks a published value"
    yield "<h2>Results that change</h2>"
    yield f"<p>Each point is a run{line * any(map(published_lines, plotted))}.</p>"
    yield '<div style="display: flex; flex-wrap: wrap; column-gap: 1rem">'
    settings = {run.name: sweep.settings_of(run) for run in sweep.in_order()}
    for result in plotted[:MOST_FIGURES]:
        with mpl.rc_context():
            use_style()
            yield (
                f'<div style="flex: 0 1 {"23rem" if len(swept) == 1 else "100%"}; min-width: 0">'
                f"{_result_html(result, settings, swept)}</div>"
            )
    yield "</div>"
    if len(plotted) > MOST_FIGURES:
        yield f"<p>{len(plotted) - MOST_FIGURES:,} more results change; see {TABLE}.</p>"


def _result_html(
    result: ResultColumn, settings: dict[str, dict[str, object]], swept: list[str]
) -> str:
    values = [value for value in result.values.values() if is_number(value)]
    spread = f"From {number(min(values))} to {number(max(values))}"
    published = f"; published: {_published(result)}" if result.published else ""
    stamp = "Simulated data" if result.simulated else ""
    if 0 < len(result.simulated) < len(result.values):
        stamp += " in some runs"
    caption = literal(f"{spread}{published}. {stamp}")
    alt = f"{result.title} against {listing(swept)}. {spread}{published}. {stamp}"
    return blocks.figure_html(result_figure(result, settings, swept), caption, alt, stamp)


def _opening(sweep: Sweep, main: list[ResultColumn]) -> Iterator[str]:
    counts = Counter(run.status for run in sweep.runs.values())
    words = {OK: "finished", FAILED: "failed", PENDING: "still to run"}
    tally = listing(f"{counts[status]:,} {words[status]}" for status in words if counts[status])
    yield f'<p>Runs: {tally}. <a href="{TABLE}">{TABLE}</a> has every result of each.</p>'
    finished = sweep.in_order(OK)
    data = [entry for run in finished for entry in run.results.data]
    if any(entry.kind == "simulated" for entry in data):
        caution = "Results on simulated data say nothing about people or about a paper."
        remedies = dict.fromkeys(literal(entry.missing) for entry in data if entry.missing)
        yield blocks.box_html("warning", "Simulated data", "\n\n".join([caution, *remedies]))
    if len(versions := dict.fromkeys(run.software for run in finished)) > 1:
        text = f"The runs were made by {literal(listing(versions))}. {TABLE} says which by which."
        yield blocks.box_html("warning", "Mixed software", text)
    if finished and not any(entry.missing for entry in data):
        lines = [f"- {line}" for line in findings(sweep, main)]
        yield blocks.box_html("findings", "Findings", "\n".join(lines)) * bool(lines)


def _settings(sweep: Sweep) -> Iterator[str]:
    table = pd.DataFrame(
        [(name, _shown(values)) for name, values in sweep.values.items()],
        columns=["Parameter", "Values"],
    )
    yield "<h2>Settings and data</h2>"
    yield blocks.table_html(table, "Other parameters keep their defaults.", {})
    finished = sweep.in_order(OK)
    if data := list(dict.fromkeys(entry for run in finished for entry in run.results.data)):
        yield blocks.box_html(
            "data", "Data", "\n\n".join(map(blocks.data_markdown, data[:MOST_ROWS]))
        )
    if n_departing := sum(bool(run.results.departure and run.results.ledger) for run in finished):
        yield (
            f"<p>Published values belong to the paper's own protocol. {n_departing:,} of the "
            "finished runs depart from it, and so neither confirm nor contradict the paper.</p>"
        )


def _failures(sweep: Sweep) -> Iterator[str]:
    if failed := sweep.in_order(FAILED):
        swept, shown = sweep.swept, failed[:MOST_ROWS]
        rows = [(r.name, describe(sweep.settings_of(r), swept), r.error[:600]) for r in shown]
        yield "<h2>Failed runs</h2>"
        yield blocks.table_html(
            pd.DataFrame(rows, columns=["Run", "Settings", "Error"]),
            "Where a cell failed, `runs/RUN/failed.ipynb` has the traceback. "
            f"The same command tries these again.{_cut(len(failed))}",
            {},
        )


def _other_results(sweep: Sweep, others: list[ResultColumn]) -> Iterator[str]:
    """Those that no figure shows: a single value, or text."""
    if others := [result for result in others if not is_plotted(result)]:
        rows = [
            (
                result.title + (" (simulated data)" if result.simulated else ""),
                _shown(list(dict.fromkeys(map(number, result.values.values()))), 3, "; "),
                _published(result),
            )
            for result in others[:MOST_ROWS]
        ]
        table = pd.DataFrame(rows, columns=["Result", "Values", "Published"])
        yield "<h2>Other results</h2>"
        yield blocks.table_html(
            table.loc[:, (table != "").any()],
            f"A single value is the same in every run that gave it.{_cut(len(others))}",
            {},
        )


def _runs(sweep: Sweep, main: list[ResultColumn]) -> Iterator[str]:
    """A row for each run, with its main results and a link to its report."""
    runs, swept, finished = sweep.in_order(), sweep.swept, sweep.in_order(OK)
    rows = [
        [
            f'<a href="{RUNS}/{escape(run.name)}/{REPORT}">Open</a>'
            if run.status == OK
            else run.status,
            *(as_label(sweep.settings_of(run)[name]) for name in swept),
            *(_with_limits(result, run.name) for result in main),
        ]
        for run in runs[:MOST_ROWS]
    ]
    links = iter([row[0] for row in rows])
    table = pd.DataFrame(rows, columns=["Report", *swept, *(result.title for result in main)])
    brackets = " Brackets are 95% intervals." * any(result.limits for result in main)
    yield "<h2>Runs</h2>"
    html = blocks.table_html(table, f"The main results of each run.{brackets}{_cut(len(runs))}", {})
    yield re.sub(r"(?<=<tr>)<td.*?</td>", lambda _: f"<td>{next(links)}</td>", html)
    if finished and not any(run.results.values or run.results.ledger for run in finished):
        yield markdown_to_html(
            "The notebook recorded no results. To plot one, call `chapter.record(name=value)` "
            "and end with `chapter.finish()`."
        )


def _with_limits(result: ResultColumn, run: str) -> str:
    value = result.values.get(run)
    parts = [value, *result.limits.get(run, [None])]
    return interval(parts) if all(map(is_number, parts)) else number(value)


def _published(result: ResultColumn) -> str:
    return " or ".join(dict.fromkeys(result.published.values()))


def _shown(values: list[object], most: int = 20, between: str = ", ") -> str:
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return between.join(as_label(value) for value in values[:most]) + rest


def _cut(n_rows: int) -> str:
    return f" The first {MOST_ROWS} of {n_rows:,}; {TABLE} has all." if n_rows > MOST_ROWS else ""
