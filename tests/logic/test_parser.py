import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from random import Random

import numpy as np
import pytest

from psdd_core.errors import PsddError
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.expression import FALSE, TRUE, Expr, literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import parse_names, text_name
from psdd_core.logic.printing.notation import latex, text
from psdd_core.logic.syntax.parser import FormulaError, parse, parse_over
from psdd_core.logic.truth import broken, holds
from psdd_core.workspace.links.migration import keep_iff_chains
from tests.sampling.oracle import random_expr, truth, worlds

A, B = literal("A"), literal("B")
BINARY = {
    "and": r"& && ∧ /\ and AND And \wedge \land",
    "xor": r"^ ⊕ xor XOR \oplus",
    "or": r"| || ∨ \/ or OR \vee \lor",
    "implies": r"-> => → implies Implies \to \rightarrow \Rightarrow",
    "iff": r"<-> <=> ↔ iff IFF \leftrightarrow",
}
ODD_NAMES = [
    "dose:mg",
    "<5y>",
    "$x$",
    "[x](y)",
    '"q"',
    "=1+1",
    "a\\",
    "a\\\\b",
    "and",
    "1",
    "x y",
    "#",
    "X₁",
    "a\nb",
    "X1..X3",
]


@pytest.mark.parametrize("op", BINARY)
def test_every_spelling_of_a_binary_operator(op):
    for spelling in BINARY[op].split():
        assert parse(f"A {spelling} B").expr == Expr(op, (A, B))
        if not spelling[-1].isalpha():
            assert parse(f"A{spelling}B").expr == Expr(op, (A, B))


def test_every_spelling_of_not_and_the_constants():
    assert {parse(f"{s} A").expr for s in [*"~!¬-", "not", "NOT", r"\neg", r"\lnot"]} == {literal("A", False)}
    assert {parse(s).expr for s in ["true", "TRUE", "1", "⊤", r"\top", ""]} == {TRUE}
    assert {parse(s).expr for s in ["false", "False", "0", "⊥", r"\bot"]} == {FALSE}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("~A & B ^ C | D -> E <-> F", "(((((~A) & B) ^ C) | D) -> E) <-> F"),
        ("A <-> B -> C | D ^ E & ~F", "A <-> (B -> (C | (D ^ (E & (~F)))))"),
        ("A | B\nC -> D", "(A | B) & (C -> D)"),
        ("A |\n B # why\n\n | C\r\n-D", "(A | B | C) & ~D"),
        ("(A\n | B)\n(C)", "(A | B) & C"),
        ("not\nA; B;", "~A & B"),
        ("\ufeffA\u00a0&\u200b“x y”", 'A & "x y"'),
        ("```\nA & B\n```\n", "A & B"),
        ("EXACTLY(2, X1..X3, A | B)", "exactly(2, X1, X2, X3, (A | B))"),
        (r"atmost(1, X_1, \ldots, X_{3})", "atmost(1, X_1, X_2, X_3)"),
        (r"\[ \left( \overline{A} \vee \text{Wet} \right)\,\land [B] \]", "(~A | Wet) & B"),
        (r"$$\underbrace{(A \wedge B)}_{\text{prime}} \vee \underbrace{C}_{e_2}$$", "(A & B) | C"),
        (r"$\phi(…) = A \vee B$", "A | B"),
        ("3\t$\\phi_3 = A$", "A"),
        ("phi => A", "phi -> A"),
        ("X_{10} | X₁₀", "X_10 | X_10"),
        ("Gro\u0308ße", "Größe"),
        ('"Late\u00a0fee" | "Late\u202ffee"', '"Late fee" | "Late fee"'),
        ("Implies(rain, wet)", "rain -> wet"),
        ("Or(And(a, b), Not(c))", "a & b | ~c"),
        ("a\nOr(b, c)\nor (d)", "a; b | c | d"),
        ("Equivalent(a, b, c) & Xor(a, d)", "(a <-> b) & (b <-> c) & (a ^ d)"),
        ("ITE(a, b, Nor(c, d))", "(a -> b) & (a | ~(c | d))"),
        (
            "A <-> B\nB <-> C; exactly(1, A <-> B, B <-> C)",
            "(A <-> B) & (B <-> C) & exactly(1, (A <-> B), (B <-> C))",
        ),
    ],
)
def test_ways_to_type_the_same(typed, meant):
    assert parse(typed) == parse(meant)


def test_variables_are_declared_then_in_natural_order():
    assert parse("X10 & X2 & हिन्दी & B", ["Z"]).variables == ("Z", "B", "X2", "X10", "हिन्दी")
    assert parse(r"\phi(C, B, A) = A | B").variables == ("C", "B", "A")
    assert parse(r"\phi(X) = X_1 | X_2").variables == ("X_1", "X_2")


def test_subscripts_match_unless_both_spellings_are_present():
    assert parse("X_{10} & X_10 & X₁₀", ["X10"]) == parse("X10 & X10 & X10")
    assert parse("X10", ["X₁₀"]).expr == literal("X₁₀")
    assert parse("X_10", ["X10", "X_10"]).expr == literal("X_10")
    assert count_models(parse("X_1 & ~X1")) == 1


def test_the_slides_formulas(shared):
    if not (slides := shared / "slides.txt").exists():
        pytest.skip("PSDD_SHARED holds no slides.txt, the slides' text.")
    lines = slides.read_text("utf-8").splitlines()
    typed = [line for line in lines if re.match(r"\d\t\$\\phi|\$\$\\phi\(", line)]
    widths = [0, 0, 10, 15, 20, 25, 30, 100, 100]
    counts = [count_models(parse(t, parse_names(str(n)))) for t, n in zip(typed, widths, strict=False)]
    assert counts == [12, 5, 592, 19808, 633856, 20283392, 419430400, 492081165615938659272401879040, 2**100]


@pytest.mark.parametrize(
    ("typed", "line", "column", "cause"),
    [
        ("A & (B |", 1, 9, "ends too soon"),
        ("A\n  & (B | C", 2, 5, "never closed"),
        ("A)", 1, 2, "closes nothing"),
        ("(A]", 1, 3, "does not match"),
        ("wet grass", 1, 5, "double quotes"),
        ("well-known", 1, 5, "double quotes"),
        ("A && || B", 1, 6, "variable is missing"),
        ("A + B", 1, 3, "Write | for or"),
        ("(A | B) = C", 1, 9, "write <-> for equal"),
        ("door ⇔ lamp ⇔ fan", 1, 13, "needs brackets"),
        ("A <-> (B | C)\n  iff D", 2, 3, "needs brackets"),
        ("Rain - > Wet", 1, 6, "-> without a space"),
        ("Rain = > Wet", 1, 6, "-> without a space"),
        ("Rain < -> Wet", 1, 6, "<-> without a space"),
        ("Rain <- > Wet", 1, 6, "<-> without a space"),
        ("Rain <- Wet", 1, 6, "Arrows point right"),
        ("Rain <= Wet & Cold ← Snow", 1, 20, "Arrows point right"),
        ("if Rain then Wet", 1, 4, "Write A -> B"),
        ("Rain nand Wet", 1, 6, "~(A & B) for nand"),
        ("Rain -> Wet.", 1, 12, "no full stop"),
        ("Rain >> Wet", 1, 6, "-> for implies"),
        ("Rain –> Wet", 1, 6, "-> for implies"),
        ('A & "B', 1, 5, "quote is never closed"),
        ('""', 1, 1, "empty"),
        ("2 | A", 1, 1, "starts with a digit"),
        ("exactly(A, B)", 1, 9, "exactly(2, A, B, C)"),
        ("atmost(1, X5..X1)", 1, 11, "counts up"),
        ("X1..X5", 1, 1, "belongs inside"),
        ("A \\forall B", 1, 3, "LaTeX"),
    ],
)
def test_a_mistake_is_pointed_at(typed, line, column, cause):
    with pytest.raises(FormulaError) as caught:
        parse(typed)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column) == (line, column)
    assert cause in str(error)
    assert str(error).endswith(f"{typed.splitlines()[line - 1]}\n{' ' * (column - 1)}^")


def test_a_stored_chain_keeps_its_meaning_and_other_text_is_left_alone():
    assert parse(keep_iff_chains("A <-> B <-> A # why")).expr == Expr("iff", (A, B, A))
    for typed in "A <-> B", "A &", "c a <-> b <-> c\np cnf 1 1\n1 0":
        assert keep_iff_chains(typed) == typed


def test_a_query_may_not_add_variables():
    with pytest.raises(PsddError, match=r"no variable rian\. The nearest is Rain"):
        parse_over("rian", ["Wet", "Rain"])


def test_written_formulas_parse_back():
    rng, names = Random(0), ["A", "X1", "X2", "X3", "X4"]
    for _ in range(200):
        expr = random_expr(rng, names, 3)
        again = parse(text(expr), names).expr
        assert (truth(again, names, worlds(5)) == truth(expr, names, worlds(5))).all()


@pytest.mark.parametrize("name", ODD_NAMES)
def test_any_name_can_be_written(name):
    assert parse(text(literal(name))).expr == literal(name)
    assert parse_names(f"{text_name(name)}, B") == (name, "B")
    assert re.fullmatch(r"\\text\{([^\\{}$#%&^_~]|\\[{}_#%&]|\\text\w+\{\})*\}", latex(literal(name)))


def test_lists_of_names():
    assert parse_names(" dose:mg, wet grass,X_{2}, ", known=["X2"]) == ("dose:mg", "wet grass", "X2")
    assert parse_names("[X1, ..., X3]") == parse_names("X1 X2\nX3") == parse_names("3")


def test_threads_share_the_parser():
    typed = [f"(X{i} | Y) &\n~Z{i}" for i in range(400)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(parse, typed)) == list(map(parse, typed))


def test_a_row_holds_if_some_completion_does(backend):
    rng, names = Random(1), tuple("ABCD")
    rows = np.array(list(product([0, 1, -1], repeat=4)), np.int8)
    completes = ((rows[:, None] == worlds(4)) | (rows[:, None] == -1)).all(axis=2)
    for _ in range(100):
        expr = Expr("and", (random_expr(rng, names, 2), random_expr(rng, names, 2)))
        expected = (completes & truth(expr, names, worlds(4))).any(axis=1)
        assert (holds(expr, names, rows) == expected).all()
        listed = broken(Formula(expr, names), rows)
        assert {row for found in listed.values() for row in found} == set(np.flatnonzero(~expected))
        for constraint, found in listed.items():
            assert not (completes[found] & truth(constraint, names, worlds(4))).any()
