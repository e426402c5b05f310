"""The built-in Bayesian networks. All their variables are binary."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from psdd_core.logic.formula import Formula
from psdd_core.networks.network import Network, NetworkVariable
from psdd_core.rows import Rows


def _variable(name: str, parents: Sequence[str], *chances: float) -> NetworkVariable:
    """`chances` are the probabilities that the variable is true, as its parents count up in binary from 0."""
    true = np.reshape(chances, (2,) * len(parents))
    return NetworkVariable(name, ("0", "1"), tuple(parents), np.stack([1 - true, true], axis=-1))


GARDEN = Network((
    _variable("Rain", [], 0.4),
    _variable("Hose", ["Rain"], 0.5, 0.1),
    _variable("Wet", ["Rain", "Hose"], 0.2, 0.9, 1, 1),
))  # fmt: skip
"""An invented network that is small enough to draw as circuits."""

ASIA = Network((
    _variable("Asia", [], 0.01),
    _variable("Smoker", [], 0.5),
    _variable("Tuberculosis", ["Asia"], 0.01, 0.05),
    _variable("Cancer", ["Smoker"], 0.01, 0.1),
    _variable("Bronchitis", ["Smoker"], 0.3, 0.6),
    _variable("Either", ["Tuberculosis", "Cancer"], 0, 1, 1, 1),
    _variable("XRay", ["Either"], 0.05, 0.98),
    _variable("Dyspnoea", ["Either", "Bronchitis"], 0.1, 0.8, 0.7, 0.9),
))  # fmt: skip
"""The chest clinic of Lauritzen and Spiegelhalter (1988), J. Royal Statistical Society B 50(2)."""


def asia_patients(formula: Formula, count: int, rng: Generator) -> Rows:
    """Draw rows from the Asia network, each variable after its parents."""
    drawn: dict[str, Rows] = {}
    for variable in ASIA.variables:
        chances = variable.table[(*(drawn[parent] for parent in variable.parents), 1)]
        drawn[variable.name] = (rng.random(count) < chances).astype(np.int8)
    return np.column_stack([drawn[name] for name in formula.variables])
