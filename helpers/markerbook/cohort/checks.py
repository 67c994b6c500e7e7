"""Things about a cohort that do not stop the analysis, but change how to read it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from markerbook.cohort.assembly import Cohort
from markerbook.cohort.markers import CONTROL_PROBE
from markerbook.cohort.roles import event_and_time
from markerbook.columnwise import by_slabs
from markerbook.errors import some_of
from markerbook.metrics.sample_size import EXPLAINED, riley_sample_size
from markerbook.privacy import FEW, common_labels, count_text, headcount
from markerbook.tables.features import RARE_LEVELS, label_keys

VERY_STRONG = 0.9
SKEWED = 2.0


@dataclass(frozen=True)
class Check:
    """``found`` is plain text."""

    name: str
    passed: bool
    found: str


def data_checks(cohort: Cohort, horizon: float | None = None) -> list[Check]:
    return [
        _leaks(cohort),
        _strength(cohort),
        _repeats(cohort),
        *(_batch(cohort, column) for column in cohort.batches),
        *_probes(cohort),
        _gaps(cohort),
        _skew(cohort),
        size_check(cohort, horizon),
    ]


def _leaks(cohort: Cohort) -> Check:
    kept = [name for name in cohort.giveaways if name in cohort.X]
    dropped = [name for name in cohort.giveaways if name not in kept]
    found = [
        f"Kept on your word, though they give the outcome or its time away: {some_of(kept)}."
        if kept
        else "No marker gives the outcome or its time away.",
        f"Left out, and would have: {some_of(dropped)}." * bool(dropped),
    ]
    return Check("Leaks", not kept, " ".join(found).strip())


def _probes(cohort: Cohort) -> list[Check]:
    unused = [column for column, why in cohort.columns_left_out.items() if why == CONTROL_PROBE]
    found = (
        f"The file has control probes: {some_of(unused)}. Name them in controls, to test whether "
        "they could account for a gain."
    )
    return [Check("Control probes", False, found)] if unused else []


def _strength(cohort: Cohort) -> Check:
    strength = cohort.strength.sort_values(ascending=False, kind="stable")
    strong = strength.index[strength >= VERY_STRONG]
    if not len(strong):
        found = f"The strongest marker alone has an apparent AUC of {strength.iloc[0]:.2f}."
        return Check("Single markers", True, found)
    found = (
        f"An AUC of {VERY_STRONG} or more alone: {some_of(strong)}. Make sure that none was "
        "derived from the outcome, and name any that was in exclude."
    )
    return Check("Single markers", False, found)


def _repeats(cohort: Cohort) -> Check:
    if cohort.n_twins:
        found = (
            "Samples that are nearly identical to another, as technical replicates are: "
            f"{count_text(cohort.n_twins)}. Each set was kept in one fold."
        )
    elif cohort.groups is not None:
        found = f"The samples of each of the {len(set(cohort.groups)):,} groups stay in one fold."
    else:
        found = "No repeated id or profile was found, so each row is taken to be one person."
    return Check("Repeated samples", not cohort.n_twins, found)


def _batch(cohort: Cohort, column: str) -> Check:
    name = f"Batch: {column}"
    batches = label_keys(cohort.table.frame[column]).fillna("")
    counts = pd.crosstab(batches.to_numpy(), cohort.event)
    if min(counts.shape) < 2:
        return Check(name, True, "There is only one batch or one outcome, so nothing to compare.")
    test = chi2_contingency(counts, correction=False)
    shares = counts[True] / counts.sum(axis=1)
    shown = shares[shares.index.isin(common_labels(batches, cohort.groups))]
    found = f"There are {len(counts)} batches of {column} (chi-squared p = {test.pvalue:.2g})."
    if len(shown) == len(shares) or len(shown) > 2:
        found += f" The share with the outcome runs from {shown.min():.0%} to {shown.max():.0%}"
        found += "." if len(shown) == len(shares) else f", apart from batches of {FEW}."
    if is_complete := shares.isin([0, 1]).all():
        found += " Batch and outcome are completely confounded: no analysis can tell them apart."
    elif column in cohort.roles.covariates:
        return Check(name, True, f"{found} It is in the baseline.")
    elif test.pvalue < 0.05:
        found += " A model may learn the batch, so the gain that counts is the one beyond it."
    passed = not is_complete and test.pvalue >= 0.05
    return Check(name, passed, found)


def _gaps(cohort: Cohort) -> Check:
    gaps = by_slabs(lambda part: part.isna().sum(), cohort.X)
    n_below, n_above = (
        sum(len(rows) for column, rows in limit.items() if column in cohort.X)
        for limit in (cohort.table.below_limit, cohort.table.above_limit)
    )
    found = "No value is missing."
    if n_gaps := gaps.sum():
        found = f"Gaps, which take the training fold's median: {count_text(n_gaps)} of "
        found += f"{cohort.X.size:,} values."
    if rare := sorted({f.column for f in cohort.features.values() if RARE_LEVELS in f.levels}):
        found += f" Levels of {some_of(rare)} with {FEW} people count as gaps."
    if n_below:
        has_ct = any(feature.ct for feature in cohort.features.values())
        bound = "a low bound" + " (among Ct values, a high one)" * has_ct
        found += f" Under a detection limit, and set to {bound}: {count_text(n_below)}."
    if n_above:
        found += f" Above a limit, and set to a high bound: {count_text(n_above)}."
    shares = gaps[cohort.covariates] / len(cohort.X)
    if patchy := shares.index[shares > 0.2].tolist():
        found += f" The baseline is weakened by the many gaps in {some_of(patchy)}."
    return Check("Missing values", not patchy, found)


def _skew(cohort: Cohort) -> Check:
    values = cohort.markers
    logged = [name for name in values if cohort.features[name].log2]
    is_skewed = by_slabs(pd.DataFrame.skew, values) > SKEWED
    found = f"{is_skewed.mean():.0%} of markers have a skewness above {SKEWED:g}."
    if logged:
        which = "every marker" if len(logged) == values.shape[1] else some_of(logged)
        return Check("Scale", True, f"log2 was taken of {which}. After that, {found}")
    return Check("Scale", True, f"No logarithm was taken. {found}")


def size_check(cohort: Cohort, horizon: float | None) -> Check:
    (event, time), n_terms, hazard = event_and_time(cohort.y), cohort.X.shape[1], None
    if time is not None:
        hazard = event.sum() / time.sum() * (horizon or np.median(time[event]))
    people = headcount(np.ones(len(event)), cohort.groups)
    needed = riley_sample_size(n_terms, event.mean(), hazard=hazard)
    found = (
        f"For {n_terms:,} candidate {'term' if n_terms == 1 else 'terms'}, Riley's criteria call "
        f"for {needed.people:,} people ({needed.people * event.mean():,.0f} with the outcome), if "
        f"the model explains {EXPLAINED:.0%} of the variation. There are {people:,}"
    )
    if people < needed.shrinkage:
        found += f", enough for {people * n_terms // needed.shrinkage:,} of those terms"
        found += ": expect an unstable model"
    elif people < needed.people:
        found += ": the overall risk is not known to within 5 points"
    return Check("Size", people >= needed.people, f"{found}.")
