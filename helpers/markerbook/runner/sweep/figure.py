"""One result of a sweep, drawn against each parameter."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from statistics import fmean
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from markerbook.report import style
from markerbook.report.ledger import printed_number
from markerbook.runner.notebooks import key_of
from markerbook.runner.sweep.grid import distinct
from markerbook.runner.sweep.table import ResultColumn, as_label, describe, is_number

MOST_COLOURS, MOST_TICKS, LONGEST_LABEL, SHARED_CONTEXT = 6, 10, 28, 4
MARKERS = "ox^+sv"
Settings = Mapping[str, Mapping[str, Any]]


def result_figure(result: ResultColumn, settings: Settings, swept: Sequence[str]) -> Figure:
    """A panel for each swept parameter. ``settings`` holds each run's parameters, in grid order."""
    n_columns = min(len(swept), 2)
    n_rows = math.ceil(len(swept) / n_columns)
    figure = Figure(figsize=(style.WIDTH / 2 * n_columns, 2.4 * n_rows + 0.3))
    title = fill(result.title, 42 * n_columns, max_lines=3)
    figure.suptitle(title, x=0.01, ha="left", size=10, weight="bold")
    panels = figure.subplots(n_rows, n_columns, sharey=True, squeeze=False).ravel()
    points = {run: value for run, value in result.values.items() if is_number(value)}
    for axes, name in zip(panels, swept, strict=False):
        _draw_runs(axes, name, [other for other in swept if other != name], points, settings)
        _mark_published(axes, result)
        axes.margins(y=0.1)
        if all(float(value).is_integer() for value in points.values()):
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        if labels := axes.get_legend_handles_labels()[1]:
            axes.legend(
                loc="lower left", bbox_to_anchor=(0, 1.02), borderaxespad=0, borderpad=0.2,
                ncols=1 if max(map(len, labels)) > 24 else 2,
                columnspacing=1, handlelength=1.6, fontsize=8,
            )  # fmt: skip
    for unused in panels[len(swept) :]:
        unused.remove()
    return figure


def _draw_runs(
    axes: Axes, name: str, others: Sequence[str], points: Mapping[str, float], settings: Settings
) -> None:
    """Lines join the runs that differ in this parameter alone."""
    place = _lay_out(axes, name, distinct(each[name] for each in settings.values()))
    short = {other: _short_labels([each[other] for each in settings.values()]) for other in others}
    lines = defaultdict(list)
    for run, each in settings.items():
        label = describe({other: short[other][key_of(each[other])] for other in others}, others)
        # A run without a value breaks its line, and keeps colours the same from figure to figure.
        lines[label].append((place[key_of(each[name])], points.get(run, math.nan)))
    if len(lines) <= MOST_COLOURS:
        for (label, line), colour, marker in zip(
            lines.items(), style.PALETTE, MARKERS, strict=False
        ):
            x, y = zip(*sorted(line), strict=True)
            # Open markers of different shapes stay visible where lines coincide.
            axes.plot(x, y, color=colour, marker=marker, mfc="none", lw=1, label=label)
        return
    columns = defaultdict(list)
    for position, value in (point for line in lines.values() for point in line):
        if not math.isnan(value):
            columns[position].append(value)
    x, y = zip(*((x, y) for x, column in columns.items() for y in column), strict=True)
    axes.plot(x, y, "o", color=style.SKY, ms=3.5, alpha=0.6, mew=0, label="Each run")
    positions = sorted(columns)
    axes.plot(positions, [fmean(columns[x]) for x in positions], color=style.BLUE, label="Mean")


def _lay_out(axes: Axes, name: str, values: list[Any]) -> dict[str, float]:
    """Label the axis, and give each value's place on it."""
    is_numeric = all(is_number(value) and not isinstance(value, bool) for value in values)
    places = values if is_numeric else list(range(len(values)))
    axes.set_xlabel(name)
    if not is_numeric:
        step = math.ceil(len(values) / MOST_TICKS)
        labels = list(_short_labels(values).values())[::step]
        angle, anchor = (25, "right") if len(labels) * max(map(len, labels)) > 44 else (0, "center")
        axes.set_xticks(places[::step], labels, rotation=angle, ha=anchor)
        axes.set_xlim(-0.5, len(values) - 0.5)
    elif min(values) > 0 and max(values) >= 100 * min(values) and _is_geometric(values):
        axes.set(xscale="log", xlabel=f"{name} (log scale)")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    else:
        whole = all(isinstance(value, int) for value in values)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=whole, steps=[1, 2, 5, 10]))
    return {key_of(value): place for value, place in zip(values, places, strict=True)}


def _is_geometric(values: list[float]) -> bool:
    """Whether the values would crowd at the low end of a plain axis."""
    return sorted(values)[(len(values) - 1) // 2] < max(values) / 5


def published_lines(result: ResultColumn) -> dict[str, float]:
    """The height of each published value that is a number."""
    printed = {text: printed_number(text) for text in result.published.values()}
    return {text: float(found[1]) for text, found in printed.items() if found}


def _mark_published(axes: Axes, result: ResultColumn) -> None:
    for published, height in published_lines(result).items():
        label = f"Published: {published.replace('<=', '≤').replace('>=', '≥')}"
        axes.axhline(height, color=style.PUBLISHED, ls="--", lw=1, label=label)


def _short_labels(values: list[Any]) -> dict[str, str]:
    """A label for each distinct value. Long ones lose what they share, and no two are alike."""
    texts = {key_of(value): as_label(value) for value in values}
    labels = list(texts.values())
    if len(labels) > 1 and max(map(len, labels)) > LONGEST_LABEL:
        ends = _without_shared_start([label[::-1] for label in labels])
        labels = _without_shared_start([label[::-1] for label in ends])
    labels = list(map(_shortened, labels))
    if len(set(labels)) < len(labels):
        labels = [f"{label} ({count})" for count, label in enumerate(labels, 1)]
    return dict(zip(texts, labels, strict=True))


def _without_shared_start(labels: list[str]) -> list[str]:
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*labels, strict=False))
    start = len(list(shared)) - SHARED_CONTEXT
    return [f"…{label[start:]}" if start > 1 else label for label in labels]


def _shortened(text: str) -> str:
    half = LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[: half - 1]}…{text[-half:]}"
