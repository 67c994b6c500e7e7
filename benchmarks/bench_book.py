"""The book.

Each build uses all cores, with the data on disk and the kernels compiled.
It starts by deleting ``_build``.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Comparison, measure
from markerbook.locations import build_folder


def build(*options: str) -> None:
    subprocess.run([sys.executable, "-m", "markerbook", "build", *options], check=True)


def comparisons() -> Iterator[Comparison]:
    shutil.rmtree(build_folder(), ignore_errors=True)
    for label, options, budget in (
        ("with `--quick`", ["--quick"], 240),
        ("in full", [], 720),
        ("with nothing changed", [], 30),
    ):
        timing, _ = measure(partial(build, *options), repeats=1)
        yield Comparison("markerbook build", label, timing, budget=budget)
