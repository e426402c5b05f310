"""A file of a format that is not read, or not read here, is named as such."""

import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from psdd_core.files.formula import formula_text
from psdd_core.files.models import read_model, zipped
from tests.command_line import saved

FOREIGN = [
    ("asia.bif", '<?xml version="1.0"?>\n<BIF VERSION="0.3">\n</BIF>\n', "XMLBIF"),
    ("grid.uai", "MARKOV\n2\n2 2\n1\n2 0 1\n\n4\n 0.1 0.2 0.3 0.4\n", "UAI"),
    ("renamed.txt", "BAYES\n1\n2\n1\n1 0\n2\n0.5 0.5\n", "UAI"),
    ("m.jpc", "c comment\njpc 3\nL 0 0 1\nL 1 0 -1\nS 2 0 2 0 -0.7 1 -0.7\n", "JPC"),
    ("soft.wcnf", "p wcnf 2 2 9\n9 1 2 0\n3 -1 0\n", "WCNF"),
    ("soft.cnf", "h 1 2 0\n3 -1 0\n", "WCNF"),
    ("game.cnf", "p cnf 2 1\na 1 0\ne 2 0\n1 2 0\n", "QDIMACS"),
    ("f.nnf", "nnf 3 2 2\nL 1\nL 2\nA 2 0 1\n", "NNF"),
    ("alarm.net", "net\n{\n}\n", "Hugin"),
]


@pytest.mark.parametrize(("name", "content", "format"), FOREIGN)
def test_as_a_formula_a_model_or_a_vtree(name, content, format, cli):
    path, files = saved(content, name), {name: content.encode()}
    uses = [
        lambda: cli.run("sample", "--formula-file", path),
        lambda: cli.run("sample", "--formula", "A", "--vtree", path),
        lambda: cli.run("query", path),
        lambda: formula_text(files),
        lambda: read_model(files),
    ]
    for use in uses:
        with pytest.raises(PsddError, match=f"{name} is .*{format}.*not read"):
            use()


def test_our_own_formats_in_the_wrong_place(cli):
    circuit, _ = psdd.save(psdd.sample("A | B"), "m")
    with pytest.raises(PsddError, match="is a PSDD, which is not read as a formula"):
        psdd.parse(circuit)
    with pytest.raises(PsddError, match="is a formula as an SDD, which is not read as a model"):
        psdd.load(saved("sdd 1\nL 0 0 1\n", "f.sdd"))


def test_a_formula_is_read_whatever_its_file_is_called(cli):
    assert psdd.parse(saved("A | B", "rules.net")).variables == ("A", "B")


RAIN = """network rain {}
variable rain { type discrete [ 2 ] { yes, no }; }
probability ( rain ) { table 0.2, 0.8; }
"""


@pytest.mark.parametrize("name", ["rain.bif", "RAIN.BIF", "rain.txt"])
def test_a_network_opens_wherever_a_model_does(name, cli):
    files = {name: RAIN.encode()}
    for model in psdd.load(saved(RAIN, name)), read_model(files), read_model({"n.zip": zipped(files)}):
        assert psdd.query(model).probability("rain = yes") == pytest.approx(0.2)
    with pytest.raises(PsddError, match="is a Bayesian network in BIF, which is not read as a formula"):
        formula_text(files)


def test_a_network_and_a_circuit_may_share_a_stem(cli):
    saved(RAIN, "rain.bif")
    assert [path.name for path in psdd.save(psdd.sample("A | B"), "rain.bif")] == ["rain.psdd", "rain.vtree"]
    assert psdd.query(psdd.load("rain.bif")).probability("rain = yes") == pytest.approx(0.2)
