"""LearnPSDD and Strudel, from a task to a circuit."""

from itertools import count

import numpy as np
import pytest

from psdd_core.circuit.checks import check
from psdd_core.circuit.fitting import fit
from psdd_core.errors import PsddError
from psdd_core.learners import chow_liu, learnpsdd, strudel, task
from psdd_core.learners.growth import data
from psdd_core.learners.growth.data import GrowthRows
from psdd_core.learners.growth.draft import members
from psdd_core.learners.growth.loop import grow
from psdd_core.learners.growth.operations import Clone, Split
from psdd_core.learners.task import Task
from psdd_core.logic.syntax.parser import parse
from psdd_core.rows import MISSING
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from tests.learners.growth.cases import random_case
from tests.sampling.oracle import support_of_psdd, worlds

both = pytest.mark.parametrize("learn", [learnpsdd.learn, strudel.learn], ids=["learnpsdd", "strudel"])
ANYTHING = parse("true", "ABCDEF")


def parity_rows(count, seed=0):
    """C is A xor B and F is D xor E, which no tree can see."""
    rng = np.random.default_rng(seed)
    a, b, d, e = rng.random((4, count)) < 0.3
    return np.stack([a, b, a ^ b, d, e, d ^ e], 1).astype(np.int8)


def probabilities(circuit):
    return np.exp(circuit.log_likelihoods(worlds(len(circuit.variables))))


@both
@pytest.mark.parametrize("seed", range(24))
def test_the_formula_is_kept_whatever_the_rows(learn, seed):
    formula, table, rows = random_case(seed, count=(1, 10, 300)[seed % 3])
    rng = np.random.default_rng(seed)
    rows = np.concatenate([rows, rng.integers(0, 2, (seed % 4, rows.shape[1]), dtype=np.int8)])
    rows[rng.random(rows.shape) < 0.3 * (seed % 2)] = MISSING
    circuit = learn(Task(formula, rows, seed=seed))
    assert np.array_equal(probabilities(circuit) > 0, table)
    assert probabilities(circuit).sum() == pytest.approx(1)
    assert check(circuit)["deterministic"]


@both
@pytest.mark.parametrize("missing", [0, 0.2])
def test_it_learns_what_a_tree_cannot(learn, missing):
    rows, test = parity_rows(2000), parity_rows(2000, seed=1)
    rows[np.random.default_rng(2).random(rows.shape) < missing] = MISSING
    entropy = -4 * (0.3 * np.log(0.3) + 0.7 * np.log(0.7))
    assert chow_liu.learn(Task(ANYTHING, rows)).log_likelihoods(test).mean() < -entropy - 0.5
    assert learn(Task(ANYTHING, rows)).log_likelihoods(test).mean() == pytest.approx(-entropy, abs=0.1)


@both
def test_rows_that_break_the_formula_change_nothing(learn):
    formula, rows = parse("C <-> (A xor B)", "ABCDEF"), parity_rows(200)
    broken = np.ones((30, 6), np.int8)
    clean, dirty = learn(Task(formula, rows)), learn(Task(formula, np.concatenate([broken, rows]), broken))
    assert probabilities(dirty) == pytest.approx(probabilities(clean))


@both
@pytest.mark.parametrize(
    ("text", "row", "cause"),
    [
        ("A & B", [1, 0], "Every training row breaks"),
        ("(A | B) & (A | ~B)", [0, MISSING], "Every training row breaks"),
        ("A & ~A & B", [1, 1], "no models"),
    ],
)
def test_nothing_to_learn_from_is_said(learn, text, row, cause):
    with pytest.raises(PsddError, match=cause):
        learn(Task(parse(text), np.array([row] * 3, np.int8)))


@both
def test_one_column_and_constant_columns_are_fitted_on_every_row(learn):
    column = np.array([[1]] * 7 + [[0]] * 3 + [[MISSING]], np.int8)
    assert probabilities(learn(Task(parse("true", "A"), column)))[1] == pytest.approx(8 / 12)
    assert probabilities(learn(Task(ANYTHING, np.ones((10, 6), np.int8))))[-1] == pytest.approx(
        (11 / 12) ** 6
    )


@both
def test_a_sample_of_many_rows_picks_the_structure_and_all_set_the_weights(learn, monkeypatch):
    monkeypatch.setattr(data, "MAX_TRAIN", 100)
    circuit = learn(Task(ANYTHING, rows := parity_rows(1000)))
    assert circuit.log_parameters == pytest.approx(fit(circuit, rows).log_parameters)


@both
def test_it_stops_at_the_time_limit_with_a_fitted_circuit(learn, monkeypatch):
    ticks, heard = count(), []
    rows = random_case(5, 3000, most=12)[2]
    formula = parse("true", [f"X{i}" for i in range(rows.shape[1])])
    unhurried = learn(Task(formula, rows))
    monkeypatch.setattr(task.time, "perf_counter", lambda: next(ticks))
    hurried = learn(Task(formula, rows, seconds=30, progress=lambda done, _: heard.append(done)))
    assert next(ticks) <= 32
    assert hurried.size < unhurried.size
    assert hurried.log_parameters == pytest.approx(fit(hurried, rows).log_parameters)
    assert heard == sorted(heard) and 0 < heard[-1] <= 1


@pytest.mark.parametrize("seed", range(8))
def test_learnpsdd_grows_a_sampled_circuit_and_keeps_primes_exclusive(seed):
    formula, table, rows = random_case(seed)
    start = sample(formula, Settings(seed=seed)).circuit
    circuit = learnpsdd.learn(Task(formula, rows), start)
    assert circuit.vtree == start.vtree
    assert np.array_equal(support_of_psdd(circuit), table)


def test_learnpsdd_refuses_a_start_for_another_formula():
    with pytest.raises(PsddError, match="equivalent to the formula"):
        learnpsdd.learn(Task(ANYTHING, parity_rows(20)), sample(parse("A | B", "ABCDEF")).circuit)
    with pytest.raises(PsddError, match="the data's variables"):
        learnpsdd.learn(Task(ANYTHING, parity_rows(20)), sample(parse("A | B")).circuit)


def test_learnpsdd_takes_the_best_score_of_all_on_a_small_circuit():
    search = learnpsdd.ScoreSearch(GrowthRows(Task(ANYTHING, parity_rows(500))))
    draft, taken = search.draft, []

    def choose(ranking):
        scores = [0]
        for element in (e for elements in draft.nodes().values() for e in elements if e.children):
            prime, _ = element.children
            scores += [Split(draft, element, x, search.depth).score() for x in members(prime.free).tolist()]
            scores += [Clone(draft, child, [element], search.depth).score() for child in element.children]
        taken.append(ranking[0][0] if ranking else 0)
        assert taken[-1] == pytest.approx(max(scores))
        return ranking[0][1] if ranking else None

    grow(search, choose)
    assert len(taken) > 4


def test_strudel_splits_the_busiest_element_on_the_most_telling_variable():
    rows = parity_rows(500)
    search = strudel.FlowSearch(GrowthRows(Task(ANYTHING, rows, rows[:50])))
    taken = []

    def choose(ranking):
        splittable = {}
        for element in (e for elements in search.draft.nodes().values() for e in elements if e.children):
            own = rows[members(element.rows & search.draft.training)]
            if (
                len(
                    scope := [
                        x for x in search.draft.vtree.scope(element.node.vnode) if len(set(own[:, x])) > 1
                    ]
                )
                > 1
            ):
                information = chow_liu.mutual_information(chow_liu.pair_counts(own[:, scope]))
                splittable[element] = len(own), dict(zip(scope, information.sum(1), strict=True))
        if not ranking:
            assert not splittable
            return None
        taken.append(split := ranking[0][1])
        flow, scores = splittable[split.element]
        assert flow == max(flow for flow, _ in splittable.values())
        assert scores[split.variable] == pytest.approx(max(scores.values()))
        return split

    grow(search, choose)
    assert len(taken) > 4


def test_the_weights_of_a_start_play_no_part():
    start, task = sample(ANYTHING).circuit, Task(ANYTHING, parity_rows(200))
    with_zeros = fit(start, task.train[:1], pseudocount=0)
    assert probabilities(learnpsdd.learn(task, with_zeros)) == pytest.approx(
        probabilities(learnpsdd.learn(task, start))
    )
