"""Reaching a Dask cluster, and running a notebook's parallel maps on it."""

import pickle
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from markerbook.errors import InputError, MarkerbookError
from markerbook.runner.record import software

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
NO_WORKERS = "The cluster has no workers yet. Waiting for them."


@contextmanager
def connected(address: str) -> Iterator["Client"]:
    try:
        from distributed import Client
    except ImportError:
        raise MarkerbookError(
            "--scheduler needs Dask. Install markerbook with its `cluster` extra: "
            "pip install '.[cluster]' in its folder."
        ) from None
    if not address.strip():
        raise InputError("The scheduler's address is empty. It looks like tcp://HOST:8786.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MarkerbookError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`; "
            "its address looks like tcp://HOST:8786."
        ) from None
    with client:
        yield client


def other_software(version: str) -> str:
    """On a worker: why it cannot work for a command of this version, if it cannot."""
    if version == software():
        return ""
    return (
        f"The worker has other software ({software()}) than the command ({version}). "
        "Give both the same markerbook and library versions."
    )


def map_on_cluster(
    address: str, function: Callable[[Any], Any], items: Sequence[Any]
) -> Iterator[Any]:
    """The results in order. All that the items share is sent to each worker once.

    The data is a task and not scattered, as joblib's back end would have it, so that the scheduler
    can send it again after losing every worker that held it.
    """
    import cloudpickle
    from distributed import KilledWorker

    with connected(address) as client:
        if not client.nthreads():
            print(NO_WORKERS, file=sys.stderr)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            packed = cloudpickle.dumps(partial(_of_item, function, items))
            work = client.submit(_unpacked, packed, software(), pure=False)
            del packed
        futures = client.map(_fit, range(len(items)), work=work, version=software(), pure=False)
        try:
            while futures:  # One that is let go is not computed again when its worker is lost.
                yield futures.pop(0).result()
        except CancelledError:
            raise MarkerbookError("The scheduler went away or cancelled the fits.") from None
        except KilledWorker:
            raise MarkerbookError(
                "One worker after another died in the same fit, perhaps for want of memory."
            ) from None


def _of_item(function: Callable[[Any], Any], items: Sequence[Any], position: int) -> Any:
    return function(items[position])


def _unpacked(packed: bytes, version: str) -> Any:
    _require(version)
    return pickle.loads(packed)


def _fit(position: int, work: Callable[[int], Any], version: str) -> Any:
    _require(version)
    threadpool_limits(1)  # Never lifted, since the worker's other threads rely on it too.
    return work(position)


def _require(version: str) -> None:
    if fault := other_software(version):
        raise MarkerbookError(fault)
