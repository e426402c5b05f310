"""Decides whether two texts are the same value, for declarations, cells, comparisons and answers alike.

A value is a text, and keeps its spelling. Another spelling of it (in other letter case, or another way to
write the same number or truth value) means the same value, unless a column has both spellings as values of
their own. So `Sun` finds `sun`, but `AA`, `Aa` and `aa` stay apart, and so do the versions `1.1` and `1.10`.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

TRUTH_WORDS = dict.fromkeys(
    ["1", "true", "yes", "t", "y", "wahr", "vrai", "verdadero", "verdadeiro"], 1
) | dict.fromkeys(["0", "false", "no", "f", "n", "falsch", "faux", "falso"], 0)
TICKS = ("x", "✓", "✔", "☑")

ValueKey = Decimal | str | tuple[str]
"""Equal for two spellings of one value: a number, a text in lower case, or an exact spelling in a tuple."""

_WHOLE_NUMBER = re.compile(r"\+?(-?[0-9]+)(?:[.,]0{1,2}|[.,]0{4,}|\.(?:000)?)?(?:[eE][+-]?0+)?")
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
_OPEN_ENDS = {
    "≤": re.compile(
        r"(?i)(?:<=|≤|up to |at most ) ?(.*\d.*)|(.*\d.*) (?:or|and) (?:less|fewer|under|younger)"
    ),
    "≥": re.compile(r"(?i)(?:>=|≥|at least ) ?(.*\d.*)|(.*\d.*) (?:or|and) (?:more|over|above|older)"),
    "<": re.compile(r"(?i)(?:<|under |below |less than ) ?(.*\d.*)"),
    ">": re.compile(r"(?i)(?:>|over |above |more than ) ?(.*\d.*)"),
}
_PLUS = re.compile(r"(.*\d[^+]*?) ?\+( \w+)?")
_FULL_WIDTH = re.compile("[\uff00-\uffef]+")


class Choice(NamedTuple):
    """One of the tick boxes whose answers share a cell, such as Dog in `Dog;Cat`."""

    column: str
    """The name of the table's column."""
    text: str
    separator: str


def tidy(text: str) -> str:
    """The text without differences in spacing, character width or the format of a whole number.

    >>> [tidy(text) for text in [" New  York ", "1.000e+00", "2,0", "2,000", "10²"]]
    ['New York', '1', '2', '2,000', '10²']
    """
    text = " ".join(normalized(text).split())
    if match := _WHOLE_NUMBER.fullmatch(text):
        return "0" if match[1] == "-0" else match[1]
    return text


def normalized(text: str) -> str:
    """The text in Unicode's composed form, with full-width characters as ordinary ones."""
    if text.isascii():
        return text
    narrow = _FULL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", narrow)


def folded(text: str) -> str:
    """The tidy text in lower case."""
    return tidy(text).casefold()


def find_value(text: str, values: Sequence[str]) -> int | None:
    """The index of the value that `text` spells, or None if it spells none, or could mean several.

    >>> find_value("SUN ", ["rain", "sun"]), find_value("2.50", ["1", "2.5"]), find_value("y", ["no", "yes"])
    (1, 1, 1)
    >>> find_value("Aa", ["AA", "Aa", "aa"]), find_value("aA", ["AA", "Aa", "aa"])
    (1, None)
    """
    by_spelling, by_key, are_truths = _index(tuple(values))
    if (spelling := tidy(text)) in by_spelling:
        return by_spelling[spelling]
    if (key := _loose_key(spelling, are_truths)) in by_key:
        return by_key[key]
    # Some saved models hold their values in Unicode's compatibility form, such as m2 for m².
    return by_spelling.get(unicodedata.normalize("NFKC", spelling))


def value_keys(*domains: Sequence[str]) -> list[list[ValueKey]]:
    """For the values of columns that are compared, keys that are equal exactly where the values are.

    >>> short, long = value_keys(["0", "1"], ["No", "Yes", "maybe"])
    >>> short == long[:2], len(set(*value_keys(["1.1", "1.10", "1.2"])))
    (True, 3)
    """
    as_truths = any(map(_are_truths, domains))
    loose = [[_loose_key(tidy(value), as_truths) for value in domain] for domain in domains]
    ambiguous = {key for keys in loose for key, count in Counter(keys).items() if count > 1}
    return [
        [(tidy(value),) if key in ambiguous else key for value, key in zip(domain, keys, strict=True)]
        for domain, keys in zip(domains, loose, strict=True)
    ]


def split_open_end(text: str) -> tuple[str, str]:
    """The relation and the bound of an open-ended number. The relation is "" for any other text.

    >>> split_open_end("90+"), split_open_end("<= 5 kg"), split_open_end("under 5"), split_open_end("7")
    (('≥', '90'), ('≤', '5 kg'), ('<', '5'), ('', '7'))
    """
    if len(text) < 40 and not _is_number(text):
        for relation, pattern in (*_OPEN_ENDS.items(), ("≥", _PLUS)):
            if match := pattern.fullmatch(text):
                return relation, "".join(match.groups(""))
    return "", text


def nearest_within(relation: str, bound: float) -> float:
    """The float nearest to `bound` among those that stand in this relation to it."""
    if relation in ("<", ">"):
        return math.nextafter(bound, -math.inf if relation == "<" else math.inf)
    return bound


def value_number(value: str) -> float:
    """Where a value lies among the numbers, or NaN. An open-ended one lies just on its side of its bound.

    >>> value_number("2.5"), value_number("3+"), value_number("<5") < 5, value_number("1_0")
    (2.5, 3.0, True, nan)
    """
    relation, bound = split_open_end(tidy(value))
    if not _is_number(bound) or math.isinf(float(bound)):
        return math.nan
    return nearest_within(relation, float(bound))


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number.

    >>> number_text(14.0), number_text(0.1)
    ('14', '0.1')
    """
    return repr(float(number) + 0.0).removesuffix(".0")


def _is_number(spelling: str) -> bool:
    return bool(re.fullmatch(_NUMBER, spelling))


def _are_truths(values: Sequence[str]) -> bool:
    truths = [TRUTH_WORDS.get(folded(value)) for value in values]
    return None not in truths and len(set(truths)) == len(truths)


def _loose_key(spelling: str, as_truth: bool) -> ValueKey:
    """The key that all spellings of a value share. Numbers are Decimals, as floats confuse long ids."""
    if as_truth and spelling.casefold() in TRUTH_WORDS:
        return Decimal(TRUTH_WORDS[spelling.casefold()])
    relation, bound = split_open_end(spelling)
    if not _is_number(bound):
        return spelling.casefold()
    return f"{relation}{Decimal(bound).normalize()}" if relation else Decimal(bound)


@lru_cache(1024)
def _index(values: tuple[str, ...]) -> tuple[dict[str, int], dict[ValueKey, int], bool]:
    """Each value's index by its spelling and by its key, and whether the values are truth values."""
    by_spelling = {tidy(value): index for index, value in enumerate(values)}
    by_key = {key: index for index, key in enumerate(value_keys(values)[0])}
    return by_spelling, by_key, _are_truths(values)
