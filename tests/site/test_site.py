"""Reads the built book in Chromium: ``make book``, then ``make test OPTIONS=tests/site``."""

import re
from functools import cache
from io import BytesIO
from os.path import getmtime
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
import yaml
from PIL import Image
from playwright.sync_api import expect

from markerbook.locations import build_folder, sources_root

HTML = build_folder() / "html"
CONTENTS = yaml.safe_load((sources_root() / "_toc.yml").read_text())
PAGES = [CONTENTS["root"], *(c["file"] for part in CONTENTS["parts"] for c in part["chapters"])]


@cache
def ids_of(page):
    return {"", *re.findall(r'\bid="([^"]+)"', (HTML / page).read_text("utf-8"))}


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
    places = [urlsplit(link) for link in links if link.startswith(site) and "#" in link]
    assert [to for to in places if unquote(to.fragment) not in ids_of(to.path[1:])] == []

    if article.locator(".mb-box-title", has_text="no findings").count():
        assert article.locator(".mb-findings, .mb-prose").count() == 0


def test_the_menu_opens_on_a_phone(phone):
    phone.goto("index.html")
    phone.locator(".primary-toggle:visible").click()
    expect(phone.locator(".bd-sidebar-primary a[href$='calf.html']")).to_be_in_viewport()


def test_equations_are_drawn(tab):
    tab.goto("jeffries2016/calf.html")
    fraction = tab.locator(".mb-equation mfrac").first
    above, below = (part.bounding_box() for part in fraction.locator("> *").all())
    assert above["y"] + above["height"] <= below["y"] + 1


@pytest.mark.parametrize(
    "place", ["html/jeffries2016/calf.html", "*runs/jeffries2016/calf/report.html"]
)
def test_equations_use_the_font_that_comes_with_the_page(browser, place):
    page = browser.new_page()
    page.goto(max(build_folder().glob(place), key=getmtime).as_uri())
    page.evaluate("document.fonts.ready")
    session = page.context.new_cdp_session(page)
    root = session.send("DOM.getDocument")["root"]["nodeId"]
    session.send("CSS.enable")
    signs = session.send("DOM.querySelectorAll", {"nodeId": root, "selector": "mi, mo, mn"})
    fonts = {
        (font["familyName"], font["isCustomFont"])
        for node in signs["nodeIds"]
        for font in session.send("CSS.getPlatformFontsForNode", {"nodeId": node})["fonts"]
    }
    parts = page.locator("msub:has(> mi + mn)").first.locator("> *").all()
    base, subscript = (part.bounding_box() for part in parts)
    page.close()
    assert fonts == {("STIX Two Math", True)}
    assert subscript["y"] + subscript["height"] >= base["y"] + base["height"] + 2


def test_the_font_comes_with_its_licence():
    sheet = (HTML / "_static/math_font.css").read_text("utf-8")
    assert "The STIX Fonts Project Authors" in sheet
    assert "SIL OPEN FONT LICENSE Version 1.1" in sheet


def test_a_tap_enlarges_a_figure_on_a_phone(phone):
    phone.goto("jeffries2016/calf.html")
    image = phone.locator(".mb-figure img").first
    fitted = image.bounding_box()["width"]
    image.click()
    assert image.bounding_box()["width"] > 2 * fitted
    assert phone.evaluate("document.documentElement.scrollWidth") <= 375
    phone.locator(".mb-zoom input").first.press("Space")
    assert image.bounding_box()["width"] == fitted


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("shigemizu2019/ad", ".mb-table .mb-scroll"),
        ("shigemizu2019/ad", ".mb-equation"),
        ("manual/benchmarks", ".pst-scrollable-table-container"),
    ],
)
def test_what_is_too_wide_shows_a_shadow_on_the_side_that_has_more(phone, scheme, name, kind):
    def shaded_edges():
        pixels = np.asarray(Image.open(BytesIO(widest.screenshot())).convert("L"), dtype=float)
        left, right = np.median(pixels[:, [1, -2]], axis=0) - np.median(pixels)
        return abs(left) > 20, abs(right) > 20

    phone.emulate_media(color_scheme=scheme)
    phone.goto(f"{name}.html")
    each = phone.locator(f"{kind}:visible").all()
    widest = max(each, key=lambda box: box.evaluate("box => box.scrollWidth"))
    assert shaded_edges() == (False, True)
    widest.evaluate("box => box.scrollLeft = box.scrollWidth")
    assert shaded_edges() == (True, False)


def test_every_slip_has_its_evidence_in_a_full_build(tab):
    tab.goto("slips.html")
    is_partial = tab.locator(".mb-warning").count() > 0
    assert (tab.get_by_text("This build has no full run").count() > 0) <= is_partial
