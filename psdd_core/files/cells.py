"""What the text in a table's cell means."""

import re
import unicodedata

from psdd_core.rows import MISSING

OTHER = 2
"""Neither binary nor missing."""

WORDS = (
    dict.fromkeys(["1", "true", "yes", "wahr", "vrai", "verdadero", "verdadeiro"], 1)
    | dict.fromkeys(["0", "false", "no", "falsch", "faux", "falso"], 0)
    | dict.fromkeys(["", "?", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"], MISSING)
)
LETTERS = {"t": 1, "y": 1, "f": 0, "n": 0}
"""These are common names too, so they never show that a row is no header."""

_WHOLE = re.compile(r"\+?(-?[0-9]+)(?:[.,]0+|\.)?(?:[eE][+-]?0+)?")


def tidy(cell: str) -> str:
    """One spelling for what differs only in padding, in the case of a truth value, or in a number's format.

    >>> [tidy(cell) for cell in [" TRUE ", "1.000e+00", "2,0", "Red"]]
    ['true', '1', '2', 'Red']
    """
    cell = unicodedata.normalize("NFKC", cell).strip()
    if match := _WHOLE.fullmatch(cell):
        return "0" if match[1] == "-0" else match[1]
    return cell.lower() if cell.lower() in WORDS else cell


def value(cell: str) -> int:
    """0, 1, MISSING or OTHER."""
    cell = tidy(cell).lower()
    return WORDS.get(cell, LETTERS.get(cell, OTHER))
