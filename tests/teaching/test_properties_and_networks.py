"""The circuits behind the lessons on properties and networks, checked by enumeration."""

from functools import reduce
from itertools import product

import numpy as np
import pytest

from psdd_core.circuit.checks import check
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.examples.networks import ASIA, GARDEN
from psdd_core.logic.syntax.parser import parse
from psdd_core.networks.conversion import to_circuit
from psdd_core.networks.table_circuits import table_circuits
from psdd_core.queries.basic import marginals, probability
from psdd_core.queries.multiplication import multiply
from psdd_core.walkthroughs.properties import elements_with, pass_against_listing, properties
from tests.sampling.oracle import worlds


@pytest.mark.parametrize("network", [GARDEN, ASIA], ids=["garden", "asia"])
def test_the_product_of_the_tables_circuits_is_the_network(network):
    names, every = [each.name for each in network.variables], worlds(len(network.variables)).astype(np.int8)
    expected = np.ones(len(every))
    for each in network.variables:
        expected *= each.table[tuple(every[:, names.index(name)] for name in (*each.parents, each.name))]
    circuits = table_circuits(network)
    assert all(all(check(circuit).values()) for circuit in circuits)
    assert np.exp(reduce(multiply, circuits).log_likelihoods(every)) == pytest.approx(expected)


def test_asia_has_its_known_probabilities_and_its_rows_follow_them():
    circuit = to_circuit(ASIA)
    chances = dict(zip(circuit.variables, marginals(circuit), strict=True))
    assert (chances["XRay"], chances["Dyspnoea"]) == pytest.approx((0.1103, 0.4360), abs=1e-4)
    tuberculosis = probability(circuit, parse("Tuberculosis").expr, parse("Asia & XRay").expr)
    assert tuberculosis == pytest.approx(0.337716, abs=1e-6)
    shares = EXAMPLES["asia"].data(50_000).mean(axis=0)
    assert shares == pytest.approx([chances[name] for name in EXAMPLES["asia"].formula.variables], abs=0.007)


@pytest.mark.parametrize(
    ("prime", "sub"), list(product(["¬Rain", "Rain: 0.5"], ["Wet: 0.2", "nothing", "Wet: 0.2 × Rain: 0.2"]))
)
@pytest.mark.parametrize("event", ["Wet", "~Rain", "Rain & ~Wet", "true"])
def test_a_pass_is_right_whenever_the_circuit_has_the_properties_that_it_needs(prime, sub, event):
    has = properties(elements := elements_with(prime, sub))
    _, total, likeliest = pass_against_listing(elements, parse(event).expr).frames
    if has["Smooth"] and has["Decomposable"]:
        assert "✓" in total.text
    if has["Deterministic"] and has["Decomposable"]:
        assert "✓" in likeliest.text


def test_what_is_not_a_leaf_or_takes_several_passes_is_refused():
    with pytest.raises(PsddError, match="not a leaf"):
        elements_with("Snow", "nothing")
    with pytest.raises(PsddError, match="only gives values"):
        pass_against_listing(elements_with("¬Rain", "nothing"), parse("Rain | Wet").expr)
