"""What the text in one cell of a table means: a gap, a number, a date or a truth value."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from string import ascii_lowercase

import numpy as np

from psdd_core.files.export import RUNNABLE
from psdd_core.logic.columns.spellings import TRUTH_WORDS, Choice, normalized, number_text
from psdd_core.rows import Floats
from psdd_core.tables.raw_table import Cell, Texts, summable

MISSING_MARKS = frozenset(
    ["", "?", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "#div/0!", "#value!", "#ref!", "#num!"]
)
"""The texts, in lower case, that usually mean missing."""
PLACEHOLDERS = frozenset(["-", "--", "---", "–", "—", "..", "...", "…", *(f".{c}" for c in ascii_lowercase)])
"""These mean missing only among numbers and truth values. Stata writes .a to .z."""
USUAL_MARKS = "(the usual marks)"
"""In a list of the texts that mean missing, this entry stands for all of MISSING_MARKS."""

Unit = tuple[str, str]
"""The texts before and after a number, such as ("$", "") or ("", " cc")."""
NO_UNIT = ("", "")

OPPOSITES = {"true": "false", "yes": "no", "t": "f", "y": "n", "wahr": "falsch", "vrai": "faux"}
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt)?(?:[+-]\d\d?:?\d*)?)"
_DAY = (
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d\d?(?:\.|st|nd|rd|th)?[- ]{_MONTH}[- ,]+\d{{2,4}}"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
)
_DATE = rf"(?i)(?:[a-z]{{3,9}}, )?(?:{_DAY})(?:[ t,]+{_TIME})?|{_TIME}"
_CURRENCY = "[$¢£¥฿\u20a0-\u20c0]"
_SYMBOL = rf"^([-+]?){_CURRENCY} ?| ?(?:{_CURRENCY}|%)$"
# Ł is what becomes of £ if a file in Windows-1252 is taken for Windows-1250.
_PREFIX = rf"(?:[A-Z]{{0,2}}{_CURRENCY}|Ł|Rs\.?|kr\.?|USD|EUR|GBP|CHF|INR) ?"
# Without a space before them, most letters are no unit: 4th, 20k and the school class 5b.
_SUFFIX = (
    rf" ?(?:{_CURRENCY}|[%‰]|° ?[CF]?)| (?![kKMB]$)[^\W\d_][\w/.]{{0,11}}"
    r"|[gmlsh]|(?!st$|nd$|rd$|th$|[ap]m$)[a-zµ][a-zA-Z/²³]{1,4}"
)
_WITH_UNIT = re.compile(rf"[-−+]?({_PREFIX})?[-−+]?[\d.,' ]*\d({_SUFFIX})?")
_LAKHS = r"[1-9]\d?(?:,\d\d)+,\d{3}"  # India groups digits as in 12,50,000.
_NUMBER = {
    False: rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[, ']\d{{3}})+|{_LAKHS}|\d+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?",
    True: r"[-+]?(?:(?:[1-9]\d{0,2}(?:[. ']\d{3})+|\d+)(?:,\d*)?|,\d+)(?:[eE][-+]?\d+)?",
}
"""The pattern of a number with a decimal point (False), and with a decimal comma (True)."""


def unescaped(text: str) -> str:
    """The text without the apostrophe that our exports put before anything a spreadsheet would run."""
    return text[1:] if text.startswith("'") and text[1:].startswith(RUNNABLE) else text


def is_date(text: str) -> bool:
    """Whether the text is a date or a time of day.

    >>> [is_date(text) for text in ["2024-03-01", "1.3.24 17:05", "March 1, 2024", "1.5"]]
    [True, True, True, False]
    """
    return len(text) < 60 and bool(re.fullmatch(_DATE, text))


def read_number(text: str, decimal_comma: bool = False, unit: Unit = NO_UNIT) -> float:
    """The number in a cell, or NaN. It may have a currency or percent sign, or the given unit.

    `decimal_comma` matters only for a text that is a number in both notations, such as 1,200.

    >>> [read_number(text) for text in ["$1,200.50", "2,5", "−3 %", "1,200"]], read_number("1,200", True)
    ([1200.5, 2.5, -3.0, 1200.0], 1.2)
    >>> read_number("1000 cc", unit=("", " cc")), read_number("10²")
    (1000.0, nan)
    """
    text = bare_number(text, unit)
    for comma in (decimal_comma, not decimal_comma):
        if re.fullmatch(_NUMBER[comma], text):
            return float(re.sub("[. ']" if comma else "[, ']", "", text).replace(",", "."))
    return np.nan


def read_numbers(texts: Texts, decimal_comma: bool, unit: Unit = NO_UNIT) -> Floats:
    """`read_number` for many texts. Runs of plain numbers skip the regular expressions."""
    numbers = np.empty(len(texts))
    for start in range(0, len(texts), 256):
        part = texts[start : start + 256]
        joined = "\0".join(part)
        with suppress(ValueError):
            if not re.search(r"[^-+,\deE\s\0]" if decimal_comma else r"[^-+.\deE\s\0]", joined):
                numbers[start : start + 256] = [*map(float, joined.replace(",", ".").split("\0"))]
                continue
        numbers[start : start + 256] = [read_number(text, decimal_comma, unit) for text in part]
    return summable(numbers)


def bare_number(text: str, unit: Unit = NO_UNIT) -> str:
    """The text without its unit, and with a plain minus sign in front if it is negative."""
    text = " ".join(normalized(text).split()).replace("−", "-").replace("’", "'")
    if match := re.fullmatch(r"\((.*\d.*)\)|(.*\d)-", text):  # In accounts, (5) and 5- both mean -5.
        text = f"-{match[1] or match[2]}"
    text = unescaped(text)
    if unit != NO_UNIT and (own := unit_of(text)) and same_unit(own, unit):
        text = text.replace(own[0], "", 1).removesuffix(own[1])
    return re.sub(_SYMBOL, r"\1", text)


def unit_of(text: str) -> Unit | None:
    """The unit of a number, or None if the text is no number with or without one.

    >>> unit_of("-$3.00"), unit_of("1000 cc"), unit_of("7"), unit_of("4th")
    (('$', ''), ('', ' cc'), ('', ''), None)
    """
    match = _WITH_UNIT.fullmatch(text) if len(text) < 60 else None
    return (match[1] or "", match[2] or "") if match else None


def same_unit(one: Unit, other: Unit) -> bool:
    """Whether two units differ only in spacing or as singular and plural, as in 1 year and 2 years."""
    first, second = ("".join(unit).replace(" ", "") for unit in (one, other))
    shorter, longer = sorted([first, second], key=len)
    return first == second or (len(shorter) > 1 and longer == f"{shorter}s")


def spell_number(number: float, unit: Unit = NO_UNIT, decimal: str = "", thousands: str = "") -> str:
    """A number as its column writes it. Without its unit, 80 in a column of percents would mean 8000%.

    >>> spell_number(-5.5, ("$", "")), spell_number(1200.5, ("", " %"), ",", ".")
    ('-$5.5', '1.200,5 %')
    """
    marks = {ord("."): decimal or ".", ord(","): thousands}
    digits = f"{abs(float(number)):,}".removesuffix(".0").translate(marks)
    return f"{'-' if number < 0 else ''}{unit[0]}{digits}{unit[1]}"


def spell_choices(ticked: Sequence[Choice]) -> str:
    """The cell that lists these choices of one column."""
    return ticked[0].separator.join(choice.text for choice in ticked) if ticked else ""


def has_decimal_commas(texts: Iterable[str], unit: Unit = NO_UNIT) -> bool | None:
    """Whether more of the texts are numbers with a decimal comma than with a point. None for a tie.

    >>> has_decimal_commas(["1.200", "2,5"]), has_decimal_commas(["1.200", "7"])
    (True, None)
    """
    bare = [bare_number(text, unit) for text in texts if "," in text or "." in text]
    points, commas = (
        sum(bool(re.fullmatch(_NUMBER[comma], text)) for text in bare) for comma in (False, True)
    )
    return None if points == commas else commas > points


def truth_spellings(spellings: Counter[str]) -> tuple[str, str]:
    """The words for false and true, as most of a column's cells spell them.

    >>> truth_spellings(Counter(["YES"]))
    ('NO', 'YES')
    """
    found: dict[int, str] = {}
    for text, _ in spellings.most_common():
        if text.casefold() in TRUTH_WORDS:
            found.setdefault(TRUTH_WORDS[text.casefold()], text)
    for true, false in OPPOSITES.items():
        if len(found) == 1 and (seen := next(iter(found.values()))).casefold() in (true, false):
            style = str.upper if seen.isupper() else str.title if seen.istitle() else str.lower
            found = {0: style(false), 1: style(true)}
    return found.get(0, "0"), found.get(1, "1")


def trimmed(cells: Sequence[str]) -> list[str]:
    """A row's cells without padding, and without the blank cells at its end."""
    stripped = [*map(str.strip, cells)]
    while stripped and not stripped[-1]:
        stripped.pop()
    return stripped


def typed_cell(cell: Cell, decimal_comma: bool = False) -> Cell:
    """The cell as a number if it holds one that is not a code such as 007, NaN for a gap, else its text."""
    if not isinstance(cell, str) or cell.strip() in ("", "?"):
        return math.nan if isinstance(cell, str) else cell
    number = read_number(cell, decimal_comma)
    if math.isnan(number) or re.fullmatch(r"0\d+|\d{16,}", cell):
        return cell
    return int(number) if number.is_integer() else number


def sheet_cell(cell: Cell, decimal_comma: bool = False) -> Cell:
    """Like `typed_cell`, but 27%, $5 and (1) stay text, because 27% would otherwise be shown as 27."""
    has_symbol = isinstance(cell, str) and re.search(rf"{_CURRENCY}|[%(]|-\s*$", cell)
    return cell if has_symbol else typed_cell(cell, decimal_comma)


def cell_text(cell: Cell) -> str:
    """The cell as a text file holds it."""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else number_text(cell)
    return str(cell)
