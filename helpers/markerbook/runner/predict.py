"""``markerbook predict``: a saved model's scores for new samples."""

import csv
from collections.abc import Collection
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from markerbook.errors import InputError, some_of
from markerbook.report.text import spreadsheet_safe

if TYPE_CHECKING:
    from markerbook.cohort.files import SampleTable
    from markerbook.models.saved import SavedModel


@click.command()
@click.argument("model", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("table")
@click.option("--phenotypes", metavar="FILE", help="A second table, joined by sample id.")
@click.option("--sample-id", metavar="COLUMN", help="The ids to print, if they are not found.")
@click.option("--sheet", help="The sheet to read, if the workbook has several.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if in doubt.")
@click.option("--missing", metavar="CODES", help="The table's codes for no value, such as 999,UNK.")
@click.option("--quantity", help="The kind of value to read, if the table holds several.")
@click.option("--keep", metavar="COLUMN", multiple=True, help="Score it whatever its range.")
@click.option("--prevalence", type=float, help="The share of cases where the model is used.")
@click.option(
    "--horizon", type=float, metavar="T", help="Add `risk`, the chance of the event by T."
)
def predict(
    model: Path,
    table: str,
    phenotypes: str | None,
    missing: str | None,
    keep: tuple[str, ...],
    prevalence: float | None,
    horizon: float | None,
    **reading: Any,
) -> None:
    """Score the samples in TABLE with a saved MODEL, as CSV on standard output."""
    from markerbook.cohort.files import read_samples
    from markerbook.models.saved import load_model
    from markerbook.tables.reader import codes_of

    saved = load_model(model)
    shift = 0.0 if prevalence is None else saved.shift_to(prevalence)
    if horizon is not None:
        saved.hazards_to(horizon)
    needed = set(saved.columns) if horizon else {f.column for f in saved.preprocessing.values()}
    codes = [*saved.missing, *codes_of(missing)]
    samples = read_samples(
        table, phenotypes, expected=needed, only=needed, missing=codes, **reading
    )
    columns, notes = predictions(saved, samples, keep, shift, horizon)
    for note in [*samples.table.notes, *notes]:
        click.echo(note, err=True)
    text = StringIO()
    sheet = csv.writer(text, lineterminator="\n")
    sheet.writerow(map(spreadsheet_safe, columns))
    sheet.writerows(zip(*columns.values(), strict=True))
    click.echo(text.getvalue().encode(), nl=False)


def predictions(
    model: "SavedModel",
    samples: "SampleTable",
    keep: Collection[str] = (),
    shift: float = 0.0,
    horizon: float | None = None,
) -> tuple[dict[str, list[Any]], list[str]]:
    """The columns to print, and notes. Where a sample has no score, the last says why."""
    import numpy as np
    import pandas as pd
    from msgspec.structs import replace

    from markerbook.log_odds import probability
    from markerbook.models.saved import LOG_ODDS

    frame = samples.table.frame
    scores, gaps, reasons = model.checked_scores(samples.table, keep)
    if len(frame) > 1 and gaps.all().any():
        raise InputError(
            f"These columns of the model are empty: {some_of(gaps.columns[gaps.all()])}."
        )
    results = {"score": scores}
    if model.score == LOG_ODDS:
        results["probability"] = probability(np.nan_to_num(scores) + shift)
    if model.classes is not None:
        labels = [spreadsheet_safe(label) for label in model.classes]
        results["predicted"] = replace(model, classes=labels).classes_of(scores)
    is_sparse = (gaps.loc[:, gaps.columns.isin(model.markers)].mean(axis=1) > 0.5).to_numpy()
    reasons = reasons.mask(is_sparse, "most of the model's markers are missing")
    unscored = (reasons != "").to_numpy()
    if horizon is not None:
        results["risk"] = model.risks(samples.table, horizon, scored=~unscored)
        reasons = _with_uncovered(reasons, np.isnan(results["risk"]) & ~unscored, model, horizon)
    columns = {"row": list(range(1, len(frame) + 1))}
    if samples.id_column is not None:
        is_taken = samples.id_column in (*results, "n_filled", "reason")
        ids = list(map(spreadsheet_safe, frame[samples.id_column].fillna("").tolist()))
        columns = {"id" if is_taken else samples.id_column: ids}
    for name, values in results.items():
        columns[name] = np.ma.array(values, mask=unscored | pd.isna(values)).tolist()
    columns["n_filled"] = gaps.sum(axis=1).tolist()
    if (reasons != "").any():
        columns["reason"] = list(map(spreadsheet_safe, reasons))

    notes = []
    if n_filled := (gaps.any(axis=1) & ~unscored).sum():
        notes.append(f"{n_filled:,} of {len(frame):,} samples had gaps filled: see n_filled.")
    if unscored.any():
        faults = (f"{row}, as {why}" for row, why in reasons[unscored].items())
        notes.append(f"Not scored: {some_of(faults)}.")
    if len(uncovered := reasons[(reasons != "") & ~unscored]):
        notes.append(f"No risk for {some_of(uncovered.index)}, as {uncovered.iloc[0]}.")
    return columns, notes


def _with_uncovered(reasons: Any, uncovered: Any, model: "SavedModel", horizon: float) -> Any:
    """With delayed entry, a risk needs hazards from a sample's entry to its horizon."""
    hazards = model.hazards_to(horizon)
    first, last = hazards.span
    why = f"a risk within {horizon:g} needs '{hazards.entry}' from {first:g} to {last - horizon:g}"
    if uncovered.any() and (uncovered | (reasons != "")).all():
        raise InputError(f"No sample lies within the model's follow-up: {why}.")
    return reasons.mask(uncovered, why)
