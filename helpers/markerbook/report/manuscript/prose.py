"""What a paper about a cohort's analysis must say, in plain text made from the run."""

from markerbook import __version__
from markerbook.cohort.assembly import Cohort
from markerbook.cohort.validation import Validation
from markerbook.errors import some_of
from markerbook.evaluation.candidates import ORDINARY, Contest
from markerbook.privacy import count_text
from markerbook.report.manuscript.panels import adjustment, ratio_name
from markerbook.report.manuscript.prevalence import correction_text
from markerbook.report.manuscript.size import size_text
from markerbook.report.manuscript.tables import competing_name, reasons
from markerbook.report.text import counted, listing, number

PARAGRAPHS = [
    ("outcome", "predictors", "giveaways", "missing"),
    ("development", "size", "effects"),
    ("measures", "prevalence", "test", "subgroups"),
    ("challenges", "external", "software"),
]
_CLINICAL_TEST = (
    "Each fold was classified at cut-offs chosen on the other people's held-out risks. "
    "Sensitivity, specificity and predictive values have Wilson's intervals, counting each "
    "person once and widened for disagreement between rounds."
)


def methods_paragraph(
    cohort: Cohort,
    contest: Contest,
    external: Validation | None,
    seed: int,
    prevalence: float | None = None,
) -> str:
    """The methods, as paragraphs with a blank line between them."""
    said = method_texts(cohort, contest, external)
    said["software"] = f"The analysis used markerbook {__version__} with the seed {seed}."
    if prevalence is not None:
        said["prevalence"] = correction_text(contest.picked, prevalence)
    paragraphs = (" ".join(said[key] for key in keys if said.get(key)) for keys in PARAGRAPHS)
    return "\n\n".join(paragraphs)


def method_texts(cohort: Cohort, contest: Contest, external: Validation | None) -> dict[str, str]:
    return {
        "outcome": outcome_text(cohort),
        "predictors": _predictors(cohort),
        "giveaways": _giveaways(cohort),
        "missing": _missing(cohort),
        "development": _development(cohort, contest),
        "size": size_text(cohort, contest),
        "effects": _effects(cohort, contest),
        "measures": _measures(cohort, contest),
        "test": _CLINICAL_TEST,
        "subgroups": _subgroups(cohort),
        "challenges": _challenges(contest),
        "external": _external(external) if external else "There was no external validation.",
    }


def participants_text(cohort: Cohort) -> str:
    text = f"{len(cohort.X):,} samples were analysed, {cohort.event.sum():,} with the outcome."
    left_out = cohort.samples_left_out
    return f"{text} Left out: {reasons(left_out)}." if left_out else f"{text} None was left out."


def outcome_text(cohort: Cohort, is_modelled: bool = True) -> str:
    """Without ``is_modelled``, nothing is said of a model of the competing event."""
    roles, (controls, cases) = cohort.roles, cohort.coding.names
    n, n_events = len(cohort.X), cohort.event.sum()
    if roles.time:
        return (
            f"The outcome was the time ({roles.time}) until {roles.outcome} was {cases}, with "
            f"{n_events:,} events among {n:,} samples."
            f"{_competing(cohort, is_modelled)}{_entry(cohort)}"
        )
    return (
        f"The outcome was {roles.outcome}: {n_events:,} cases ({cases}) against "
        f"{n - n_events:,} controls ({controls})."
    )


def _competing(cohort: Cohort, is_modelled: bool) -> str:
    if not cohort.coding.has_competing:
        return ""
    return (
        f" A competing event ({competing_name(cohort)}) ended the follow-up of "
        f"{count_text(cohort.y['competing'].sum())}. The C index describes the event's "
        "cause-specific hazard, and risks are cumulative incidences."
    ) + is_modelled * (
        " Each cause had its own Cox model, and the competing event's used the same covariates and "
        "no further markers."
    )


def _entry(cohort: Cohort) -> str:
    if not cohort.roles.entry:
        return ""
    return (
        f" People were at risk only after their entry ({cohort.roles.entry}). The C index compared "
        "those at risk together on that time scale, and risks ran from each person's own entry."
    )


def _predictors(cohort: Cohort) -> str:
    n_logged, n_markers = sum(f.log2 for f in cohort.features.values()), cohort.markers.shape[1]
    scale = "log2-transformed" if n_logged else "on the scale given"
    scale = f"{n_logged:,} of them {scale}" if 0 < n_logged < n_markers else scale
    text = f"There were {cohort.markers.shape[1]:,} candidate markers, {scale}"
    if not cohort.covariates:
        return text + ", and no covariates."
    return (
        f"{text}. Every model also held {listing(cohort.roles.covariates)}, with categories as "
        "indicators. Within each training fold, shrunken linear splines and two-way interactions "
        "of these were added where they raised the marginal likelihood."
    )


def _giveaways(cohort: Cohort) -> str:
    names = some_of(name for name in cohort.giveaways if name not in cohort.X)
    return names and f"Columns that gave the outcome away ({names}) were excluded beforehand."


def _missing(cohort: Cohort) -> str:
    gaps = cohort.X.isna().to_numpy()
    text = "No value of these predictors was missing."
    if gaps.any():
        text = f"Missing values ({count_text(gaps.sum())} of {gaps.size:,}) were replaced by the "
        text += "training fold's median, and in the final model by a rounded central value."
    if any(column in cohort.X for column in cohort.table.below_limit):
        text += " Values under a detection limit were set to a round number at or just below "
        text += "their column's lowest measured value."
    if cycles := [name for name, feature in cohort.features.items() if feature.ct]:
        text += f" In Ct values ({some_of(cycles)}), non-detects were set to the last cycle."
    if any(column in cohort.X for column in cohort.table.above_limit):
        text += " Values above a limit were set to a round number at or just above the highest."
    return text


def _development(cohort: Cohort, contest: Contest) -> str:
    folds = contest.picked.folds
    grouped = "" if cohort.groups is None else ", with related samples kept in one fold"
    design = (
        f"stratified {folds['fold'].nunique()}-fold cross-validation in "
        f"{counted(folds['repeat'].nunique(), 'round')}{grouped}"
    )
    if list(contest.evaluations) == [ORDINARY]:
        return (
            f"All the markers entered one {'Cox' if cohort.roles.time else 'logistic'} model, "
            f"without selection or penalty. It was tested by {design}, and refitted to everyone."
        )
    merit = "least deviance in its inner folds" if contest.by_deviance else "best held-out result"
    if len(contest.evaluations) == 1:
        return (
            f"One method, {contest.winner}, was tested by {design}, and refitted to everyone. "
            f"{_cap(contest)}Any selection and tuning were repeated inside every training fold."
        )
    return (
        f"The candidates ({listing(contest.evaluations)}) were compared by {design}. "
        f"{_cap(contest)}Marker selection, "
        "tuning and the choice among the candidates were repeated inside every training fold. "
        f"The candidate with the {merit}, {contest.winner}, was refitted to everyone."
    )


def _measures(cohort: Cohort, contest: Contest) -> str:
    picked = contest.picked
    family = "Cox" if cohort.roles.time else "logistic"
    baseline = f"a {family} model of the covariates alone" if cohort.covariates else "chance (0.5)"
    horizon = "" if picked.horizon is None else f" at time {number(picked.horizon)}"
    return (
        f"The held-out {picked.metric} was compared with that of {baseline} on the same folds, "
        "with Nadeau and Bengio's 95% intervals. Held-out risks were assessed by ROC curves "
        f"averaged over the folds, a calibration plot and slope, and a decision curve{horizon}."
    ) + bool(horizon) * (
        " Observed risks were Aalen and Johansen's estimates. The time-dependent AUC and the Brier "
        "score at that time were weighted by the inverse probability of censoring."
    )


def _cap(contest: Contest) -> str:
    caps = [getattr(each.model, "max_markers", None) for each in contest.evaluations.values()]
    is_capped = all(caps) or (any(caps) and "Forward selection" in contest.evaluations)
    return (
        f"Each fit was held to {counted(max(filter(None, caps)), 'marker')}. " if is_capped else ""
    )


def _effects(cohort: Cohort, contest: Contest) -> str:
    text = (
        f"Each marker's {ratio_name(cohort).lower()} was {adjustment(cohort)}, with Benjamini and "
        "Hochberg's false discovery rate."
    )
    if contest.winner == ORDINARY:
        text += " The markers were tested together by the likelihood ratio."
    return text + bool(cohort.roles.time) * (
        " Ties took Breslow's rule, and proportional hazards were tested as by Grambsch and "
        "Therneau."
    )


def _subgroups(cohort: Cohort) -> str:
    if not cohort.roles.subgroups:
        return "Subgroups were not examined."
    return f"Performance was also given by {listing(cohort.roles.subgroups)}."


def _challenges(contest: Contest) -> str:
    names = [each.name[0].lower() + each.name[1:] for each in contest.picked.challenges]
    if not names:
        return ""
    return (
        f"The gain was then estimated under further conditions ({'; '.join(names)}), and the "
        "conclusion was the weakest that any of them gave."
    )


def _external(found: Validation) -> str:
    return (
        f"The saved model was applied without updating to {found.n_samples:,} further people, "
        f"{found.n_events:,} with the outcome. There, the markers' part of its score was tested "
        "against the covariates by cross-validation, with the baseline fitted to those people."
    )
