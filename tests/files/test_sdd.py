"""Formulas and vtrees that the SDD package wrote."""

from random import Random

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from psdd_core.files import sdd as reader
from psdd_core.files.formula import formula_from_text, formula_text
from psdd_core.files.vtree import read_vtree
from psdd_core.logic.bdd.compilation import count_models
from tests.command_line import saved
from tests.sampling.oracle import support_of_psdd, worlds

VTREE = "vtree 5\nL 0 3\nL 2 1\nL 4 2\nI 3 2 4\nI 1 0 3\n"
SDD = "sdd 5\nL 1 0 3\nL 2 0 -3\nL 3 2 1\nT 4\nD 0 1 2 1 3 2 4\n"
"""X3 → X1, with X2 free."""


def random_sdd(seed, folder):
    """Its file, and its truth table by brute force, which PySDD's count confirms."""
    pysdd, rng = pytest.importorskip("pysdd.sdd"), Random(seed)
    n = rng.randint(1, 11)
    shape = rng.choice(["balanced", "left", "right", "vertical"])
    manager = pysdd.SddManager.from_vtree(pysdd.Vtree(n, rng.sample(range(1, n + 1), n), shape))
    root, table, truth = manager.true(), worlds(n), np.ones(2**n, bool)
    for _ in range(rng.randint(0, 2 * n)):
        clause, holds = manager.false(), np.zeros(2**n, bool)
        for x in rng.sample(range(n), min(n, 4)):
            value = rng.random() < 0.5
            clause, holds = (
                clause | manager.literal(x + 1 if value else -x - 1),
                holds | (table[:, x] == value),
            )
        root, truth = root & clause, truth & holds
    assert root.global_model_count() == truth.sum()
    manager.save(bytes(path := folder / "f.sdd"), root)
    manager.vtree().save(bytes(path.with_suffix(".vtree")))
    return path, truth


@pytest.mark.parametrize("seed", range(20))
def test_an_sdd_means_what_it_does_to_pysdd(seed, backend, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MODEST", 50_000 * (seed % 2))  # both orders
    path, truth = random_sdd(seed, tmp_path)
    assert count_models(psdd.parse(path)) == truth.sum()
    if truth.any():
        own = psdd.sample(path, vtree=(vtree := path.with_suffix(".vtree")))
        assert own.vtree.children == read_vtree(vtree.read_text()).children
        assert np.array_equal(support_of_psdd(own), truth)
        assert np.array_equal(support_of_psdd(psdd.sample(path, seed=seed)), truth)


def test_the_app_opens_both_files_in_either_order():
    for names in ("f.sdd", "f.vtree"), ("f.vtree", "f.sdd"):
        text, _ = formula_text({name: (SDD if name == "f.sdd" else VTREE).encode() for name in names})
        assert count_models(formula_from_text(text, ["X1", "X2", "X3"])) == 6


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"f.sdd": SDD}, "needs its vtree.*f.vtree"),
        ({"f.vtree": VTREE}, "Expected one formula file"),
        ({"f.sdd": SDD[:-17], "f.vtree": VTREE}, "promises 5 nodes, but has 4"),
        ({"f.sdd": SDD[:-3], "f.vtree": VTREE}, "line 6: expected “D id"),
        ({"f.sdd": SDD, "f.vtree": "vtree 1\nL 0 1"}, "line 2: 3 is no literal"),
        ({"f.sdd": SDD, "f.vtree": VTREE[:-8]}, "f.vtree, line 5: the nodes do not join"),
    ],
)
def test_a_bad_pair_names_the_cause(files, cause):
    with pytest.raises(PsddError, match=cause):
        formula_text({name: text.encode() for name, text in files.items()})


@pytest.mark.parametrize(
    ("name", "models"),
    [("permutation-4", 24), ("grid", 14_248), ("imclef07a_others", 3_554_967_549_819_604_172_801)],
)
def test_published_sdds(name, models, shared, cli):
    assert cli.run("sample", "--formula-file", shared / "sdd" / f"{name}.sdd")["models"] == str(models)


def test_a_vtree_is_given_as_a_file_or_as_a_circuits_own(cli):
    first = psdd.sample('"a b" -> random | C & D', seed=3)
    circuit, file = psdd.save(first, "m")
    for vtree in (first, first.vtree, file, str(file)):
        again = psdd.sample('"a b" | random', variables="D, C", vtree=vtree)
        assert [again.variables[x] for x in again.vtree.scope(again.vtree.root)] == [
            first.variables[x] for x in first.vtree.scope(first.vtree.root)
        ]
        assert sorted(again.vtree.heights) == sorted(first.vtree.heights)
    assert psdd.load(circuit, first.vtree).size == first.size
    assert psdd.steps('"a b" | random | C | D', vtree=first.vtree).html


def test_a_vtree_without_names_takes_the_variables_in_order(cli):
    cli.run("sample", "--formula", "A | B | C", "--vtree", saved(VTREE, "v.vtree"), "--out", "m")
    assert psdd.load("m.psdd").vtree.scope(4) == (2, 0, 1)
    with pytest.raises(PsddError, match="has 3 variables, but the formula 2"):
        cli.run("sample", "--formula", "A | B", "--vtree", "v.vtree")
    with pytest.raises(PsddError, match=r"Cannot read absent\.vtree"):
        cli.run("sample", "--formula", "A | B", "--vtree", "absent.vtree")
