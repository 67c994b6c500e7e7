"""The levels by which performance is also given. None is so small that it tells of anyone."""

import numpy as np
import pandas as pd

from markerbook.cohort.assembly import Cohort
from markerbook.cohort.coding import one_spelling
from markerbook.errors import InputError
from markerbook.privacy import common_labels, headcount, is_few, to_pool, typical_value

MOST_VALUES, MOST_LEVELS = 6, 30


def subgroup_labels(cohort: Cohort) -> pd.DataFrame:
    """Each sample's level in each column of ``subgroups``. A measurement is cut near its median."""
    frame = cohort.table.frame
    levels = {name: _levels(frame[name], cohort) for name in cohort.roles.subgroups}
    return pd.DataFrame(levels, cohort.X.index)


def _levels(values: pd.Series, cohort: Cohort) -> np.ndarray:
    is_batch = values.name in (cohort.roles.site, cohort.roles.batch)
    if values.dtype.kind not in "iuf":
        labels = one_spelling(values).astype(str)
    elif values.nunique() <= MOST_VALUES or is_batch:
        labels = values.map("{:.12g}".format)
    else:
        middle = typical_value(values.astype(float).to_frame()).item()
        labels = (values > middle).map({False: f"at most {middle:g}", True: f"over {middle:g}"})
    labels = labels.where(values.notna(), "missing")
    if labels.nunique() > MOST_LEVELS:
        raise InputError(
            f"'{values.name}' has {labels.nunique():,} levels, and one in `subgroups` may have "
            f"{MOST_LEVELS}. Merge some in the file."
        )

    def is_small(levels: list[str]) -> bool:
        inside, event = labels.isin(levels).to_numpy(), cohort.event
        return any(is_few(headcount(inside & kind, cohort.groups)) for kind in (event, ~event))

    pooled = to_pool(labels.value_counts().index, is_small)
    common = common_labels(labels, cohort.groups)
    name = " or ".join(sorted({level if level in common else "other" for level in pooled}))
    return labels.mask(labels.isin(pooled), name).to_numpy()
