"""Vtrees in the UCLA text format."""

from collections.abc import Sequence

from psdd_core import limits
from psdd_core.circuit.vtree import Nested, Vtree
from psdd_core.errors import PsddError
from psdd_core.files.formats import naming_formats
from psdd_core.files.records import fault, name_lines, read_names, records, variables_for
from psdd_core.files.text import decode
from psdd_core.vtrees.typed import parse_vtree, write_vtree


def vtree_text(vtree: Vtree) -> str:
    """The text of the vtree's .vtree file."""
    ids = file_ids(vtree)
    lines = ["c L id variable", "c I id left right", *name_lines(vtree.variables), f"vtree {len(ids)}"]
    # The SDD package can only read nodes in post-order: left child, right child, then parent.
    stack, nodes = [vtree.root], []
    while stack:
        pair = vtree.children[node := stack.pop()]
        stack.extend(pair)
        nodes.append(f"I {ids[node]} {ids[pair[0]]} {ids[pair[1]]}" if pair else f"L {ids[node]} {node + 1}")
    return "\n".join([*lines, *reversed(nodes), ""])


def file_ids(vtree: Vtree) -> list[int]:
    """Each node's id in the file, which is its position from left to right.

    Some programs identify a node by its id and others by its position, so the two are made equal.
    """
    ids = [0] * len(vtree.children)
    for position, x in enumerate(vtree.scope(vtree.root)):
        ids[x] = 2 * position
    last = ids.copy()  # for each node, the id of its rightmost leaf
    for node in vtree.inner:
        left, right = vtree.children[node]
        ids[node], last[node] = last[left] + 1, last[right]
    return ids


def typed_vtree(data: bytes, file: str, variables: Sequence[str]) -> str:
    """A .vtree file as the nested pairs that a user would type, checked against a formula's variables."""
    with naming_formats({file: data}, "vtree"):
        typed = write_vtree(read_vtree(decode(data, file), file), variables)
    parse_vtree(typed, variables)
    return typed


def read_vtree(text: str, file: str = "The vtree") -> Vtree:
    """The vtree in a .vtree file's text. `file` names the file in messages."""
    parentless: dict[str, Nested] = {}
    ids, found, line = set(), set(), 0
    for line, fields in records(text, "vtree", file):
        match fields:
            case ["L" | "I", node, *_] if node in ids:
                raise fault(file, line, "this id is already taken.")
            case ["L", node, variable] if variable.isdecimal() and len(variable) < 10 and int(variable):
                if (x := int(variable) - 1) in found:
                    raise fault(file, line, f"variable {x + 1} already has a leaf.")
                limits.check(x + 1, limits.VARIABLES, file, "variables")
                found.add(x)
                parentless[node] = x
            case ["I", node, left, right]:
                if left == right or left not in parentless or right not in parentless:
                    raise fault(
                        file, line, "each child must stand on an earlier line, and have no other parent."
                    )
                parentless[node] = parentless.pop(left), parentless.pop(right)
            case _:
                raise fault(file, line, "expected “L id variable” or “I id left right”, as in a .vtree file.")
        ids.add(node)
    if not parentless:
        raise PsddError(f"{file} has no nodes.")
    if len(parentless) > 1:
        raise fault(file, line, "the nodes do not join into one tree. Is the file cut short?")
    return Vtree.from_nested(variables_for(list(found), read_names(text, file), file, line), parentless[node])
