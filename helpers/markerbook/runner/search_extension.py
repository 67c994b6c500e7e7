"""A Sphinx extension that makes numbers searchable: Sphinx would cut 0.874 in two, and drop 962."""

import re
from typing import Any

from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_TERM = re.compile(rf"{_NUMBER}(?!\w)|\w+")


class SearchWithNumbers(SearchEnglish):
    js_splitter_code = rf"""
var splitQuery = (query) => query.match(/{_NUMBER}(?![\p{{L}}\d_])|[\p{{L}}\d_]+/gu) ?? [];
// Sphinx drops whole numbers from a query, and has no setting for that.
const parseWords = Search._parseQuery;
Search._parseQuery = (query) => {{
  const parsed = parseWords(query);
  const [, required, , highlighted] = parsed;
  for (const whole of splitQuery(query).filter((term) => /^\d+$/.test(term))) {{
    required.add(whole);
    highlighted.add(whole);
  }}
  localStorage.setItem("sphinx_highlight_terms", [...highlighted].join(" "));
  return parsed;
}};
"""

    def split(self, input: str) -> list[str]:
        """A whole number is found with or without its commas."""
        terms = _TERM.findall(input)
        wholes = [int(t.replace(",", "")) for t in terms if re.fullmatch(r"[\d,]{4,20}", t)]
        return terms + [format(whole, style) for whole in wholes for style in ("d", ",")]


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_search_language(SearchWithNumbers)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
