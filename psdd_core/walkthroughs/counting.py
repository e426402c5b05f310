"""Walkthroughs that are small enough to list every world: constraints, probabilities and fitting."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from psdd_core.circuit.circuit import BERNOULLI, Circuit
from psdd_core.circuit.fitting import edge_counts, fit, uniform
from psdd_core.drawing.circuit import weight_text
from psdd_core.drawing.layout import NEUTRAL, PRIME, cell, digraph, svg, table
from psdd_core.errors import TooLargeError
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted
from psdd_core.logic.printing import notation
from psdd_core.logic.truth import holds
from psdd_core.rows import Rows
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough

_MOST_VARIABLES = 8


def striking_out(formula: Formula, rows: Rows | None = None) -> Walkthrough:
    """Show every world, with its number of `rows`. Each constraint in turn strikes some worlds out."""
    worlds = all_worlds(formula.variables)
    seen = Counter(() if rows is None else map(tuple, rows))
    tiles = []
    for number, world in enumerate(worlds):
        text = world_text(formula.variables, world)
        if rows is not None:
            text += f"\n{counted(seen[tuple(world)], 'row')}"
        tiles.append(cell(text, f"world{number}", bgcolor=PRIME, width="140", height="62"))
    grid = _table_svg([tiles[at : at + 4] for at in range(0, len(tiles), 4)], cellspacing="16")
    frames = [Frame(f"With {counted(len(formula.variables), 'variable')} there are {len(worlds)} worlds.")]
    possible = np.ones(len(worlds), bool)
    for constraint in formula.constraints:
        kept = holds(constraint, formula.variables, worlds)
        struck = [f"world{number}" for number in np.flatnonzero(possible & ~kept)]
        possible &= kept
        gone = counted(len(struck), "world")
        frames.append(
            Frame(
                f"{notation.text(constraint)} rules out {gone}, which leaves {possible.sum()}.",
                marks=dict.fromkeys(struck, "faded"),
                badges=dict.fromkeys(struck, "✗"),
                focus=struck,
                name=f"constraint {len(frames)}",
            )
        )
    left = counted(int(possible.sum()), "model")
    frames.append(Frame(f"The formula has {left}: the worlds that are left.", name="models"))
    view = View("Worlds", grid, "¬ means not. A world marked ✗ breaks a constraint.")
    return Walkthrough("Worlds and constraints", {"worlds": view}, frames)


def model_by_model(window: Window, circuit: Circuit) -> Walkthrough:
    """Follow each model through a small circuit, and multiply the weights on its path."""
    variables = window.run.formula.variables
    frames = [Frame("Step forward to follow each possible world through the circuit.")]
    for world in models(window.run.formula):
        probability = weight_text(circuit.log_likelihoods(world[None])[0])
        text = f"{world_text(variables, world)} has probability {factors(circuit, world)} = {probability}."
        frames.append(Frame(text, focus=way_of(circuit, world), name=f"world {''.join(map(str, world))}"))
    view = View("Circuit", window.drawing(circuit), "The weights are rounded.")
    return Walkthrough("The worlds of a circuit", {"circuit": view}, frames)


def way_of(circuit: Circuit, world: Rows, prefix: str = "") -> list[str]:
    """Return the ids of the elements and edges that a model passes in the circuit's drawing."""
    elements, _ = circuit.split(edge_counts(uniform(circuit), world[None]))
    return [f"{prefix}{kind}{e}" for e in np.flatnonzero(elements) for kind in "ewps"]


def factors(circuit: Circuit, world: Rows) -> str:
    """Write the product that gives a model its probability, from the top down and without factors of 1."""
    weights = circuit.log_parameters[edge_counts(uniform(circuit), world[None]) > 0]
    return " × ".join(text for text in map(weight_text, weights[::-1]) if text != "1") or "1"


def fitting(window: Window, rows: Rows, pseudocount: float) -> Walkthrough:
    """Pass the rows down a small circuit, and turn each node's counts into its weights."""
    formula, circuit = window.run.formula, fit(window.run.circuit, rows, pseudocount)
    worlds, seen = models(formula), Counter(map(tuple, rows))
    figures = {
        "Rows": [str(seen[tuple(world)]) for world in worlds],
        "Probability": [f"{p:.3f}" for p in np.exp(circuit.log_likelihoods(worlds))],
    }
    views = {
        "counts": View(
            "Circuit", window.drawing(), "Each tag counts the rows that pass through its element."
        ),
        "weights": View(
            "Fitted circuit", window.drawing(circuit), "A leaf “A: 0.9” means that Pr(A) is 0.9."
        ),
        "models": worlds_view("The formula's models", formula.variables, worlds, figures),
    }
    first = f"All {len(rows)} rows enter at the top. Each row follows the one element that it satisfies."
    frames = [Frame(first, ["counts"]), *_counted_nodes(window, circuit, rows, pseudocount)]
    last = Frame(
        "The weights are set. A world's probability is the product of the weights along its way.",
        ["weights", "models"],
        badges={id: "" for frame in frames for id in frame.badges},
        focus=[f"world{at}" for at, world in enumerate(worlds) if not seen[tuple(world)]],
        name="weights",
    )
    return Walkthrough("Fitting a circuit", views, [*frames, last])


def _counted_nodes(window: Window, circuit: Circuit, rows: Rows, pseudocount: float) -> Iterator[Frame]:
    """Yield a frame for each decision node or leaf at which a row has a choice."""
    element_counts, leaf_counts = circuit.split(edge_counts(circuit, rows))
    for node in window.nodes:
        elements, badges = circuit.elements(node), {}
        if len(elements) > 1:
            cases = [window.formula(int(circuit.prime[e]), 24) for e in elements]
            counts, weights = element_counts[elements], circuit.log_weight[elements]
            badges = {f"e{e}": f"{element_counts[e]:.0f}" for e in elements}
        elif not elements and circuit.kind[node] == BERNOULLI:
            name = circuit.variables[circuit.vnode[node]]
            cases, counts, weights = (
                [name, f"¬{name}"],
                leaf_counts[node, ::-1],
                circuit.leaf_log_weight[node, ::-1],
            )
        else:
            continue
        total = counts.sum() + len(cases) * pseudocount
        split = ", ".join(f"{count:.0f} with {case}" for case, count in zip(cases, counts, strict=True))
        shares = ", ".join(
            f"{count + pseudocount:g} / {total:g} = {weight_text(weight)}"
            for count, weight in zip(counts, weights, strict=True)
        )
        lead = f"With α = {pseudocount:g} added to each count, the" if pseudocount else "The"
        text = f"This {'node' if elements else 'leaf'} gets {counted(int(counts.sum()), 'row')}: {split}. "
        text += f"{lead} weights are {shares}." if total else "With nothing to count, the weights stay equal."
        yield Frame(text, badges=badges, focus=[f"n{node}", *badges], name=f"node {node}")


def worlds_view(
    title: str, variables: Sequence[str], worlds: Rows, figures: Mapping[str, Sequence[str]]
) -> View:
    """A strip with a column for each world, whose cells have the id `world{n}`, and a row for each figure."""
    lines = {"World": [world_text(variables, world) for world in worlds], **figures}
    rows = [
        [
            cell(name, bgcolor=NEUTRAL),
            *(cell(text, f"world{at}", bgcolor="white") for at, text in enumerate(texts)),
        ]
        for name, texts in lines.items()
    ]
    return View(title, _table_svg(rows, color="#adb5bd"), beneath=True)


def all_worlds(variables: Sequence[str]) -> Rows:
    """Return every world, counting up in binary."""
    if len(variables) > _MOST_VARIABLES:
        raise TooLargeError(f"This scene lists every world, so it takes at most {_MOST_VARIABLES} variables.")
    return np.array(list(product((0, 1), repeat=len(variables))), np.int8)


def models(formula: Formula) -> Rows:
    worlds = all_worlds(formula.variables)
    return worlds[holds(formula.expr, formula.variables, worlds)]


def world_text(variables: Sequence[str], world: Rows | Sequence[int], separator: str = "\u2002") -> str:
    """The world as a list of literals.

    >>> world_text(["Rain", "Wet"], [0, 1], " ∧ ")
    '¬Rain ∧ Wet'
    """
    return separator.join(name if value else f"¬{name}" for name, value in zip(variables, world, strict=True))


def _table_svg(rows: Sequence[list[str]], **attributes: str) -> str:
    graph = digraph(pad="0.1")
    graph.node("table", table(*rows, **attributes), shape="plain", style="")
    return svg(graph)
