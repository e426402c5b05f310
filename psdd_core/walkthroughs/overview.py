"""The two views of a whole circuit that lie in a strip under the drawings: its map and its distribution."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit_map import MOST_PIECES, circuit_map
from psdd_core.drawing.distribution import world_bars
from psdd_core.drawing.pictures import Picture, figure_svg
from psdd_core.rows import Cases
from psdd_core.walkthroughs.walkthrough import Action, Overview, View, Walkthrough

OPEN = Action("Open", "open", ())
_BARS_HEIGHT = 150


def map_view(
    circuit: Circuit,
    drawn: Collection[int] = (),
    action: Action | None = OPEN,
    *,
    route: Mapping[int, str] | None = None,
    prefix: str = "",
    most: int = MOST_PIECES,
) -> View:
    """The map of the whole circuit, in which each node is a piece that is sized by its probability.

    Args:
        circuit: The circuit.
        drawn: The nodes that other views draw, which always get a piece of their own.
        action: Sent on a click, with the node and 0 appended to its value.
        route: The nodes on one world's path, each with its weight as text.
        prefix: The other views call node n `{prefix}n{n}`.
        most: The most pieces. Beyond that, rare nodes share a piece.
    """
    layout = circuit_map(circuit, {*drawn, *(route or ())}, most)
    if route:
        legend = "Each piece is a node. The world passes through the green ones."
    elif layout.upright:
        legend = "Each bar is a vtree node, from the root on, and its pieces are the circuit's nodes."
    else:
        legend = "Each piece is a node, sized by its probability."
    overview = Overview(layout, prefix, action, route=route or {})
    return View("Map", "", legend, hint="Click to open one." if action else "", map=overview, beneath=True)


def distribution_view(
    circuit: Circuit, rows: Cases | None, picture: Picture | None, width: float = 640
) -> View:
    """The fitted circuit's probabilities as bars, with the frequencies in the `rows` marked."""
    bars = world_bars(circuit, rows, picture)
    drawing = figure_svg(bars.figure(width, _BARS_HEIGHT), bars.legend)
    return View("Probability", drawing, bars.legend, width=1.2, beneath=True)


def with_strip(walkthrough: Walkthrough, key: str, view: View) -> Walkthrough:
    """The walkthrough with this view in every frame."""
    frames = [
        replace(frame, views=[*frame.views, key]) if frame.views else frame for frame in walkthrough.frames
    ]
    return replace(walkthrough, views={**walkthrough.views, key: view}, frames=frames)
