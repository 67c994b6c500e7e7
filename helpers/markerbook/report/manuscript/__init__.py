"""The tables, figures and paragraphs of a cohort's report."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "figures": ["flow_figure", "incidence_figure", "roc_figure"],
        "identity": ["cohort_facts"],
        "model_table": ["competing_terms", "model_note", "terms"],
        "prose": ["participants_text"],
        "risks": ["horizon_table", "observed_text", "risk_meaning"],
        "panels": [
            "accuracy_table",
            "adjustment",
            "hazards_table",
            "marker_table",
            "p_is",
            "panel_table",
            "per_cent",
            "ratio_name",
            "size_figure",
            "subgroup_table",
        ],
        "size": ["SIZE_ADVICE", "size_text"],
        "prevalence": ["at_text", "prevalence_text"],
        "tables": [
            "checks",
            "columns_csv",
            "left_out",
            "participants",
            "per_person_csv",
            "reasons",
        ],
        "validation": [
            "calibration_text",
            "show_validation",
            "terms_as_read",
            "validation_attention",
            "validation_items",
            "validation_methods",
        ],
    },
)
