"""The process that runs a notebook's cells, and the guard that ends it with the runner."""

import gc
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import partial

from markerbook import reads

SCHEDULER = "MARKERBOOK_SCHEDULER"


def command(function: str, *arguments: str) -> list[str]:
    """Calls a function of this module in a new process, where no user's file shadows a library."""
    code = f"import sys; sys.path[:] = filter(None, sys.path); import {__name__} as k; k.{function}"
    return [sys.executable, "-c", f"{code}(*sys.argv[1:])", *arguments]


def serve(connection_file: str, scratch: str, *options: str) -> None:
    """Be a kernel. Standard input is a pipe that the runner holds open while it wants the run."""
    quiet = subprocess.DEVNULL
    watching = command("guard", str(os.getpid()), scratch)
    _guard = subprocess.Popen(watching, stdout=quiet, stderr=quiet, start_new_session=True)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # Slow to load, and never used.
    gc.set_threshold(100_000)  # At the default, a sixth of a short run goes on looking for cycles.
    from ipykernel.kernelapp import IPKernelApp

    app = IPKernelApp.instance()
    # Otherwise a kernel may log, as an error, the interrupt that begins every orderly shutdown.
    app.initialize(["-f", connection_file, "--IPKernelApp.log_level=CRITICAL", *options])
    assert app.shell
    app.shell.events.register("post_run_cell", _note_sources)
    if address := os.environ.pop(SCHEDULER, ""):
        from markerbook import parallel
        from markerbook.runner.cluster import map_on_cluster

        parallel.cluster_map = partial(map_on_cluster, address)
    reads.watch()
    app.start()


def guard(kernel_id: str, scratch: str) -> None:
    """Kill the kernel and all that it started, once the runner lets go or is itself killed.

    This takes a process of its own, as a kernel in compiled code notices nothing.
    """
    import psutil

    kernel = psutil.Process(int(kernel_id))
    sys.stdin.read()
    if kernel.is_running():
        for process in {kernel, *kernel.children(recursive=True)} - {psutil.Process()}:
            with suppress(psutil.Error):
                process.kill()
        shutil.rmtree(scratch, ignore_errors=True)


def _note_sources(_: object) -> None:
    if catalogue := sys.modules.get("markerbook.datasets.catalogue"):
        for name, path in catalogue.requested.items():
            reads.note(reads.SOURCE, name, path and str(path))
