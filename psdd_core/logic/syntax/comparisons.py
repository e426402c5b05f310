"""Reads comparisons such as `age < 14`, and declarations of values such as `sky: rain, sun`."""

import math
import re

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import tidy, value_number
from psdd_core.logic.columns.values import ORDERS, TRUTHS
from psdd_core.logic.expression import Expr, literal
from psdd_core.logic.names import DOTS, LETTER, NAME, QUOTED, distinct, parse_names, typed_name

_SPELLINGS = {
    "≤": r"<=(?!=| *>)|[≤⩽]|\\leq?(?![a-zA-Z])",
    "≥": r">=|[≥⩾]|\\geq?(?![a-zA-Z])",
    "≠": r"!=|<>|≠|\\neq?(?![a-zA-Z])",
    "=": r"==?(?!=| *>)",
    "<": r"<(?!=|-(?![\d.])| +[-=]+ *>)",
    ">": r">(?!>)",
}
"""The ways to type each relation. The lookaheads keep arrows such as <=> from being read as relations."""
GAP = r"[^\S\n]*"
"""Any white space within a line."""
RELATION = "|".join(_SPELLINGS.values())
NUMBER = r"[-−+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?!\w|[-.]\w)"
BARE_VALUE = rf"{NUMBER}|\w(?:{LETTER}|[-.](?=\w))*"

_NEXT_OPERAND = re.compile(rf"{GAP}({RELATION}){GAP}((?:{BARE_VALUE})(?!{LETTER}|(?<=_)\{{)|{NAME})?")
_WITH_UNIT = re.compile(rf"{GAP}(?:[$€£¥]({NUMBER})|({NUMBER}) ?[%€£¥])")
_MEMBERSHIP = re.compile(
    rf"{GAP}(?:(∉|\\notin|(?i:not\b{GAP}\bin))|∈|\\in|(?i:in)){GAP}\\?[{{[(]((?:{NAME}|[^][{{}}()])*+)([]}})])?"
)
_DECLARATION = re.compile(
    rf"((?:{NAME})(?:{GAP}(?:{DOTS}|,){GAP}(?:{NAME}))*+){GAP}:(?!=)((?:{QUOTED}|[^\n;#])*+)"
)
DECLARE_IT = "Values are declared on a line of their own, as in sky: rain, sun, snow or A, B: 1..4."


def read_comparison(first: str, text: str, position: int) -> tuple[Expr, int] | None:
    """The comparison that starts with the operand `first`, and the position after it.

    `position` is just after that operand. Returns None if no relation follows there.
    """
    if match := _MEMBERSHIP.match(text, position):
        if not match[3]:
            raise PsddError("This list of values is never closed. It is written as in sky in {rain, snow}.")
        values = (
            Expr("value", name=value) for value in _values(match[2].removesuffix("\\"), limits.VARIABLES)
        )
        relation = "∉" if match[1] else "∈"
        return Expr("compare", (literal(typed_name(first)), *values), relation), match.end()
    operands, relations = [first], list[str]()
    while match := _NEXT_OPERAND.match(text, position):
        if unit := _WITH_UNIT.match(text, match.end(1)):
            raise PsddError(f"Write the number bare, as in {match[1]} {unit[1] or unit[2]}.")
        if not match[2]:
            raise PsddError(
                f"A value is missing after {match[1]}. One that holds spaces or symbols goes in double "
                "quotes. Between formulas, write <-> for equal and ^ for unequal."
            )
        relations.append(next(name for name, typed in _SPELLINGS.items() if re.fullmatch(typed, match[1])))
        operands.append(match[2])
        position = match.end()
    if not relations:
        return None
    if "≠" in relations and len(relations) > 1:
        raise PsddError("A chain with != can be read in two ways. Write different(A, B, C), or use &.")
    args = [_operand(typed) for typed in operands]
    # In `a = b`, b may be a value or a variable. It is kept as a value until the columns are known.
    if args[-2].op == "var" and relations[-1] not in ORDERS:
        args[-1] = Expr("value", name=args[-1].name)
    if any(args[i].op == args[i + 1].op == "value" for i in range(len(relations))):
        raise PsddError("This compares two numbers. A name that starts with a digit goes in double quotes.")
    return Expr("compare", tuple(args), " ".join(relations)), position


def read_declaration(text: str, position: int) -> tuple[tuple[Column, ...], int] | None:
    """The columns that the text at `position` declares, and the position after them, or else None."""
    if not (match := _DECLARATION.match(text, position)):
        return None
    listed = match[2].strip()
    if re.fullmatch(r"\{.*\}|\[.*\]", listed):
        listed = listed[1:-1]
    if len(values := _values(listed, limits.CATEGORIES)) < 2:
        raise PsddError(f"{match[1]} needs at least two values. {DECLARE_IT}")
    distinct(map(tidy, values), f"The declaration of {match[1]}")
    names = parse_names(match[1])
    limits.check(len(names) * len(values), 2 * limits.VARIABLES, "The declaration", "values in all")
    return tuple(_declared(name, values) for name in names), match.end()


def _declared(name: str, values: list[str]) -> Column:
    if len(values) == 2 and {TRUTHS.get(value.casefold()) for value in values} == {0, 1}:
        false, true = sorted(values, key=lambda value: TRUTHS[value.casefold()])
        return Column.binary(name, (false, true))
    # Values that are equal as floats, such as the versions 1.1 and 1.10, are told apart only as texts.
    numbers = {*map(value_number, values)}
    if len(numbers) == len(values) and not any(map(math.isnan, numbers)):
        return Column.of(name, sorted(values, key=value_number), "number")
    return Column.of(name, values)


def _operand(typed: str) -> Expr:
    if re.fullmatch(NUMBER, typed):
        return Expr("value", name=typed.replace("−", "-"))
    return literal(typed_name(typed))


def _values(listed: str, most: int) -> list[str]:
    """The values in a list, where 1..4 stands for four. If commas separate them, they may hold spaces."""
    gap = r",\n" if "," in listed else r"\s"
    values: list[str] = []
    pieces = re.findall(rf"{QUOTED}|{DOTS}|(?![\s,])(?:(?!{DOTS})[^{gap}])+", listed)
    rest = (piece.strip().replace("−", "-") for piece in pieces)
    for piece in rest:
        if re.fullmatch(DOTS, piece):
            values += _range(values.pop() if values else "", next(rest, ""), most)
        elif re.search(r'^(?!["“]).*(?:[&|∧∨→↔¬~:"]|[-=]>)', piece):
            raise PsddError(f"{piece[:30]} is no value, unless it goes in double quotes. {DECLARE_IT}")
        else:
            values.append(typed_name(piece))
        limits.check(len(values), most, "The list", "values")
    if not values:
        raise PsddError("The list of values is empty.")
    return values


def _range(first: str, last: str, most: int) -> list[str]:
    if not all(re.fullmatch("-?[0-9]{1,9}", end) for end in (first, last)) or int(first) > int(last):
        raise PsddError("A range of values counts up between whole numbers, as in 1..4.")
    limits.check(int(last) - int(first) + 1, most, "The range", "values")
    return [str(number) for number in range(int(first), int(last) + 1)]
