"""The book's abbreviations in full, and links from the summary pages to the glossary."""

import re
from functools import cache

from markerbook.locations import sources_root

DIAGNOSES = {
    "AD": "Alzheimer's disease",
    "VaD": "vascular dementia",
    "DLB": "dementia with Lewy bodies",
    "MCI": "mild cognitive impairment",
    "NC": "normal cognition",
}
_DIAGNOSIS = re.compile(rf"\b({'|'.join(DIAGNOSES)})\b")


def spelled_out(text: str) -> str:
    """The text with each diagnosis named in full."""
    return _DIAGNOSIS.sub(lambda found: DIAGNOSES[found[0]], text)


def with_term_links(html: str) -> str:
    """Link the first use of each of the glossary's terms, outside other links."""
    terms = _terms((sources_root() / "book" / "glossary.md").read_text("utf-8"))
    longest_first = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    used = set()

    def link(found: re.Match[str]) -> str:
        term = terms.get((found[1] or "").lower())
        if not term or term in used:
            return found[0]
        used.add(term)
        # Sphinx keeps a term's letters and digits for its id.
        place = re.sub(r"[^a-zA-Z0-9]+", "-", term)
        return f'<a class="mb-term" href="glossary.html#term-{place}">{found[0]}</a>'

    return re.sub(rf"(?is)<a\b.*?</a>|<[^>]*>|\b({longest_first})s?\b", link, html)


@cache
def _terms(glossary: str) -> dict[str, str]:
    entries = glossary.partition("{glossary}")[2]
    return {term.lower(): term for term in re.findall(r"(?m)^\w.*", entries)}
