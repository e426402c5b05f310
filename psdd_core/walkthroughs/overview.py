"""The map of a whole circuit, as a view for any walkthrough whose drawings call node n `n{n}`."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit_map import MOST_PIECES, circuit_map
from psdd_core.logic.names import counted
from psdd_core.walkthroughs.walkthrough import Action, Overview, View, Walkthrough

LEGEND = "A piece is a node, as large as it is likely. Outlined: drawn."
UPRIGHT = "A bar for each vtree node, the root's first. The more nodes, the longer."
OPEN = Action("Open", "open", ())


def map_view(
    circuit: Circuit,
    drawn: Collection[int] = (),
    action: Action | None = OPEN,
    *,
    route: Mapping[int, str] | None = None,
    prefix: str = "",
    most: int = MOST_PIECES,
) -> View:
    """A strip under the drawings. A click sends `action`, with the node and 0 appended to its value."""
    layout = circuit_map(circuit, {*drawn, *(route or ())}, most)
    legend = UPRIGHT if layout.upright else LEGEND
    return View(
        f"Map of all {counted(circuit.size, 'element')}",
        "",
        "Dark: the nodes that this world passes, with their weights." if route else legend,
        hint="Click one to open it." if action else "",
        map=Overview(layout, prefix, action, route=route or {}),
        beneath=True,
    )


def with_map(walkthrough: Walkthrough, view: View) -> Walkthrough:
    """With this map in every frame."""
    frames = [
        replace(frame, views=[*frame.views, "map"]) if frame.views else frame for frame in walkthrough.frames
    ]
    return replace(walkthrough, views={**walkthrough.views, "map": view}, frames=frames)
