"""A saved model on raw tables: scores, predictions, and fills that change the gaps and nothing else."""

import io
import math
import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core import limits
from psdd_core.circuit.mixture import Mixture
from psdd_core.errors import PsddError
from psdd_core.files.models import model_files, read_model
from tests.command_line import saved
from tests.tables.test_reading import written

# ruff: noqa: E501

DAYS = pd.DataFrame(
    {
        "id": [f"d{day}" for day in range(48)],
        "sky": ["rain", "rain", "sun", "fog, thick"] * 12,
        "wet": ["Yes", "Yes", "No", "No"] * 11 + ["Yes", "Yes", "No", "Yes"],
        "mm": [day / 4 + (20 if day % 4 < 2 else 0) for day in range(48)],
    }
)
RULES = "sky = rain -> wet\nsky = rain <-> mm >= 20"
COUNTS = {"pseudocount": 0, "marginalize": 0, "compress": "none"}


@pytest.fixture(scope="module")
def model():
    """As after a restart."""
    circuit = psdd.sample(train=psdd.read_data(DAYS, RULES, cuts={"mm": [20]}), **COUNTS)
    return read_model(model_files(circuit))


def fill(model, content, name="t.csv"):
    return psdd.query(model).fill_table(saved(content, name)).table


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            'Weather\r\n\r\nMM,note,wet,sky\r\n25,"a\nb",,"RAIN"\r\n\r\n,,,\r\n,=1+1, NA ,RAIN\r\n007.0,,0,?',
            'Weather\r\n\r\nMM,note,wet,sky\r\n25,"a\nb",1,"RAIN"\r\n\r\n,,,\r\n25.5,=1+1,1,RAIN\r\n007.0,,0,sun',
        ),
        ("sky,wet,mm\nhail,,30\nrain,No,\n,Yes,1\n", 'sky,wet,mm\nhail,,30\nrain,No,\n"fog, thick",Yes,1\n'),
        ("sep=;\nsky;wet;mm\nrain;yes;\nsun;;1,5\n", "sep=;\nsky;wet;mm\nrain;yes;25,5\nsun;no;1,5\n"),
        ('"sky" "wet" "mm"\n"1"   NA  TRUE 2\n"2" "sun" NA 2\n', '"sky" "wet" "mm"\n"1"   "fog, thick"  TRUE 2\n"2" "sun" FALSE 2\n'),
        ("d9,rain,,21\n", "d9,rain,Yes,21\n"),
    ],
)  # fmt: skip
def test_filling_changes_only_the_gaps(cli, model, before, after):
    assert fill(model, before).content.decode() == after


@pytest.mark.parametrize(
    ("read", "wrote"), [("utf-8", "utf-8-sig"), ("cp1252", "cp1252"), ("utf-16", "utf-16")]
)
def test_excel_can_tell_the_encoding(cli, model, read, wrote):
    content = "Größe\tsky\twet\tmm\n1\train\t{}\t22\n"
    assert fill(model, content.format("").encode(read)).content == content.format("Yes").encode(wrote)


def test_a_workbook_comes_back_with_all_else_in_it(cli, model):
    book = openpyxl.Workbook()
    book.active["A1"] = "=1+1"
    sheet = book.create_sheet("Days")
    for row in [[], [None, "sky", "wet", "mm"], [None, "rain", None, None], [], [None, None, True, 3]]:
        sheet.append(row)
    sheet["D3"].number_format = "0.00"
    table = fill(model, before := written(book.save), "t.xlsx")
    after = openpyxl.load_workbook(io.BytesIO(table.content))["Days"]
    assert [row[1:] for row in after.values][2:] == [
        ("rain", True, 25.5),
        (None,) * 3,
        ("fog, thick", True, 3),
    ]
    assert (table.suffix, after["D3"].number_format) == (".xlsx", "0.00")
    old, new = (ZipFile(io.BytesIO(content)) for content in (before, table.content))
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
        "xl/worksheets/sheet2.xml"
    ]
    assert table.save("out.csv").read_text().splitlines()[1] == "rain,True,25.5"
    predicted = psdd.predict(model, "t.xlsx", "wet").table.save("out/")
    assert pd.read_excel(predicted, "Days", header=1)["predicted wet"].dropna().tolist() == [True, False]


def test_a_frame_comes_back_with_its_index_and_types(model):
    def frame(sky, wet, mm):
        columns = {"sky": pd.Categorical(sky, ["rain", "sun"]), "wet": pd.array(wet, "boolean"), "mm": mm}
        return pd.DataFrame(columns | {"other": [None, 1.5]}, index=[7, 7])

    gaps = frame(["rain", None], [None, False], [np.nan, 2.0])
    filled = psdd.query(model).fill_table(gaps).table.frame()
    pd.testing.assert_frame_equal(filled, frame(["rain", "sun"], [True, False], [25.5, 2.0]))
    assert gaps.isna().sum().sum() == 4


def test_a_value_from_a_model_cannot_run_in_a_spreadsheet(cli):
    model = psdd.sample(train={"a": ["=evil()", "=evil()", "b"], "n": [-2, -2, 3]})
    assert fill(model, "id,a,n\n1,,\n").content == b"id,a,n\n1,'=evil(),-2\n"
    assert psdd.read_data(saved("a,n\n'=evil(),-2"), like=model).missing_cells == 0


def test_predictions_are_the_rows_own_shares(model):
    found = psdd.predict(model, DAYS, "WET")
    shares = DAYS.groupby("sky").wet.transform(lambda wet: (wet == "Yes").mean())
    assert found.probabilities[:, 1] == pytest.approx(shares)
    assert (found.accuracy, found.confusion.tolist()) == (47 / 48, [[23, 0], [1, 24]])
    assert found.log_loss == pytest.approx(-np.log(shares.where(DAYS.wet == "Yes", 1 - shares)).mean())
    blind = psdd.predict(model, DAYS.drop(columns="wet"), "wet")
    assert (blind.predicted, blind.accuracy, blind.log_loss) == (found.predicted, None, None)


def test_predict_on_the_command_line(cli, model):
    psdd.save(model, "m")
    rows = saved("id;mm;wet\na;22,5;yes\nb;1;yes\nc;25;no\n")
    result = cli.run("predict", "m.psdd", "--data", rows, "--column", "sky", "--out", "res/")
    assert (result["rows"], result["impossible_rows"], "accuracy" in result) == (3, 1, False)
    assert Path("res/predicted.csv").read_text().splitlines() == [
        "id;mm;wet;predicted sky;Pr(sky = fog, thick);Pr(sky = rain);Pr(sky = sun)",
        "a;22,5;yes;rain;0;1;0",
        "b;1;yes;fog, thick;1;0;0",
        "c;25;no;;;;",
    ]
    result = cli.run("predict", "m.psdd", "--data", saved("d1,sun,No,1\nd2,sun,No,30"), "--column", "mm")
    assert (result["accuracy"], result["log_loss"]) == (0.5, 0)
    for column, cause in ("id", "id is carried along"), ("ski", "nearest is sky"):
        with pytest.raises(PsddError, match=cause):
            cli.run("predict", "m.psdd", "--data", saved(DAYS.to_csv()), "--column", column)


def test_added_columns_are_declared_in_arff(cli, model):
    head = "@relation r\n@attribute sky string\n@attribute mm numeric\n"
    table = psdd.predict(model, saved(f"{head}@data\n% a day\n'rain',22\n"), "wet").table
    added = "@attribute 'predicted wet' string\n@attribute 'Pr(wet = No)' numeric\n@attribute 'Pr(wet = Yes)' numeric\n"
    assert table.content.decode() == f"{head}{added}@data\n% a day\n'rain',22,Yes,0,1\n"


def test_rows_are_ranked_by_what_they_hold(cli, model):
    lawless = "".join(f"x{i},rain,No,30\n" for i in range(7))
    rows = saved(f'id,sky,wet,mm\na,?,?,?\nb,rain,Yes,30\nc,"fog, thick",Yes,1\nd,sun,,\n{lawless}')
    frame = psdd.score_rows(
        model, psdd.read_data(rows, like=psdd.read_data(DAYS, RULES, cuts={"mm": 20}))
    ).frame
    assert frame.id.tolist() == [*(f"x{i}" for i in range(7)), "d", "c", "b", "a"]
    assert frame.breaks.tolist() == ["sky = rain → wet"] * 7 + [""] * 4
    assert frame.most_surprising_cell[[0, 8, 10]].tolist() == ["wet = No", "wet = Yes", ""]
    assert frame.its_probability[8] == pytest.approx(1 / 12)
    psdd.save(model, "m")
    cli.run("score", "m.psdd", "--data", rows, "--out", "scores.xlsx")
    scores = pd.read_excel("scores.xlsx").set_index("id")
    assert scores.log_likelihood["b"] == pytest.approx(math.log(1 / 2))
    assert (math.isnan(scores.log_likelihood["a"]), scores.breaks.count()) == (True, 7)


def test_ruling_out_lawful_rows_is_no_gain(cli):
    train, test = saved("A,B\n1,1\n1,1\n", "train.csv"), saved("A,B\n1,1\n1,0\n0,0\n", "test.csv")
    cli.run("sample", "--formula", "A | B", "--train", train, "--pseudocount", 0, "--out", "m")
    result = cli.run("score", "m.psdd", "--data", test)
    assert (result["mean_log_likelihood"], result["impossible_rows"], result["broken_rows"]) == (None, 2, 1)
    mixture = Mixture((psdd.load("m.psdd"),) * 2, np.array([0.5, 0.5]))
    assert (psdd.score(mixture, test).mean_log_likelihood, psdd.score(mixture, test).broken_rows) == (
        -math.inf,
        1,
    )


@pytest.mark.parametrize("method", ["clt", "cnet", "learnspn", "guided"])
def test_every_learner_is_scored_on_the_same_rows(cli, method):
    train = saved("A,B\n" + "1,1\n1,0\n0,1\n" * 9, "train.csv")
    results = [
        cli.run(
            "learn", method, "--train", train, "--formula", "A | B", "--test", saved(f"A,B\n1,1\n1,0\n{more}")
        )
        for more in ("", "0,0\n")
    ]
    assert results[0]["mean_log_likelihood"] == pytest.approx(results[1]["mean_log_likelihood"])
    assert results[1]["broken_rows"] == 1


def test_names_kinds_and_a_dropped_column_without_a_header(cli):
    rows = saved("owl,1,2\ncat,0,4\nhen,1,2\nant,0,6")
    options = ["--variables", "name,feathers,legs", "--drop", "name", "--one-hot", "legs"]
    assert cli.run("sample", "--train", rows, *options, "--out", "m")["models"] == "6"
    for again in [], options[2:]:
        result = cli.run("score", "m.psdd", "--data", rows, *again)
        assert (result["rows"], result["impossible_rows"]) == (4, 0)


@pytest.mark.parametrize("method", ["guided", "ensemble"])
def test_how_a_table_was_read_is_saved(cli, method):
    rows = saved("region,n,dog,cat\n" + "".join(f"NA,{i},x,\nEU,-1,,x\n" for i in range(20)))
    options = ["--missing", "-1", "--cuts", "n=5,10", "--kind", "region=category", "--seconds", 0.2]
    path = cli.run("learn", method, "--train", rows, *options, "--workers", 1, "--out", "res/")["files"][0]
    data = psdd.read_data(saved("region,n,dog,cat\nNA,-1,,x\nEU,7,x,"), like=psdd.load(path))
    assert data.places.tolist() == [[1, -1, 0, 1], [0, 1, 1, 0]]
    with pytest.raises(PsddError, match="cuts n at 5, 10"):
        cli.run("score", path, "--data", rows, "--cuts", "n=7")


def test_other_tools_see_only_comments(model):
    text = model_files(model)["circuit.psdd"]
    bare = read_model({"c.psdd": re.sub(b"(?m)^c column.*\n", b"", text)})
    assert model_files(bare.with_columns(model.columns))["circuit.psdd"] == text
    for old, new in (
        (b'"cuts": [[20.0', b'"cuts": [[NaN'),
        (b'"category"', b"[]"),
        (b'"rain", ', b""),
        (b'{"name', b"{name"),
    ):
        with pytest.raises(PsddError, match="description of a column is damaged"):
            read_model({"c.psdd": text.replace(old, new)})


def test_a_model_without_columns_reads_them_from_its_names():
    old = psdd.sample("exactly(1, sky_fog, sky_rain, sky_sun) & (sky_rain <-> Wet)")
    table = {"sky": ["rain", "hail", None], "Wet": [1, 0, 1]}
    assert psdd.score(old, table).impossible_rows == 0
    assert psdd.query(old).fill_table(table).table.frame().sky.tolist() == ["rain", "hail", "rain"]
    assert psdd.predict(old, {"Wet": [1]}, "sky").predicted == ["rain"]


def test_a_models_own_rows_and_drawn_tables_score_alike(cli):
    model = psdd.sample(train={"sex": ["f", "m", "m"], "class": [1, 2, 2], "id": [5, 8, 13]})
    answers = psdd.query(model)
    rows = answers.draw_rows(20)
    assert answers.draw_table(0).content == b"sex,class\n"
    for same in rows, answers.draw_table(20).save("d.csv"), pd.DataFrame(rows, columns=model.variables):
        assert answers.log_likelihoods(same).tolist() == model.log_likelihoods(rows).tolist()


def test_a_formula_that_was_read_can_be_used_again():
    data = psdd.read_data(DAYS, RULES)
    for rows in data, DAYS, data.rows, pd.DataFrame(data.rows, columns=data.formula.variables):
        again = psdd.read_data(rows, data.formula)
        assert (again.formula.columns, again.rows.tolist()) == (data.columns, data.rows.tolist())
    more = psdd.read_data(data, "sky != sun")
    assert (len(more.broken_rows), len(more.formula.constraints)) == (12, len(data.formula.constraints) + 1)


def test_nothing_is_saved_that_cannot_be_loaded(cli, model):
    with pytest.raises(PsddError, match="10,000 members"):
        cli.run("learn", "ensemble", "--train", "not even read.csv", "--members", 10_001)
    count = limits.MIXTURE_MEMBERS + 1
    with pytest.raises(PsddError, match="10,000 members"):
        psdd.save(Mixture((model,) * count, np.full(count, 1 / count)), "m")
    assert not list(Path().iterdir())


def test_a_stale_vtree_does_not_hide_an_intact_circuit(cli, model):
    psdd.save(psdd.sample("A | B"), "m")
    Path("m.psdd").write_bytes(content := model_files(model)["circuit.psdd"])
    with pytest.raises(PsddError, match=r"m\.psdd is intact.*Delete m\.vtree"):
        psdd.load("m.psdd")
    Path("m.psdd").write_bytes(content[:-200])
    with pytest.raises(PsddError) as refusal:
        psdd.load("m.psdd")
    assert "intact" not in str(refusal.value)


@pytest.mark.parametrize(
    ("cell", "unit"), [("{}%", r"\d+%"), ("${}.00", r"\$\d+"), ("{},5 €", r"\d+(,5)? €")]
)
@pytest.mark.usefixtures("cli")
def test_a_filled_number_has_its_columns_unit(cell, unit):
    content = "n;x\n" + "".join(f"{row % 2};{cell.format(3 * row)}\n" for row in range(30)) + "1;\n"
    learned = psdd.learn("clt", saved(content, "t.csv"))
    assert re.fullmatch(f"1;{unit}", fill(learned, content).content.decode().split("\n")[-2])


@pytest.mark.usefixtures("cli")
def test_drawn_rows_in_a_tsv_have_tabs(model):
    table = psdd.query(model).draw_table(20)
    assert pd.read_csv(table.save("rows.tsv"), sep="\t").equals(pd.read_csv(table.save("rows.csv")))


def test_one_row_as_evidence_or_to_predict(model):
    row = pd.Series({"sky": "rain", "mm": math.nan})
    assert psdd.query(model, row).probability("wet") == pytest.approx(1)
    assert psdd.predict(model, row.to_dict(), "wet").predicted == ["Yes"]


@pytest.mark.usefixtures("cli")
def test_predicting_for_words_with_no_header():
    learned = psdd.learn("clt", {"sky": ["rain", "sun", "fog"] * 4, "wet": [1, 0, 0] * 4})
    assert psdd.predict(learned, saved("rain\nsun\n", "t.csv"), "wet").predicted == [1, 0]


@pytest.mark.usefixtures("cli")
def test_units_survive_in_a_workbook():
    content = "share,fee,n\n27%,$5,1\n3%,$7,0\n,$5,1\n"
    table = fill(psdd.learn("clt", saved(content, "t.csv")), content)
    rows = [*openpyxl.load_workbook(table.save("t.xlsx")).active.values]
    assert rows[1:] == [("27%", "$5", 1), ("3%", "$7", 0), ("27%", "$5", 1)]
