"""Figures of a follow-up study: who was analysed, incidence, the screen and the nested folds."""

from collections.abc import Mapping
from textwrap import shorten
from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator
from statsmodels.duration.survfunc import CumIncidenceRight

from markerbook.privacy import in_large_steps
from markerbook.report import flow, style

if TYPE_CHECKING:
    from markerbook.methods.cox.tuning import Tuning


def flow_chart(remaining: Mapping[str, int], first: str = "In the data") -> Figure:
    """``remaining`` maps ``first``, then each reason for exclusion, to the people still left."""
    counts = pd.Series(remaining)
    lost = (-counts.diff()).drop(first).loc[lambda steps: steps > 0]
    return flow.flow_chart(lost.to_dict(), counts.iloc[-1])


def incidence_curves(time: pd.Series, event: pd.Series, died: pd.Series | None) -> pd.DataFrame:
    """Risk over time: ``kaplan_meier`` and, if deaths are known, ``aalen_johansen`` and ``death``.

    Death competes only when it comes before the event.
    """
    endings: dict[tuple[str, ...], np.ndarray] = {("kaplan_meier",): event.to_numpy(int)}
    if died is not None and (died > event).any():
        endings["aalen_johansen", "death"] = np.where(event, 1, 2 * (died == 1))
    curves = []
    for names, causes in endings.items():
        with np.errstate(divide="ignore", invalid="ignore"):  # of standard errors, not used here
            fit = CumIncidenceRight(time.to_numpy(), causes)
        curves.append(pd.DataFrame(dict(zip(names, fit.cinc, strict=True)), fit.times))
    table = pd.concat(curves, axis=1)
    return table.reindex(table.index.union([0.0, time.max()])).sort_index().ffill().fillna(0)


def incidence_figure(curves: pd.DataFrame, horizon: float) -> Figure:
    """The curves at a few round times: their steps would show when each person fell ill."""
    times = MaxNLocator(20).tick_values(0, curves.index[-1])[:-1]
    labels = {
        "kaplan_meier": "Dementia, 1 − Kaplan-Meier",
        "aalen_johansen": "Dementia, Aalen-Johansen",
        "death": "Death before a diagnosis",
    }
    figure, axes = plt.subplots()
    is_shown = curves.diff().gt(0).cumsum().asof(times).apply(in_large_steps)
    sns.lineplot(100 * curves.asof(times).where(is_shown).rename(columns=labels), ax=axes)
    axes.axvline(horizon, color=style.GREY, lw=0.6)
    axes.set(xlabel="Years of follow-up", ylabel="Cumulative incidence (%)", xlim=0, ylim=0)
    axes.legend(loc="upper left")
    return figure


def screen_figure(screen: pd.DataFrame, threshold: float, most: int = 10) -> Figure:
    """A volcano plot of ``cox_screen``'s table, and intervals for the smallest p-values."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(style.WIDTH, 3.5), width_ratios=[5, 4])
    colours = pd.Series(np.where(screen.p < threshold, style.CASE, style.BLUE), screen.index)
    height = -np.log10(screen.p.clip(lower=1e-300))
    left.scatter(screen.hazard_ratio, height, s=14, c=colours, alpha=0.6, lw=0)
    left.axhline(-np.log10(threshold), color=style.GREY, ls="--", label="Bonferroni")
    left.axhline(-np.log10(0.05), color=style.GREY, ls=":", label="p = 0.05")
    left.set(xlabel="Hazard ratio per SD", ylabel="−log₁₀ p", title="a  Every marker")
    left.margins(y=0.1)
    figure.legend(loc="outside lower left", ncols=2)

    top = screen.nsmallest(most, "p")[::-1]
    places = range(len(top))
    right.hlines(places, top.low, top.high, colours[top.index])
    right.scatter(top.hazard_ratio, places, c=colours[top.index], s=20)
    right.axvline(1, color=style.GREY, lw=0.8)
    right.set_yticks(places, [_short(name) for name in top.index])
    right.set(xlabel="Hazard ratio per SD", title="b  Smallest p-values")
    return figure


def nested_scheme(n_outer: int, n_inner: int, best_fold: int, tuning: "Tuning") -> Figure:
    """The folds of one repetition, and the inner deviance that tuned its best outer model."""
    figure, panels = plt.subplot_mosaic("ac;bc", figsize=(style.WIDTH, 4), height_ratios=[2, 1])
    outer = np.where(np.eye(n_outer), "#CCCCCC", style.SKY)
    outer[best_fold, best_fold] = style.CASE
    inner = np.where(np.eye(n_inner), style.ORANGE, style.SKY)
    for key, colours, title in (
        ("a", outer, "Outer folds"),
        ("b", inner, "Inner folds of one row"),
    ):
        for row, of_row in enumerate(colours, start=1):
            panels[key].barh(row, 0.94, 0.8, np.arange(len(of_row)), color=of_row)
        panels[key].set(title=f"{key}  {title}", xticks=[], ylabel="Model", frame_on=False)
        panels[key].set_ylim(len(colours) + 0.5, 0.5)
        panels[key].set_yticks(range(1, len(colours) + 1))
        panels[key].tick_params(length=0, labelsize=8)
    roles = {
        "Training": style.SKY,
        "Scores α and λ": style.ORANGE,
        "Held out": "#CCCCCC",
        "Held out from the best model: tested": style.CASE,
    }
    handles = [Patch(color=colour, label=role) for role, colour in roles.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=4)

    axes, shades = panels["c"], plt.get_cmap("cividis")
    lowest = np.nanmin(tuning.deviance)
    for ratio, deviance in zip(tuning.l1_ratios, tuning.deviance, strict=True):
        axes.plot(tuning.lambdas, deviance, color=shades(ratio), lw=1.1)
    axes.plot(tuning.penalty, lowest, "o", color=style.CASE)
    # Poorly tuned models would flatten the region that matters.
    depth = max(np.nanmin(tuning.deviance[:, 0]) - lowest, 0.03)
    axes.set(xscale="log", xlabel="λ", ylabel="Inner deviance per event", title="c  Tuning")
    axes.set_ylim(lowest - 0.3 * depth, lowest + 4 * depth)
    # The largest α runs far past the top of the frame.
    in_frame = np.flatnonzero((tuning.deviance < lowest + 4 * depth).any(axis=0))
    weakest = tuning.lambdas[min(in_frame[-1] + 1, len(tuning.lambdas) - 1)]
    axes.set_xlim(weakest / 1.08, tuning.lambdas[0] * 1.08)
    decades = np.ptp(np.log10(axes.get_xlim()))
    steps = (1, 1.5, 2, 3, 5, 7) if decades < 0.8 else (1, 2, 5) if decades < 2 else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=steps))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter("")
    figure.colorbar(plt.cm.ScalarMappable(cmap=shades), ax=axes, label="α", aspect=35)
    return figure


def repetitions_figure(tests: pd.DataFrame, every_fold: pd.DataFrame, level: float) -> Figure:
    """The tested folds among all outer folds; both tables come from ``held_out_tests``."""
    figure, (left, right) = plt.subplots(1, 2, sharey=True)
    kinds = ["Other outer folds", "Best of its repetition", "Best, and kept"]
    colours = dict(zip(kinds, ["#BBBBBB", style.BLUE, style.CASE], strict=True))
    rank = every_fold.index.isin(tests.index) * (1 + every_fold.significant)
    folds = every_fold.assign(kind=np.array(kinds)[rank], p=every_fold.p.clip(lower=1e-6))
    for axes, x in ((left, "c_covariates"), (right, "p")):
        sns.scatterplot(
            folds.iloc[rank.argsort()], x=x, y="gain", hue="kind", palette=colours, style="kind",
            markers=dict(zip(kinds, ".o^", strict=True)), lw=0, legend=axes is left, ax=axes,
        )  # fmt: skip
        axes.axhline(0, color=style.GREY, lw=0.8)
    left.get_legend().remove()
    left.xaxis.set_major_locator(MaxNLocator(5))
    right.axvline(level, color=style.GREY, ls="--")
    left.set(
        xlabel="C of age alone in the fold", ylabel="Held-out gain in C", title="a  Which folds"
    )
    right.set(xscale="log", xlabel="p of the paired test", title="b  Their tests")
    right.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    right.xaxis.set_minor_formatter("")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def rates_figure(rates: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each score's table from ``rates_by_group``."""
    n_columns = min(len(rates), 2)
    n_rows = -(-len(rates) // 2)
    size = (style.WIDTH * (1 if n_columns == 2 else 0.6), 0.5 + 2.4 * n_rows)
    figure, panels = plt.subplots(n_rows, n_columns, figsize=size, sharey=True, squeeze=False)
    for axes, (name, table) in zip(panels.flat, rates.items(), strict=False):
        places = np.arange(len(table))
        margins = [table.observed - table.low, table.high - table.observed]
        axes.errorbar(places, table.observed, margins, fmt="o", ms=4, lw=1, label="Observed")
        axes.plot(places, table.predicted, "x--", color=style.CASE, lw=1, label="Predicted")
        axes.set_xticks(places, table.index)
        axes.set(title=name, xlabel="Decile of the score")
        axes.yaxis.set_major_locator(MaxNLocator(5))
    for axes in panels.flat[len(rates) :]:
        axes.remove()
    for axes in panels[:, 0]:
        axes.set_ylabel("Per 1,000 person-years")
    panels[0, 0].set_ylim(bottom=0)
    panels[0, 0].legend(loc="upper left")
    return figure


def _short(name: object) -> str:
    text = shorten(str(name), 200)
    return text if len(text) <= 28 else f"{text[:27]}…"
