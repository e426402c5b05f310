from random import Random

from psdd_core.logic.syntax.substitution import substitute
from tests.sampling.oracle import random_expr, truth, worlds


def test_a_value_put_in_keeps_the_truth_table_and_leaves_no_constant():
    rng, names, rows = Random(0), tuple("ABCD"), worlds(4)
    for _ in range(500):
        expr, value = random_expr(rng, names, 3), rng.random() < 0.5
        result, fixed = substitute(expr, {"A": value}), rows.copy()
        fixed[:, 0] = value
        assert (truth(result, names, rows) == truth(expr, names, fixed)).all()
        assert all(arg.op not in ("true", "false") for part in result.walk() for arg in part.args)
