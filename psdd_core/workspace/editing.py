"""The changes that depend on what the formula says."""

from collections.abc import Sequence
from contextlib import suppress

from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import parse_names
from psdd_core.logic.notation import ordering_text
from psdd_core.logic.parser import parse_ordering
from psdd_core.sampling.settings import Override
from psdd_core.tables.matching import covers
from psdd_core.tables.table import RawTable
from psdd_core.workspace.resolved import RemoteCalls, Resolved
from psdd_core.workspace.workspace import Workspace


def retyped(workspace: Workspace, formula: str, workers: RemoteCalls) -> Workspace:
    """What the user typed in the other boxes stays. What an example put there shows only while it fits."""
    variables, ordering = workspace.suggested_variables, workspace.suggested_ordering
    changes = {"formula": formula, "suggested_variables": variables, "suggested_ordering": ordering}
    with suppress(PsddError):
        if variables:
            names = Resolved(Workspace(formula), workers).typed_formula.variables
            related = not names or not set(names).isdisjoint(parse_names(variables, names))
            changes["variables"] = variables if related else ""
        if ordering:
            parsed = Resolved(workspace.change(**changes), workers).formula
            changes["ordering"] = ordering if _fits(ordering, parsed) else ""
    return workspace.change(**changes, in_hand=workspace.in_hand.replace("held", "sampled"))


def _fits(ordering: str, formula: Formula) -> bool:
    with suppress(PsddError):
        return set(parse_ordering(ordering, formula)) <= set(formula.variables)
    return False


def ordering_in_force(ordering: str, overrides: Sequence[Override], formula: Formula) -> str:
    """The typed ordering, as the user has since rearranged it at the root by hand.

    >>> from psdd_core.logic.parser import parse
    >>> ordering_in_force("A, B, C", [Override((), "ordering", "", (1, 0))], parse("A | B | C"))
    'B, A, C'
    """
    names = parse_ordering(ordering, formula)
    for override in overrides:
        if (override.address, override.choice) == ((), "ordering"):
            moved = [formula.variables[at] for at in override.answer if at < len(formula.variables)]
            if sorted(moved) == sorted(set(moved) & set(names)):
                places = iter(moved)
                names = tuple(next(places) if name in moved else name for name in names)
                ordering = ordering_text(names, formula.columns)
    return ordering


def with_upload(workspace: Workspace, table: RawTable) -> Workspace:
    """An example gives way to a table that is about something else."""
    if (example := workspace.example) and not covers(table, example.variables):
        workspace = workspace.without_formula()
    return workspace.with_table(table)


def without_unfit_upload(workspace: Workspace, workers: RemoteCalls) -> Workspace:
    """And a table gives way to an example. It is kept, to be used again."""
    try:
        fits = bool(Resolved(workspace, workers).uploads)
    except PsddError:
        fits = False
    return workspace.change(uses_upload=fits)
