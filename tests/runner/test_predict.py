import csv
import io
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from scipy.special import expit

from markerbook.models import SavedModel
from markerbook.runner.cli import main

MODEL = str(Path(__file__).parents[1] / "frozen" / "model_format_1.json")
TABLE = "id,a,b,c,age,sex\n007,8,1,2,69,male\n=1+1,<LOD,2,2,70,female\nx,NA,6,4,85,\n"
SCORES = [0.375, -1.875, 0.875]


@pytest.fixture
def predict(tmp_path):
    def run(table, *options):
        (tmp_path / "new.csv").write_text(table)
        result = CliRunner().invoke(main, ["predict", MODEL, str(tmp_path / "new.csv"), *options])
        return result, list(csv.DictReader(io.StringIO(result.stdout)))

    return run


def scores(rows):
    return [float(row["score"]) for row in rows]


def test_scores_are_printed_beside_ids_that_stay_text(predict):
    result, rows = predict(TABLE)
    assert scores(rows) == SCORES
    assert [float(row["probability"]) for row in rows] == pytest.approx(expit(SCORES))
    assert [(row["id"], row["predicted"], row["n_filled"]) for row in rows] == [
        ("007", "AD", "0"),
        ("'=1+1", "control", "0"),
        ("x", "AD", "2"),
    ]
    assert "1 of 3 samples had gaps" in result.stderr


def test_order_case_and_orientation_do_not_matter(predict):
    cells = [line.split(",") for line in TABLE.upper().splitlines()]
    backwards, turned = (row[::-1] for row in cells), zip(*cells, strict=True)
    for rows in (backwards, turned):
        assert scores(predict("\n".join(map(";".join, rows)))[1]) == SCORES


def test_covariates_may_come_from_a_second_file(predict, tmp_path):
    (second := tmp_path / "people.csv").write_text("id,age,sex\ny,70,female\nx,69,male\n")
    assert scores(predict("id,a,b,c\nx,8,1,2\ny,0,2,2\n", "--phenotypes", second)[1]) == SCORES[:2]


def test_a_sample_without_most_markers_gets_no_score(predict):
    result, rows = predict(TABLE + "y,,,4,85,male\n")
    assert (rows[3]["score"], rows[3]["predicted"]) == ("", "")
    assert "row 4 (y)" in result.stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.replace(",b,", ",z,"), "lacks 1 of the model's 5 columns: b"),
        (TABLE.replace(",8,", ",high,"), "'high' in row 1 (007)"),
        (TABLE.replace(",male", ",1"), "knows only female, male"),
        (TABLE.replace(",4,", ",,"), "'c' has no value in row 3"),
        ("id,a,b,c,age,sex\nx,1,,1,70,male\ny,1,,1,70,male\n", "empty: b"),
    ],
)
def test_a_table_that_cannot_be_scored_prints_nothing(predict, table, message):
    result, _ = predict(table)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_table_scored_in_blocks_gives_the_same_rows_and_messages(predict, monkeypatch):
    tables = [TABLE + "y,,,4,85,male\n", TABLE.replace(",NA,", ",high,")]
    whole = [predict(table)[0].output for table in tables]
    monkeypatch.setattr(SavedModel, "_rows_at_once", 1)
    assert [predict(table)[0].output for table in tables] == whole


def test_predicting_loads_no_modelling_library(tmp_path):
    (tmp_path / "new.csv").write_text(TABLE)
    command = [sys.executable, "-X", "importtime", "-m", "markerbook", "predict", MODEL, "new.csv"]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("| ")[2].strip() for line in imports.stderr.splitlines()}
    assert "pandas" in loaded
    assert not loaded & {"sklearn", "scipy", "numba", "matplotlib"}
