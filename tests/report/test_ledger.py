import csv
import io
import json
from dataclasses import replace
from fnmatch import filter as matching

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from markerbook.datasets.provenance import Provenance
from markerbook.locations import shipped_sources
from markerbook.report import chapter
from markerbook.report.blocks import table_html
from markerbook.report.ledger import Claim, judge, ledger_csv, published_for, tally, unchecked
from markerbook.report.ledger_tables import headlines_html, ledger_html
from markerbook.report.overview import Study, gains_figure
from markerbook.report.results import RESULTS_MIME, Results, whole_ledger
from markerbook.report.text import literal, markdown_to_html


def row(published, value, **options):
    return judge(Claim("s", "c", "w", published, cause="Why."), value, data="original", **options)


@pytest.mark.parametrize(
    ("published", "value", "verdict"),
    [
        ("0.88", 0.8849, "reproduced"),
        ("0.88", 0.8851, "differs"),
        ("0.880", 0.8842, "differs"),
        ("−0.78", np.float64(-0.7751), "reproduced"),
        ("3,242,331", np.int64(3242331), "reproduced"),
        ("37", 38, "differs"),
        ("62%", 62.4, "reproduced"),
        ("9.3E-15", 9.34e-15, "reproduced"),
        ("9.3E-15", 1.6e-15, "differs"),
        ("<0.001", 0.0009, "reproduced"),
        ("<0.001", 0.001, "differs"),
        ("<=10", 10, "reproduced"),
        ("miR-941", "MIR-941", "reproduced"),
        ("39, 18", "39, 19", "differs"),
        ("0.5", np.nan, "not comparable"),
    ],
)
def test_verdicts_follow_the_printed_precision(published, value, verdict):
    assert row(published, value).verdict == verdict


def test_consistent_means_within_the_central_95_percent():
    reruns = [*np.linspace(0, 1, 201), np.nan]
    inside, outside = row("0.97", 0.5, reruns=reruns), row("0.99", 0.5, reruns=reruns)
    assert (inside.verdict, inside.low, inside.high) == (
        "consistent",
        pytest.approx(0.025),
        pytest.approx(0.975),
    )
    assert inside.note == "Range of 201 reruns; 1 more gave no value."
    assert (outside.verdict, outside.note[:4]) == ("differs", "Why.")
    near = row("0.98", 0.5, reruns=[0.5, 0.978, 0.978])
    assert (near.verdict, near.note[:11]) == ("differs", "A near miss")


@pytest.mark.parametrize(
    ("published", "value", "ends", "verdict"),
    [
        ("10", 12, (6, 15), "consistent"),
        ("10", 12, (4, 15), "not comparable"),
        ("10", 10, (4, 15), "not comparable"),
        ("10", 30, (11, 50), "differs"),
        ("-0.76", -0.5, (-1.0, -0.4), "consistent"),
        ("+0.007", 0.0, (-0.02, 0.02), "not comparable"),
        ("0", 0, (0, 0), "reproduced"),
        (">0", 0.02, (0.01, 0.05), "reproduced"),
        (">0", 0.02, (-0.01, 0.05), "not comparable"),
        (">0", -0.005, (-0.01, 0.05), "not comparable"),
        (">0", -0.02, (-0.05, -0.01), "differs"),
    ],
)
def test_a_range_that_anything_would_pass_is_no_support(published, value, ends, verdict):
    assert row(published, value, reruns=np.repeat(ends, 50)).verdict == verdict


@pytest.fixture
def checked(monkeypatch):
    """The rows of a chapter that makes these checks of one claim, which is published as 0.88."""
    shown = []
    monkeypatch.delenv("MARKERBOOK_QUICK", raising=False)
    monkeypatch.setattr(
        "markerbook.report.session.display", lambda bundle, **_: shown.append(bundle)
    )
    monkeypatch.setattr(chapter, "settle_parameters", lambda _, protocol: protocol)

    def rows_of(*checks):
        page = chapter.Chapter("jeffries2016/calf", {})
        page.use(Provenance("original", "The file."))
        for options in checks:
            page.check("auc_full", 0.88, **options)
        page.finish()
        return Results.from_json(shown[-1][RESULTS_MIME]).ledger[: len(checks)]

    return rows_of


@pytest.mark.parametrize(
    ("first", "second", "primary"),
    [
        ({"variant": "a"}, {"variant": "b"}, "a"),
        ({"variant": "a"}, {}, ""),
        ({}, {"variant": "b", "primary": True}, "b"),
        ({"variant": "a", "primary": False}, {"variant": "b"}, "b"),
    ],
)
def test_one_reading_of_a_claim_is_primary(checked, first, second, primary):
    assert [each.variant for each in checked(first, second) if each.primary] == [primary]


def test_a_fitted_value_earns_no_verdict(checked):
    [fitted] = checked({"fitted": True})
    assert (fitted.verdict, fitted.recomputed) == ("not comparable", 0.88)
    assert "fitted to this value" in fitted.note


def test_the_tally_counts_each_claim_once_and_each_kind_apart():
    other_reading = replace(row("0.88", 0.5, variant="b"), primary=False)
    people = judge(Claim("s", "n", "w", "30", count=True), 30, data="original")
    rows = [row("0.88", 0.88), other_reading, people, row("<0.05", 0.2), row("up", "up")]
    assert tally(rows) == (
        "Results: 1 reproduced. Counts: 1 reproduced. Words and bounds: 1 reproduced, 1 differs."
    )


def test_one_omission_is_one_cause_however_many_claims_it_spoils():
    def wrong(name, cause):
        return judge(Claim("s", name, "w", "0.88"), 0.5, data="original", cause=cause)

    rows = [*(wrong(name, "No covariates.") for name in "abc"), wrong("d", ""), wrong("e", "")]
    assert tally(rows) == "Results: 5 differs (3 causes)."


def test_a_claim_on_two_pages_is_tallied_where_it_can_be_compared():
    stand_in, original = row("0.88", 0.7, obstacle="Other data."), row("0.88", 0.88)
    pages = {"s/a": [stand_in], "s/b": [stand_in, original]}
    rows = whole_ledger({page: Results("s/n", ledger=rows) for page, rows in pages.items()})
    places = [(each.page, each.primary) for each in rows]
    assert places == [("s/a.html#published-results", False), ("s/b.html#published-results", True)]


def test_results_saved_before_the_later_columns_still_open():
    stored = json.loads(Results(ledger=[row("0.88", 0.88)]).to_json())
    stored["ledger"] = [dict(list(stored["ledger"][0].items())[:11])]
    assert Results.from_json(json.dumps(stored)).ledger == [replace(row("0.88", 0.88), page="")]


def test_every_listed_headline_and_count_names_a_claim():
    studies = set()
    for path in shipped_sources().glob("data/published/*/*.yml"):
        entries = yaml.safe_load(path.read_bytes())
        claims = published_for(f"{path.parent.name}/{path.stem}").claims
        for pattern in entries.get("headlines", []) + entries.get("counts", []):
            assert matching(claims, pattern), f"{path}: {pattern}"
        studies |= {claim.study for claim in claims.values() if claim.headline}
    assert len(studies) == 4


def test_not_comparable_is_tested_first():
    judged = row("0.88", 0.88, obstacle="Simulated.")
    assert (judged.verdict, judged.note, judged.recomputed) == (
        "not comparable",
        "Simulated.",
        0.88,
    )


def test_the_csv_has_its_columns_and_no_formula():
    rows = [
        row("-0.78", -0.78, variant="=1+1"),
        unchecked(Claim("s", "c", "w", "1", lacking="No.")),
    ]
    header, first, second = csv.reader(io.StringIO(ledger_csv(rows)))
    assert (
        ",".join(header)
        == "study,claim,variant,where,published,recomputed,low,high,data,verdict,note,"
        "page,primary,headline,kind"
    )
    assert first[2:6] == ["'=1+1", "w", "-0.78", "-0.78"]
    assert second[5:11] == ["", "", "", "", "not comparable", "No."]


@given(st.text('ab <>&*_[]()!`$#|\\-1."', min_size=1))
def test_a_users_text_stays_text_in_prose(text):
    shown = (
        text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
    )
    assert markdown_to_html(f"x{literal(text)}x") == f"<p>x{shown}x</p>\n"


def test_a_users_text_stays_text_in_tables():
    name = "<b>IL-6</b>"
    table = pd.DataFrame({name: [name]}, index=pd.Index([name], name="marker"))
    html = table_html(table, name, {}) + ledger_html(
        {name: [row("1", name, variant=name, note=name)]}, ""
    )
    assert "<b>" not in html
    assert html.count("&lt;b&gt;") == 9


def study_of(*rows, **audit):
    return Study("s", "Smith 2030", "", "s/a", list(rows), audit)


def test_a_study_is_summed_up_by_its_headline_claims():
    right, wrong, untested = row("0.88", 0.88), row("0.88", 0.5), row("0.88", None)
    right, wrong, untested, detail = (
        *(replace(each, headline=True) for each in (right, wrong, untested)),
        right,
    )
    assert study_of(wrong, *[detail] * 50).reproduces == ("No", "Its headline claims: 1 differing.")
    assert study_of(right, replace(wrong, primary=False)).reproduces[0] == "Yes"
    assert study_of(right, right, wrong, untested).reproduces[0] == "Mostly, where testable"
    assert study_of(untested, detail).reproduces[0] == "Not checked"
    assert study_of(detail).reproduces == ("Yes", "Its results: 1 reproduced.")


def test_the_headline_table_sets_no_simulated_value_beside_a_published_one():
    simulated = replace(row("0.88", 0.123, obstacle="Simulated."), data="simulated")
    html = headlines_html({"<b>": [simulated, replace(row("0.88", 0.456), page="s/a.html")]}, "")
    assert ("0.123" in html, "0.456" in html, "<b>" in html) == (False, True, False)
    assert 'href="s/a.html">C</a>' in html


def test_each_gain_is_drawn_with_its_verdict():
    gain = {"label": "AD", "estimate": 0.02, "low": 0.01, "high": 0.03, "verdict": "confounded"}
    [axes] = gains_figure([study_of(gains=[gain | {"published": 0.017}])]).axes
    [label] = axes.get_yticklabels()
    assert label.get_text() == "Smith (confounded):\nAlzheimer's disease"
    assert [list(line.get_xdata()) for line in axes.lines[1:]] == [[0.01, 0.03], [0.02], [0.017]]
    assert gains_figure([study_of()]) is None
