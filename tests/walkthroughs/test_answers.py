from dataclasses import replace

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.circuit.evidence import Posterior
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.walkthroughs.query.answers import EnteredEvidence, answers, answers_page, ranking, world_words
from tests.circuit.brute import chain


def test_a_value_of_weight_zero_is_not_impossible():
    example = EXAMPLES["enrolment"]
    settings = {"ordering": "K, L", "marginalize": 0, "compress": "none", "pseudocount": 0}
    prior = Posterior(psdd.sample(example.formula, train=example.data(), **settings))
    # The formula allows L, P and A without K, which no student took.
    unseen = dict(answers(prior, EnteredEvidence(clicks=(("L", 1), ("K", 0)))).columns)["A"][0]
    assert (unseen.figure, unseen.impossible) == ("0", False)
    forbidden = dict(answers(prior, EnteredEvidence(clicks=(("P", 0),))).columns)["A"][0]
    assert forbidden.impossible and forbidden.prior == pytest.approx(0.67)


def test_a_value_too_rare_for_a_float_is_not_impossible():
    rare = chain(2).with_parameters(np.array([0, -2000, np.log(0.5), np.log(0.5), 0]))
    assert not Posterior(rare).distributions()[0].impossible[1]


def test_impossible_evidence_has_no_chance_and_no_worlds():
    prior, evidence = Posterior(psdd.sample("A -> B")), EnteredEvidence(clicks=(("A", 1), ("B", 0)))
    assert answers(prior, evidence).chance == "" and ranking(prior, evidence, 5).worlds == []


def test_wide_worlds_are_told_briefly():
    first = np.zeros(1000, np.int8)
    first[4], second = 1, np.zeros(1000, np.int8)
    assert world_words(chain(1000), first) == "All 1,000 variables false, except X5"
    assert world_words(chain(1000), second, first) == "As the first, but ¬X5"


def test_no_name_ends_the_exported_script():
    circuit = chain(2)
    circuit = replace(circuit, vtree=replace(circuit.vtree, variables=("</script>", "<!--")))
    page = answers_page(circuit, EnteredEvidence(), 5, None)
    assert page.count("</script>") == 1 and "<!--" not in page
