"""Columns that are carried along and not modelled: identifiers, dates and free text.

If an identifier were modelled, anyone with the saved model could condition on it and recover a row.
"""

import re
from collections import Counter

from psdd_core import limits
from psdd_core.tables.cells import is_date, read_number
from psdd_core.tables.header import ROW_LABEL

FEW_VALUES = 12
"""A column with no more different values than this is not taken for an identifier by its name alone."""

_PERSONAL_NAME = re.compile(
    r"(?i)(.*[ _.])?((e-?mail|ip)([ _]?address)?|(tele|cell)?phone|tel|mobile|fax|ssn|iban|passport|mrn"
    r"|user|login)([ _]?(number|no|nr))?\.?|(.*[ _.])?(card|account)[ _]?(number|no|nr)\.?"
    r"|(full|first|last|sur|user|patient|customer|student|employee)?[ _]?name"
)
_SERIAL_NAME = re.compile(r"(?i).*[ _](no|nr|#)\.?")
_PERSONAL = re.compile(
    r"""(?x) (.*[\s<])? [^\s@<]+ @ [^\s@.]+ \. [^\s@]+       # an e-mail address
    | (?=(\D*\d){9}) ( [+(0] [\d ()./-]+                     # a phone number with a prefix
                     | \d{2,6} ([ .-]\d{2,6})+ [ .-]\d{4,6}  # a phone, card or social security number
                     | \d\d ([ .-]\d\d){4} )
    | [\d*xX•]{4} ([ -]?[\d*xX•]{4}){2} [ -]? \d{4} (?<!\d{16})  # a card number, partly hidden
    | [A-Z]{2}\d\d (\ ?[A-Z\d]{4}){3,7} \ ?[A-Z\d]{0,3}      # an IBAN
    | [\da-fA-F]{8} (-[\da-fA-F]{4}){3} - [\da-fA-F]{12}     # a UUID
    """
)


def is_identifier(name: str, spellings: Counter[str]) -> bool:
    """Whether the column identifies people or things, even if each of them has several rows.

    >>> is_identifier("contact", Counter({"ann@example.org": 5, "bob@example.org": 5}))
    True
    """
    if 2 * sum(map(_is_personal, spellings)) > len(spellings):
        return True
    if len(spellings) <= FEW_VALUES:
        long_numbers = all(len(re.findall(r"\d", text)) >= 7 for text in spellings)
        return bool(spellings and long_numbers and _PERSONAL_NAME.fullmatch(name))
    if ROW_LABEL.fullmatch(name) or _PERSONAL_NAME.fullmatch(name):
        is_amount = any(read_number(text) % 1 > 0 for text in spellings)  # such as minutes on the phone
        return bool(ROW_LABEL.fullmatch(name)) or not (is_amount or _are_small_numbers(spellings))
    if not all(map(str.isdecimal, spellings)):
        return False
    # Real amounts of ten or more digits vary in length or are rounded, and ids do neither.
    lengths = set(map(len, spellings))
    if len(lengths) == 1 and min(lengths) >= 10 and not all(text.endswith("00") for text in spellings):
        return True
    return bool(_SERIAL_NAME.fullmatch(name)) and len(spellings) == spellings.total()


def is_numbered_date(name: str, spellings: Counter[str]) -> bool:
    """Whether the numbers are dates, as spreadsheets and databases count them."""
    named_so = re.search(r"(?i)(?<![a-z])(date|timestamp)$", name)
    return bool(named_so) and not any(read_number(text) < 10_000 for text in spellings)


def is_free_text(name: str, spellings: Counter[str]) -> bool:
    """Whether the texts are dates, or too varied to be the values of a category."""
    different, filled = len({text.casefold() for text in spellings}), spellings.total()
    if different > limits.CATEGORIES or 2 * sum(map(is_date, spellings)) > len(spellings):
        return True
    if different > 10 and 2 * different > filled:
        return True
    named_so = name.casefold().endswith(("name", "comment", "comments", "note", "notes"))
    return different == filled > 2 and (named_so or max(map(len, spellings)) > 40)


def _are_small_numbers(spellings: Counter[str]) -> bool:
    return all(text.isdecimal() and len(text) < 4 for text in spellings)


def _is_personal(text: str) -> bool:
    if len(text) > 100:
        return False
    return _is_card_number(text) or bool(_PERSONAL.fullmatch(text) and not _is_decimal_or_date(text))


def _is_decimal_or_date(text: str) -> bool:
    return is_date(text) or bool(re.fullmatch(r"[+(]?\d+\.\d+\)?", text))


def _is_card_number(text: str) -> bool:
    """Whether the text has a card number's length, and its last digit is Luhn's check digit."""
    if not re.fullmatch(r"[2-6][0-9]{13,15}", text):
        return False
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in text[-2::-2])
    return (sum(doubled) + sum(map(int, text[-1::-2]))) % 10 == 0
