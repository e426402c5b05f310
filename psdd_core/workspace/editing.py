"""The changes that depend on what the formula says."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import parse_names
from psdd_core.logic.notation import ordering_text
from psdd_core.logic.parser import parse_ordering
from psdd_core.logic.truth import holds
from psdd_core.sampling.settings import Override
from psdd_core.tables.matching import covers
from psdd_core.tables.table import RawTable
from psdd_core.workspace.resolved import RemoteCalls, Resolved
from psdd_core.workspace.workspace import SETTINGS, Workspace

_SAMPLING = {*SETTINGS, "guided"} - {"overrides"}


def retyped(workspace: Workspace, formula: str, workers: RemoteCalls) -> Workspace:
    """Another formula takes a held circuit out of the hand. A typo does not, and nor does mending it."""
    if workspace.in_hand != "held":
        return workspace.change(formula=formula)
    before = workspace.formula if workspace.formula_before_typo is None else workspace.formula_before_typo
    try:
        _names(formula, workers)
    except PsddError:
        return workspace.change(formula=formula, formula_before_typo=before)
    return workspace.change(
        formula=formula, in_hand="held" if formula.split() == before.split() else "sampled"
    )


def refitted(workspace: Workspace, workers: RemoteCalls) -> Workspace:
    """An example's variables, ordering and rows show only while they fit. What the user typed stays."""
    variables, ordering = workspace.suggested_variables, workspace.suggested_ordering
    changes = {"suggested_variables": variables, "suggested_ordering": ordering}
    with suppress(PsddError):
        if variables:
            names = _names(workspace.formula, workers)
            related = not names or not set(names).isdisjoint(parse_names(variables, names))
            changes["variables"] = variables if related else ""
        resolved = Resolved(workspace.change(**changes), workers)
        if ordering:
            changes["ordering"] = ordering if _fits(ordering, resolved.formula) else ""
        if exact := resolved.workspace.example:
            changes |= {"rows_of": "", "suggested_rows": exact.name}
        elif (rows := workspace.suggested_rows) and not workspace.uses_upload:
            changes["rows_of"] = rows if workers.run(_rows_fit, rows, resolved.formula) else ""
    return workspace.change(**changes)


def _names(formula: str, workers: RemoteCalls) -> tuple[str, ...]:
    return Resolved(Workspace(formula), workers).typed_formula.variables


def _rows_fit(name: str, formula: Formula) -> bool:
    """Real rows may well break a formula. Drawn ones are of use only if none does."""
    example = EXAMPLES[name]
    variables = example.formula.variables
    if set(formula.variables) != set(variables):
        return False
    return example.real or bool(holds(formula.expr, variables, example.data()).all())


def with_setting(workspace: Workspace, changes: Mapping[str, object], workers: RemoteCalls) -> Workspace:
    """The box shows the ordering as it was rearranged by hand, so that goes on into the next sample."""
    changed = workspace.change(**changes)
    rearranged = tuple(each for each in workspace.overrides if _reorders_the_root(each))
    if rearranged and workspace.ordering and not changed.overrides and changes.keys() <= _SAMPLING:
        with suppress(PsddError):
            if not (carried := Resolved(changed, workers).changed(overrides=rearranged)).refused_override:
                return carried.workspace
    return changed


def _reorders_the_root(override: Override) -> bool:
    return (override.address, override.choice) == ((), "ordering")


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
        if _reorders_the_root(override):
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
