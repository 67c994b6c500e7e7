"""A sweep's results as a table: a row for each run, and a column for each result."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from markerbook.files import short_names, shortened
from markerbook.report.results import weakest
from markerbook.report.text import csv_text
from markerbook.runner.sweep_store import OK, Run, Sweep

# Larger recorded values are left in each run's results.json.
MOST_ENTRIES, LONGEST_CELL = 50, 2_000
_LEADING, _TRAILING = ("run", "status", "data_kind"), ("error", "software")


@dataclass(frozen=True)
class ResultColumn:
    """A recorded value or a ledger row across runs. Its mappings go by run."""

    title: str
    in_ledger: bool
    values: dict[str, Any] = field(default_factory=dict)
    published: dict[str, str] = field(default_factory=dict)
    simulated: set[str] = field(default_factory=set)
    limits: dict[str, list[Any]] = field(default_factory=dict)


def without_paths(sweep: Sweep) -> Sweep:
    """The sweep as its table and report show it: files by name, and not where they lie."""
    names = short_names([sweep.notebook, sweep.values, sweep.defaults])
    runs = {
        key: replace(run, **shortened({"parameters": run.parameters, "error": run.error}, names))
        for key, run in sweep.runs.items()
    }
    settings = {key: getattr(sweep, key) for key in ("notebook", "values", "defaults")}
    return replace(sweep, **shortened(settings, names), runs=runs)


def results_of(sweep: Sweep) -> list[ResultColumn]:
    """The recorded values, then the ledger's rows that were recomputed."""
    found: dict[tuple[str, bool], ResultColumn] = {}

    def add(run: Run, title: str, value: Any, kind: str, published: str | None = None) -> None:
        key = title, published is not None
        result = found.get(key) or found.setdefault(key, ResultColumn(*key))
        result.values[run.name] = value
        if published is not None:
            result.published[run.name] = published
        if kind == "simulated":
            result.simulated.add(run.name)

    for run in sweep.in_order(OK):
        for name, value in _flat(run.results.values):
            add(run, name, value, data_kind(run))
        for row in run.results.ledger:
            if row.recomputed is not None:
                title = f"{row.claim} ({row.variant})" if row.variant else row.claim
                add(run, title, row.recomputed, row.data, row.published)
    return sorted(found.values(), key=lambda result: result.in_ledger)


def results_csv(sweep: Sweep) -> str:
    """It holds no time and no machine, so it is the same wherever the runs were made."""
    own = {*_LEADING, *_TRAILING}
    parameters = {name: f"parameter: {name}" if name in own else name for name in sweep.values}
    results = {_heading(result, own | set(parameters)): result for result in results_of(sweep)}
    rows = (
        {
            "run": run.name,
            "status": run.status,
            "data_kind": data_kind(run),
            **{parameters[name]: as_cell(v) for name, v in sweep.settings_of(run).items()},
            **{heading: result.values.get(run.name) for heading, result in results.items()},
            "error": " ".join(run.error.split())[:LONGEST_CELL],
            "software": run.software,
        }
        for run in sweep.in_order()
    )
    return csv_text([*_LEADING, *parameters.values(), *results, *_TRAILING], rows)


def data_kind(run: Run) -> str:
    """The weakest kind of data behind the run; empty if the notebook declared none."""
    return weakest(run.results.data).kind if run.results.data else ""


def as_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def as_label(value: Any) -> str:
    return f"[{', '.join(map(as_label, value))}]" if isinstance(value, list) else str(value)


def describe(settings: Mapping[str, Any], names: Iterable[str]) -> str:
    return ", ".join(f"{name}={as_label(settings[name])}" for name in names)


def _heading(result: ResultColumn, taken: set[str]) -> str:
    if result.in_ledger:
        return f"ledger: {result.title}"
    return f"recorded: {result.title}" if result.title in taken else result.title


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict) and len(value) <= MOST_ENTRIES:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            cell = as_cell(value)
            yield prefix + name, cell if len(str(cell)) <= LONGEST_CELL else "see results.json"


def is_number(value: Any) -> bool:
    return isinstance(value, int | float)
