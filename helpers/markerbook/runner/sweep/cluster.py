"""Sending a sweep's runs to a Dask cluster."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markerbook.errors import MarkerbookError
from markerbook.runner.cluster import other_software
from markerbook.runner.execute import Execution, Job, execute
from markerbook.runner.record import checksum, software

if TYPE_CHECKING:
    from distributed import Client

# Each job carries the notebook's text, so the scheduler is not handed all of them at once.
MOST_SUBMITTED = 2_000
# These change results, so they follow the sweep; where the data lies is each machine's own affair.
SWITCHES = ("MARKERBOOK_QUICK", "MARKERBOOK_REQUIRE_REAL")


def run_on_cluster(
    client: "Client",
    jobs: Sequence[tuple[Job, Mapping[str, str]]],
    keep: Callable[[Job, Execution], object],
) -> None:
    """Run each job that has these input files. Dask moves a lost worker's runs to another."""
    from distributed import as_completed

    switches, waiting = {name: os.environ.get(name, "0") for name in SWITCHES}, iter(jobs)
    submitted: dict[Any, Job] = {}
    arrivals = as_completed(loop=client.loop)

    def submit(n_jobs: int) -> None:
        for job, files in islice(waiting, n_jobs):
            task = partial(sweep_run, replace(job, switches=switches), files, software())
            future = client.submit(task, pure=False)
            submitted[future] = job
            arrivals.add(future)

    submit(MOST_SUBMITTED)
    for future in arrivals:
        try:
            execution = future.result()
        except CancelledError:
            raise MarkerbookError(
                "The scheduler went away or cancelled the runs. Finished runs are kept: "
                "the same command resumes."
            ) from None
        except Exception as error:  # Such as a run that killed one worker after another.
            reason = f"{type(error).__name__}: {error}"
            execution = Execution(error=f"The cluster could not run it: {reason}")
        keep(submitted.pop(future), execution)
        future.release()
        submit(1)


def sweep_run(job: Job, files: Mapping[str, str], version: str) -> Execution:
    """The task on a Dask worker. It runs in the sweep's working folder if that exists there."""
    job = job if job.folder.is_dir() else replace(job, folder=Path.cwd())
    if fault := other_software(version):
        return Execution(error=fault)
    for path, expected in files.items():
        if (found := checksum(path, job.folder)) != expected:
            fault = "has another copy of" if found else "cannot see"
            return Execution(error=f"The worker {fault} {path}. Put it at that path there.")

    from distributed import Reschedule, get_client, get_worker

    client, address, task = get_client(), get_worker().address, get_worker().get_current_task()

    def wanted() -> bool:
        """Dask cannot stop a task, but its scheduler forgets one whose sweep or worker is gone."""
        try:
            return task in client.processing([address])[address]
        except (OSError, KeyError, RuntimeError, CancelledError):
            return False

    execution = execute(job, wanted=wanted)
    if execution.error and not wanted():
        raise Reschedule
    return execution
