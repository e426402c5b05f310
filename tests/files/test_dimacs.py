import pytest

from psdd_core.errors import PsddError
from psdd_core.files.formula import formula_from_text, formula_text, read_formula
from psdd_core.logic.compilation import count_models
from psdd_core.logic.names import parse_names


@pytest.mark.parametrize(
    ("text", "models"),
    [
        ("p cnf 3 1\n1 -2\n\n3 0\n", 7),
        ("c a note\n  p  cnf 3 1 \n1 -2 3 0\n%\n0\n\n", 7),
        ("p cnf 3 1\n1 -2 3", 7),
        ("p cnf 3 1\n1 -2 3 0\n0\n", 7),
        ("p cnf 3 2\n1 0 2\nc between\n\t3 0", 3),
        ("p cnf 3 2\n1 0\n0\n", 0),
        ("p cnf 4 0\n", 16),
    ],
)
def test_clauses_end_at_their_zero(text, models):
    assert count_models(formula_from_text(text)) == models
    typed, variables = formula_text(text.replace("\n", "\r\n").encode("utf-8-sig"), "f.cnf")
    assert count_models(formula_from_text(typed, parse_names(variables))) == models


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p cnf 3 2\n1 2 0\n", "promises 2 clauses, but there are 1"),
        ("p cnf 3 2\n1 2\n2 3\n", "Each ends with 0"),
        ("p cnf 3 1\n\n1 4 0\n", "Line 3: 4 is no literal"),
        ("p cnf 3\n1 0\n", "Line 1"),
        (" \n", "empty"),
    ],
)
def test_a_bad_file_names_the_cause(text, cause):
    with pytest.raises(PsddError, match=cause):
        formula_text(text.encode(), "f.cnf")


def test_published_formulas(shared):
    counts = {"C17": 32, "majority": 32, "cm82a": 32, "cm151a": 4096, "parity": 65536}
    assert {name: count_models(read_formula(shared / "cnf" / f"{name}.cnf")) for name in counts} == counts
