"""Formula files: the formula language or DIMACS, told apart by their content."""

from collections.abc import Sequence

from psdd_core.errors import PsddError
from psdd_core.files.dimacs import is_dimacs, parse_dimacs
from psdd_core.files.text import Location, decode, read_bytes
from psdd_core.logic.formula import Formula
from psdd_core.logic.notation import lines
from psdd_core.logic.parser import declare, parse


def formula_from_text(text: str, variables: Sequence[str] = ()) -> Formula:
    return declare(parse_dimacs(text), variables) if is_dimacs(text) else parse(text, variables)


def read_formula(path: Location, variables: Sequence[str] = ()) -> Formula:
    return formula_from_text(_text(read_bytes(path), str(path)), variables)


def formula_text(data: bytes, name: str) -> tuple[str, str]:
    """The file as one would type it: the formula, and the variables to declare."""
    if not is_dimacs(text := _text(data, name)):
        return text, ""
    formula = parse_dimacs(text)
    return lines(formula), str(len(formula.variables))


def _text(data: bytes, name: str) -> str:
    if not (text := decode(data, name)).strip():
        raise PsddError(f"{name} is empty. A formula that allows everything is written: true")
    return text
