"""Pictures, the map and a world's way, against every world enumerated."""

from random import Random

import numpy as np
import pytest

from psdd_core.circuit.paths import world_path
from psdd_core.drawing.chances import formula_chances, node_chances
from psdd_core.drawing.circuit_map import circuit_map
from psdd_core.drawing.listing import in_brief
from psdd_core.logic.bdd.bdds import Bdds
from psdd_core.logic.columns.column import modelled
from psdd_core.logic.syntax.parser import parse
from psdd_core.walkthroughs.location import Location
from tests.circuit.brute import chain, random_circuit, worlds
from tests.sampling import oracle

seeds = pytest.mark.parametrize("seed", range(25))


def values(circuit, table):
    """Each node's probability for each world, from the definition."""
    found = []
    for node, vnode in enumerate(circuit.vnode):
        terms = [
            np.exp(circuit.log_weight[e]) * found[circuit.prime[e]] * found[circuit.sub[e]]
            for e in circuit.elements(node)
        ]
        found.append(sum(terms) if terms else np.exp(circuit.leaf_log_weight[node, table[:, vnode]]))
    return found


def passed(circuit, found, world, node):
    """The nodes that a possible world passes, in a deterministic circuit."""
    for e in circuit.elements(node):
        sides = circuit.prime[e], circuit.sub[e]
        if all(found[side][world] for side in sides):
            return {node}.union(*(passed(circuit, found, world, side) for side in sides))
    return {node}


@seeds
def test_a_nodes_picture_holds_its_own_marginals_and_only_the_forced_is_certain(seed):
    circuit = random_circuit(seed, overlap=seed % 2, zeros=seed % 3 == 0)
    table, nodes = worlds(len(circuit.variables)), range(len(circuit.vnode))
    for node, chances, value in zip(nodes, node_chances(circuit, nodes), values(circuit, table), strict=True):
        scope = sorted(circuit.vtree.scope(circuit.vnode[node]))
        assert list(chances) == [circuit.variables[x] for x in scope]
        for x, chance in zip(scope, chances.values(), strict=True):
            assert chance == pytest.approx(value @ table[:, x] / value.sum(), abs=1e-9)
            assert (chance in (0, 1)) == (len(set(table[value > 0, x])) == 1)


@seeds
def test_a_formulas_picture_counts_its_models(seed):
    rng = Random(seed)
    formula, holds = oracle.random_formula(rng)
    width = len(formula.variables)
    bdds = Bdds(formula.variables, rng.sample(range(width), width))
    chances = formula_chances(bdds, bdds.compile(formula.expr), range(width))
    assert list(chances.values()) == pytest.approx(oracle.worlds(width)[holds].mean(0), abs=1e-12)


def test_one_model_in_very_many_is_not_drawn_as_forced():
    formula = parse("A | exactly(0, X1..X80)")
    bdds = Bdds(formula.variables)
    chances = formula_chances(bdds, bdds.compile(formula.expr), [0])
    [figure] = in_brief(modelled(formula.variables), [chances], 4)
    assert "&gt;99%" in figure.body and "bold" not in figure.body


@seeds
def test_the_map_cuts_each_bar_by_the_worlds_that_pass(seed):
    circuit = random_circuit(seed)
    found = values(circuit, worlds(len(circuit.variables)))
    shares = np.zeros(len(circuit.vnode))
    for world in np.flatnonzero(found[-1]):
        shares[list(passed(circuit, found, world, circuit.root))] += found[-1][world]
    layout = circuit_map(circuit)
    assert sorted(layout.nodes) == list(range(len(shares))) and sum(layout.sizes) == circuit.size
    assert layout.shares == pytest.approx(shares[layout.nodes], rel=1e-3)
    for vnode, (first, stop) in enumerate(zip(layout.first, layout.first[1:], strict=False)):
        assert set(circuit.vnode[layout.nodes[first:stop]]) == {vnode}
        assert [*layout.starts[first:stop], 1] == pytest.approx([0, *layout.ends[first:stop]], abs=1e-4)

    kept = int(shares.argmin())
    coarse = circuit_map(circuit, [kept], most=3)
    assert coarse.nodes.index(kept) not in coarse.merged
    assert len(coarse.nodes) + sum(count - 1 for count in coarse.merged.values()) == len(shares)
    assert np.add.reduceat(coarse.shares, coarse.first[:-1]) == pytest.approx(1, rel=1e-3)


@seeds
def test_a_worlds_factors_multiply_to_its_probability(seed):
    circuit = random_circuit(seed, zeros=seed % 2)
    table = worlds(len(circuit.variables))
    for world, probability in zip(table, values(circuit, table)[-1], strict=True):
        turns = world_path(circuit, world)
        product = np.exp(sum(turn.log_factor for turn in turns)) if turns else 0
        assert product == pytest.approx(probability)
        assert sorted(circuit.vnode[[turn.node for turn in turns]]) in (
            [],
            list(range(circuit.vtree.root + 1)),
        )


@seeds
def test_a_click_on_the_map_leads_to_that_node_or_to_a_page_with_that_leaf(seed):
    circuit = random_circuit(seed, variables=5)
    for node in range(len(circuit.vnode)):
        top, location = Location.of(circuit, node).find(circuit)
        page = list(circuit.elements(top)[location.skip :][:6])
        assert top == node if circuit.elements(node) else node in {*circuit.prime[page], *circuit.sub[page]}


def test_a_deep_vtree_is_mapped_from_left_to_right():
    layout = circuit_map(chain(1_000))
    assert layout.upright and layout.rows == 1
    assert sorted(bar.start for bar in layout.bars) == list(range(1_999))
