"""Formula files: the formula language, DIMACS or an SDD, told apart by their content."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from psdd_core.errors import PsddError
from psdd_core.files.dimacs import HEADER, Dimacs, is_dimacs, parse_dimacs, renamed
from psdd_core.files.formats import naming_formats, wrong_format
from psdd_core.files.sdd import has_vtree, is_sdd, parse_sdd
from psdd_core.files.text import Location, decode, read_bytes
from psdd_core.files.vtree import read_vtree, vtree_text
from psdd_core.logic.bdd.expressions import projected
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import distinct, listed, match_names, numbered, text_name
from psdd_core.logic.printing.notation import lines
from psdd_core.logic.syntax.parser import declare, parse

log = logging.getLogger("psdd_core")


def formula_from_text(text: str, variables: Sequence[str] = (), name: str = "The formula") -> Formula:
    """The formula in a text. For DIMACS or an SDD, `variables` names the numbered variables in order.

    >>> formula_from_text("p cnf 2 1\\n1 -2 0", ["Car", "Radio", "Satnav"]).variables
    ('Car', 'Radio', 'Satnav')
    """
    with naming_formats({name: text[:20_000].encode(errors="replace")}, "formula"):
        if not (parsed := _numbered(text, name)):
            return parse(text, variables)
    for note in parsed.notes:
        log.warning("%s: %s", name, note)
    return _named(parsed, variables)


def read_formula(path: Location, variables: Sequence[str] = ()) -> Formula:
    """The formula in the file at `path`. An .sdd needs its .vtree beside it."""
    files = {str(path): read_bytes(path)}
    if Path(path).suffix.lower() == ".sdd" and (vtree := Path(path).with_suffix(".vtree")).is_file():
        files[str(vtree)] = read_bytes(vtree)
    name, text = _text(files)
    return formula_from_text(text, variables, name)


def formula_text(files: Mapping[str, bytes]) -> tuple[str, str]:
    """What a user would type for one file, or for an .sdd and its .vtree: the formula and its variables.

    A formula that exists only as a BDD has no short text, so the file's own text is returned for it.
    """
    name, text = _text(files)
    with naming_formats(files, "formula"):
        if not (parsed := _numbered(text, name)):
            if wrong_format(files, "formula"):  # Other mistakes are left for the user to mend in the editor.
                parse(text)
            return text, ""
    formula = _named(parsed, ())
    if formula.expr.op == "bdd":
        return text, ""
    return "".join(f"# {note}\n" for note in parsed.notes) + lines(formula), names_text(formula.variables)


def names_text(names: tuple[str, ...]) -> str:
    """The variables as a user would type them: their number if they are X1 to Xn, or else a list."""
    return str(len(names)) if names == numbered(len(names)) else ", ".join(map(text_name, names))


def _text(files: Mapping[str, bytes]) -> tuple[str, str]:
    """The name of the formula's file, and one text that holds all that is needed to read it."""
    with naming_formats(files, "formula"):
        texts = {name: decode(data, name) for name, data in files.items()}
        if empty := [name for name, text in texts.items() if not text.strip()]:
            raise PsddError(f"{empty[0]} is empty. A formula that allows everything is written: true")
        vtrees = [name for name, text in texts.items() if has_vtree(text) and not is_sdd(text)]
        others = [name for name in texts if name not in vtrees]
        if len(others) != 1 or len(vtrees) > 1 or (vtrees and not is_sdd(texts[others[0]])):
            raise PsddError(
                f"Expected one formula file, or an .sdd with its .vtree. Found {listed([*files])}."
            )
    text = texts[name := others[0]]
    if vtrees:
        return name, f"{text}\n{vtree_text(read_vtree(texts[vtrees[0]], vtrees[0]))}"
    if is_sdd(text) and not has_vtree(text):
        raise PsddError(
            f"{name} needs its vtree, which says what variables there are: "
            f"{Path(name).with_suffix('.vtree').name}, beside it or opened with it."
        )
    # The SDD package starts a DNF with “p cnf” too, so only the file's name shows that it is one.
    return name, HEADER.sub("p dnf", text, 1) if name.lower().endswith(".dnf") else text


def _numbered(text: str, name: str) -> Dimacs | None:
    """The text parsed as an SDD or as DIMACS, whose variables are numbered. None if it is neither."""
    if is_sdd(text):
        return Dimacs(parse_sdd(text, name), None, ())
    return parse_dimacs(text) if is_dimacs(text) else None


def _named(parsed: Dimacs, variables: Sequence[str]) -> Formula:
    """The formula with the user's names for its variables, projected if the file asks for that."""
    formula, own = parsed.formula, parsed.formula.variables
    # If the user lists the file's own names, the list only reorders or adds variables, and renames none.
    if len(match_names(own, variables)) < min(len(own), len(variables)):
        names = distinct((*variables[: len(own)], *own[len(variables) :]), "The list of variables")
        formula = renamed(formula, names)
    if parsed.shown is not None:
        kept = {formula.variables[x] for x in parsed.shown}
        hidden = match_names(variables, set(formula.variables) - kept)
        formula, variables = projected(formula, kept), [name for name in variables if name not in hidden]
    return declare(formula, variables)
