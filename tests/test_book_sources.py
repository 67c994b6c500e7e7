"""The conventions that the book's sources keep, checked without running them."""

import ast
import json
import re
from collections import Counter

import pytest
import yaml

import markerbook
from markerbook.locations import shipped_sources
from markerbook.report.ledger import published_for
from markerbook.report.text import anchor
from markerbook.runner.notebooks import find_notebook
from markerbook.runner.plan import plan_pages

ROOT = shipped_sources()
NOTEBOOKS = sorted(f"{path.parent.name}/{path.stem}" for path in ROOT.glob("notebooks/*/*.ipynb"))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_notebooks_are_clean_with_one_typed_and_explained_parameters_cell(name):
    cells = json.loads(find_notebook(name).text)["cells"]
    assert "".join(cells[0]["source"]).startswith("# ")
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
    [declaring] = [cell for cell in cells if "parameters" in cell["metadata"].get("tags", [])]
    statements = ast.parse("".join(declaring["source"])).body
    assert all(isinstance(statement, ast.AnnAssign) for statement in statements)
    assert declaring["source"][0].startswith("#")
    others = [cell for cell in cells if cell["cell_type"] == "code" and cell is not declaring]
    later = [node for cell in others for node in ast.parse("".join(cell["source"])).body]
    assert not any(isinstance(node, ast.AnnAssign) for node in later)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_defaults_are_the_protocol(name):
    declared, protocol = find_notebook(name).parameters, published_for(name).protocol
    assert {key: declared[key].default for key in protocol} == protocol


def test_claims_belong_to_a_notebook_and_are_distinct_within_a_study():
    files = {f"{path.parent.name}/{path.stem}" for path in ROOT.glob("data/published/*/*.yml")}
    assert files <= set(NOTEBOOKS)
    claims = Counter(
        (c.study, c.claim) for name in files for c in published_for(name).claims.values()
    )
    assert [claim for claim, count in claims.items() if count > 1] == []


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_each_claim_names_the_section_that_computes_it(name):
    claims, headings = published_for(name).claims, []
    for kind, source, _ in find_notebook(name).cells:
        if kind == "markdown":
            headings += re.findall(r"(?m)^#+ (.*)", source)
        elif headings[-1] != "Ledger":
            for key in re.findall(r'chapter\.check\(\s*"([^"]+)"', source):
                assert claims[key].section == headings[-1], key
    anchors = [anchor(heading) for heading in headings]
    for key, claim in claims.items():
        assert claim.lacking or anchors.count(anchor(claim.section)) == 1, key


def test_the_contents_list_every_page_and_every_notebook_is_run():
    contents = yaml.safe_load((ROOT / "_toc.yml").read_text())
    listed = {chapter["file"] for part in contents["parts"] for chapter in part["chapters"]}
    pages = [page for stage in plan_pages(quick=True) for page in stage]
    prose = {
        p.relative_to(ROOT / "book").with_suffix("").as_posix() for p in ROOT.glob("book/**/*.md")
    }
    assert listed | {contents["root"]} == {page.name for page in pages} | prose
    assert {page.notebook.name for page in pages} == set(NOTEBOOKS)


@pytest.mark.parametrize("name", markerbook.__all__)
def test_public_names_are_documented(name):
    assert getattr(markerbook, name).__doc__
    assert f"markerbook.{name}\n" in (ROOT / "book" / "manual" / "api.md").read_text("utf-8")
