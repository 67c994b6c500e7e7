import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml
from click.testing import CliRunner

from markerbook.errors import InputError, MarkerbookError
from markerbook.locations import shipped_sources
from markerbook.runner import record
from markerbook.runner.build import execute_pages, standing_results
from markerbook.runner.cli import main
from markerbook.runner.plan import plan_pages


def markerbook(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def book(tmp_path, monkeypatch, no_data):
    """A copy of the book, with no page listed yet, in a folder with a space in its name."""
    assert markerbook("init", str(tmp_path / "my book")).exit_code == 0
    monkeypatch.chdir(tmp_path / "my book")
    return lambda pages: Path("book/runs.yml").write_text(yaml.safe_dump(pages))


def executed(jobs=2):
    return sorted(execute_pages(plan_pages(False), jobs=jobs).executed)


def test_only_what_changed_runs_again(book, write_notebook):
    write_notebook("notebooks/s/n.ipynb", "size: int = 1\nfile: str = ''")
    Path("input.txt").write_text("first")
    pages = {
        "s/a": {"notebook": "s/n"},
        "s/b": {"notebook": "s/n", "parameters": {"file": "input.txt"}},
        "sum": {
            "notebook": "s/n",
            "needs": ["s/a"],
            "parameters": {"file": "_build/runs/s/a/results.json"},
        },
    }
    book(pages)
    assert executed() == ["s/a", "s/b", "sum"]
    assert executed(jobs=1) == []
    Path("input.txt").write_text("second")
    book(pages | {"s/a": {"notebook": "s/n", "parameters": {"size": 2}}})
    assert executed() == ["s/a", "s/b", "sum"]
    write_notebook("notebooks/s/n.ipynb", "size: int = 1\nfile: str = ''", "pass")
    assert standing_results(plan_pages(False)[0][0]) is None


READER = """\
import os, sqlite3, tempfile
from pathlib import Path

import mine
from markerbook.datasets.catalogue import all_sources
from markerbook.parallel import parallel_map
from markerbook.report.ledger import published_for

published_for("shigemizu2019/supervised_pca"), all_sources()
Path("optional" + ".txt").exists()
[path.read_text() for path in Path("tables").rglob("*.csv")]
sqlite3.connect("my.db").close()
parallel_map(lambda name: Path(name + ".txt").read_text(), ["in_worker"] * 2)
if False:
    a_compiled_library("unseen.bin")
Path("own.log").write_text("x")
os.system("echo x > " + "other.log")
with tempfile.TemporaryDirectory() as scratch:
    Path(scratch, "a").touch()
    Path(scratch, "a").read_text()
"""


def test_a_page_stands_until_something_that_it_really_read_changes(
    book, write_notebook, monkeypatch
):
    Path("tables/__pycache__").mkdir(parents=True)
    inputs = ["mine.py", "tables/a.csv", "my.db", "in_worker.txt", "unseen.bin"]
    for name in inputs:
        Path(name).touch()
    write_notebook("notebooks/s/n.ipynb", "", READER)
    book({"s/n": {"parallel": True}})
    assert executed() == ["s/n"]
    [[page]] = plan_pages(False)

    def matters(name):
        path = Path(name)
        before = path.read_bytes() if path.exists() else None
        path.write_bytes((before or b"") + b"\n# edited\n")
        is_stale = standing_results(page) is None
        path.unlink() if before is None else path.write_bytes(before)
        return is_stale

    inputs += ["data/published/shigemizu2019/supervised_pca.yml", "optional.txt", "tables/b.csv"]
    inputs += [next(Path("data/catalogue").glob("*.yml")), "data/catalogue/new.yml"]
    others = [
        "own.log",
        "other.log",
        "tables/__pycache__/new.nbi",
        "tables/notes.md",
        "data/published/jeffries2016/calf.yml",
        "book/runs.yml",
    ]
    assert list(filter(matters, inputs + others)) == inputs
    code = json.loads(Path("_build/runs/s/n/stamp.json").read_text())["code"]
    assert "<markerbook>/report/ledger.py" in code
    assert [name for name in code if "sweep" in name] == []
    monkeypatch.setattr(record, "_libraries", lambda: "another release")
    assert standing_results(page) is None


def test_a_failing_cell_is_named_and_later_pages_do_not_run(book, write_notebook):
    write_notebook("notebooks/s/bad.ipynb", "size: int = 1", "x = 1", "y = x / size")
    book({"s/bad": {"parameters": {"size": 0}}, "sum": {"notebook": "s/bad", "needs": ["s/*"]}})
    with pytest.raises(
        MarkerbookError, match=r"s/bad failed in cell 4 \(`y = x / size`\):\nZeroDiv"
    ):
        executed()
    assert [path.name for path in Path("_build/runs").rglob("[!.]*.*")] == ["failed.ipynb"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"parameters": {"sise": 2}}, "Did you mean 'size'"),
        ({"quick": {"size": "many"}}, "whole number"),
        ({"paramters": {}}, "Did you mean 'parameters'"),
        ({"needs": ["s/absent"]}, "not a page"),
        ({"notebook": "s/nn"}, "Did you mean 's/n'"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(book, write_notebook, entry, message):
    write_notebook("notebooks/s/n.ipynb", "size: int = 1")
    book({"s/first": {"notebook": "s/n"}, "s/n": entry})
    with pytest.raises(InputError, match=message):
        plan_pages(False)


def test_run_uses_this_interpreter_and_keeps_text_as_text(book, write_notebook):
    text = 'it\'s "$(x)" {a} \\ <b>\nz'
    report = "import os, sys\nprint(label, sys.executable, os.environ['MARKERBOOK_JOBS'])"
    write_notebook("mine {1}.ipynb", "label: str = ''  # a = b", report)
    result = markerbook(
        "run", "mine {1}.ipynb", "-p", "label", text, "--out", "o {x}", "--jobs", "3"
    )
    assert result.exit_code == 0
    printed = nbformat.read("o {x}/executed.ipynb", 4).cells[-1].outputs[0].text
    assert printed == f"{text} {sys.executable} 3\n"
    assert "<b>" not in Path("o {x}/report.html").read_text()
    refused = markerbook("run", "mine {1}.ipynb", "-p", "lable", "x", "--out", "other")
    assert (refused.exit_code, Path("other").exists()) == (1, False)
    assert "Did you mean 'label'" in refused.output


def test_a_dying_kernel_is_reported_and_not_retried(book, write_notebook):
    write_notebook(
        "n.ipynb", "", "import os\nprint(1, file=open('count', 'a'), flush=True)\nos._exit(1)"
    )
    result = markerbook("run", "n.ipynb", "--out", "out")
    assert result.exit_code == 1
    assert re.search("cell 3.*the kernel died", result.output, re.DOTALL)
    assert Path("count").read_text() == "1\n"


def test_init_overwrites_nothing(book):
    Path("_toc.yml").write_text("mine")
    assert "already holds" in markerbook("init", ".").output
    assert Path("_toc.yml").read_text() == "mine"


def test_help_loads_no_scientific_library():
    code = "import sys, markerbook.runner.cli; print({'numpy', 'papermill'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_manuals_new_study_builds_with_and_without_data(
    book, write_notebook, real_data, monkeypatch
):
    manual = (shipped_sources() / "book/manual/new-study.md").read_text()
    published, parameters, steps, run, part = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)
    write_notebook("notebooks/example2030/model.ipynb", parameters, steps)
    Path("data/published/example2030").mkdir()
    Path("data/published/example2030/model.yml").write_text(published)
    book(yaml.safe_load(run) | {"index": {"notebook": "across/front_page", "needs": ["*/*"]}})
    Path("_toc.yml").write_text(f"format: jb-book\nroot: index\nparts:\n{part}")
    front = nbformat.read("notebooks/across/front_page.ipynb", 4)
    # Its links lead to pages that this small book lacks.
    front.cells = [cell for cell in front.cells if cell.cell_type == "code"]
    front.cells.insert(0, nbformat.v4.new_markdown_cell("# A small book"))
    nbformat.write(front, "notebooks/across/front_page.ipynb")

    assert markerbook("build", "--require-real").exit_code == 1
    assert "REAL DATA IS MISSING" in markerbook("build").output
    page = Path("_build/html/example2030/model.html")
    assert "Simulated data: no findings" in page.read_text()
    assert "The apparent AUC is 0" not in page.read_text()

    monkeypatch.setenv("MARKERBOOK_DATA", str(real_data))
    assert "1 reproduced, 1 not comparable" in markerbook("build").output
    assert "The apparent AUC is 0.80" in page.read_text()
    assert "example2030" in Path("_build/html/index.html").read_text()
    assert "Executed 0 of 2" in markerbook("build").output

    markerbook("run", "example2030/model", "-p", "seed", "1", "--out", "out")
    changed = json.loads(Path("out/results.json").read_text())["ledger"][0]
    assert (changed["verdict"], changed["note"]) == (
        "not comparable",
        "Settings differ from the protocol: seed.",
    )
