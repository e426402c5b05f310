"""How large an input may be. Each limit lies above what users bring; past it comes a quick refusal."""

from psdd_core.errors import TooLargeError

FORMULA_CHARACTERS = 1_000_000
FORMULA_LITERALS = 1_000_000
"""With ranges written out. It holds for DIMACS too."""
OPEN_BRACKETS = 2_000
NESTING = 100
"""Operators within operators. Code may recurse over an expression this deep."""
VARIABLES = 10_000

FILE_BYTES = 500_000_000
UNPACKED_BYTES = 500_000_000
"""Of a zip archive, which an xlsx workbook is too."""
TABLE_CELLS = 250_000_000
WORKBOOK_CELLS = 5_000_000
CATEGORIES = 100
"""The values of one column that is to be one-hot encoded."""


def check(amount: int, limit: int, subject: str, unit: str) -> None:
    """Refuse an amount past its limit.

    >>> check(20_000, VARIABLES, "The formula", "variables")
    Traceback (most recent call last):
    psdd_core.errors.TooLargeError: The formula has more than 10,000 variables, which is the limit.
    """
    if amount > limit:
        raise TooLargeError(f"{subject} has more than {limit:,} {unit}, which is the limit.")
