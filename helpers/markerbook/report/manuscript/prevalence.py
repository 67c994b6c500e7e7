"""What a case-control sample's risks mean, once they are moved to a stated prevalence."""

from markerbook.evaluation.result import Evaluation


def at_text(prevalence: float | None) -> str:
    return "" if prevalence is None else f" at a prevalence of {100 * prevalence:.3g}%"


def correction_text(result: Evaluation, prevalence: float) -> str:
    return (
        f"Risks are given{at_text(prevalence)}: their odds were moved by Bayes' rule from the "
        f"sample's {result.outcome.event.mean():.0%} of cases, and cases and controls were "
        "reweighted."
    )


def prevalence_text(result: Evaluation, prevalence: float) -> str:
    """Matching hides the covariates' effects, and no single number brings them back."""
    text = correction_text(result, prevalence)
    if not result.baseline_model.covariates:
        return text
    looks_matched = ", as these seem to be," if result.baseline.low <= 0.5 else ","
    return (
        f"{text} If the controls were matched to the cases{looks_matched} the model has not "
        "learned what the matching variables do. A risk is then that of someone whose risk before "
        "the test is the prevalence, so use the prevalence at that person's age and sex."
    )
