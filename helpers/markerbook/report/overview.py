"""What the summary pages need: the book's pages, its studies, and their verdicts."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import yaml

from markerbook.locations import sources_root
from markerbook.metrics.binary import Estimate
from markerbook.report.blocks import box_html, captioned
from markerbook.report.glossary import spelled_out, with_term_links
from markerbook.report.ledger import VERDICTS, Row
from markerbook.report.plots import gain_forest
from markerbook.report.results import STAMP, Results, runs_folder, whole_ledger
from markerbook.report.text import listing, literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUMMARIES = ((1, "Yes"), (2 / 3, "Mostly"), (1 / 3, "Partly"), (0, "No"))


@dataclass(frozen=True)
class Study:
    """A study's ledger rows, and what its audit recorded (nothing, if it ran on fallback data)."""

    key: str
    title: str
    question: str
    first_page: str
    rows: list[Row]
    audit: dict[str, Any]
    audit_page: str = ""

    @property
    def headlines(self) -> list[Row]:
        """The primary reading of each claim that the abstract makes."""
        return [row for row in self.rows if row.primary and row.headline]

    @property
    def reproduces(self) -> tuple[str, str]:
        """A word and its grounds, from the headline claims; if none is marked, from all results."""
        results = [row for row in self.rows if row.primary and row.kind == "result"]
        counts = Counter(row.verdict for row in self.headlines or results)
        same, within, differ, untested = (counts[verdict] for verdict in VERDICTS)
        what = "headline claims" if self.headlines else "results"
        if not (tested := same + within + differ):
            return "Not checked", f"None of its {what} could be tested in this build."
        word = next(word for least, word in SUMMARIES if (same + within) / tested >= least)
        labels = {"differs": "differing"}
        grounds = listing(f"{counts[v]} {labels.get(v, v)}" for v in VERDICTS if counts[v])
        return word + ", where testable" * bool(untested), f"Its {what}: {grounds}."

    @property
    def holds_up(self) -> tuple[str, str]:
        """The audit's verdict and its reason."""
        verdict = self.audit.get("holds_up", "no verdict")
        reason = self.audit.get("holds_up_reason", "This build has no full audit on real data.")
        return verdict[0].upper() + verdict[1:], reason


def chapter_pages() -> list[str]:
    """The pages in ``book/runs.yml``, but for the summaries at the top level."""
    pages = yaml.safe_load((sources_root() / "book" / "runs.yml").read_bytes())
    return [page for page in pages if "/" in page]


def run_record(page: str) -> dict[str, Any]:
    """The ``seconds`` and ``cores`` of a page's last run."""
    return json.loads((runs_folder() / page / STAMP).read_bytes())


def papers_data(runs: Mapping[str, Results]) -> str:
    """Markdown that describes the original data behind the audits, with any caveat on the copy."""
    audits = [run for page, run in runs.items() if page.endswith("/audit")]
    found = (entry for run in audits for entry in run.data if entry.kind == "original")
    return "\n\n".join(dict.fromkeys(literal(spelled_out(entry.description)) for entry in found))


def studies(runs: Mapping[str, Results]) -> list[Study]:
    """Each study that has ledger rows, in the order of its pages."""
    rows, found = whole_ledger(runs), []
    for key in dict.fromkeys(page.split("/")[0] for page in runs):
        if own_rows := [row for row in rows if row.study == key]:
            pages = [page for page in runs if page.startswith(f"{key}/")]
            path = sources_root() / "data" / "published" / f"{key}.yml"
            about = yaml.safe_load(path.read_bytes()) if path.is_file() else {}
            audit = runs.get(f"{key}/audit")
            counts = audit is not None and not audit.missing and not audit.departure
            found.append(
                Study(
                    key,
                    about.get("title", key),
                    about.get("question", ""),
                    pages[0],
                    own_rows,
                    audit.values if audit and counts else {},
                    f"{key}/audit" if audit else "",
                )
            )
    return found


def answers_html(shown: list[Study]) -> str:
    """A table of the studies' two answers, and then a card for each; answers link to evidence."""
    table, cards = [], []
    for study in shown:
        rows = f"ledger.html?study={study.key}"
        judged = f"{rows}&{'claim=headline' if study.headlines else 'kind=Results'}&reading=primary"
        audit = f"{study.audit_page or study.first_page}.html"
        (word, grounds), (verdict, reason) = study.reproduces, study.holds_up
        cells = {f"#{study.key}": study.title, f"{judged}#every-row": word, audit: verdict}
        links = (
            f'<td><a href="{escape(to)}">{escape(text)}</a></td>' for to, text in cells.items()
        )
        table.append(f"<tr>{''.join(links)}</tr>")
        card = (
            f"**{study.question or study.title}**\n\n"
            f"*Does it reproduce?* [**{word}.**]({judged}#every-row) {grounds}\n\n"
            f"*Does it hold up?* [**{verdict}.**]({audit}) {spelled_out(reason)}\n\n"
            f"[The first chapter]({study.first_page}.html) · "
            + f"[The audit]({audit}) · " * bool(study.audit_page)
            + f"[All {len(study.rows)} ledger rows]({rows}#every-row)"
        )
        card = with_term_links(box_html("findings", study.title, card))
        cards.append(f'<div id="{escape(study.key)}">{card}</div>')
    head = "<th>Paper</th><th>Does it reproduce?</th><th>Does it hold up?</th>"
    caption = "Each answer links to its evidence. A number can be right, and still not hold up."
    return captioned(head, "".join(table), caption) + "".join(cards)


def gains_figure(shown: list[Study]) -> "Figure | None":
    """Each audit's held-out gains with their verdicts, if any audit gives one."""
    gains = {
        f"{study.title.split()[0]} ({gain['verdict']}):\n{spelled_out(gain['label'])}": gain
        for study in shown
        for gain in study.audit.get("gains", [])
        if None not in (gain["estimate"], gain["low"], gain["high"])
    }
    if not gains:
        return None
    marks = {name: g["published"] for name, g in gains.items() if g.get("published") is not None}
    figure = gain_forest(
        {name: Estimate(g["estimate"], math.nan, g["low"], g["high"]) for name, g in gains.items()},
        marks or None,
    )
    if legend := figure.axes[0].get_legend():
        legend.get_texts()[0].set_text("If the paper is right")
    figure.set_figheight(0.9 + 0.42 * len(gains))  # Each label takes two lines.
    return figure
