import csv
import re
from io import StringIO
from itertools import product

import pytest

from markerbook.datasets.provenance import Provenance
from markerbook.report.ledger import Claim, judge
from markerbook.report.results import Results
from markerbook.runner.sweep.figure import result_figure
from markerbook.runner.sweep.report import report_html
from markerbook.runner.sweep.table import results_csv, results_of
from markerbook.runner.sweep_store import OK, Run, Sweep


def sweep_of(grid, record, kind="original", titles=None):
    """A sweep whose runs record ``record(**parameters)``, and check its ``auc`` in the ledger."""
    sweep = Sweep("tiny", "", grid, dict.fromkeys(grid))
    for position, values in enumerate(product(*grid.values())):
        parameters = dict(zip(grid, values, strict=True))
        recorded = record(**parameters)
        row = judge(Claim("tiny", "The AUC", "Fig. 1", "0.88"), recorded.get("auc"), data=kind)
        results = Results(
            values=recorded,
            ledger=[row] * ("auc" in recorded),
            data=[Provenance(kind, "Sera.")],
            titles=titles or {},
        )
        sweep.runs[str(position)] = Run(str(position), parameters, OK, results=results)
    return sweep


def panels_of(sweep):
    settings = {run.name: sweep.settings_of(run) for run in sweep.in_order()}
    return result_figure(results_of(sweep)[-1], settings, sweep.swept).axes


def lines_of(axes):
    return {line.get_label(): list(line.get_ydata()) for line in axes.lines}


def test_the_table_keeps_text_as_text_and_no_name_hides_another():
    recorded = {"auc": -0.5, "status": "@a", "fit": {"n": 3}, "=b": ["c", "d"], "x": [0] * 9999}
    sweep = sweep_of({"status": ["=1+1"], "names": [["a", "b"]]}, lambda **_: recorded, "simulated")
    assert list(csv.DictReader(StringIO(results_csv(sweep)))) == [
        {
            "run": "0", "status": "ok", "data_kind": "simulated", "parameter: status": "'=1+1",
            "names": '["a", "b"]', "auc": "-0.5", "recorded: status": "'@a", "fit.n": "3",
            "'=b": '["c", "d"]', "x": "see results.json", "ledger: The AUC": "-0.5",
            "error": "", "software": "",
        }
    ]  # fmt: skip


def test_a_result_is_drawn_against_each_parameter_with_the_published_value():
    def record(n, test):
        return {"auc": n / 8 + (test == "b") / 2}

    by_n, by_test = panels_of(sweep_of({"n": [2, 1], "test": ["a", "b"]}, record))
    published = {"Published: 0.88": [0.88, 0.88]}
    assert lines_of(by_n) == {"test=a": [0.125, 0.25], "test=b": [0.625, 0.75], **published}
    assert lines_of(by_test) == {"n=2": [0.25, 0.75], "n=1": [0.125, 0.625], **published}
    assert [label.get_text() for label in by_test.get_xticklabels()] == ["a", "b"]
    assert by_n.get_ylim()[1] > 0.88


@pytest.mark.parametrize(
    "pattern",
    ["a_long_name_for_the_{}_wave_of_the_cohort.csv", "{0}" + "x" * 30 + "{0}{1}" + "y" * 30],
)
def test_long_names_keep_apart(pattern):
    files = [pattern.format(*parts) for parts in [("1st", 0), ("2nd", 0), ("2nd", 1), ("3rd", 2)]]
    files = list(dict.fromkeys(files))
    sweep = sweep_of(
        {"n": [1, 2], "data": files}, lambda n, data: {"auc": n + files.index(data) / 8}
    )
    by_n, by_file = panels_of(sweep)
    assert len(lines_of(by_n)) == len(files) + 1
    assert len({label.get_text() for label in by_file.get_xticklabels()}) == len(files)


def test_the_report_leads_with_the_main_result_in_words_and_links_each_run():
    def record(size, log):
        gain = size / 100 + log / 10
        limits = {"gain_low": gain - 0.05, "gain_high": gain + 0.05}
        return {
            "gain": gain,
            **limits,
            "answer": "yes" if log else "no",
            "n_splits": size,
            "markers": ["m1"] * size,
        }

    titles = {"gain": "Gain in AUC", "answer": "The answer"}
    page = report_html(sweep_of({"size": [1, 3], "log": [False, True]}, record, titles=titles))
    body = page.partition("<body>")[2]
    opening = re.sub("<.*?>", "", body.partition("<h2>")[0])
    assert (
        "Gain in AUC ranges from 0.0100 (size=1, log=False) to 0.130 (size=3, log=True)" in opening
    )
    assert "By size, averaged over the other settings: 0.0600 with 1 and 0.0800 with 3" in opening
    assert "“no” in 2 runs and “yes” in 2 runs" in opening
    assert "The best of 4 settings flatters" in opening
    assert re.findall('href="(runs/.*?)"', body) == [f"runs/{n}/report.html" for n in range(4)]
    assert "0.130 (0.080 to 0.180)" in body
    words = re.sub('"data:.*?"', "", body)
    assert not re.search("n_splits|m1|gain_low|ublished", words)


def test_many_lines_give_way_to_points_and_their_mean():
    grid = {"rate": [0.01, 0.1, 1.0], "seed": list(range(9))}
    by_rate, by_seed = panels_of(sweep_of(grid, lambda rate, seed: {"auc": seed + (rate == 1)}))
    assert lines_of(by_rate)["Mean"] == [4, 4, 5]
    assert len(lines_of(by_rate)["Each run"]) == 27
    assert (by_rate.get_xscale(), by_seed.get_xscale()) == ("log", "linear")
    assert by_rate.xaxis.get_major_formatter()(0.01) == "0.01"


def test_the_report_is_self_contained_labels_simulated_data_and_keeps_text_as_text():
    def record(label):
        return {"auc": 1 / len(label), "<i>fixed</i>": 7}

    page = report_html(sweep_of({"label": ["<script>", r"$\x$"]}, record, "simulated"))
    (alt,) = re.findall(r'<img alt="([^"]*)"', page)
    assert alt.startswith("The AUC (auc) against label")
    assert alt.endswith("published: 0.88. Simulated data")
    assert "say nothing about people" in page
    assert "&lt;i&gt;fixed&lt;/i&gt; (simulated data)" in page
    assert "<script" not in page
    assert not re.search(r'(src|href)="(?!data:|runs/|results.csv)', page)
