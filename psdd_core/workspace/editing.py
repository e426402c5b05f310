"""Changes to a workspace that need the formula or the table to be read first, and so need workers."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES, Example
from psdd_core.logic.columns.binding import typed_names
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import parse_names
from psdd_core.logic.printing.notation import ordering_text
from psdd_core.logic.syntax.parser import parse_ordering
from psdd_core.logic.truth import holds
from psdd_core.sampling.overrides import reorder
from psdd_core.sampling.settings import SETTINGS, Override
from psdd_core.tables.matching import covers
from psdd_core.tables.raw_table import RawTable
from psdd_core.workspace.remote import RemoteCalls
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.workspace import Workspace, words

OPENING_EXAMPLE = EXAMPLES["rain"]


def opening_workspace() -> Workspace:
    """What a visitor without a link sees. It is not `Workspace()`, whose defaults stored links rely on."""
    return Workspace().with_example(OPENING_EXAMPLE)


def is_opening(workspace: Workspace) -> bool:
    """Whether the visitor still has the opening example, for which Explore keeps fewer controls in sight."""
    return workspace.example is OPENING_EXAMPLE and not workspace.uses_upload


def with_typed_formula(workspace: Workspace, formula: str, workers: RemoteCalls) -> Workspace:
    """Set the formula. A new formula deselects a stored model.

    A formula with a mistake does not deselect it, and nor does a return to the earlier formula.
    """
    changed = workspace.change(formula=formula)
    if workspace.selected == "stored" and words(formula) != words(workspace.formula_when_stored):
        with suppress(PsddError):
            _ = Resolved(changed, workers).formula
            return changed.change(selected="sampled")
    return changed


def with_suggestions_updated(workspace: Workspace, workers: RemoteCalls) -> Workspace:
    """Show an example's variables, ordering and rows if they fit the formula, and hide them if they do not.

    What the user typed in those boxes always stays. The example's settings are reset as soon as the formula
    is about other variables.
    """
    variables, ordering = workspace.suggested_variables, workspace.suggested_ordering
    changes: dict[str, Any] = {"suggested_variables": variables, "suggested_ordering": ordering}
    with suppress(PsddError):
        names = typed_names(Resolved(Workspace(workspace.formula), workers).typed_formula)
        if variables:
            changes["variables"] = variables if _mostly_among(names, parse_names(variables, names)) else ""
        if (example := EXAMPLES.get(workspace.suggested_settings)) and not _mostly_among(
            names, example.variables
        ):
            changes |= _resetting(example, workspace)
        resolved = Resolved(workspace.change(**changes), workers)
        if ordering:
            changes["ordering"] = ordering if _fits(ordering, resolved.formula) else ""
        if exact := resolved.workspace.example:
            changes |= {"rows_of": "", "suggested_rows": exact.name, "suggested_settings": exact.name}
        elif (rows := workspace.suggested_rows) and not workspace.uses_upload:
            changes["rows_of"] = rows if workers.run(_rows_fit, rows, resolved.formula) else ""
    return workspace.change(**changes)


def _mostly_among(names: Sequence[str], others: Sequence[str]) -> bool:
    """Whether a formula over `names` is an edit of one over `others`, and not a new problem."""
    return not names or 2 * len(set(names) & set(others)) > len(names)


def _resetting(example: Example, workspace: Workspace) -> dict[str, Any]:
    """The changes that reset the settings which the example set, unless the user has since changed them."""
    unchanged = (name for name in SETTINGS if getattr(workspace, name) == getattr(example.settings, name))
    return {name: SETTINGS[name].default for name in unchanged} | {"suggested_settings": ""}


def _rows_fit(name: str, formula: Formula) -> bool:
    """Whether the example's rows suit the formula. Real rows may break it, but generated rows may not."""
    rows = EXAMPLES[name].data_over(formula)
    return rows is not None and (
        EXAMPLES[name].real or bool(holds(formula.expr, formula.variables, rows).all())
    )


def with_rearrangement(before: Workspace, after: Workspace, workers: RemoteCalls) -> Workspace:
    """Carry a prime ordering that was rearranged by hand at the root over to the changed workspace.

    Other overrides are set aside with their circuit. This one is what the ordering box shows, so the user
    expects the next circuit to follow it.
    """
    rearranged = [each for each in before.overrides if _reorders_the_root(each)]
    same_box = words(after.ordering) == words(before.ordering) != ()
    if (
        rearranged
        and same_box
        and not after.overrides
        and before.basis("overrides") != after.basis("overrides")
    ):
        # A ValueError means that the new formula cannot be read, or has lost one of the variables.
        with suppress(ValueError):
            old, new = (Resolved(each, workers).formula.variables for each in (before, after))
            carried = after.change(
                overrides=(reorder((), (new.index(old[x]) for x in rearranged[-1].answer if x < len(old))),)
            )
            # To check a guided circuit would mean learning it, which is too slow for a callback.
            if carried.guided or not Resolved(carried, workers).refused_override:
                return carried
    return after


def _reorders_the_root(override: Override) -> bool:
    return (override.address, override.choice) == ((), "ordering")


def _fits(ordering: str, formula: Formula) -> bool:
    with suppress(PsddError):
        return set(parse_ordering(ordering, formula)) <= set(formula.variables)
    return False


def ordering_in_force(ordering: str, overrides: Sequence[Override], formula: Formula) -> str:
    """The typed ordering, with any rearrangement that the user has made by hand at the root.

    >>> from psdd_core.logic.syntax.parser import parse
    >>> ordering_in_force("A, B, C", [Override((), "ordering", "", (1, 0))], parse("A | B | C"))
    'B, A, C'
    """
    names = parse_ordering(ordering, formula)
    for override in overrides:
        if _reorders_the_root(override):
            moved = [formula.variables[at] for at in override.answer if at < len(formula.variables)]
            if sorted(moved) == sorted(set(moved) & set(names)):
                in_turn = iter(moved)
                names = tuple(next(in_turn) if name in moved else name for name in names)
                ordering = ordering_text(names, formula.columns)
    return ordering


def with_upload(workspace: Workspace, table: RawTable, workers: RemoteCalls) -> Workspace:
    """Use this table, and learn a circuit from it. An example that is about something else is cleared.

    A link that was waiting for its table keeps the sampler, formula and settings that it named.
    """
    uploaded = workspace.with_table(table)
    if workspace.upload_is_gone or (workspace.uses_upload and uploaded.table_key == workspace.table_key):
        return (
            uploaded if _example_suits(uploaded, table, workers, named=True) else _without_example(uploaded)
        )
    uploaded = uploaded.change(guided=True, all_rows=False)
    if not _example_suits(uploaded, table, workers, named=False):
        return _without_example(uploaded)
    # An ordering that an example suggested would keep the learner from choosing its own.
    return uploaded.change(ordering="") if uploaded.ordering == uploaded.suggested_ordering else uploaded


def _example_suits(workspace: Workspace, table: RawTable, workers: RemoteCalls, named: bool) -> bool:
    """Whether the formula may stay. The user's own formula always stays, so that a mistake is reported.

    The opening example is in the box before the user has chosen anything. So unless a link has `named` it
    for this table, it stays only if every row obeys it.
    """
    if (example := workspace.example) is None:
        return True
    if not covers(table, example.variables):
        return False
    try:
        dataset = Resolved(workspace, workers).uploads[0]
    except PsddError:
        return named
    unchosen = example.text in (OPENING_EXAMPLE.text, Workspace.formula)
    return named or not unchosen or not len(dataset.broken_rows)


def _without_example(workspace: Workspace) -> Workspace:
    """Clear the example's formula, and reset the settings that the example had set."""
    assert workspace.example
    return workspace.without_formula().change(**_resetting(workspace.example, workspace))


def without_upload(workspace: Workspace) -> Workspace:
    """Remove the table. If it gave all of the variables, the opening example takes its place."""
    workspace = workspace.with_table(None).change(guided=False)
    if (workspace.formula, workspace.variables) != ("true", ""):
        return workspace
    return workspace.with_example(OPENING_EXAMPLE).change(selected=workspace.selected)


def without_unfit_upload(workspace: Workspace, workers: RemoteCalls) -> Workspace:
    """Stop using a table that does not fit the formula. The table is kept, so that it can be used again."""
    with suppress(PsddError):
        if Resolved(workspace, workers).uploads:
            return workspace
    return workspace.change(uses_upload=False, guided=workspace.guided and not workspace.uses_upload)
