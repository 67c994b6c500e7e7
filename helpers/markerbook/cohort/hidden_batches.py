"""Unused columns that act like a batch, whatever they are called."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import orth
from scipy.special import fdtrc
from scipy.stats import chi2_contingency

from markerbook.cohort import leaks
from markerbook.cohort.doubts import Choice, Doubt
from markerbook.errors import some_of
from markerbook.metrics.binary import auc
from markerbook.tables.features import label_keys

MOST_LEVELS = 200
MOST_CODED = 20  # more columns of codes than this are a panel, such as genotypes
TELLS_OUTCOME = 0.55  # the AUC of the levels' shares of cases
# A batch moves many markers in many people, so this many of each show it.
MOST_ROWS, MOST_MARKERS = 4_000, 2_000


def label_columns(unused: pd.DataFrame, outcome: str) -> list[str]:
    """Those of text or of a few codes, unless the name says that one is clinical or an outcome."""
    numbers = unused.select_dtypes("number")
    whole = numbers.loc[:, (numbers.head(100).fillna(0) % 1 == 0).all()]
    coded = whole.columns[whole.nunique().between(2, leaks.MOST_CODES)]
    names = [*unused.columns.drop(numbers.columns), *(coded if len(coded) <= MOST_CODED else [])]
    signs = leaks.signs_by_name(names, [outcome])
    told = (leaks.OUTCOME_LIKE, leaks.CLINICAL)
    return [name for name in names if name not in signs or signs[name][0] not in told]


def hidden_batch_doubts(
    unused: pd.DataFrame, markers: pd.DataFrame, event: NDArray, known: pd.DataFrame, rows: NDArray
) -> list[Doubt]:
    """Ask about each column that goes with the outcome, and along which markers shift too.

    The shift must be beyond the outcome and ``known`` columns. ``rows`` picks each person once.
    """
    labels = {name: pd.factorize(label_keys(unused[name]).fillna(""))[0] for name in unused}
    labels = {name: codes for name, codes in labels.items() if _goes_with(codes[rows], event[rows])}
    if not labels:
        return []
    rows = np.random.default_rng(0).permutation(rows)[:MOST_ROWS]
    ranks = leaks.centred_ranks(markers.iloc[rows, :: -(-markers.shape[1] // MOST_MARKERS)])
    given = pd.get_dummies(known.iloc[rows], dtype=float) if known.shape[1] else known.iloc[rows]
    design = np.column_stack([np.ones(len(rows)), event[rows], leaks.centred_ranks(given)])
    names = [name for name, codes in labels.items() if _shifts(ranks, design, codes[rows])]
    finding = (
        f"The unused {some_of(names, 10)} could explain a gain, as a batch would: the outcome "
        "differs between the levels, and so do the markers in people of the same outcome."
    )
    choices = [
        Choice("If it tells how samples were collected or measured", "batch", names[:1]),
        Choice("If it is a clinical fact, known beforehand", "covariates", names),
        Choice("If it follows from the outcome, or has no bearing", "exclude", names),
    ]
    return [Doubt(finding, choices)] if names else []


def _goes_with(codes: NDArray, event: NDArray) -> bool:
    _, codes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    if not 1 < len(sizes) <= min(MOST_LEVELS, len(codes) / 2):
        return False
    cases = np.bincount(codes, event)
    p = chi2_contingency([cases, sizes - cases], correction=False).pvalue
    return bool(p < 0.05 and auc(event, (cases / sizes)[codes]) >= TELLS_OUTCOME)


def _shifts(ranks: NDArray, design: NDArray, codes: NDArray) -> bool:
    """An F test of the levels for each marker, with Bonferroni's correction."""
    without, both = orth(design), orth(np.column_stack([design, np.eye(codes.max() + 1)[codes]]))
    added, spare = both.shape[1] - without.shape[1], len(ranks) - both.shape[1]
    if min(added, spare) < 1:
        return False
    before, after = (((basis.T @ ranks) ** 2).sum(axis=0) for basis in (without, both))
    left = np.maximum((ranks**2).sum(axis=0) - after, 1e-12)
    largest = ((after - before) / added / (left / spare)).max()
    return bool(fdtrc(added, spare, largest) * ranks.shape[1] < leaks.BY_CHANCE)
