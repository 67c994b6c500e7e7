"""Reading and checking in pieces gives what doing it at once gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pandas.testing import assert_frame_equal

from markerbook import columnwise, read_table
from markerbook.cohort import repeats
from markerbook.metrics.ranks import column_ranks
from markerbook.tables import delimited


@given(arrays(float, (7, 3), elements=st.sampled_from([np.nan, np.inf, -0.0, 0.0, 1.5, -2.0])))
def test_ranks_and_medians_are_those_of_pandas(values):
    np.testing.assert_array_equal(column_ranks(values), pd.DataFrame(values).rank())
    finite = pd.DataFrame(values).replace(np.inf, 9.0)
    np.testing.assert_array_equal(columnwise.column_medians(finite.to_numpy()), finite.median())


@pytest.mark.parametrize("samples_in", ["rows", "columns"])
@pytest.mark.parametrize(("separator", "mark"), [(",", "."), ("\t", ","), (";", ",")])
def test_a_file_read_in_batches_without_its_spellings(
    people, tmp_path, monkeypatch, separator, mark, samples_in
):
    people = people.iloc[:30, :12].assign(note='two\nlines, "quoted"', barcode=np.arange(30) + 900)
    people.loc[20, "m3"], people.loc[25, "m4"] = np.nan, -999
    text = people.map(lambda cell: str(cell).replace(".", mark)).set_index("sample_id")
    path = tmp_path / "table.csv"
    (text if samples_in == "rows" else text.T).to_csv(path, sep=separator)
    whole = read_table(path, samples_in=samples_in, missing="-999")
    assert whole["m4"].tolist() == pytest.approx(people["m4"].replace(-999, np.nan), nan_ok=True)
    monkeypatch.setattr(delimited, "_BATCH", 400)
    monkeypatch.setattr(delimited, "MOST_SPELLED", 0)
    assert_frame_equal(read_table(path, samples_in=samples_in, missing="-999"), whole)


def test_a_late_comma_puts_the_earlier_points_in_doubt(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BATCH", 20)
    rows = ["id\tx", *(f"S{n}\t1.250" for n in range(9)), "S9\t980,5"]
    (path := tmp_path / "table.tsv").write_text("\n".join(rows) + "\n")
    assert read_table(path)["x"].tolist() == [1250] * 9 + [980.5]


def test_a_cohort_checked_a_slab_at_a_time(people, cohort_of, monkeypatch):
    people = people.assign(m5=1.0, m6=people["m6"].mask(people.index % 2 == 0))
    people.loc[3, "m9"] = np.nan
    whole = cohort_of(people)
    monkeypatch.setattr(columnwise, "SLAB_CELLS", 7 * len(people))
    pieces = cohort_of(people)
    assert_frame_equal(pieces.X, whole.X)
    assert {"m5", "m6"} <= whole.columns_left_out.keys()
    assert (pieces.features, pieces.columns_left_out) == (whole.features, whole.columns_left_out)


def test_sorting_finds_the_twins_that_comparing_everyone_finds(monkeypatch):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(4_000, 60)) + rng.normal(size=(4_000, 3)) @ rng.normal(size=(3, 60))
    values[:100] = values[-100:] + 0.2 * rng.normal(size=(100, 60))
    in_full = set(zip(*repeats.twins(pd.DataFrame(values)), strict=True))
    monkeypatch.setattr(repeats, "MOST_COMPARED_IN_FULL", 0)
    monkeypatch.setattr(repeats, "ROWS_COMPARED", 20)
    assert set(zip(*repeats.twins(pd.DataFrame(values)), strict=True)) == in_full
    assert len(in_full) == 200
