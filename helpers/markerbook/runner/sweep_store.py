"""A sweep's folder: what it holds, and the rules that keep other settings out of it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markerbook.errors import InputError, some_of
from markerbook.files import write_text
from markerbook.report.folder import SWEEP_SETTINGS as SETTINGS
from markerbook.report.folder import WRITTEN, replace_files
from markerbook.report.results import Results
from markerbook.runner.notebooks import key_of
from markerbook.runner.record import Record

FORMAT_VERSION = 1
RECORD = "sweep-run.json"
STORED = ("parameters", "status", "error", "files", "data", "software", "seconds")
TABLE, REPORT, RUNS = "results.csv", "report.html", "runs"
OK, FAILED, PENDING = "ok", "failed", "pending"


@dataclass(frozen=True)
class Run(Record):
    """A run's record, with the ``parameters`` that it was given and how it ended."""

    name: str
    parameters: dict[str, Any]
    status: str = PENDING
    error: str = ""
    results: Results = field(default_factory=Results)


@dataclass(frozen=True)
class Sweep:
    """``values`` lists what each given parameter has been set to, in this or an earlier grid."""

    notebook: str
    notebook_digest: str
    values: dict[str, list[Any]]
    defaults: dict[str, Any]
    runs: dict[str, Run] = field(default_factory=dict)

    def settings_of(self, run: Run) -> dict[str, Any]:
        return {name: run.parameters.get(name, self.defaults[name]) for name in self.values}

    def in_order(self, status: str | None = None) -> list[Run]:
        """The runs in the order of the grid, whichever finished first."""
        places = {
            name: {key_of(value): place for place, value in enumerate(values)}
            for name, values in self.values.items()
        }
        return sorted(
            (run for run in self.runs.values() if status in (None, run.status)),
            key=lambda run: [
                places[name].get(key_of(value), -1) for name, value in self.settings_of(run).items()
            ],
        )

    @property
    def swept(self) -> list[str]:
        """The parameters that differ between runs."""
        settings = [self.settings_of(run) for run in self.runs.values()]
        return [name for name in self.values if len({key_of(s[name]) for s in settings}) > 1]


def read_sweep(folder: Path | str) -> Sweep:
    """What a sweep stored. A run whose files were cut short counts as not yet run."""
    folder = Path(folder)
    try:
        stored = _read_json(folder / SETTINGS)
        sweep = Sweep(*(stored[k] for k in ("notebook", "notebook_digest", "values", "defaults")))
    except InputError:
        raise
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise InputError(f"{folder / SETTINGS} is missing or is not a sweep's record.") from None
    for path in (folder / RUNS).glob(f"*/{RECORD}"):
        try:
            record = _read_json(path)
            if record["status"] == OK:
                record["results"] = Results.from_json(path.with_name("results.json").read_bytes())
            sweep.runs[path.parent.name] = Run(path.parent.name, **record)
        except InputError:
            raise
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            continue
    return sweep


def write_settings(folder: Path, sweep: Sweep) -> None:
    write_text(folder / SETTINGS, _as_json({k: v for k, v in vars(sweep).items() if k != "runs"}))


def write_run(folder: Path, run: Run, files: Mapping[str, str | bytes]) -> None:
    """The record comes last: until it is there, the run has not happened."""
    record = _as_json({key: getattr(run, key) for key in STORED})
    replace_files(folder / RUNS / run.name, {**files, RECORD: record})


def earlier_sweep(folder: Path) -> Sweep | None:
    """The sweep in the folder, if it has a finished run. One with only failures is cleared away."""
    if not (folder / SETTINGS).exists():
        if taken := [name for name in (TABLE, REPORT, RUNS) if (folder / name).exists()]:
            raise InputError(
                f"{folder} already holds {some_of(taken)}, and not from a sweep. "
                "Choose another --out."
            )
        return None
    sweep = read_sweep(folder)
    # Results without a readable record are still somebody's results.
    if any((folder / RUNS).glob("*/results.json")):
        return sweep
    for name in sweep.runs:
        place = folder / RUNS / name
        for file in ("failed.ipynb", RECORD, WRITTEN):
            (place / file).unlink(missing_ok=True)
        with suppress(OSError):  # It holds a file of the user's.
            place.rmdir()
    return None


def _as_json(content: Mapping[str, Any]) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, **content}, indent=1) + "\n"


def _read_json(path: Path) -> dict[str, Any]:
    stored = dict(json.loads(path.read_bytes()))
    if (found := stored.pop("format_version")) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {found}, and this markerbook reads up to {FORMAT_VERSION}. "
            "Upgrade markerbook."
        )
    return stored
