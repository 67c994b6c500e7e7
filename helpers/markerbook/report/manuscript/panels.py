"""Markers' effects, the size of a panel, and the model as a clinical test, ready for a report."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from markerbook.cohort.assembly import Cohort
from markerbook.cohort.panels import adjusted_batches
from markerbook.evaluation.clinical_test import Accuracy
from markerbook.evaluation.result import Evaluation
from markerbook.methods.effects.ratios import PanelEffects
from markerbook.metrics.binary import Estimate
from markerbook.report.manuscript.model_table import unit_of
from markerbook.report.style import BLUE, GREY, SKY, VERMILION, WIDTH
from markerbook.report.text import decimal, interval, listing, p_text

_RATES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}


def ratio_name(cohort: Cohort) -> str:
    if not cohort.roles.time:
        return "Odds ratio"
    return "Cause-specific hazard ratio" if cohort.coding.has_competing else "Hazard ratio"


def adjustment(cohort: Cohort) -> str:
    """What the tests of the markers allow for, as in "adjusted for age and plate"."""
    names = [*cohort.roles.covariates, *adjusted_batches(cohort)]
    text = f"adjusted for {listing(names)}" if names else "unadjusted"
    return text + ", allowing for repeated samples" * (cohort.groups is not None)


def panel_table(found: PanelEffects, cohort: Cohort) -> pd.DataFrame:
    """Each term's ratio for a step in its own unit and, if it is a measurement, for an SD."""
    rows = []
    for name, term in found.terms.iterrows():
        feature, limits = cohort.features[name], term[["ratio", "low", "high"]].to_numpy(float)
        is_number = feature.equals is None and cohort.X[name].nunique() > 2
        with np.errstate(over="ignore"):
            per_sd = _ratio(*limits ** cohort.X[name].std()) if is_number else ""
        rows.append((feature.column, unit_of(feature), _ratio(*limits), per_sd, p_text(term["p"])))
    return pd.DataFrame(rows, columns=["Term", "Unit", ratio_name(cohort), "Per SD", "p"])


def marker_table(found: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """In numbers, since its file may be long and is meant for further use."""
    names = {"ratio": ratio_name(cohort), "low": "Low", "high": "High", "fdr": "FDR"}
    table = found.rename(columns=names | {"problem": "Note"}).rename_axis("Marker").reset_index()
    return table if (table["Note"] != "").any() else table.drop(columns="Note")


def hazards_table(found: pd.DataFrame) -> pd.DataFrame:
    drift = found["trend"].where(found["p"] < 0.05).map({1: "rises", -1: "falls"}).fillna("")
    columns = {"χ²": found["chi_square"].map("{:.1f}".format), "p": found["p"].map(p_text)}
    table = pd.DataFrame(columns).assign(**{"With time, the ratio": drift} if drift.any() else {})
    return table.rename_axis("Term")


def size_figure(gains: Mapping[int, Estimate], result: Evaluation, label: str) -> Figure:
    """The gain against the number of markers, beside that of the reported model."""
    figure = Figure(figsize=(0.8 * WIDTH, 2.8))
    axes, sizes = figure.subplots(), [0, *gains]
    centre, low, high = np.array(
        [(0, 0, 0), *((g.estimate, g.low, g.high) for g in gains.values())]
    ).T
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.fill_between(sizes, low, high, color=SKY, alpha=0.3, linewidth=0)
    axes.plot(sizes, centre, "o-", color=BLUE, markersize=3.5, label="Forward selection")
    axes.axhline(result.gain.estimate, color=VERMILION, linestyle="--", label=label)
    axes.set(xlabel="Markers in the panel", ylabel=f"Gain in held-out {result.metric}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    return figure


def accuracy_table(found: Accuracy) -> pd.DataFrame:
    rows = {}
    for name, rule in found.rules.iterrows():
        cutoffs = dict.fromkeys(f"{100 * each:g}" for each in (rule["up_to"], rule["above"]))
        rows[name] = {
            "Risk": " to ".join(cutoffs),
            **{label: per_cent(rule[key]) for key, label in _RATES.items()},
            "Grey zone": per_cent(rule["grey"]) if str(name).startswith("Two") else "",
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Cut-off")


def subgroup_table(found: pd.DataFrame, metric: str) -> pd.DataFrame:
    def shown(column: str, between: str = "–") -> pd.Series:
        return found[column].map(lambda each: interval(each, False, 2, between) * _estimated(each))

    table = {
        "People\n(events)": found["people"].map("{:,}".format)
        + found["events"].map(" ({:,})".format),
        metric: shown("held_out"),
        "Gain": shown("gain", " to "),
        "Observed /\nexpected": shown("observed_over_expected"),
        **{_RATES[key]: found[key].map(per_cent) for key in ("sensitivity", "specificity")},
    }
    names = pd.Index([f"{column}: {level}" for column, level in found.index], name="Subgroup")
    return pd.DataFrame(table).set_axis(names)


def per_cent(share: Estimate) -> str:
    """``87 (79–93)``, with a decimal where whole numbers would hide the interval."""
    if not _estimated(share):
        return ""
    digits = int(share.high - share.low < 0.03)
    return interval([100 * share.estimate, 100 * share.low, 100 * share.high], False, digits, "–")


def p_is(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_text(p) or 'undefined'}"


def _estimated(each: Estimate) -> bool:
    return not np.isnan(each.estimate)


def _ratio(ratio: float, low: float, high: float) -> str:
    """With as many digits as tell a small effect per unit from 1."""
    width = high - low
    digits = int(np.clip(1 - np.floor(np.log10(width)), 2, 10)) if 0 < width < np.inf else 2

    def text(value: float) -> str:
        if value in (0, np.inf):
            return "∞" if value else "0"
        return decimal(value, digits=digits) if 0.1 <= value < 10 else f"{value:.3g}"

    return f"{'none finite' if np.isnan(ratio) else text(ratio)} ({text(low)} to {text(high)})"
