"""One run of a notebook into a folder of the user's choice."""

import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from markerbook.errors import InputError, MarkerbookError
from markerbook.report.folder import SWEEP_SETTINGS, locked, refuse_clashes, replace_files
from markerbook.report.results import Results
from markerbook.runner.cluster import connected
from markerbook.runner.execute import Job, execute
from markerbook.runner.kernel import SCHEDULER
from markerbook.runner.notebooks import Notebook
from markerbook.runner.record import named_files

ALWAYS = ("executed.ipynb", "report.html", "ledger.csv", "results.json", "failed.ipynb")


def run(
    notebook: Notebook,
    parameters: Mapping[str, Any],
    out: Path,
    *,
    jobs: int,
    scheduler: str | None = None,
) -> Results:
    """Execute the notebook and write its files. A failure adds ``failed.ipynb``, nothing else."""
    checked = notebook.checked(parameters)
    place = out.resolve()
    sweeps = [place, *(p.parent for p in (place, place.parent) if p.name == "runs")]
    if any((folder / SWEEP_SETTINGS).exists() for folder in sweeps):
        raise InputError(f"{out} belongs to a sweep. Choose another --out.")
    inputs = named_files(notebook.defaults | checked)
    offered = [p.relative_to(out).as_posix() for n in notebook.downloads() for p in out.glob(n)]
    refuse_clashes(out, [*ALWAYS, *offered], inputs)
    if scheduler is not None:
        with connected(scheduler):  # A wrong address is refused before any work.
            pass
    job = Job("", notebook, checked, jobs, switches={SCHEDULER: scheduler or ""}, export=True)
    with locked(out):
        print(f"Running {notebook.name} ...", file=sys.stderr)
        execution = execute(job, progress=sys.stderr)
        try:
            refuse_clashes(out, execution.files, inputs)
        except InputError as error:
            aside = Path(mkdtemp(prefix="run-", dir=out))
            replace_files(aside, execution.files)
            raise InputError(f"{error} This run's files are in {aside}.") from None
        replace_files(out, execution.files, add=bool(execution.error))
    if execution.error:
        trace = f"\nThe run so far is in {out / 'failed.ipynb'}." if execution.files else ""
        raise MarkerbookError(execution.error + trace)
    return execution.results
