"""Resampling, for any estimator."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "candidates": ["PICKED", "candidate_models", "compare"],
        "answer": ["Challenge"],
        "at_horizon": ["horizon_performance"],
        "challenges": ["second_cohort"],
        "fits": ["parallel_map"],
        "result": ["Evaluation"],
        "splits": ["child_seeds", "stratified_subsets"],
    },
)
