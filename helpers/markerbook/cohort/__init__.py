"""A user's own cohort: from files to a checked table of markers."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "assembly": ["assemble"],
        "checks": ["data_checks"],
        "doubts": ["Doubts"],
        "files": ["read_samples"],
        "modelling": ["chosen_methods", "final_model", "suspects", "usual_horizon"],
        "panels": ["cohort_candidates", "effect_inputs", "hazard_terms"],
        "subgroups": ["subgroup_labels"],
        "new_people": ["cohort_for", "saved_or_none"],
        "recalibration": ["recalibrated"],
        "second": ["check_columns", "other_people"],
        "validation": ["check_prevalence", "validate"],
    },
)
