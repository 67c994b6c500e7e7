"""Simulated cohorts for the tutorials, the manual and the tests."""

import numpy as np
import pandas as pd

from markerbook.datasets.simulated.markers import simulate_markers


def example_cohort(
    n_samples: int = 240, n_markers: int = 150, seed: int = 0
) -> tuple[pd.DataFrame, list[str]]:
    """The table, and the six markers that truly differ between cases and controls.

    It has the faults of real files. Cases are older. ``freezer_box`` was filled cases first and
    ``mmse`` follows the diagnosis, so either would leak.
    """
    rng = np.random.default_rng(seed)
    n = n_samples
    is_case = pd.Series(rng.random(n) < 0.4)
    simulated = simulate_markers(is_case, n_markers, planted={True: 6}, effect=0.65, seed=seed)
    effects = simulated.effects.iloc[0]
    values = simulated.expression.round(3)
    cells = values.astype(object).mask(rng.random(values.shape) < 0.005, "NA")
    faintest = values.columns[-3:]
    cells[faintest] = cells[faintest].mask(values[faintest].rank(pct=True) < 0.1, "<LOD")
    people = {
        "sample_id": [f"{number:04d}" for number in range(1, n + 1)],
        "diagnosis": np.where(is_case, "AD", "control"),
        "age": np.rint(rng.normal(72 + 4 * is_case, 6)).astype(int),
        "sex": rng.choice(["female", "male"], n, p=[0.6, 0.4]),
        "plate": rng.choice(["A", "B", "C"], n),
        "mmse": np.rint(rng.normal(28 - 6 * is_case, 2.5)).clip(0, 30).astype(int),
        "freezer_box": np.where(is_case, 100, 200) + rng.integers(1, 20, n),
    }
    table = pd.DataFrame(people).join(cells)
    return table, effects.index[effects != 0].tolist()


def example_deaths(n: int = 2_000, seed: int = 0) -> pd.DataFrame:
    """Twelve years of follow-up, in which two cognitive scores foretell both dementia and death."""
    rng = np.random.default_rng(seed)
    frailty = rng.normal(size=n)
    rates = [np.full(n, 0.03), 0.015 * np.exp(0.9 * frailty), 0.03 * np.exp(0.4 * frailty)]
    ends = rng.exponential(1 / np.array(rates)).clip(max=12)
    scores = {
        "DSST": rng.normal(27 - 9 * frailty, 6).clip(0, 70).round(),
        "MMSE": rng.normal(26 - 2 * frailty, 2).clip(0, 30).round(),
    }
    return pd.DataFrame({"time": ends.min(axis=0), "status": ends.argmin(axis=0), **scores})


def example_files(seed: int = 0) -> dict[str, pd.DataFrame]:
    """The tables that the manual's examples read, by file name. No two share a person."""
    rng = np.random.default_rng(seed)
    table = example_cohort(1110, 30, seed)[0].drop(columns=["mmse", "freezer_box"])
    table["sample_id"] = "simulated-" + table["sample_id"]
    table.insert(4, "site", rng.choice(["north", "south", "west"], len(table)))

    followed = table[510:].drop(columns=["site", "plate"])
    mean_wait = np.where(followed.pop("diagnosis") == "AD", 6, 60)
    ends = pd.DataFrame(
        {
            "dementia": rng.exponential(mean_wait),
            "died": rng.exponential(30 * np.exp((74 - followed["age"]) / 10)),
            "censored": rng.uniform(6, 12, len(followed)),
        },
        index=followed.index,
    )
    followed.insert(1, "status", ends.idxmin(axis=1))
    followed.insert(2, "years", ends.min(axis=1).round(2) + 0.01)
    followed.insert(4, "age_at_exit", followed["age"] + followed["years"])
    return {
        "cohort.csv": table[:300],
        "second_cohort.csv": table[300:500],
        "new_samples.csv": table[500:510].drop(columns="diagnosis"),
        "follow_up.csv": followed.round({"years": 2, "age_at_exit": 2}),
    }
