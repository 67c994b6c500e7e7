"""From a paper's number to the code: the search, the ledger and the front page."""

import re
from collections import defaultdict
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

SHOWN = ".mb-filterable tbody tr:visible"


@pytest.mark.parametrize(
    ("query", "page"),
    [
        ("greedy", "jeffries2016/calf"),
        ("0.874", "shigemizu2019/ad"),
        ("962", "zhou2021/pair_signature"),
        ("p = 0.018", "jeffries2016/calf"),
        ("3242331", "zhou2021/pair_signature"),
        ("1,021", "zhou2021/pair_signature"),
        ("79.35%", "zhou2021/pair_signature"),
    ],
)
def test_search_finds_the_chapter(tab, query, page):
    tab.goto(f"search.html?q={quote(query)}")
    expect(tab.locator(f"ul.search a[href^='{page}.html']").first).to_be_visible(timeout=20_000)


def test_a_number_narrows_a_search(tab):
    tab.goto("search.html?q=greedy+98765")
    expect(tab.locator(".search-summary")).to_contain_text("did not match")


def test_every_row_links_to_the_section_that_computes_it(tab, rows):
    tab.goto("ledger.html")
    links = tab.locator(".mb-filterable .mb-claim")
    shown = links.evaluate_all("all => all.map(a => [a.textContent, a.getAttribute('href')])")
    assert sorted(shown) == sorted([row["claim"], row["page"]] for row in rows)

    computed, listed = defaultdict(set), defaultdict(set)
    for row in rows:
        page, section = row["page"].split("#")
        if row["recomputed"]:
            computed[page].add(section)
        # Without its data, a page may skip a claim.
        elif section == "published-results" and "markerbook data" not in row["note"]:
            listed[page].add(row["claim"])
    for page in {*computed, *listed}:
        tab.goto(page)
        for section in computed[page]:
            assert tab.locator(f"section[id='{section}'] .cell_input").count(), (page, section)
        own_rows = tab.locator("#published-results").text_content()
        assert [claim for claim in listed[page] if claim not in own_rows] == []


@pytest.mark.parametrize(
    ("words", "claim", "heading"),
    [
        ("p = 0.018", "Permutation p-value", "Could chance do as well?"),
        ("Alzheimer 0.874", "AD: validation AUC", "The final model and its cut-off"),
        ("962", "Reversed stable pairs", "Which reading is the paper’s?"),
        ("Machado-Fragua 0.796", "Risk score 5: C (95% CI)", "The paper’s own scores"),
    ],
)
def test_words_find_a_row_whose_link_opens_its_section(tab, words, claim, heading):
    tab.goto("ledger.html")
    tab.fill("input[name=words]", words)
    n_shown = tab.locator(SHOWN).count()
    assert 0 < n_shown < 10
    tab.locator(SHOWN).get_by_role("link", name=claim, exact=True).first.click()
    tab.wait_for_load_state()
    expect(tab.get_by_role("heading", name=heading)).to_be_in_viewport()
    tab.go_back()
    expect(tab.locator(SHOWN)).to_have_count(n_shown)


def test_the_filter_is_kept_in_the_address(tab, rows):
    tab.goto("ledger.html")
    shown = tab.locator(SHOWN)
    expect(shown).to_have_count(len(rows))
    tab.select_option("select[name=study]", label="Jeffries 2016")
    tab.select_option("select[name=verdict]", "not comparable")
    wanted = [r for r in rows if (r["study"], r["verdict"]) == ("jeffries2016", "not comparable")]
    expect(shown).to_have_count(len(wanted))
    tab.fill("input[name=words]", "qpcr")
    tab.reload()
    expect(shown).to_have_count(sum("qPCR" in row["claim"] for row in wanted))
    expect(tab.locator("input[name=words]")).to_have_value("qpcr")
    tab.goto("ledger.html?reading=primary")
    expect(shown).to_have_count(len({(row["study"], row["claim"]) for row in rows}))
    tab.goto("ledger.html?study=nobody")
    expect(shown).to_have_count(0)


def test_every_row_is_explained(rows):
    assert [row["claim"] for row in rows if "The cause is unknown" in row["note"]] == []
    assert [row["claim"] for row in rows if "No run in this build" in row["note"]] == []
    pairs = [row["note"] for row in rows if row["claim"] == "Reversed stable pairs"]
    assert {"after seeing" in note for note in pairs} == {True}


def test_every_reading_links_to_the_glossary(tab, rows):
    tab.goto("ledger.html")
    explained = tab.locator(".mb-filterable tr:has(.mb-term)").count()
    assert explained == sum(bool(row["variant"]) for row in rows)


@pytest.mark.parametrize("study", ["jeffries2016", "shigemizu2019", "zhou2021", "machado2022"])
def test_a_card_leads_to_the_rows_and_the_audit_behind_its_answers(tab, rows, study):
    def follow(question):
        tab.goto("index.html")
        tab.locator(f"#{study} p", has_text=question).locator("a:has(strong)").click()
        tab.wait_for_load_state()

    follow("Does it reproduce?")
    judged = [r for r in rows if r["study"] == study and r["headline"] == r["primary"] == "True"]
    expect(tab.locator(SHOWN).locator(".mb-claim")).to_have_text([row["claim"] for row in judged])
    expect(tab.locator(".mb-filters")).to_be_in_viewport()
    follow("Does it hold up?")
    assert tab.url.endswith(f"{study}/audit.html")


def test_the_front_page_assumes_no_abbreviation(tab):
    tab.goto("index.html")
    article = tab.locator("article.bd-article")
    assert not {"AD", "VaD", "DLB", "MCI"} & set(re.findall(r"\w+", article.inner_text()))
    linked = article.locator("a[href*='glossary.html#']").all_inner_texts()
    assert {"AUC", "C index", "APOE4", "miRNAs", "DLB3"} <= set(linked)
