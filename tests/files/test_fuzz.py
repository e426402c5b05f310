"""Any input gives a result or the project's own error. PSDD_FUZZ sets the number of tries."""

import os
from contextlib import suppress
from random import Random

import pytest

from psdd_core.errors import PsddError
from psdd_core.files.formula import formula_from_text, formula_text
from psdd_core.files.text import decode
from psdd_core.files.vtree import typed_vtree
from psdd_core.logic.names import parse_names
from psdd_core.logic.printing.notation import latex, text
from psdd_core.vtrees.typed import parse_vtree
from tests.files.test_sdd import SDD, VTREE
from tests.tables.test_reading import HEADERLESS, NAMED, read

PIECES = [
    *"()[]{}\\\"'#,;.\t\n\r\0 012-~&|$_=?%é₁²١…",
    "..",
    "exactly(",
    "9" * 30,
    "\ufeff",
    "p cnf ",
    "# ",
    "id",
]
FORMULAS = [
    r"$$\phi(X_1, \ldots, X_3) = X_{1} \vee \underbrace{X_2}_{e}$$",
    'A -> "b c" # note\nexactly(2, X1..X4, ~A) <-> (B xor 1)',
    "c note\np cnf 3 2\n1 -2 0\n3 0\n%\n0",
]
NUMBERED = [
    "c 1 Car\nc 2$ Radio\nc p show 1 3 0\np cnf 3 2\nc p weight 1 0.5 0\n1 -2 0\nx3 2 0\n",
    "p dnf 3 2\nc ind 2 3 0\n1 2 0\n-1 3 0",
    SDD + VTREE,
]


def formula(content):
    expr = formula_from_text(decode(content)).expr
    assert latex(expr)
    assert text(formula_from_text(text(expr)).expr) == text(expr)


def numbered(content):
    formula = formula_from_text(decode(content), ["A", "B"])
    assert set(formula.expr.names()) <= set(formula.variables)
    assert formula_text({"f.txt": content})


def vtree(content):
    assert len(parse_vtree(typed_vtree(content, "f.vtree", "ABC"), "ABC").children) == 5


def names(content):
    assert all(parse_names(decode(content)))


def table(content):
    data = read(content)
    assert set(data.rows.flat) <= {0, 1, -1}
    assert data.rows.shape[1] == len(set(data.formula.variables))


@pytest.mark.parametrize(
    ("reader", "samples"),
    [
        (formula, FORMULAS),
        (numbered, NUMBERED),
        (vtree, [VTREE]),
        (names, ['(A, "b", X_{1}..X_9)', "12"]),
        (table, [*NAMED.values(), *HEADERLESS.values()]),
    ],
)
def test_damaged_input(reader, samples):
    rng, accepted = Random(0), 0
    for _ in range(int(os.environ.get("PSDD_FUZZ", 1_000))):
        content = sample.encode() if isinstance(sample := rng.choice(samples), str) else sample
        for _ in range(rng.randint(1, 4)):
            start = rng.randint(0, len(content))
            piece = rng.choice(
                [rng.choice(PIECES).encode()] * 4 + [b"", rng.randbytes(1), content[:start][-9:]]
            )
            content = content[:start] + piece + content[start + rng.choice([0, 0, 1, 2, 30]) :]
        with suppress(PsddError):
            reader(content)
            accepted += 1
    assert accepted > 20
