"""The README's and the manual's examples, run as a reader would: in order, in one folder."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

from markerbook.locations import shipped_sources
from markerbook.runner.cli import main
from markerbook.runner.notebooks import find_notebook

ROOT = shipped_sources()
CONTENTS = yaml.safe_load((ROOT / "_toc.yml").read_text())
FILES = [chapter["file"] for part in CONTENTS["parts"] for chapter in part["chapters"]]
PAGES = ["README.md", *(f"book/{file}.md" for file in FILES if file.startswith("manual/"))]
NOTEBOOKS = ["your_cohort/analyse", "your_cohort/validate", "machado2022/elastic_net_cox"]
PAGES += NOTEBOOKS
# The one needs a SLURM cluster, and the other's steps are built in tests/runner.
NO_PYTHON = {"book/manual/sweeps.md", "book/manual/new-study.md"}
SMALL = {"n_folds": "3", "n_repeats": "1", "methods": "lasso", "n_bootstrap": "20"}
SMALL |= {"n_repetitions": "1", "n_outer": "3", "n_inner": "3", "l1_ratios": "1"}


def blocks(page):
    if page in NOTEBOOKS:
        text = "\n".join(source for _, source, _ in find_notebook(page).cells)
    else:
        text = (ROOT / page).read_text("utf-8")
    return re.findall(r"(?ms)^```(bash|sh|python)\n(.*?)^```", text)


def commands(block):
    lines = block.replace("\\\n", " ").splitlines()
    found = (shlex.split(line.partition(" > ")[0], comments=True) for line in lines)
    return [words[1:] for words in found if words[:1] == ["markerbook"]]


def given(command):
    return {command[i + 1]: command[i + 2] for i, word in enumerate(command) if word == "-p"}


def at_small_size(command):
    declared = find_notebook(command[1]).parameters.keys() - given(command).keys()
    return command + [word for n in SMALL if n in declared for word in ("-p", n, SMALL[n])]


@pytest.mark.parametrize("page", PAGES)
def test_commands_name_notebooks_and_parameters_that_exist(page):
    shell = [block for language, block in blocks(page) if language != "python"]
    for command in (command for block in shell for command in commands(block)):
        assert command[0] in main.commands
        if command[0] in ("run", "sweep"):
            assert find_notebook(command[1]).checked(given(command)).keys() == given(command).keys()


def test_the_examples_on_the_example_files_run(tmp_path, monkeypatch, no_data):
    monkeypatch.chdir(tmp_path)
    done = []
    for page in PAGES:
        names = {}
        for language, block in blocks(page):
            if language == "python":
                if page not in NO_PYTHON:
                    exec(compile(block, page, "exec"), names)
                continue
            for command in commands(block):
                is_run = command[0] == "run" and "data" in given(command)
                if command not in done and (is_run or command[0] in ("example", "predict")):
                    result = CliRunner().invoke(main, at_small_size(command) if is_run else command)
                    assert result.exit_code == 0, f"{page}: {shlex.join(command)}\n{result.output}"
                    done.append(command)
    assert {command[0] for command in done} == {"example", "run", "predict"}


def test_the_example_files_say_that_they_are_simulated_and_replace_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cohort.csv").write_text("mine")
    assert "already holds cohort.csv" in CliRunner().invoke(main, ["example"]).output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]

    Path("cohort.csv").unlink()
    CliRunner().invoke(main, ["example"])
    ids = pd.concat(pd.read_csv(path)["sample_id"] for path in tmp_path.glob("*.csv"))
    assert ids.is_unique
    assert ids.str.startswith("simulated-").all()
