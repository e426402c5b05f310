"""Writes a workspace as the fields of a link, and reads it back. For uploads, a link has only checksums."""

from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, cast, get_args

from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.link import read_overrides, read_value, write_value
from psdd_core.learners.growth.snapshot import Move
from psdd_core.sampling.settings import SETTINGS
from psdd_core.walkthroughs.grow.story import PSEUDOCODE
from psdd_core.walkthroughs.query.question import Edit
from psdd_core.workspace.workspace import CircuitKind, Workspace

_STORED = "held"
"""How a link spells the kind of circuit that the workspace calls "stored"."""

Allowed = Container[Any] | Callable[[Any], bool] | None
"""The values that a field may have: a collection of them, a test, or None for any value of its type."""


def _read_moves(written: str, like: tuple[Move, ...]) -> tuple[Move, ...]:
    moves = []
    for parts in cast(tuple[Any, ...], read_value(written, like)):
        match parts:
            case (int(at), str(kind), int(target), tuple(elements)):
                moves.append(Move(at, kind, target, elements))
            case _:
                raise PsddError("It is not a list of splits and clones.")
    return tuple(moves)


def read_edits(written: str, like: tuple[Edit, ...] = ()) -> tuple[Edit, ...]:
    edits = []
    for parts in cast(tuple[Any, ...], read_value(written, like)):
        match parts:
            case (int(member), int(edge), int(weight) | float(weight)):
                edits.append((member, edge, float(weight)))
            case _:
                raise PsddError("It is not a list of weights.")
    return tuple(edits)


def _read_kind(written: str, default: str) -> str:
    return "stored" if written == _STORED else written


def _write_kind(kind: str) -> str:
    return _STORED if kind == "stored" else kind


class LinkedField(NamedTuple):
    """A field of `Workspace`, with its allowed values and how a link spells them."""

    field: str
    among: Allowed = None
    read: Callable[[str, Any], Any] = read_value
    write: Callable[[Any], str] = write_value


FIELDS = {
    "formula": LinkedField("formula"),
    "variables": LinkedField("variables"),
    "ordering": LinkedField("ordering"),
    **{setting.link: LinkedField(name, setting.allows) for name, setting in SETTINGS.items()},
    "guided": LinkedField("guided"),
    "upload": LinkedField("uses_upload"),
    "table": LinkedField("upload_checksums"),
    "rows-of": LinkedField("rows_of", EXAMPLES),
    "held-out": LinkedField("held_out", range(5, 55, 5)),
    "split": LinkedField("split_seed", range(10**6)),
    "pseudocount": LinkedField("pseudocount", lambda value: 0 <= value <= 1000),
    "all-rows": LinkedField("all_rows"),
    "grow-method": LinkedField("grow_method", PSEUDOCODE),
    "grow-start": LinkedField("grow_start", ("compiled", "sampled")),
    "grow-operations": LinkedField("grow_operations", range(1, 31)),
    "in-hand": LinkedField("selected", get_args(CircuitKind), _read_kind, _write_kind),
    "overrides": LinkedField("overrides", read=read_overrides),
    "grow-moves": LinkedField("moves", read=_read_moves),
    "edits": LinkedField("edits", read=read_edits),
}
"""The fields that a link holds, by their names in the link. Stored links depend on these names."""
BESIDE = "beside."
"""The prefix of the kept circuit's fields. As a field by itself, it says that a circuit is kept."""


def is_workspace_field(name: str) -> bool:
    """A link's other fields are view settings, such as the step in Explore."""
    return name.removeprefix(BESIDE) in (*FIELDS, "")


def link_fields(workspace: Workspace) -> dict[str, str]:
    """The link's fields for this workspace. A field that has its default value is left out.

    >>> link_fields(Workspace().with_formula("A | B").change(seed=3))
    {'formula': 'A | B', 'seed': '3'}
    """
    defaults = _defaults(own_formula=workspace.formula != Workspace.formula)
    fields = {
        name: linked.write(value)
        for name, linked in FIELDS.items()
        if (value := getattr(workspace, linked.field)) != getattr(defaults, linked.field)
    }
    if not workspace.uses_upload:
        fields.pop("table", None)
    if workspace.beside:
        fields[BESIDE] = ""
        fields |= {BESIDE + name: value for name, value in link_fields(workspace.beside).items()}
    return fields


def with_link(workspace: Workspace, fields: Mapping[str, str]) -> tuple[Workspace, list[str]]:
    """The workspace that the link describes, and a message for each field that had to be ignored.

    The visitor's present `workspace` supplies what a link cannot hold: the uploads and the stored model.
    """
    defaults, values, notices = _defaults(own_formula="formula" in fields), {}, []
    for name, (field, among, read, _) in FIELDS.items():
        values[field] = getattr(defaults, field)
        try:
            if name in fields:
                values[field] = read_field(name, fields[name], values[field], among, read)
        except PsddError as error:
            notices.append(str(error))
    if checksums := values["upload_checksums"]:
        values |= workspace.uploads_matching(checksums)._asdict()
    else:
        values["upload_checksums"] = workspace.uploads.checksums
    values["beside"] = None
    if BESIDE in fields:
        kept_fields = {name: fields[BESIDE + name] for name in FIELDS if BESIDE + name in fields}
        values["beside"], more = with_link(Workspace(), kept_fields)
        notices += more
    return _with_suggestions(workspace.change(**values), workspace), notices


def _with_suggestions(opened: Workspace, before: Workspace) -> Workspace:
    """A link does not say who filled a box. Text that an example would put there counts as a suggestion."""
    example = opened.rows_example
    source = opened.with_example(example) if example else before
    return replace(
        opened,
        suggested_variables=opened.variables if opened.variables == source.suggested_variables else "",
        suggested_ordering=opened.ordering if opened.ordering == source.suggested_ordering else "",
        suggested_rows=example.name if example else "",
        suggested_settings=example.name if example else "",
    )


def read_field(name: str, written: str, default: Any, among: Allowed, read: Callable[[str, Any], Any]) -> Any:
    """The value of one field of a link. A value that is not allowed raises a PsddError naming the field."""
    try:
        value = read(written, default)
        allowed = among(value) if callable(among) else among is None or value in among
        if not allowed and value != default:
            raise PsddError(f"“{written[:40]}” is not among its choices.")
    except PsddError as error:
        raise PsddError(f"The link's {name} was ignored. {error}") from None
    return value


def _defaults(own_formula: bool) -> Workspace:
    """The values of the fields that a link omits. The opening ordering suits only the opening formula."""
    return Workspace(ordering="") if own_formula else Workspace()
