"""Turns the fields of a link in an earlier format into those of today's format.

In format 1, each page had a circuit of its own. In formats 1 and 2, the sampler took the binary variables of
a many-valued column one by one.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from zlib import crc32

from psdd_core.circuit.mixture import Psdd, members
from psdd_core.errors import PsddError
from psdd_core.files.dimacs import HEADER, parse_dimacs
from psdd_core.files.formula import names_text
from psdd_core.files.link import FIRST_VERSION, VERSION, read_value, write_value
from psdd_core.logic.expression import TRUE
from psdd_core.logic.names import parse_names
from psdd_core.logic.syntax.parser import declare, parse, parse_over
from psdd_core.logic.syntax.tokens import IFF_CHAINS, IffChainError
from psdd_core.sampling.replay import FORCED_ONE_BY_ONE
from psdd_core.sampling.settings import SETTINGS
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.query.question import CircuitQuestion
from psdd_core.workspace.links.link import BESIDE, with_link
from psdd_core.workspace.links.renumbering import query_place, sampler_step
from psdd_core.workspace.remote import RemoteCalls
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.workspace import Workspace

_FORMULAS = {"formula", "event", "given", "bdd-formula", "bdd-second", "lesson-formula", "lesson-given"}
"""The fields that hold a formula."""
_ON_QUERY = "query-pseudocount", "all-rows", "weights", "query-node"
"""The fields of format 1 that described the Query page's own circuit."""


def migrated(version: str, old: Mapping[str, str], page: str, workers: RemoteCalls) -> dict[str, str]:
    """Convert the `old` fields, of format `version`, so that `page` shows what it showed in that format."""
    if version == VERSION or not old:
        return dict(old)
    if version == FIRST_VERSION:
        return _from_format_1(old, page, workers)
    return _with_split_columns(old, workers)


def _with_split_columns(old: Mapping[str, str], workers: RemoteCalls) -> dict[str, str]:
    """Turn `whole_columns` off wherever that could change the circuit of a seed."""
    fields, workspace = dict(old), with_link(Workspace(), old)[0]
    for prefix, each in ("", workspace), (BESIDE, workspace.beside):
        if each and not each.guided and _may_have_many_valued_columns(Resolved(each, workers)):
            fields.setdefault(prefix + SETTINGS["whole_columns"].link, "false")
    return fields


def _may_have_many_valued_columns(resolved: Resolved) -> bool:
    try:
        return resolved.workspace.uses_upload or bool(resolved.formula.columns)
    except PsddError:
        return False  # The link never showed a circuit.


def _from_format_1(old: Mapping[str, str], page: str, workers: RemoteCalls) -> dict[str, str]:
    fields = {name: value for name, value in old.items() if name not in (*_ON_QUERY, "lesson-at")}
    if HEADER.search(fields.get("formula", "")):
        with suppress(PsddError):
            fields |= _plain_dimacs(fields["formula"], fields.get("variables", ""))
    for name in _FORMULAS & fields.keys():
        fields[name] = workers.run(keep_iff_chains, fields[name])
    fields = _with_split_columns(fields, workers)
    if page == "query" or "event" in old or "query-step" in old:
        fields.setdefault("ask", "probability")
    # Explore's finished circuit ignored the pseudocount, and Query had a pseudocount of its own.
    if page == "explore" and old.get("view") == "circuit":
        fields.pop("pseudocount", None)
    elif page == "query" or (page != "likelihood" and any(name in old for name in _ON_QUERY)):
        fields |= {"pseudocount": old.get("query-pseudocount", "1"), "all-rows": old.get("all-rows", "false")}
        for name, new_name in ("weights", "edits"), ("query-node", "query-node"):
            with suppress(PsddError):
                # These two fields began with the checksum of their circuit, and applied to no other.
                written: tuple[Any, ...] = read_value(old.get(name, "[]"), ())
                if written and written[0] == _checksum(_resolved(fields, workers).unedited):
                    fields[new_name] = write_value(written[1:])
    for name, renumbered in ("step", _step), ("query-node", _query_node):
        with suppress(PsddError):
            if name in fields:
                fields[name] = write_value(renumbered(fields, _resolved(fields, workers)))
    return fields


def keep_iff_chains(text: str) -> str:
    """Format 1 allowed A <-> B <-> C, which is now refused unless a comment in the formula allows it."""
    try:
        parse(text)
    except PsddError as error:
        return f"{text}\n{IFF_CHAINS}" if isinstance(error, IffChainError) else text
    return text


def _resolved(fields: Mapping[str, str], workers: RemoteCalls) -> Resolved:
    return Resolved(with_link(Workspace(), fields)[0], workers)


def _step(fields: Mapping[str, str], resolved: Resolved) -> int:
    """Today's number for the step of the sampler that the link showed."""
    step, place = read_value(fields["step"], 0), Location.linked(read_value(fields.get("node", "[]"), ()))
    if len(resolved.formula.variables) <= FORCED_ONE_BY_ONE:
        return step
    return resolved.workers.run(sampler_step, resolved.run_inputs, place, step)


def _query_node(fields: Mapping[str, str], resolved: Resolved) -> tuple[int, ...]:
    """Today's number for the node that the link had opened in Query's arithmetic."""
    written: tuple[Any, ...] = read_value(fields["query-node"], ())
    match written, fields.get("ask"), fields.get("given", "").strip():
        case (int(node), int(skip)), "marginals" | "entropy" | "count" as kind, str(given) if given:
            model, run = resolved.model, resolved.workers.run
            question = CircuitQuestion(model, kind, TRUE, run(parse_over, given, model.variables))
            return run(query_place, question, node, skip)
    return written


def _checksum(model: Psdd) -> int:
    """The checksum by which format 1 recognised a circuit."""
    return crc32(b"".join(circuit.log_parameters.astype("<f4").tobytes() for circuit in members(model)))


def _plain_dimacs(text: str, variables: str) -> dict[str, str]:
    """A DIMACS formula as format 1 read it.

    Format 1 ignored the comments that name variables or project them away, and added every extra variable.
    """
    plain = re.sub(r"(?m)^[ \t]*c", "#", text)
    names = declare(parse_dimacs(plain).formula, parse_names(variables)).variables
    return {"formula": plain, "variables": names_text(names) if variables else ""}
