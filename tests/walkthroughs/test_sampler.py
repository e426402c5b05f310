import json
import re
from dataclasses import replace
from random import Random
from xml.etree import ElementTree

import pytest

from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.learners.sampled import Sampler
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling import overrides, steps
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.sampler.finished import finished_view
from psdd_core.walkthroughs.sampler.story import sampler_story
from psdd_core.walkthroughs.walkthrough import Event
from tests.learners.test_guidance import d_copies_a
from tests.sampling.oracle import random_formula

SLIDES = EXAMPLES["slides"]


def ids_in(view):
    return set(re.findall(r'<g id="([^"]+)"', view.svg.replace("&#45;", "-"))) - {"graph0"}


def elements_in(tree):
    """The prime and the sub in each box of a tree of primes, by the box's id."""
    found = {}
    for node in ElementTree.fromstring(tree.svg).iterfind(".//*[@class='node']"):
        if cells := node.findall("{*}g"):
            found[node.get("id")] = tuple(" ".join(cell.itertext()) for cell in cells)
    return found


def first_frame(story, kind):
    return next(at for at, moment in story.moments.items() if isinstance(moment.step, kind))


def test_the_slides_partition_is_told_and_drawn():
    walkthrough = sampler_story(sample(SLIDES.formula, SLIDES.settings)).walkthrough
    sentences = [frame.text for frame in walkthrough.frames]
    assert "C is forgotten under ¬B. Whichever value it has, the formula becomes ¬A." in sentences
    assert "Branch on A under B ∧ C. With A, the formula becomes D ∧ ¬E. With ¬A, it becomes E." in sentences
    boxes = elements_in(walkthrough.views[walkthrough.frames[0].views[0]]).values()
    assert sorted(boxes) == sorted([
        ("B ∧ C ∧ A", "D ∧ ¬E"), ("B ∧ C ∧ ¬A", "E"), ("B ∧ ¬C ∧ A", "⊥"),
        ("B ∧ ¬C ∧ ¬A", "D ∧ ¬E"), ("¬B ∧ A", "⊥"), ("¬B ∧ ¬A", "⊤"),
    ])  # fmt: skip


def test_a_compression_shows_pascals_triangle_and_joins_only_the_chosen_elements():
    formula, settings = parse("C", "ABC"), Settings(("A", "B"), marginalize=0)
    story = sampler_story(sample(formula, settings))
    at = first_frame(story, steps.Compressed)
    override = overrides.compress((), story.moments[at].step, (0, 3))
    walkthrough = sampler_story(sample(formula, replace(settings, overrides=(override,)))).walkthrough
    frame = walkthrough.frames[at]
    tree, triangle = (walkthrough.views[key] for key in frame.views[:2])
    primes = {id: prime for id, (prime, _) in elements_in(tree).items()}
    assert [primes[id] for id in frame.focus if id in primes] == ["A ↔ B", "A ∧ B", "¬A ∧ ¬B"]
    assert [primes[id] for id in frame.show] == ["A ↔ B"]
    assert "n = 4 1 4 6 4 1" in " ".join(re.findall(r">([^<>]+)</text>", triangle.svg))
    assert "= 15 sets" in triangle.legend and "12 different circuits" in triangle.legend
    assert frame.card.blocks[-1].options == ["1: A ∧ B", "2: A ∧ ¬B", "3: ¬A ∧ B", "4: ¬A ∧ ¬B"]


def test_without_forgetting_the_tree_has_every_path():
    story = sampler_story(sample(SLIDES.formula, replace(SLIDES.settings, forget=False, compress="none")))
    walkthrough = story.walkthrough
    assert len(elements_in(walkthrough.views[walkthrough.frames[1].views[0]])) == 2**3
    assert any(
        frame.text.startswith("Forgetting is off, so branch on C under ¬B") for frame in walkthrough.frames
    )


def test_only_the_first_tree_calls_its_root_phi():
    walkthrough = sampler_story(sample(SLIDES.formula, SLIDES.settings)).walkthrough
    first, *lower = (view for view in walkthrough.views.values() if view.title.startswith("Tree"))
    assert ">φ<" in first.svg and lower and not any("φ" in view.svg + view.title for view in lower)


@pytest.mark.parametrize("whole_columns", [True, False])
def test_a_sentence_names_a_sub_as_its_box_does(whole_columns):
    formula, checked = parse("Ann, Bob: early, mid, late; Ann != Bob; Wet -> Bob != late"), 0
    for seed in range(12):
        story = sampler_story(sample(formula, Settings(seed=seed, whole_columns=whole_columns)))
        for frame in story.walkthrough.frames[1:]:
            boxes = elements_in(story.walkthrough.views[frame.views[0]])
            if "becomes" in frame.text and "…" not in frame.text:
                for _, sub in (boxes[id] for id in frame.show if id in boxes):
                    assert f"becomes {sub}." in frame.text
                    checked += 1
    assert checked > 5


def test_an_action_that_changes_nothing_is_no_override():
    story = sampler_story(sample(SLIDES.formula, SLIDES.settings))
    assert story.override(Event("override", first_frame(story, steps.Ordered), (0, 1, 2))) is None
    assert story.override(Event("override", first_frame(story, steps.Compressed), ())) is None


def test_random_runs_reveal_all_that_they_draw():
    rng, told = Random(1), 0
    for seed in range(40):
        settings = Settings(seed=seed, marginalize=rng.random(), merge=rng.choice([0, 0.5]))
        settings = replace(settings, max_elements=rng.choice([None, 40]), relax=rng.choice([None, None, 2]))
        try:
            run = sample(random_formula(rng)[0], settings)
        except PsddError:
            continue
        walkthrough, told = sampler_story(run).walkthrough, told + 1
        drawn = set().union(*map(ids_in, walkthrough.views.values()))
        hidden = set()
        for frame in walkthrough.frames:
            hidden = (hidden | set(frame.hide)) - set(frame.show)
            assert frame.text.endswith((".", "…")) and not hidden.intersection(frame.focus)
            assert set(frame.views) <= set(walkthrough.views)
        assert all(id.endswith("t") for id in hidden)  # Only the tags of finished branches are gone.
        assert {*walkthrough.details, *walkthrough.clicks} <= drawn
        assert len(json.loads(walkthrough.json)["frames"]) == len(walkthrough.frames)
    assert told > 25


@pytest.mark.parametrize(
    ("kind", "chosen"), [(steps.Ordered, (1, 0)), (steps.Tossed, ()), (steps.Compressed, (0, 2))]
)
def test_each_action_overrides_its_own_step(kind, chosen):
    formula, settings = parse("C", "ABC"), Settings(("A", "B"), marginalize=0, compress="none")
    story = sampler_story(sample(formula, settings))
    at = first_frame(story, kind)
    override = story.override(Event("override", at, chosen))
    step = sampler_story(sample(formula, replace(settings, overrides=(override,)))).moments[at].step
    assert story.frame_of(override) == at
    assert step.by == "user" and step != story.moments[at].step


def test_paging_says_where_it_is_and_reaches_every_element_both_ways():
    run = sample(parse("exactly(4, X1..X14)"), Settings(ordering=tuple(f"X{i}" for i in range(1, 7))))
    elements, place = run.circuit.elements(run.circuit.root), Location()
    for side in "mb":
        seen = set()
        while True:
            walkthrough = sampler_story(run, place).walkthrough
            view = walkthrough.views["circuit"]
            shown = [at for at, e in enumerate(elements, 1) if f"e{e}" in ids_in(view)]
            assert re.search(f"elements? ({shown[0]} to )?{shown[-1]} of {len(elements)}", view.title)
            seen.update(shown)
            if not (action := walkthrough.clicks.get(f"{side}{run.circuit.root}")):
                break
            place = action.value
        assert len(seen) == len(elements) > len(shown)


def test_a_folded_node_opens_on_its_own_steps():
    run = sample(EXAMPLES["rankings"].formula)
    sub = run.root.elements[0][1]
    place = sampler_story(run).walkthrough.details[f"n{run.number(sub)}"].blocks[0].value
    assert sampler_story(run, place).moments[1].step == run.steps(sub)[0]


def test_a_shared_node_is_put_down_to_the_data_where_the_data_shared_it():
    def told(marginalize):
        settings = Settings(tuple("ABCD"), marginalize=marginalize)
        story = sampler_story(Sampler(settings, guided=True).run(parse("true", "ABCD"), d_copies_a()))
        return " ".join(frame.text for frame in story.walkthrough.frames)

    # B matters to nothing, so the subs under B and under ¬B get rows that are alike.
    assert "rows look alike" in told(0) and "budget" not in told(0)
    assert "The data says" in told(0.5)


def test_a_single_leaf_is_drawn():
    run = sample(parse("A"))
    assert ">A<" in sampler_story(run).walkthrough.views["circuit"].svg
    assert "✗" not in finished_view(run, run.circuit, notation="gates").frames[0].text


def test_the_checks_are_computed():
    formula = parse("(A <-> C) & (B <-> D)")
    exact, relaxed = (sample(formula, Settings(("A", "B"), relax=relax)) for relax in (None, 1))
    verdicts = [finished_view(run, run.circuit) for run in (exact, relaxed)]
    assert "✓\xa0equivalent" in verdicts[0].frames[0].text
    assert re.search("✗.not equivalent.* gained 12 models", verdicts[1].frames[0].text)
    assert ("Models", "16") in verdicts[1].details[f"n{relaxed.circuit.root}"].blocks[0].rows
