"""Start-up, first use and notebooks.

Commands are timed from start to exit. First use compiles the kernels, once per installation.
A notebook runs at its quick settings, on one core, beside the same run through plain papermill.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from benchmarks.harness import Comparison, measure
from markerbook.locations import sources_root
from markerbook.report.results import RESULTS_MIME
from markerbook.runner.execute import ONE_THREAD
from markerbook.runner.page import attachments
from markerbook.runner.plan import plan_pages

FITS = """
import markerbook as mb, numpy as np, pandas as pd
rng = np.random.default_rng(0)
y = np.arange(120) % 2
X = pd.DataFrame(rng.normal(size=(120, 30)) + np.outer(y - 0.5, np.linspace(-2, 2, 30)))
follow_up = pd.DataFrame({"time": rng.exponential(size=120), "event": y})
mb.CALFClassifier().fit(X, y)
mb.SupervisedPCAClassifier(1.0, 2).fit(X, y)
mb.PairSignatureClassifier().fit(X.iloc[:, ::3], y)
mb.LogisticElasticNet().fit(X, y)
mb.CoxElasticNet().fit(X, follow_up)
"""
PAGES = ("jeffries2016/calf", "machado2022/elastic_net_cox")


def python(*arguments: object, **variables: str) -> None:
    # The environment's own programs come first, so that plain papermill finds its kernel.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | ONE_THREAD | {"MARKERBOOK_JOBS": "1", "PATH": path} | variables
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, env=environment, check=True, capture_output=True)


def start_up() -> Iterator[Comparison]:
    timing, _ = measure(partial(python, "-m", "markerbook", "--help"))
    yield Comparison("`markerbook --help`", "from start to exit", timing, budget=0.5)
    with TemporaryDirectory() as compiled:
        script = partial(python, "-c", FITS, NUMBA_CACHE_DIR=compiled)
        for use in ("first use, which compiles", "later uses"):
            yield Comparison("Import, and fit five estimators", use, measure(script, repeats=1)[0])


def notebooks(out: Path) -> Iterator[Comparison]:
    pages = {page.name: page for stage in plan_pages(quick=True) for page in stage}
    for page in map(pages.__getitem__, PAGES):
        settings = [part for name, value in page.parameters.items() for part in ("-p", name, value)]
        path = sources_root() / "notebooks" / f"{page.notebook.name}.ipynb"
        ours, _ = measure(
            partial(python, "-m", "markerbook", "run", path, *settings, "--out", out), 2
        )
        peer, _ = measure(
            partial(python, "-m", "papermill", path, out / "plain.ipynb", *settings), 2
        )
        [plain] = attachments(nbformat.read(out / "plain.ipynb", 4), RESULTS_MIME)
        assert json.loads(plain) == json.loads((out / "results.json").read_bytes())
        yield Comparison("markerbook run", page.name, ours, "papermill", peer)


def comparisons() -> Iterator[Comparison]:
    yield from start_up()
    with TemporaryDirectory() as out:
        yield from notebooks(Path(out))
