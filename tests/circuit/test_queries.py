import math

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core import limits
from psdd_core.circuit import descent
from psdd_core.circuit.fitting import fit
from psdd_core.circuit.mixture import Mixture, parts
from psdd_core.circuit.scoring import score
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.logic.expression import TRUE, conjunction, literal
from psdd_core.logic.syntax.parser import parse, parse_over
from psdd_core.logic.truth import holds
from psdd_core.queries import automaton
from psdd_core.queries import basic as queries
from psdd_core.queries.evidence import Posterior
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from tests.circuit.brute import (
    chain,
    distribution,
    index,
    matches,
    random_circuit,
    random_expr,
    random_model,
    support,
    worlds,
)


@pytest.mark.parametrize("seed", range(120))
def test_every_query_agrees_with_brute_force(seed):
    model, rng = random_model(seed), np.random.default_rng(seed)
    table = worlds(len(model.variables))
    event, given = (random_expr(rng, model.variables) for _ in range(2))
    given = TRUE if seed % 7 == 0 else given
    allowed = holds(given, model.variables, table)
    logic = np.any([support(circuit) for circuit, _ in parts(model)], axis=0)
    assert queries.model_count(model, given) == (logic & allowed).sum()
    joint = distribution(model) * allowed
    if not joint.any():
        for query in (queries.marginals, queries.most_probable, queries.entropy):
            with pytest.raises(PsddError, match="impossible"):
                query(model, given)
        with pytest.raises(PsddError, match="impossible"):
            queries.probability(model, event, given)
        return
    joint /= joint.sum()
    assert queries.probability(model, event, given) == pytest.approx(
        joint @ holds(event, model.variables, table)
    )
    assert distribution(queries.condition(model, given)) == pytest.approx(joint)
    assert queries.marginals(model, given) == pytest.approx(joint @ table)
    lawful = table[logic & allowed]
    assert (Posterior(model, given).allowed == np.transpose([(lawful == v).any(0) for v in (0, 1)])).all()
    assignment, probability, exact = queries.most_probable(model, given)
    assert exact
    assert (probability, joint[index(list(assignment.values()))]) == pytest.approx((joint.max(),) * 2)
    assert queries.entropy(model, given) == (pytest.approx(-sum(p * math.log(p) for p in joint if p)), True)
    drawn = np.bincount(index(queries.draw_rows(model, 4000, given, seed)), minlength=len(table)) / 4000
    assert (abs(drawn - joint) <= 5 * np.sqrt(joint / 4000) + 1e-3 * (joint > 0)).all()


@pytest.mark.parametrize("seed", range(30))
def test_evidence_with_a_bdd_for_each_group_agrees_with_brute_force(seed, monkeypatch):
    monkeypatch.setattr(automaton, "FEW_NODES", 0)
    monkeypatch.setattr(automaton, "FEW_BITS", 0)
    circuit, rng = random_circuit(seed, 7), np.random.default_rng(seed)
    clauses = [" | ".join(rng.choice(circuit.variables, 3, replace=False)) for _ in range(4)]
    given = conjunction([parse_over(f"~{clause}", circuit.variables) for clause in clauses])
    joint = distribution(circuit) * holds(given, circuit.variables, worlds(7))
    assert queries.probability(circuit, given) == pytest.approx(joint.sum())
    if joint.any():
        assert distribution(queries.condition(circuit, given)) == pytest.approx(joint / joint.sum())


def test_a_seed_draws_the_rows_of_version_0_1_given_many_clauses():
    given = " & ".join(f"(X{i} | ~X{i + 1} | X{i + 3})" for i in range(1, 13))
    rows = psdd.query(psdd.sample("atleast(3, X1..X15)", seed=0), given).draw_rows(3, seed=3)
    assert ["".join(map(str, row)) for row in rows] == [
        "100101110011100",
        "110101110010101",
        "110000111100000",
    ]


@pytest.mark.parametrize("seed", range(8))
def test_missing_cells_are_drawn_given_the_others(seed):
    circuit = random_circuit(seed, 5, overlap=seed % 2 == 0)
    row = queries.draw_rows(circuit, 1)
    row[0, 1:] = -1
    joint = matches(row, worlds(5))[0] * distribution(circuit)
    drawn = descent.drawn_paths(circuit, row.repeat(4000, 0), np.random.default_rng(seed))
    assert np.bincount(index(drawn), minlength=32) / 4000 == pytest.approx(joint / joint.sum(), abs=0.03)


def test_a_large_mixture_says_that_its_entropy_is_estimated():
    mixture = Mixture((chain(20), chain(20)), np.array([0.5, 0.5]))
    assert queries.entropy(mixture) == (pytest.approx(20 * math.log(2)), False)


def fitted(text, rows, **settings):
    circuit = sample(parse(text), Settings(marginalize=0, compress="none", **settings)).circuit
    return fit(circuit, np.array(rows, np.int8), pseudocount=0)


def test_the_enrolment_values():
    example = EXAMPLES["enrolment"]
    rows, settings = example.data(), Settings(ordering=("K", "L"), marginalize=0, compress="none")
    circuit = fit(sample(example.formula, settings).circuit, rows, pseudocount=0)
    assert score(circuit, rows).log_likelihood == pytest.approx(-150.0126, abs=1e-4)
    assert queries.probability(circuit, literal("A"), literal("P")) == pytest.approx(67 / 82)
    assert queries.most_probable(circuit) == ({"L": 0, "K": 0, "P": 1, "A": 1}, pytest.approx(0.54), True)
    assert queries.model_count(circuit) == 9
    with pytest.raises(PsddError, match="impossible"):
        queries.marginals(circuit, parse("A & ~P").expr)


def test_the_most_probable_world_of_independent_variables():
    circuit = chain(2).with_parameters(np.log([0.8, 0.2, 0.3, 0.7, 1]))
    assert queries.most_probable(circuit) == ({"X1": 0, "X2": 1}, pytest.approx(0.56), True)


def test_unsmoothed_counts_on_a_disjunction():
    circuit = fitted("A | B", [[1, 0], [1, 1], [1, 1], [0, 1]])
    assert queries.probability(circuit, literal("A")) == pytest.approx(3 / 4)
    assert queries.probability(circuit, literal("B"), literal("A")) == pytest.approx(2 / 3)


def test_evidence_too_rare_for_a_float_is_not_impossible():
    circuit = chain(1500)
    given = parse_over("atleast(1400, X101..X1500)", circuit.variables)
    assert queries.probability(circuit, parse("X1 | X2").expr, given) == pytest.approx(0.75)
    assert queries.model_count(circuit, given) == 2**100


def test_bad_queries_name_their_cause(monkeypatch):
    with pytest.raises(PsddError, match="no variable Y"):
        queries.probability(chain(3), literal("Y"))
    with pytest.raises(TooLargeError, match="cells"):
        queries.draw_rows(chain(3), 10**12)
    monkeypatch.setattr(limits, "QUERY_STEPS", 1000)
    with pytest.raises(TooLargeError, match="far apart"):
        queries.probability(chain(20), parse("\n".join(f"X{i} <-> X{i + 10}" for i in range(1, 11))).expr)
