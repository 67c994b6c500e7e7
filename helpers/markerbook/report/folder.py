"""An output folder, in which a run replaces or removes only what an earlier run wrote."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock, Timeout

from markerbook.errors import InputError, some_of
from markerbook.files import STAGING, as_bytes, is_inside, sha256, texts_in, write_together
from markerbook.report.results import DOWNLOAD_MIME

# The first lists what was written, with checksums.
WRITTEN, LOCK = ".markerbook.json", ".markerbook.lock"
SWEEP_SETTINGS = "sweep.json"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make sure that the folder can be written, and keep other runs and sweeps out of it."""
    lock = FileLock(folder / LOCK, timeout=0.5)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another sweep or run is at work in {folder}. Wait for it, or choose another folder."
        ) from None
    except OSError as error:
        raise InputError(f"{folder} cannot be written ({error.strerror}).") from None
    try:
        for left_by_a_kill in folder.glob(f"{STAGING}*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        yield
    finally:
        lock.release()


def refuse_clashes(folder: Path, names: Iterable[str], inputs: Iterable[str]) -> None:
    """Stop if writing ``names``, and clearing the last run away, would cost the user a file."""
    written = written_in(folder)
    read = {Path(name).resolve() for name in inputs}
    taken = []
    for name in sorted({*names, *written}):
        path = folder / name
        if os.path.lexists(path) and path.resolve() in read:
            raise InputError(f"{path} is an input, and would be replaced. Choose another --out.")
        is_ours = path.is_file() and not path.is_symlink() and sha256(path) == written.get(name)
        above = [folder / parent for parent in Path(name).parents[:-1]]
        is_blocked = any(os.path.lexists(parent) and not parent.is_dir() for parent in above)
        if is_blocked or (os.path.lexists(path) and not is_ours):
            taken.append(name)
    if taken:
        raise InputError(
            f"{folder} already holds {some_of(taken)}, which markerbook did not write or which "
            "changed since. Nothing was replaced. Move them, or choose another --out."
        )


def replace_files(folder: Path, files: Mapping[str, str | bytes], *, add: bool = False) -> None:
    """Put ``files`` in place of all that was written before, or ``add`` them to it."""
    before = written_in(folder)
    sums = {name: hashlib.sha256(as_bytes(content)).hexdigest() for name, content in files.items()}
    # The list changes after the old files leave and before the new come, so it is never short.
    names = list(sums) if add else list(before | sums)
    old = [name for name in [*names[::-1], WRITTEN] if (folder / name).is_file()]
    listed = json.dumps(before | sums if add else sums, indent=1)
    write_together(folder, {WRITTEN: listed, **files}, old)
    for parent in sorted({p for name in old for p in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()


def save_unasked(name: str, files: Mapping[str, str | bytes]) -> Path:
    """Save a run for which no folder was chosen, in the working folder. Only a run with the same
    settings is replaced, and only if it is untouched; otherwise the name gets a number.
    """
    settings = json.loads(files["results.json"])["parameters"]

    def is_free(folder: Path) -> bool:
        with suppress(InputError, OSError, ValueError, KeyError, TypeError):
            refuse_clashes(folder, files, texts_in(settings))
            return json.loads((folder / "results.json").read_bytes())["parameters"] == settings
        return not os.path.lexists(folder)

    numbered = (Path.cwd() / (f"{name}-{n}" if n > 1 else name) for n in count(1))
    with locked(folder := next(filter(is_free, numbered))):
        replace_files(folder, files)
    return folder


def written_in(folder: Path) -> dict[str, str]:
    """The checksum of each file that markerbook last wrote here."""
    with suppress(OSError, ValueError, AttributeError):
        listed = json.loads((folder / WRITTEN).read_bytes())
        return {name: found for name, found in listed.items() if is_inside(name)}
    return _written_by_first_release(folder)


def _written_by_first_release(folder: Path) -> dict[str, str]:
    """Version 0.1.0 kept no list, so its files are known by their contents."""

    def holds(name: str, mark: str) -> bool:
        return (folder / name).is_file() and mark.encode() in (folder / name).read_bytes()

    marks = {"failed.ipynb": '"papermill"'}
    downloads = {}
    if holds(SWEEP_SETTINGS, '"notebook_digest"'):
        marks = {"results.csv": "run,status,data_kind,", "report.html": ".mb-box"}
    elif holds("results.json", '"departure"') and holds("executed.ipynb", '"papermill"'):
        marks |= {"results.json": "", "executed.ipynb": "", "report.html": ".mb-box"}
        marks |= {"ledger.csv": "study,claim,variant,"}
        with suppress(ValueError, KeyError):
            for cell in json.loads((folder / "executed.ipynb").read_bytes())["cells"]:
                for output in cell.get("outputs", []):
                    if file := output.get("data", {}).get(DOWNLOAD_MIME):
                        text = file["text"].encode()
                        downloads[Path(file["name"]).name] = hashlib.sha256(text).hexdigest()
    return downloads | {n: sha256(folder / n) for n, mark in marks.items() if holds(n, mark)}
