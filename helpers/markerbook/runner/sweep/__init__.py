"""Running a notebook over a grid of parameters, here or on a cluster."""

import sys
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from markerbook.parallel import available_jobs
from markerbook.report.folder import locked, refuse_clashes, replace_files
from markerbook.runner import sweep_store as store
from markerbook.runner.cluster import NO_WORKERS, connected
from markerbook.runner.execute import Execution, Job, execute_each
from markerbook.runner.notebooks import Notebook
from markerbook.runner.record import Record, checksum
from markerbook.runner.sweep.cluster import run_on_cluster
from markerbook.runner.sweep.grid import checked_grid
from markerbook.runner.sweep.plan import changes_here, plan, record_of
from markerbook.runner.sweep.table import describe, results_csv, without_paths
from markerbook.runner.sweep_store import FAILED, OK, Run, Sweep


@dataclass(frozen=True)
class Swept:
    """``sweep`` is all that the folder holds; ``runs`` are those of this grid."""

    sweep: Sweep
    runs: list[Run]
    n_reused: int


def run_sweep(
    notebook: Notebook,
    grid: Mapping[str, Any],
    out: Path,
    *,
    parameters: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Swept:
    """Run each combination that ``out`` lacks, and write ``results.csv`` and ``report.html``."""
    checked = checked_grid(notebook, grid, parameters or {})
    with ExitStack() as stack:
        client = None if scheduler is None else stack.enter_context(connected(scheduler))
        stack.enter_context(locked(out))
        sweep, runs = plan(notebook, checked, out)
        refuse_clashes(out, [store.TABLE, store.REPORT], {n for run in runs for n in run.files})
        store.write_settings(out, sweep)
        stack.callback(_write_summary, sweep, out)

        pending = [run for run in runs if run.status != OK]
        keeper = _Keeper(sweep, out, len(runs), len(pending))
        stack.callback(keeper.bar.close)
        todo = [Job(run.name, notebook, run.parameters, export=True) for run in pending]
        if todo and client:
            if not client.nthreads():
                keeper.say(NO_WORKERS)
            run_on_cluster(client, [(job, sweep.runs[job.name].files) for job in todo], keeper.keep)
        elif todo:
            cores = jobs or available_jobs()
            at_once = min(cores, len(todo))
            todo = [replace(job, cores=cores // at_once) for job in todo]
            execute_each(todo, keeper.keep, at_once=at_once)
    return Swept(sweep, [sweep.runs[run.name] for run in runs], len(runs) - len(pending))


def _write_summary(sweep: Sweep, out: Path) -> None:
    from markerbook.runner.sweep.report import report_html

    shown = without_paths(sweep)
    replace_files(out, {store.TABLE: results_csv(shown), store.REPORT: report_html(shown)})


class _Keeper:
    """Stores each run as it arrives, and says so."""

    def __init__(self, sweep: Sweep, out: Path, n_runs: int, n_pending: int) -> None:
        self._sweep, self._out = sweep, out
        self._read, self._swept = record_of(sweep), sweep.swept or list(sweep.values)[:1]
        self._n_done, self._n_runs = n_runs - n_pending, n_runs
        self._warnings = {""}
        self.bar = tqdm(total=n_runs, initial=self._n_done, unit="run", disable=None, leave=False)
        self.say(f"Sweeping {sweep.notebook}: {n_pending:,} of {n_runs:,} runs to do.")

    def say(self, line: str) -> None:
        self.bar.write(line, file=sys.stderr)
        sys.stderr.flush()

    def keep(self, job: Job, execution: Execution) -> bool:
        run, record = self._sweep.runs[job.name], execution.record
        if not execution.error and (fault := self._fault(run, record)):
            execution = replace(execution, files={}, error=fault)
        if not execution.error:
            run = replace(run, files=record.files | run.files, data=record.data)
            self._read.files.update(run.files)
            self._read.data.update(run.data)
        run = replace(
            run, status=FAILED if execution.error else OK, error=execution.error,
            software=record.software, seconds=record.seconds, results=execution.results,
        )  # fmt: skip
        store.write_run(self._out, run, execution.files)
        self._sweep.runs[job.name] = run
        self._n_done += 1
        self.bar.update()
        if execution.warnings not in self._warnings:
            self._warnings.add(execution.warnings)
            self.say(execution.warnings.rstrip())
        label = describe(self._sweep.settings_of(run), self._swept)
        verdict = f"FAILED. {' '.join(run.error.split())}" if run.error else OK
        self.say(f"[{self._n_done:,}/{self._n_runs:,}] {label}: {verdict}")
        return True

    def _fault(self, run: Run, record: Record) -> str:
        """A run that read anything else than the rest, or than a run here would, is not kept."""
        known, read = self._read.data | self._read.files, record.data | record.files
        differing = [name for name, found in read.items() if found != known.get(name, found)]
        differing += [name for name, *_ in changes_here(replace(record, code={}))]
        differing += [name for name, found in run.files.items() if checksum(name) != found]
        if not differing:
            return ""
        if (name := differing[0]) in record.data:
            what = f"another copy of the data {name}" if read[name] else f"no data {name}"
            return (
                f"This run had {what}, unlike the rest of the sweep. Give every machine the "
                "same file, through MARKERBOOK_DATA or `markerbook data`."
            )
        return (
            f"{Path(name).name} is not the file that the sweep began with: it changed meanwhile, "
            "or the worker has another copy."
        )
