"""Estimators and their kernels: no I/O, no plots, no study constants."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "clinical": ["ClinicalModel"],
        "calf": ["AdjustedCALFClassifier"],
        "cox.tuning": ["tune_cox"],
        "cox.unpenalised": ["cox_screen", "fit_cox"],
        "effects.proportional": ["proportional_hazards"],
        "effects.ratios": ["marker_effects", "panel_effects"],
        "folds": ["stratified_folds"],
        "logistic.unpenalised": ["LogisticModel"],
        "pairs.screen": ["orderings"],
        "pairs.signature": ["ordered_classes"],
        "supervised_pca.grid": [
            "DEFAULT_THRESHOLDS",
            "TooFewMarkers",
            "best_setting",
            "count_above",
            "score_grid",
        ],
    },
)
