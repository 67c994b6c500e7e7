"""Where a notebook is running, and how to speak to the person there."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display

from markerbook.errors import MarkerbookError
from markerbook.parameters import Parameter
from markerbook.report.results import REQUEST

_OPTION = re.compile(r"""-p (\w+) ((?:'[^']*'|"'"|[^\s`'"])+)""")
_COME_HERE = "setTimeout(() => element.parentElement.scrollIntoView({block: 'center'}), 500)"


def show(html: str, attached: Mapping[str, Any] | None = None, marks: Any = None) -> None:
    display({"text/html": html, **(attached or {})}, raw=True, metadata=marks or {})


def scroll_here() -> None:
    """Run All leaves an editor at the last cell's code, wherever its last word was said."""
    if editor_cell():
        display({"application/javascript": _COME_HERE, "text/plain": ""}, raw=True)


def request() -> dict[str, Any]:
    """Under the runner: the ``notebook``, the parameters ``given``, and whether to ``export``."""
    return json.loads(os.environ.get(REQUEST, "{}"))


def saves_its_own_files() -> bool:
    return get_ipython() is not None and not request()


def editor_cell() -> str | None:
    """The running cell's id, which an editor such as JupyterLab sends and papermill does not."""
    return getattr(get_ipython(), "parent_header", {}).get("metadata", {}).get("cellId")


def execution_count() -> int:
    return getattr(get_ipython(), "execution_count", 0)


def explain_errors(namespace: Mapping[str, Any]) -> None:
    """From now on, show an error that the user can put right as its message alone."""

    def explain(shell: Any, kind: type, error: Any, trace: Any, tb_offset: Any = None) -> None:
        text = f"{error}{_where_sought(error)}"
        text = for_editor(text, namespace) if editor_cell() else text
        scroll_here()
        error._render_traceback_ = lambda: [text]
        shell.showtraceback((kind, error, trace))

    if shell := get_ipython():
        shell.set_custom_exc((MarkerbookError,), explain)


def for_editor(message: str, namespace: Mapping[str, Any]) -> str:
    """The message with each ``-p NAME VALUE`` as a line for the parameters cell."""

    def assignment(option: re.Match[str]) -> str:
        name, [text] = option[1], shlex.split(option[2])
        kind = list[str] if isinstance(namespace.get(name), list) else str
        return f"{name} = {json.dumps(Parameter(name, kind).convert(text), ensure_ascii=False)}"

    message = _OPTION.sub(assignment, message).replace("joined by commas", "in one list")
    return f"{message}\n\nPut this right and Run All again. The parameters are set at the top."


def _where_sought(error: BaseException | None) -> str:
    while error and not isinstance(error, FileNotFoundError):
        error = error.__cause__
    if not isinstance(error, FileNotFoundError) or not error.filename:
        return ""
    return f" It was sought in {Path(error.filename).absolute().parent}."
