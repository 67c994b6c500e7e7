"""Methods and honest validation for blood-biomarker studies."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that the command line starts without loading scikit-learn or numba.
_HOME_OF = {
    "CALFClassifier": "methods.calf",
    "CoxElasticNet": "methods.cox.elastic_net",
    "CoxPanel": "methods.panel",
    "LogisticElasticNet": "methods.logistic.elastic_net",
    "LogisticPanel": "methods.panel",
    "PairSignatureClassifier": "methods.pairs.signature",
    "SupervisedPCAClassifier": "methods.supervised_pca.classifier",
    "concordance": "metrics.concordance",
    "cox_path": "methods.cox.path",
    "evaluate": "evaluation.evaluate",
    "load_model": "models.saved",
    "logistic_screen": "methods.logistic.screen",
    "read_series_matrix": "tables.series_matrix",
    "read_table": "tables.reader",
    "reversed_pairs": "methods.pairs.screen",
    "save_model": "models.conversion",
}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'markerbook' has no attribute {name!r}")
    return getattr(import_module(f"markerbook.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
