"""What a run of a notebook leaves behind, as plain JSON."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from markerbook.datasets.provenance import Provenance
from markerbook.locations import build_folder
from markerbook.report.ledger import Row, published_for, unchecked, with_primaries

# Results travel inside the executed notebook, so a run needs no disk of its own.
RESULTS_MIME = "application/vnd.markerbook.results+json"
DOWNLOAD_MIME = "application/vnd.markerbook.download+json"
# Outputs marked with this key are shown under the page's title.
ON_TOP = "markerbook_on_top"
# Outputs marked with this one stay out of the book; a title under the next replaces the page's.
REPORT_ONLY, TITLE = "markerbook_report_only", "markerbook_title"
# Under the runner, this variable says what was asked for, as JSON.
REQUEST = "MARKERBOOK_REQUEST"
# Kept apart from the results, which depend on the seed alone: what was read, and the time.
STAMP = "stamp.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Results:
    """``values`` holds what the notebook recorded; ``departure`` says how it left its protocol.

    ``titles`` puts the main values in words, the foremost first.
    """

    notebook: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    ledger: list[Row] = field(default_factory=list)
    data: list[Provenance] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    departure: str = ""
    format_version: int = FORMAT_VERSION
    titles: dict[str, str] = field(default_factory=dict)

    @property
    def missing(self) -> list[str]:
        """What could not be had, and how to get it; empty if the run had all its real data."""
        return list(dict.fromkeys(entry.missing for entry in self.data if entry.missing))

    def to_json(self) -> str:
        return json.dumps(plain(asdict(self)), indent=1, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Results":
        stored = json.loads(text)
        stored["ledger"] = [Row(**row) for row in stored["ledger"]]
        stored["data"] = [Provenance(**entry) for entry in stored["data"]]
        return cls(**stored)


def weakest(data: Iterable[Provenance]) -> Provenance:
    """The data that says least about a paper; a fallback says less than a planned simulation."""
    order = ("simulated", "stand-in", "original")
    return min(data, key=lambda entry: (order.index(entry.kind), not entry.missing))


def whole_ledger(runs: Mapping[str, Results]) -> list[Row]:
    """The rows of all pages, each once, by study. A claim that no run checked still gets a row."""
    pages: dict[Row, str] = {}
    for page, run in runs.items():
        for row in run.ledger:
            pages.setdefault(row, page)
    checked = {(row.study, row.claim) for row in pages}
    for page, run in runs.items():
        missing = [text for r in runs.values() if r.notebook == run.notebook for text in r.missing]
        reason = missing[0] if missing else "No run in this build recomputes it."
        for claim in published_for(run.notebook).claims.values():
            if (claim.study, claim.claim) not in checked:
                pages.setdefault(unchecked(claim, reason), page)
    rows = [replace(row, page=f"{page}.html{row.page}") for row, page in pages.items()]
    # Where several pages check one claim, a reading that could be compared is the one to count.
    ranks = [(not row.primary, row.verdict == "not comparable") for row in rows]
    return sorted(with_primaries(rows, ranks), key=lambda row: row.study)


def plain(value: Any) -> Any:
    """``value`` in JSON's own types: arrays become lists, tables records, and NaN None."""
    if hasattr(value, "columns"):
        value = value.to_dict("records")
    elif hasattr(value, "to_dict"):
        value = value.to_dict()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def runs_folder(quick: bool | None = None) -> Path:
    """Where the build keeps each page's run. Quick runs are kept apart from full ones."""
    quick = is_quick() if quick is None else quick
    return build_folder() / ("quick-runs" if quick else "runs")


def is_quick() -> bool:
    return os.environ.get("MARKERBOOK_QUICK") == "1"
