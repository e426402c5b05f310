from collections import Counter
from dataclasses import replace
from itertools import product
from math import comb
from random import Random

import numpy as np
import pytest
from scipy.stats import chisquare

from psdd_core.circuit.fitting import fit
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.logic.bdd.bdds import FALSE
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling import steps
from psdd_core.sampling.sampler import compile_circuit, sample
from psdd_core.sampling.settings import Settings
from psdd_core.vtrees.typed import SHAPES
from tests.sampling.oracle import random_formula, support_of_psdd, truth, worlds

SLIDES = "(B & C & ((A & D & ~E) | (~A & E))) | (~A & ((~C & D & ~E) | ~B))"
ENROLMENT = "(L | P) & (A -> P) & (K -> A | L)"


def root_steps(run, kind):
    return [step for step in run.steps(run.root) if isinstance(step, kind)]


def bracket(rng, names):
    cut = rng.randint(1, max(1, len(names) - 1))
    return names[0] if len(names) == 1 else f"({bracket(rng, names[:cut])}, {bracket(rng, names[cut:])})"


def random_settings(rng, names):
    order = rng.sample(names, len(names))
    typed = rng.random() < 0.25
    return Settings(
        ordering=() if typed else tuple(order[: rng.randint(0, len(names))]),
        marginalize=rng.choice([0, 1, rng.random()]),
        compress=rng.choice(["random", "random", "none", "all"]),
        vtree=bracket(rng, order) if typed else rng.choice(SHAPES),
        merge=rng.choice([0, 0, 0.5]),
        seed=rng.randrange(1000),
    )


def test_the_slides_example_gives_their_partition(backend):
    run = sample(parse(SLIDES), Settings(ordering=("B", "C", "A"), compress="none"))
    live = root_steps(run, steps.Partitioned)[0].elements
    dropped = [step.branch for step in root_steps(run, steps.Dropped)]
    table = [
        ("B & C & A", "D & ~E"),
        ("B & C & ~A", "E"),
        ("B & ~C & ~A", "D & ~E"),
        ("~B & ~A", "true"),
        ("B & ~C & A", "false"),
        ("~B & A", "false"),
    ]
    expected = [tuple(run.bdds.compile(parse(text).expr) for text in row) for row in table]
    assert [branch[1:] for branch in (*live, *dropped)] == expected
    assert [branch.name for branch in root_steps(run, steps.Compressed)[0].group] == ["111", "100"]
    assert [(step.branch.name, step.variables) for step in root_steps(run, steps.Forgot)] == [
        ("0", (run.formula.variables.index("C"),))
    ]
    assert run.models == 12


@pytest.mark.parametrize(
    ("ordering", "primes", "live"),
    [("ABC", 6, 4), ("BAC", 6, 4), ("ACB", 7, 5), ("CAB", 7, 5), ("CBA", 8, 5)],
)
def test_the_ordering_decides_how_many_primes_there_are(ordering, primes, live):
    run = sample(parse(SLIDES), Settings(ordering=tuple(ordering), compress="none"))
    assert len(run.root.children) == 2 * live
    assert len(root_steps(run, steps.Dropped)) == primes - live


@pytest.mark.parametrize(("ordering", "expected"), [("KL", -150.0126), ("LK", -151.25)])
def test_enrolment_likelihoods(ordering, expected):
    students = {"0010": 6, "0011": 54, "0111": 10, "1000": 5, "1010": 1, "1100": 13, "1110": 8, "1111": 3}
    rows = np.repeat([list(map(int, world)) for world in students], list(students.values()), 0).astype(
        np.int8
    )
    for seed in range(5):
        settings = Settings(ordering=tuple(ordering), marginalize=0, compress="none", seed=seed)
        circuit = fit(sample(parse(ENROLMENT, tuple("LKPA")), settings).circuit, rows, pseudocount=0)
        assert circuit.log_likelihoods(rows).sum() == pytest.approx(expected, abs=1e-4)


def test_every_sample_is_a_psdd_for_exactly_the_formula(backend):
    rng = Random(1)
    for _ in range(150):
        formula, table = random_formula(rng)
        run = sample(formula, random_settings(rng, formula.variables))
        assert (support_of_psdd(run.circuit) == table).all()
        assert run.models == table.sum()


def test_a_tight_budget_is_kept_and_changes_no_model(backend):
    rng = Random(2)
    for _ in range(100):
        formula, table = random_formula(rng, most=10)
        settings = random_settings(rng, formula.variables)
        budget = compile_circuit(formula, settings=settings).size + rng.choice([1, 5, 20, 60])
        run = sample(formula, replace(settings, max_elements=budget))
        assert run.circuit.size <= budget
        assert (support_of_psdd(run.circuit) == table).all()


def test_the_steps_of_every_node_end_in_its_elements():
    rng = Random(3)
    runs = [sample(parse("exactly(3, X1..X12) | X13 & X30"), Settings(max_elements=300))]
    for _ in range(60):
        formula, _ = random_formula(rng)
        runs.append(sample(formula, random_settings(rng, formula.variables)))
    for run in runs:
        for address, node in run.walk():
            assert run.at(address) == node
            replayed = run.steps(node)[-1].elements if node.children else ()
            assert [f for e in replayed for f in e[1:]] == [child.formula for child in node.children]
            elements = run.circuit.elements(run.number(node))
            assert [run.circuit.sub[e] for e in elements] == [run.number(sub) for sub in node.children[1::2]]
    assert any(isinstance(step, steps.Cut) for _, node in runs[0].walk() for step in runs[0].steps(node))


def test_primes_are_exhaustive_with_those_that_are_dropped():
    rng = Random(4)
    for _ in range(40):
        formula, _ = random_formula(rng)
        run = sample(formula, random_settings(rng, formula.variables))
        for end in root_steps(run, steps.Partitioned):
            branches = [*end.elements, *(step.branch for step in root_steps(run, steps.Dropped))]
            assert sum(run.bdds.count(branch.prime) for branch in branches) == 2 ** len(formula.variables)
            assert all(branch.sub != FALSE for branch in end.elements)


def test_the_budget_leaves_small_examples_alone():
    settings = Settings(marginalize=0, compress="none", vtree="right-linear")
    assert sample(parse("true", tuple("ABCDEFGHIJ")), settings).circuit.size == 2**10 - 2
    for seed, name in product(range(8), ["phi1", "phi8", "rankings", "paths"]):
        run = sample(EXAMPLES[name].formula, Settings(seed=seed))
        assert not any(isinstance(step, steps.Cut) for _, node in run.walk() for step in run.steps(node))


def test_both_back_ends_give_the_same_circuit(monkeypatch):
    formula = parse("exactly(2, X1..X20) & (X3 -> X25 | X30) & (X21 xor X22)")
    runs = []
    for backend in "cudd", "python":
        monkeypatch.setenv("PSDD_BDD", backend)
        runs.append([sample(formula, Settings(seed=seed)).circuit for seed in range(3)])
    for ours, theirs in zip(*runs, strict=True):
        assert ours.vtree == theirs.vtree
        assert all(
            np.array_equal(getattr(ours, a), getattr(theirs, a)) for a in ("kind", "first", "prime", "sub")
        )
    assert len({circuit.vtree for circuit in runs[0]}) == 3


@pytest.mark.parametrize("p", [0, 0.3, 0.7, 1])
def test_marginalization_gives_two_minus_p_to_the_n_primes_on_average(p):
    formula = parse("D", tuple("ABCD"))
    settings = [Settings(tuple("ABC"), marginalize=p, compress="none", seed=seed) for seed in range(400)]
    sizes = [len(sample(formula, each).root.children) // 2 for each in settings]
    assert abs(np.mean(sizes) - (2 - p) ** 3) <= 3.5 * np.std(sizes) / 20


def test_compression_draws_k_from_pascals_row_and_then_a_uniform_subset():
    formula = parse("C", tuple("ABC"))
    runs = [sample(formula, Settings(("A", "B"), marginalize=0, seed=seed)) for seed in range(750)]
    subsets = Counter(root_steps(run, steps.Compressed)[0].chosen for run in runs)
    assert len(subsets) == 15
    assert chisquare(list(subsets.values())).pvalue > 0.001
    sizes = Counter(len(run.root.children) // 2 for run in runs)
    ks = range(1, 5)
    assert chisquare([sizes[5 - k] for k in ks], [50 * comb(4, k) for k in ks]).pvalue > 0.001


def test_equal_subs_stay_apart_unless_merged():
    formula, settings = parse("C | D", tuple("ABCD")), Settings(("A", "B"), marginalize=0, compress="none")
    assert len(set(sample(formula, settings).root.children[1::2])) == 4
    merged = sample(formula, replace(settings, merge=1))
    assert len(set(merged.root.children[::2])) == 4
    assert len(set(merged.root.children[1::2])) == 1


def test_relaxation_may_gain_models_and_never_loses_one(backend):
    rng, gained = Random(5), 0
    for _ in range(100):
        formula, table = random_formula(rng)
        k = rng.randint(1, 4)
        run = sample(formula, replace(random_settings(rng, formula.variables), relax=k))
        support = support_of_psdd(run.circuit)
        assert support[table].all()
        assert len(run.root.children) <= 2 * k
        gained += support.sum() - table.sum()
    assert gained > 0


def test_a_full_ordering_is_the_order_of_the_leaves_and_of_every_expansion():
    run = sample(parse(SLIDES), Settings(ordering=tuple("EBDAC")))
    assert [run.formula.variables[x] for x in run.vtree.scope(run.vtree.root)] == list("EBDAC")
    for _, node in run.walk():
        if node.children:
            assert run.steps(node)[0].ordering == run.vtree.scope(run.vtree.children[node.vnode][0])


def test_one_variable_gives_one_leaf():
    for text in "A", "~A", "A | ~A":
        formula = parse(text)
        circuit = sample(formula).circuit
        assert circuit.size == 0
        assert (support_of_psdd(circuit) == truth(formula.expr, ("A",), worlds(1))).all()


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("A & ~A", Settings(), "no models"),
        ("true", Settings(), "at least one variable"),
        (SLIDES, Settings(ordering=("B", "B", "A")), "names B more than once"),
        (SLIDES, Settings(ordering=("B", "Z")), "names Z"),
        ("A | B | C", Settings(vtree="(A, B)"), "lacks C"),
        ("A | B | C", Settings(vtree="(A, B, C)"), "nested pairs"),
        ("A | B | C", Settings(vtree="((A, B), C"), "nested pairs"),
        ("A | B | C", Settings(vtree="((A, B), (C, A))"), "names A more than once"),
        ("A | B | C", Settings(vtree="((A, B), C)", ordering=("C",)), "left side: A, B"),
        ("A | B | C", Settings(vtree="((A, B), C)", ordering=("C", "B", "A")), "left to right"),
    ],
)
def test_mistakes_are_named(text, settings, message):
    with pytest.raises(PsddError, match=message):
        sample(parse(text), settings)


def test_a_refusal_names_a_budget_that_works():
    formula = parse("exactly(3, X1..X20)")
    with pytest.raises(TooLargeError, match="would do") as refusal:
        sample(formula, Settings(max_elements=30))
    enough = int(str(refusal.value).split()[-3])
    assert sample(formula, Settings(max_elements=enough)).circuit.size <= enough
