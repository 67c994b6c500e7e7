"""The TRIPOD+AI items (Collins et al. 2024) that an analysis can answer, in whole or in part."""

import pandas as pd

from markerbook import __version__
from markerbook.cohort.assembly import Cohort
from markerbook.cohort.checks import size_check
from markerbook.cohort.validation import Validation
from markerbook.evaluation.candidates import Contest
from markerbook.models.saved import SavedModel
from markerbook.report.manuscript.prose import method_texts, participants_text
from markerbook.report.text import counted, decimal, interval

CODE = f"markerbook {__version__}, with the command that the report gives."


def tripod_items(
    cohort: Cohort, contest: Contest, model: SavedModel, external: Validation | None
) -> pd.DataFrame:
    picked, said = contest.picked, method_texts(cohort, contest, external)
    output = f"The score is the {model.score}."
    if model.cutoff is not None:
        output += f" A case scores above {decimal(model.cutoff)}, the score of the average risk."
    performance = (
        f"Held-out {picked.metric} {interval(picked.held_out)}; gain over the baseline "
        f"{interval(picked.gain, signed=True)}. Answer: {picked.answer}."
    )
    if external:
        performance += f" External {picked.metric} {interval(external.model)}."
    sites = "; ".join(
        f"{site}, {interval(gain, signed=True)}"
        for each in picked.challenges
        for site, gain in each.parts.items()
    )
    columns = f"Left out (see columns.csv): {counted(len(cohort.columns_left_out), 'column')}."
    items = [
        ("7", "Data preparation", f"{columns} {said['giveaways']}".strip()),
        ("8a", "Outcome", said["outcome"]),
        ("9a, 12b", "Predictors and their handling", said["predictors"]),
        ("10", "Sample size", size_check(cohort, picked.horizon).found),
        ("11", "Missing data", said["missing"]),
        ("12a, 12c", "Model building and internal validation", said["development"]),
        ("12d, 23b", "Clusters", sites and f"The gain at each site, when held out: {sites}."),
        ("12e", "Performance measures", f"{said['measures']} {said['test']}"),
        ("12f, 12g", "External evaluation", said["external"] if external else ""),
        ("13", "Class imbalance", "No resampling or reweighting was used in fitting."),
        ("15", "Model output", output),
        ("18f", "Code", CODE),
        ("20a, 21", "Participants and events", participants_text(cohort)),
        ("20b", "Characteristics", "See the table of the samples analysed."),
        ("22", "Model specification", f"{contest.winner}: see its table, and model.json."),
        ("23a", "Performance", f"{performance} {said['subgroups']}"),
    ]
    return pd.DataFrame([item for item in items if item[2]], columns=["Item", "Topic", "This run"])
