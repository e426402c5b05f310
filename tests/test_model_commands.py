"""Joint tables, reasons, dependences, divergences, products and rules, against sums over a table's counts."""

import numpy as np
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from tests.command_line import Terminal, saved
from tests.sampling.oracle import worlds

EXACT = "--pseudocount", 0, "--marginalize", 0, "--compress", "none"
TABLE = pd.DataFrame(worlds(3).astype(int), columns=["A", "B", "C"])
FIRST, SECOND = np.array([40, 30, 2, 3, 4, 1, 9, 11]), np.array([5, 10, 15, 20, 20, 15, 10, 5])
NETWORK = """network weather {}
variable rain { type discrete [ 2 ] { light, heavy }; }
variable road { type discrete [ 2 ] { dry, wet }; }
probability ( rain ) { table 0.8, 0.2; }
probability ( road | rain ) { (light) 0.75, 0.25; (heavy) 0.0, 1.0; }
"""


@pytest.fixture
def terminal(capsys, tmp_path, monkeypatch):
    """Two saved models on one vtree, which reproduce the counts FIRST and SECOND exactly."""
    monkeypatch.chdir(tmp_path)
    terminal = Terminal(capsys)
    for name, counts, vtree in ("first", FIRST, "random"), ("second", SECOND, "first.psdd"):
        TABLE.assign(count=counts).to_csv(f"{name}.csv", index=False)
        terminal.run(
            "sample", "--train", f"{name}.csv", *EXACT, "--vtree", vtree, "--seed", counts[0], "--out", name
        )
    return terminal


def share(counts, event, given="A >= 0"):
    return counts[TABLE.eval(f"({event}) and ({given})")].sum() / counts[TABLE.eval(given)].sum()


def test_joint(terminal):
    cells = terminal.run("query", "first.psdd", "--joint", "a,B", "--given", "C")["joint"]
    expected = [
        share(FIRST, "A == {A} and B == {B}".format(**cell["assignment"]), "C == 1") for cell in cells
    ]
    assert [cell["probability"] for cell in cells] == pytest.approx(expected)
    assert (len(cells), expected) == (4, sorted(expected, reverse=True))


def test_why(terminal):
    found = terminal.run("query", "first.psdd", "A", "--given", "B & ~C", "--why")
    without = {reason["evidence"]: reason["without"] for reason in found["reasons"]}
    assert without == pytest.approx(
        {"B": share(FIRST, "A == 1", "C == 0"), "¬C": share(FIRST, "A == 1", "B == 1")}
    )


def test_dependences(terminal):
    found = terminal.run("query", "first.psdd", "--telling", "A", "--dependences")
    joint = np.array([[share(FIRST, f"A == {a} and B == {b}") for b in (0, 1)] for a in (0, 1)])
    nats = pytest.approx((joint * np.log(joint / np.outer(joint.sum(1), joint.sum(0)))).sum())
    assert (found["telling"][0]["column"], found["telling"][0]["nats"]) == ("B", nats)
    assert found["dependences"][0] == {"columns": ["A", "B"], "nats": nats}


@pytest.mark.parametrize(("given", "rows"), [("", "A >= 0"), ("A | B", "A + B > 0")])
def test_divergence(terminal, given, rows):
    p, q = (counts[TABLE.eval(rows)] / counts[TABLE.eval(rows)].sum() for counts in (FIRST, SECOND))
    found = terminal.run("query", "first.psdd", "--divergence", "second.psdd", "--given", given)
    assert (found["divergence"], found["divergence_exact"]) == (pytest.approx(p @ np.log(p / q)), True)


def test_divergence_from_a_model_that_rules_out_the_evidence_is_infinite():
    assert psdd.query(psdd.sample("A | B"), given="~A").divergence(psdd.sample("A & B")).nats == np.inf


def test_multiply(terminal):
    terminal.run("multiply", "first.psdd", "second.psdd", "--out", "product")
    found = np.exp(psdd.query(psdd.load("product.psdd")).log_likelihoods(TABLE))
    assert found == pytest.approx(FIRST * SECOND / (FIRST @ SECOND))
    for stem in "first", "second":
        with pytest.raises(PsddError, match=stem):
            terminal.run("multiply", "first.psdd", "second.psdd", "--out", stem)


def test_a_model_learned_on_another_ones_vtree_can_be_multiplied_with_it(terminal):
    terminal.run("learn", "--train", "second.csv", "--vtree", "first.psdd", "--out", "learned")
    first, learned = psdd.load("first.psdd"), psdd.load("learned.psdd")
    product, factor = (
        np.exp(psdd.query(each).log_likelihoods(TABLE)) for each in (psdd.multiply(first, learned), learned)
    )
    assert product == pytest.approx(FIRST * factor / (FIRST @ factor))


def test_a_network_is_a_model_that_can_be_saved(terminal):
    saved(NETWORK, "weather.bif")
    terminal.run("convert", "weather.bif", "--out", "weather")
    for model in "weather.bif", "weather.psdd":
        assert terminal.run("query", model, "rain = heavy", "--given", "road = wet")[
            "probability"
        ] == pytest.approx(0.5)


def test_rules(terminal):
    saved("rain,wet,count\n1,1,40\n0,1,30\n0,0,130\n")
    assert terminal.run("rules", "--data", "rows.csv")["rules"] == [{"formula": "rain -> wet", "rows": 40}]
    assert terminal.run("rules", "--data", "rows.csv", "--formula", "rain -> wet")["rules"] == []
