"""Staging the executed pages beside the prose, and running Jupyter Book on them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import yaml

from markerbook.errors import MarkerbookError
from markerbook.files import digest, sha256, write_text, write_together
from markerbook.locations import build_folder, sources_root
from markerbook.runner.page import as_page
from markerbook.runner.plan import Page
from markerbook.runner.record import LIBRARIES, checksum, software

SETTINGS = ("_config.yml", "_toc.yml")
JUPYTER_BOOK = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
BINDER = "https://mybinder.org"
_WORD_BREAK = re.compile(r"<(?:td|th|br|p|figcaption)\b")
_SOURCE_LINK = re.compile(r'(<a href="[\w./-]+)\.(?:ipynb|md)(?=["#])')


def write_site(pages: list[Page], runs: Path) -> None:
    """Write ``_build/html``, unless it already shows these pages. A warning is an error."""
    build = build_folder()
    source, html, stamp = build / "source", build / "html", build / "site.digest"
    _stage(pages, runs)
    files = {p.relative_to(source).as_posix(): sha256(p) for p in source.rglob("*") if p.is_file()}
    staged = digest(files, software(), checksum(LIBRARIES))
    if (html / "index.html").is_file() and stamp.is_file() and stamp.read_text() == staged:
        return
    stamp.unlink(missing_ok=True)
    for stale in (html, build / ".doctrees"):
        shutil.rmtree(stale, ignore_errors=True)
    options = ["--path-output", str(build.parent), "--warningiserror", "--keep-going", "-q"]
    sphinx = subprocess.run(
        [*JUPYTER_BOOK, "build", str(source), *options], capture_output=True, text=True
    )
    if sphinx.returncode:
        complaints = sphinx.stderr.partition("Traceback")[0].strip() or sphinx.stderr
        raise MarkerbookError(f"Jupyter Book did not build the site cleanly:\n{complaints}")
    write_text(stamp, staged)


def contents_of(folder: Path, *patterns: str) -> dict[str, bytes]:
    """Files to copy, without their permissions: the source may be read-only."""
    found = {p.relative_to(folder): p for pattern in patterns for p in folder.glob(pattern)}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in found.items()
        if path.is_file() and ".ipynb_checkpoints" not in name.parts
    }


def retitle(notebook: nbformat.NotebookNode, title: str) -> None:
    if title:
        introduction = notebook.cells[0].source.partition("\n")[2]
        notebook.cells[0].source = f"# {title}\n{introduction}"


def _stage(pages: list[Page], runs: Path) -> None:
    root, source = sources_root(), build_folder() / "source"
    shutil.rmtree(source, ignore_errors=True)
    write_together(source, contents_of(root / "book", "**/*") | contents_of(root, *SETTINGS))
    for page in pages:
        notebook = as_page(nbformat.read(runs / page.name / "executed.ipynb", 4), in_book=True)
        retitle(notebook, page.title)
        _adapt_outputs(notebook)
        write_text(source / f"{page.name}.ipynb", nbformat.writes(notebook))
    if address := os.environ.get("MARKERBOOK_REPOSITORY"):
        _add_buttons(source / "_config.yml", address, pages)


def _add_buttons(path: Path, address: str, pages: list[Page]) -> None:
    """On Binder, ``.binder/postBuild`` gives each chapter a notebook of the page's own name."""
    settings = yaml.safe_load(path.read_bytes())
    settings["repository"] = {"url": address, "branch": "main", "path_to_book": "notebooks"}
    settings["launch_buttons"] = {"binderhub_url": BINDER, "notebook_interface": "jupyterlab"}
    config = settings["sphinx"]["config"]
    settings["html"] = settings.get("html", {}) | {"use_repository_button": True}
    config["html_theme_options"]["use_source_button"] = True
    config["extensions"].append("markerbook.runner.buttons_extension")
    config["markerbook_notebooks"] = {page.name: page.notebook.name for page in pages}
    write_text(path, yaml.safe_dump(settings))


def _adapt_outputs(notebook: nbformat.NotebookNode) -> None:
    """Sphinx resolves the links in Markdown cells, but not those in outputs.

    It indexes an output by dropping its tags, which would join the numbers of neighbouring cells.
    """
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if html := output.get("data", {}).get("text/html"):
            output.data["text/html"] = _WORD_BREAK.sub(
                r" \g<0>", _SOURCE_LINK.sub(r"\1.html", html)
            )
