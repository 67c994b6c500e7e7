"""Survival metrics and the Cox screen."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lifelines.utils import concordance_index
from numpy.testing import assert_allclose

from benchmarks.harness import Comparison, Timing, measure
from markerbook.methods.cox.unpenalised import cox_screen
from markerbook.metrics.concordance import compare_concordance, concordance
from markerbook.studies.machado2022.concentrations import log_z
from markerbook.studies.machado2022.simulated_cohort import simulate_metabolite_cohort

R_SCRIPT = Path(__file__).with_name("concordance_survival.R")
CLINICAL = ["age", "female", "education", "non_white"]


def in_r(job: str, time: Any, event: Any, X: Any) -> tuple[Timing | None, Any]:
    """R survival's time and result; None for both if it is not installed."""
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    if not rscript:
        return None, None
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.bin")
        np.column_stack([time, event, X]).astype(float).tofile(file)
        command = [rscript, str(R_SCRIPT), str(file), job, str(len(time))]
        printed = subprocess.run(command, capture_output=True, check=True).stdout
    if not printed:
        return None, None
    found = json.loads(printed)
    return Timing(found["seconds"]), found["result"]


def scored_people(n: int, event_share: float, decimals: int) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(n)
    age, marker = rng.normal(size=(2, n))
    onset = rng.exponential(np.exp(-age - 0.3 * marker))
    end = np.quantile(onset, event_share) * rng.uniform(0.5, 1.5, n)
    time = (20 * np.minimum(onset, end) / end.max()).round(decimals)
    return time, onset < end, (age + 0.3 * marker).round(decimals), age.round(decimals)


def concordance_comparisons(label: str, *people: np.ndarray) -> Iterator[Comparison]:
    time, event, risk, reference = people
    ours, c = measure(lambda: concordance(time, event, risk), repeats=5)
    peer, theirs = in_r("concordance", time, event, risk)
    if peer:
        assert_allclose([c.estimate, c.standard_error], theirs, rtol=1e-8)
    yield Comparison("C index with its variance", label, ours, "R survival", peer, target=2)
    if len(time) < 100_000:
        peer, theirs = measure(lambda: concordance_index(time, -risk, event), repeats=1)
        assert_allclose(c.estimate, theirs)
        yield Comparison("C index with its variance", label, ours, "lifelines, C only", peer, 2)

    ours, gain = measure(lambda: compare_concordance(*people), repeats=5)
    peer, theirs = in_r("paired", time, event, np.column_stack([risk, reference]))
    if peer:
        # R's jackknife variance is the leading term of Kang's, so only large samples agree closely.
        assert_allclose(gain.estimate, theirs[0], rtol=1e-8)
        assert_allclose(gain.standard_error, theirs[1], rtol=0.1)
    yield Comparison("Paired test of two C indices", label, ours, "R survival, jackknife", peer, 2)


def screen_comparison(people: pd.DataFrame, markers: pd.DataFrame) -> Comparison:
    X = people[CLINICAL].join(markers)
    ours, screen = measure(lambda: cox_screen(X, people.time, people.event, CLINICAL), repeats=2)
    peer, theirs = in_r("screen", people.time, people.event, X)
    if peer:
        assert_allclose(screen.coef, theirs, atol=1e-5)
    label = f"{len(X):,} people x {markers.shape[1]:,} markers"
    return Comparison("Adjusted Cox model per marker", label, ours, "R coxph.fit", peer, target=2)


def comparisons() -> Iterator[Comparison]:
    for n in (5374, 540_000):
        yield from concordance_comparisons(f"{n:,} people, 6% events", *scored_people(n, 0.06, 3))

    cohort = simulate_metabolite_cohort(flaws=False, seed=1)
    markers = log_z(cohort.metabolites)
    yield screen_comparison(cohort.people, markers)
    large = simulate_metabolite_cohort(54_000, flaws=False, seed=1)
    yield screen_comparison(large.people, log_z(large.metabolites))
