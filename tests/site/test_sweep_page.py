"""From a sweep's report to one of its runs, in a browser."""

from click.testing import CliRunner
from playwright.sync_api import expect

from markerbook.datasets import example_files
from markerbook.runner import main


def test_a_sweep_leads_with_its_result_and_opens_each_run(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example_files()["cohort.csv"].to_csv("cohort.csv", index=False)
    command = (
        "sweep your_cohort/analyse --grid covariates=[age],[age,sex] -p data cohort.csv "
        "-p outcome diagnosis -p methods lasso -p n_folds 3 -p n_repeats 1 --out out"
    )
    assert CliRunner().invoke(main, command.split()).exit_code == 0
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.goto((tmp_path / "out/report.html").as_uri())
    expect(page.get_by_text("Held-out gain over the covariates ranges")).to_be_in_viewport()
    expect(page.get_by_role("columnheader", name="Held-out AUC")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("link", name="Open").last.click()
    expect(page.locator("body")).to_contain_text("age,sex")
    assert "/runs/" in page.url
