import csv
import gzip
import io
import json
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multirank.tabular import delimited, packed
from multirank.tabular.cells import type_columns
from multirank.tabular.grid import MAX_COLUMNS
from multirank.tabular.read import iter_cells, read_table
from multirank.tabular.write import csv_bytes

CLEAN = "id,city,amount,opened\n007,Köln,1234.5,2024-01-31\n010,Nice,-2.25,2024-02-01\n011,,,\n"
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "010", "011"],
        "city": ["Köln", "Nice", None],
        "amount": [1234.5, -2.25, np.nan],
        "opened": np.array(["2024-01-31", "2024-02-01", "NaT"], "datetime64[us]"),
    }
)


def read_cells(path):
    return pd.concat(iter_cells(path))


def csv_text(*arguments):
    return csv_bytes(*arguments).decode()


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, **options)[0]

    return write_and_read


SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "german": "id;city;amount;opened\n007;Köln;1.234,5;31.01.2024\n010;Nice;-2,25;01.02.2024\n011;;;\n",
    "american": 'id,city,amount,opened\n007,Köln,"$1,234.50",1/31/24\n010,Nice,($2.25),2/1/24\n011,,NA,-\n',
    "n/a": CLEAN.replace(",,,", ",,n/a,#N/A"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "cr": CLEAN.replace("\n", "\r"),
    "empty rows": CLEAN.replace("\n", "\n,,,\n  \n\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "blanks": CLEAN.replace(",", ", "),
    "typographic minus": CLEAN.replace("-2.25", "−2.25"),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_ways_of_saving_give_one_table(read, content):
    pd.testing.assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("Report,,,\n,,,\n" + CLEAN, "line 3 as the header"),
        ("Sales, first quarter\n" + CLEAN, "line 2 as the header"),
        ("Bericht\n" + SAVED_AS["german"], "line 2 as the header"),
        (SAVED_AS["empty rows"], "skipped 12 empty rows"),
        (CLEAN.encode("cp1252"), "Windows-1252"),
    ],
)
def test_assumptions_are_announced(read, content, warning):
    with pytest.warns(UserWarning, match=warning):
        pd.testing.assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "title", ["Sales, Q1", '"Sales, Q1"', "Export; 2024\n", "Made:\t2024", "Sales, Q1\nKöln, Nice"]
)
@pytest.mark.parametrize("cell", ["plain", "1,5", "a|b|c|d|e", 'x, "y"\nz; w'])
def test_a_title_may_hold_any_separator(tmp_path, separator, title, cell):
    table = pd.DataFrame({"first": [cell] * 8, "second": "yes", "third": "no"})
    (tmp_path / "t.csv").write_text(f"{title}\n{table.to_csv(sep=separator, index=False)}", "utf-8")
    with pytest.warns(UserWarning, match="as the header"):
        pd.testing.assert_frame_equal(read_cells(tmp_path / "t.csv"), table)


def test_other_formats_give_the_same_table(read):
    book = io.BytesIO()
    EXPECTED.to_excel(book, index=False, startrow=1, startcol=1)
    files = {
        "t.csv.gz": gzip.compress(CLEAN.encode()),
        "t.XLSX": book.getvalue(),
        "t.parquet": EXPECTED.set_axis([5, 3, 9]).to_parquet(),
        "t.jsonl": EXPECTED.to_json(orient="records", lines=True, date_format="iso"),
        "t.json": EXPECTED.to_json(orient="records", date_format="iso"),
    }
    for name, content in files.items():
        pd.testing.assert_frame_equal(read(content, name), EXPECTED, obj=name)


@pytest.mark.parametrize(("name", "pack"), [("train.txt", bytes), ("train.txt.gz", gzip.compress)])
def test_letor_is_known_by_its_content(read, name, pack):
    table = read(pack(b"2 qid:7 1:0.5 2:3\n0 qid:7 1:1 2:4\n"), name)
    assert table.to_dict("list") == {
        "grade": [2, 0],
        "qid": [7, 7],
        "feature_1": [0.5, 1],
        "feature_2": [3, 4],
    }


def test_a_file_name_is_no_pattern(read):
    read("a,b\n1,2\n", "t1.csv")
    assert read("a,b\n3,4\n", "t[1]*.csv")["a"].tolist() == [3]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("x,y\n1.234,a\n2.500,b\n", [1.234, 2.5]),
        ("x;y\n1.234;0,5\n2.500;1,5\n", [1234, 2500]),
        ("x;y\n1,234;0,5\n2,500;1,5\n", [1.234, 2.5]),
        ('x,y\n"1,234",0.5\n"2,500",1.5\n', [1234, 2500]),
        ("x;y\n1.234;a\n2.500;b\n", ["1.234", "2.500"]),
        ("x,y\n01/02/2024,a\n03/04/2024,b\n", ["01/02/2024", "03/04/2024"]),
        ("x,y\n01/02/2024,31/01/2024\n", [pd.Timestamp("2024-02-01")]),
        ("x,y\n5 Feb 2024 1:30 PM,a\n", [pd.Timestamp("2024-02-05 13:30")]),
        ("x,y\n2024-02-05T01:00:00+02:00,a\n", [pd.Timestamp("2024-02-04 23:00")]),
        ("x,y\n12%,a\n0.5,b\n", [0.12, 0.5]),
        ("x,y\n$5,a\n€5,b\n", ["$5", "€5"]),
        ("x,y\n9007199254740993,a\n1,b\n", ["9007199254740993", "1"]),
        ("x\n1\n2\n", [1, 2]),
    ],
)
def test_values_are_typed_only_on_evidence(read, content, expected):
    assert read(content)["x"].tolist() == expected


def test_a_late_row_decides_the_type_too(read):
    assert read("x,y\n" + "".join(f"{i},a\n" for i in range(30_000)) + 'none left,"b,c"\n').iloc[-1].tolist() == [
        "none left",
        "b,c",
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", "a,b\n", "no data rows"),
        ("t.csv", "a,b,a\n1,2,3\n", "2 columns are named 'a'"),
        ("t.csv", "a,b\n1,2\n3,4,5\n6,7\n8,9\n", "line 3 has 3 cells"),
        ("t.csv", "a,b\n1,2\n3,4,5\n", "line 3 has 3 cells"),
        ("t.csv", "a,b,c\n1,2,3\n4,5,6\n7,8", "line 4 has 2 cells"),
        pytest.param("t.json", "[" * 100_000, "nested more deeply", id="deep array"),
        pytest.param("t.jsonl", '{"a":' * 40 + "1" + "}" * 40, "nested more deeply", id="deep object"),
        ("t.arff", "@relation r\n@attribute x numeric\n@data\n1,2\n", "not readable as ARFF"),
        ("t.csv", 'a,b\n1,2\n3,"x\n5,6\n', "line 3 has a misplaced quote"),
        pytest.param("t.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], "ended before", id="cut gzip"),
        pytest.param("t.gz", gzip.compress(b"2 qid:7 1:0.5\n" * 9999, mtime=0)[:-9], "ended before", id="cut LETOR"),
        ("t.csv.gz", "a,b\n1,2\n", "Not a gzipped file"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "line 2 is not valid JSON"),
        ("t.jsonl", '{"a": 1}\n3\n', "record 2 is not"),
        ("t.xlsx", CLEAN, "not a readable workbook"),
        ("t.parquet", CLEAN, "Parquet"),
        pytest.param("t.csv", ",".join(f"c{i}" for i in range(MAX_COLUMNS + 1)), "limit", id="too wide"),
    ],
)
def test_bad_files_name_the_cause(read, name, content, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        read(content, name)


def test_cells_are_written_back_as_they_came(tmp_path):
    text = 'id,n,when,note\n007,12345678901234567890,31.01.2024,"a,""b""\r\nc"\n1.50,-1.0,NA,"lone\rreturn"\n'
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert csv_text(read_cells(tmp_path / "t.csv")) == text


def test_parquet_integers_with_gaps_keep_their_digits(tmp_path):
    pd.DataFrame({"id": pd.array([2**60 + 1, None], "Int64"), "tags": [[1, 2], None]}).to_parquet(tmp_path / "t.pq")
    assert csv_text(read_cells(tmp_path / "t.pq")) == f'id,tags\n{2**60 + 1},"[1, 2]"\n,\n'
    assert read_table(tmp_path / "t.pq")[0].iloc[0].tolist() == [str(2**60 + 1), "[1, 2]"]


def test_formulas_stay_text_and_numbers_stay_numbers():
    frame = pd.DataFrame({"=1+1": ["+x", "-x", "@x", "-1+1", "-1.5", "-1e-3", None], "n": -1 / 3})
    cells = ["'+x", "'-x", "'@x", "'-1+1", "-1.5", "-1e-3", ""]
    assert csv_text(frame, "%.2f") == "'=1+1,n\n" + "".join(f"{cell},-0.33\n" for cell in cells)


@pytest.mark.parametrize("mark", [",", "."])
def test_a_column_of_whole_numbers_proves_its_own_thousands_mark(mark):
    def typed(values):
        return type_columns(pd.DataFrame({"n": [f"{value:,}".replace(",", mark) for value in values]}))[0]["n"].tolist()

    values = list(range(-40, 3000, 37))
    assert typed(values) == values
    assert 1250 not in typed([*range(1, 30), *range(1250, 1290)])  # Kilograms, say.


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(*[st.text('ab1,;"\n é', max_size=4).map(lambda text: f"x{text}")] * 3), min_size=1, max_size=12),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([60, 10_000]),
)
def test_any_blocks_give_what_the_standard_library_wrote(rows, separator, quoting, block_bytes):
    written = io.StringIO()
    csv.writer(written, delimiter=separator, quoting=quoting).writerows(
        [("p", "q", "r"), *[("u", "v", "w")] * 2, *rows]
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", block_bytes)
        patch.setattr(delimited, "BYTES_PER_COLUMN", 1)
        patch.setattr(delimited, "PIECE_BYTES", 25)
        stream = io.BufferedReader(io.BytesIO(written.getvalue().encode()))
        table = pa.concat_tables(delimited.delimited_tables(stream, "t.csv", True))
    assert [tuple(row.values()) for row in table.to_pylist()][2:] == rows


def test_a_column_is_judged_as_a_whole_across_blocks(read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 200)
    monkeypatch.setattr(delimited, "BYTES_PER_COLUMN", 1)
    table = read("x,y\n" + "1.10,1.5\n" * 99 + 'beta,"1,250"\n')
    assert table.iloc[[0, -1]].to_numpy().tolist() == [["1.10", 1.5], ["beta", 1250]]
    with pytest.raises(ValueError, match="line 101 has 3 cells"):
        read("x,y\n" + "1,2\n" * 99 + "1,2,3\n")


@pytest.mark.parametrize(
    "content", ["5,0.5,1\n6,0.7,0\n", "red,2005\nblue,2006\n", "a,x\nb,y\na,x\n", "1 ? 2\n1 3 2\n1 4 2\n"]
)
def test_a_first_row_of_data_is_no_header(read, content):
    with pytest.raises(ValueError, match="--no-header"):
        read(content)
    table = read(content, header=False)
    assert (table.columns[1], len(table)) == ("column_2", content.count("\n"))


@pytest.mark.parametrize("header", ["country,1990,2000,2005", "0,1,2,3", ",0,1,2"])
def test_a_header_may_be_numbers(read, header):
    assert (
        read(f"{header}\n{'x' if header[0] == 'c' else 7},0,1,0.5\n{'y' if header[0] == 'c' else 8},1,0,2\n").columns[1]
        == header.split(",")[1]
    )


def test_blanks_separate_columns(read):
    assert read('  x   name\n 1.5  "a b"\n-2\tc  \n', "t.dat").to_dict("list") == {"x": [1.5, -2], "name": ["a b", "c"]}


@pytest.mark.parametrize("rows", ["1.5,'a b',0\n?,c,1\n", "{0 1.5}\n{0 ?, 1 c, 2 1}\n"], ids=["dense", "sparse"])
def test_arff(read, rows):
    head = "% A remark\n@RELATION r\n@attribute x real\n@attribute 'a kind' {'a b',c}\n@attribute y {0,1}\n@data\n"
    expected = pd.DataFrame({"x": [1.5, np.nan], "a kind": ["a b", "c"], "y": [0, 1]})
    pd.testing.assert_frame_equal(read(head + rows, "t.txt"), expected)


def test_nested_fields_have_dotted_names(read):
    records = [{"x": 1, "rating": {"a": 1, "by": {"age": 30}}}, {"x": 2, "rating": None}]
    expected = pd.DataFrame({"x": [1, 2], "rating.a": [1, np.nan], "rating.by.age": [30, np.nan]})
    pd.testing.assert_frame_equal(read(json.dumps(records), "t.json"), expected)
    pd.testing.assert_frame_equal(read(pd.DataFrame(records).to_parquet(), "t.parquet"), expected)


def test_parquet_ids_of_any_type_become_text(tmp_path):
    known = uuid.UUID(int=2**127)
    columns = {"u": pa.array([known.bytes], pa.uuid()), "b": [b"\xff\x00"], "v": pa.array(["x"], pa.string_view())}
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "t.parquet")
    assert csv_text(read_cells(tmp_path / "t.parquet")) == f"u,b,v\n{known},ff00,x\n"


def test_the_content_outranks_the_name(read):
    book = io.BytesIO()
    EXPECTED.to_excel(book, index=False)
    for content in (book.getvalue(), EXPECTED.to_parquet(), gzip.compress(CLEAN.encode())):
        pd.testing.assert_frame_equal(read(content, "t.csv"), EXPECTED)


def test_a_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(packed, "ANY_RATIO_BYTES", 1 << 20)
    with pytest.raises(ValueError, match="200 times its size"):
        read(gzip.compress(b"a,b\n" + b"1,0\n" * 1_000_000), "t.csv.gz")
