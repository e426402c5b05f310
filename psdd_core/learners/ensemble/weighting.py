"""Mixture weights, from each component's log-likelihood of each distinct row and the rows' counts."""

from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np
from scipy.special import softmax

from psdd_core.rows import Floats

Weighting = Literal["uniform", "likelihood", "em", "stacking", "bmc"]
WEIGHTINGS: tuple[Weighting, ...] = get_args(Weighting)

PSEUDOCOUNT = 0.5
"""This many rows are added to each component, so that a few rows cannot rule a component out."""
EM_STEPS = 40
BMC_ROUNDS, BMC_DRAWS = 20, 10


def weigh(weighting: Weighting, scores: Floats, counts: Floats, seed: int = 0) -> Floats:
    """The mixture weights, from log-likelihoods `scores` that have a line for each component.

    Stacking is the same as EM, but its caller passes rows that the components were not fitted to. Likelihood
    weights follow the geometric mean over the rows, because the product would give the best component all
    the weight.

    >>> weigh("likelihood", np.log([[0.3, 0.3], [0.1, 0.1]]), np.ones(2)).round(2)
    array([0.75, 0.25])
    """
    weights: Floats
    match weighting:
        case "uniform":
            weights = np.full(len(scores), 1 / len(scores))
        case "likelihood":
            weights = softmax(scores @ counts / counts.sum())
        case "em" | "stacking":
            *_, weights = em_steps(scores, counts)
        case "bmc":
            weights = _combination(_relative(scores), counts, np.random.default_rng(seed))
    return weights


def em_steps(scores: Floats, counts: Floats) -> Iterator[Floats]:
    """The weights after each step. No step lowers the likelihood plus PSEUDOCOUNT × Σ log weight."""
    likelihoods, weights = _relative(scores), weigh("uniform", scores, counts)
    for _ in range(EM_STEPS):
        rows = weights * (likelihoods @ (counts / (weights @ likelihoods))) + PSEUDOCOUNT
        weights = rows / rows.sum()
        yield weights


def _combination(likelihoods: Floats, counts: Floats, rng: np.random.Generator) -> Floats:
    """Bayesian model combination (Monteith et al., 2011): the posterior mean of many drawn weight vectors.

    Each batch of vectors is drawn from a Dirichlet distribution that has moved toward the best so far.
    """
    concentration, draws, evidence = np.ones(len(likelihoods)), [], []
    for _ in range(BMC_ROUNDS):
        draws.append(rng.dirichlet(concentration, BMC_DRAWS))
        evidence.append(np.log(draws[-1] @ likelihoods) @ counts)
        concentration += len(likelihoods) * draws[-1][evidence[-1].argmax()]
    posterior: Floats = softmax(np.concatenate(evidence))
    return posterior @ np.concatenate(draws)


def _relative(scores: Floats) -> Floats:
    """Likelihoods, scaled in each row so that the largest is 1."""
    likelihoods: Floats = np.exp(np.maximum(scores - scores.max(axis=0), -100))
    return likelihoods
