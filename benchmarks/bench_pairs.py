"""Pair signatures and the moderated t test."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV
from sklearn.svm import SVC

from benchmarks.harness import Comparison, Timing, measure
from markerbook import PairSignatureClassifier, reversed_pairs
from markerbook.datasets.serum_mirna import COVARIATES, load_dementia_cohort
from markerbook.datasets.simulated.markers import simulate_markers
from markerbook.studies.zhou2021.limma import moderated_t
from markerbook.studies.zhou2021.protocol import holdout_split

BROADCASTING = "NumPy broadcasting, a sample at a time"
LIMMA = """
suppressMessages(library(limma))
input <- commandArgs(TRUE)
size <- as.integer(input[2:3])
x <- matrix(readBin(input[1], "double", prod(size)), size[2])
design <- cbind(1, x[1, ])
x <- x[-1, ]
seconds <- Inf
for (i in 1:3) seconds <- min(seconds, system.time(
  top <- topTable(eBayes(lmFit(x, design)), 2, Inf, sort.by = "none"))[["elapsed"]])
cat(jsonlite::toJSON(list(seconds = seconds, t = top$t), digits = NA, auto_unbox = TRUE))
"""


def broadcast_screen(X: np.ndarray, y: np.ndarray, ties: str) -> np.ndarray:
    """The reversed pairs at 60%, from a markers x markers count for each class."""
    n_markers, orders = X.shape[1], []
    for label in (1, 0):
        rows = np.ascontiguousarray(X[y == label])
        greater = np.zeros((n_markers, n_markers), np.int16)
        for row in rows:
            greater += row[:, None] > row
        most = 3 * len(rows) // 5
        stable = [
            greater > most,
            (len(rows) - greater if ties == "not_greater" else greater.T) > most,
        ]
        if ties == "pattern":
            stable.append(len(rows) - greater - greater.T > most)
        orders.append(stable)
    differ = [orders[0][a] & orders[1][b] for a, b in permutations(range(len(stable)), 2)]
    return np.argwhere(np.triu(np.logical_or.reduce(differ), 1))


def scikit_learn_signature(X: np.ndarray, y: np.ndarray, ties: str) -> np.ndarray:
    """The elimination's candidates. Unlike ours, this stops before the tuned logistic model."""
    pairs = broadcast_screen(X, y, ties)
    signs = np.sign(X[:, pairs[:, 0]] - X[:, pairs[:, 1]])
    importance = RandomForestClassifier(random_state=0).fit(signs, y).feature_importances_
    top = np.argsort(-importance, kind="stable")[:400] if len(pairs) > 400 else slice(None)
    RFECV(SVC(kernel="linear"), cv=3).fit(signs[:, top], y)
    return pairs[top]


def simulated(n_cases: int, n_controls: int, n_markers: int, undetected: float = 0.0) -> tuple:
    y = pd.Series(np.repeat([1, 0], [n_cases, n_controls]))
    made = simulate_markers(y, n_markers, planted={1: 20}, undetected=undetected, seed=1)
    return made.expression.to_numpy(), y.to_numpy()


def screen(label: str, X, y, ties: str = "strict", target: float | None = None) -> Comparison:
    ours, found = measure(lambda: reversed_pairs(X, y, ties=ties))
    peer, expected = measure(lambda: broadcast_screen(X, y, ties), repeats=1)
    np.testing.assert_array_equal(found[["first", "second"]], expected)
    size = f"{X.shape[0]:,} x {X.shape[1]:,}"
    return Comparison("reversed_pairs", f"{size}, {label}", ours, BROADCASTING, peer, target)


def whole_fit(label: str, X, y, ties: str, target: float | None = None) -> Comparison:
    ours, model = measure(lambda: PairSignatureClassifier(ties=ties).fit(X, y), repeats=2)
    peer, expected = measure(lambda: scikit_learn_signature(X, y, ties), repeats=1)
    # libsvm stops short of each optimum, so it need not keep the same pairs as an exact solver.
    np.testing.assert_array_equal(model.candidates_[["first", "second"]], expected)
    size = f"{X.shape[0]:,} x {X.shape[1]:,}, {label}, {ties}, {len(model.candidates_)} pairs"
    peer_name = "broadcasting, scikit-learn's forest and RFECV"
    return Comparison("PairSignatureClassifier.fit", size, ours, peer_name, peer, target)


def against_limma(X, y) -> Comparison:
    ours, table = measure(lambda: moderated_t(X, y))
    row = ("moderated_t", f"{X.shape[0]:,} x {X.shape[1]:,}", ours)
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    if (
        not rscript
        or subprocess.run([rscript, "-e", "library(limma)"], capture_output=True).returncode
    ):
        return Comparison(*row, "R limma")
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "limma.R"), Path(folder, "x.bin")
        script.write_text(LIMMA)
        np.column_stack([y, X]).tofile(data)
        command = [rscript, script, data, str(len(X)), str(X.shape[1] + 1)]
        result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    np.testing.assert_allclose(table["t"], result["t"], rtol=1e-6, atol=1e-9)
    return Comparison(*row, "R limma", Timing(result["seconds"]))


def comparisons() -> Iterator[Comparison]:
    cohort = load_dementia_cohort()
    X, y = cohort.case_control("DLB")
    X = X.loc[:, ~X.columns.str.contains(",")].drop(columns=COVARIATES)
    rows, _ = holdout_split(y, 16)
    X, y = X.to_numpy()[rows], y.to_numpy()[rows]
    source = "simulated sera" if cohort.provenance.missing else "DLB training set"

    yield screen(source, X, y, target=20)
    yield screen("many samples", *simulated(1350, 2300, 2547))
    yield screen("many markers", *simulated(40, 60, 10_000))

    yield whole_fit(source, X, y, "not_greater", target=8)
    yield whole_fit(source, X, y, "pattern", target=8)
    yield whole_fit(source, X, y, "strict", target=8)
    yield whole_fit("small cohort", *simulated(30, 38, 136), "strict")

    yield against_limma(*simulated(200, 300, 20_000))
