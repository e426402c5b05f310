"""Explore's comparisons: of the ways that one choice could go, and of a kept circuit with the present one."""

from dataclasses import replace

from psdd_core.circuit.circuit import Circuit
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import own_picture
from psdd_core.sampling.settings import SETTINGS
from psdd_core.tables.options import TableOptions
from psdd_core.walkthroughs.sampler.effects import EffectsRequest
from psdd_core.walkthroughs.side_by_side import DescribedCircuit, side_by_side
from psdd_core.walkthroughs.walkthrough import Walkthrough
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.workspace import Workspace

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


def described(resolved: Resolved) -> DescribedCircuit:
    """The sampled circuit, with the choices that made it."""
    workspace, circuit = resolved.workspace, resolved.model
    assert isinstance(circuit, Circuit)
    choices = {
        "the formula": " ".join(workspace.formula.split()) or "⊤",
        "the extra variables": workspace.variables or "none",
        "the prime ordering": workspace.ordering or "random",
        **{f"“{each.label}”": each.in_words(getattr(workspace, name)) for name, each in SETTINGS.items()},
        "guidance by data": "on" if workspace.guided else "off",
        "the pseudocount": f"{workspace.pseudocount:g}",
        "the table": workspace.train.name if workspace.uses_upload and workspace.train else "none",
        "the test file": workspace.test.name if workspace.uses_upload and workspace.test else "none",
        "the kinds and cut points": "yours"
        if workspace.uses_upload and workspace.reading != TableOptions()
        else "automatic",
        "the choices by hand": len(resolved.run_inputs.settings.overrides),
        "the edited weights": len(workspace.edits),
    }
    words = tuple((name, str(value)) for name, value in choices.items())
    by_hand = workspace.overrides, workspace.edits, workspace.uses_upload and workspace.reading
    return DescribedCircuit(circuit, words, by_hand)


def two_circuits(resolved: Resolved, kept: Workspace, chart: bool) -> Walkthrough:
    """The kept circuit beside the sampled one, compared on held-out rows that neither has seen."""
    now, note = resolved.changed(selected="sampled", all_rows=False), ""
    if kept.table_key == now.workspace.table_key and kept.split_key != now.workspace.split_key:
        kept = replace(kept, held_out=now.workspace.held_out, split_seed=now.workspace.split_seed)
        note = "Both circuits use the present split."
    pair = [Resolved(kept, resolved.workers), now]
    if any(each.scoring_learns_again and (each.workspace.overrides or each.workspace.edits) for each in pair):
        # Choices by hand belong to the circuit that saw every row, which no held-out row can judge.
        scored = False
    else:
        if any(each.scoring_learns_again for each in pair):
            note += " To be scored on held-out rows, a learned circuit is learned here without them."
        pair = [each.scoring for each in pair]
        scored = _same_rows(*pair)
    held_out = pair[1].split.test_cases.take(slice(None if scored else 0))
    picture = own_picture(pair[1].formula)
    return resolved.workers.run(side_by_side, *map(described, pair), held_out, picture, chart, note.strip())


def _same_rows(kept: Resolved, now: Resolved) -> bool:
    """Whether the rows that are now held out are sure to be new to the kept circuit too."""
    before, after = kept.workspace, now.workspace
    if not (before.uses_upload and after.uses_upload):
        return True
    return before.table_key == after.table_key and after.split_key in ((), before.split_key)
