import io
from random import Random

import numpy as np
import openpyxl
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from psdd_core.files.export import csv_text, rows_csv
from psdd_core.files.text import decode, write_whole
from psdd_core.rows import split
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.options import TableOptions
from psdd_core.tables.reading import table_from_bytes

NAMES = ("Rain", "wet grass", "Größe")
ROWS = [[1, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 1]]
FRAME = pd.DataFrame(ROWS, columns=NAMES)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
BODY = CLEAN.partition("\n")[2]


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return written(book.save)


def read(content, formula=None, **options):
    table = table_from_bytes(content.encode() if isinstance(content, str) else content, "t.csv")
    return Dataset.of(table, formula and psdd.parse(formula), TableOptions(**options))


NAMED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "bom": CLEAN.encode("utf-8-sig"),
    "excel's unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n,,\n"),
    "title": "My survey, spring\n\n" + CLEAN,
    "padded title": "Survey,,\nTable 1,,\n,,\n" + CLEAN,
    "long title": "Rain, grass, size, and more\n" + CLEAN,
    "comments": "# made by hand, on paper, in May\n" + CLEAN + "# the end\n",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded cells": CLEAN.replace(",", " ,  "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators on rows": ",".join(NAMES) + "\n" + BODY.replace("\n", ",\n"),
    "quoted": FRAME.to_csv(index=False, quoting=1),
    "another order": FRAME.iloc[:, ::-1].to_csv(index=False),
    "floats": FRAME.astype(float).to_csv(index=False),
    "decimal commas": FRAME.astype(float).to_csv(index=False, sep=";", decimal=","),
    "booleans": FRAME.astype(bool).to_csv(index=False),
    "yes and no": CLEAN.replace("1", "Yes").replace("0", "NO"),
    "letters": CLEAN.replace("1", "T").replace("0", "F"),
    "pandas index": FRAME.to_csv(),
    "shuffled index": FRAME.set_axis([7, 3, 9, 1]).to_csv(),
    "index saved twice": FRAME.rename_axis("Unnamed: 0").reset_index().to_csv(),
    "named index": FRAME.set_axis(list("abcd")).rename_axis("Student ID").to_csv(),
    "R's write.table": '"Rain" "wet grass" "Größe"\n'
    + FRAME.set_axis(list("1234")).to_csv(sep=" ", header=False, quoting=2),
    "savetxt": written(
        lambda f: np.savetxt(f, ROWS, delimiter=",", header=",".join(NAMES), encoding="utf-8")
    ),
    "xlsx": written(lambda f: FRAME.to_excel(f)),
    "xlsx with a cover sheet": workbook(
        [["About"]], [[], [None, "Survey"], *([None, *row] for row in [NAMES, *ROWS])]
    ),
}
HEADERLESS = {
    "plain": BODY,
    "spaces": BODY.replace(",", "   "),
    "title": "Survey\n" + BODY,
    "trailing separators": BODY.replace("\n", ",\n"),
    "words": BODY.replace("1", "yes").replace("0", "no"),
    "letters": BODY.replace("1", "Y").replace("0", "N"),
    "pandas": pd.DataFrame(ROWS).to_csv(),
    "pandas without index": pd.DataFrame(ROWS).to_csv(index=False),
    "savetxt": written(lambda f: np.savetxt(f, ROWS)),
    "npy": written(lambda f: np.save(f, np.array(ROWS, bool))),
    "xlsx": workbook(ROWS),
}


@pytest.mark.parametrize("form", NAMED)
def test_a_table_reads_like_the_clean_one(form):
    data = read(NAMED[form], 'φ(Rain, "wet grass", Größe) = Rain | ~Rain')
    assert (data.formula.variables, data.rows.tolist()) == (NAMES, ROWS)


@pytest.mark.parametrize("form", HEADERLESS)
def test_without_a_header_the_first_row_is_data(form):
    data = read(HEADERLESS[form])
    assert (data.formula.variables, data.rows.tolist()) == (("X1", "X2", "X3"), ROWS)


@pytest.mark.parametrize(
    ("formula", "variables"),
    [("B | A", "A B X3"), ("X_3", "X1 X2 X3"), ("φ(C, B, A) = A", "C B A"), ("X2 | X3", "X1 X2 X3")],
)
def test_without_a_header_column_i_is_variable_i(formula, variables):
    data = read(BODY, formula)
    assert (data.formula.variables, data.rows.tolist()) == (tuple(variables.split()), ROWS)


@pytest.mark.parametrize("header", ["T,F", "Y,N", "No,Yes please", "NA,EU", "2019,2020", "#,x"])
def test_names_that_look_like_values(header):
    assert read(f"{header}\n1,0\n1,1\n").formula.variables == tuple(header.split(","))


@pytest.mark.parametrize("mark", ["?", "", "NA", "nan", "N/A", " "])
def test_missing_is_never_zero(mark):
    assert read(f"1,{mark}\n{mark},0\n").rows.tolist() == [[1, -1], [-1, 0]]
    assert read(f"1,{mark}", "A | B").rows.tolist() == [[1, -1]]


@pytest.mark.parametrize(
    ("content", "formula", "cause"),
    [
        ("A,B\n1,0\n1\n0,0\n", None, "line 3: the table has 2 columns, but this row has 1"),
        ("A,B\n1\n1,0\n0,0\n", None, "line 2"),
        ("1,0\n1,0,1\n0,0\n", None, "line 2"),
        ("A,B\n1,0,1\n1,1,1\n", None, "line 1: .* header of 2 names"),
        ("A,B,C\n1,0\n1,1\n", None, "line 1: .* header of 3 names"),
        ('A,B\n1,0\n1,"0\n0,1\n', None, "quote that is never closed"),
        ("A,B\n", None, "no rows"),
        ("\n\n", None, "empty"),
        (b"\0\1\2\3", None, "not text"),
        (b"PK\3\4 and so on", None, "damaged"),
        (CLEAN, "Rein", "matches Rein. The nearest to Rein is Rain"),
        (BODY, "X4", "matches X4"),
        (BODY, "A | B | C | D", "3 columns, but there are 4 variables"),
    ],
)
def test_a_bad_table_names_the_cause(content, formula, cause):
    with pytest.raises(PsddError, match=cause):
        read(content, formula)


def test_what_is_left_out_is_said():
    assert read("Survey\n" + FRAME.to_csv() + ",,,\n").notes == (
        "Skipped 1 line above the table.",
        "Skipped 1 empty row.",
        "Carried along, not modelled: row.",
    )
    assert psdd.read_data(FRAME, like=psdd.sample("Rain")).notes[0].startswith("Left out wet grass, Größe")


def test_one_hot_columns_carry_over_to_other_files():
    train = read(
        "ok,level,note\n1,0,a\n0,2,b\n1,1.0,c\n0,NA,d\n", "level_2 -> ~ok", one_hot=["level"], drop=["note"]
    )
    same = psdd.parse("level_2 -> ~ok\nexactly(1, level_0..level_2)", train.formula.variables)
    assert train.formula.expr == same.expr
    assert train.rows.tolist() == [[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 1, 0], [0, -1, -1, -1]]
    test = train.alike(table_from_bytes(b"level,ok\n1,0\n7,0\n"))
    # The new level 7 is read as 1, the nearest level that the formula treats alike.
    assert (test.rows.tolist(), test.broken_rows.tolist()) == ([[0, 0, 1, 0], [0, 0, 1, 0]], [])


def test_a_test_file_without_a_header_has_the_training_files_columns():
    train = read("B,A\n1,0\n", "A | B")
    assert train.alike(table_from_bytes(b"1,0\n")).rows.tolist() == train.rows.tolist() == [[0, 1]]
    with pytest.raises(PsddError, match="3 columns, but should have 2"):
        train.alike(table_from_bytes(b"1,0,1\n"))


def test_arrays_and_frames():
    gaps = pd.DataFrame({"A": [True, None], "B": pd.array([None, 0], "Int64"), "C": [np.nan, 1]})
    assert psdd.read_data(gaps).rows.tolist() == [[1, -1, -1], [-1, 0, 1]]
    assert psdd.read_data(FRAME.to_numpy(), variables=FRAME.columns).formula.variables == NAMES
    assert psdd.read_data(np.array([[1, -1]], np.int8)).rows.tolist() == [[1, -1]]
    assert psdd.read_data(np.array([[1], [-1]])).columns[0].values == ("-1", "1")


def test_the_short_cut_reads_what_the_csv_reader_does():
    rng = np.random.default_rng(0)
    for _ in range(60):
        rows = rng.integers(-1, 2, rng.integers(1, 5, 2), dtype=np.int8)
        content = rows_csv("ABCD"[: rows.shape[1]], rows).rstrip() + "\n" * rng.integers(6)
        assert (
            read(content).rows.tolist() == read(content.replace("\n", " \n")).rows.tolist() == rows.tolist()
        )


def test_an_export_is_harmless_and_reads_back():
    names = ("=1+1", "@x", '"q"', "a,b")
    content = rows_csv(names, np.array([[1, 0, -1, 1]], np.int8))
    assert content.startswith("'=1+1,'@x,")
    assert read(content).formula.variables == names
    assert csv_text(["a"], [["Größe"], [None], [-1]]).encode() == "a\nGröße\n\n-1\n".encode("utf-8-sig")


def test_the_split_is_seeded_and_loses_nothing():
    rows = np.arange(50, dtype=np.int8)[:, None]
    train, test = split(rows, 0.2, seed=1)
    assert (len(test), sorted([*train.flat, *test.flat])) == (10, list(range(50)))
    assert split(rows, 0.2, seed=1)[1].tolist() == test.tolist() != split(rows, 0.2, seed=2)[1].tolist()


def test_logic_is_never_mistaken_for_another_encoding():
    rng = Random(0)
    for _ in range(300):
        text = "".join(rng.choices("AB ∧¬∨⊤→()&|éöß雨,01\n₁", k=rng.randint(1, 40)))
        assert {decode(text.encode(encoding)) for encoding in ("utf-8", "utf-8-sig", "utf-16")} == {text}


def test_files_are_written_all_or_none(tmp_path):
    (old := tmp_path / "old").write_text("kept")
    with pytest.raises(PsddError, match="Cannot write"):
        write_whole({old: "new", old / "impossible": "new"})
    assert (old.read_text(), list(tmp_path.iterdir())) == ("kept", [old])
