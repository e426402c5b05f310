"""Inputs that tools like this one get wrong, each through the Python API, the command line and the app."""

import math
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from tests.command_line import saved
from tests.tables.test_reading import CLEAN, HEADERLESS, NAMED

PAIRS = "\n".join(f"X{i} <-> Y{i}" for i in range(1, 21))
HOSTILE = ["dose:mg", "<5y>", "a_b_c", "$x$", "[x](y)", '"q"', "=1+1"]


class Api:
    def count(self, formula, **options):
        return psdd.query(psdd.sample(formula, **options)).model_count()

    def fitted(self, formula, path):
        """The rows, the impossible ones, and all that was said."""
        data = psdd.read_data(path, formula)
        result = psdd.score(psdd.sample(train=data), data)
        return result.rows, result.impossible_rows, " ".join(data.breaches())

    def ask(self, model, event="true", given=""):
        return psdd.query(psdd.load(model), given).probability(event)


class CommandLine:
    def __init__(self, cli, caplog):
        self.run, self.caplog = cli.run, caplog

    def count(self, formula, **options):
        return int(
            self.run("sample", "--formula", formula, *(f"--{k}={v}" for k, v in options.items()))["models"]
        )

    def fitted(self, formula, path):
        result = self.run("sample", "--formula", formula, "--train", path)
        return result["rows"], result["impossible_rows"], self.caplog.text

    def ask(self, model, event="true", given=""):
        return self.run("query", model, event, "--given", given)["probability"]


class App:
    """The Explore page, whose finished circuit is fitted to the data box."""

    def __init__(self, app_test):
        self.app_test = app_test

    def open(self, **link):
        return self.checked(self.app_test(**link))

    def checked(self, app):
        assert not app.exception
        if app.error:
            raise PsddError(plain(app.error[0].value))
        return app

    def count(self, formula, **options):
        said = " ".join(part.value + part.help for part in self.open(formula=formula, **options).markdown)
        return int(re.search(r"(\d[\d,]*) models?", said)[1].replace(",", ""))

    def fitted(self, formula, path):
        app = self.open(formula=formula, view="circuit")
        app.file_uploader[0].set_value((path.name, path.read_bytes(), "text/csv"))
        said = plain(" ".join(part.value for part in self.checked(app.run()).markdown))
        kept = re.search(r"(\d+) rows? to learn from", said)
        broken = int(found[1]) if (found := re.search(r"(\d+) rows? breaks? the formula", said)) else 0
        app.session_state["data-panel"] = True
        if broken:
            tabs = next(each for each in app.run().button_group if each.label == "Show")
            app.session_state["data-panel"] = True
            tabs.set_value("broken")
        panel = plain(" ".join(part.value for part in [*app.run().markdown, *app.caption, *app.text]))
        panel += " ".join(str(cell) for table in app.dataframe for cell in table.value.to_numpy().flat)
        return int(kept[1]) + broken, broken, panel


def plain(markdown):
    return re.sub(r":small\[\]|\\(?=\W|_)", "", markdown)


@pytest.fixture(params=["api", "cli", "app"])
def interface(request, cli, caplog, app_test):
    return {"api": Api(), "cli": CommandLine(cli, caplog), "app": App(app_test)}[request.param]


@pytest.fixture(params=["api", "cli"])
def script(request, cli, caplog):
    """The Query page has tests of its own for these."""
    return {"api": Api(), "cli": CommandLine(cli, caplog)}[request.param]


@pytest.mark.parametrize(
    ("formula", "options", "models"),
    [
        ("E & I & S & ite & (Größe | 雨)", {}, 3),
        ("Rain ∨ ¬Rain", {}, 2),
        ("A ∨ B", {"variables": "A,B,C"}, 6),
        ("A -> B -> C", {}, 7),
        ("A", {}, 1),
        ("true", {"variables": "1"}, 2),
        ("true", {"variables": "1100"}, 2**1100),
        ("p cnf 3 1\n1 -2\n\n3 0\n%\n0\n", {}, 7),
        (PAIRS, {}, 2**20),
    ],
    ids=lambda value: str(value)[:12],
)
def test_model_counts(interface, formula, options, models):
    assert interface.count(formula, **options) == models


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        ("A ∧ ¬A", {}, "no models"),
        ("A & (B |", {}, r"column 9[\s\S]*A & \(B \|\n *\^"),
        ("A | B | C", {"ordering": "B, B, A"}, "names B more than once"),
        ("A | B | C", {"ordering": "B, Zed"}, "Zed"),
        (PAIRS, {"ordering": "X1..X20"}, "ordering"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_formulas_that_cannot_be_used(interface, formula, options, cause):
    with pytest.raises(PsddError, match=cause):
        interface.count(formula, **options)


def test_rows_that_break_the_formula_are_counted_and_shown(interface):
    rows, impossible, said = interface.fitted("A | B\nA -> B", saved("A,B\n0,0\n1,1\n0,?\n0,0\n"))
    assert (rows, impossible) == (4, 2)
    assert "A ∨ B is broken by 2 rows: 1, 4." in said


@pytest.mark.parametrize(
    "content", [NAMED["windows"], NAMED["pandas index"], NAMED["xlsx"], HEADERLESS["plain"]], ids=len
)
def test_tables_as_people_save_them(interface, content):
    formula = 'φ(Rain, "wet grass", Größe) = Rain | "wet grass"'
    assert interface.fitted(formula, saved(content))[:2] == (4, 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("sky,Rain\n1,0\n0,1\n1,2\n", "Rain is not true or false: it has the values 0, 1, 2"),
        ("Rian,B\n1,0\n0,1\n", "nearest to Rain is Rian"),
    ],
)
def test_columns_that_cannot_be_used(interface, content, cause):
    with pytest.raises(PsddError, match=cause):
        interface.fitted("Rain", saved(content))


def test_every_form_of_a_table_gives_the_same_circuit(cli):
    def circuit(content):
        cli.run("sample", "--formula", 'Rain | "wet grass" | Größe', "--train", saved(content), "--out", "c")
        return re.sub(b"c column .*\n", b"", Path("c.psdd").read_bytes())

    assert {circuit(content) for content in NAMED.values()} == {circuit(CLEAN)}


@pytest.mark.parametrize("formula", ["A", "A | true"])
def test_a_circuit_of_one_leaf_draws_fits_and_saves(cli, script, formula):
    cli.run("sample", "--formula", formula, "--train", saved("A\n1\n1\n0\n"), "--out", "leaf")
    cli.run("draw", "leaf.psdd", "--out", "leaf.svg")
    assert "A" in Path("leaf.svg").read_text("utf-8")
    assert script.ask("leaf.psdd", "A") == pytest.approx(1 if formula == "A" else 3 / 5)


def test_fitting_and_evidence(cli, script):
    cli.run(
        "sample",
        "--formula",
        "A ∨ B",
        "--train",
        saved("1,0\n1,1\n1,1\n0,1\n"),
        "--pseudocount",
        0,
        "--out",
        "c",
    )
    assert script.ask("c.psdd", "A") == pytest.approx(3 / 4)
    assert script.ask("c.psdd", "B", given="A") == pytest.approx(2 / 3)
    with pytest.raises(PsddError, match="evidence is impossible"):
        script.ask("c.psdd", "B", given="~A & ~B")
    for row in ("1,?", "1,", "1,NA"):
        path = saved(row, "row.csv")
        assert cli.run("score", "c.psdd", "--data", path)["mean_log_likelihood"] == pytest.approx(
            math.log(3 / 4)
        )
        assert psdd.score(psdd.load("c.psdd"), path).mean_log_likelihood == pytest.approx(math.log(3 / 4))


def test_the_most_probable_world(cli):
    rows = [[1, 1]] * 7 + [[1, 0]] * 3 + [[0, 1]] * 28 + [[0, 0]] * 12
    psdd.save(circuit := psdd.sample(variables="A, B", train=rows, pseudocount=0, marginalize=1), "c")
    expected = {"A": 0, "B": 1}, pytest.approx(0.56)
    assert psdd.query(circuit).most_probable()[:2] == expected
    answer = cli.run("query", "c.psdd", "--mpe")
    assert (answer["assignment"], answer["probability"]) == expected


def test_hostile_names_stay_text(cli, app_test):
    path = saved('dose:mg,<5y>,a_b_c,$x$,[x](y),"""q""",=1+1\n1,0,1,0,1,0,1\n0,0,1,1,1,0,0\n')
    assert cli.run("sample", "--train", path, "--marginalize", 1, "--out", "c")["variables"] == HOSTILE
    cli.run("draw", "c.psdd", "--out", "c.svg")
    drawn = "".join(ElementTree.parse("c.svg").getroot().itertext())
    assert all(name in drawn for name in HOSTILE)
    cli.run("query", "c.psdd", "--given", r'"\"q\"" & "=1+1"', "--draw-rows", 3, "--out", "drawn.csv")
    assert Path("drawn.csv").read_text("utf-8").splitlines()[0].endswith(",'=1+1")
    said = App(app_test).fitted("a_b_c", path)[2]
    assert all(name in said for name in HOSTILE)


@pytest.mark.parametrize(
    ("circuit", "data", "mean"),
    [("nltcs", "nltcs", -6.044764), ("jester", "jester", -54.429660), ("nltcs.clt", "nltcs", -6.759045)],
)
def test_published_circuits(shared, cli, circuit, data, mean):
    files = shared / "circuits"
    test = shared / "data" / f"{data}.test.data"
    result = cli.run("score", files / f"{circuit}.psdd", "--vtree", files / f"{data}.vtree", "--data", test)
    assert result["mean_log_likelihood"] == pytest.approx(mean, abs=1e-6)


def test_a_circuit_that_is_cut_short_or_has_another_vtree(cli, script):
    cli.run("sample", "--formula", "A | B & C", "--vtree", "((A, B), C)", "--out", "c")
    cli.run("sample", "--formula", "A | B & C", "--vtree", "(A, (B, C))", "--out", "other")
    saved(Path("c.psdd").read_text("utf-8").rstrip().rpartition(" ")[0], "cut.psdd")
    Path("other.vtree").replace("c.vtree")
    for model in ("cut.psdd", "c.psdd"):
        with pytest.raises(PsddError, match=r"(?i)line \d+"):
            script.ask(model)


def test_elements_that_overlap(script):
    nodes = [
        "T 0 0 1 -0.6931471805599453",
        "L 1 0 1",
        "L 2 2 2",
        "D 3 1 2 0 2 -0.6931471805599453 1 2 -0.6931471805599453",
    ]
    assert script.ask(saved("\n".join(["psdd 4", *nodes]), "c.psdd"), "X1") == pytest.approx(0.75)
