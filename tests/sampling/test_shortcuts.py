"""Shortcuts only save time: the algorithm itself gives the same circuits."""

from dataclasses import fields
from random import Random
from types import SimpleNamespace

import pytest

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.sampling.budget import ElementBudget, fulfil
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings


class AskingChance:
    """A guide that passes every question on to chance. The sampler takes no shortcut past a guide."""

    order = ()

    def grow(self, draft, requests, elements_left, seed):
        budget = ElementBudget(draft, elements_left, Random(seed))
        chance = budget.chooser
        budget.chooser = SimpleNamespace(
            ordering=chance.ordering, coin=chance.coin, compression=chance.compression
        )
        return fulfil(requests, draft, budget)


@pytest.mark.parametrize("name", ["phi6", "phi7"])
@pytest.mark.parametrize(
    "options", [{}, {"marginalize": 0.2, "merge": 0.3}, {"compress": "none", "relax": 4}, {"forget": False}]
)
def test_a_circuit_is_the_one_that_asking_every_question_gives(name, options):
    formula, settings = EXAMPLES[name].formula, Settings(seed=1, max_elements=30_000, **options)
    quick, slow = sample(formula, settings), sample(formula, settings, guide=AskingChance())
    assert quick.circuit.structure == slow.circuit.structure


def other_values():
    """For each switch and each probability among the settings, a value that is not its default."""
    for field in fields(Settings):
        # The smallest circuit involves no choice, and a guide ignores that setting.
        if isinstance(field.default, bool | float) and field.name != "smallest":
            yield {field.name: not field.default if isinstance(field.default, bool) else 0.3}


@pytest.mark.parametrize("options", [*other_values()], ids=str)
def test_no_setting_is_missed_by_the_shortcuts(options):
    formula, settings = EXAMPLES["phi6"].formula, Settings(seed=1, max_elements=3_000, **options)
    quick, slow = sample(formula, settings), sample(formula, settings, guide=AskingChance())
    assert quick.circuit.structure == slow.circuit.structure
