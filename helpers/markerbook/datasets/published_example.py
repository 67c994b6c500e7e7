"""The validation tutorial's files: a model typed as a paper would print it, and other people."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from markerbook.datasets.other_cohorts import load_csf_cohort
from markerbook.datasets.provenance import Provenance
from markerbook.methods.logistic.elastic_net import LogisticElasticNet

MOST_MARKERS = 4


def tutorial_validation(scratch: str, seed: int) -> tuple[dict[str, Any], Provenance]:
    """The options of ``your_cohort/validate``. The last site makes the model; the rest test it."""
    X, y, site, source = load_csf_cohort()
    at_home = (site == site.max()).to_numpy()
    X = X.loc[:, (X.notna().all() | X.columns.isin(["age", "sex"]))]
    home = X[at_home].dropna().assign(sex=lambda people: 1.0 * (people["sex"] == "m"))
    lasso = LogisticElasticNet(
        covariates=["age", "sex"], max_markers=MOST_MARKERS, random_state=seed
    )
    weights = pd.Series(lasso.fit(home, y[home.index]).coef_, home.columns)
    markers = lasso.selected_markers_
    names = {"sex": "sex = m"} | {name: f"log2({name})" for name in markers}
    terms = pd.concat([pd.Series({"Intercept": lasso.intercept_}), weights[weights != 0]])
    files = {"model": Path(scratch, "published.csv"), "data": Path(scratch, "other_sites.csv")}
    terms.rename(names).rename("coefficient").to_csv(
        files["model"], index_label="term", float_format="%.4g"
    )
    people = X[["age", "sex"]].assign(site=site, diagnosis=np.where(y, "AD", "control"))
    people.join(2 ** X[markers])[~at_home].to_csv(files["data"], index=False)
    options = {"outcome": "diagnosis", "site": "site"}
    return {name: str(path) for name, path in files.items()} | options, source
