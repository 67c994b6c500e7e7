"""Supervised PCA and the GEO reader."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow
import statsmodels.api as sm
from sklearn.decomposition import PCA
from sklearn.model_selection import StratifiedKFold

from benchmarks.harness import Comparison, measure
from markerbook import logistic_screen, read_series_matrix
from markerbook.datasets.serum_mirna import COVARIATES, load_dementia_cohort
from markerbook.datasets.simulated.markers import simulate_markers
from markerbook.methods.supervised_pca.grid import DEFAULT_THRESHOLDS, score_grid
from markerbook.metrics.binary import auc
from markerbook.studies.shigemizu2019.age_balance import alternate_by_age, halves

SCREEN, GRID = "logistic_screen", "Supervised PCA, 500 cells x 10 folds"


def comparisons() -> Iterator[Comparison]:
    cohort = load_dementia_cohort()
    first = alternate_by_age(cohort.samples["age"], cohort.samples["diagnosis"], seed=0)
    ad = halves(*cohort.case_control("AD"), first)[0]
    kind = f"{cohort.provenance.kind} data"
    del cohort
    score_grid(*simulated(60, 30), COVARIATES, n_folds=2)  # compiles the kernels

    yield screen(f"AD, {kind}", *ad)
    yield screen("10 x markers", *simulated(655, 25620))
    yield screen("10 x samples", *simulated(6550, 2562))

    ours, grid = measure(partial(score_grid, *ad, COVARIATES), repeats=2)
    peer, expected = measure(partial(library_grid, *ad), repeats=1)
    np.testing.assert_allclose(grid["auc"], expected, atol=1e-3)
    yield Comparison(
        GRID, sized(f"AD, {kind}", ad[0]), ours, "statsmodels + scikit-learn", peer, 10
    )
    for label, shape in {
        "Simulated": (655, 2562),
        "10 x samples": (6550, 2562),
    }.items():
        X, y = simulated(*shape)
        yield Comparison(
            GRID, sized(label, X), measure(partial(score_grid, X, y, COVARIATES), 1)[0]
        )
    del X

    yield reader(800, 2562)
    yield reader(40, 50000)


def sized(label: str, X: pd.DataFrame) -> str:
    return f"{label}: {len(X):,} x {X.shape[1] - len(COVARIATES):,}"


def simulated(n: int, n_markers: int, undetected: float = 0.5) -> tuple[pd.DataFrame, pd.Series]:
    rng = np.random.default_rng(0)
    y = pd.Series(rng.binomial(1, 0.7, n))
    X = simulate_markers(
        y, n_markers, planted={1: 10}, effect=0.4, undetected=undetected
    ).expression
    clinical = [rng.normal(72 + 7 * y, 6), rng.binomial(1, 0.4, n), rng.binomial(2, 0.1 + y / 7)]
    return pd.DataFrame(np.column_stack([*clinical, X]), columns=[*COVARIATES, *X]), y


def screen(label: str, X: pd.DataFrame, y: pd.Series) -> Comparison:
    ours, table = measure(partial(logistic_screen, X, y, COVARIATES), repeats=5)
    peer, expected = measure(partial(library_screen, X.to_numpy(), y.to_numpy()), repeats=1)
    both = (table["status"] == "ok") & np.isfinite(expected)
    assert both.mean() > 0.9
    np.testing.assert_allclose(table["z"][both], expected[both], atol=1e-5, rtol=0)
    return Comparison(SCREEN, sized(label, X), ours, "statsmodels, a fit per marker", peer, 30)


def logit(design: np.ndarray, y: np.ndarray):
    """The statsmodels fit, or None where its Newton steps fail."""
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = sm.Logit(y, design, check_rank=False).fit(disp=0)
        except np.linalg.LinAlgError:
            return None
    return fit if fit.mle_retvals["converged"] else None


def library_screen(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    base = sm.add_constant(X[:, :3])
    fits = (logit(np.column_stack([base, marker]), y) for marker in X.T[3:])
    return np.array([fit.tvalues[-1] if fit else np.nan for fit in fits])


def library_grid(table: pd.DataFrame, outcome: pd.Series) -> np.ndarray:
    """One screen per fold, and one PCA per threshold by the quickest solver that is exact."""
    X, y = table.to_numpy(), outcome.to_numpy()
    base = sm.add_constant(X[:, :3])
    aucs = np.full((10, len(DEFAULT_THRESHOLDS), 10), np.nan)
    for fold, (train, test) in enumerate(
        StratifiedKFold(10, shuffle=True, random_state=0).split(X, y)
    ):
        z = library_screen(X[train], y[train])
        for row, threshold in enumerate(DEFAULT_THRESHOLDS):
            kept = X[:, 3:][:, np.abs(z) > threshold]
            if not (count := min(10, kept.shape[1])):
                continue
            pca = PCA(count, svd_solver="arpack" if kept.shape[1] > 300 else "covariance_eigh")
            design = np.column_stack([base, pca.fit(kept[train]).transform(kept)])
            for column in range(count):
                if fit := logit(design[train, : column + 5], y[train]):
                    aucs[fold, row, column] = auc(y[test], design[test, : column + 5] @ fit.params)
    return aucs.mean(axis=0).ravel()


def reader(n: int, n_probes: int) -> Comparison:
    names = [f"GSM{number}" for number in range(n)]
    table = pd.DataFrame(
        np.random.default_rng(0).normal(5, 2, (n_probes, n)).round(6), columns=names
    )
    header = "\t".join(["!Sample_geo_accession", *names]) + "\n!series_matrix_table_begin\n"
    body = table.to_csv(sep="\t", index_label="ID_REF")
    threads = pyarrow.cpu_count()
    with TemporaryDirectory() as folder:
        path = Path(folder) / "series.txt"
        path.write_text(f"{header}{body}!series_matrix_table_end\n")
        pyarrow.set_cpu_count(1)
        ours, matrix = measure(partial(read_series_matrix, path))
        pyarrow.set_cpu_count(threads)
        peer, expected = measure(partial(pd.read_csv, path, sep="\t", comment="!", index_col=0))
    np.testing.assert_allclose(matrix.expression.T, expected)
    return Comparison(
        "read_series_matrix", f"{n:,} x {n_probes:,}", ours, "pandas, the table alone", peer
    )
