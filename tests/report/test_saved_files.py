"""The files that a chapter's figures and tables become, and the command that repeats a run."""

import csv
import io
import json
import shlex
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from markerbook.datasets import Provenance
from markerbook.parameters import Parameter, as_option
from markerbook.report import Chapter, session
from markerbook.report.exhibits import sheet
from markerbook.report.opening import COMMAND, FOLDERS, repeat

TABLE = pd.DataFrame({"n": range(3)})


@pytest.fixture
def editor(monkeypatch, tmp_path):
    """Stands in for JupyterLab: ``at(cell)`` starts a cell, and ``shown`` gathers the outputs."""
    shell = SimpleNamespace(execution_count=0, set_custom_exc=lambda *_: None, shown=[])

    def at(cell):
        shell.execution_count += 1
        shell.parent_header = {"metadata": {"cellId": cell}}

    def begin(seed=0):
        at("start")
        return Chapter("mine/study", {"In": ["seed: int = 0"], "seed": seed})

    shell.at, shell.begin = at, begin
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(session, "get_ipython", lambda: shell)
    monkeypatch.setattr(session, "display", lambda bundle, **_: shell.shown.append(bundle))
    return shell


def saved(folder="study-results"):
    return sorted(path.name for path in Path(folder).glob("*/*"))


def test_a_cell_run_again_leaves_nothing_stale(editor):
    chapter = editor.begin()
    editor.at("a")
    chapter.figure(Figure(), "The old curve, in full.")
    chapter.table(TABLE, "Counts.")
    chapter.table(TABLE, "Counts.")
    chapter.finish()
    assert saved() == [
        "counts.csv",
        "counts_2.csv",
        *(f"old_curve.{e}" for e in ("pdf", "png", "svg")),
    ]
    Path("study-results/tables/mine.csv").write_text("mine")
    editor.at("a")
    chapter.table(TABLE, "Counts.")
    chapter.finish()
    assert saved() == ["counts.csv", "mine.csv"]


def test_run_all_replaces_neither_another_analysis_nor_an_edited_file(editor):
    def run_all(seed):
        chapter = editor.begin(seed)
        chapter.download("notes.txt", str(seed))
        chapter.finish()

    for seed in (0, 1, 0):
        run_all(seed)
    Path("study-results/notes.txt").write_text("edited")
    run_all(0)
    notes = {path.parent.name: path.read_text() for path in Path().glob("*/notes.txt")}
    assert notes == {"study-results": "edited", "study-results-2": "1", "study-results-3": "0"}


def test_a_long_table_is_cut_on_the_page_alone_and_a_simulated_one_says_so(editor):
    chapter = editor.begin()
    chapter.use(Provenance("simulated", ""))
    chapter.table(TABLE, "Counts.", name="long", most=2)
    assert editor.shown[-1]["text/html"].count("<td") == 2
    chapter.finish()
    assert pd.read_csv("study-results/tables/simulated_long.csv").equals(TABLE)


def test_a_users_file_is_not_called_a_stand_in(editor):
    chapter = Chapter("jeffries2016/calf", {})
    chapter.use(Provenance("stand-in", "The file mine.csv.", own=True))
    chapter.check("auc_full", 0.5)
    chapter.findings("None.")
    chapter.finish()
    page = "".join(bundle.get("text/html", "") for bundle in editor.shown)
    assert "Your data" in page
    assert "stand-in" not in page.lower()


def test_a_sheet_has_no_formula_and_keeps_columns_of_one_name():
    table = pd.DataFrame([["=1+1", "−0.5", 1 / 3, None]], columns=["@a", "b", "b", "c"])
    rows = list(csv.reader(io.StringIO(sheet(table).removeprefix("\ufeff"))))
    assert rows == [["'@a", "b", "b", "c"], ["'=1+1", "-0.5", "0.333333", ""]]


NAMES = st.text("ab ,'\"[]$\\:#é-", max_size=6)


@given(st.lists(NAMES, max_size=3), st.floats(allow_nan=False, allow_infinity=False) | st.none())
def test_an_option_gives_its_value_back(names, number):
    for kind, value in ((list[str], names), (float | None, number)):
        _, name, text = shlex.split(as_option("x", value))
        assert Parameter(name, kind).convert(text) == value
    assert session.for_editor(as_option("x", names), {"x": []}).startswith(
        f"x = {json.dumps(names, ensure_ascii=False)}\n"
    )


def test_the_command_names_no_folder_beyond_the_working_one(editor, tmp_path):
    inside = repeat("mine.ipynb", {"data": f"{tmp_path}/raw/a.csv"})
    assert inside == {COMMAND: "markerbook run mine.ipynb -p data raw/a.csv --out repeat"}
    outside = repeat("mine.ipynb", {"data": "/private/ward/a.csv"})
    assert "ward" not in str(outside)
    assert "a.csv" in outside[FOLDERS]
