"""What a workspace's choices are judged by: the effects among its steps, and a circuit to keep beside."""

from psdd_core.circuit.circuit import Circuit
from psdd_core.errors import PsddError
from psdd_core.tables.options import TableOptions
from psdd_core.walkthroughs.sampler.effects import EffectsRequest
from psdd_core.walkthroughs.side_by_side import DescribedCircuit, rows_checksum
from psdd_core.workspace.resolved import Resolved

MOST_VARIABLES_UNASKED = 100
"""Over more, even making up the rows would delay the steps."""


def effects_request(resolved: Resolved, asked_from: int | None) -> EffectsRequest | None:
    """None if there are no rows to judge by: the steps are still worth seeing."""
    if asked_from is None and len(resolved.formula.variables) > MOST_VARIABLES_UNASKED:
        return EffectsRequest(resolved.sampler, unasked_elements=0)
    try:
        return EffectsRequest(resolved.sampler, resolved.split.train, resolved.split.test, asked_from)
    except PsddError:
        return None


def described(resolved: Resolved) -> DescribedCircuit:
    """The sampled circuit, fitted to the training rows alone."""
    resolved = resolved.changed(in_hand="sampled", all_rows=False)
    workspace, circuit = resolved.workspace, resolved.model
    assert isinstance(circuit, Circuit)
    choices = {
        "the formula": " ".join(workspace.formula.split()) or "⊤",
        "the extra variables": workspace.variables or "none",
        "the prime ordering": workspace.ordering or "random",
        "p": f"{workspace.marginalize:g}",
        "the seed": workspace.seed,
        "compression": workspace.compress,
        "the vtree": workspace.vtree,
        "the budget": workspace.max_elements or "automatic",
        "merging": f"{workspace.merge:g}",
        "relaxation": workspace.relax or "off",
        "guidance by data": "on" if workspace.guided else "off",
        "the pseudocount": f"{workspace.pseudocount:g}",
        "the table": workspace.train.name if workspace.uses_upload and workspace.train else "none",
        "the test file": workspace.test.name if workspace.uses_upload and workspace.test else "none",
        "the kinds and cut points": "yours"
        if workspace.uses_upload and workspace.reading != TableOptions()
        else "automatic",
        "the choices by hand": len(resolved.explored.settings.overrides),
        "the edited weights": len(workspace.edits),
    }
    words = tuple((name, str(value)) for name, value in choices.items())
    by_hand = workspace.overrides, workspace.edits, workspace.uses_upload and workspace.reading
    return DescribedCircuit(
        circuit, words, by_hand, workspace.pseudocount, rows_checksum(resolved.split.train)
    )
