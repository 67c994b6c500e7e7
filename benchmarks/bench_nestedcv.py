"""The whole report beside R's nestedcv.

CPU time on one thread, from the CSV file to exit. Both sides use the same 3 × 5 outer folds and
five inner ones, with the covariates unpenalised; nestedcv tunes the mixing values 0, 0.5 and 1.
The report also fits the clinical baseline and writes its pages, figures and manuscript. The time of
its challenges, which nestedcv lacks, is shown apart: that of ``evaluate`` for the winning method
with them, less that without. ``python -m benchmarks.bench_nestedcv`` compares their accuracy.
"""

import json
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.bench_commands import python
from benchmarks.harness import Comparison, Timing
from benchmarks.nestedcv_inputs import N_FOLDS, Cohort, real_cohorts, run_nestedcv, sera
from markerbook import evaluate
from markerbook.evaluation import candidate_models, compare

PENALISED = ["Lasso", "Elastic net", "Ridge"]
# Each report's methods, and the speed-up aimed at.
REPORTS = {"lasso, elastic net and ridge": (PENALISED, 10), "all seven methods": ([], 3)}


def cpu_time(work: Callable[[], Any]) -> tuple[float, Any]:
    """That of this process and its children."""
    start = sum(os.times()[:4])
    with threadpool_limits(1):
        result = work()
    return sum(os.times()[:4]) - start, result


def report(cohort: Cohort, folder: Path, methods: list[str], n_repeats: int) -> str:
    """Run the command, and name the winning method."""
    options = {"data": folder / "cohort.csv", "outcome": "case", "n_repeats": n_repeats}
    options |= {"covariates": ",".join(cohort.covariates), "methods": ",".join(methods)}
    settings = [part for item in options.items() if item[1] for part in ("-p", *item)]
    python("-m", "markerbook", "run", "your_cohort/analyse", *settings, "--out", folder / "out")
    return json.loads((folder / "out" / "results.json").read_bytes())["values"]["winner"]


def challenges_time(cohort: Cohort, winner: str, n_repeats: int) -> float:
    model = candidate_models(cohort.covariates)[winner]
    run = partial(evaluate, model, cohort.X.reset_index(drop=True), cohort.y.to_numpy(), jobs=1)
    run(n_folds=2, n_repeats=1)  # loads the kernels
    plain, challenged = (
        cpu_time(partial(run, n_repeats=n_repeats, challenges=on))[0] for on in (False, True)
    )
    return max(challenged - plain, 0)


def comparisons(cohort: Cohort | None = None, n_repeats: int = 3) -> Iterator[Comparison]:
    cohort = cohort or sera("DLB")
    with TemporaryDirectory() as name:
        cohort.write(folder := Path(name))
        seconds, folds = cpu_time(partial(run_nestedcv, cohort, folder, n_repeats))
        peer = "R nestedcv", None if folds is None else Timing(seconds)
        report(cohort, folder, [], 1)  # compiles the kernels
        for label, (methods, target) in REPORTS.items():
            seconds, winner = cpu_time(partial(report, cohort, folder, methods, n_repeats))
            extra = challenges_time(cohort, winner, n_repeats)
            note = f"{cohort}; its challenges take {extra:.1f} s more"
            yield Comparison(f"Report with {label}", note, Timing(seconds - extra), *peer, target)


def accuracy(cohort: Cohort, n_repeats: int = 3) -> dict[str, float]:
    """Mean held-out AUC and median markers of each side's whole procedure, on the same folds."""
    with TemporaryDirectory() as name:
        cohort.write(Path(name))
        found = {"nestedcv": run_nestedcv(cohort, Path(name), n_repeats)}
    if found["nestedcv"] is None:
        raise SystemExit("R's nestedcv is not installed.")
    models = candidate_models(cohort.covariates)
    design = {"n_folds": N_FOLDS, "n_repeats": n_repeats, "challenges": False}
    for label, names in {"three methods": PENALISED, "seven": models}.items():
        contest = compare({name: models[name] for name in names}, cohort.X, cohort.y, **design)
        found[label] = contest.picked.folds
    row = {f"AUC, {label}": folds["held_out"].mean() for label, folds in found.items()}
    return row | {f"markers, {label}": each["n_markers"].median() for label, each in found.items()}


if __name__ == "__main__":
    table = pd.DataFrame({str(cohort): accuracy(cohort) for cohort in real_cohorts()}).T
    print(table.round(3).to_string())
