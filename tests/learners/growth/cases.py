"""Random formulas with skewed rows that satisfy them."""

from random import Random

import numpy as np

from tests.sampling.oracle import random_formula, worlds


def random_case(seed, count=200, most=7):
    """A formula, its truth table, and rows."""
    formula, table = random_formula(Random(seed), most)
    rng = np.random.default_rng(seed)
    models = worlds(len(formula.variables))[table]
    return formula, table, models[rng.choice(len(models), count, p=rng.dirichlet(np.full(len(models), 0.3)))]
