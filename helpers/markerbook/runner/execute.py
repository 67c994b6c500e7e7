"""Executing notebooks with papermill, in the current interpreter: for run, build and sweep."""

import json
import logging
import os
import time
from base64 import b64decode
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from threading import Event, Lock
from typing import Any, TextIO

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from markerbook import reads
from markerbook.files import is_inside, short_names, shortened, texts_in
from markerbook.parallel import PROGRESS, parallel_map
from markerbook.parameters import DECLARED, assignments
from markerbook.report.ledger import ledger_csv
from markerbook.report.results import DOWNLOAD_MIME, REQUEST, RESULTS_MIME, Results
from markerbook.runner import kernel
from markerbook.runner.notebooks import Notebook
from markerbook.runner.page import as_page, attachments, page_html, tidied
from markerbook.runner.record import Record, read_log, software

START_ATTEMPTS = 3
# A socket's path may have about 100 bytes.
LONGEST_TEMPORARY_FOLDER = 60
# Cores are shared out by the parallel map alone, and sums keep one order whatever the machine.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# It would repeat each warning and error that is reported here.
logging.getLogger("papermill").setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Job:
    """One run to make. ``switches`` are environment variables for its kernel.

    Only with ``export`` does it leave ``figures/``, ``tables/`` and a manuscript.
    """

    name: str
    notebook: Notebook
    parameters: dict[str, Any]
    cores: int = 1
    folder: Path = field(default_factory=Path.cwd)
    switches: dict[str, str] = field(default_factory=dict)
    export: bool = False


@dataclass(frozen=True)
class Execution:
    """A run's files by name, so that it needs no disk; after an ``error``, only the traceback."""

    files: dict[str, str | bytes] = field(default_factory=dict)
    record: Record = field(default_factory=Record)
    error: str = ""
    warnings: str = ""

    @property
    def results(self) -> Results:
        return Results() if self.error else Results.from_json(self.files["results.json"])


def execute_each(
    jobs: Iterable[Job], keep: Callable[[Job, Execution], bool], *, at_once: int
) -> None:
    """Hand each execution to ``keep``, one at a time. Once it returns False no more are begun."""
    enough, interrupted, lock = Event(), Event(), Lock()

    def perform(job: Job) -> None:
        if not enough.is_set():
            execution = execute(job, wanted=lambda: not interrupted.is_set())
            with lock:
                if not interrupted.is_set() and not keep(job, execution):
                    enough.set()

    try:
        parallel_map(perform, jobs, jobs=at_once, threads=True, quiet=True)
    finally:
        with lock:
            enough.set()
            interrupted.set()


def execute(
    job: Job, *, wanted: Callable[[], bool] = lambda: True, progress: TextIO | None = None
) -> Execution:
    """Run the job while it is ``wanted``. Steps, fits and warnings go to ``progress``."""
    start = time.time_ns()
    is_too_long = os.name == "posix" and len(os.fsencode(gettempdir())) > LONGEST_TEMPORARY_FOLDER
    with TemporaryDirectory(
        dir="/tmp" if is_too_long else None, ignore_cleanup_errors=True
    ) as scratch:
        log = Path(scratch, "reads")
        log.touch()
        lifeline, held = os.pipe()
        with os.fdopen(lifeline, "rb"), ThreadPoolExecutor(1) as thread, os.fdopen(held, "wb"):
            manager = _kernel_manager(job, log, lifeline, progress)
            running = thread.submit(_papermill, job, manager, progress)
            while wait([running], timeout=0.5).not_done and wanted():
                pass
            notes = log.read_bytes()
    executed, error = running.result()
    settings = job.notebook.defaults | job.parameters
    # A quoted file that changed meanwhile is one that the run wrote, through a compiled library.
    states = {text: reads.signature(job.folder / text) for text in job.notebook.quoted()}
    quoted = [text for text, state in states.items() if state and state[0] < start]
    read = {} if error else read_log(notes, texts_in([settings, quoted]), job.folder)
    seconds = round((time.time_ns() - start) / 1e9, 2)
    record = Record(**read, software=software(), seconds=seconds, cores=job.cores)
    if executed is None:
        return Execution({}, record, error)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    warnings = "".join(output.text for output in outputs if output.get("name") == "stderr")
    if error:
        return Execution(
            {"failed.ipynb": nbformat.writes(tidied(executed))}, record, error, warnings
        )
    return Execution(_files(job, executed, short_names(settings)), record, "", warnings)


def _files(job: Job, executed: NotebookNode, names: dict[str, str]) -> dict[str, str | bytes]:
    downloads: dict[str, str | bytes] = {
        file["name"] if is_inside(file["name"]) else Path(file["name"]).name: b64decode(
            file["base64"]
        )
        for file in attachments(executed, DOWNLOAD_MIME)
    }
    executed = tidied(executed)
    for cell in executed.cells:
        if cell.cell_type == "code":
            cell.outputs = nbformat.from_dict(shortened(cell.outputs, names))
        if "parameters" in cell.metadata.get("tags", []):
            cell.source = shortened(cell.source, names)
    results = Results(job.notebook.short_name, shortened(job.parameters, names))
    if stored := attachments(executed, RESULTS_MIME):
        results = Results.from_json(stored[-1])
    return downloads | {
        "executed.ipynb": nbformat.writes(executed),
        "report.html": page_html(as_page(executed)),
        "ledger.csv": ledger_csv(results.ledger, "report.html"),
        "results.json": results.to_json(),
    }


def _papermill(
    job: Job, manager: type[AsyncKernelManager], progress: TextIO | None
) -> tuple[NotebookNode | None, str]:
    """The notebook as far as it got, and its error if it had one."""
    notebook = nbformat.reads(job.notebook.text, as_version=4)
    notebook.cells = [
        cell
        for cell in notebook.cells
        if "injected-parameters" not in cell.metadata.get("tags", [])
    ]
    for cell in [c for c in notebook.cells if "parameters" in c.metadata.get("tags", [])][:1]:
        cell.source = job.notebook.parameters_cell(job.parameters)
    steps = [i for i, c in enumerate(notebook.cells) if c.cell_type == "markdown" and _heading(c)]
    started: list[NotebookNode] = []
    reached = [0]

    def begin(cell: NotebookNode, cell_index: int) -> None:
        reached.append(cell_index)
        if progress and cell_index in steps:
            step = f"Step {steps.index(cell_index) + 1} of {len(steps)}: {_heading(cell)}"
            print(step, file=progress, flush=True)

    name, first_lines = job.notebook.short_name, [c.source.split("\n")[0] for c in notebook.cells]
    with closing(ensure_event_loop()):
        for _ in range(START_ATTEMPTS):
            try:
                return papermill.execute_notebook(
                    notebook,
                    None,
                    kernel_name="python3",
                    language="python",
                    progress_bar=False,
                    request_save_on_cell_execute=False,
                    stderr_file=progress,
                    kernel_manager_class=manager,
                    on_notebook_start=lambda notebook: started.append(notebook),
                    on_cell_start=begin,
                ), ""
            except papermill.PapermillExecutionError as error:
                # A chapter gives an error that is written for the user no traceback.
                if error.evalue and error.traceback[0].startswith(error.evalue):
                    return started[0], error.traceback[0]
                reason = f"{error.ename}: {error.evalue}"
            except DeadKernelError:
                reason = "DeadKernelError: the kernel died, perhaps for want of memory"
            except RuntimeError:  # Before the start, as after a port clash, it is tried again.
                if started:
                    raise
                continue
            place = f"cell {reached[-1] + 1} (`{first_lines[reached[-1]]}`)"
            return started[0], f"{name} failed in {place}:\n{reason}"
    return None, f"{name}: the kernel did not start in {START_ATTEMPTS} attempts."


def _heading(cell: NotebookNode) -> str:
    return next((line[3:] for line in cell.source.splitlines() if line.startswith("## ")), "")


def _kernel_manager(
    job: Job, log: Path, lifeline: int, progress: TextIO | None
) -> type[AsyncKernelManager]:
    """A kernel manager that ignores installed kernels, whichever the notebook names."""
    declared = {name: kind for name, kind, _ in assignments(job.notebook.tagged("parameters"))}
    file = job.folder / f"{job.notebook.name}.ipynb"
    request = {"notebook": job.notebook.name + ".ipynb" * file.is_file(), "given": job.parameters}
    environment = ONE_THREAD | job.switches
    environment |= {
        "MARKERBOOK_JOBS": str(job.cores),
        PROGRESS: ("terminal" if progress.isatty() else "log") if progress else "off",
        REQUEST: json.dumps(request | {"export": job.export}, default=str),
        DECLARED: json.dumps(declared),
        reads.LOG: str(log),
    }

    class OwnInterpreter(AsyncKernelManager):
        def __init__(self, **settings: Any) -> None:
            if os.name == "posix":
                # Socket files cannot clash as ports can, and other users cannot open them.
                settings.update(transport="ipc", ip=str(log.with_name("kernel")))
            super().__init__(**settings, connection_file=str(log.with_name("kernel.json")))

        @property
        def kernel_spec(self) -> KernelSpec:
            command = kernel.command("serve", "{connection_file}", str(log.parent))
            return KernelSpec(argv=command, language="python")

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            options.update(cwd=str(job.folder), stdin=lifeline, env=os.environ | environment)
            await super().start_kernel(**options)

    return OwnInterpreter
