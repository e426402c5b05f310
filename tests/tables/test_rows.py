"""Rows below the header or at the end that are not data, and rows that only look so."""

import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from tests.command_line import saved
from tests.tables.test_reading import read

ANSWERS = "Yes,No\nNo,No\nYes,Yes\n"
REGIONS = "region,paid\nnorth,yes\nsouth,no\n"
SALES = "shop,sold\nnorth,10\nsouth,4\neast,7\n"


def cells(data):
    return data.body.frame().to_numpy().tolist()


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("header", "extra", "rows"),
    [
        ("Do you cycle?,Do you drive?", "Response,Response", ANSWERS),
        ("Q1,Q2", "Do you cycle?,Do you drive?", ANSWERS),
        ("Q1,Q2", "I cycle to work,I own a car", ANSWERS),
        ("Q1,Q2", "Cycling,Driving", ANSWERS),
        ("Q1,Q2", "Response,Response", "Agree,red\nDisagree,blue\nAgree,red\n"),
        ("Q1,Q2", "Which colour?,Which pet?", "red,cat\n"),
        ("Q1,Q2,Q3", "Your name,Start date,Your age", "Ann,2024-01-05,31\nBob,2024-01-06,45\n"),
        ("who,w,h", ",kg,cm", "a,70,180\nb,61,172\n"),
        ("who,share", ",%", "a,70\nb,61\n"),
        ("a,b", "-,-", "1,0\n0,1\n"),
        ("a,b", "---,:--:", ANSWERS),
        ("Q1,Q2", "Do you cycle?,Colour", "Yes,red\nNo,blue\n"),
        ("id,Q1", ",Do you cycle?", "1,Yes\n2,No\n"),
        ("Do you cycle?", "Response", "Yes\nNo\n"),
        ("who,w", ",(kg)", "a,70\nb,61\n"),
    ],
)
def test_a_second_header_row_is_skipped_and_told(header, extra, rows, separator):
    content = f"{header}\n{extra}\n{rows}".replace(",", separator)
    data = read(content)
    assert data.body.names == tuple(header.split(","))
    assert cells(data) == [row.split(",") for row in rows.splitlines()]
    assert (data.body.header_rows, "Read 2 rows as the header" in " ".join(data.notes)) == (2, True)
    assert cells(read(content, header_rows=1)) == [extra.split(","), *cells(data)]


@pytest.mark.parametrize("tick", ["own label", "x", "1"])
def test_tick_boxes_are_named_by_the_second_header_row(tick):
    rows = "11,Dog,,\n12,,Cat,\n15,Dog,Cat,"
    rows = rows if tick == "own label" else rows.replace("Dog", tick).replace("Cat", tick)
    data = read("ID,Pets,,\n,Dog,Cat,Fish\n" + rows)
    assert (data.formula.variables, data.rows.tolist()) == (
        ("Dog", "Cat", "Fish"),
        [[1, 0, 0], [0, 1, 0], [1, 1, 0]],
    )


@pytest.mark.parametrize(
    ("labels", "rows"),
    [
        ("Dog,Cat,Other (please specify)", "11,Dog,,\n12,,Cat,rat\n15,Dog,Cat,snake"),
        ("Price,Speed,Other", "11,Good,Bad,Good\n12,Bad,Bad,Good\n15,Good,Good,Bad"),
        ("0,1,2", "11,0,,\n12,,1,\n15,,,2"),
    ],
)
def test_the_parts_of_any_question_are_named_by_their_labels(labels, rows):
    data = read(f"ID,Question,,\n,{labels}\n{rows}")
    assert (data.body.names, len(data.rows)) == (("ID", *labels.split(",")), 3)


def test_a_label_gets_its_question_if_it_repeats_or_a_model_expects_that():
    content = "ID,Own,,Want,\n,Dog,Cat,Dog,Fish\n11,x,,x,\n12,,x,,x\n15,x,x,,"
    assert read(content).body.names == ("ID", "Own Dog", "Cat", "Want Dog", "Fish")
    assert read(content, '"Own Cat" | "Own Dog"').body.names[1:3] == ("Own Dog", "Own Cat")


@pytest.mark.parametrize(
    ("table", "footer"),
    [
        (REGIONS, "Source: survey,"),
        (REGIONS, "Source: survey"),
        (REGIONS, "Source: survey, spring, 2024"),
        (REGIONS, "Source:,survey"),
        (REGIONS, "* provisional,"),
        (REGIONS, "(2 rows)"),
        (REGIONS, "\nOwn figures,"),
        (REGIONS, "Figures were collected by the office,"),
        (REGIONS, ",\nNote: rounded,\n© Office,\n,"),
        (REGIONS, "Exported 2024-01-05,"),
        (REGIONS, "End of report,"),
        (REGIONS, "n = 2,"),
        ("region\nnorth\nsouth\nnorth\n", "Source: survey"),
        (REGIONS, "Total,1"),
        (SALES, "Total,21\nMean,7\nSource: tills"),
        ("year,sold\n2019,4\n2020,5\n", "Confidential,"),
        ("year,sold\n2019,4\n2020,5\n", "Total,"),
    ],
)
def test_a_footer_is_skipped_and_told(table, footer):
    data = read(table + footer)
    assert cells(data) == cells(read(table))
    assert "footer row" in " ".join(data.notes)


@pytest.mark.parametrize(
    "row",
    ["west,", "New York,", "Rio de Janeiro,", "Acme Inc.,", "west,maybe", "maybe,maybe", "total,", "west,-"],
)
def test_an_unusual_first_or_last_row_is_data(row):
    header, _, rows = REGIONS.partition("\n")
    assert len(read(f"{header}\n{row}\n{rows}").rows) == len(read(REGIONS + row).rows) == 3


@pytest.mark.parametrize(
    "content",
    [
        "a,b\nmaybe,maybe\nyes,no\nno,yes\nunsure,",
        "age,kids\n90+,<5\n31,2\n45,0\nunknown,",
        "who,a,b\nAnn,ill,ill\nBob,1,2\nCy,3,4\nDi,ill,ill",
        "who,remark\nAnn,Why not me?\nBob,ok\nCy,fine\nDi,It was a very nice day.",
        "colour,size\npurple,huge\n" + "red,big\nblue,small\n" * 20 + "black,tiny",
        "a,b\nlow,high\n" + "1,2\n2,3\n" * 80 + "low,high\n1,2",
        "a,b\n-,-\n+,+\n+,-",
        "a,b,\np,q,see me\nr,s,\np,s,",
    ],
)
def test_rare_values_lose_no_row(content):
    assert len(read(content).rows) == content.count("\n")


def test_the_header_and_footer_rows_can_be_stated():
    content = "Survey\ncolour,pet\nFavourite,Own\nred,cat\nblue,dog\n\nAnn,Bob\n\n"
    assert len(read(content).rows) == 4
    assert cells(read(content, header_rows=2, footer_rows=1)) == [["red", "cat"], ["blue", "dog"]]
    assert len(read(REGIONS, header_rows=0).rows) == 3
    assert len(read(REGIONS + "Source: survey,", footer_rows=0).rows) == 3
    assert len(read(REGIONS + "end", footer_rows=1).rows) == 2
    for options, cause in [({"header_rows": 3}, "below a header of 3"), ({"footer_rows": 2}, "footer of 2")]:
        with pytest.raises(PsddError, match=cause):
            read(REGIONS, **options)


def test_a_last_row_that_is_cut_short_is_refused():
    with pytest.raises(PsddError, match=r"line 4.*this row has 1.*footer rows"):
        read(REGIONS + "west")


@pytest.mark.parametrize("footer", ["Source: survey,", "Source: survey"])
@pytest.mark.usefixtures("cli")
def test_filling_leaves_extra_rows_alone(footer):
    content = "region,paid\nWhere are you?,Did you pay?\nnorth,yes\nsouth,no\nnorth,yes\nnorth,{}\n" + footer
    model = psdd.learn("clt", saved(content.format("")))
    assert psdd.query(model).fill_table("rows.csv").table.content.decode() == content.format("yes")


def test_a_repeated_name_is_numbered():
    data = read("Drive?,Why?,Cycle?,Why?\nyes,far,no,rain\nno,near,yes,fun\nyes,far,no,rain")
    assert data.body.names == ("Drive?", "Why?", "Cycle?", "Why?_2")
    assert "Why?_2" in " ".join(data.notes)
    assert read("A,A,A_2\n1,0,1").body.names == ("A", "A_3", "A_2")
