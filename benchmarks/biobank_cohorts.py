"""Simulated cohorts of the sizes that biobanks and methylation arrays have.

Markers follow shared factors, age and their plate, and 2% of values are missing. Risk bends with
age, and ten markers add to it. Plates are filled at random, so the true answer is "yes".
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv, parquet
from scipy.special import expit

N_FACTORS, N_PLANTED, WELLS = 20, 10, 94
COVARIATES = ["age", "sex", "bmi", "smoking"]


@dataclass(frozen=True)
class Panel:
    """``effect`` is the log hazard ratio per SD of each planted marker."""

    prefix: str
    n_samples: int
    n_markers: int
    event_share: float
    effect: float


PANELS = {
    "nmr": Panel("met", 500_000, 250, 0.02, 0.12),
    "olink": Panel("prot", 50_000, 2_900, 0.03, 0.2),
    "methylation": Panel("cg", 300, 850_000, 0.45, 1.2),
}


def simulate(panel: Panel, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The phenotypes and the markers, both indexed by sample id."""
    rng, n = np.random.default_rng(seed), panel.n_samples
    people = pd.DataFrame(
        {
            "age": rng.uniform(40, 70, n).round(1),
            "sex": rng.choice(["Female", "Male"], n),
            "bmi": rng.lognormal(3.3, 0.16, n).round(1),
            "smoking": rng.choice(["Never", "Previous", "Current"], n, p=[0.55, 0.35, 0.1]),
            "plate": [f"P{well // WELLS:04}" for well in range(n)],
        },
        pd.Index([f"S{number}" for number in rng.permutation(n) + 1_000_000], name="sample_id"),
    )
    age = (people["age"].to_numpy() - 55) / 9
    factors = np.vstack([age, rng.normal(size=(N_FACTORS - 1, n))]).astype(np.float32)
    values = np.empty((panel.n_markers, n), np.float32)
    for block in np.array_split(values, 1 + values.size // 2_000_000):
        block[:] = _standard_markers(rng, factors, len(block))
    planted = values[:: panel.n_markers // N_PLANTED][:N_PLANTED]
    if panel.prefix == "cg":  # Sites that matter move together, as neighbours in a region do.
        planted[:] = 0.6 * planted + 0.8 * rng.normal(size=n)
        risk = panel.effect * planted.mean(axis=0) * 2
    else:
        risk = panel.effect * np.resize([1, -1], N_PLANTED) @ planted
    risk = risk + 0.7 * age + 0.15 * age**2 + 0.3 * (people["smoking"] == "Current").to_numpy()
    onset, end = rng.exponential(np.exp(-risk)), rng.uniform(8, 15, n)
    onset /= np.quantile(onset / end, panel.event_share)
    people["years"] = np.minimum(onset, end).round(3) + 0.001
    people["dementia"] = (onset < end).astype(int)
    people.loc[rng.random(n) < 0.01, "bmi"] = np.nan

    for block in np.array_split(values, 1 + values.size // 2_000_000):
        level = rng.normal(size=(len(block), 1)).astype(np.float32)
        if panel.prefix == "met":
            block[:] = np.exp(0.45 * block + level / 2 + 1)
        elif panel.prefix == "cg":
            block[:] = expit(0.4 * block + 1.5 * level)
        block[:] = np.where(rng.random(block.shape, np.float32) < 0.02, np.nan, block.round(4))
    names = [f"{panel.prefix}{number:06}" for number in range(panel.n_markers)]
    return people, pd.DataFrame(values.T, people.index, names)


def _standard_markers(rng: np.random.Generator, factors: NDArray, count: int) -> NDArray:
    n = factors.shape[1]
    loadings = rng.normal(size=(count, N_FACTORS)) / np.arange(1, N_FACTORS + 1) ** 0.5
    loadings *= 0.8 / np.linalg.norm(loadings, axis=1, keepdims=True)
    plates = rng.standard_normal((count, n // WELLS + 1), np.float32).repeat(WELLS, axis=1)
    own = rng.standard_normal((count, n), np.float32)
    return loadings.astype(np.float32) @ factors + 0.58 * own + 0.15 * plates[:, :n]


def write(
    people: pd.DataFrame, markers: pd.DataFrame, path: Path, markers_in_rows: bool = False
) -> dict[str, str]:
    """Save a cohort as CSV or Parquet, and return the options that name its files."""
    options = {"data": str(path)}
    if markers_in_rows:
        options["phenotypes"] = str(path.with_suffix(".phenotypes.csv"))
        people.to_csv(options["phenotypes"])
        first, markers = pd.DataFrame({"ID_REF": markers.columns}), markers.T
    else:
        first = people.reset_index()
    columns = [*(column for _, column in first.items()), *markers.to_numpy().T]
    table = pa.table(
        [pa.array(column, from_pandas=True) for column in columns], [*first, *markers.columns]
    )
    if path.suffix == ".parquet":
        parquet.write_table(table, path, use_dictionary=False, write_statistics=False)
    else:
        csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))
    return options
