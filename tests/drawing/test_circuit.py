import html
import re
from collections import Counter

import pytest

from psdd_core.drawing.circuit import circuit_graph, visible_part
from psdd_core.drawing.layout import svg
from psdd_core.drawing.vtree import vtree_graph
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings


def texts(graph):
    return Counter(html.unescape(text).strip() for text in re.findall(r">([^<>]+)</text>", svg(graph)))


@pytest.mark.parametrize(
    ("notation", "gates"), [("boxes", {}), ("gates", {"∨": 1, "∧": 2})], ids=["boxes", "gates"]
)
def test_both_notations_show_every_leaf_and_weight(notation, gates):
    circuit = sample(parse("A -> B"), Settings(ordering=("A",))).circuit
    leaves = {"A": 1, "B": 1, "¬A": 1, "B: 0.5": 1}
    assert texts(circuit_graph(circuit, notation=notation)) == {**leaves, "0.5": 2, **gates}


def test_a_part_is_bounded_and_folds_all_that_it_leaves_out():
    circuit = sample(parse("exactly(5, X1..X40)")).circuit
    part = visible_part(circuit, limit=30, widest=4)
    elements = [element for shown in part.values() for element in shown]
    assert 20 < len(elements) <= 30 and max(map(len, part.values())) <= 4
    children = {*circuit.prime[elements], *circuit.sub[elements]}
    assert {child for child in children if circuit.elements(child)} == set(part) - {circuit.root}
    folds = sum(count for text, count in texts(circuit_graph(circuit, part)).items() if "⊞" in text)
    assert folds == sum(len(shown) < len(circuit.elements(node)) for node, shown in part.items())


def test_a_folded_vtree_accounts_for_every_variable():
    vtree = sample(parse("true", [f"X{i}" for i in range(200)])).vtree
    labels = " ".join(texts(vtree_graph(vtree, limit=10)))
    assert labels.count("X") + sum(map(int, re.findall(r"and (\d+)", labels))) == 200
