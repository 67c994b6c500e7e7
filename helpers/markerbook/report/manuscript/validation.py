"""What is said and shown of a finished model's test in new people."""

import numpy as np
import pandas as pd

from markerbook import __version__
from markerbook.cohort import leaks
from markerbook.cohort.markers import EXCLUDED
from markerbook.cohort.validation import Validation
from markerbook.models.published import PUBLISHED
from markerbook.models.saved import SavedModel
from markerbook.report.chapter import Chapter
from markerbook.report.manuscript.checklist import CODE
from markerbook.report.manuscript.prevalence import at_text
from markerbook.report.manuscript.prose import outcome_text
from markerbook.report.manuscript.tables import reasons
from markerbook.report.plots import calibration_figure, decision_figure
from markerbook.report.text import counted, interval, listing, literal, number, some_of

FAR_OFF = 2
RISK_MEASURES = {
    "horizon_auc": ("Time-dependent AUC", "1"),
    "observed_over_expected": ("Observed over expected", "1"),
    "calibration_intercept": ("Calibration intercept", "0"),
    "brier": ("Brier score", "0"),
    "baseline_brier": ("Brier score of the baseline", ""),
}


def show_validation(chapter: Chapter, found: Validation, prefix: str = "") -> None:
    """The table of performance, the calibration plot and the decision curve."""
    chapter.table(
        validation_table(found),
        f"The model in {found.n_samples:,} new people, {found.n_events:,} with the outcome. The "
        "baseline, and the weight of the markers' score beside it, are cross-validated in them.",
        name=f"{prefix}performance",
    )
    if found.no_risks:
        chapter.say(f"The model's risks could not be tested, as {found.no_risks}.")
        return
    chapter.figure(
        calibration_figure(found.unchanged, found.prevalence, "Model"),
        f"The unchanged model's risks{_when(found)} in bins, against what was observed, with 95% "
        "intervals.",
        name=f"{prefix}calibration",
    )
    chapter.figure(
        decision_figure(found.unchanged, found.prevalence),
        "Net benefit of acting on the unchanged model's risks.",
        name=f"{prefix}decision_curve",
    )
    if len(found.unchanged.predictions) < found.n_samples:
        chapter.say("Risks leave out those who entered at times that the model does not cover.")


def validation_table(found: Validation) -> pd.DataFrame:
    added, metric = found.added, found.added.metric
    rows = {f"{metric} of the model, unchanged": (interval(found.model), "1")}
    if found.cohort.covariates:
        rows[f"{metric} of the covariates alone"] = interval(added.baseline), ""
        rows[f"{metric} of the covariates and the markers' score"] = interval(added.held_out), ""
    rows[f"Gain over {_baseline(found)}"] = interval(added.gain, signed=True), "above 0"
    if np.isfinite(found.slope.estimate):
        rows["Calibration slope"] = interval(found.slope, digits=2), "1"
    for key, (label, ideal) in RISK_MEASURES.items():
        if key in found.risks:
            digits = 2 if key.startswith(("observed", "calibration")) else 3
            when = "" if key == "calibration_intercept" else _when(found)
            rows[label + when] = interval(found.risks[key], digits=digits), ideal
    table = pd.DataFrame.from_dict(rows, "index", columns=["Estimate (95% interval)", "Ideal"])
    return table.rename_axis("Measure")


def terms_as_read(model: SavedModel) -> pd.DataFrame:
    """Each term with its role. A typed term is named by the formula that it was taken for."""
    rows = [("Constant", "", model.intercept, np.nan)] * bool(model.intercept)
    for term in model.terms:
        name = (" > " if term.versus else " × ").join(term.features)
        role = "marker" if set(term.features) & set(model.markers) else "covariate"
        weight = np.nan if term.curve else term.coefficient
        rows.append(
            (name + ", its curve" * bool(term.curve), role, weight, np.exp(min(weight, 99)))
        )
    table = pd.DataFrame(rows, columns=["Term", "Role", "Coefficient", "exp(coefficient)"])
    return table if model.method == PUBLISHED else table.iloc[:, :3]


def calibration_text(found: Validation) -> str:
    """Markdown: whether the risks can be believed, which the gain does not say."""
    slope, parts = found.slope, []
    if ratio := found.risks.get("observed_over_expected"):
        verdict = "too low" if ratio.low > 1 else "too high" if ratio.high < 1 else ""
        parts.append(
            f"Its risks{_when(found)} are {verdict or 'not clearly too high or too low'}: "
            f"observed over expected is {interval(ratio, digits=2)}."
        )
    if np.isfinite(slope.estimate):
        spread = ", so it overstates how much people differ" if slope.high < 1 else ""
        spread = ", so it understates how much people differ" if slope.low > 1 else spread
        spread = ": a higher score goes with a lower risk" if slope.high < 0 else spread
        parts.append(f"The calibration slope is {interval(slope, digits=2)}{spread}.")
    if found.no_risks:
        parts.append(f"It gives no risks to test, as {found.no_risks}.")
    return " ".join(parts)


def validation_attention(model: SavedModel, found: Validation) -> list[str]:
    """Markdown: what a reader should look into before trusting the figures."""
    cohort, points = found.cohort, []
    ratio = found.risks.get("observed_over_expected")
    if ratio and not 1 / FAR_OFF < ratio.estimate < FAR_OFF:
        points.append(
            "**The risks are far off.** Check each term's unit, logarithm and centring against "
            "the model's source."
            + " If either sample is of cases and controls, set `prevalence`."
            * (not cohort.roles.time and found.prevalence is None)
        )
    if not model.markers:
        points.append(
            "**Every term of the model is a covariate**, so there is no gain to test. If some "
            "are markers, name them in `markers`."
        )
    signs = leaks.signs_by_name(
        [c for c, why in cohort.columns_left_out.items() if why != EXCLUDED], []
    )
    if unused := [c for c, (why, share) in signs.items() if why == leaks.CLINICAL and share >= 0.5]:
        points.append(
            f"**The baseline lacks {literal(some_of(unused))}.** Markers that only follow a "
            "clinical fact show a gain unless it is among the `covariates`."
        )
    if cohort.coding.has_competing and ratio and model.hazards and not model.hazards.competing:
        points.append(
            "**The model has no hazard for the competing event.** Its risks are compared with the "
            "cumulative incidence, which those of an ordinary Cox model overstate."
        )
    return points


def validation_methods(
    model: SavedModel, file: str, found: Validation, updating: str, seed: int
) -> str:
    parts = [
        outcome_text(found.cohort, is_modelled=False),
        *_sections(model, file, found).values(),
        updating,
        f"The analysis used markerbook {__version__} with the seed {seed}.",
    ]
    return "\n\n".join(" ".join(some) for some in (parts[:3], parts[3:-2], parts[-2:]))


def validation_items(
    model: SavedModel, file: str, found: Validation, updating: str
) -> pd.DataFrame:
    """The TRIPOD+AI items (Collins et al. 2024) on evaluating a model that a run can answer."""
    said = _sections(model, file, found)
    figures = validation_table(found).iloc[:, 0]
    items = [
        ("8a", "Outcome", outcome_text(found.cohort, is_modelled=False)),
        ("11", "Missing data", said["missing"]),
        ("12e", "Performance measures", f"{said['gain']} {said['risks']}"),
        ("12f, 24", "Model updating", updating),
        ("12g", "How predictions were calculated", said["model"]),
        ("18f", "Code", CODE),
        (
            "20a, 21",
            "Participants and events",
            f"{found.n_samples:,} people were analysed, {found.n_events:,} with the outcome. "
            f"Left out: {reasons(found.left_out)}.",
        ),
        ("20b", "Characteristics", "See the table of the people analysed."),
        (
            "23a",
            "Performance",
            "".join(f"{name}: {value}. " for name, value in figures.items())
            + f"Answer: {found.added.answer}.",
        ),
    ]
    return pd.DataFrame(items, columns=["Item", "Topic", "This run"])


def _sections(model: SavedModel, file: str, found: Validation) -> dict[str, str]:
    cohort, added = found.cohort, found.added
    family = "Cox" if cohort.roles.time else "logistic"
    gain = f"Discrimination was measured by the {added.metric}, against chance (0.5)."
    if cohort.covariates:
        gain = (
            f"Discrimination was measured by the {added.metric}. The markers' added value was the "
            f"gain from adding their part of the score, as one variable, to a {family} model of "
            f"{listing(cohort.roles.covariates)}. The models with and without it were "
            f"fitted to these people in {counted(added.n_repeats, 'round')} of stratified "
            f"{added.folds['fold'].nunique()}-fold cross-validation, with splines and interactions "
            "where the data supported them, and with Nadeau and Bengio's 95% intervals."
        )
    if names := "; ".join(each.name[0].lower() + each.name[1:] for each in added.challenges):
        gain += f" The gain was then estimated under further conditions ({names})."
    risks = f"The calibration slope was the score's coefficient in a {family} model."
    risks *= bool(np.isfinite(found.slope.estimate))
    if not found.no_risks:
        against = " against the Aalen-Johansen estimate" * bool(cohort.roles.time)
        risks += (
            f" Risks{_when(found)} were assessed{against} by the ratio of observed to expected, "
            "the Brier score, a calibration plot and a decision curve."
        )
    if found.prevalence is not None:
        risks += " Cases and controls were weighted to that prevalence"
        risks += ", and the model's intercept was moved to it." if model.known_share else "."
    has_fills = any(feature.fill is not None for feature in model.preprocessing.values())
    return {
        "model": f"The model in {file}, with {counted(len(model.terms), 'term')}, was applied "
        "without updating to one sample from each person.",
        "missing": "A missing predictor took the value that the model holds for it."
        if has_fills
        else "People who lacked one of the model's predictors were left out.",
        "gain": gain,
        "risks": risks,
    }


def _baseline(found: Validation) -> str:
    return "the covariates" if found.cohort.covariates else "chance"


def _when(found: Validation) -> str:
    if found.prevalence is not None:
        return at_text(found.prevalence)
    return "" if found.added.horizon is None else f" by time {number(found.added.horizon)}"
