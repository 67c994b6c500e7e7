"""The one parallel map, which also shows how far it has got."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from threading import local
from time import monotonic
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from markerbook import reads
from markerbook.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

# How a run's kernel shows progress: "terminal", "log" or "off".
PROGRESS = "MARKERBOOK_PROGRESS"
SECONDS_BETWEEN = {"terminal": 0.5, "notebook": 1.0, "log": 20.0}
_worker = local()
# In a run with a scheduler, the map that takes the place of the local processes.
cluster_map: Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]] | None = None


def available_jobs() -> int:
    """The cores to use: ``MARKERBOOK_JOBS``, else all of them; one inside a parallel map."""
    if getattr(_worker, "busy", False):
        return 1
    setting = os.environ.get("MARKERBOOK_JOBS")
    if not setting:
        return cpu_count()
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"MARKERBOOK_JOBS must be a whole number from 1 up, not {setting!r}.")
    return int(setting)


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    threads: bool = False,
    quiet: bool = False,
) -> list[Result]:
    """``[function(item) for item in items]``, on several cores.

    BLAS keeps to one thread however many jobs there are, so that sums are taken in the same
    order and results do not depend on ``jobs``. ``threads=True`` suits work that releases the
    GIL, and saves starting processes. In a notebook, a long map shows its progress.
    """
    if getattr(_worker, "busy", False):
        return list(map(function, items))
    items = list(items)
    backend = (
        parallel_config("threading")
        if threads
        else parallel_config("loky", inner_max_num_threads=1)
    )
    with backend:
        run = Parallel(n_jobs=jobs or available_jobs(), return_as="generator")
    with threadpool_limits(1):
        if cluster_map and not threads and jobs != 1:
            results = cluster_map(partial(_as_worker, function), items)
        else:
            results = run(delayed(_as_worker)(function, item) for item in items)
        return list(results if quiet else _with_progress(results, len(items)))


def _as_worker(function: Callable[[Item], Result], item: Item) -> Result:
    reads.watch()
    _worker.busy = True
    try:
        return function(item)
    finally:
        _worker.busy = False


def _with_progress(results: Iterable[Result], total: int) -> Iterator[Result]:
    """The results, counted on a line that is wiped at the end."""
    place = os.environ.get(PROGRESS) or ("notebook" if _in_kernel() else "off")
    if place not in SECONDS_BETWEEN:
        yield from results
        return
    from tqdm import tqdm

    start = last = monotonic()
    show = _line_in(place)
    try:
        for done, result in enumerate(results, 1):
            if done < total and (now := monotonic()) - last >= SECONDS_BETWEEN[place]:
                left = tqdm.format_interval((now - start) * (total - done) / done)
                show(f"  {done:,} of {total:,} fits done, about {left} left")
                last = now
            yield result
    finally:
        if last != start:
            show("")


def _in_kernel() -> bool:
    return "ipykernel" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _line_in(place: str) -> Callable[[str], None]:
    handle = None

    def show(text: str) -> None:
        nonlocal handle
        if place == "terminal":
            print(f"\r{text:60}\r", end="", file=sys.stderr, flush=True)
        elif place == "log":
            print(text, end="\n" if text else "", file=sys.stderr, flush=True)
        elif handle:
            handle.update({"text/plain": text}, raw=True)
        else:
            from IPython.display import display

            handle = display({"text/plain": text}, raw=True, display_id=True)

    return show
