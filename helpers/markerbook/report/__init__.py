"""The ledger, figures and tables."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submodules=["genes", "manuscript", "plots", "style"],
    submod_attrs={
        "answers": ["UNSEEN", "alone_text", "answer_text", "challenge_figure", "challenges_text"],
        "chapter": ["Chapter"],
        "genes.network": ["network_figure"],
        "ledger": [
            "find_claim",
            "judge",
            "ledger_csv",
            "published_for",
            "published_number",
            "verdict_counts",
        ],
        "ledger_tables": ["headlines_html", "ledger_html"],
        "manuscript.checklist": ["tripod_items"],
        "manuscript.prose": ["methods_paragraph"],
        "overview": [
            "answers_html",
            "chapter_pages",
            "gains_figure",
            "papers_data",
            "run_record",
            "studies",
        ],
        "plots": ["gain_forest", "null_figure"],
        "results": ["whole_ledger"],
        "tables": ["POOLING_NOTE", "table_one"],
        "text": [
            "counted",
            "decimal",
            "interval",
            "listing",
            "literal",
            "number",
            "p_text",
            "some_of",
            "table_csv",
        ],
    },
)
