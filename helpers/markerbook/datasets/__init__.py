"""The data catalogue, readers, normalisers and simulators."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submodules=["scanner"],
    submod_attrs={
        "catalogue": ["all_sources", "fetch"],
        "genes.databases": ["DETECTED"],
        "genes.user_databases": ["background_mirnas"],
        "jeffries": [
            "BLOOD_COUNTS",
            "INFERRED_NAMES",
            "load_blood_counts",
            "load_calf_example",
            "load_psychosis_cohort",
        ],
        "mirbase": ["MIRBASE", "load_mirbase", "sequences_of"],
        "other_cohorts": [
            "load_csf_cohort",
            "load_lymphoma_cohorts",
            "load_paquid",
            "tutorial_cohort",
        ],
        "simulated.scenarios": ["NULL_KINDS", "REAL_KINDS", "scenario"],
        "provenance": ["Provenance", "SourceUnavailable"],
        "published_example": ["tutorial_validation"],
        "serum_mirna": [
            "COVARIATES",
            "DEMENTIAS",
            "is_detected",
            "load_both_cohorts",
            "load_dementia_cohort",
            "load_mci_cohort",
            "load_published_mirnas",
            "shared_sera",
        ],
        "simulated.example": ["example_cohort", "example_files"],
        "simulated.markers": ["simulate_markers"],
    },
)
