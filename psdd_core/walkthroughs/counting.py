"""Walkthroughs small enough to list every world: constraints, probabilities and fitting."""

from collections import Counter
from collections.abc import Iterator
from itertools import product

import numpy as np

from psdd_core.circuit.circuit import BERNOULLI, Circuit
from psdd_core.circuit.fitting import edge_counts, fit, uniform
from psdd_core.drawing.circuit import weight_text
from psdd_core.drawing.layout import PRIME, cell, digraph, svg, table
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted
from psdd_core.logic.printing import notation
from psdd_core.logic.truth import holds
from psdd_core.rows import Rows
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.walkthrough import Card, Frame, Table, View, Walkthrough


def sieve(formula: Formula, rows: Rows | None = None) -> Walkthrough:
    """Every world of a few variables, with how many `rows` it has. Each constraint strikes some out."""
    worlds = all_worlds(formula)
    seen = Counter(() if rows is None else map(tuple, rows))
    tiles = []
    for number, world in enumerate(worlds):
        text = _world(formula, world) + ("" if rows is None else f"\n{counted(seen[tuple(world)], 'row')}")
        tiles.append(cell(text, f"world{number}", bgcolor=PRIME, width="140", height="62"))
    graph = digraph()
    graph.node(
        "worlds",
        table(*(tiles[at : at + 4] for at in range(0, len(tiles), 4)), cellspacing="16"),
        shape="plain",
        style="",
    )
    frames = [Frame(f"{counted(len(formula.variables), 'variable')} make {len(worlds)} worlds.")]
    possible = np.ones(len(worlds), bool)
    for constraint in formula.constraints:
        kept = holds(constraint, formula.variables, worlds)
        struck = [f"world{number}" for number in np.flatnonzero(possible & ~kept)]
        possible &= kept
        gone = counted(len(struck), "world")
        text = f"{notation.text(constraint)} rules out {gone}, which leaves {possible.sum()}."
        frames.append(
            Frame(
                text,
                marks=dict.fromkeys(struck, "faded"),
                badges=dict.fromkeys(struck, "✗"),
                focus=struck,
                name=f"constraint {len(frames)}",
            )
        )
    frames.append(
        Frame(
            f"The formula has {counted(int(possible.sum()), 'model')}: the worlds that are left.",
            name="models",
        )
    )
    view = View("Worlds", svg(graph), "¬ means not. A world marked ✗ breaks a constraint.")
    return Walkthrough("Worlds and constraints", {"worlds": view}, frames)


def ways(window: Window, circuit: Circuit) -> Walkthrough:
    """Each model's way through a small circuit, and the weights that it meets."""
    formula = window.run.formula
    frames = [Frame("Step forward to follow each possible world through the circuit.")]
    for world in models(formula):
        elements, _ = circuit.split(edge_counts(uniform(circuit), world[None]))
        probability = weight_text(circuit.log_likelihoods(world[None])[0])
        text = f"{_world(formula, world)} has probability {factors(circuit, world)} = {probability}."
        way = [f"{kind}{e}" for e in np.flatnonzero(elements) for kind in "ewps"]
        frames.append(Frame(text, focus=way, name=f"world {''.join(map(str, world))}"))
    view = View("Circuit", window.drawing(circuit), "Weights are rounded.")
    return Walkthrough("The worlds of a circuit", {"circuit": view}, frames)


def factors(circuit: Circuit, world: Rows) -> str:
    """The product that gives a model its probability, from the top down and without the ones."""
    weights = circuit.log_parameters[edge_counts(uniform(circuit), world[None]) > 0]
    return " × ".join(text for text in map(weight_text, weights[::-1]) if text != "1") or "1"


def tally(window: Window, rows: Rows, pseudocount: float) -> Walkthrough:
    """Rows pass down a small circuit, and each node's counts become its weights."""
    formula, circuit = window.run.formula, fit(window.run.circuit, rows, pseudocount)
    views = {
        "counts": View(
            "Circuit",
            window.drawing(),
            "Each tag counts the rows that pass.",
        ),
        "weights": View(
            "Fitted circuit",
            window.drawing(circuit),
            "A leaf “A: 0.9” is true with probability 0.9.",
        ),
    }
    frames = [
        Frame(
            f"All {len(rows)} rows enter at the top. Each follows the one element that it satisfies.",
            ["counts"],
        ),
        *_choices(window, circuit, rows, pseudocount),
    ]
    worlds = models(formula)
    seen = Counter(map(tuple, rows))
    lines = [
        (_world(formula, world), str(seen[tuple(world)]), f"{probability:.3f}")
        for world, probability in zip(worlds, np.exp(circuit.log_likelihoods(worlds)), strict=True)
    ]
    unseen = [at for at, world in enumerate(worlds) if not seen[tuple(world)]]
    card = Card("The formula's models", [Table(("World", "Rows", "Probability"), lines, unseen)])
    text = "The weights are set. A world's probability is the product of those along its way."
    wiped = {id: "" for frame in frames for id in frame.badges}
    frames.append(Frame(text, ["weights"], badges=wiped, card=card, name="weights"))
    return Walkthrough("Fitting a circuit", views, frames)


def _choices(window: Window, circuit: Circuit, rows: Rows, pseudocount: float) -> Iterator[Frame]:
    """A frame for each node that has more than one way to go."""
    element_counts, leaf_counts = circuit.split(edge_counts(circuit, rows))
    for node in window.nodes:
        if elements := circuit.elements(node):
            cases = [window.formula(int(circuit.prime[e]), 24) for e in elements]
            counts, weights = element_counts[elements], circuit.log_weight[elements]
            badges = {f"e{e}": f"{element_counts[e]:.0f}" for e in elements}
        elif circuit.kind[node] == BERNOULLI:
            name = circuit.variables[circuit.vnode[node]]
            cases, counts, weights = (
                [name, f"¬{name}"],
                leaf_counts[node, ::-1],
                circuit.leaf_log_weight[node, ::-1],
            )
            badges = {}
        else:
            continue
        if len(cases) > 1:
            total, lines = counts.sum(), []
            for case, count, weight in zip(cases, counts, weights, strict=True):
                share = f"{count + pseudocount:g} / {total + len(cases) * pseudocount:g}"
                lines.append((case, f"{count:.0f}", f"{share} = {weight_text(weight)}"))
            split = ", ".join(f"{count} with {case}" for case, count, _ in lines)
            text = f"This {'node' if elements else 'leaf'} gets {counted(int(total), 'row')}: {split}."
            card = Card(
                f"Weights, with α = {pseudocount:g}" if pseudocount else "Weights",
                [Table(("Case", "Rows", "Weight"), lines)],
            )
            yield Frame(text, badges=badges, focus=[f"n{node}", *badges], card=card, name=f"node {node}")


def all_worlds(formula: Formula) -> Rows:
    return np.array(list(product((0, 1), repeat=len(formula.variables))), np.int8)


def models(formula: Formula) -> Rows:
    worlds = all_worlds(formula)
    return worlds[holds(formula.expr, formula.variables, worlds)]


def _world(formula: Formula, row: Rows) -> str:
    return "\u2002".join(
        name if value else f"¬{name}" for name, value in zip(formula.variables, row, strict=True)
    )
