"""Ordinary tables with no options: what each column is taken for, and that no row is lost to a guess."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from psdd_core.rows import split
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.reading import table_from_array, table_from_bytes
from tests.tables.test_reading import read, workbook

# ruff: noqa: E501


def chance(data, event):
    """Its share of the rows."""
    circuit = psdd.sample(train=data, pseudocount=0, marginalize=0, compress="none")
    return psdd.query(circuit).probability(event)


def kinds(data):
    return {column.name: column.kind for column in data.columns}


def column_of(cells, **options):
    rows = "".join(f'{row % 2},"{cell}"\n' for row, cell in enumerate(cells))
    return read("flag,x\n" + rows, **options).columns[1]


@pytest.mark.parametrize(
    ("name", "rows", "gaps", "carried"),
    [
        ("titanic", 669, 660, ["name", "ticket", "cabin"]),
        ("penguins", 258, 7, []),
        ("adult", 32_561, 4_262, []),
        ("sushi", 3_500, 0, []),
    ],
)
def test_public_tables_load_as_they_are(shared, name, rows, gaps, carried):
    train, test = (shared / "tables" / f"{name}.{part}.csv" for part in ("train", "test"))
    data = psdd.read_data(train)
    assert (len(data.rows), data.missing_cells) == (rows, gaps)
    assert [name for name, kind in kinds(data).items() if kind == "carried"] == carried
    assert len(psdd.read_data(test, like=data).rows) == len(pd.read_csv(test))
    from_frame = psdd.read_data(pd.read_csv(train, na_values="?"))
    assert from_frame.columns == data.columns
    assert np.array_equal(from_frame.rows, data.rows)


def test_rankings_keep_their_exact_places(shared):
    path = shared / "tables" / "sushi.train.csv"
    data = psdd.read_data(path, f"different({', '.join(pd.read_csv(path).columns)})")
    assert {column.values for column in data.columns} == {tuple(map(str, range(1, 11)))}
    assert not len(data.broken_rows)


@pytest.mark.parametrize(
    ("content", "rows", "event", "share"),
    [
        ("green,small,sour,y\nred,big,sweet,n\nred,small,sweet,y\nyellow,big,sour,n\nred,big,sweet,y", 5, "X1 = green", 1 / 5),
        ("1,2,3\n2,1,3\n3,1,2\n1,2,3", 4, "X1 = 1", 1 / 2),
        ("0,1,2\n1,0,2\n2,1,0\n1,2,0", 4, "X1 = 0", 1 / 4),
        ("1,2,3\n4,5,6\n7,8,9", 3, "X3 = 3", 1 / 3),
        ("ann,1,2,3\nbob,2,1,3\ncem,3,1,2\ndi,1,3,2", 4, "X2 = 1", 1 / 2),
        ("5.1,setosa\n4.9,virginica\n5.1,virginica\n4.9,virginica", 4, "X2 = setosa", 1 / 4),
        ("p,x,s\ne,x,s\ne,b,y\np,x,y", 4, "X1 = p", 1 / 2),
        ("Alice,,\nBob,1,0\nBob,0,1\nCy,1,1", 4, "X1 = Alice", 1 / 4),
        ("P995,no,\nP471,no,c\nP934,yes,b", 3, "X2", 1 / 3),
        ("green\nblue\ngreen\nred", 4, "X1 = green", 1 / 2),
        ("Saved,2024-01-05,\nA,B,C\n1,0,1\n0,0,1", 2, "A", 1 / 2),
        ("who,A,B\nu,1,0\nv,1,1\nw,0,1\nTotal,2,2", 3, "A", 2 / 3),
        ("loss,A\nsome,1\nnone,1\nsome,0\ntotal,1", 4, "A", 3 / 4),
        ("w,h\nkg,cm\n" + "1,2\n2,3\n" * 3, 6, "w = 1", 1 / 2),
        ("```\nA,B\n1,0\n0,0\n```", 2, "A", 1 / 2),
        ("Dog,Cat,Fish\n1,,\n,,\n1,1,\n1,,", 4, "Dog & ~Cat & ~Fish", 1 / 2),
        (",0\n0,1\n1,1\n2,0", 3, "X1", 2 / 3),
        ("0,1,2\n0,0,1", 1, "X3", 1),
        ("My survey\n0\t1\t1", 1, "X3", 1),
        ("My survey\nA B C\nno no yes\nyes no no", 2, "A", 1 / 2),
        ("Rain,No\nTRUE,FALSE\nFALSE,FALSE", 2, "Rain", 1 / 2),
        ("yes,maybe\nno,no\nyes,no", 3, "X2 = maybe", 1 / 3),
        ("name,1,2,3\nann,1,2,3\nbob,2,1,3\ncem,3,1,2", 3, '"1" = 1', 1 / 3),
        ("name,1,2,3\nann,1,0,1\nbob,0,0,1", 2, '"1"', 1 / 2),
        ("country,2019,2020\nFR,3,4\nDE,4,4", 2, '"2019" = 3', 1 / 2),
        ("# of kids,Region,Age\n2,North,30\n0,South,41\n2,South,30", 3, '"# of kids" = 2', 2 / 3),
        ("# of kids,Cars\n2,1\n0,1\n2,0", 3, '"# of kids" = 2', 2 / 3),
        ("colour,size\nred,big\ngreen,small\nred,small", 3, "colour = red", 2 / 3),
        ("city\nNew York\nSan Diego\nNew York", 3, 'city = "New York"', 2 / 3),
        ("A,B\nmaybe,rarely\nyes,no\nno,no", 3, "A = maybe", 1 / 3),
        ("a,b\n1,u\n0,v\na,b\n1,v\n1,u\n0,u", 5, "a", 3 / 5),
        ('"budget" "roads"\n"1" "n" "y"\n"2" "y" "y"\n"3" "n" "n"', 3, "budget & roads", 1 / 3),
        ("sky,wet\nsun,0\nSun,0\nSUN ,1\nrain,1\nfog,1", 5, "sky = sun", 3 / 5),
        ("Dog,Cat,Fish\n1,,\n,1,1\n1,1,\n,,1", 4, "Dog", 1 / 2),
        ("Dog,Cat,Fish\nx,,\n,x,X\nx,x,\n,,x", 4, "Dog", 1 / 2),
        ("Dog,Cat\nx,\n,\n,x\nx,x", 4, "Dog", 1 / 2),
        ("Pet,Dog,Cat\nno,,\nyes,Yes,\nyes,,Yes\nyes,Yes,Yes", 4, "Dog", 1 / 2),
        ("ring,cap\nn,f\nt,n\nn,n\nn,n", 4, "ring = t & cap = n", 1 / 4),
        ("@relation garden\n@attribute wet numeric\n@attribute rain numeric\n@attribute cold numeric\n@data\n1,1,0\n1,0,0\n1,1,0\n0,0,1", 4, "wet", 3 / 4),
        ("% by hand\n@RELATION a\n@ATTRIBUTE 'the sky' {'a, b',c}\n@ATTRIBUTE w {y,n}\n@DATA\n% rows\n'a, b',y\nc,n\nc,y\n", 3, '"the sky" = c', 2 / 3),
    ],
)  # fmt: skip
def test_rows_and_their_shares(content, rows, event, share):
    data = read(content)
    assert (len(data.rows), chance(data, event)) == (rows, pytest.approx(share))


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("sky\nsun\nSun\nSUN \nrain", "sun, Sun, SUN are one value"),
        ("Dog,Cat\n1,\n,1\n1,1", "Dog, Cat as tick boxes"),
        ("region,paid\nNA,1\nEU,0\nAS,0", "NA was read as missing"),
        ("A,B\n" + "yes,1\nno,0\n" * 6 + "yse,1", "A is not binary, only because of yse"),
        ("green,tiny\nred,big\nred,small", "Read green, tiny as names"),
        ("red,big\nred,small", "There is no header"),
        ("x\n" + "".join(f"{i * i}\n" for i in range(40)) + "unknown", "1 cell with no number (unknown)"),
        ("x\n" + "".join(f"{i * i}\n" for i in range(40)), "likelihoods are over bins"),
    ],
)
def test_what_is_assumed_is_said(content, note):
    assert note in " ".join(read(content).notes)


def test_a_surveys_extra_header_rows():
    ids = '"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"'
    data = read(f"Q1,Q2\nDo you cycle?,Do you drive?\n{ids}\nYes,No\nNo,Yes\nYes,Yes\nNo,No")
    assert (data.formula.variables, data.rows.tolist()) == (("Q1", "Q2"), [[1, 0], [0, 1], [1, 1], [0, 0]])
    assert "Read 3 rows as the header" in data.notes[0]


def test_names_match_in_any_case_unless_that_is_ambiguous():
    assert read("Rain, WET\n0,0\n1,0", "rain | wet").broken_rows.tolist() == [0]
    assert read("Rain,RAIN\n0,1\n1,0", "Rain").broken_rows.tolist() == [0]
    with pytest.raises(PsddError, match=r"Rain.*RAIN"):
        read("Rain,RAIN\n0,1\n1,0", "rain")


def test_the_header_can_be_stated():
    assert len(read("colour,size\nred,big\ngreen,small", header=False).rows) == 3
    assert read("1,2\n1,2\n2,1", header=True).body.names == ("1", "2")
    assert psdd.read_data([["A", "B"], [0, 1]], header=True).rows.tolist() == [[0, 1]]


def test_one_setting_makes_a_missing_mark_a_value():
    content = "region,paid\nNA,1\nEU,0\nNA,1\nAS,0\nNA,0\nEU,1\nEU,NA"
    assert read(content).gaps == {"region": 3, "paid": 1}
    data = read(content.rpartition("\n")[0], missing=("?",))
    assert chance(data, "region = EU") == pytest.approx(1 / 3)
    assert read(content, missing=("?",)).gaps == {"region": 0, "paid": 1}
    assert read("n,ok\n-999,1\n2,-999\n-999.0,0\n3,0", missing=("-999",)).gaps == {"n": 2, "ok": 1}


def test_blanks_are_gaps_where_the_table_writes_zeros_or_the_user_says_so():
    assert read("A,B,C\n1,,1\n,0,\n1,1,1").missing_cells == 3
    assert read("A,B\n1,\n,1\n1,1", missing=("",)).missing_cells == 2


@pytest.mark.parametrize(
    "content", ["tea,scone,,\njam,,,\ntea,,,\ntea,jam,scone,butter", "tea,jam\njam\nscone,tea,jam"]
)
def test_a_list_of_items_is_refused_by_name(content):
    with pytest.raises(PsddError, match="seems to list items"):
        read(content)


def test_formulas_without_results_are_no_gaps():
    with pytest.raises(PsddError, match="formulas with no stored results, first in cell B2"):
        read(workbook([["A", "B"], [1, "=1-A2"], [0, "=1-A3"]]))


@pytest.mark.parametrize("row", ["sky,wet\nhail,1", "hail,1", "wet,sky\n1,hail"])
def test_an_unseen_value_is_missing_and_breaks_nothing(row):
    test = read("sky,wet\nsun,0\nrain,1\nfog,1", "sky = rain -> wet").alike(table_from_bytes(row.encode()))
    assert (test.rows.tolist(), test.broken, test.missing_cells) == ([[-1, -1, -1, 1]], {}, 1)
    assert "training rows lack (hail)" in test.notes[-1]


def test_one_row_of_words_is_data_where_the_model_knows_them():
    train = read("red,big\nred,small\ngreen,big")
    assert train.alike(table_from_bytes(b"green,small")).rows.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([f"2024-01-{i % 3 + 1:02}" for i in range(30)], "carried"),
        ([f"{i % 28 + 1}/3/2024 9:{i:02} PM" for i in range(8)], "carried"),
        ([f"Person {i}" for i in range(30)], "carried"),
        ([f"{i * 37:05}" for i in range(30)], "carried"),
        (["2", "3", "4", "5more"] * 5, "category"),
        ([f"${i * 130:,}.50" for i in range(30)], "number"),
        ([f"{i * 3}%" for i in range(30)], "number"),
        ([f"({i}.5)" for i in range(15)] + [f"{i}-" for i in range(15)], "number"),
        ([1, 2] * 5, "number"),
        (["TRUE", "false", "?"] * 3, "binary"),
    ],
)
def test_kinds(cells, kind):
    assert column_of(cells).kind == kind


def test_kinds_can_be_set():
    assert column_of(["AA", "Aa", "aa"], kinds=(("X", "category"),)).values == ("AA", "Aa", "aa")
    assert len(column_of(range(0, 60, 2), kinds=(("x", "category"),)).values) == 30
    assert column_of(["?", ""], one_hot=("x",)).kind == "carried"
    assert column_of([1, 2], kinds=(("x", "carried"),)).variables == ()
    for kind, cause in (
        ("binary", "not binary: its values are a, b"),
        ("number", "no numbers"),
        ("word", "kinds"),
    ):
        with pytest.raises(PsddError, match=cause):
            column_of("ab", kinds=(("x", kind),))


def test_a_frames_own_types():
    frame = pd.DataFrame({"x": np.arange(40) % 20 / 2, "when": pd.date_range("2024-01-01", periods=40)})
    frame = frame.assign(zone=frame.x.astype("category"), ticked=["x", None] * 20, ok=frame.x > 3)
    assert list(kinds(psdd.read_data(frame)).values()) == [
        "number",
        "carried",
        "category",
        "binary",
        "binary",
    ]
    assert len(psdd.read_data({"a": [None, "u"], "b": [None, 2.5]}).rows) == 2


def test_two_values_cost_one_variable_unless_one_hot():
    assert column_of("fmm").variables == ("x_m",)
    assert column_of("fmm", one_hot=("x",)).variables == ("x_f", "x_m")
    assert read("sex,sex_male\nmale,1\nfemale,0").formula.variables == ("sex_male_2", "sex_male")


def test_numbers_in_either_notation():
    numbers = [i * 123.25 for i in range(40)]
    points = "a,b\n" + "".join(f'"{x:,}",{x:.3f}\n' for x in numbers)
    commas = points.translate(str.maketrans(",.", ".,")).replace('".', '";').replace("a.b", "a;b")
    plain = read("a,b\n" + "".join(f"{x},{x}\n" for x in numbers))
    assert read(points).columns == read(commas).columns == plain.columns


def test_bins_suit_the_data():
    rng = np.random.default_rng(0)
    gain = rng.integers(1, 9000, 2000) * (rng.random(2000) < 0.2)
    frame = pd.DataFrame({"age": (age := rng.integers(1, 90, 2000)), "gain": gain, "retired": age >= 67})
    age, gain, _ = (data := psdd.read_data(frame, "age <= 14 -> gain < 5000")).columns
    assert {(14, True), (67, False)} <= set(age.cuts)
    assert {(0, True), (5000, False)} <= set(gain.cuts)
    assert data.broken_rows.tolist() == frame.query("age <= 14 and gain >= 5000").index.tolist()
    assert all(column.place(x) == i for column in (age, gain) for i, x in enumerate(column.typical))
    assert psdd.read_data(frame, cuts={"age": [65, 18]}).columns[0].values == ("< 18", "[18, 65)", "≥ 65")
    for order in permutations(frame):
        assert set(psdd.read_data(frame[list(order)], "age <= 14 -> gain < 5000").columns) == set(
            data.columns
        )


def test_held_out_rows_have_no_say_in_the_bins():
    rows = np.random.default_rng(0).normal(size=(200, 2))
    changed = rows.copy()
    changed[split(np.arange(200), 0.3, 5)[1]] += 9
    one, other = (Dataset.of(table_from_array(each), held_out=(0.3, 5)) for each in (rows, changed))
    assert one.columns == other.columns


def test_quoted_line_breaks_keep_their_lines_counted():
    with pytest.raises(PsddError, match="line 5"):
        read('a,b\n"x\ny",1\nz,0\nw\nz,1')


@pytest.mark.parametrize(
    ("content", "event"),
    [
        ("Dog,Cat,Fish\nDog,,\n,Cat,Fish\nDog,Cat,Fish\n,,Fish", "Dog"),
        ("id,Dog,Cat,Fish\n7,Dog,,\n9,,Cat,Fish\n3,Dog,Cat,\n5,,,", "Dog"),
        ("Dog,Cat\nChecked,\n,Checked\nChecked,Checked\n,Checked", "Dog"),
        ("Q3_1,Q3_2,age\nDog,,3\n,Cat,4\nDog,Cat,5\n,,3", "Q3_1 = Dog"),
        (
            "Respondent ID,Do you cycle?,Pets,,\n,Response,Dog,Cat,Fish\n81,Yes,Dog,,\n92,No,,Cat,\n33,Yes,Dog,Cat,Fish\n44,No,,,",
            'Dog & "Do you cycle?"',
        ),
        ("Q1,Q2\nDo you cycle?,Which pet?\nYes,cat\nNo,dog\nYes,cat\nNo,cat", "Q1"),
    ],
)
def test_surveys_as_they_are_exported(content, event):
    data = read(content)
    assert (len(data.rows), data.missing_cells) == (4, 0)
    assert chance(data, event) == pytest.approx(1 / 2)


def test_a_constant_with_gaps_is_no_tick_box():
    assert read("country,paid\nUK,1\n,0\nUK,0").missing_cells == 1


def test_digits_that_are_no_amounts_and_empty_columns():
    rows = np.arange(60)
    columns = {
        "Customer No": rows * 37 % 61 + 1000,
        "zip code": 10001 + rows % 15 * 500,
        "phone": 5_550_000 + rows * 13,
        "key": 2**60 + rows % 3,
        "Comments": None,
        "zip": rows % 2,
        "price": rows * 13,
    }
    data = psdd.read_data(columns)
    assert [*kinds(data).values()] == [
        "carried",
        "category",
        "carried",
        "category",
        "carried",
        "binary",
        "number",
    ]
    assert len(data.columns[3].values) == 3
    assert psdd.read_data(columns, '"zip code" = 10501 -> zip').columns[1].values == data.columns[1].values
    assert kinds(read("A,B\n1,?\n0,?"))["B"] == "binary"


def test_mistakes_with_values_name_their_cause():
    days = {"sky": ["rain", "sun"] * 60, "low": np.arange(120) / 2, "high": np.arange(120)}
    for mistake, cause in [
        (lambda: psdd.read_data(days, "sky != snow"), "declare all .* sky: rain, sun, snow"),
        (lambda: psdd.read_data(days, "low <= high"), "needs its exact values"),
        (lambda: psdd.read_data(days, "low > 50%"), "bare, as in > 50"),
        (lambda: psdd.read_data(days, "low <= $5.5"), "bare, as in <= 5.5"),
        (lambda: psdd.read_data(days, kinds="sky"), "is a dictionary"),
        (lambda: psdd.learn("clt", days, drop="sky"), "option of read_data"),
        (lambda: psdd.sample(train=days, drop="sky"), "option of read_data"),
    ]:
        with pytest.raises(PsddError, match=cause):
            mistake()
    assert psdd.read_data(days, "sky: sun, rain, snow\nsky != snow").columns[0].values == (
        "sun",
        "rain",
        "snow",
    )


def test_a_typed_vtree_may_name_columns():
    days = {"sky": ["rain", "sun", "fog"], "sex": ["f", "m", "m"], "wet": [1, 0, 0]}
    short, long = "((wet, Sky), sex)", "((wet, (sky_fog, (sky_rain, sky_sun))), sex_m)"
    assert psdd.sample(train=days, vtree=short).vtree == psdd.sample(train=days, vtree=long).vtree
