"""Tables in, and spreadsheets out."""

import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.errors import InputError
from medprobe.files.spreadsheet import csv_bytes, unguarded, xlsx_bytes
from medprobe.files.tables import open_table, read_table

FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1", "\t=1"]


def has_name(columns):
    return "name" in columns


def table_of(text):
    table = read_table(io.StringIO(text), has_name)
    return table.columns, list(table)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.text('ab é,;\t"\n', max_size=6).map(lambda cell: f"x{cell}x"), min_size=2, max_size=2)),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(rows, delimiter, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n").writerows([["name", "id"], *rows])
    assert [cells for _, cells in table_of(text.getvalue())[1]] == rows


def test_titles_empty_rows_short_rows_and_repeated_headers():
    text = 'Our list\n;\nName;Disease-ID\n"a\nb";1\n;\nName;Disease-ID\nc\n'
    assert table_of(text) == (["name", "disease_id"], [(4, ["a\nb", "1"]), (8, ["c", ""])])


def test_an_unclosed_quote_swallows_nothing():
    assert [cells for _, cells in table_of('name,id\n"a,1\nb,2\n"c, d",3')[1]] == [
        ['"a', "1"],
        ["b", "2"],
        ["c, d", "3"],
    ]


def test_without_a_header_the_rows_start_at_the_first_line():
    assert table_of("a, b\t1\nc, d\t2\n") == (None, [(1, ["a, b", "1"]), (2, ["c, d", "2"])])


def test_a_markdown_cell_may_hold_an_escaped_pipe():
    assert table_of("| name | id |\n|---|:-:|\n| a \\| b | 1 |")[1] == [(3, ["a | b", "1"])]


@pytest.mark.parametrize("part", ["xl/workbook.xml", "xl/worksheets/sheet1.xml"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_workbook_with_entities_is_refused(tmp_path, part, encoding):
    (secret := tmp_path / "secret.txt").write_text("hidden", encoding="utf-8")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    clean = zipfile.ZipFile(io.BytesIO(xlsx_bytes({"Sheet": [{"name": "a"}]})))
    with zipfile.ZipFile(path := tmp_path / "book.xlsx", "w") as archive:
        for name in clean.namelist():
            content = clean.read(name)
            archive.writestr(name, (doctype + content.decode()).encode(encoding) if name == part else content)
    with pytest.raises(InputError, match="XML entities"), open_table(path, has_name):
        pass


def test_formulas_stay_text_in_csv():
    content = csv_bytes([{"text": formula, "n": -1} for formula in FORMULAS]).decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(content)))[1:]
    assert rows == [[f"'{formula}", "-1"] for formula in FORMULAS]
    assert [unguarded(row[0]) for row in rows] == FORMULAS


def test_formulas_stay_text_in_a_workbook():
    rows = [{"text": text, "n": 1.5} for text in [*FORMULAS, "#N/A", "bell\x07"]]
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes({"a/b": rows})))["a b"]
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(t, "s") for t in [*FORMULAS, "#N/A", "bell"]]
    assert sheet["B2"].value == 1.5
