"""A walkthrough that reads each weight of a small circuit as a conditional probability."""

from collections.abc import Iterator

from psdd_core.circuit.circuit import BERNOULLI, Circuit
from psdd_core.rows import Cases
from psdd_core.walkthroughs.query.weights import weight_card
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.walkthrough import Card, Frame, View, Walkthrough


def weight_by_weight(window: Window, circuit: Circuit, cases: Cases) -> Walkthrough:
    """A frame for each weight, from the top down. The frames are named "weight 1", "weight 2" and so on."""
    frames = [Frame("Step forward to read the weights in turn, or click one.")]
    details: dict[str, Card] = {}
    for edge, ids in _weights(window, circuit):
        card = weight_card(circuit, edge, cases)
        frames.append(Frame(" ".join(map(str, card.blocks)), focus=ids, name=f"weight {len(frames)}"))
        details |= dict.fromkeys(ids, card)
    view = View("Circuit", window.drawing(circuit), "The drawing rounds the weights to two digits.")
    return Walkthrough("What the weights mean", {"circuit": view}, frames, details=details)


def _weights(window: Window, circuit: Circuit) -> Iterator[tuple[int, list[str]]]:
    """Yield each weight that is not bound to be 1: its edge's number, and its ids in the drawing."""
    for node in window.nodes:
        elements = circuit.elements(node)
        if len(elements) > 1:
            yield from ((2 * len(circuit.kind) + e, [f"w{e}", f"e{e}"]) for e in elements)
        elif not elements and circuit.kind[node] == BERNOULLI:
            yield 2 * node + 1, [f"n{node}"]
