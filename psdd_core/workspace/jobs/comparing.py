"""How Explore's steps fit and score the circuits that a choice could have given."""

from dataclasses import replace

from psdd_core.errors import PsddError
from psdd_core.walkthroughs.sampler.effects import EffectsRequest
from psdd_core.workspace.resolved import Resolved

MOST_VARIABLES_UNASKED = 100
"""With more variables, even drawing random rows would delay the steps, so the user must ask to compare."""


def effects_request(resolved: Resolved, asked_from: int | None) -> EffectsRequest | None:
    """How Explore compares the ways that a choice could go. None if the rows cannot be read."""
    inputs = resolved.run_inputs
    sampler = replace(resolved.sampler, settings=inputs.settings)
    if asked_from is None and len(resolved.formula.variables) > MOST_VARIABLES_UNASKED:
        return EffectsRequest(sampler, unasked_elements=0)
    try:
        split = resolved.split
    except PsddError:
        return None
    # A guide that was learned from every row has no held-out rows to be scored on.
    held_out = split.test_cases.take(slice(0 if resolved.scoring_learns_again else None))
    return EffectsRequest(sampler, split.train_cases, held_out, asked_from, guide=inputs.guide)
