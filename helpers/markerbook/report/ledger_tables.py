"""Ledger rows as HTML: a chapter's own, the whole book's, and the abstracts' claims."""

from collections.abc import Mapping
from dataclasses import replace
from html import escape

from markerbook.report.blocks import captioned, cell_text
from markerbook.report.glossary import DIAGNOSES, spelled_out, with_term_links
from markerbook.report.ledger import KINDS, OWN_LEDGER, Row, tally
from markerbook.report.text import number

LONG_LEDGER = 20
_HEAD = "<th>Claim</th><th>Published</th><th>Recomputed</th><th>Verdict</th>"


def page_ledger_html(rows: list[Row], *, with_data: bool = True) -> str:
    """A page's own rows under their tally; a long list starts folded."""
    body = ""
    for row in rows:
        page = "" if row.page == f"#{OWN_LEDGER}" else row.page
        shown = replace(row, page=page, data=row.data * with_data)
        body += _row(shown, _place(row, escape(row.variant)), escape(row.note))
    caption = "The published results on this page. Small print gives the central 95% of reruns."
    return (
        f'<details class="mb-fold" id="{OWN_LEDGER}"{" open" * (len(rows) <= LONG_LEDGER)}>'
        f"<summary>{tally(rows)}</summary>{captioned(_HEAD, body, caption, 'mb-ledger')}</details>"
    )


def ledger_html(studies: Mapping[str, list[Row]], caption: str) -> str:
    """Each study's rows, by its title, with what the ledger page filters on."""
    body = []
    for title, rows in studies.items():
        for row in rows:
            variant = with_term_links(escape(row.variant, quote=False))
            place = f"{escape(title)} · {_place(row, variant)}"
            named = (full for short, full in DIAGNOSES.items() if short in row.claim + row.variant)
            filters = {
                "study": row.study,
                "title": title,
                "verdict": row.verdict,
                "kind": KINDS[row.kind],
                "claim": "headline" if row.headline else "other",
                "reading": "primary" if row.primary else "other",
                "words": " ".join(named),
            }
            body.append(_row(row, place, escape(row.note), filters=filters))
    return captioned(_HEAD, "".join(body), caption, "mb-ledger")


def headlines_html(studies: Mapping[str, list[Row]], caption: str) -> str:
    """Rows without their notes, under each study's title. Only the paper's data gives a value."""
    body = []
    for title, rows in studies.items():
        body.append(f'<tr><th colspan="4" scope="rowgroup">{escape(title)}</th></tr>' * bool(rows))
        for row in rows:
            claim = spelled_out(row.claim)
            shown = replace(row, claim=claim[0].upper() + claim[1:], data="")
            blank = replace(shown, recomputed=None, low=None, high=None)
            body.append(_row(shown if row.data == "original" else blank))
    return captioned(_HEAD, "".join(body), caption, "mb-ledger")


def _place(row: Row, variant_html: str) -> str:
    role = "headline" * row.headline if row.primary else "another reading, not tallied"
    return " · ".join(filter(None, [escape(row.where), variant_html, role]))


def _row(row: Row, *notes_html: str, filters: Mapping[str, str] | None = None) -> str:
    """The notes go under the claim, so that the table fits the page."""

    def small(*parts: str) -> str:
        return "".join(f"<br><small>{part}</small>" for part in parts if part)

    claim = escape(row.claim)
    claim = f'<a class="mb-claim" href="{escape(row.page)}">{claim}</a>' if row.page else claim
    reruns = "" if row.low == row.high else f"{number(row.low)} to {number(row.high)}"
    attributes = "".join(f' data-{name}="{escape(text)}"' for name, text in (filters or {}).items())
    return (
        f'<tr{attributes}><td class="mb-words">{claim}{small(*notes_html)}</td>'
        f"<td>{escape(row.published)}</td><td>{_recomputed(row.recomputed)}{small(reruns)}</td>"
        f'<td><span class="mb-verdict mb-{row.verdict.replace(" ", "-")}">{row.verdict}</span>'
        f"{small(escape(row.data))}</td></tr>"
    )


def _recomputed(value: float | str | None) -> str:
    # One digit more than papers print, so that a reader can check the rounding.
    precise = isinstance(value, float) and not value.is_integer() and abs(value) < 1000
    return escape(cell_text(value, "{:#.4g}" if precise else None))
