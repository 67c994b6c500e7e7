import numpy as np
import pandas as pd
import pytest

from markerbook.cohort import (
    cohort_candidates,
    data_checks,
    effect_inputs,
    final_model,
    subgroup_labels,
)
from markerbook.errors import InputError
from markerbook.evaluation import ORDINARY
from markerbook.methods import panel_effects
from markerbook.metrics import riley_sample_size
from markerbook.report.manuscript import panel_table


def first(count):
    return [f"m{number}" for number in range(count)]


def test_a_few_markers_get_an_ordinary_model(people, cohort_of):
    few = min(people["dx"].value_counts()) // 10
    assert few > 3

    def names(frame=people, methods=(), size=None, **options):
        return list(cohort_candidates(cohort_of(frame, **options), methods, size))

    assert names(markers=["m0"]) == names(markers=first(few)) == [ORDINARY]
    assert names(people.iloc[:, :7]) == names(markers=first(2), size=2) == [ORDINARY]
    assert ORDINARY not in names(markers=first(few + 1)) + names(people.iloc[:, :8])
    assert names(markers=["m0"], methods=["lasso"]) == ["Lasso"]
    assert names(methods=["ordinary regression"]) == [ORDINARY]
    assert not {ORDINARY, "Ridge"} & set(names(markers=first(3), size=2))
    with pytest.raises(InputError, match="cannot keep to `panel_size`"):
        names(methods=["ridge"], size=5)
    with pytest.raises(InputError, match="1 or more, not 0"):
        names(size=0)


def test_the_size_check_gives_rileys_number_and_counts_people(people, cohort_of):
    needed = riley_sample_size(42, (people["dx"] == "case").mean()).people
    check = data_checks(cohort_of(people))[-1]
    assert not check.passed and f"{needed:,} people" in check.found
    twice = cohort_of(pd.concat([people] * 2), group="sample_id")
    assert data_checks(twice)[-1].found == check.found


def test_subgroups_are_no_markers_and_hide_small_levels(people, cohort_of):
    ward = np.repeat(["east", "west", "south", "Dr Who"], [50, 40, 27, 3])
    cohort = cohort_of(people.assign(ward=ward), subgroups=["ward", "age", "m5"])
    labels = subgroup_labels(cohort)
    assert "m5" not in cohort.X and "age" in cohort.X
    assert labels["ward"].value_counts().to_dict() == {"east": 50, "west": 40, "other or south": 30}
    assert [label.split()[0] for label in sorted(set(labels["age"]))] == ["at", "over"]
    assert labels["age"].value_counts().min() > 50
    with pytest.raises(InputError, match="120 levels"):
        subgroup_labels(
            cohort_of(people.assign(name="x" + people["sample_id"]), subgroups=["name"])
        )


def test_the_saved_model_has_the_tables_ratios_and_cuts_at_the_average_risk(people, cohort_of):
    cohort = cohort_of(people.assign(m0=100 * people["m0"]), markers=["m0"], log=False)
    fitted = cohort_candidates(cohort)[ORDINARY].fit(cohort.X, cohort.y)
    model = final_model(cohort, fitted, 0)
    assert model.cutoff == pytest.approx(np.log(cohort.y.sum() / (1 - cohort.y).sum()))
    (ratio,) = (np.exp(term.coefficient) for term in model.terms if term.feature == "m0")
    table = panel_table(panel_effects(**effect_inputs(cohort)), cohort).set_index("Term")
    assert table["Odds ratio"]["m0"].startswith(f"{ratio:.3f} (1.0")
    assert "against" in table["Unit"]["sex"] and table["Per SD"]["sex"] == ""


def test_a_large_cohorts_panel_is_chosen_by_forward_selection(people, cohort_of, monkeypatch):
    monkeypatch.setattr("markerbook.evaluation.samples.MANY_VALUES", 100)
    assert list(cohort_candidates(cohort_of(people), panel_size=5)) == ["Forward selection"]
