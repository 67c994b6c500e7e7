"""Large cohorts, from the file to the finished report.

Each is simulated, with 2% of values missing, text covariates and plates of 94. It runs through
``markerbook run your_cohort/analyse`` with default settings on two cores, and must answer "yes".
Memory is that of all the processes together, and the aim is 8,000 MB.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.biobank_cohorts import COVARIATES, PANELS, Panel, simulate, write
from benchmarks.harness import Comparison, measure
from benchmarks.sections import row


@dataclass(frozen=True)
class Case:
    panel: Panel
    suffix: str
    is_timed: bool = False
    markers_in_rows: bool = False

    def __str__(self) -> str:
        outcome = "time to event" if self.is_timed else "binary"
        layout = ", markers in rows" * self.markers_in_rows
        shape = f"{self.panel.n_samples:,} x {self.panel.n_markers:,}"
        return f"{shape}, {outcome}, {self.suffix}{layout}"


CASES = {
    "nmr-118k": Case(replace(PANELS["nmr"], n_samples=118_000), "csv", is_timed=True),
    "nmr": Case(PANELS["nmr"], "csv", is_timed=True),
    "nmr-binary": Case(PANELS["nmr"], "parquet"),
    "olink": Case(PANELS["olink"], "parquet", is_timed=True),
    "methylation": Case(PANELS["methylation"], "csv", markers_in_rows=True),
    "methylation-columns": Case(PANELS["methylation"], "parquet"),
}


def _written(case: Case, folder: Path) -> dict[str, str]:
    people, markers = simulate(case.panel)
    people = people if case.is_timed else people.drop(columns="years")
    return write(people, markers, folder / f"cohort.{case.suffix}", case.markers_in_rows)


def timed(case: Case) -> Comparison:
    with TemporaryDirectory() as folder:
        # Another process, whose memory does not count.
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            options = fresh.submit(_written, case, Path(folder)).result()
        options |= {"outcome": "dementia", "covariates": ",".join(COVARIATES)}
        options |= {"time": "years"} if case.is_timed else {}
        command = [sys.executable, "-m", "markerbook", "run", "your_cohort/analyse"]
        command += [part for name, value in options.items() for part in ("-p", name, value)]
        command += ["--out", str(out := Path(folder) / "report")]
        run = partial(subprocess.run, command, env=os.environ | {"MARKERBOOK_JOBS": "2"})
        timing, _ = measure(partial(run, check=True, stdout=subprocess.DEVNULL), repeats=1)
        assert json.loads((out / "results.json").read_bytes())["values"]["answer"] == "yes"
    return Comparison("your_cohort/analyse", str(case), timing, budget=600)


def comparisons() -> Iterator[Comparison]:
    return map(timed, CASES.values())


if __name__ == "__main__":  # python -m benchmarks.bench_biobank [CASE...]
    for name in sys.argv[1:] or CASES:
        print(row(timed(CASES[name])), end="", flush=True)
