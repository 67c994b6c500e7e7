import csv
import io
import json

import pytest

from markerbook import LogisticElasticNet
from markerbook.cohort.checks import data_checks
from markerbook.evaluation.candidates import compare
from markerbook.models.conversion import export
from markerbook.report import methods_paragraph, tripod_items
from markerbook.report.manuscript import tables, terms


@pytest.fixture
def analysed(people, cohort_of):
    people["sample_id"] = "person-" + people.sample_id
    people.loc[:2, "dx"] = None
    cohort = cohort_of(people.rename(columns={"m0": "=1+1"}))
    models = {"Lasso": LogisticElasticNet(penalty=0.05, covariates=cohort.covariates)}
    contest = compare(models, cohort.X, cohort.y, n_folds=3, n_repeats=1)
    return cohort, contest, export(contest.picked.model, features=cohort.features)


def test_no_part_of_the_report_names_a_person(analysed):
    cohort, contest, model = analysed
    frames = [
        tables.participants(cohort),
        tables.left_out(cohort),
        tables.checks(data_checks(cohort)),
        terms(model, cohort, contest.picked),
        tripod_items(cohort, contest, model, None),
    ]
    texts = [tables.columns_csv(cohort), model.to_json(), *(frame.to_csv() for frame in frames)]
    assert "person-" not in "".join(texts)
    assert tables.per_person_csv(cohort, contest.picked).count("person-") == 117


def test_the_prose_and_tables_carry_the_runs_numbers(analysed):
    cohort, contest, model = analysed
    n_cases = cohort.y.sum()
    paragraph = methods_paragraph(cohort, contest, None, seed=0)
    assert f"{n_cases} cases (case) against {117 - n_cases} controls" in paragraph
    assert "3-fold" in paragraph
    assert tables.participants(cohort).loc["People", "dx: case"].startswith(f"{n_cases} (")
    assert terms(model, cohort, contest.picked).dropna()["Term"].iloc[0] == "=1+1"


def test_a_column_name_is_no_formula_in_a_spreadsheet(analysed):
    cohort, _, model = analysed
    assert ["'=1+1", "marker", ""] in csv.reader(io.StringIO(tables.columns_csv(cohort)))
    assert "=1+1" in json.loads(model.to_json())["markers"]
