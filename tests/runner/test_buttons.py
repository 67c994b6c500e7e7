"""The source and Binder buttons of a published book."""

import re
import runpy
from pathlib import Path

import nbformat
import yaml
from click.testing import CliRunner

from markerbook.locations import shipped_sources
from markerbook.runner.cli import main
from markerbook.runner.notebooks import find_notebook
from markerbook.runner.plan import plan_pages
from markerbook.runner.site import write_site

REPOSITORY = "https://github.com/someone/book"


def test_the_buttons_lead_to_what_makes_each_page(tmp_path, monkeypatch):
    CliRunner().invoke(main, ["init", str(tmp_path)])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MARKERBOOK_REPOSITORY", REPOSITORY)
    pages = [
        p for stage in plan_pages(False) for p in stage if p.name in ("index", "shigemizu2019/vad")
    ]
    for page in pages:
        Path("runs", page.name).mkdir(parents=True)
        executed = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# A page")])
        nbformat.write(executed, f"runs/{page.name}/executed.ipynb")
    Path("book/notes.md").write_text("# Notes")
    chapters = [{"file": "shigemizu2019/vad"}, {"file": "notes"}]
    Path("_toc.yml").write_text(
        yaml.safe_dump({"format": "jb-book", "root": "index", "chapters": chapters})
    )
    write_site(pages, Path("runs"))

    def buttons(page):
        html = Path(f"_build/html/{page}.html").read_text("utf-8")
        return sorted(re.findall(r'href="(https://[^"]*someone/book/[^"]*)"', html))

    assert buttons("index") == [f"{REPOSITORY}/blob/main/notebooks/across/front_page.ipynb"]
    assert buttons("notes") == [f"{REPOSITORY}/blob/main/book/notes.md"]
    assert buttons("shigemizu2019/vad") == [
        f"{REPOSITORY}/blob/main/notebooks/shigemizu2019/supervised_pca.ipynb",
        "https://mybinder.org/v2/gh/someone/book/main"
        "?urlpath=lab/tree/notebooks/shigemizu2019/vad.ipynb",
    ]


def test_binder_gets_a_notebook_with_each_chapters_values(tmp_path, monkeypatch):
    CliRunner().invoke(main, ["init", str(tmp_path)])
    monkeypatch.chdir(tmp_path)
    chapters = [page for stage in plan_pages(False) for page in stage if "/" in page.name]
    runpy.run_path(str(shipped_sources() / ".binder/write_pages.py"))
    for page in chapters:
        assert find_notebook(page.name).defaults == page.notebook.defaults | page.parameters
    assert "vascular" in find_notebook("shigemizu2019/vad").cells[0][1].splitlines()[0]
