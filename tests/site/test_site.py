"""Reads the built book in Chromium: ``make book``, then ``make test OPTIONS=tests/site``."""

import csv
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from playwright.sync_api import expect

from markerbook.locations import build_folder, sources_root

HTML = build_folder() / "html"
CONTENTS = yaml.safe_load((sources_root() / "_toc.yml").read_text())
PAGES = [CONTENTS["root"], *(c["file"] for part in CONTENTS["parts"] for c in part["chapters"])]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site():
    assert (HTML / "index.html").is_file(), "Build the book first."
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=HTML)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def tab(browser, site):
    """A tab that fails the test on a script error, or on any request to another host."""
    page, problems = browser.new_page(base_url=site), []

    def refuse(route):
        problems.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(site), refuse)
    page.on("pageerror", lambda error: problems.append(str(error)))
    yield page
    page.close()
    assert problems == []


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_fits_a_phone(tab, site, name):
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.goto(f"{name}.html")
    article = tab.locator("article.bd-article")
    assert article.locator("h1").count() == 1
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    assert article.locator(".output.stderr, .output.traceback, .output.text_plain").count() == 0
    assert article.locator("img").evaluate_all("all => all.every(i => i.naturalWidth && i.alt)")
    assert str(sources_root()) not in article.text_content()
    assert "\\frac" not in article.inner_text()

    links = article.locator("a[href]").evaluate_all("all => all.map(a => a.href)")
    if (build_folder() / "source" / f"{name}.ipynb").is_file():
        links.append(tab.locator("a.btn-download-source-button").evaluate("a => a.href"))
    targets = {unquote(urlsplit(link).path[1:]) for link in links if link.startswith(site)}
    assert [target for target in targets if not (HTML / target).is_file()] == []

    if article.locator(".mb-box-title", has_text="no findings").count():
        assert article.locator(".mb-findings, .mb-prose").count() == 0


def test_the_menu_opens_on_a_phone(tab):
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.goto("index.html")
    tab.locator(".primary-toggle:visible").click()
    expect(tab.locator(".bd-sidebar-primary a[href$='calf.html']")).to_be_in_viewport()


def test_equations_are_drawn(tab):
    tab.goto("jeffries2016/calf.html")
    fraction = tab.locator(".mb-equation mfrac").first
    above, below = (part.bounding_box() for part in fraction.locator("> *").all())
    assert above["y"] + above["height"] <= below["y"] + 1


def test_search_finds_a_chapter(tab):
    tab.goto("search.html?q=greedy")
    expect(tab.locator("ul.search a[href*='jeffries2016/calf']").first).to_be_visible()


def test_the_ledger_page_filters_the_whole_ledger(tab):
    with (build_folder() / "ledger.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    tab.goto("ledger.html")
    shown = tab.locator(".mb-filterable tbody tr:visible")
    expect(shown).to_have_count(len(rows))
    tab.select_option("select[name=study]", "jeffries2016")
    tab.select_option("select[name=verdict]", "not comparable")
    wanted = [
        row for row in rows if (row["study"], row["verdict"]) == ("jeffries2016", "not comparable")
    ]
    expect(shown).to_have_count(len(wanted))
    tab.fill("input[name=words]", "qpcr")
    expect(shown).to_have_count(sum("qPCR" in row["claim"] for row in wanted))
    tab.reload()
    tab.select_option("select[name=reading]", "primary")
    expect(shown).to_have_count(len({(row["study"], row["claim"]) for row in rows}))
    assert [row["claim"] for row in rows if "The cause is unknown" in row["note"]] == []
    assert [row["claim"] for row in rows if "No run in this build" in row["note"]] == []


def test_every_slip_has_its_evidence_in_a_full_build(tab):
    tab.goto("slips.html")
    is_partial = tab.locator(".mb-warning").count() > 0
    assert (tab.get_by_text("This build has no full run").count() > 0) <= is_partial
