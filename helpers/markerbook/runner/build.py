"""Building the book: execute what is out of date, gather the ledger, write the site."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial

from tqdm import tqdm

from markerbook.datasets.catalogue import all_sources, fetch_each
from markerbook.errors import MarkerbookError
from markerbook.files import digest, write_text
from markerbook.locations import build_folder
from markerbook.report.folder import locked, replace_files
from markerbook.report.ledger import Row, ledger_csv
from markerbook.report.results import STAMP, Results, runs_folder, whole_ledger
from markerbook.runner.execute import Execution, Job, execute_each
from markerbook.runner.plan import Page, plan_pages
from markerbook.runner.record import Record
from markerbook.runner.site import write_site


@dataclass(frozen=True)
class Built:
    results: dict[str, Results]
    executed: list[str]
    ledger: list[Row]


def build(*, quick: bool, require_real: bool, jobs: int) -> Built:
    """Write ``_build/html`` and ``_build/ledger.csv``."""
    stages = plan_pages(quick)
    with locked(build_folder()):
        list(fetch_each(all_sources().values()))
        built = execute_pages(stages, quick=quick, require_real=require_real, jobs=jobs)
        write_text(build_folder() / "ledger.csv", ledger_csv(built.ledger))
        write_site([page for stage in stages for page in stage], runs_folder(quick))
    return built


def execute_pages(
    stages: list[list[Page]], *, quick: bool = False, require_real: bool = False, jobs: int
) -> Built:
    """Bring every page up to date, never using more than ``jobs`` cores at once."""
    # Downloads are over, so no two notebooks race for a file or wait on a dead host.
    flags = {"OFFLINE": True, "QUICK": quick, "REQUIRE_REAL": require_real}
    switches = {f"MARKERBOOK_{name}": str(int(on)) for name, on in flags.items()}
    pages = {page.name: page for stage in stages for page in stage}
    weights = {name: page.seconds / (1 if page.parallel else jobs) for name, page in pages.items()}
    results: dict[str, Results] = {}
    executed: list[str] = []
    failures: list[str] = []
    # Weighted by each page's expected seconds, so that the time left means something.
    bar = tqdm(total=1, bar_format="{percentage:3.0f}%|{bar:20}| {desc}", disable=None, leave=False)

    def advance(name: str, found: Results) -> str:
        results[name] = found
        left = sum(weights[other] for other in pages if other not in results)
        bar.n = 1 - left / (sum(weights.values()) or 1)
        bar.set_description_str(text := f"about {tqdm.format_interval(left)} left")
        return text

    def keep(job: Job, execution: Execution) -> bool:
        """After a failure no further page starts, but running ones are let finish."""
        folder = runs_folder(quick) / job.name
        bar.write(execution.warnings, file=sys.stderr, end="")
        if execution.error:
            replace_files(folder, execution.files, add=True)
            failures.append(f"Page {job.name}: {execution.error}\nThe traceback is in {folder}.")
            return False
        stamp = {"settings": _settings(pages[job.name]), **asdict(execution.record)}
        replace_files(folder, execution.files | {STAMP: json.dumps(stamp, indent=1)})
        executed.append(job.name)
        left = advance(job.name, execution.results)
        bar.write(f"{job.name}: {execution.record.seconds:.0f} s ({left})")
        return True

    with bar:
        for stage in stages:
            for page in stage:
                standing = standing_results(page, quick)
                if standing and not (require_real and standing.missing):
                    advance(page.name, standing)
            stale = sorted((p for p in stage if p.name not in results), key=lambda p: -p.seconds)
            # Serial notebooks run side by side; a parallel one then has all the cores to itself.
            for parallel, cores in ((False, 1), (True, jobs)):
                job = partial(Job, cores=cores, switches=switches)
                todo = [
                    job(p.name, p.notebook, p.parameters) for p in stale if p.parallel == parallel
                ]
                execute_each(todo, keep, at_once=jobs // cores)
                if failures:
                    raise MarkerbookError("\n\n".join(failures))
    ordered = {name: results[name] for name in pages}
    return Built(ordered, executed, whole_ledger(ordered))


def standing_results(page: Page, quick: bool = False) -> Results | None:
    """The results of the page's last run, unless its settings or anything that it read changed."""
    folder = runs_folder(quick) / page.name
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        stamp = json.loads((folder / STAMP).read_bytes())
        is_same = stamp.pop("settings") == _settings(page) and not Record(**stamp).changes()
        if is_same and (folder / "executed.ipynb").is_file():
            return Results.from_json((folder / "results.json").read_bytes())
    return None


def _settings(page: Page) -> str:
    return digest(page.notebook.digest, page.parameters)
