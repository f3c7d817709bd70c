"""The rows that Arrow splits at once are those that `csv` gives one by one."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.readers import delimited
from engine.readers.bulk import even_rows
from engine.readers.header import HEAD
from engine.readers.selection import Selection

PLAIN = ["1.5", " 2", "-3 ", "", " ", "\t", "\u00a0", "\x1f", '"4"', ' "a b"', '""', '" "', 'a"b', "é", "NA", "\0"]
ODD = ['"1"2', '"a,b"', '"a;b"', '"a""b"', '"a" ', '"', '"a\nb"', "1,2", "1;2", "\r"]


def outcome(path):
    try:
        table = delimited.read_delimited(path, Selection())
    except ValueError as error:
        return str(error)
    return table.rows.tolist(), table.notes, {column.name: column.cells.to_pylist() for column in table.columns}


def rows_of(cells):
    return st.lists(st.lists(st.sampled_from(cells), min_size=3, max_size=3) | st.just([]), max_size=5)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    top=st.sampled_from(["", "\ufeff", "A title\n\n", '"Two\nlines"\n', "\n\n"]),
    rows=rows_of(PLAIN) | rows_of(PLAIN + ODD),
    separator=st.sampled_from(",;"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    last=st.booleans(),
)
def test_both_ways_give_one_table_or_one_refusal(tmp_path, top, rows, separator, newline, last):
    lines = [["a", "b", "c"], *([f"{row}.5", "2", "3"] for row in range(HEAD)), *rows, *[[]] * last]
    (path := tmp_path / "table.csv").write_bytes(
        (top + "\n".join(map(separator.join, lines))).replace("\n", newline).encode()
    )
    at_once = outcome(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "even_rows", lambda *_: None)
        assert at_once == outcome(path)


@pytest.mark.parametrize(
    ("lengths", "cause"), [([140_000] + [1] * 19, "a huge cell"), ([100_000] * 20, "characters or more in one line")]
)
def test_the_limits_on_a_cell_and_a_line_hold_below_the_head(tmp_path, lengths, cause):
    lines = [["1.5"] * 20] * (HEAD + 1) + [["x" * length for length in lengths]]
    (path := tmp_path / "table.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    assert cause in outcome(path)


def test_quoted_padded_and_empty_rows_are_even(tmp_path):
    (path := tmp_path / "table.csv").write_bytes(b'a,b\r\n"x y", 1\r\n\r\n,\r\nz,2')
    numbers, columns = even_rows(path, ",", after=1, width=2)
    assert (numbers.tolist(), [cells.to_pylist() for cells in columns]) == ([2, 5], [["x y", "z"], ["1", "2"]])
