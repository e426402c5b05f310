"""The circuit that was kept and the present one, made ready for a fair comparison."""

from dataclasses import replace
from typing import NamedTuple

from psdd_core.circuit.circuit import Circuit
from psdd_core.rows import Cases
from psdd_core.sampling.settings import SETTINGS
from psdd_core.tables.options import TableOptions
from psdd_core.walkthroughs.side_by_side import DescribedCircuit
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.workspace import Workspace

LEARNED_AGAIN = "To be scored on held-out rows, a learned circuit is learned here without them."


class TwoCircuits(NamedTuple):
    kept: DescribedCircuit
    now: DescribedCircuit
    resolved: Resolved
    """The workspace that gave the present circuit. The rows are over its formula's variables."""
    held_out: Cases
    """Rows that neither circuit has seen. There may be none."""
    note: str


def two_circuits(resolved: Resolved, kept: Workspace) -> TwoCircuits:
    """The circuit of the workspace `kept`, and the sampled circuit of `resolved`."""
    now, notes = resolved.changed(selected="sampled", all_rows=False), []
    if kept.table_key == now.workspace.table_key and kept.split_key != now.workspace.split_key:
        kept = replace(kept, held_out=now.workspace.held_out, split_seed=now.workspace.split_seed)
        notes.append("Both circuits use the present split.")
    pair = [Resolved(kept, resolved.workers), now]
    if any(each.scoring_learns_again and (each.workspace.overrides or each.workspace.edits) for each in pair):
        # Choices by hand belong to the circuit that saw every row, which no held-out row can judge.
        scored = False
    else:
        if any(each.scoring_learns_again for each in pair):
            notes.append(LEARNED_AGAIN)
        pair = [each.scoring for each in pair]
        scored = _same_rows(pair[0].workspace, pair[1].workspace)
    held_out = pair[1].split.test_cases.take(slice(None if scored else 0))
    return TwoCircuits(described(pair[0]), described(pair[1]), pair[1], held_out, " ".join(notes))


def described(resolved: Resolved) -> DescribedCircuit:
    """The sampled circuit, with the choices that made it."""
    workspace, circuit = resolved.workspace, resolved.model
    assert isinstance(circuit, Circuit)
    reading = workspace.reading if workspace.uses_upload else TableOptions()
    choices = {
        "the formula": " ".join(workspace.formula.split()) or "⊤",
        "the extra variables": workspace.variables or "none",
        "the prime ordering": workspace.ordering or "random",
        **{f"“{each.label}”": each.in_words(getattr(workspace, name)) for name, each in SETTINGS.items()},
        "guidance by data": "on" if workspace.guided else "off",
        "the pseudocount": f"{workspace.pseudocount:g}",
        "the table": workspace.train.name if workspace.uses_upload and workspace.train else "none",
        "the test file": workspace.test.name if workspace.uses_upload and workspace.test else "none",
        "the kinds and cut points": "automatic" if reading == TableOptions() else "yours",
        "the choices by hand": str(len(resolved.run_inputs.settings.overrides)),
        "the edited weights": str(len(workspace.edits)),
    }
    return DescribedCircuit(circuit, tuple(choices.items()), (workspace.overrides, workspace.edits, reading))


def _same_rows(kept: Workspace, now: Workspace) -> bool:
    """Whether the rows that are now held out are sure to be new to the kept circuit too."""
    if not (kept.uses_upload and now.uses_upload):
        return True
    return kept.table_key == now.table_key and now.split_key in ((), kept.split_key)
