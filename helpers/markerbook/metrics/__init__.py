"""Discrimination, calibration and paired tests."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "binary": [
            "Estimate",
            "auc",
            "auc_interval",
            "classification_rates",
            "people_to_detect",
            "roc_band",
            "youden_cutoff",
        ],
        "calibration": [
            "calibration_slope",
            "calibration_table",
            "net_benefit",
            "observed_over_expected",
        ],
        "concordance": ["compare_concordance"],
        "horizon": ["brier_score", "horizon_auc"],
        "incidence": ["cumulative_incidence", "status_at"],
        "paired_gain": ["Verdict", "corrected_mean", "verdict"],
        "permutation": ["PermutationTest", "empirical_p"],
        "sample_size": ["riley_sample_size"],
        "survival": ["check_horizon", "rates_by_group", "risk_groups"],
    },
)
