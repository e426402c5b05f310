"""Bayesian networks as PSDDs, against the products of their tables and against pyAgrum's answers."""

import itertools
import math

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.circuit.checks import check
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.files.bif import read_bif
from psdd_core.networks.conversion import to_circuit
from psdd_core.networks.network import Network, NetworkVariable

RAIN = """network rain { }
variable rain { type discrete [ 2 ] { yes, no }; }
variable grass { type discrete [ 3 ] { dry, damp, wet }; }
probability ( rain ) { table 0.2, 0.8; }
probability ( grass | rain ) {
  (yes) 0.0, 0.3, 0.7;
  (no) 0.6, 0.3, 0.1;
}
"""


def opened(text):
    return to_circuit(read_bif(text, "rain.bif"))


def random_network(rng):
    variables = []
    for i in range(rng.integers(1, 6)):
        values = ("yes", "no") if rng.random() < 0.3 else tuple("abcde"[: rng.integers(1, 6)])
        parents = [variables[j] for j in rng.permutation(i)[: rng.integers(3)]]
        table = rng.random([*(len(parent.values) for parent in parents), len(values)])
        table *= (table > 0.3) | (table == table.max(axis=-1, keepdims=True))
        names = tuple(parent.name for parent in parents)
        variables.append(NetworkVariable(f"V{i}", values, names, table / table.sum(axis=-1, keepdims=True)))
    return Network(tuple(variables[i] for i in rng.permutation(len(variables))))


@pytest.mark.parametrize("seed", range(30))
def test_each_world_has_the_product_of_its_entries(seed):
    network = random_network(np.random.default_rng(seed))
    circuit, rows, expected = to_circuit(network), [], []
    for world in itertools.product(*(range(len(each.values)) for each in network.variables)):
        at = dict(zip((each.name for each in network.variables), world, strict=True))
        expected.append(
            math.prod(v.table[tuple(at[n] for n in (*v.parents, v.name))] for v in network.variables)
        )
        true = {f"{each.name}_{each.values[at[each.name]]}" for each in network.variables}
        rows.append([name in true for name in circuit.variables])
    assert np.exp(circuit.log_likelihoods(np.array(rows, np.int8))) == pytest.approx(expected)
    assert psdd.query(circuit).model_count() == np.count_nonzero(expected)
    assert all(check(circuit).values())


@pytest.mark.parametrize(
    ("name", "event", "given", "expected"),
    [
        ("asia", "tub = yes", "asia = yes & xray = yes", 0.337716),
        ("child", "Disease = Lung", 'LowerBodyO2 = "<5" & XrayReport = "Asy/Patchy"', 0.122940),
        ("alarm", "HYPOVOLEMIA = TRUE", "BP = LOW & CVP = HIGH", 0.837227),
        ("insurance", "Accident = Severe", "Age = Adolescent & MakeModel = SportsCar", 0.149965),
    ],
)
def test_published_networks_answer_as_pyagrum_does(shared, tmp_path, name, event, given, expected):
    circuit = opened((shared / "networks" / f"{name}.bif").read_text())
    for model in circuit, psdd.load(psdd.save(circuit, tmp_path / name)[0]):
        assert psdd.query(model, given).probability(event) == pytest.approx(expected, abs=1e-6)
    drawn = psdd.query(circuit).draw_table(300).save(tmp_path / "drawn.csv") or tmp_path / "drawn.csv"
    assert (psdd.read_data(drawn, like=circuit).rows == psdd.query(circuit).draw_rows(300)).all()


@pytest.mark.parametrize(
    "changes",
    [
        {"(yes) 0.0, 0.3, 0.7;\n  (no) 0.6, 0.3, 0.1;": "table 0 .6 .3 .3 .7 1e-1;"},
        {"(no) 0.6": "default 0.6"},
        {"( grass | rain )": '( "grass" "rain" )', "{ yes, no };": '{"yes" "no"}; property "at = (1; 2)" ;'},
        {"\n": " // a comment\n", "0.8;": "0.8/* another\n*/;", "network rain": 'network "Rain, grass"'},
    ],
)
def test_other_spellings_read_alike(changes):
    text = RAIN
    for old, new in changes.items():
        text = text.replace(old, new)
    assert psdd.query(opened(text), "grass = wet").probability("rain = yes") == pytest.approx(0.14 / 0.22)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.6, 0.3, 0.1", "0.6, 0.3, 0.3", "grass given rain = no add up to 1.2"),
        ("  (no) 0.6, 0.3, 0.1;\n", "", "grass given rain = no are missing"),
        ("(no)", "(yes)", "line 7: the probabilities of grass given rain = yes are given twice"),
        ("(no)", "(maybe)", "one value of each parent"),
        ("0.2, 0.8", "0.2", "line 4: expected 2 numbers, but found 1"),
        ("0.2, 0.8", "-0.2, 1.2", "no probability"),
        ("0.2, 0.8", "nan, 1", "no probability"),
        ("| rain", "| snow", "no variable snow"),
        ("[ 3 ]", "[ 4 ]", "grass needs 4 different values"),
        ("discrete [ 2 ]", "continuous [ 2 ]", "Only discrete"),
        ("0.1;\n}", "0.1;", "cut short"),
        ("probability ( rain ) { table 0.2, 0.8; }", "", "no probabilities for rain"),
        ("( rain ) { table", "( rain | grass ) { default", "cycle, but this one has .* → .* → "),
    ],
)
def test_a_malformed_network_names_the_cause(old, new, message):
    with pytest.raises(PsddError, match=message):
        opened(RAIN.replace(old, new))


def coins(parents_of):
    return Network(
        tuple(
            NetworkVariable(str(name), ("a", "b"), tuple(map(str, own)), np.full((2,) * (len(own) + 1), 0.5))
            for name, own in parents_of.items()
        )
    )


def test_a_wide_network_is_refused_and_a_long_one_is_not():
    cells = itertools.product(range(30), repeat=2)
    with pytest.raises(TooLargeError, match="too wide"):
        to_circuit(coins({(i, j): [p for p in [(i - 1, j), (i, j - 1)] if min(p) >= 0] for i, j in cells}))
    assert psdd.query(to_circuit(coins({i: [i - 1][:i] for i in range(1200)}))).model_count() == 2**1200
