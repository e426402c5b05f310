from dataclasses import replace
from random import Random

import pytest

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling import steps
from psdd_core.sampling.overrides import compress, flip, reorder
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Override, Settings
from tests.sampling.oracle import random_formula, support_of_psdd
from tests.sampling.test_sampler import SLIDES, random_settings, root_steps


def overridden(run, override):
    return sample(run.formula, replace(run.settings, overrides=(*run.settings.overrides, override)))


def random_override(rng, run):
    address, node = rng.choice([(address, node) for address, node in run.walk() if node.children])
    step = rng.choice(
        [s for s in run.steps(node) if isinstance(s, steps.Ordered | steps.Tossed | steps.Compressed)]
    )
    if isinstance(step, steps.Ordered):
        return reorder(address, rng.sample(step.ordering, len(step.ordering)))
    if isinstance(step, steps.Tossed):
        return flip(address, step)
    return compress(address, step, [i for i in range(len(step.group)) if rng.random() < 0.6])


def outline(node, without=None):
    """The whole structure under a node, up to one node that is left out."""
    if node.index == without:
        return None
    return node.index, [outline(child, without) for child in node.children]


def test_overrides_keep_the_formula_and_change_only_what_lies_below(backend):
    rng = Random(6)
    for _ in range(50):
        formula, table = random_formula(rng, most=7)
        run = sample(formula, random_settings(rng, formula.variables))
        for _ in range(3 if run.circuit.size else 0):
            override = random_override(rng, run)
            before, run = run, overridden(run, override)
            assert (support_of_psdd(run.circuit) == table).all()
            old, new = before.at(override.address), run.at(override.address)
            assert outline(before.root, old.index) == outline(run.root, new.index)
            assert (
                any(getattr(step, "by", "") == "user" for step in run.steps(new)) or override.choice == "coin"
            )


def test_compressing_by_hand_leaves_the_other_elements_as_they_were():
    before = sample(parse(SLIDES), Settings(ordering=("B", "C", "A"), compress="none"))
    after = overridden(before, compress((), root_steps(before, steps.Compressed)[0], [0, 1]))
    assert after.root.children[0].formula == after.bdds.compile(parse("B & (C <-> A)").expr)
    kept = before.root.children[2:4] + before.root.children[6:]
    assert [outline(node) for node in after.root.children[2:]] == [outline(node) for node in kept]


def test_flipping_a_coin_leaves_the_coins_of_other_branches():
    before = sample(parse("D", tuple("ABCD")), Settings(tuple("ABC"), marginalize=0, compress="none"))
    coin = next(step for step in root_steps(before, steps.Tossed) if step.branch.name == "10")
    after = overridden(before, flip((), coin))
    names = [branch.name for branch in root_steps(after, steps.Partitioned)[0].elements]
    assert names == ["111", "110", "10-", "011", "010", "001", "000"]


def test_overrides_stay_within_a_budget_that_the_user_set():
    rng, refused = Random(7), 0
    run = sample(parse("X1 | X2 & X20", [f"X{i}" for i in range(1, 21)]), Settings(max_elements=80))
    for _ in range(25):
        try:
            run = overridden(run, random_override(rng, run))
        except TooLargeError:
            refused += 1
        assert run.circuit.size <= 80
    assert refused < 25


@pytest.mark.parametrize(
    "override",
    [
        Override((99,), "ordering", "", (0,)),
        Override((), "ordering", "", (0, 0, 1)),
        Override((), "coin", "", (1,)),
        Override((), "compression", "111*2", (0, 2)),
        Override((), "compression", "111*2", ()),
    ],
)
def test_an_override_that_does_not_fit_is_refused(override):
    with pytest.raises(PsddError, match="by hand"):
        sample(parse(SLIDES), Settings(ordering=("B", "C", "A"), overrides=(override,)))
