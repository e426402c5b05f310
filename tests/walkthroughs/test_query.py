import math
import re
from typing import get_args

import numpy as np
import pytest

from psdd_core.circuit.mixture import Mixture
from psdd_core.errors import PsddError
from psdd_core.logic.expression import TRUE
from psdd_core.logic.parser import parse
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
    drawn = set(re.findall(r'id="(?:a_)?(\w+)"', walkthrough.views["circuit"].svg))
    assert {id for frame in walkthrough.frames for id in (*frame.badges, *frame.focus)} <= drawn
    assert "nan" not in walkthrough.json.replace("dominant", "")
    assert walkthrough.frames[-1].text.startswith("In this member alone") == (seed == 3)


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
