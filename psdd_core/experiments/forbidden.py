"""The probability that a model gives to worlds that the formula forbids."""

from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.special import betaincinv

from psdd_core.circuit.checks import is_equivalent
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import Mixture, by_structure
from psdd_core.circuit.model import Model
from psdd_core.experiments.estimates import Estimate
from psdd_core.learners.chow_liu import ChowLiuTree
from psdd_core.learners.cnet import CutsetNetwork
from psdd_core.learners.learnspn import SumProductNetwork
from psdd_core.logic.bdd.bdds import FALSE
from psdd_core.logic.bdd.compilation import compile_formula
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.truth import holds
from psdd_core.queries.basic import probability
from psdd_core.rows import MISSING

MOST_PATHS = 2_000
"""With fewer paths to false than this in the formula's BDD, the probability is summed exactly."""
DRAWS = 20_000
"""How many rows are drawn for an estimate."""


def forbidden_probability(model: Model, formula: Formula) -> Estimate:
    """The total probability that the model gives to the worlds that break the formula.

    It is exact for a PSDD. For a baseline, it is summed exactly over the paths to false in the formula's
    BDD if those are few, and otherwise estimated from drawn rows.
    """
    if isinstance(model, Circuit | Mixture):
        if all(is_equivalent(group[0][0], formula) for group in by_structure(model)):
            return Estimate(0.0, 0)  # no BDD is built: in the circuit's order it may be too large
        return Estimate(probability(model, Expr("not", (formula.expr,))), 0)
    rules = set(formula.unconstrained.constraints)  # a baseline already gives each column one value
    formula = replace(formula, expr=conjunction(part for part in formula.constraints if part not in rules))
    bdds, root = compile_formula(formula)
    if len(paths := list(islice(bdds.paths(root, FALSE), MOST_PATHS))) < MOST_PATHS:
        rows = np.full((len(paths), len(formula.variables)), MISSING, np.int8)
        for row, path in zip(rows, paths, strict=True):
            row[list(path)] = list(path.values())
        return Estimate(float(np.exp(model.log_likelihoods(rows)).sum()), 0)
    assert isinstance(model, ChowLiuTree | CutsetNetwork | SumProductNetwork)
    drawn = model.draw(DRAWS, np.random.default_rng(0))
    broken = DRAWS - int(holds(formula.expr, formula.variables, drawn).sum())
    # The margin is the longer side of the Clopper-Pearson interval, which is not 0 even if no row is broken.
    rarer = min(broken, DRAWS - broken)
    return Estimate(broken / DRAWS, float(betaincinv(rarer + 1, DRAWS - rarer, 0.975)) - rarer / DRAWS)
