"""Figures and tables of evaluations. Tables hold text, ready for ``chapter.table``."""

from collections.abc import Mapping
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, PercentFormatter
from numpy.typing import ArrayLike

from markerbook.evaluation.result import Evaluation
from markerbook.log_odds import at_prevalence
from markerbook.metrics.binary import Estimate
from markerbook.privacy import is_few
from markerbook.report.style import BLUE, GREY, INK, PUBLISHED, SKY, VERMILION, WIDTH
from markerbook.report.text import decimal, interval

ROW_INCHES = 0.26


def performance_table(results: Mapping[str, Evaluation]) -> pd.DataFrame:
    """A row per model: apparent and held-out discrimination, gain, panel and failed fits."""
    rows = {
        label: {
            "Apparent": decimal(result.apparent),
            "Held out": decimal(result.held_out.estimate),
            "Baseline": decimal(result.baseline.estimate),
            "Gain (95% interval)": interval(result.gain, signed=True),
            "Markers": "" if np.isnan(result.n_markers) else f"{result.n_markers:,.0f}",
            "Stability": decimal(result.stability, digits=2),
            "Failed fits": f"{result.n_failed} of {len(result.folds)}",
        }
        for label, result in results.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Model")


def gain_forest(
    gains: Mapping[str, Evaluation | Estimate],
    published: float | Mapping[str, float] | None = None,
    xlabel: str | None = None,
) -> Figure:
    """Each gain with its 95% interval; a point is filled if the interval lies above 0."""
    figure = Figure(figsize=(WIDTH, 0.9 + 1.3 * ROW_INCHES * len(gains)))
    axes = figure.subplots()
    estimates = {k: v.gain if isinstance(v, Evaluation) else v for k, v in gains.items()}
    _draw_intervals(axes, estimates)
    numbers = axes.secondary_yaxis("right")
    numbers.set_yticks(range(len(gains)), [interval(each, True) for each in estimates.values()])
    numbers.tick_params(length=0, labelsize=8.5)
    numbers.spines["right"].set_visible(False)
    if published is not None:
        marks = published if isinstance(published, Mapping) else dict.fromkeys(gains, published)
        rows = [list(gains).index(label) for label in marks]
        axes.plot(list(marks.values()), rows, "D", color=PUBLISHED, ms=4.5, label="Published")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, handletextpad=0)
    metrics = {each.metric for each in gains.values() if isinstance(each, Evaluation)}
    axes.set_xlabel(xlabel or f"Gain in held-out {' or '.join(sorted(metrics)) or 'AUC'}")
    return figure


def contest_figure(cohorts: Mapping[str, Mapping[str, Evaluation]]) -> Figure:
    """For each cohort and model: the gain, the number of markers and the time of one fit."""
    heights = [len(results) + 0.4 for results in cohorts.values()]
    figure = Figure(figsize=(WIDTH, 0.5 + 0.8 * ROW_INCHES * sum(heights) + 0.72 * len(cohorts)))
    layout = {"height_ratios": heights, "width_ratios": [3, 1.2, 1.2], "hspace": 0.1}
    grid = figure.subplots(len(cohorts), 3, squeeze=False, gridspec_kw=layout)
    everything = [result for results in cohorts.values() for result in results.values()]
    seconds = [result.seconds for result in everything]
    most = np.nanmax([10, *(result.n_markers for result in everything)])
    for (gain, size, time), (cohort, results) in zip(grid, cohorts.items(), strict=True):
        _draw_intervals(gain, {label: result.gain for label, result in results.items()})
        gain.set_title(cohort)
        gain.xaxis.set_major_locator(MaxNLocator(6))
        _draw_bars(size, [each.n_markers for each in results.values()], "{:,.0f}", 0.7, most * 30)
        low, high = max(min(seconds), 1e-4) / 2, max(seconds) * 30
        _draw_bars(time, [each.seconds for each in results.values()], "{:.2g}", low, high)
        gain.set_xlabel(f"Gain in held-out {next(iter(results.values())).metric}")
        size.set_xlabel("Markers used")
        time.set_xlabel("CPU seconds per fit")
    return figure


def calibration_figure(
    result: Evaluation, prevalence: float | None = None, label: str = "Held out"
) -> Figure:
    """Observed against predicted risk of held-out people, above the spread of the predictions."""
    table = result.calibration(int(np.clip(len(result.outcome.event) // 25, 3, 10)), prevalence)
    figure = Figure(figsize=(0.6 * WIDTH, 4.4))
    axes, spread = figure.subplots(2, sharex=True, height_ratios=[6, 1])
    top = min(1.0, 1.1 * max(table["high"].max(), table["predicted"].max()))
    axes.plot([0, top], [0, top], color=GREY, linestyle="--", linewidth=1, label="Perfect")
    axes.vlines(table["predicted"], table["low"], table["high"], color=BLUE, linewidth=1.2)
    axes.plot(table["predicted"], table["observed"], "o-", color=BLUE, lw=0.8, label=label)
    axes.set(ylabel=f"Observed risk{_by(result)}", ylim=(-0.02 * top, 1.02 * top))
    axes.legend(loc="upper left")
    risks = result.predictions.groupby("row")["risk"].mean()
    risks = at_prevalence(risks, result.outcome.event.mean(), prevalence)
    counts, edges = np.histogram(risks, 20, (0, top))
    spread.stairs([0 if is_few(count) else count for count in counts], edges, fill=True, color=SKY)
    spread.set(xlabel=f"Predicted risk{_by(result)}", yticks=[], ylabel="People")
    return figure


def decision_figure(result: Evaluation, prevalence: float | None = None) -> Figure:
    """Net benefit of the model, of the covariates alone, and of acting on everyone or no one."""
    curve = result.decision_curve(prevalence).set_index("threshold")
    figure = Figure(figsize=(0.8 * WIDTH, 3.2))
    axes = figure.subplots()
    axes.plot(curve["model"], color=BLUE, linewidth=2, label="Model")
    if (result.folds["baseline"] != 0.5).any():
        axes.plot(curve["baseline"], color=VERMILION, label="Covariates alone")
    axes.plot(curve["everyone"], color=GREY, linestyle="--", label="Act on everyone")
    axes.axhline(0, color=INK, linewidth=0.8, label="Act on no one")
    top = max(curve.to_numpy().max(), 0.01)
    useful = curve.index[(curve > 0.01 * top).any(axis=1)]
    right = min(1.0, max(useful, default=0.0) + 0.1)
    if prevalence is None and result.horizon is None:
        prevalence = float(result.outcome.event.mean())
    where = "" if prevalence is None else f", at a prevalence of {100 * prevalence:.3g}%"
    axes.set(xlim=(0, right), ylim=(-0.2 * top, 1.1 * top), ylabel="Net benefit")
    axes.set_xlabel(f"Risk{_by(result)} above which one acts{where}")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="upper right")
    return figure


def null_figure(panels: Mapping[str, tuple[float, ArrayLike]], ylabel: str) -> Figure:
    """For each quantity, a histogram of what chance gives, and a line at the observed value."""
    figure = Figure(figsize=(WIDTH if len(panels) > 1 else 0.7 * WIDTH, 2.4))
    row = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (label, (observed, chance)) in zip(row, panels.items(), strict=True):
        values = np.asarray(chance, float)
        values = values[~np.isnan(values)]
        bins = np.histogram_bin_edges(values, int(np.clip(len(values) // 4, 5, 25)))
        if whole := bool((values == values.round()).all()):
            step = np.ceil((np.ptp(values) + 1) / 25)
            bins = np.arange(values.min() - 0.5, values.max() + step, step)
        axes.hist(values, bins.tolist(), color="#B5B5B5")
        axes.axvline(observed, color=VERMILION, lw=2)
        axes.margins(x=0.08)
        axes.set_xlabel(fill(label, 80 // len(panels)))
        axes.xaxis.set_major_locator(MaxNLocator(3 if len(panels) > 1 else 6, integer=whole))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    row[0].set_ylabel(ylabel)
    return figure


def stability_figure(
    result: Evaluation, most: int = 20, names: Mapping[str, str] | None = None
) -> Figure:
    """The share of training folds that choose each marker; ``names`` relabels the markers."""
    shares = result.selection.head(most)
    figure = Figure(figsize=(0.8 * WIDTH, 0.9 + 0.75 * ROW_INCHES * max(len(shares), 2)))
    axes = figure.subplots()
    labels = [str((names or {}).get(marker, marker)) for marker in shares.index]
    axes.barh(range(len(shares)), shares, color=BLUE, height=0.7)
    axes.set_yticks(range(len(shares)), [_clipped(label) for label in labels])
    axes.set(xlim=(0, 1), ylim=(max(len(shares), 1) - 0.4, -0.6))
    axes.set_xlabel("Share of training folds that choose the marker")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    if shares.empty:
        axes.text(0.5, 0.5, "No marker to show", ha="center", transform=axes.transAxes)
    return figure


def _draw_intervals(axes: Axes, estimates: Mapping[str, Estimate]) -> None:
    axes.axvline(0, color=GREY, linewidth=0.8)
    for row, each in enumerate(estimates.values()):
        axes.plot([each.low, each.high], [row, row], color=BLUE, linewidth=1.6)
        axes.plot(each.estimate, row, "o", color=BLUE, mfc=BLUE if each.low > 0 else "white")
    axes.set_yticks(range(len(estimates)), list(estimates))
    axes.set_ylim(len(estimates) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _draw_bars(axes: Axes, values: list[float], template: str, low: float, high: float) -> None:
    axes.set(xscale="log", xlim=(low, high), ylim=(len(values) - 0.4, -0.6), yticks=[])
    ends = np.fmax(values, low)
    bars = axes.barh(range(len(values)), ends - low, left=low, color=SKY, height=0.6)
    texts = ["" if np.isnan(value) else template.format(value) for value in values]
    axes.bar_label(bars, texts, padding=2, fontsize=8)
    axes.xaxis.set_major_locator(LogLocator(100))
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_locator(NullLocator())


def _clipped(label: str, most: int = 40) -> str:
    return label if len(label) <= most else f"{label[: most - 1]}…"


def _by(result: Evaluation) -> str:
    return "" if result.horizon is None else f" by time {result.horizon:,.4g}"
