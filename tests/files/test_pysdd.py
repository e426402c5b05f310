"""The SDD library reads our vtrees, and counts the same models."""

import pytest

from psdd_core.circuit.circuit import BERNOULLI, POSITIVE
from psdd_core.files.models import save_model
from psdd_core.files.vtree import file_ids, read_vtree
from psdd_core.logic.syntax.parser import parse
from psdd_core.queries.basic import model_count
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from tests.circuit.brute import random_rows

sdd = pytest.importorskip("pysdd.sdd")


@pytest.mark.parametrize("seed", range(10))
def test_pysdd_reads_our_vtree_and_confirms_the_count(seed, tmp_path):
    signs = random_rows(seed, 12, 3)
    clauses = [
        [(2 * int(s) - 1) * (1 + (i * (k + 1) + 5 * k) % 16) for k, s in enumerate(row)]
        for i, row in enumerate(signs)
    ]
    text = "\n".join(" | ".join(f"X{x}" if x > 0 else f"~X{-x}" for x in clause) for clause in clauses)
    circuit = sample(
        parse(text, [f"X{x}" for x in range(1, 17)]), Settings(seed=seed, max_elements=500)
    ).circuit
    vtree = sdd.Vtree.from_file(bytes(save_model(circuit, tmp_path / "ours")[1]))
    assert vtree.position() == file_ids(circuit.vtree)[-1]
    vtree.save(bytes(tmp_path / "theirs.vtree"))
    assert read_vtree((tmp_path / "theirs.vtree").read_text()) == circuit.vtree

    manager = sdd.SddManager.from_vtree(vtree)
    formula = manager.true()
    for a, b, c in clauses:
        formula &= manager.literal(a) | manager.literal(b) | manager.literal(c)
    nodes = [
        manager.true() if kind == BERNOULLI else manager.literal(int(x + 1 if kind == POSITIVE else -x - 1))
        for x, kind in zip(circuit.vnode, circuit.kind, strict=False)
    ]
    for node in range(len(nodes), circuit.root + 1):
        nodes.append(manager.false())
        for element in circuit.elements(node):
            nodes[node] |= nodes[circuit.prime[element]] & nodes[circuit.sub[element]]
    assert nodes[-1] == formula
    assert formula.global_model_count() == model_count(circuit)
