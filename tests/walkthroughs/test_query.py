import math
import re
from typing import get_args

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.circuit.mixture import Mixture
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.logic.expression import TRUE
from psdd_core.logic.syntax.parser import parse, parse_over
from psdd_core.logic.truth import holds
from psdd_core.walkthroughs.query.question import CircuitQuestion, QuestionKind, edited
from psdd_core.walkthroughs.query.story import query_story
from tests.circuit.brute import chain, distribution, random_circuit, support, worlds

EVENT, GIVEN = parse("X1 | ~X3").expr, parse("X2 -> X4").expr


def root_badges(circuit, frames):
    return [float(badge) for frame in frames if (badge := frame.badges.get(f"n{circuit.root}"))]


@pytest.mark.parametrize("seed", range(8))
def test_the_numbers_that_reach_the_root_are_the_answers(seed):
    circuit = random_circuit(seed, 4)
    joint = distribution(circuit)
    expected = {
        "probability": joint @ holds(EVENT, circuit.variables, worlds(4)),
        "best": joint.max(),
        "count": support(circuit).sum(),
    }
    for kind, value in expected.items():
        frames = query_story(CircuitQuestion(circuit, kind, EVENT)).walkthrough.frames
        assert sum(root_badges(circuit, frames)) == pytest.approx(value, rel=0.01)
        for frame in frames:
            if arithmetic := re.search(r"Node .*: ([\d.e×+ -]+) = (.*)\.", frame.text):
                total = sum(math.prod(map(float, term.split("×"))) for term in arithmetic[1].split(" + "))
                assert total == pytest.approx(float(arithmetic[2]), rel=0.02)


@pytest.mark.parametrize("kind", get_args(QuestionKind))
@pytest.mark.parametrize("seed", range(6))
def test_every_question_has_a_story_about_what_is_drawn(kind, seed):
    circuit = random_circuit(seed, 4 + seed % 3, overlap=seed == 1, zeros=True)
    model = Mixture((chain(4), circuit), np.array([0.5, 0.5])) if seed == 3 else circuit
    story = query_story(
        CircuitQuestion(model, kind, EVENT, GIVEN), int(seed == 3), top=circuit.root - seed % 2
    )
    walkthrough = story.pointing_at(next(iter(story.weights), None))
    drawn = {key: set(re.findall(r'id="(\w+)"', view.svg)) for key, view in walkthrough.views.items()}
    on_stage = list(drawn)
    for frame in walkthrough.frames:
        on_stage = frame.views or on_stage
        assert set(frame.badges) <= set().union(*drawn.values())
        assert set(frame.focus) <= set().union(*map(drawn.get, on_stage))
    assert "nan" not in walkthrough.json.replace("dominant", "")
    assert walkthrough.frames[-1].text.startswith("This is the answer of one member") == (seed == 3)


@pytest.mark.parametrize("kind", get_args(QuestionKind))
@pytest.mark.parametrize("variables", [1, 1100])
def test_one_leaf_and_a_deep_circuit(kind, variables):
    question = CircuitQuestion(chain(variables), kind, parse("X1").expr, TRUE)
    walkthrough = query_story(question).walkthrough
    assert len(walkthrough.frames) < 60
    assert question.answer().value.lower() in walkthrough.frames[-1].text


def test_an_edit_moves_the_answer_and_a_stray_one_is_refused():
    assert (
        CircuitQuestion(edited(chain(2), ((0, 1, 0.9),)), "probability", parse("X1").expr).answer().value
        == "0.9"
    )
    for edit in (1, 1, 0.5), (0, 4, 0.5), (0, 1), "x", (0, 1, "0.5"):
        with pytest.raises(PsddError):
            edited(chain(2), (edit,))


def enrolment():
    example = EXAMPLES["enrolment"]
    return psdd.sample(
        example.formula, train=example.data(), ordering="K, L", marginalize=0, compress="none", pseudocount=0
    )


def ask(circuit, kind, event="", given="", picture=None):
    event, given = (parse_over(text, circuit.variables, circuit.columns) for text in (event, given))
    return query_story(CircuitQuestion(circuit, kind, event, given), picture=picture).walkthrough


def test_the_last_frame_says_that_the_root_is_one_case_only():
    walkthrough = ask(circuit := enrolment(), "probability", "K", "A | L")
    last = walkthrough.frames[-1]
    assert last.text.startswith("Pr(K | A ∨ L) = 0.34 / 0.94 = 0.3617. The drawing shows one case only")
    assert "root" not in walkthrough.pseudocode[last.line]
    together = last.card.blocks[0]
    (marked,) = together.marked
    assert float(together.rows[marked][1]) == root_badges(circuit, walkthrough.frames)[-1] < 0.34
    assert sum(float(figure) for _, figure in together.rows[:-1]) == pytest.approx(0.34)


@pytest.mark.parametrize("kind", ["probability", "best"])
def test_nothing_is_divided_without_evidence(kind):
    assert not any("evidence" in line for line in ask(enrolment(), kind, "K").pseudocode)


def test_an_event_that_no_world_allows_leaves_no_numbers_on_screen():
    frames = ask(circuit := enrolment(), "probability", "~K", "K").frames
    assert [frame.badges[key] for frame in frames if (key := f"n{circuit.root}") in frame.badges][-1] == ""


def test_cases_and_the_exported_answers_speak_of_values():
    circuit = psdd.sample("sky: fog, rain, sun; a, b: 1..3; sky = rain -> a = 1")
    walkthrough = ask(circuit, "probability", "a < b", "sky != fog")
    splitting = next(frame.text for frame in walkthrough.frames if "splits" in frame.text)
    assert "sky = " in splitting and "⊥" not in splitting
    assert not re.search(r"(?<![\w-])(sky_rain|a_1)\b", walkthrough.json)
    assert [card.title for card in walkthrough.frames[-1].card.blocks[-2:]] == [
        "Probability of each value",
        "Most probable worlds",
    ]


def test_a_large_circuit_is_drawn_a_node_at_a_time_over_its_map():
    walkthrough = ask(psdd.sample(EXAMPLES["paths"].formula), "marginals", picture=EXAMPLES["paths"].picture)
    assert all("map" in frame.views for frame in walkthrough.frames if frame.views)
    assert 'class="figure"' in walkthrough.views["circuit"].svg
