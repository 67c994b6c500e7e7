"""What a time-to-event report says of its risks: what they mean, and how good they are."""

import pandas as pd

from markerbook.cohort.assembly import Cohort
from markerbook.evaluation.at_horizon import AtHorizon
from markerbook.privacy import FEWEST_SHOWN, headcount
from markerbook.report.manuscript.tables import competing_name
from markerbook.report.text import interval, literal, number


def horizon_table(found: AtHorizon) -> pd.DataFrame:
    """The AUC and the Brier score of the model and the baseline, and their differences."""
    rows = {
        name: [interval(each.model), interval(each.baseline), interval(each.difference, True)]
        for name, each in {"Time-dependent AUC": found.auc, "Brier score": found.brier}.items()
    }
    table = pd.DataFrame(rows, ["With the markers", "Baseline", "Difference"])
    return table.T.rename_axis("Measure")


def risk_meaning(cohort: Cohort, horizon: float) -> str:
    """Markdown that says what a risk is the chance of."""
    roles = cohort.roles
    span = f"by time {number(horizon)}"
    if roles.entry:
        span = f"within a time of {number(horizon)} after a person's entry"
    unit = f"in the unit of the column *{literal(roles.time)}*"
    chance = f"A risk is the chance of the event {span} ({unit})"
    if cohort.coding.has_competing:
        other = literal(competing_name(cohort))
        return f"{chance}, allowing that the competing event ({other}) may come first."
    return (
        f"{chance} **if nothing can prevent it**, since no competing event was named. If people "
        "can die first, fewer have the event than these risks say: name death in `competing`."
    )


def observed_text(found: AtHorizon, cohort: Cohort, horizon: float) -> str:
    """The observed risk beside the predicted; nothing if it would tell of a few people."""
    time = cohort.y["time"] - cohort.y.get("entry", 0)
    if headcount(cohort.event & (time <= horizon), cohort.groups) < FEWEST_SHOWN:
        return ""
    seen = found.incidence
    return (
        f"The observed risk is {seen.estimate:.1%} ({seen.low:.1%} to {seen.high:.1%}), and "
        f"observed over expected is {interval(found.observed_over_expected, digits=2)}."
    )
