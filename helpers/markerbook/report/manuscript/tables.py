"""The tables of a cohort's report. All are summaries: none has a row per person."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from markerbook.cohort.assembly import Cohort
from markerbook.cohort.checks import Check
from markerbook.cohort.coding import one_spelling
from markerbook.errors import some_of
from markerbook.evaluation.result import Evaluation
from markerbook.log_odds import at_prevalence
from markerbook.privacy import common_labels, count_text, headcount, is_few
from markerbook.report.tables import table_one
from markerbook.report.text import counted, csv_text
from markerbook.tables.features import label_key, label_keys

MOST_NAMES = 10


def participants(cohort: Cohort) -> pd.DataFrame:
    """The follow-up time and the covariates, by outcome."""
    roles = cohort.roles
    described = cohort.table.frame[list(dict.fromkeys([*roles.times, *roles.covariates]))]
    controls, cases = cohort.coding.names
    # The censored can be few, and their labels free text.
    names = [
        f"{roles.outcome}: {label}" for label in ("censored" if roles.time else controls, cases)
    ]
    group = cohort.event * 1
    if cohort.coding.has_competing:
        others = cohort.y["competing"].to_numpy(bool)
        if any(is_few(headcount(rows, cohort.groups)) for rows in (others, ~others & (group == 0))):
            names[0] += " or competing event"
        else:
            group += 2 * others
            names.append(f"Competing event: {competing_name(cohort)}")
    return table_one(described.apply(one_spelling), group, names, people=cohort.groups)


def competing_name(cohort: Cohort) -> str:
    """Its labels and columns, without any label that only a few people have."""
    coding = cohort.coding
    common = common_labels(label_keys(cohort.table.frame[cohort.roles.outcome]), cohort.groups)
    quoted = [label for label in coding.competing if label_key(label) in common]
    rare = ["another label"] * (len(quoted) < len(coding.competing))
    return " or ".join([*quoted, *coding.competing_columns, *rare])


def left_out(cohort: Cohort) -> pd.DataFrame:
    """Columns by name, and samples by count alone."""
    by_reason = defaultdict(list)
    for column, reason in cohort.columns_left_out.items():
        by_reason[reason].append(column)
    rows = [(why, f"{count_text(n)} samples", "") for why, n in cohort.samples_left_out.items()]
    rows += [
        (reason, counted(len(names), "column"), some_of(names, MOST_NAMES))
        for reason, names in by_reason.items()
    ]
    return pd.DataFrame(rows, columns=["Reason", "Left out", "Names"])


def columns_csv(cohort: Cohort) -> str:
    """What became of every column that was read."""
    roles = cohort.roles
    uses = dict.fromkeys(cohort.markers.columns, "marker")
    uses |= dict.fromkeys(roles.subgroups, "subgroups")
    uses |= {roles.batch: "batch", roles.site: "site", roles.group: "group"}
    uses |= dict.fromkeys(roles.controls, "control")
    uses |= {roles.entry: "entry"} | dict.fromkeys(roles.competing, "competing event")
    uses |= {
        c: "entry and covariate" if c == roles.entry else "covariate" for c in roles.covariates
    }
    uses |= {roles.time: "time", roles.outcome: "outcome"}
    rows = (
        {"column": c, "use": uses.get(c, "left out"), "reason": cohort.columns_left_out.get(c)}
        for c in cohort.table.frame.columns
    )
    return csv_text(["column", "use", "reason"], rows)


def checks(found: Iterable[Check]) -> pd.DataFrame:
    rows = [(each.name, "passed" if each.passed else "LOOK", each.found) for each in found]
    return pd.DataFrame(rows, columns=["Check", "Result", "What was found"])


def per_person_csv(cohort: Cohort, result: Evaluation, prevalence: float | None = None) -> str:
    """Each sample's held-out risk, averaged over the repeats. Only for those who ask."""
    risks = result.predictions.set_index("row")[["risk", "baseline_risk"]]
    risks = at_prevalence(risks, cohort.event.mean(), prevalence).groupby("row").mean()
    ids = cohort.table.frame[cohort.id_column] if cohort.id_column else cohort.X.index
    table = risks.assign(sample=np.asarray(ids)[risks.index], outcome=cohort.event[risks.index] * 1)
    return csv_text(["sample", "outcome", "risk", "baseline_risk"], table.to_dict("records"))


def reasons(counts: Mapping[str, int]) -> str:
    each = (f"{count_text(n)} ({why[0].lower()}{why[1:]})" for why, n in counts.items())
    return "; ".join(each) or "none"
