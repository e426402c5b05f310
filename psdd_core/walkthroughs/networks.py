"""Walkthroughs of a binary Bayesian network: multiplying its tables into a PSDD, and querying that PSDD."""

from collections.abc import Sequence
from itertools import accumulate
from math import prod
from typing import cast

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing import shapes
from psdd_core.drawing.circuit import circuit_graph
from psdd_core.drawing.layout import NEUTRAL, cell, digraph, size_of, svg, table
from psdd_core.drawing.page_layout import side_by_side, stacked
from psdd_core.drawing.pictures import figure_svg
from psdd_core.drawing.shapes import Figure
from psdd_core.drawing.static import StaticDrawing
from psdd_core.figures import probability
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.logic.names import counted
from psdd_core.logic.printing import notation
from psdd_core.networks.network import Network, NetworkVariable
from psdd_core.networks.table_circuits import table_circuits
from psdd_core.queries import basic
from psdd_core.queries.multiplication import multiply
from psdd_core.rows import Rows
from psdd_core.walkthroughs.counting import all_worlds, factors, way_of, world_text
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough

_LEGEND = "Each line of a table gives the probability that its variable is true."
_USUAL_WIDTH = 400
"""In points. Views share the stage in proportion to the widths of their drawings."""


def multiplying(network: Network) -> Walkthrough:
    """Turn each table into a circuit, multiply the circuits, and check the product on every world.

    The frames are named "network", "table 1" and so on, "product 2" and so on, and "world 011" and so on.
    """
    names = [variable.name for variable in network.variables]
    tables = table_circuits(network)
    products = list(accumulate(tables, lambda first, second: cast(Circuit, multiply(first, second))))
    views = {"network": _network_view(network)}
    frames = [
        Frame("Each variable has a table of its probability, given its parents.", ["network"], name="network")
    ]
    for number, (variable, circuit) in enumerate(zip(network.variables, tables, strict=True), 1):
        key = f"table{number}"
        views[key] = _circuit_view(f"The table of {variable.name}", circuit, key)
        text = _table_sentence(variable, names)
        frames.append(Frame(text, ["network", key], focus=[variable.name], name=f"table {number}"))
    for number, product in enumerate(products[1:], 2):
        key, name = f"product{number}", names[number - 1]
        title = f"The circuit so far, times the table of {name}"
        views[key] = View(title, _equation(products[number - 2], tables[number - 1], product))
        text = (
            f"Multiply by the table of {name}. Two elements are paired if their primes can both hold, and "
            f"their weights are multiplied and rescaled. The result has {counted(product.size, 'element')}."
        )
        frames.append(Frame(text, [key], name=f"product {number}"))
    views["whole"] = _circuit_view("The product of all the tables", products[-1], "whole")
    frames += (_world_frame(network, products[-1], world, "whole") for world in all_worlds(names)[::-1])
    return Walkthrough("From a network to a PSDD", views, frames)


def _table_sentence(variable: NetworkVariable, names: Sequence[str]) -> str:
    text = f"The table of {variable.name}, as a PSDD over all the variables."
    if others := [name for name in names if name not in (variable.name, *variable.parents)]:
        text += f" The table does not mention {' or '.join(others)}, so each such leaf has probability 0.5."
    if not variable.table.all():
        text += " A case of probability 0 is left out of the circuit."
    return text


def _world_frame(network: Network, circuit: Circuit, world: Rows, view: str) -> Frame:
    """Compare a world's probability in the network with its probability in the circuit."""
    values = dict(zip(circuit.variables, world.tolist(), strict=True))
    cases = [tuple(values[parent] for parent in variable.parents) for variable in network.variables]
    entries = [
        each.table[(*case, values[each.name])] for each, case in zip(network.variables, cases, strict=True)
    ]
    text = f"The network gives {world_text(circuit.variables, world, ' ∧ ')} the probability "
    text += f"{' × '.join(map(probability, entries))} = {probability(prod(entries))}. "
    focus = [_line_id(each, case) for each, case in zip(network.variables, cases, strict=True)]
    if in_circuit := float(np.exp(circuit.log_likelihoods(world[None])[0])):
        text += f"The circuit gives {factors(circuit, world)} = {probability(in_circuit)}."
        focus += way_of(circuit, world, view)
    else:
        text += "The circuit has no way through for this world, so the world is impossible."
    return Frame(text, ["network", view], focus=focus, name=f"world {''.join(map(str, world))}")


def posteriors(network: Network, circuit: Circuit, given: Expr) -> Walkthrough:
    """Tag each variable of the network with the probability that its PSDD, `circuit`, gives it."""
    chances = zip(circuit.variables, basic.marginals(circuit, given).tolist(), strict=True)
    evidence = "with no evidence" if given == TRUE else f"given {notation.text(given)}"
    frame = Frame(
        f"Each tag is the probability that its variable is true, {evidence}. The PSDD computed them all.",
        badges={name: probability(chance) for name, chance in chances},
    )
    view = _network_view(network, "LR")
    return Walkthrough("A Bayesian network", {"network": view}, [frame])


def _circuit_view(title: str, circuit: Circuit, prefix: str) -> View:
    drawn = svg(circuit_graph(circuit, prefix=prefix))
    return View(title, drawn, width=size_of(drawn)[0] / _USUAL_WIDTH)


def _equation(first: Circuit, second: Circuit, product: Circuit) -> str:
    """Draw two circuits with × between them, and their product below."""
    left, right, result = (
        StaticDrawing(svg(circuit_graph(each))).figure() for each in (first, second, product)
    )
    times, equals = (Figure(40, 100, shapes.text(20, 70, sign, font_size=36)) for sign in "×=")
    rows = side_by_side([left, times, right]), side_by_side([equals, result])
    return figure_svg(stacked(rows, centred=True), "Two circuits and their product")


def _network_view(network: Network, direction: str = "TB") -> View:
    """Draw each variable as its table. The variable's name is the id of the whole table."""
    graph = digraph(rankdir=direction, nodesep="0.35", ranksep="0.22")
    for variable in network.variables:
        rows = [[cell(variable.name, bgcolor=NEUTRAL)]]
        for case in all_worlds(variable.parents)[::-1].tolist():
            chance = probability(variable.table[(*case, 1)])
            line = f"{chance} if {world_text(variable.parents, case, ', ')}" if case else chance
            rows.append([cell(line, _line_id(variable, case), bgcolor="white")])
        graph.node(variable.name, table(*rows, cellpadding="3"), id=variable.name, shape="plain")
        graph.edges((parent, variable.name) for parent in variable.parents)
    drawn = svg(graph)
    return View("Network", drawn, _LEGEND, size_of(drawn)[0] / _USUAL_WIDTH)


def _line_id(variable: NetworkVariable, case: Sequence[int]) -> str:
    return f"{variable.name}-{''.join(map(str, case))}"
