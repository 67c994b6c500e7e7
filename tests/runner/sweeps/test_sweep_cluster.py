"""Sweeps and runs on a real Dask cluster on the loopback interface."""

import json
import socket
import sys
from pathlib import Path

import pytest

from markerbook.runner.execute import Job
from markerbook.runner.notebooks import find_notebook
from markerbook.runner.record import software
from markerbook.runner.sweep import cluster as sweep_cluster

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def cluster(book, monkeypatch):
    """The scheduler's address and two workers, all started in another folder."""
    pytest.importorskip("distributed")
    elsewhere = book.folder / "elsewhere"
    elsewhere.mkdir()
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(elsewhere))
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED", "False")
    note = elsewhere / "scheduler.json"
    listen = "--port", "0", "--scheduler-file", str(note)
    book.start("dask", "scheduler", *LOOPBACK, *listen, cwd=elsewhere)
    book.wait_until(lambda: note.exists() and note.read_text().endswith("}"))
    address = json.loads(note.read_text())["address"]
    options = *LOOPBACK, "--nthreads", "1", "--no-nanny"
    workers = [book.start("dask", "worker", address, *options, cwd=elsewhere) for _ in range(2)]
    return address, workers


def test_a_cluster_gives_the_local_results_though_a_worker_and_the_sweep_are_killed(book, cluster):
    address, workers = cluster
    Path("cohort.csv").write_text("sera")
    grid = "--grid", "x=1,2", "-p", "scale", "0.1", "-p", "table", "cohort.csv"
    hold = book.touch("hold-2")
    sweep = book.start_sweep(*grid, "--scheduler", address)
    processes = book.held(2)
    book.wait_until(lambda: list(Path("out").glob("runs/*/sweep-run.json")))
    sweep.kill()
    book.wait_until_gone(processes)

    sweep = book.start_sweep(*grid, "--scheduler", address)
    processes = book.held(2)
    hosts = [parent.pid for parent in processes[0].parents()]
    (worker,) = [worker for worker in workers if worker.pid in hosts]
    worker.kill()
    book.wait_until_gone(processes)
    hold.unlink()
    assert sweep.wait(timeout=120) == 0
    assert book.starts() == [1, 2, 2, 2]

    assert book.sweep(*grid, out="local").exit_code == 0
    assert [row["read"] for row in book.rows()] == ["sera", "sera"]
    for name in ("results.csv", "report.html"):
        assert Path("out", name).read_bytes() == Path("local", name).read_bytes()


FITS = """\
import os, pathlib, time
import numpy as np
from markerbook.parallel import parallel_map
from markerbook.report import Chapter

chapter, here = Chapter("tiny", globals()), pathlib.Path.cwd()

def arrived(values):
    with (here / "arrivals.log").open("a") as log:
        print(os.getpid(), file=log)
    return Cohort(values)

class Cohort:
    def __init__(self, values):
        self.values = values
    def __reduce__(self):
        return arrived, (self.values,)

def fit(task):
    cohort, number = task
    if number == 5:
        (here / "pids").write_text(str(os.getpid()))
        (here / "pids").rename(here / "held-5")
    while number == 5 and (here / "hold-5").exists():
        time.sleep(0.05)
    return (cohort.values[number:].T @ cohort.values[number:]).sum()

cohort = Cohort(np.random.default_rng(0).normal(size=(2000, 700)))
chapter.record(sums=parallel_map(fit, [(cohort, number) for number in range(12)]))
chapter.finish()
"""


def test_a_run_sends_its_data_once_and_gives_the_local_results_after_a_kill(book, cluster):
    address, workers = cluster
    book.write_notebook(FITS)
    hold = book.touch("hold-5")
    run = book.start("markerbook", "run", "tiny.ipynb", "--out", "out", "--scheduler", address)
    (process,) = book.held(5)
    assert process.pid in [worker.pid for worker in workers]
    process.kill()
    hold.unlink()
    assert run.wait(timeout=120) == 0
    arrivals = sorted(map(int, Path("arrivals.log").read_text().split()))
    assert arrivals == sorted(worker.pid for worker in workers)

    assert book.start("markerbook", "run", "tiny.ipynb", "--out", "local").wait(timeout=120) == 0
    assert len(json.loads(Path("out/results.json").read_text())["values"]["sums"]) == 12
    assert Path("out/results.json").read_bytes() == Path("local/results.json").read_bytes()


def test_a_worker_with_other_software_or_without_the_input_refuses_the_run(book):
    job = Job("run", find_notebook("tiny.ipynb"), {})
    older = sweep_cluster.sweep_run(job, {}, "0.0.1+0")
    blind = sweep_cluster.sweep_run(job, {"cohort.csv": "0"}, software())
    assert "other software" in older.error
    assert "cannot see cohort.csv" in blind.error


def test_a_scheduler_that_does_not_answer_is_named(book, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("markerbook.runner.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        result = book.sweep("--grid", "x=1", "--scheduler", address)
    assert result.exit_code == 1
    assert f"No Dask scheduler answers at {address}" in result.output
    assert not Path("out").exists()


def test_without_dask_the_extra_is_named(book, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = book.sweep("--grid", "x=1", "--scheduler", "unused")
    assert result.exit_code == 1
    assert "`cluster` extra" in result.output
