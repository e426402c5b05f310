import re
from random import Random

import pytest

from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.formula import Formula
from psdd_core.logic.syntax.parser import parse
from psdd_core.walkthroughs.bdd.operations import in_order
from psdd_core.walkthroughs.bdd.story import walk_apply, walk_forget, walk_reduce, walk_restrict
from tests.sampling.oracle import random_expr

SLIDES = parse("(A | ~B) & (~B | C)")


def ids(view):
    return set(re.findall(r'<g id="(\w+)" class="(?:node|edge)"', view.svg))


def left_hidden(walkthrough):
    hidden = {id for frame in walkthrough.frames for id in frame.show}
    for frame in walkthrough.frames:
        hidden = (hidden | set(frame.hide)) - set(frame.show)
    return hidden


def test_the_results_of_the_slides():
    results = [
        walk_restrict(SLIDES, "B", True),
        walk_forget(SLIDES, "B"),
        walk_forget(SLIDES, "A"),
        walk_apply(parse("A | ~B", "ABC"), "∧", parse("B", "ABC")),
    ]
    said = [
        walkthrough.frames[-1].text.split(".")[0].removeprefix("The result is ") for walkthrough in results
    ]
    assert said == ["A ∧ C", "⊤", "¬B ∨ C", "A ∧ B"]
    assert walk_reduce(SLIDES).frames[0].card.blocks[0].rows == [
        ("Decision tree", "15"),
        ("Reduced BDD", "6"),
    ]


@pytest.mark.parametrize("seed", range(12))
def test_results_are_built_whole_and_the_tree_shrinks_to_as_many_tests(seed):
    rng, names = Random(seed), tuple("ABCD")
    first, second = (Formula(random_expr(rng, names, 2), names) for _ in "12")
    reduction = walk_reduce(first)
    for walkthrough in (
        reduction,
        walk_apply(first, "→", second),
        walk_restrict(first, "C", False),
        walk_forget(first, "B"),
    ):
        *_, result = views = list(walkthrough.views.values())
        assert ids(result) <= {id for frame in walkthrough.frames for id in frame.show} - left_hidden(
            walkthrough
        )
        assert {id for frame in walkthrough.frames for id in frame.focus if "past" not in id} <= set().union(
            *map(ids, views)
        )
    tests = [
        set(re.findall(r'<g id="(\w+)" class="node"><ellipse', view.svg)) - left_hidden(reduction)
        for view in reduction.views.values()
    ]
    edges = {id for id in ids(reduction.views["a"]) - left_hidden(reduction) if "into" in id or "past" in id}
    assert len(tests[0]) == len(tests[1]) == len(edges) / 2


def test_the_closing_sentence_gives_the_whole_result():
    first, second = in_order(["(Rain & Cold) | (Hose & Summer)", "Sprinkler & Morning & Weekday"], "")
    said = walk_apply(first, "∨", second).frames[-1].text
    result = parse(said.removeprefix("The result is ").partition(". ")[0], first.variables)
    assert count_models(result) == 2**7 - 3 * 3 * 7
