"""What `markerbook run` leaves in its folder, and what it leaves alone."""

import errno
import json
import tempfile
from base64 import b64encode
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_notebook, new_output

from markerbook.report.folder import locked
from markerbook.report.results import DOWNLOAD_MIME, Results
from markerbook.runner import run as one
from markerbook.runner.cli import main
from markerbook.runner.execute import Execution


def run(*arguments, out="out"):
    command = ["run", "n.ipynb", "--out", out, *arguments]
    return CliRunner().invoke(main, command, catch_exceptions=False)


def contents(folder="out"):
    files = [p for p in Path(folder).rglob("[!.]*") if p.is_file()]
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in files}


@pytest.fixture
def runs(tmp_path, monkeypatch, write_notebook):
    """Replaces the kernel. Lists the runs made; each writes its label to the files named."""
    monkeypatch.chdir(tmp_path)
    declared = "label: str = 'a'\nnames: list[str] = []\ndata: str = ''"
    write_notebook("n.ipynb", declared, "chapter.download(f'panel_{label}.json', '')")
    made = []

    def execute(job, progress):
        made.append(job)
        given = job.notebook.defaults | job.parameters
        files = dict.fromkeys(["report.html", *given["names"]], given["label"].encode())
        return Execution(files | {"results.json": Results().to_json()})

    monkeypatch.setattr(one, "execute", execute)
    Path("out").mkdir()
    return made


@pytest.mark.parametrize("name", ["ledger.csv", "failed.ipynb", "panel_b.json", "sweep.json"])
def test_a_clash_is_refused_before_the_work(runs, name):
    Path("out", name).write_text("mine")
    assert run().exit_code == 1
    assert (runs, contents()) == ([], {name: b"mine"})


def test_an_earlier_runs_file_is_kept_once_it_is_an_input_or_edited(runs):
    run("-p", "names", "model.json")
    assert "is an input" in run("-p", "data", "out/model.json").output
    Path("out/model.json").write_text("edited")
    assert "changed since" in run().output
    assert len(runs) == 1


def test_a_busy_or_unwritable_folder_is_refused_before_the_work(runs):
    with locked(Path("out")):
        assert "at work in out" in run().output
    assert "cannot be written" in run(out="n.ipynb/out").output
    assert runs == []


def test_a_clash_that_shows_only_at_the_end_loses_neither_side(runs):
    Path("out/extra.csv").write_text("mine")
    assert run("-p", "names", "extra.csv").exit_code == 1
    assert Path("out/extra.csv").read_text() == "mine"
    assert [path.read_text() for path in Path("out").glob("run-*/extra.csv")] == ["a"]


def test_leftovers_go_and_the_users_files_stay(runs):
    run("-p", "names", "risks.csv,figures/a.png,tables/a.csv")
    Path("out/tables/mine.csv").write_text("mine")
    run("-p", "label", "b")
    assert sorted(contents()) == ["report.html", "results.json", "tables/mine.csv"]
    assert not Path("out/figures").exists()


@pytest.mark.parametrize(("step", "n_calls"), [("write_bytes", 4), ("replace", 8)])
def test_on_a_full_disk_the_files_change_together_or_not_at_all(runs, monkeypatch, step, n_calls):
    run("-p", "names", "model.json")
    before, real = contents(), getattr(Path, step)
    for failing in range(n_calls):
        calls = iter(range(100))

        def full(*arguments, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(Path, step, full)
            assert "No space" in run("-p", "names", "model.json", "-p", "label", "b").output
        assert contents() == before
    assert run().exit_code == 0


def test_a_folder_from_the_first_release_can_be_run_into(runs):
    output = new_output("display_data", {DOWNLOAD_MIME: {"name": "risks.csv", "text": "1,2\n"}})
    executed = new_notebook(cells=[new_code_cell(outputs=[output])], metadata={"papermill": {}})
    nbformat.write(executed, "out/executed.ipynb")
    Path("out/results.json").write_text(Results().to_json())
    Path("out/report.html").write_text("<style>.mb-box {}</style>")
    Path("out/risks.csv").write_bytes(b"1,2\n")
    Path("out/notes.txt").write_text("mine")
    assert run().exit_code == 0
    assert sorted(contents()) == ["notes.txt", "report.html", "results.json"]


PARAMETERS = """\
%xmode Plain
from pathlib import Path
from typing import Optional

# The cohort.
data: Path = Path("none.csv")
limit: Optional[int] = None"""
STEPS = """\
import warnings
from markerbook.datasets import Provenance
from markerbook.report import Chapter

first: list = []
chapter = Chapter("jeffries2016/calf", globals())
chapter.use(Provenance("simulated", ""))
chapter.check("auc_full", chapter.published("auc_full"))
warnings.warn("a library " + "complains")
print(data)
chapter.download("model.json", f"made from {data}")
chapter.download("risks.csv", data.read_text(), per_person=True)
chapter.finish()"""


def test_a_run_can_be_passed_on(tmp_path, monkeypatch, write_notebook):
    monkeypatch.chdir(tmp_path)
    long = tmp_path / ("t" * 100)
    long.mkdir()
    monkeypatch.setenv("TMPDIR", str(long))
    monkeypatch.setattr(tempfile, "tempdir", str(long))
    rows = b"patient-007,0.93"
    Path("cohort.csv").write_bytes(rows)
    write_notebook("n.ipynb", PARAMETERS, STEPS)

    result = run("-p", "data", str(tmp_path / "cohort.csv"), "-p", "limit", "3")
    assert result.exit_code == 0, result.output
    assert "a library complains" in result.output
    files = contents()
    assert files.pop("risks.csv") == rows
    for secret in (str(tmp_path).encode(), b"a library complains", rows, b64encode(rows)):
        assert [name for name, content in files.items() if secret in content] == []
    assert files["model.json"] == b"made from cohort.csv"
    results = json.loads(files["results.json"])
    assert results["parameters"] == {"data": "cohort.csv", "limit": 3}
    assert results["ledger"][0]["verdict"] == "not comparable"
    _, declaring, _ = nbformat.read("out/executed.ipynb", 4).cells
    assert declaring.source == PARAMETERS.replace('"none.csv"', "'cohort.csv'").replace("None", "3")
