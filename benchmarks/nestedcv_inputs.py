"""The real binary cohorts, and R's nestedcv on our folds of them."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.cox_inputs import NOT_INSTALLED
from markerbook import datasets
from markerbook.evaluation.samples import Samples
from markerbook.metrics import auc
from markerbook.runner.execute import ONE_THREAD
from markerbook.studies.shigemizu2019.sequencing import load_sequenced_sera

N_FOLDS = 5


class Cohort(NamedTuple):
    name: str
    X: pd.DataFrame
    y: pd.Series
    covariates: list[str]

    def __str__(self) -> str:
        return f"{self.name}, {len(self.X):,} × {self.X.shape[1]:,}"

    def write(self, folder: Path) -> None:
        self.X.assign(case=self.y).to_csv(folder / "cohort.csv", index=False)


def sera(disease: str) -> Cohort:
    X, y = datasets.load_dementia_cohort().case_control(disease)
    return Cohort(f"{disease} sera", X, y, datasets.COVARIATES)


def real_cohorts() -> Iterator[Cohort]:
    """nestedcv takes only numbers with no gaps, so both sides get them."""
    yield from map(sera, datasets.DEMENTIAS)
    mci = datasets.load_mci_cohort()
    yield Cohort("GSE150693", mci.X, mci.samples["event"].astype(int), datasets.COVARIATES)
    X, y, *_ = datasets.load_csf_cohort()
    X["sex"] = pd.factorize(X["sex"])[0]
    yield Cohort("Bader", X.fillna(X.median()), y, ["age", "sex"])
    psychosis = datasets.load_psychosis_cohort()
    yield Cohort("Jeffries", psychosis.markers, psychosis.progressed, [])
    counts, is_control = datasets.load_blood_counts()
    yield _sequenced("GSE46579", counts, ~is_control)
    counts = load_sequenced_sera()[0].filter(regex="^(AD|Control)", axis=0)
    yield _sequenced("GSE215789", counts, counts.index.to_series().str.startswith("AD"))


def _sequenced(name: str, counts: pd.DataFrame, is_case: pd.Series) -> Cohort:
    """Log counts per million of the miRNAs that most samples have."""
    per_million = 1e6 * counts.div(counts.sum(axis=1), axis=0)
    return Cohort(name, np.log2(1 + per_million.loc[:, counts.median() > 0]), 1 * is_case, [])


def run_nestedcv(cohort: Cohort, folder: Path, n_repeats: int) -> pd.DataFrame | None:
    """Each fold's AUC and markers, once the cohort is in ``folder``. None if not installed."""
    repeats = Samples.read(cohort.X, cohort.y).repeated_folds(N_FOLDS, n_repeats, seed=0)
    held_out = [[test.tolist() for _, test in folds] for folds in repeats]
    job = {"covariates": cohort.covariates, "held_out": held_out}
    (folder / "job.json").write_text(json.dumps(job))
    if not (rscript := shutil.which(os.environ.get("RSCRIPT", "Rscript"))):
        return None
    command = [rscript, Path(__file__).with_name("nestedcv.R"), folder]
    run = subprocess.run(command, env=os.environ | ONE_THREAD, capture_output=True, text=True)
    if run.returncode == NOT_INSTALLED:
        return None
    if run.returncode:
        raise RuntimeError(f"nestedcv failed:\n{run.stderr}")
    folds = pd.read_json(folder / "answer.json")
    labels = (cohort.y.iloc[test] for tests in held_out for test in tests)
    return folds.assign(held_out=list(map(auc, labels, folds.pop("score"))))
