"""Tell-tale values are planted in a cohort, and sought in every file that the notebooks write."""

import json
import re
import subprocess
import sys

import docx
import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from markerbook import LogisticElasticNet, load_model
from markerbook.cohort import final_model

TELL_TALES = [
    "Zanzibari",
    "Narnia",
    "PERSON",
    "plate-solo",
    "7777",
    "7,777",
    "0.01234",
    "carrier =",
]


@pytest.fixture
def planted():
    rng, n = np.random.default_rng(0), 161
    is_case = np.arange(n) % 2 == 0
    table = pd.DataFrame(rng.lognormal(1, 0.4, (n, 6)).round(7)).add_prefix("m")
    table["m0"] *= np.where(is_case, 1.6, 1)
    table = table.assign(
        id=[f"PERSON{row}" for row in range(n)],
        dx=np.where(is_case, "case", "control"),
        time=rng.uniform(1, 9, n).round(7),
        age=rng.normal(70, 6, n).round(7),
        origin=rng.choice(["north", "south", "west"], n),
        carrier="no",
        plate=rng.choice(["p1", "p2", "p3"], n),
        dose=np.where(~is_case & (np.arange(n) < 60), rng.normal(50, 9, n), np.nan),
    ).astype({"m0": object})
    table.loc[0, ["origin", "carrier", "plate", "dose"]] = "Zanzibari", "yes", "plate-solo", 7777.7
    table.loc[[2, 3, 4], "m0"] = 0.0123456, "<LOD", np.nan
    table.loc[5, "dx"] = "withdrew, moved to Narnia"
    return table


def outputs(notebook, out, **parameters):
    options = [part for name, value in parameters.items() for part in ("-p", name, str(value))]
    command = [sys.executable, "-m", "markerbook", "run", notebook, *options, "--out", str(out)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return {f.name: text_of(f) for f in out.rglob("*") if f.is_file()}


def text_of(file):
    if file.suffix == ".docx":
        return " ".join(node.text for node in docx.Document(file).element.iter("{*}t") if node.text)
    return (
        "\n".join(p.extract_text() for p in PdfReader(file).pages)
        if file.suffix == ".pdf"
        else file.read_text("utf-8", "replace")
    )


def tales_in(files, table):
    """By file. Pictures are skipped: their digits and letters could spell anything."""
    readings = table.drop(columns="dose").map(lambda v: v if isinstance(v, float) else None)
    own = {f"{value:.7f}".rstrip("0") for value in readings.stack()}
    found = {}
    for name, text in files.items():
        text = re.sub(r"[A-Za-z0-9+/=]{60,}|<svg.*?</svg>", "", text, flags=re.DOTALL)
        numbers = set(re.findall(r"\d[\d,]*\.?\d*", text))
        tales = [tale for tale in TELL_TALES if re.search(rf"(?<![\w.]){re.escape(tale)}", text)]
        if tales := [*tales, *(own & numbers)]:
            found[name] = tales
    return found


@pytest.mark.parametrize("timed", [{}, {"time": "time"}], ids=["binary", "timed"])
def test_the_cohort_report_shows_no_individual(planted, csv, tmp_path, timed):
    files = outputs(
        "your_cohort/analyse", tmp_path / "out", data=csv(planted), outcome="dx", positive="case",
        negative="control", covariates="age,origin,carrier,dose", batch="plate", methods="ridge",
        n_folds=3, n_repeats=1, **timed,
    )  # fmt: skip
    assert tales_in(files, planted) == {}
    # With a time, whoever withdrew is censored, and so is not left out.
    assert ("fewer than 5 (another outcome)" in files["report.html"]) != bool(timed)
    assert "to 100%" not in files["report.html"]
    assert "carrier" in json.loads(files["results.json"])["values"]["columns_left_out"]
    # The model still scores the person whose level it does not name.
    assert np.isfinite(load_model(tmp_path / "out/model.json").decision_function(planted)).all()


def test_the_machado_fragua_chapter_shows_no_individual(planted, csv, tmp_path):
    planted["m5"] = planted.m5.where(planted.index != 8, 7777.7)
    files = outputs(
        "machado2022/elastic_net_cox", tmp_path / "out", data=csv(planted), event_column="dx",
        positive="case", negative="control", covariates="origin,plate,carrier", horizon=5,
        n_repetitions=1, n_outer=2, n_inner=2, l1_ratios=1, n_bootstrap=5, level=0.9,
    )  # fmt: skip
    assert tales_in(files, planted) == {}
    ledger = json.loads(files["results.json"])["ledger"]
    assert sum("fewer than 5" in row["note"] for row in ledger) == 3


def test_the_final_model_is_trained_with_the_values_that_it_stores(planted, cohort_of):
    cohort = cohort_of(planted, positive=["case"], covariates=["age"], log=True)
    model = LogisticElasticNet(penalty=0.01, covariates=["age"])
    saved = final_model(cohort, model, seed=0)
    step = saved.preprocessing["m0"]
    assert (step.lowest, cohort.X.m0.iloc[3]) == (0.01, np.log2(0.01))
    filled = cohort.X.fillna(step.fill)
    expected = model.fit(filled, cohort.y).decision_function(filled)
    np.testing.assert_allclose(saved.decision_function(planted.drop(5)), expected)
