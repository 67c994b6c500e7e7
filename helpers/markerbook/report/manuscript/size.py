"""How the analysis was fitted to the size of a large cohort."""

from markerbook.cohort.assembly import Cohort
from markerbook.cohort.repeats import MOST_COMPARED_IN_FULL
from markerbook.evaluation.candidates import Contest
from markerbook.evaluation.large import ENOUGH_HELD_OUT, MOST_SCREENED
from markerbook.evaluation.samples import is_large
from markerbook.methods.folds import MANY_SAMPLES

SIZE_ADVICE = (
    "At this size one method is tried, since choosing among several takes many times as long. "
    "Set `methods` to try others, and `n_repeats` for more repeats."
)


def size_text(cohort: Cohort, contest: Contest) -> str:
    """Empty, unless the cohort is large."""
    if not is_large(*cohort.X.shape):
        return ""
    n_samples, n_markers = cohort.markers.shape
    has_net = any(hasattr(each.model, "l1_ratio") for each in contest.evaluations.values())
    steps = {
        f"each training fold, and each inner fold that tuned a penalty, kept the {MOST_SCREENED:,} "
        "markers that best followed the baseline's residuals": n_markers > MOST_SCREENED,
        "penalties were tuned on a coarse grid, in as many inner folds as held out "
        f"{ENOUGH_HELD_OUT} of the rarer outcome": has_net,
        f"medians were those of up to {MANY_SAMPLES:,} training samples": n_samples > MANY_SAMPLES,
        "the gain beyond a batch was counted only between samples of the same batch": (
            n_samples > MANY_SAMPLES and bool(cohort.batches)
        ),
        "near-identical samples were sought by random projections": (
            n_samples > MOST_COMPARED_IN_FULL
        ),
    }
    taken = "; ".join(step for step, applies in steps.items() if applies)
    return taken and f"Because the cohort is large, {taken}."
