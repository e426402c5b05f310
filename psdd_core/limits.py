"""How large an input may be. Each limit lies above what users bring; past it comes a quick refusal."""

from psdd_core.errors import TooLargeError

FORMULA_CHARACTERS = 1_000_000
FORMULA_LITERALS = 1_000_000
"""With ranges written out."""
DIMACS_NUMBERS = 2_000_000
OPEN_BRACKETS = 2_000
NESTING = 100
"""Operators within operators. Code may recurse over an expression this deep."""
VARIABLES = 10_000
BDD_NODES = 1_000_000
PAIRED_VARIABLES = 3_000
"""Learners compare every pair, in memory that grows with the square."""

FILE_BYTES = 500_000_000
UNPACKED_BYTES = 500_000_000
"""Of a zip archive, which an xlsx workbook is too."""
TABLE_CELLS = 250_000_000
WORKBOOK_CELLS = 5_000_000
DIFFERENT_CELLS = 10_000_000
"""Different texts in one table, of which measurements and row labels are most."""
CATEGORIES = 100
"""The values, or bins, of one column."""

CIRCUIT_ELEMENTS = 5_000_000
"""It holds for the nodes of a circuit that evidence has been worked into, too."""
CIRCUIT_LINES = 10_000_000
MIXTURE_MEMBERS = 10_000
QUERY_STEPS = 30_000_000
"""Elements times the ways in which a query's formula can stand before, within and after each."""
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
