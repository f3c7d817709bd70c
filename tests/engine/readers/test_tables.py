import contextlib
import datetime
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from engine.readers import limits

TABLES = {"iris": load_iris, "wine": load_wine, "cancer": load_breast_cancer}
IRIS = load_iris(as_frame=True).data
reuses_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def csv(table, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n", **options})


def edited(table, edit):
    return "\n".join(edit(csv(table).splitlines()))


def with_first(table, name, values):
    return pd.concat([pd.Series(values, name=name), table], axis=1)


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


SAME = {
    "clean": csv,
    "index": lambda t: csv(t, index=True),
    "shuffled index": lambda t: csv(t.set_axis(np.random.default_rng(0).permutation(len(t)) * 3), index=True),
    "index read back": lambda t: csv(with_first(t, "Unnamed: 0", range(len(t))), index=True),
    "id": lambda t: csv(with_first(t, "id", np.arange(len(t)) * 7 + 842_302)),
    "Kaggle's Id": lambda t: csv(with_first(t, "Id", range(1, len(t) + 1))),
    "sample number": lambda t: csv(with_first(t, "Sample code number", np.arange(len(t)) * 5)),
    "text": lambda t: csv(with_first(t, "remark", [f'one; "two", {n}' for n in range(len(t))])),
    "dates": lambda t: csv(with_first(t, "day", pd.date_range("2020-01-01", periods=len(t)))),
    "tabs": lambda t: csv(t, sep="\t"),
    "decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: csv(t, decimal=","),
    "thousands points": lambda t: csv(t.map(german), sep=";"),
    "thousands commas": lambda t: csv(t.map("{:,}".format)),
    "BOM": lambda t: "\ufeff" + csv(t, lineterminator="\r\n"),
    "old Mac": lambda t: csv(t, lineterminator="\r"),
    "all quoted": lambda t: csv(t, quoting=1),
    "padded": lambda t: csv(t).replace(",", " , "),
    "title": lambda t: "Measurements, spring 2024\n\n" + csv(t),
    "padded title": lambda t: "Measurements" + ";" * (t.shape[1] - 1) + "\n" + csv(t, sep=";", decimal=","),
    "export details": lambda t: "Exported,2024-05-01\nRows,150\n\n" + csv(t),
    "details over text": lambda t: "Rows,150\n" + csv(with_first(t, "who", [f"n{n}" for n in range(len(t))])),
    "separator hint": lambda t: "sep=;\n" + csv(t, sep=";"),
    "empty rows": lambda t: edited(t, lambda rows: ["", *rows[:5], "", ",,,", "  ", *rows[5:], ",,", ""]),
    "empty last column": lambda t: edited(t, lambda rows: [row + "," for row in rows]),
}
NAMELESS = {
    "no header": lambda t: csv(t, header=False),
    "no header, index": lambda t: csv(t, header=False, index=True),
    "no header, title": lambda t: "Measurements\n" + csv(t, header=False, sep=";", decimal=","),
    "no header, class": lambda t: csv(t.assign(kind="a"), header=False),
    "spaces": lambda t: csv(t, header=False, sep=" "),
    "pandas' numbered header": lambda t: csv(pd.DataFrame(t.to_numpy())),
    "pandas' numbered header and index": lambda t: csv(pd.DataFrame(t.to_numpy()), index=True),
}


@pytest.fixture(scope="module", params=TABLES)
def table(request):
    return TABLES[request.param](as_frame=True).data.head(220)


@pytest.mark.parametrize("saved", SAME)
def test_a_messy_file_gives_the_clean_table(read, table, saved):
    reading = read(SAME[saved](table))
    assert reading.columns == tuple(table.columns)
    np.testing.assert_array_equal(reading.values, table)


@pytest.mark.parametrize("saved", NAMELESS)
def test_a_file_without_names_loses_no_row_and_gains_none(read, table, saved):
    np.testing.assert_array_equal(read(NAMELESS[saved](table)).values, table)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("plain.xlsx", lambda path: IRIS.to_excel(path, index=False)),
        ("offset.xlsx", lambda path: IRIS.to_excel(path, startrow=3, startcol=2)),
        ("text.xlsx", lambda path: IRIS.map(german).to_excel(path, index=False)),
        ("plain.parquet", IRIS.to_parquet),
        ("index.parquet", IRIS.set_axis(np.arange(150) ** 2).to_parquet),
        ("nested.parquet", IRIS.assign(tags=[[1, 2]] * 150, day=datetime.date(2020, 1, 1)).to_parquet),
        ("records.npy", lambda path: np.save(path, IRIS.to_records(index=False))),
        ("CAPITALS.TSV", lambda path: IRIS.to_csv(path, sep="\t")),
    ],
)
def test_other_formats_give_the_same_table(read, name, save):
    reading = read(save, name)
    assert reading.columns == tuple(IRIS.columns)
    np.testing.assert_array_equal(reading.values, IRIS)


@reuses_files
@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=6), elements=st.floats(-1e12, 1e12)),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), (";", ".")]),
)
def test_any_numbers_come_back_exactly_or_are_called_ambiguous(read, values, marks):
    text = csv(pd.DataFrame(values).add_prefix("v"), sep=marks[0], decimal=marks[1])
    np.testing.assert_array_equal(read(text, decimal=marks[1]).values, values)
    try:
        np.testing.assert_array_equal(read(text).values, values)
    except ValueError as error:
        assert re.search("--decimal|decimal comma", str(error))


@reuses_files
@given(st.text(',;\t "\n\r.-01259ae#', max_size=40), st.sampled_from([None, 0, 1, 2]))
def test_any_text_is_read_or_refused(read, text, header_row):
    try:
        assert np.isfinite(read(text, header_row=header_row).values).all()
    except ValueError as error:
        assert str(error).startswith("table.csv: ")


def test_every_choice_is_reported(read):
    messy = with_first(IRIS, "id", range(150)).assign(who=[f"n{n}" for n in range(150)], species="a", spare=None)
    notes = " ".join(read("Flowers\n" + edited(messy, lambda rows: [*rows[:9], "", *rows[9:]])).notes)
    for told in ("150 rows of 4 columns", "'Flowers'", "'id': an id", "'who': text", "'spare': no values"):
        assert told in notes
    assert "label is 'species'" in notes and "Empty rows skipped: 1, from row 11" in notes


def test_columns_label_and_weight_can_be_chosen(read):
    reading = read("a,b,Group Name,w,c\n1,2,10,0.5,7\n3,4,9,2,8\n", columns=("c", "a"), label="group_name", weight="w")
    assert reading.values.tolist() == [[7, 1], [8, 3]]
    assert (reading.label_names, reading.labels.tolist(), reading.weights.tolist()) == (("9", "10"), [1, 0], [0.5, 2])
    assert "Left out 'b': not chosen." in reading.notes


def test_a_numbered_class_is_a_label_unless_the_user_says_otherwise(read):
    text = csv(load_iris(as_frame=True).frame)
    assert (read(text).values.shape, read(text).label_names) == ((150, 4), ("0", "1", "2"))
    assert (read(text, label="").values.shape, read(text, label="").labels) == ((150, 5), None)


@pytest.mark.parametrize(
    ("spellings", "classes"),
    [
        (["SETOSA", "setosa", "Setosa", "setosa", "Other"], ["setosa"] * 4 + ["Other"]),
        (["a", "A", "a", "b"], ["a", "A", "a", "b"]),
        (["AABB", "AaBb", "aabb"], ["AABB", "AaBb", "aabb"]),
    ],
)
def test_a_word_is_one_class_in_any_case_and_a_code_is_not(read, spellings, classes):
    reading = read("x,kind\n" + "".join(f"1.5,{name}\n" for name in spellings), label="kind")
    assert [reading.label_names[label] for label in reading.labels] == classes
    assert ("also spelt 'SETOSA', 'Setosa'" in " ".join(reading.notes)) == (spellings != classes)


def test_odd_labels_are_pointed_out(read):
    notes = " ".join(read("x,kind\n1,Café\n2,Cafe\u0301\n3,café.\n4,\n", label="kind").notes)
    assert "3 classes" in notes and "both 'Café', 'café.'" in notes and "row 5, column 'kind'" in notes


@pytest.mark.parametrize("cell", ["", "NaN", "inf", "n/a", "#DIV/0!", "about 5", "5 cm", "1e999"])
@pytest.mark.parametrize("row", [0, 70, 149])
@pytest.mark.parametrize("header", [True, False])
def test_a_bad_cell_is_named_by_row_and_column(read, cell, row, header):
    table = IRIS.astype(object)
    table.iloc[row, 1] = cell
    place = f"row {row + 1 + header}, column {IRIS.columns[1] if header else 'x2'!r}"
    with pytest.raises(ValueError, match=re.escape(place)):
        read(csv(table, header=header))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\n", "no rows of data"),
        ("a,b\nx,y\nz,w\n", "no column of numbers"),
        ("a,b\nNaN,NaN\n1,2\n3,4\n", "row 2, column 'a'"),
        ("NaN,NaN\n1,2\n3,4\n", "row 1, column 'x1'"),
        ("a,b\n1,2\n3\n4,5\n", "row 3 has 1 of 2 cells.*'b'"),
        ("a,b\n1.5,2\n3,5,4\n4,5\n", "row 3 has a cell, '4', beyond"),
        ("a\noops\n1\n2\n3\n", "rows 1 and 2 both look like column names"),
        ("a,b,c\n\nx,y,1\n2,3,4\n4,5,7\n6,7,1\n", "rows 1 and 3 both look like column names"),
        ("a,a\n1,2\n", "two columns are called 'a'"),
        ("a,,c\n1,2.5,3\n", "has numbers but no name"),
        ("a,b\ncm,kg\n1,2\n3,4\n5,6\n", "rows 1 and 2 both look like column names"),
        ("a;b\n1,5;2,5\n3.25;4,5\n", "row 3, column 'a'.*decimal comma"),
        ('a,b\n1.5,"2,250"\n2.5,3.5\n', "row 2, column 'b'.*could be 2.25 or 2250"),
        ('a,b\n1,"x\n2,y\n', "row 2 has a quotation mark"),
        ("who,a\nAnn,1\nBob,2\nTotal,3\n", "row 4, column 'who'.*summary"),
        ("a,b\n" + "".join(f"{n}.5,{n}%\n" for n in range(20)), "row 2, column 'b': '0%'"),
        ("größe\n1\n".encode("cp1252"), "not UTF-8.*save it as"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


YEARS = "2019,2020\n" + "1.5,0.5\n" * 6
COUNTED = "".join(f"{n + 5},{n}.5\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "fix", "answer", "first_row"),
    [
        ("a;b\n1.234;5\n2.500;6\n", "--decimal", {"decimal": ","}, [1234, 5]),
        ("a;b\n1.234;5\n2.500;6\n", "--decimal", {"decimal": "."}, [1.234, 5]),
        ("a;b\n1,234;5\n", "--decimal", {"decimal": ","}, [1.234, 5]),
        ("length\n1,5\n2,25\n", "--decimal", {"decimal": ","}, [1.5]),
        ("1,05\n2,25\n", "--decimal", {"decimal": ","}, [1.05]),
        ("Counts\n1,5\n2,25\n", "--header-row", {"header_row": 0}, [1, 5]),
        (YEARS, "--header-row", {"header_row": 1}, [1.5, 0.5]),
        (YEARS, "--header-row", {"header_row": 0}, [2019, 2020]),
        ("land,2019,2020\nPeru,5,7\nChad,2,3\n", "--header-row", {"header_row": 1}, [5, 7]),
        ("x,2020\n5,7\n2,3\n", "--header-row", {"header_row": 1}, [5, 7]),
        ("0,1\n4,2\n", "--header-row", {"header_row": 0}, [0, 1]),
        ("dose,y\n" + COUNTED, "--ignore", {"ignore": ("dose",)}, [0.5]),
        ("dose,y\n" + COUNTED, "--column", {"columns": ("dose", "y")}, [5, 0.5]),
        ("".join(f"{842302 + n * n},M,0.{n}\n" for n in range(12)), "--ignore", {"ignore": ("x1",)}, [0]),
    ],
)
def test_what_is_ambiguous_is_asked_and_the_answer_settles_it(read, text, fix, answer, first_row):
    with pytest.raises(ValueError, match=fix):
        read(text)
    assert read(text, **answer).values[0].tolist() == first_row


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0\n1\n4\n", [[0], [1], [4]]),
        ("-1,2\n3,4\n", [[-1, 2], [3, 4]]),
        ("x,y\n1.234,5.678\n", [[1.234, 5.678]]),
        (",x\n0,1.5\n1,2.5\n", [[1.5], [2.5]]),
        ("x,Na\n1,2\n", [[1, 2]]),
        ("Flowers\n5.1,3.5\n4.9,3\n", [[5.1, 3.5], [4.9, 3]]),
        ("sepal length\n1.5\n", [[1.5]]),
        ("# x y\n1e0  -2\n 3 +4\n", [[1, -2], [3, 4]]),
        ("a;b\n1\u00a0234,5;−2\n", [[1234.5, -2]]),
    ],
)
def test_tiny_tables(read, text, values):
    assert read(text).values.tolist() == values


@pytest.mark.parametrize(
    ("selection", "cause"),
    [
        ({"columns": ("z",)}, "no column 'z'; the columns are 'a', 'w', 'o'"),
        ({"columns": ("a",), "label": "a"}, "chosen twice"),
        ({"weight": "w"}, "row 3, column 'w': the weight -1 is negative"),
        ({"weight": "o"}, "all zero"),
        ({"header_row": 9}, "row 9"),
    ],
)
def test_a_bad_selection_is_refused(read, selection, cause):
    with pytest.raises(ValueError, match=cause):
        read("a,w,o\n1,2,0\n3,-1,0\n", **selection)


@pytest.mark.parametrize(
    ("name", "save", "choice", "unused"),
    [
        ("a.csv", IRIS.to_csv, {"sheet": "May", "header_row": 1}, ["sheet"]),
        ("a.xlsx", IRIS.to_excel, {"sheet": "Sheet1", "image_size": 8}, ["image size"]),
        ("a.parquet", IRIS.to_parquet, {"header_row": 0}, ["header row"]),
        ("a.npy", lambda path: np.save(path, np.eye(8)[None]), {"decimal": ",", "image_size": 8}, ["decimal mark"]),
    ],
)
def test_a_choice_that_does_not_apply_is_reported(read, name, save, choice, unused):
    assert re.findall("The ([a-z ]+) does not apply", " ".join(read(save, name, **choice).notes)) == unused


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book.save


def test_the_sheet_with_numbers_is_found_and_two_are_a_question(read):
    data = [["a", "b"], [1.234, 2], [3.456, 4]]
    reading = read(workbook(About=[["From the lab"]], Data=data), "book.xlsx")
    assert reading.values.tolist() == data[1:] and "not 'About'" in " ".join(reading.notes)
    with pytest.raises(ValueError, match=r"'May', 'June'.*--sheet"):
        read(workbook(May=data, June=data), "book.xlsx")
    assert read(workbook(May=data, June=data[:2]), "book.xlsx", sheet="june").values.tolist() == data[1:2]


def test_a_workbook_names_a_cell_as_the_spreadsheet_does(read):
    rows = [["Title"], [], ["a", "b"], [1, 2], [], [3, datetime.date(2024, 1, 2)], [5, 6]]
    with pytest.raises(ValueError, match="row 6, column 'b'"):
        read(workbook(Data=rows), "book.xlsx")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.npy", "a.npz", "a.zip", "a.pkl"])
def test_a_file_that_is_not_what_it_says_is_refused(read, name):
    with pytest.raises(ValueError, match=f"^{name}: .*(damaged|not an array|cannot read)"):
        read("a,b\n1,2\n", name)


@pytest.mark.parametrize(
    ("limit", "name", "save"),
    [
        *((limit, "a.csv", IRIS.to_csv) for limit in ("TABLE_BYTES", "LINE_LENGTH", "ROWS", "COLUMNS", "CELLS")),
        *((limit, "a.xlsx", IRIS.head(9).to_excel) for limit in ("WORKBOOK_BYTES", "ROWS", "COLUMNS", "CELLS")),
        *((limit, "a.parquet", IRIS.to_parquet) for limit in ("TABLE_BYTES", "ARRAY_BYTES", "ROWS")),
        *((limit, "a.npz", lambda path: np.savez(path, IRIS)) for limit in ("ARRAY_BYTES", "COLUMNS")),
    ],
)
def test_each_limit_refuses(read, monkeypatch, limit, name, save):
    monkeypatch.setattr(limits, limit, limits.Limit(3, "of the test"))
    with pytest.raises(ValueError, match=r"too large: .* of the test, and the limit is 3"):
        read(save, name)


@reuses_files
@given(st.sampled_from(["a.xlsx", "a.parquet", "a.npz"]), st.integers(1, 700), st.integers(0, 255))
def test_a_damaged_byte_never_crashes(read, name, from_end, byte):
    def save(path):
        writers = {".xlsx": IRIS.head().to_excel, ".parquet": IRIS.head().to_parquet}
        writers.get(path.suffix, lambda path: np.savez(path, IRIS))(path)
        content = bytearray(path.read_bytes())
        content[-from_end] = byte
        path.write_bytes(content)

    with contextlib.suppress(ValueError):
        assert np.isfinite(read(save, name).values).all()
