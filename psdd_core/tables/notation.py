"""How a column writes its numbers: their unit, and whether a point or a comma is the decimal mark."""

import re
from collections import Counter
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from psdd_core.tables.body import Body
from psdd_core.tables.cells import NO_UNIT, Unit, bare_number, has_decimal_commas, same_unit, unit_of
from psdd_core.tables.raw_table import TextSource

_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
"""A number such as 1.200, whose mark may be a decimal mark or may separate thousands."""
_BY_TABLE: WeakKeyDictionary[Body, bool | None] = WeakKeyDictionary()
"""What `_table_has_decimal_commas` found, since each column of a table asks in turn."""


def column_unit(texts: Sequence[str], expected: Unit = NO_UNIT) -> Unit:
    """The unit that most of a column's numbers have.

    A unit that is a word counts only if it follows at least three numbers, or is the `expected` one.

    >>> column_unit(["1000 cc", "1100 cc", "?", "1200 cc"]), column_unit(["₹450"]), column_unit(["2", "3 pm"])
    (('', ' cc'), ('₹', ''), ('', ''))
    """
    units = Counter(unit for text in texts if (unit := unit_of(text)))
    if not units:
        return NO_UNIT
    unit = units.most_common(1)[0][0]
    uses = sum(count for other, count in units.items() if same_unit(unit, other))
    is_word = any(map(str.isalpha, unit[1]))
    return unit if not is_word or uses >= 3 or same_unit(unit, expected) else NO_UNIT


def guess_decimal_mark(body: Body, texts: Sequence[str], unit: Unit, known: str = "") -> str:
    """The decimal mark of the column with these `texts`.

    A number that can be read in only one way, such as 2,5, decides. Failing that, the `known` mark does,
    then such numbers in the other columns, and last the look of the numbers and the file's separator.
    """
    if (commas := has_decimal_commas(texts, unit)) is not None:
        return "," if commas else "."
    if known:
        return known
    if not body.table.is_file:
        return "."
    separator = body.table.source.separator if isinstance(body.table.source, TextSource) else ""
    if (commas := _table_has_decimal_commas(body)) is not None:
        return "," if commas and separator != "," else "."
    numbers = [bare_number(text, unit) for text in texts]
    if dotted := [number for number in numbers if "." in number and _AMBIGUOUS.fullmatch(number)]:
        whole = [float(number) for number in numbers if number.isdecimal() and number.strip("0")]
        return "," if _points_separate_thousands(dotted, whole, separator) else "."
    return "," if separator == ";" else "."


def thousands_mark(texts: Sequence[str], decimal: str) -> str:
    """The mark that separates thousands in a column's numbers, or "" if they have none.

    >>> thousands_mark(["950", "1.200"], ","), thousands_mark(["950", "1.200"], ".")
    ('.', '')
    """
    marks = (match[1] for text in texts if (match := re.search(r"\d([., '])\d{3}(?!\d)", text)))
    return next((mark for mark in marks if mark != decimal), "")


def ambiguous_number(texts: Sequence[str], unit: Unit) -> str | None:
    """One of the texts whose size depends on the decimal mark, if none of the others settles that mark."""
    if has_decimal_commas(texts, unit) is not None:
        return None
    marked = (text for text in texts if "," in text or "." in text)
    return next((text for text in marked if _AMBIGUOUS.fullmatch(bare_number(text, unit))), None)


def _table_has_decimal_commas(body: Body) -> bool | None:
    """`has_decimal_commas` for the table's first rows and columns, without cells stored as numbers."""
    if body not in _BY_TABLE:
        codes = np.unique(body.cells[:200, :200])
        if body.table.numbers is not None:
            codes = codes[np.isnan(body.table.numbers[codes])]
        _BY_TABLE[body] = has_decimal_commas(body.table.texts[codes])
    return _BY_TABLE[body]


def _points_separate_thousands(dotted: Sequence[str], whole: Sequence[float], separator: str) -> bool:
    """Whether numbers such as 1.200 are thousands, given the `whole` numbers in the same column."""
    if max(whole, default=0) >= 1000:
        return False
    if max(whole, default=0) >= max(100, 10 * max(map(float, dotted))):
        return True  # 950 fits in with 1200, but not with 1.2
    # Semicolons come from countries with decimal commas. A program that pads 1.200 would pad 95.000 too.
    padded = [number.endswith("0") for number in dotted]
    return separator == ";" and (any(padded) if whole else all(padded))
