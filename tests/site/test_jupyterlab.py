"""Run All in a real JupyterLab, on loopback."""

import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from markerbook.datasets import example_files
from markerbook.runner.notebooks import find_notebook

SMALL = {"outcome": "diagnosis", "methods": ["lasso"], "n_folds": 3, "n_repeats": 1}
MINUTES = 3 * 60_000


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The folder that it serves, and its address with a place for a notebook's name."""
    folder, home = tmp_path_factory.mktemp("lab"), tmp_path_factory.mktemp("jupyter")
    example_files()["cohort.csv"].to_csv(folder / "cohort.csv", index=False)
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    token = secrets.token_hex()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--LabApp.news_url=None"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly"]
    environment = os.environ | dict.fromkeys(places, str(home)) | {"JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        while not (opened := list(home.glob("jpserver-*-open.html"))):
            assert server.poll() is None
            time.sleep(0.2)
        address = json.loads(next(opened[0].parent.glob("jpserver-*.json")).read_bytes())["url"]
        try:
            yield folder, f"{address}lab/workspaces/{{0}}/tree/{{0}}.ipynb?token={token}"
        finally:
            server.terminate()


def run_all(browser, lab, name, **settings):
    folder, address = lab
    source = find_notebook("your_cohort/analyse")
    notebook = nbformat.reads(source.text, 4)
    [cell] = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    cell.source = source.parameters_cell(SMALL | settings)
    nbformat.write(notebook, folder / f"{name}.ipynb")
    tab = browser.new_page()
    tab.goto(address.format(name))
    expect(tab.locator("#jp-main-statusbar")).to_contain_text("Idle", timeout=MINUTES)
    tab.get_by_role("menuitem", name="Run", exact=True).click()
    tab.locator(".lm-Menu [data-command='runmenu:run-all']").click()
    return tab


def test_run_all_saves_the_files_and_says_where(browser, lab):
    tab, saved = run_all(browser, lab, "good", data="cohort.csv"), lab[0] / "analyse-results"
    note = tab.locator(".mb-box", has_text=f"The folder {saved} now holds")
    expect(note).to_be_in_viewport(timeout=MINUTES)
    wanted = ["manuscript.docx", "model.json", "tables/model.csv", "results.json"]
    wanted += [f"figures/roc.{ending}" for ending in ("pdf", "svg", "png")]
    assert [name for name in wanted if not (saved / name).is_file()] == []
    assert "-p data cohort.csv" in tab.locator(".mb-facts code").inner_text()


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("absent", {"data": "chort.csv"}, "It was sought in {}."),
        ("doubt", {"data": "cohort.csv", "outcome": "sex"}, 'positive = ["male"]'),
    ],
)
def test_a_failed_run_all_ends_at_its_message(browser, lab, name, settings, message):
    error = run_all(browser, lab, name, **settings).locator("[data-mime-type$='jupyter.stderr']")
    expect(error).to_contain_text(message.format(lab[0]), timeout=MINUTES)
    expect(error).to_be_in_viewport()
    assert not any(text in error.inner_text() for text in ("Traceback", "-p ", "Error"))
