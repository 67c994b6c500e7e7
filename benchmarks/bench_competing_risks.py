"""A time-to-event report with death as a competing event.

CPU time on one thread, from start to exit, on a simulated metabolite cohort and the same outer
folds. Both sides tune the lasso, the elastic net and ridge in 5 inner folds, fit a final model, and
score each fold's risks and those of the covariates. The peer is ``cv.glmnet`` with riskRegression's
``CSC`` and ``Score``; it draws nothing and makes no checks. Name R's ``Rscript`` in ``RSCRIPT``.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.bench_commands import python
from benchmarks.cox_inputs import NOT_INSTALLED
from benchmarks.harness import Comparison, Timing, measure
from markerbook.evaluation.samples import Samples
from markerbook.runner.execute import ONE_THREAD
from markerbook.studies.machado2022 import log_z, simulate_metabolite_cohort

COVARIATES, HORIZON, N_FOLDS = ["age", "female", "education", "non_white"], 20, 5


def write_job(folder: Path, n_people: int, n_repeats: int) -> str:
    simulated = simulate_metabolite_cohort(n_people, seed=0, flaws=False)
    people, markers = simulated.people, log_z(simulated.metabolites).round(4)
    X = people[COVARIATES].join(
        markers.set_axis([f"m{n}" for n in range(markers.shape[1])], axis=1)
    )
    status = np.where(people.event, 1, 2 * people.died.astype(int))
    people[["time"]].assign(status=status).join(X).to_csv(folder / "cohort.csv", index=False)
    repeats = Samples.read(X, people[["time", "event"]]).repeated_folds(N_FOLDS, n_repeats, seed=0)
    held_out = [test.tolist() for folds in repeats for _, test in folds]
    job = {"covariates": COVARIATES, "horizon": HORIZON, "held_out": held_out}
    (folder / "job.json").write_text(json.dumps(job))
    return f"{len(X):,} × {X.shape[1]}, {n_repeats} × {N_FOLDS} folds"


def report(folder: Path, n_repeats: int) -> dict[str, Any]:
    options = {
        "data": folder / "cohort.csv", "outcome": "status", "positive": 1, "competing": 2,
        "time": "time", "covariates": ",".join(COVARIATES), "markers": "m*", "horizon": HORIZON,
        "methods": "lasso,elastic net,ridge", "n_folds": N_FOLDS, "n_repeats": n_repeats,
    }  # fmt: skip
    settings = [part for name, value in options.items() for part in ("-p", name, value)]
    python("-m", "markerbook", "run", "your_cohort/analyse", *settings, "--out", folder / "out")
    return json.loads((folder / "out/results.json").read_bytes())["values"]


def peer(folder: Path) -> dict[str, Any] | None:
    if not (rscript := shutil.which(os.environ.get("RSCRIPT", "Rscript"))):
        return None
    command = [rscript, Path(__file__).with_name("competing_risks.R"), folder]
    run = subprocess.run(command, env=os.environ | ONE_THREAD, capture_output=True, text=True)
    if run.returncode not in (0, NOT_INSTALLED):
        raise RuntimeError(f"The peer failed:\n{run.stderr}")
    return None if run.returncode else pd.read_json(folder / "answer.json").mean().to_dict()


def cpu_time(work: Callable[[], Any]) -> tuple[Timing, Any]:
    """That of the processes that ``work`` starts and waits for."""
    before = sum(os.times()[2:4])
    timing, result = measure(work, repeats=1)
    return Timing(sum(os.times()[2:4]) - before, timing.peak_mb), result


def comparisons(n_people: int = 5_374, n_repeats: int = 1) -> Iterator[Comparison]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        size = write_job(folder, n_people, n_repeats)
        report(folder, 1)  # compiles the kernels
        ours, found = cpu_time(lambda: report(folder, n_repeats))
        theirs, expected = cpu_time(lambda: peer(folder))

    def scored(values: dict[str, Any] | None) -> str:
        return f" (AUC {values['horizon_auc']:.3f}, Brier {values['brier']:.4f})" if values else ""

    peer_name = f"cv.glmnet and Score{scored(expected)}"
    timed = theirs if expected else None
    yield Comparison(
        "Report with competing risks", size + scored(found), ours, peer_name, timed, 10
    )
