import datetime
import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from markerbook import read_table
from markerbook.errors import InputError
from markerbook.tables import cells as table_cells
from markerbook.tables import delimited
from markerbook.tables.reader import TableFile

CLEAN = "id,dx,age,a,b\n007,case,71,1.5,1234.25\n008,control,65,-2.25,\n010,case,80,0.125,3.5\n"
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "008", "010"],
        "dx": ["case", "control", "case"],
        "age": [71, 65, 80],
        "a": [1.5, -2.25, 0.125],
        "b": [1234.25, np.nan, 3.5],
    }
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def file(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u00a0234"),
    "thousands commas": CLEAN.replace("1234.25", '"1,234.25"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Cohort, wave 2\n\n" + CLEAN,
    "padded title": "Cohort,,,,\n,,,,\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "group names": "Person,Person,Person,Serum,Serum\n" + CLEAN,
    "units": f"{HEADER}\n,,years,mg/l,(%)\n{BODY}",
    "totals": CLEAN + "Total,,216,-0.625,1237.75\n",
    "blank rows": CLEAN.replace("\n008", "\n\n  \n,,,,\n008") + ",,,,\n\n",
    "stray spaces": CLEAN.replace(",", " , "),
    "quoted after spaces": CLEAN.replace(",case", ', "case"'),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator in header": f"{HEADER},\n{BODY}",
    "minus sign": CLEAN.replace("-", "−"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_file_as_people_save_it_reads_like_a_clean_one(file, content):
    assert_frame_equal(read_table(file(content)), EXPECTED)


def test_parquet_and_excel_read_like_csv(tmp_path):
    EXPECTED.set_index("id").to_parquet(tmp_path / "t.parquet")
    EXPECTED.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    assert_frame_equal(read_table(tmp_path / "t.parquet"), EXPECTED)
    assert_frame_equal(read_table(tmp_path / "t.xlsx"), EXPECTED)


def test_samples_in_columns_are_typed_after_turning(file):
    turned = EXPECTED.set_index("id").T.to_csv()
    found = read_table(file(turned), samples_in="columns")
    assert_frame_equal(found, EXPECTED.rename(columns={"id": "row_id"}))


def test_row_numbers_do_not_become_marker_names(file):
    found = read_table(file(",gene,s1,s2\n1,APP,1.5,2\n2,MAPT,3,4\n"), samples_in="columns")
    assert found.columns.tolist() == ["row_id", "APP", "MAPT"]


def test_a_word_among_numbers_is_kept_and_reported(file):
    found = read_table(file("id,a\nx,1.5\ny,about 2\n"))
    assert found["a"].tolist() == ["1.5", "about 2"]
    assert "'about 2' in a" in found.attrs["notes"][0]


def test_annotation_columns_do_not_become_samples(file):
    found = read_table(file("probe,gene,s1,s2\np1,APP,1.5,2\np2,MAPT,3,4\n"), samples_in="columns")
    assert found.to_dict("list") == {"row_id": ["s1", "s2"], "p1": [1.5, 2], "p2": [3, 4]}
    assert "gene" in found.attrs["notes"][0]


@pytest.mark.parametrize("separator", ["\t", " "])
def test_r_row_names_do_not_shift_the_header(file, separator):
    text = '"a" "b"\n"s1" 1.5 2\n"s2" 3 4\n'.replace(" ", separator)
    assert read_table(file(text)).to_dict("list") == {
        "row_id": ["s1", "s2"],
        "a": [1.5, 3],
        "b": [2, 4],
    }


def test_export_details_above_a_narrow_table_are_skipped(file):
    found = read_table(file("Exported,today,\nBy,lab,\nid,a,b\ns1,1,2\ns2,3,4\n"))
    assert found.columns.tolist() == ["id", "a", "b"]


@pytest.mark.parametrize("mark", ["NA", "NDEF", "TAG", "<LOD", "< 0.05", "n/a", "#DIV/0!", "Inf"])
def test_missing_marks_leave_a_column_numeric(file, mark):
    found = read_table(file(f"id,a\nx,1.5\ny,{mark}\nz,2\n"))
    np.testing.assert_array_equal(found["a"], [1.5, np.nan, 2])


def test_values_under_a_limit_are_told_from_other_gaps(file):
    table = TableFile(file("id;a\nx;1,5\ny;<0,05\nz;NA\nw;<LOD\n")).table()
    assert table.below_limit["a"].tolist() == [1, 3]


def test_none_is_a_category_among_words(file):
    assert read_table(file("drug,a\nnone,1\nstatin,2\n"))["drug"].tolist() == ["none", "statin"]


def test_identifiers_stay_text(file):
    text = "sample_id,code,gene,tube,ID1\n1.10,007,2-Sep,12345678901234567,1\n1e5,12,APP,3,2\n"
    assert read_table(file(text)).iloc[0].tolist() == [
        *("1.10", "007", "2-Sep", "12345678901234567"),
        1,
    ]


def test_date_like_names_are_reported_and_never_merged(file, caplog):
    found = read_table(file("id,2-Sep,1-Mar,1-Mar\nx,1,2,4\n"))
    assert found.iloc[0].to_dict() == {"id": "x", "2-Sep": 1, "1-Mar": 2, "1-Mar (2)": 4}
    assert "2-Sep" in found.attrs["notes"][0]
    assert "look like dates" in caplog.text


def test_a_date_cell_in_a_workbook_header_is_reported(tmp_path):
    path = workbook(tmp_path / "t.xlsx", data=[["id", datetime.date(2024, 9, 2)], ["x", 1]])
    assert "2024-09-02" in read_table(path).attrs["notes"][0]


def test_probes_with_one_name_are_averaged(file):
    found = read_table(file("id,p,q,p\nx,2,1,4\ny,NA,1,5\n"))
    assert found.to_dict("list") == {"id": ["x", "y"], "p": [3, 5], "q": [1, 1]}


def test_decimal_commas_in_a_workbook_leave_its_true_numbers_alone(tmp_path):
    rows = [["a", "b"], ["2,5", 1.234], ["3,75", 5.678]]
    found = read_table(workbook(tmp_path / "t.xlsx", data=rows))
    assert found.to_dict("list") == {"a": [2.5, 3.75], "b": [1.234, 5.678]}


def test_several_sheets_need_a_choice(tmp_path):
    path = workbook(tmp_path / "t.xlsx", raw=[["a", "b"], [1, 2]], norm=[["a", "b"], [3, 4]])
    with pytest.raises(InputError, match=r"raw, norm.*sheet"):
        read_table(path)
    assert read_table(path, sheet="norm")["a"].tolist() == [3]


@pytest.mark.parametrize(
    ("text", "comma", "point"),
    [("id\ta\nx\t1,234\n", 1.234, 1234), ("id;a\nx;1.234\n", 1234, 1.234)],
)
def test_an_ambiguous_number_is_not_guessed(file, text, comma, point):
    with pytest.raises(InputError, match=r"1.234.*decimal"):
        read_table(file(text))
    assert read_table(file(text), decimal=",")["a"][0] == comma
    assert read_table(file(text), decimal=".")["a"][0] == point


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (CLEAN + "011,case,7", "line 5 has 3 fields"),
        ('id,note\nx,"open\ny,b\nz,c\n', "never closed"),
        ("id,dx,dx\nx,a,b\n", "two different columns"),
        ("<!DOCTYPE html><p>Not found", "web page"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off"),
        (b"PK\x03\x04 no workbook", "damaged"),
        ("id,µg\nx,1\n".encode("latin-1"), "UTF-8"),
    ],
)
def test_a_bad_file_gets_a_message_with_its_name(file, content, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read_table(file(content))


def test_limits_hold_for_cells_and_for_unpacked_bytes(file, monkeypatch):
    monkeypatch.setattr(table_cells, "MOST_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        read_table(file(CLEAN))
    monkeypatch.setattr(delimited, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        read_table(file(gzip.compress(b"1,2\n" * 1000)))


@given(
    rows=st.lists(st.lists(st.floats(-1e15, 1e15), min_size=3, max_size=3), min_size=1, max_size=8),
    style=st.sampled_from([(",", "."), ("\t", "."), (";", ","), ("\t", ",")]),
    note=st.text('ab ,;"\n', max_size=6),
)
def test_numbers_come_back_exactly(tmp_path_factory, rows, style, note):
    frame = pd.DataFrame([[0.5] * 3, *rows], columns=list("abc")).assign(note=f"x{note}x")
    path = tmp_path_factory.mktemp("table") / "t.txt"
    frame.to_csv(path, sep=style[0], decimal=style[1], index=False)
    assert_frame_equal(read_table(path), frame, check_exact=True)


def test_a_real_nmr_panel_reads_as_pandas_reads_it(reference):
    path = reference / "epimetal_samples.tsv"
    expected = pd.read_csv(path, sep="\t", na_values=["NDEF", "TAG", "*"], dtype={"ID": str})
    assert_frame_equal(read_table(path), expected, check_dtype=False)
