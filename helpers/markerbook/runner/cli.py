"""The ``markerbook`` command. Each command imports what it needs, so that ``--help`` is quick."""

import os
import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from markerbook import __version__
from markerbook.errors import InputError, MarkerbookError, some_of
from markerbook.runner.predict import predict

if TYPE_CHECKING:
    from markerbook.report.ledger import Row
    from markerbook.report.results import Results

INTERRUPTED = 130


def _available_jobs() -> int:
    from markerbook.parallel import available_jobs

    return available_jobs()


jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1),
    default=_available_jobs,
    metavar="N",
    help="Cores to use (default: all). Results do not depend on it.",
)
parameters_option = click.option(
    "-p",
    "--parameter",
    "parameters",
    nargs=2,
    multiple=True,
    metavar="NAME VALUE",
    help="Set a parameter of the notebook; may be repeated.",
)
out_option = click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for the results.",
)


def as_mapping(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    given: dict[str, str] = {}
    for name, value in pairs:
        if name in given:
            raise InputError(f"The parameter {name} is given twice.")
        given[name] = value
    return given


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (MarkerbookError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Reproduce four blood-biomarker studies, or run their methods on your own cohort."""
    # jsonschema would spend a second building this parser, for a format that no notebook has.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


main.add_command(predict)


@main.command()
@click.option("--quick", is_flag=True, help="Use small settings; nothing gets a verdict.")
@click.option("--require-real", is_flag=True, help="Fail rather than fall back on simulated data.")
@jobs_option
def build(quick: bool, require_real: bool, jobs: int) -> None:
    """Execute what is out of date, and write the book."""
    from markerbook.locations import build_folder
    from markerbook.runner import build as book

    built = book.build(quick=quick, require_real=require_real, jobs=jobs)
    click.echo(f"Executed {len(built.executed)} of {len(built.results)} pages.")
    _tally(built.ledger, build_folder())
    click.echo(f"Book: {build_folder() / 'html' / 'index.html'}")
    _warn_of_missing_data(built.results.items())


@main.command()
@click.argument("notebook")
@parameters_option
@out_option
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Send the fits to this Dask scheduler.")
def run(
    notebook: str,
    parameters: Iterable[tuple[str, str]],
    out: Path,
    jobs: int,
    scheduler: str | None,
) -> None:
    """Run one notebook, such as jeffries2016/calf."""
    from markerbook.runner.notebooks import find_notebook

    found = find_notebook(notebook)
    checked = found.checked(as_mapping(parameters))

    from markerbook.runner import run as one

    results = one.run(found, checked, out, jobs=jobs, scheduler=scheduler)
    _tally(results.ledger, out)
    click.echo(f"Report: {out / 'report.html'}")
    _warn_of_missing_data([(found.name, results)])


@main.command()
@click.argument("notebook")
@click.argument("more_grid", nargs=-1, metavar="")
@click.option(
    "--grid",
    required=True,
    multiple=True,
    metavar="NAME=V1,V2",
    help="The values of one parameter, or a YAML file of such lists; may be repeated.",
)
@parameters_option
@out_option
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
def sweep(
    notebook: str,
    more_grid: tuple[str, ...],
    grid: tuple[str, ...],
    parameters: Iterable[tuple[str, str]],
    out: Path,
    jobs: int,
    scheduler: str | None,
) -> None:
    """Run a notebook over a grid of parameters.

    Each combination is a run, and a sweep takes at most 100,000. Write whole numbers as a range
    (seed=1..20) and lists in brackets ('covariates=[age],[age,sex]'). The same command resumes
    an interrupted sweep, and a wider grid reuses the runs that are finished.
    """
    from markerbook.runner.notebooks import find_notebook
    from markerbook.runner.record import software
    from markerbook.runner.sweep import run_sweep
    from markerbook.runner.sweep.grid import read_grid
    from markerbook.runner.sweep_store import OK, REPORT, TABLE

    found, entries = find_notebook(notebook), as_mapping(read_grid([*grid, *more_grid]))
    on_termination = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        swept = run_sweep(
            found, entries, out, parameters=as_mapping(parameters), jobs=jobs, scheduler=scheduler
        )
    except KeyboardInterrupt:
        click.echo("\nInterrupted. Finished runs are kept: the same command resumes.", err=True)
        raise click.exceptions.Exit(INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, on_termination)
    n_runs, finished = len(swept.runs), swept.sweep.in_order(OK)
    n_failed = sum(run.status != OK for run in swept.runs)
    click.echo(f"Finished {n_runs - n_failed:,} of {n_runs:,} runs ({swept.n_reused:,} reused).")
    click.echo(f"Results: {out / TABLE}\nReport: {out / REPORT}")
    if others := sorted({run.software for run in finished} - {software()}):
        click.secho(
            f"\nSome runs were made by other software ({some_of(others)}) than this "
            f"({software()}); see the column `software`. To compute them all afresh, choose "
            "another --out.",
            fg="yellow",
        )
    _warn_of_missing_data([(found.name, run.results) for run in finished])
    if n_failed:
        raise MarkerbookError(
            f"{n_failed:,} of {n_runs:,} runs failed. The report says why, and the same command "
            "tries them again."
        )


@main.command()
@click.argument("names", nargs=-1)
@click.option("--list", "list_only", is_flag=True, help="Only list; download nothing.")
def data(names: tuple[str, ...], list_only: bool) -> None:
    """List and fetch the data: all of it, or the NAMES given."""
    from markerbook.datasets.catalogue import all_sources, fetch_each, find_source

    sources = [find_source(name) for name in names] or list(all_sources().values())
    if list_only:
        for source in sources:
            state = "here" if source.locate() else "missing"
            click.echo(f"{source.name:28} {state:8} {source.content} ({source.terms})")
        return
    missing = 0
    for source, found in fetch_each(sources):
        missing += not isinstance(found, Path)
        click.echo(
            f"{source.name:28} {'verified' if isinstance(found, Path) else 'MISSING '} {found}"
        )
    if missing:
        raise MarkerbookError(f"{missing} of {len(sources)} sources could not be had.")


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Copy the book's sources into FOLDER, to edit and build."""
    from markerbook.files import write_together
    from markerbook.locations import shipped_sources
    from markerbook.runner.site import SETTINGS, contents_of

    folders = ("book", "data", "notebooks")
    # Folders that hold no file are what a failed copy leaves.
    paths = [folder / name for name in (*folders, *SETTINGS) if os.path.lexists(folder / name)]
    if taken := [p.name for p in paths if not all(map(Path.is_dir, [p, *p.rglob("*")]))]:
        raise InputError(f"{folder} already holds {', '.join(taken)}. Choose another folder.")
    patterns = [*(f"{name}/**/*" for name in folders), *SETTINGS]
    write_together(folder, contents_of(shipped_sources(), *patterns))
    click.echo(f"Copied the book to {folder}. Run `markerbook build` there.")


@main.command()
def example() -> None:
    """Write the simulated tables that the manual's examples read into the working folder."""
    from markerbook.datasets.simulated.example import example_files
    from markerbook.files import write_together

    files = {name: table.to_csv(index=False) for name, table in example_files().items()}
    if taken := [name for name in files if os.path.lexists(name)]:
        raise InputError(f"This folder already holds {', '.join(taken)}. Go to another one.")
    write_together(Path.cwd(), files)
    click.echo(f"Wrote {', '.join(files)}. Every value in them is simulated.")


def _tally(rows: list["Row"], folder: Path) -> None:
    from markerbook.report.ledger import tally

    if rows:
        click.echo(f"Ledger: {folder / 'ledger.csv'}\n{tally(rows)}")


def _warn_of_missing_data(runs: Iterable[tuple[str, "Results"]]) -> None:
    if lacking := [(name, text) for name, results in runs for text in results.missing]:
        pages, remedies = map(dict.fromkeys, zip(*lacking, strict=True))
        click.secho(
            "\nREAL DATA IS MISSING. These pages ran on simulated data, or not at all, and hold no "
            f"findings: {', '.join(pages)}.\n" + "\n".join(f"- {text}" for text in remedies),
            fg="yellow",
        )
