"""The fields of a workspace that a link holds. Of an upload there is only its mark."""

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

_STORED = "held"  # How in-hand spells the circuit kind "stored".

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
"""By their names in a link."""
BESIDE = "beside."
"""Before each name for the circuit that is kept beside. Alone, it says that there is one."""


def is_workspace_field(name: str) -> bool:
    return name.removeprefix(BESIDE) in (*FIELDS, "")


def link_fields(workspace: Workspace) -> dict[str, str]:
    """
    >>> link_fields(Workspace().with_formula("A | B").change(seed=3))
    {'formula': 'A | B', 'seed': '3'}
    """
    plain = _defaults(own_formula=workspace.formula != Workspace.formula)
    values = {name: getattr(workspace, linked.field) for name, linked in FIELDS.items()}
    own = {
        name: FIELDS[name].write(value)
        for name, value in values.items()
        if value != getattr(plain, FIELDS[name].field)
    }
    if not workspace.uses_upload:
        own.pop("table", None)
    if workspace.beside:
        own |= {BESIDE + name: value for name, value in ({"": ""} | link_fields(workspace.beside)).items()}
    return own


def with_link(workspace: Workspace, fields: Mapping[str, str]) -> tuple[Workspace, list[str]]:
    """With the link's values or their defaults, and its own uploads. Also says what was ignored, and why."""
    plain, values, notices = _defaults(own_formula="formula" in fields), {}, []
    for name, (field, among, read, _) in FIELDS.items():
        values[field] = getattr(plain, field)
        try:
            if name in fields:
                values[field] = read_field(name, fields[name], values[field], among, read)
        except PsddError as error:
            notices.append(str(error))
    if mark := values["upload_checksums"]:
        values |= workspace.uploads_matching(mark)._asdict()
    else:
        values["upload_checksums"] = workspace.uploads.checksums
    values["beside"] = None
    if BESIDE in fields:
        own = {name: fields[BESIDE + name] for name in FIELDS if BESIDE + name in fields}
        values["beside"], more = with_link(Workspace(), own)
        notices += more
    opened = workspace.change(**values)
    # What an example put in the boxes is still not the user's own.
    source = opened.with_example(example) if (example := opened.rows_example) else workspace
    return replace(
        opened,
        suggested_variables=source.suggested_variables * (source.suggested_variables == opened.variables),
        suggested_ordering=source.suggested_ordering * (source.suggested_ordering == opened.ordering),
        suggested_rows=example.name if example else "",
    ), notices


def read_field(name: str, written: str, default: Any, among: Allowed, read: Callable[[str, Any], Any]) -> Any:
    try:
        value = read(written, default)
        allowed = among(value) if callable(among) else among is None or value in among
        if not allowed and value != default:
            raise PsddError(f"“{written[:40]}” is not among its choices.")
    except PsddError as error:
        raise PsddError(f"The link's {name} was ignored. {error}") from None
    return value


def _defaults(own_formula: bool) -> Workspace:
    """The default ordering belongs to the default formula."""
    return Workspace(ordering="") if own_formula else Workspace()
