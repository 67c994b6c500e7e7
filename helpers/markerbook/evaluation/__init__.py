"""Resampling, for any estimator."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "candidates": ["ORDINARY", "PICKED", "candidate_models", "compare"],
        "answer": ["Challenge"],
        "at_horizon": ["horizon_performance"],
        "challenges": ["second_cohort"],
        "clinical_test": ["accuracy", "by_subgroup"],
        "panel_sizes": ["gain_by_size"],
        "fits": ["parallel_map"],
        "result": ["Evaluation"],
        "splits": ["child_seeds", "stratified_subsets"],
    },
)
