"""How large an input may be. Each limit lies above what users bring; past it comes a quick refusal."""

from psdd_core.errors import TooLargeError

FORMULA_CHARACTERS = 1_000_000
FORMULA_LITERALS = 1_000_000
"""Ranges such as X1..X9 count as if they were written out."""
DIMACS_NUMBERS = 2_000_000
OPEN_BRACKETS = 2_000
NESTING = 100
"""How deeply operators may nest. Code may recurse over an expression this deep."""
VARIABLES = 10_000
BDD_NODES = 1_000_000
PAIRED_VARIABLES = 3_000
"""For learners that compare every pair of variables, in memory that grows with the square."""

FILE_BYTES = 500_000_000
UNPACKED_BYTES = 500_000_000
"""The contents of a zip archive, such as a mixture or an xlsx workbook."""
TABLE_CELLS = 250_000_000
WORKBOOK_CELLS = 5_000_000
DIFFERENT_CELLS = 10_000_000
"""How many different texts one table may hold. Most are measurements and row labels."""
CATEGORIES = 100
"""The values, or bins, of one column."""

CIRCUIT_ELEMENTS = 5_000_000
"""This limit also holds for the product of a circuit with evidence or with another circuit."""
CIRCUIT_LINES = 10_000_000
MIXTURE_MEMBERS = 10_000
QUERY_STEPS = 30_000_000
"""How many copies of elements may be tried while a circuit is conditioned on a formula."""
DRAWN_ELEMENTS = 1_000
JOINT_CELLS = 10_000
GRAPH_COLUMNS = 200
"""The graph of dependences compares every pair of columns."""
NETWORK_CELLS = 2_000_000
"""The entries of all the tables that eliminating a Bayesian network's variables makes."""


def check(amount: int, limit: int, subject: str, unit: str) -> None:
    """Refuse an amount past its limit.

    >>> check(20_000, VARIABLES, "The formula", "variables")
    Traceback (most recent call last):
    psdd_core.errors.TooLargeError: The formula has more than 10,000 variables, which is the limit.
    """
    if amount > limit:
        raise TooLargeError(f"{subject} has more than {limit:,} {unit}, which is the limit.")
