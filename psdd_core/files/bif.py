"""Bayesian networks in the Bayesian Interchange Format (BIF)."""

import math
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.records import fault
from psdd_core.logic.names import counted, listed
from psdd_core.networks.network import Network, NetworkVariable
from psdd_core.rows import Floats

ROUNDING = 0.011
"""How far from 1 a row's probabilities may add up, as three times 0.33 does. The row is then normalised."""

_GRAMMAR = r"""
start: (network | variable | probability)*
network: "network" WORD* "{" _PROPERTY* "}"
variable: "variable" WORD "{" _PROPERTY* "type" "discrete" "[" SIZE "]" "{" words "}" ";" _PROPERTY* "}"
probability: "probability" "(" WORD "|"? parents ")" "{" (_PROPERTY | row | table | default)* "}"
parents: (WORD ","?)*
row: "(" words ")" words ";"
table: "table" words ";"
default: "default" words ";"
words: (WORD ","?)+

SIZE: /\d{1,9}/
WORD: /"[^"\n]*"|(?:(?!\/[\/*])[^\s{}()\[\],;|"])+/
_PROPERTY.2: /property\b(?:"[^"]*"|[^;"])*;/
%ignore /\s+|\/\/.*|\/\*[\s\S]*?\*\//
"""


def read_bif(text: str, file: str) -> Network:
    """The network in `text`. Comments and properties are skipped. `file` names the file in messages."""
    blocks = _parse(text, file)
    values: dict[str, tuple[str, ...]] = {}
    for block in blocks.find_data("variable"):
        name, size, *own = _words(block)
        if name in values:
            raise _fault(file, block, f"the variable {name} is declared twice.")
        if len(set(own)) != int(size) or len(own) != int(size):
            raise _fault(file, block, f"{name} needs {size} different values, but has {listed(own)}.")
        limits.check(len(own), limits.CATEGORIES, f"The variable {name}", "values")
        values[name] = tuple(own)
    variables: dict[str, NetworkVariable] = {}
    for block in blocks.find_data("probability"):
        variable = _variable(block, values, file)
        if variables.setdefault(variable.name, variable) is not variable:
            raise _fault(file, block, f"the probabilities of {variable.name} are given twice.")
        limits.check(
            sum(each.table.size for each in variables.values()), limits.NETWORK_CELLS, file, "entries"
        )
    if not values:
        raise PsddError(f"{file} declares no variable.")
    if without_table := [name for name in values if name not in variables]:
        raise PsddError(f"{file} gives no probabilities for {listed(without_table)}. Is it cut short?")
    return Network(tuple(variables[name] for name in values))


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", propagate_positions=True)


def _parse(text: str, file: str) -> Tree[Token]:
    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            raise fault(file, error.line, "the network ends inside a block. Is the file cut short?") from None
        found = text[error.pos_in_stream :].split(maxsplit=1)[0][:40]
        hint = " Only discrete variables are read." if found == "continuous" else ""
        raise fault(file, error.line, f"{listed([found])} cannot stand here in a BIF file.{hint}") from None


def _variable(block: Tree[Token], values: Mapping[str, tuple[str, ...]], file: str) -> NetworkVariable:
    """A variable with its parents and its table, from a `probability` block."""
    name, *parents = _words(Tree("heading", block.children[:2]))
    if unknown := [each for each in (name, *parents) if each not in values]:
        raise _fault(file, block, f"no variable {listed(unknown)} is declared.")
    if len(set(parents)) < len(parents):
        raise _fault(file, block, f"a parent of {name} is listed twice.")
    shape = tuple(len(values[each]) for each in (*parents, name))
    limits.check(
        math.prod(max(size, 2) for size in shape), limits.NETWORK_CELLS, f"The table of {name}", "entries"
    )
    table = np.full(shape, np.nan)

    def where(row: Iterable[int]) -> str:
        given = ", ".join(f"{parent} = {values[parent][i]}" for parent, i in zip(parents, row, strict=True))
        return f"{name} given {given}" if given else name

    for entry in block.find_data("table"):
        # In a table, the variable's own value changes slowest, and its last parent's value fastest.
        table = np.moveaxis(_numbers(entry, table.size, file).reshape(shape[-1], *shape[:-1]), 0, -1)
    for entry in block.find_data("row"):
        heading, numbers = entry.find_data("words")
        given = _words(heading)
        if len(given) != len(parents) or any(v not in values[p] for p, v in zip(parents, given, strict=True)):
            reason = f"({', '.join(given)}) must hold one value of each parent of {name}: {listed(parents)}."
            raise _fault(file, entry, reason)
        row = tuple(values[parent].index(value) for parent, value in zip(parents, given, strict=True))
        if not np.isnan(table[row]).all():
            raise _fault(file, entry, f"the probabilities of {where(row)} are given twice.")
        table[row] = _numbers(numbers, shape[-1], file)
    for entry in block.find_data("default"):
        table = np.where(np.isnan(table), _numbers(entry, shape[-1], file), table)

    totals = table.sum(axis=-1, keepdims=True)
    if len(wrong_rows := np.argwhere(~(abs(totals - 1) <= ROUNDING))):  # A missing row has the total NaN.
        wrong = wrong_rows[0]
        total = totals[tuple(wrong)]
        problem = "are missing" if np.isnan(total) else f"add up to {total:g}, not to 1"
        raise _fault(file, block, f"the probabilities of {where(wrong[:-1])} {problem}.")
    return NetworkVariable(name, values[name], tuple(parents), table / totals)


def _numbers(entry: Tree[Token], count: int, file: str) -> Floats:
    words = _words(entry)
    if len(words) != count:
        raise _fault(file, entry, f"expected {counted(count, 'number')}, but found {len(words)}.")
    for word in words:
        try:
            if not 0 <= float(word) <= 1:
                raise ValueError
        except ValueError:
            raise _fault(file, entry, f"{listed([word])} is no probability between 0 and 1.") from None
    return np.array(words, float)


def _words(tree: Tree[Token]) -> list[str]:
    return [token.strip('"') for token in tree.scan_values(lambda value: isinstance(value, Token))]


def _fault(file: str, tree: Tree[Token], reason: str) -> PsddError:
    return fault(file, tree.meta.line, reason)
