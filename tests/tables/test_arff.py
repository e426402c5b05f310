"""ARFF as Weka's manual specifies it."""

import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from tests.command_line import saved
from tests.tables.test_reading import read
from tests.tables.test_rows import cells

HEAD = "@relation r\n@attribute who string\n@attribute region {NA,EU,AS}\n@data\n"
DEGREES = """% A survey, by hand
@RELATION\t'my survey'
@ATTRIBUTE\t'Ann\\'s degree'\t{ 'Master\\'s' , "a, b", none }  % three, so far
@attribute day date "yyyy-MM-dd"
@attribute n integer

@DATA
'Master\\'s', 2024-01-05, 1.5 % first, of three
"a, b"\t2024-01-06\t2
{0 none, 1 2024-01-07}
"""


@pytest.mark.parametrize(
    ("row", "who"),
    [
        ('"Bob\'s",NA', "Bob's"),
        ('"a, b",NA', "a, b"),
        ("'Master\\'s',NA", "Master's"),
        ("% a, b, c\nx,NA", "x"),
        ("x,NA % a, b", "x"),
        ("'5% off',NA", "5% off"),
        ("x\tNA", "x"),
        (" x ,\tNA\r", "x"),
    ],
)
def test_quotes_comments_and_tabs(row, who):
    data = read(f"{HEAD}{row}\ny,EU\ny,?\n")
    assert (cells(data)[0], data.gaps["region"]) == ([who, "NA"], 1)


def test_declarations_dates_and_sparse_rows():
    data = read(DEGREES)
    assert data.body.names == ("Ann's degree", "day", "n")
    assert cells(data) == [
        ["Master's", "2024-01-05", "1.5"],
        ["a, b", "2024-01-06", "2"],
        ["none", "2024-01-07", "0"],
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEAD + "x,EU\n\nx,US", "line 7: a value is not among those declared"),
        (HEAD + "x", "line 5: the row does not have one value for each"),
        (HEAD + "'x y,EU", "line 5: this is not ARFF"),
        (HEAD.replace("string", "numeric") + "x,EU", "line 5: a numeric attribute"),
        (HEAD.replace("AS}", "AS," * 60) + "x,EU", "line 3: the attribute's type"),
        (HEAD, "no rows"),
    ],
)
def test_a_bad_file_names_the_line_and_the_cause(content, cause):
    with pytest.raises(PsddError, match=cause):
        read(content)


@pytest.mark.usefixtures("cli")
def test_what_is_written_back_is_arff_that_declares_its_values():
    model = psdd.learn("clt", {"degree": ["Master's", "none", "Ph D"] * 4, "n": [1, 2, 3] * 4})
    content = (
        "@relation r\r\n@attribute degree {}\r\n@attribute n real\r\n@data\r\n{}, 1 % é\r\nnone\t{}\r\n{}\r\n"
    )
    before = saved(content.format("{none,'Ph D'}", "?", "?", "{0 ?, 1 3}"), "t.arff")
    table = psdd.query(model).fill_table(before).table
    after = content.format("{none,'Ph D','Master\\'s'}", "'Master\\'s'", "2", "'Ph D',3")
    assert table.content.decode() == after
    assert table.save("out.csv").read_text() == "degree,n\nMaster's,1\nnone,2\nPh D,3\n"
    predicted = psdd.predict(model, before, "degree").table.content
    assert [row[2] for row in cells(read(predicted))][::2] == ["Master's", "Ph D"]
