import html
import json
import re

import numpy as np
import pytest

from psdd_core.circuit.checks import check
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.learners.growth.snapshot import Move
from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Task
from psdd_core.logic.syntax.parser import parse
from psdd_core.rows import MISSING
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.grow.choices import move_of
from psdd_core.walkthroughs.grow.story import Look, watch
from psdd_core.walkthroughs.walkthrough import Action, Event
from tests.learners.growth.cases import random_case
from tests.sampling.oracle import worlds

both = pytest.mark.parametrize("method", ["strudel", "learnpsdd"])


def example_task(name):
    return Task(EXAMPLES[name].formula, EXAMPLES[name].data())


def two_of_six():
    models = worlds(6)[worlds(6).sum(1) == 2]
    return Task(parse("exactly(2, A, B, C, D, E, F)"), np.repeat(models, np.arange(15) ** 2, axis=0))


def assert_frames_name_what_is_on_stage(walkthrough):
    json.loads(walkthrough.json)
    ids = {
        key: set(re.findall(r'id="([^"]+)"', html.unescape(view.svg)))
        for key, view in walkthrough.views.items()
    }
    for frame in walkthrough.frames:
        assert {*frame.focus, *frame.badges, *frame.show} <= set().union(*map(ids.get, frame.views))
        assert 0 <= frame.line < len(walkthrough.pseudocode)
    assert {*walkthrough.details, *walkthrough.clicks} <= set().union(*ids.values())


def offered(walkthrough):
    """Every action, as the player would send it with the first option ticked."""
    blocks = [block for card in walkthrough.details.values() for block in card.blocks]
    actions = [block for block in blocks if isinstance(block, Action)]
    return [Event(a.name, json.loads(json.dumps(a.value)), (0,) if a.options else ()) for a in actions]


@both
def test_the_replay_ends_at_the_learners_own_circuit(method):
    task = example_task("slides")
    growth, learned = watch(method, task, task.train, steps=40), METHODS[method](task)
    assert growth.circuit.size == learned.size
    assert growth.circuit.log_likelihoods(worlds(5)) == pytest.approx(learned.log_likelihoods(worlds(5)))


@both
@pytest.mark.parametrize("seed", range(9))
def test_any_rows_give_a_walkthrough(method, seed):
    formula, _, rows = random_case(seed, count=(1, 10, 200)[seed % 3], most=1 + seed)
    rows[np.random.default_rng(seed).random(rows.shape) < 0.2 * (seed % 2)] = MISSING
    start = sample(formula, Settings(seed=seed)).circuit if seed > 5 else None
    assert_frames_name_what_is_on_stage(watch(method, Task(formula, rows), rows, 3, start=start).walkthrough)


@both
def test_a_large_circuit_shows_the_part_that_changes(method):
    task = example_task("phi6")
    walkthrough = watch(method, task, task.train, steps=4).walkthrough
    assert_frames_name_what_is_on_stage(walkthrough)
    assert max(view.svg.count('class="node"') for view in walkthrough.views.values()) < 100


@both
def test_moves_on_offer_are_made_and_keep_the_formula(method):
    task = two_of_six()
    plain = watch(method, task, task.train, steps=1)
    events = {(event.name, event.chosen): event for event in offered(plain.walkthrough)}.values()
    assert {event.name for event in events} == {"split", "clone"}
    for event in events:
        move, frame = move_of(event)
        growth = watch(method, task, task.train, 1, [move])
        assert (growth.moves, growth.refusal) == ((move,), "")
        assert growth.walkthrough.frames[frame].text.startswith(f"You {event.name} ")
        assert check(growth.circuit, task.formula)["equivalent"]


@pytest.mark.parametrize(
    "move",
    [
        Move(0, "split", 99, (0,)),
        Move(0, "split", -1, (0,)),
        Move(0, "split", 10**30, (0,)),
        Move(0, "split", 0, (10**6,)),
        Move(0, "clone", -1, (0,)),
        Move(0, "clone", 0, ()),
        Move(0, "prune", 0, (0,)),
    ],
)
def test_a_move_that_does_not_fit_is_refused_and_the_learner_goes_on(move):
    task = example_task("slides")
    growth = watch("strudel", task, task.train, 1, [move])
    assert growth.moves == ()
    assert "step 1 does not fit" in growth.refusal
    assert growth.walkthrough.json == watch("strudel", task, task.train, 1).walkthrough.json


def test_a_clone_must_leave_the_original_a_parent():
    task = two_of_six()
    event = next(e for e in offered(watch("learnpsdd", task, task.train, 1).walkthrough) if e.chosen)
    for chosen in (), tuple(range(len(event.value[2]))):
        move, _ = move_of(Event(event.name, event.value, chosen))
        assert "at least one, and not all" in watch("learnpsdd", task, task.train, 1, [move]).refusal


@both
def test_names_stay_text(method):
    rows = EXAMPLES["slides"].data()
    formula = parse("true", ["<b>x</b>", 'a" URL="b', "p:q", "&amp;", "\\N"])
    views = watch(method, Task(formula, rows), rows, 2).walkthrough.views
    assert "&lt;b&gt;x&lt;/b&gt;" in views["information"].svg
    assert not any("<b>" in view.svg or "href" in view.svg for view in views.values())


def test_every_view_opens_its_folded_parts_and_learns_the_same():
    task = example_task("phi8")
    plain = watch("strudel", task, task.train, 1)
    views = plain.walkthrough.views.values()
    assert len(plain.walkthrough.clicks) == sum(view.svg.count("⊞") for view in views)
    looks = {action.value.key: action.value for action in plain.walkthrough.clicks.values()}
    assert {"first-", "step0-", "After0-", "result-"} <= set(looks)
    for look in looks.values():
        opened = watch("strudel", task, task.train, 1, look=look)
        drawn = "".join(
            opened.walkthrough.views[key].svg for key in opened.walkthrough.frames[look.frame].views
        )
        prefix = look.key.replace("result-", "")
        assert re.search(f'id="{prefix}n(\\d+)"', html.unescape(drawn))[1] == str(look.node)
        assert opened.circuit.log_likelihoods(task.train) == pytest.approx(
            plain.circuit.log_likelihoods(task.train)
        )


def test_the_map_and_paging_reach_every_element_for_a_move():
    task = example_task("phi2")
    plain = watch("learnpsdd", task, task.train, 1).walkthrough
    overview = plain.views["step0-map"].map
    nodes = [node for node, size in zip(overview.layout.nodes, overview.layout.sizes, strict=True) if size]
    looks, reached = [Look(*overview.action.value, node, 0) for node in nodes], set()
    for look in looks:
        opened = watch("learnpsdd", task, task.train, 1, look=look).walkthrough
        reached |= {id for id in opened.details if id.startswith("step0-e")}
        looks += [opened.clicks[id].value for id in opened.clicks if id == f"step0-m{look.node}"]
    assert reached == {f"step0-e{e}" for e in range(sum(overview.layout.sizes))}


def test_a_tables_values_are_spoken_of_by_name():
    task = example_task("titanic")
    walkthrough = watch("strudel", task, task.train, 2).walkthrough
    assert "class = " in walkthrough.json and not re.search(
        "class_|sex_",
        " ".join(
            [*(frame.text for frame in walkthrough.frames), *re.findall(">([^<]+)</text>", walkthrough.json)]
        ),
    )


def test_one_hot_names_stay_apart():
    task = two_of_six()
    names = tuple(f"favourite_programming_language_{name}" for name in task.formula.variables)
    task = Task(parse(f"exactly(2, {', '.join(names)})"), task.train)
    cards = watch("strudel", task, task.train, 1).walkthrough.details.values()
    splits = [b.label for card in cards for b in card.blocks if isinstance(b, Action) and b.name == "split"]
    assert splits and all(re.match(r"Split on \S+_[A-F] ", label) for label in splits)
