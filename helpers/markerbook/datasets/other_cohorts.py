"""Real cohorts from outside the four studies: with four sites, a second cohort, or deaths."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from markerbook.datasets.catalogue import fetch, find_source, parsed
from markerbook.datasets.provenance import Provenance, SourceUnavailable
from markerbook.datasets.r_files import read_r_data
from markerbook.datasets.simulated.example import example_cohort, example_deaths
from markerbook.datasets.simulated.scenarios import scenario
from markerbook.tables.reader import read_table

CSF_OUTCOME, CSF_SITE = "_primary biochemical AD classification", "_collection site"
CSF_COVARIATES = {"_age at CSF collection": "age", "_gender": "sex"}
MOST_MISSING = 0.2


def tutorial_cohort(scratch: str, seed: int) -> tuple[dict[str, Any], Provenance]:
    """The options that analyse Bader's workbook or, without it, a simulated file in ``scratch``."""
    options: dict[str, Any]
    try:
        options = {"data": str(fetch("csf_proteins")), "outcome": CSF_OUTCOME, "site": CSF_SITE}
    except SourceUnavailable as error:
        example = example_cohort(450, seed=seed)[0]
        files = {"data": f"{scratch}/example.csv", "validation": f"{scratch}/second_clinic.csv"}
        example[:300].to_csv(files["data"], index=False)
        example[300:].to_csv(files["validation"], index=False)
        options = {"outcome": "diagnosis", "covariates": ["age", "sex"], "batch": "plate"}
        options["exclude"] = ["freezer_box"]
        return files | options, Provenance.fallback(error)
    more = {"positive": ["biochemical AD"], "covariates": list(CSF_COVARIATES), "exclude": ["_*"]}
    return options | more, _described("csf_proteins")


def load_csf_cohort() -> tuple[pd.DataFrame, pd.Series, pd.Series, Provenance]:
    """X (age, sex and log2 of the proteins that most people have), 1 for a case, and the site."""
    try:
        table = read_table(fetch("csf_proteins")).dropna(subset=CSF_OUTCOME)
    except SourceUnavailable as error:
        made = scenario("real effect, sites", 0)
        X = made["X"].drop(columns="bmi").assign(sex=np.resize(["f", "m"], len(made["y"])))
        return (
            X,
            made["y"],
            "Site " + pd.Series(made["site"] + 1).astype(str),
            Provenance.fallback(error),
        )
    table = table.reset_index(drop=True)
    proteins = table.loc[:, ~table.columns.str.startswith("_")]
    proteins = np.log2(proteins.loc[:, proteins.isna().mean() <= MOST_MISSING])
    X = table[list(CSF_COVARIATES)].rename(columns=CSF_COVARIATES).join(proteins)
    y = (table[CSF_OUTCOME] == "biochemical AD").astype(int)
    return X, y, table[CSF_SITE].rename("site"), _described("csf_proteins")


def load_lymphoma_cohorts() -> tuple[list[tuple[pd.DataFrame, pd.DataFrame]], Provenance]:
    """(X, y) of the training cohort and of the validation cohort. Time is in years."""
    try:
        tables = [parsed(_only_table, fetch(f"lymphoma_{name}")) for name in ("chop", "rchop")]
    except SourceUnavailable as error:
        made = [scenario("real effect", seed, survival=True) for seed in (0, 1)]
        controls = {"m18": "AFFX-1", "m19": "AFFX-2"}
        pairs = [
            (each["X"].filter(regex="^m").rename(columns=controls), each["y"]) for each in made
        ]
        return pairs, Provenance.fallback(error)
    outcome = {"survtime": "time", "status": "event"}
    pairs = [
        (t.drop(columns=list(outcome)), t[list(outcome)].rename(columns=outcome)) for t in tables
    ]
    return pairs, _described("lymphoma_chop", " A second cohort of 233 also had rituximab.")


def load_paquid() -> tuple[pd.DataFrame, Provenance]:
    """``time`` in years, ``status`` (0 censored, 1 dementia, 2 death), ``DSST`` and ``MMSE``."""
    try:
        return parsed(_only_table, fetch("paquid")).astype(float), _described("paquid")
    except SourceUnavailable as error:
        return example_deaths(), Provenance.fallback(error)


def _only_table(path: Path) -> pd.DataFrame:
    (table,) = read_r_data(path).values()
    return table.rename(columns=str).reset_index(drop=True)


def _described(name: str, more: str = "") -> Provenance:
    source = find_source(name)
    return Provenance("stand-in", f"{source.content} ({source.citation}).{more}")
