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
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import distinct, listed, match_names, numbered, text_name
from psdd_core.logic.notation import lines
from psdd_core.logic.parser import declare, parse
from psdd_core.logic.tabled import projected

log = logging.getLogger("psdd_core")


def formula_from_text(text: str, variables: Sequence[str] = (), name: str = "The formula") -> Formula:
    """DIMACS and SDDs number their variables, and `variables` then names them from the first on.

    >>> formula_from_text("p cnf 2 1\\n1 -2 0", ["Car", "Radio", "Satnav"]).variables
    ('Car', 'Radio', 'Satnav')
    """
    with naming_formats({name: text[:20_000].encode(errors="replace")}, "formula"):
        if not (numbers := _numbered(text, name)):
            return parse(text, variables)
    for note in numbers.notes:
        log.warning("%s: %s", name, note)
    return _named(numbers, variables)


def read_formula(path: Location, variables: Sequence[str] = ()) -> Formula:
    """An .sdd has its .vtree beside it."""
    files = {str(path): read_bytes(path)}
    if Path(path).suffix.lower() == ".sdd" and (vtree := Path(path).with_suffix(".vtree")).is_file():
        files[str(vtree)] = read_bytes(vtree)
    name, text = _text(files)
    return formula_from_text(text, variables, name)


def formula_text(files: Mapping[str, bytes]) -> tuple[str, str]:
    """One file, or an .sdd and its .vtree, as one would type it: the formula, and the variables to declare.

    What no short text states stays in the file's own format, which can be pasted too.
    """
    name, text = _text(files)
    with naming_formats(files, "formula"):
        if not (numbers := _numbered(text, name)):
            if wrong_format(files, "formula"):  # any other mistake is best mended in the box
                parse(text)
            return text, ""
    formula = _named(numbers, ())
    if formula.expr.op == "bdd":
        return text, ""
    return "".join(f"# {note}\n" for note in numbers.notes) + lines(formula), names_text(formula.variables)


def names_text(names: tuple[str, ...]) -> str:
    """As a list of variables is typed."""
    return str(len(names)) if names == numbered(len(names)) else ", ".join(map(text_name, names))


def _text(files: Mapping[str, bytes]) -> tuple[str, str]:
    """The name of the formula's file, and one text that holds all that is needed to read it."""
    with naming_formats(files, "formula"):
        texts = {name: decode(data, name) for name, data in files.items()}
        if empty := [name for name, text in texts.items() if not text.strip()]:
            raise PsddError(f"{empty[0]} is empty. A formula that allows everything is written: true")
        vtrees = [name for name, text in texts.items() if has_vtree(text) and not is_sdd(text)]
        others = [name for name in texts if name not in vtrees]
        if len(others) != 1 or len(vtrees) > is_sdd(texts[others[0]]):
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
    # The SDD package heads a DNF with “p cnf” too, so only the file's name tells.
    return name, HEADER.sub("p dnf", text, 1) if name.lower().endswith(".dnf") else text


def _numbered(text: str, name: str) -> Dimacs | None:
    if is_sdd(text):
        return Dimacs(parse_sdd(text, name), None, ())
    return parse_dimacs(text) if is_dimacs(text) else None


def _named(numbers: Dimacs, variables: Sequence[str]) -> Formula:
    formula, own = numbers.formula, numbers.formula.variables
    # A list of the file's own names only puts them in order, or adds to them.
    if len(match_names(own, variables)) < min(len(own), len(variables)):
        names = distinct((*variables[: len(own)], *own[len(variables) :]), "The list of variables")
        formula = renamed(formula, names)
    if numbers.shown is not None:
        kept = {formula.variables[x] for x in numbers.shown}
        hidden = match_names(variables, set(formula.variables) - kept)
        formula, variables = projected(formula, kept), [name for name in variables if name not in hidden]
    return declare(formula, variables)
