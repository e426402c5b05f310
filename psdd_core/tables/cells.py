"""What the text in a table's cell means."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from psdd_core.files.export import RUNNABLE
from psdd_core.logic.spellings import TRUTH_WORDS, number_text
from psdd_core.rows import Floats
from psdd_core.tables.table import Cell, Texts

MISSING_MARKS = frozenset(
    ["", "?", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "#div/0!", "#value!", "#ref!", "#num!"]
)

OPPOSITES = {"true": "false", "yes": "no", "t": "f", "y": "n", "wahr": "falsch", "vrai": "faux"}
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt)?(?:[+-]\d\d?:?\d*)?)"
_DAY = (
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d\d?(?:\.|st|nd|rd|th)?[- ]{_MONTH}[- ,]+\d{{2,4}}"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
)
_DATE = rf"(?i)(?:[a-z]{{3,9}}, )?(?:{_DAY})(?:[ t,]+{_TIME})?|{_TIME}"
_UNIT = r"^([-+]?)[$€£¥] ?| ?[$€£¥%]$"
_NUMBER = {
    False: r"[-+]?(?:(?:[1-9]\d{0,2}(?:[, ']\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?",
    True: r"[-+]?(?:(?:[1-9]\d{0,2}(?:[. ']\d{3})+|\d+)(?:,\d*)?|,\d+)(?:[eE][-+]?\d+)?",
}
"""With a decimal point, and with a decimal comma."""


def unescaped(text: str) -> str:
    """Without the apostrophe that our own exports put before what a spreadsheet would run."""
    return text[1:] if text.startswith("'") and text[1:].startswith(RUNNABLE) else text


def is_date(text: str) -> bool:
    """
    >>> [is_date(text) for text in ["2024-03-01", "1.3.24 17:05", "March 1, 2024", "1.5"]]
    [True, True, True, False]
    """
    return len(text) < 60 and bool(re.fullmatch(_DATE, text))


def read_number(text: str, decimal_comma: bool = False) -> float:
    """NaN if it is none. `decimal_comma` settles only what could be read both ways.

    >>> [read_number(text) for text in ["$1,200.50", "2,5", "−3 %", "1,200"]], read_number("1,200", True)
    ([1200.5, 2.5, -3.0, 1200.0], 1.2)
    """
    text = _bare_number(text)
    for comma in (decimal_comma, not decimal_comma):
        if re.fullmatch(_NUMBER[comma], text):
            return float(re.sub("[. ']" if comma else "[, ']", "", text).replace(",", "."))
    return np.nan


def in_units_of(example: str, number: float, decimal_comma: bool) -> Cell:
    """With the example's currency or percent sign, since a spreadsheet takes 80 among percents for 8000%.

    >>> in_units_of("-$3.00", 5.5, False), in_units_of("7 %", 2.5, True), in_units_of("7", 2.5, False)
    ('$5.5', '2,5 %', 2.5)
    """
    if not (unit := re.search(r"[$€£¥]\s?(?=-?[\d.])|(?<=\d)(\s?[$€£¥%])", example)):
        return number
    digits = number_text(number).replace(".", "," if decimal_comma else ".")
    return digits + unit[0] if unit[1] else unit[0] + digits


def read_numbers(texts: Texts, decimal_comma: bool) -> Floats:
    """The same for many, and quickly where they are plain."""
    numbers = np.empty(len(texts))
    for start in range(0, len(texts), 256):
        part = texts[start : start + 256]
        joined = "\0".join(part)
        with suppress(ValueError):
            if not re.search(r"[^-+,\deE\s\0]" if decimal_comma else r"[^-+.\deE\s\0]", joined):
                numbers[start : start + 256] = [*map(float, joined.replace(",", ".").split("\0"))]
                continue
        numbers[start : start + 256] = [read_number(text, decimal_comma) for text in part]
    return np.where(abs(numbers) < 1e300, numbers, np.nan)  # so that sums and differences stay finite


def has_decimal_commas(texts: Iterable[str]) -> bool | None:
    """What the numbers that can be read only one way say, if there are any.

    >>> has_decimal_commas(["1.200", "2,5"]), has_decimal_commas(["1.200", "7"])
    (True, None)
    """
    bare = [_bare_number(text) for text in texts if "," in text or "." in text]
    points, commas = (
        sum(bool(re.fullmatch(_NUMBER[comma], text)) for text in bare) for comma in (False, True)
    )
    return None if points == commas else commas > points


def truth_spellings(spellings: Counter[str]) -> tuple[str, str]:
    """False and true, as most of a column's cells spell them.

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
    """Without padding, and without the blank cells at the end."""
    stripped = [*map(str.strip, cells)]
    while stripped and not stripped[-1]:
        stripped.pop()
    return stripped


def _bare_number(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("’", "'")
    if match := re.fullmatch(r"\((.*\d.*)\)|(.*\d)-", text):  # as accountants write what is negative
        text = f"-{match[1] or match[2]}"
    return re.sub(_UNIT, r"\1", unescaped(text))


def typed_cell(cell: Cell, decimal_comma: bool = False) -> Cell:
    """The cell's number, if it is one and no code such as 007. A gap is NaN."""
    if not isinstance(cell, str) or cell.strip() in ("", "?"):
        return math.nan if isinstance(cell, str) else cell
    number = read_number(cell, decimal_comma)
    if math.isnan(number) or re.fullmatch(r"0\d+|\d{16,}", cell):
        return cell
    return int(number) if number.is_integer() else number


def sheet_cell(cell: Cell, decimal_comma: bool = False) -> Cell:
    """Likewise, but 27%, $5 and (1) stay text, since the bare number would look like another."""
    dressed = isinstance(cell, str) and re.search(r"[$€£¥%(]|-\s*$", cell)
    return cell if dressed else typed_cell(cell, decimal_comma)


def cell_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else number_text(cell)
    return str(cell)
