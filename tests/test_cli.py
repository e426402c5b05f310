import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.cli import main
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.export import rows_csv
from psdd_core.learners.methods import METHODS
from tests.command_line import saved

ENROLMENT = EXAMPLES["enrolment"]
pytestmark = pytest.mark.usefixtures("students")


@pytest.fixture
def students(cli):
    saved(rows_csv(ENROLMENT.variables, ENROLMENT.data()), "students.csv")
    saved(ENROLMENT.text, "rules.txt")
    settings = ["--ordering", "K,L", "--marginalize", 0, "--compress", "none", "--pseudocount", 0]
    return cli.run(
        "sample", "--formula-file", "rules.txt", "--train", "students.csv", *settings, "--out", "c"
    )


def test_the_published_enrolment_values(cli, students):
    assert (students["variables"], students["models"]) == (["A", "K", "L", "P"], "9")
    assert students["elements"] == psdd.load("c.psdd").size
    scored = cli.run("score", "c.psdd", "--data", "students.csv")
    assert (scored["rows"], scored["impossible_rows"]) == (100, 0)
    assert scored["mean_log_likelihood"] == pytest.approx(-1.500126, abs=1e-6)
    assert min(scored["seconds"], students["seconds"]) > 0
    assert cli.run("query", "c.psdd", "A", "--given", "P")["probability"] == pytest.approx(67 / 82)
    assert cli.run("query", "c.psdd", "-A")["probability"] == pytest.approx(0.33)
    assert cli.run("query", "c.psdd")["marginals"]["P"] == pytest.approx(0.82)
    assert cli.run("query", "c.psdd", "--mpe")["assignment"] == {"L": 0, "K": 0, "P": 1, "A": 1}


@pytest.mark.parametrize("method", METHODS)
def test_a_learned_model_scores_the_same_once_saved(cli, method):
    out = ["--out", "model"] if METHODS[method].keeps_formula else []
    files = ["--train", "students.csv", "--test", "students.csv", "--formula-file", "rules.txt"]
    learned = cli.run("learn", method, *files, "--seconds", 0.3, "--workers", 1, *out)
    assert (learned["variables"], learned["rows"], learned["impossible_rows"]) == (list("AKLP"), 100, 0)
    assert -2.5 < learned["mean_log_likelihood"] < -1.5
    for path in learned["files"][:1] if out else ():
        assert cli.run("score", path, "--data", "students.csv")["mean_log_likelihood"] == pytest.approx(
            learned["mean_log_likelihood"]
        )
        assert cli.run("query", path, "A & ~P")["probability"] == 0
        assert cli.run("draw", path, "--out", "model.dot")["files"] == ["model.dot"]


def test_a_chow_liu_tree_is_saved_as_a_psdd(cli):
    learned = cli.run("learn", "clt", "--train", "students.csv", "--test", "students.csv", "--out", "tree")
    scored = cli.run("score", "tree.psdd", "--data", "students.csv")
    assert scored["mean_log_likelihood"] == pytest.approx(learned["mean_log_likelihood"], abs=1e-12)


def test_the_options_of_single_learners(cli):
    common = ["--train", "students.csv", "--formula-file", "rules.txt", "--workers", 1, "--out", "model"]
    cli.run("learn", "ensemble", "--members", 2, "--weighting", "uniform", *common)
    assert len(set(psdd.load("model.zip").weights)) == 1
    cli.run("learn", "learnpsdd", "--start", "c.psdd", "--seconds", 0.2, *common)
    assert psdd.load("model.psdd").vtree == psdd.load("c.psdd").vtree


@pytest.mark.parametrize(
    ("format", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF"), ("dot", b"digraph")]
)
def test_pictures(cli, format, start):
    cli.run("draw", "c.psdd", "--out", f"new/folder/c.{format}")
    assert Path(f"new/folder/c.{format}").read_bytes().startswith(start)


def test_json_has_no_infinity(cli):
    assert cli.run("score", "c.psdd", "--data", saved("L,K,P,A\n0,0,0,0\n"))["mean_log_likelihood"] is None


def test_filling_in_missing_cells(cli):
    cli.run("query", "c.psdd", "--fill", saved("L,K,P,A\n0,0,?,?\n"), "--out", "filled.csv")
    assert Path("filled.csv").read_text("utf-8") == "L,K,P,A\n0,0,1,1\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sample", "--formula"),
        ("sample --formula A --formula-file rules.txt", "not both"),
        ("sample --formula-file absent.txt", "Cannot read absent.txt"),
        ("sample --formula-file .", "Cannot read"),
        ("sample --variables a\udcff --out c", "not text"),
        ("sample --formula true", "at least one variable"),
        ("sample --formula A --marginalize nan", "between 0 and 1"),
        ("sample --formula A --seed -1", "seed"),
        ("sample --formula A --guided", "training rows"),
        ("sample --formula A --out students.csv/c", "Cannot write"),
        ("sample --formula A&~A --train students.csv", "no models"),
        ("sample --formula ~L&~P --train students.csv", "Every row"),
        ("sample --train students.csv --pseudocount -1", "pseudocount"),
        ("learn magic --train students.csv", "no learner magic"),
        ("learn cnet --train students.csv --out m", "cannot be saved"),
        ("learn cnet --train students.csv --members 3", "ensemble only"),
        ("learn cnet --train students.csv --seconds 0", "time limit"),
        ("learn strudel --train students.csv --out students.csv/m", "Cannot write"),
        ("learn strudel --train students.csv --test rules.txt", "rules.txt"),
        ("score students.csv --data students.csv", "students.csv"),
        ("score c.psdd", "--data"),
        ("query c.psdd Z", "no variable Z"),
        ("query c.psdd --mep", "--mep"),
        ("query c.psdd --draw-rows 5", "--out"),
        ("draw c.psdd --out c.jpg", ".svg"),
        ("smaple", "sample"),
    ],
)
def test_a_mistake_gives_status_2_and_its_cause(cli, command, cause):
    with pytest.raises(PsddError, match=cause):
        cli.run(*command.split())


def test_serving_is_the_default(monkeypatch):
    calls = []
    monkeypatch.setattr("psdd_core.server.serve.serve", lambda *address: calls.append(address))
    assert [main(words) for words in ([], ["--port", "9000"], ["serve", "--host", "localhost"])] == [0, 0, 0]
    assert calls == [(None, None, None), (None, 9000, None), ("localhost", None, None)]


def test_a_real_process_prints_only_json_and_loads_only_what_it_needs(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(psdd.__file__).parents[1]))
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    code = "import sys; from psdd_core.cli import main; main()\n"
    code += "print(*filter(sys.modules.get, sys.modules), file=sys.stderr)"
    words = ["--json", "sample", "--formula", "L ∨ K", "--train", "students.csv"]
    done = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["impossible_rows"] == 60
    assert "is broken by 60 rows" in done.stderr
    assert not {"pandas", "scipy", "streamlit", "plotly", "pygraphviz"} & set(done.stderr.split())


def test_a_notebook_gets_pictures():
    circuit = psdd.load("c.psdd")
    assert "<svg" in circuit._repr_svg_() and "<svg" in circuit.vtree._repr_svg_()
    assert "</script><b>" not in psdd.steps('"</script><b>" | B').html


def test_data_that_was_read_keeps_its_formula_and_its_names():
    data = psdd.read_data("students.csv", Path("rules.txt"))
    assert psdd.query(psdd.sample("L", train=data)).model_count() == 6
    model = psdd.learn("clt", "students.csv")
    assert np.isclose(
        psdd.score(model, data).log_likelihood, psdd.score(model, "students.csv").log_likelihood
    )


def test_guided_and_relaxed_sampling(cli):
    assert (
        cli.run("sample", "--formula-file", "rules.txt", "--train", "students.csv", "--guided")[
            "impossible_rows"
        ]
        == 0
    )
    relaxed = cli.run(
        "sample", "--formula", "(A <-> C) & (B <-> D)", "--ordering", "A,B", "--relax", 1, "--out", "r"
    )
    assert int(relaxed["models_gained"]) == psdd.query(psdd.load("r.psdd")).model_count() - 4 > 0


def test_an_event_may_be_parsed_or_an_assignment():
    circuit = psdd.load("c.psdd")
    assert psdd.query(circuit, {"P": 1}).probability(psdd.parse("A")) == pytest.approx(67 / 82)
    assert psdd.query(circuit).probability({"L": 0, "K": False, "P": 1, "A": True}) == pytest.approx(0.54)
    assert psdd.query(circuit).probability({"P": "no"}) == pytest.approx(0.18)
    for given, cause in ({"P": 2}, "0 or 1"), ({"P": "maybe"}, "no value maybe"), ({"Z": 1}, "no variable Z"):
        with pytest.raises(PsddError, match=cause):
            psdd.query(circuit, given).marginals()


def test_numpy_arrays_are_not_misread():
    masked = np.ma.masked_array([[1, 0], [0, 1]], [[0, 1], [0, 0]])
    assert psdd.read_data(masked).rows.tolist() == [[1, -1], [0, 1]]
    signs = psdd.read_data(np.array([[1, -1], [-1, 1]] * 5, np.int8))
    assert (signs.columns[0].values, signs.missing_cells) == (("-1", "1"), 0)
    only_ones = psdd.read_data([[1, None], [None, 1]] * 5)
    assert psdd.score(psdd.sample(variables=np.int64(2)), only_ones).impossible_rows == 0


def test_a_mixture_is_refused_where_one_circuit_is_needed():
    mixture = psdd.learn("ensemble", "students.csv", members=2)
    with pytest.raises(PsddError, match="single circuit"):
        psdd.fit(mixture, "students.csv")
    with pytest.raises(PsddError, match="single circuit"):
        psdd.learn("learnpsdd", "students.csv", start=mixture)


def test_one_hot_columns_answer_in_their_variables_and_others_in_values(cli):
    Path("w.csv").write_text("sky,wind\n" + "rain,east\n" * 9 + "sun,west\nfog,north\n")
    cli.run("sample", "--train", "w.csv", "--one-hot", "sky", "--pseudocount", 0, "--out", "w")
    world = {"sky_fog": 0, "sky_rain": 1, "sky_sun": 0, "wind": "east"}
    assert cli.run("query", "w.psdd", "--mpe")["assignment"] == world
    cli.run("query", "w.psdd", "--given", "sky_rain & wind = east", "--draw-rows", 1, "--out", "d.csv")
    assert Path("d.csv").read_text().split() == [",".join(world), "0,1,0,east"]
    assert cli.run("score", "w.psdd", "--data", "d.csv")["impossible_rows"] == 0
