"""From a cohort's report to a manuscript: on the screen, on paper and in Word."""

import csv
import json
import os
import re
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from unicodedata import normalize

import docx
import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from markerbook.datasets import example_files
from markerbook.locations import build_folder

FILE = "Jo's $cohort.csv"
AWKWARD = {"age": "age, in years", "sim-0007": "=SUM(A1) <b>*x*</b>", "diagnosis": "-dx"}
OPTIONS = {"data": FILE, "outcome": "-dx", "covariates": '["age, in years", "sex"]'}
OPTIONS |= {"methods": "lasso,ridge", "n_folds": "3", "n_repeats": "1", "log": "true"}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manuscript")
    table = example_files()["cohort.csv"].rename(columns=AWKWARD)
    table.assign(sex=(table["sex"] == "male") * 1).to_csv(folder / FILE, index=False)
    given = [word for name, value in OPTIONS.items() for word in ("-p", name, value)]
    command = [sys.executable, "-m", "markerbook", "run", "your_cohort/analyse", *given]
    subprocess.run([*command, "--out", "out"], cwd=folder, check=True)
    return folder / "out"


@pytest.fixture
def report(browser, out):
    tab = browser.new_page(viewport={"width": 1280, "height": 900})
    tab.goto((out / "report.html").as_uri())
    yield tab
    tab.close()


def squeezed(text):
    return "".join(normalize("NFKC", text).split())


def printed(tab):
    pages = PdfReader(BytesIO(tab.pdf(format="A4"))).pages
    return [page.extract_text() for page in pages]


def test_the_first_screen_says_which_run_it_is_and_what_it_found(report):
    assert report.title() == f"Do the markers in {FILE} predict -dx (AD)?"
    expect(report.locator(".mb-facts")).to_contain_text("age, in years and sex")
    expect(report.locator(".mb-findings")).to_be_in_viewport(ratio=1)
    expect(report.locator(".mb-figure img").first).to_be_in_viewport(ratio=1)
    text = report.locator("main").inner_text().lower()
    assert not any(words in text for words in ("stand-in", "public cohort", "-p time"))
    report.set_viewport_size({"width": 375, "height": 700})
    assert report.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_command_repeats_the_run(report, out):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = report.locator(".mb-facts code").inner_text()
    subprocess.run(command, shell=True, cwd=out.parent, env=os.environ | {"PATH": path}, check=True)
    for file in [out / "results.json", out / "model.json", *out.glob("*/*")]:
        assert (out.parent / "repeat" / file.relative_to(out)).read_bytes() == file.read_bytes()


def test_on_a4_every_table_is_whole_and_no_heading_is_stranded(report):
    headings, cells = (report.locator(tags).all_inner_texts() for tags in ("h2", "th, td"))
    pages = printed(report)
    everything = squeezed("".join(pages))
    assert [cell for cell in cells if squeezed(cell) not in everything] == []
    rows = report.locator("thead tr").all_inner_texts()
    assert [row for row in rows if squeezed(row) not in everything] == []
    lines = [[line.strip() for line in page.splitlines()] for page in pages]
    assert not any(line == "Code" for page in lines for line in page)
    # A page's last line is its number.
    assert [line for page in lines for line in page[-2:] if line in headings] == []


@pytest.mark.parametrize("name", ["your_cohort/analyse", "machado2022/elastic_net_cox"])
def test_a_page_of_the_book_prints_its_tables_whole(browser, name):
    tab = browser.new_page(color_scheme="dark")
    tab.goto((build_folder() / "html" / f"{name}.html").as_uri())
    rows = tab.locator("article thead tr").all_text_contents()
    everything = squeezed("".join(printed(tab)))
    assert rows
    assert [row for row in rows if squeezed(row) not in everything] == []
    assert "Showcode" not in everything


def test_the_files_and_the_manuscript_hold_all_that_the_page_shows(report, out):
    n_tables = report.locator(".mb-table").count()
    n_figures = report.locator(".mb-figure").count() - 1  # The answer's is shown twice.
    assert len(list(out.glob("tables/*.csv"))) == n_tables
    assert [len(list(out.glob(f"figures/*.{e}"))) for e in ("pdf", "svg", "png")] == [n_figures] * 3
    with Image.open(out / "figures/roc.png") as image:
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)

    manuscript = docx.Document(out / "manuscript.docx")
    assert len(manuscript.inline_shapes) == n_figures
    in_word = [cell.text for table in manuscript.tables for r in table.rows for cell in r.cells]
    assert sorted(in_word) == sorted(report.locator("th, td").all_text_contents())
    texts = [paragraph.text for paragraph in manuscript.paragraphs]
    results = " ".join(texts[texts.index("Results") : texts.index("This run")])
    assert re.search(rf"Figures? ([\d, ]+and )?{n_figures}\)", results)
    assert {"Methods", "TRIPOD+AI checklist"} <= set(texts)

    with (out / "tables/model.csv").open(encoding="utf-8-sig") as file:
        model = {row["Term"]: row for row in csv.DictReader(file)}
    assert model[f"'{AWKWARD['sim-0007']}"]["Unit"] == "per doubling"
    intercept = json.loads((out / "model.json").read_bytes())["intercept"]
    assert float(model["Intercept"]["Coefficient"]) == pytest.approx(intercept, rel=1e-5)
