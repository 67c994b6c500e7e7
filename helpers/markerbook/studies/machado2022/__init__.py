"""What serves only the chapters on Machado-Fragua et al. (2022)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submodules=["figures", "tables"],
    submod_attrs={
        "claims": ["PaperClaims"],
        "cohorts": ["marker_sets", "mci_study", "simulated_study", "study_from_file"],
        "concentrations": ["log_z", "z_scores"],
        "nested": ["held_out_tests", "nested_cox", "outer_folds"],
        "published": [
            "NOTEBOOK",
            "WHITEHALL",
            "published_frequencies",
            "published_gain",
            "published_table_4",
            "published_tiers",
        ],
        "saved_scores": ["saved_score"],
        "scores": [
            "bootstrap_r2",
            "frequency_tiers",
            "risk_scores",
            "score_performance",
            "score_weights",
            "selection_frequency",
        ],
        "simulated_cohort": ["simulate_metabolite_cohort"],
    },
)
