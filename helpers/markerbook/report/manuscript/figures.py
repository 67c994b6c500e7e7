"""The figures that a paper on a prediction model needs. None gives away a person's value."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from markerbook.cohort.assembly import Cohort
from markerbook.evaluation.result import Evaluation
from markerbook.metrics.follow_up import FollowUp
from markerbook.metrics.incidence import cumulative_incidence, status_at
from markerbook.privacy import FEWEST_SHOWN, in_large_steps, is_few
from markerbook.report.flow import flow_chart
from markerbook.report.style import BLUE, GREY, ORANGE, VERMILION, WIDTH

THIRDS = {"Lowest third": BLUE, "Middle third": ORANGE, "Highest third": VERMILION}
HALVES = {"Lower half": BLUE, "Upper half": VERMILION}
EVENTS_FOR_THIRDS = 45


def mean_roc(result: Evaluation, column: str) -> pd.Series:
    """Sensitivity by false-positive rate, averaged over the folds as the AUC is.

    With follow-up, a case has the event by the horizon, and censoring is weighted for.
    """
    outcome = result.outcome
    status = status_at(outcome.observed(np.arange(len(outcome.event))), result.horizon)
    n_controls = np.sum(~status.is_case & (status.weight > 0))
    rates = np.linspace(0, 1, 1 + np.clip(n_controls // FEWEST_SHOWN, 1, 100))
    curves = []
    for _, fold in result.predictions.dropna(subset=column).groupby(["repeat", "fold"]):
        known = status[fold["row"].to_numpy()]
        if len(np.unique(known.is_case[known.weight > 0])) == 2:
            false, true, _ = roc_curve(known.is_case, fold[column], sample_weight=known.weight)
            curves.append(np.interp(rates, false, true))
    return pd.DataFrame(curves, columns=rates).mean()


def roc_figure(result: Evaluation) -> Figure:
    """The held-out ROC curves of the model and of the covariates alone."""
    figure = Figure(figsize=(0.56 * WIDTH, 4))
    axes = figure.subplots()
    lines = {"Model": ("risk" if result.has_risks else "score", BLUE)}
    if (result.folds["baseline"] != 0.5).any():
        lines["Covariates alone"] = "baseline_risk", VERMILION
    for label, (column, colour) in lines.items():
        curve = mean_roc(result, column)
        axes.plot([0, *curve.index], [0, *curve], color=colour, label=label, clip_on=False)
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1, label="Chance")
    by = "" if result.horizon is None else f" by time {result.horizon:,.4g}"
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="1 − specificity", ylabel=f"Sensitivity{by}")
    axes.legend(loc="lower right")
    return figure


def incidence_by_risk(result: Evaluation, people: NDArray | None = None) -> dict[str, pd.DataFrame]:
    """Cumulative incidence and the number at risk, at round times, in groups of held-out risk.

    A value is missing where it, or the step to it, would rest on a few people.
    """
    risk = result.predictions.groupby("row")["risk" if result.has_risks else "score"].mean()
    follow_up = FollowUp.read(result.outcome.observed(risk.index.to_numpy())).since_entry()
    each = 1 if people is None else len(people) / len(set(people))
    names = THIRDS if follow_up.event.sum() / each >= EVENTS_FOR_THIRDS else HALVES
    end = np.quantile(follow_up.time, 0.95)
    times = MaxNLocator(12, steps=[1, 2, 2.5, 5, 10]).tick_values(0, end)
    group = pd.qcut(risk.rank(method="first"), len(names), labels=False).to_numpy()
    tables = {}
    for place, name in enumerate(names):
        table = cumulative_incidence(follow_up[group == place], times[times <= end], each)
        is_followed = table["at_risk"] >= FEWEST_SHOWN
        shown = table[["risk", "low", "high"]][in_large_steps(table["events"]) & is_followed]
        at_risk = table["at_risk"]
        is_counted = in_large_steps(at_risk, at_risk.iloc[0]) & ~at_risk.map(is_few)
        tables[name] = shown.reindex(table.index).assign(at_risk=at_risk.where(is_counted))
    return tables


def incidence_figure(result: Evaluation, people: NDArray | None = None, time: str = "") -> Figure:
    """Those curves with their 95% intervals, above the numbers at risk."""
    tables = incidence_by_risk(result, people)
    figure = Figure(figsize=(0.85 * WIDTH, 4.2))
    axes, counts = figure.subplots(2, sharex=True, height_ratios=[13, len(tables)])
    for row, (name, table) in enumerate(tables.items()):
        shown, colour = table.dropna(subset="risk"), (THIRDS | HALVES)[name]
        label = name if len(shown) > 1 else f"{name}: too few events to draw"
        axes.plot(shown["risk"], marker="osD"[row], ms=4, color=colour, label=label)
        axes.fill_between(shown.index, shown["low"], shown["high"], color=colour, alpha=0.15, lw=0)
        for moment, n in table["at_risk"].items():
            text = "–" if np.isnan(n) else f"{n:,.0f}"
            counts.text(moment, row, text, ha="center", va="center", size=8)
    axes.set(ylabel="Cumulative incidence", ylim=(0, None), xticks=table.index)
    axes.set_xlabel(f"Time since entry ({time})" if time else "Time since entry")
    axes.tick_params(labelbottom=True)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(title="Held-out risk", loc="upper left", alignment="left", reverse=True)
    counts.set(ylim=(-0.5, len(tables) - 0.5), frame_on=False)
    counts.set_yticks(range(len(tables)), list(tables))
    counts.set_title("Number at risk", fontsize=9)
    counts.tick_params(length=0, pad=14, labelbottom=False)
    return figure


def flow_figure(cohort: Cohort) -> Figure:
    """From the samples read to those analysed, with each reason for leaving some out."""
    return flow_chart(cohort.samples_left_out, len(cohort.X), _endings(cohort))


def _endings(cohort: Cohort) -> list[str]:
    n_events = int(cohort.event.sum())
    n_others = len(cohort.X) - n_events
    if not cohort.roles.time:
        return [f"{n_events:,} cases", f"{n_others:,} controls"]
    n_competing = int(np.sum(cohort.y.get("competing", 0)))
    others = {"with a competing event": n_competing, "censored": n_others - n_competing}
    if any(map(is_few, others.values())):
        others = {"without it": n_others}
    return [f"{n:,} {what}" for what, n in ({"with the event": n_events} | others).items() if n]
