"""What tells one cohort's report from another's, in plain text."""

from pathlib import Path

from markerbook.cohort.assembly import Cohort
from markerbook.report.manuscript.tables import competing_name
from markerbook.report.text import counted, listing


def cohort_facts(cohort: Cohort, *files: str | None) -> dict[str, str]:
    """The files, the outcome and the covariates, for ``chapter.opening``."""
    roles, (controls, cases) = cohort.roles, cohort.coding.names
    n, n_events = len(cohort.X), cohort.event.sum()
    n_markers = cohort.X.shape[1] - len(cohort.covariates)
    names = listing(Path(file).name for file in files if file)
    outcome = f"{n_events:,} cases ({cases}), {n - n_events:,} controls ({controls})"
    if roles.time:
        outcome = f"{n_events:,} events ({cases}), with the time in {roles.time}"
        outcome += f" and entry in {roles.entry}" * bool(roles.entry)
        outcome += f"; {competing_name(cohort)} competes" if cohort.coding.has_competing else ""
    return {
        "Data": f"{names}: {n:,} samples, {counted(n_markers, 'marker')}",
        "Outcome": f"{roles.outcome}: {outcome}",
        "Covariates": listing(roles.covariates),
    }
