"""What says which run a report is: its date, its software and the command that repeats it."""

import json
import platform
import shlex
from collections.abc import Mapping
from datetime import date
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

from markerbook import __version__
from markerbook.files import short_names, shortened
from markerbook.locations import sources_root
from markerbook.parameters import as_option, declared_parameters
from markerbook.report.session import request
from markerbook.report.text import listing

LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "statsmodels", "lifelines", "numba")
COMMAND, FOLDERS = "To repeat", "Folders"


def run_facts(name: str, parameters: Mapping[str, Any]) -> dict[str, str]:
    asked = request() or {"notebook": name, "given": _set_by_hand(name, parameters)}
    libraries = ", ".join(f"{each} {version(each)}" for each in LIBRARIES)
    software = f"markerbook {__version__} (Python {platform.python_version()}, {libraries})"
    return {"Run": f"{date.today()}, with {software}"} | repeat(asked["notebook"], asked["given"])


def repeat(notebook: str, given: Mapping[str, Any]) -> dict[str, str]:
    """The command, for the same working folder. It names no folder outside that one."""
    names, here = short_names([notebook, dict(given)]), Path.cwd()
    inside = [p for p in names if Path(p).is_relative_to(here) and here not in Path.home().parents]
    outside = [short for path, short in names.items() if path not in inside]
    names |= {path: Path(path).relative_to(here).as_posix() for path in inside}
    options = [as_option(name, shortened(value, names)) for name, value in given.items()]
    words = ["markerbook run", shlex.quote(shortened(notebook, names)), *options, "--out repeat"]
    note = f"The command leaves out the folder of {listing(outside)}: put it back, or run it there."
    return {COMMAND: " ".join(words)} | ({FOLDERS: note} if outside else {})


def facts_html(facts: Mapping[str, str]) -> str:
    shown = {name: escape(text) for name, text in facts.items()}
    # A browser would otherwise break a line inside `--out`.
    words = " ".join(f"<span>{word}</span>" for word in shown[COMMAND].split(" "))
    shown[COMMAND] = f"<code>{words}</code>"
    rows = (f"<dt>{escape(name)}</dt><dd>{html}</dd>" for name, html in shown.items())
    return f'<dl class="mb-facts mathjax_ignore">{"".join(rows)}</dl>'


def _set_by_hand(name: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """In an editor the defaults themselves get changed, so all count but those left blank."""
    path = sources_root() / "notebooks" / f"{name}.ipynb"
    blank: list[Any] = [None, "", []]
    cells = json.loads(path.read_bytes())["cells"] if path.is_file() else []
    tagged = [c for c in cells if "parameters" in c["metadata"].get("tags", [])]
    saved = declared_parameters("".join(tagged[0]["source"])) if tagged else {}
    unset = [key for key, each in saved.items() if each.default in blank]
    given = {key: v for key, v in parameters.items() if key not in unset or v not in blank}
    return json.loads(json.dumps(given, default=str))
