"""Saved models: the format, export and prediction."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "conversion": ["export", "model_json", "save_model"],
        "hazards": ["Hazards"],
        "saved": ["SavedModel", "load_model"],
    },
)
