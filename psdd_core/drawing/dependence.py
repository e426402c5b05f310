"""The graph of which columns depend on which. The column at index i has the id `c{i}`."""

from collections.abc import Collection, Sequence

from psdd_core.drawing.layout import MUTED, NEUTRAL, PRIME, DotGraph, digraph, label, short_name
from psdd_core.queries.dependence import Dependence


def dependence_drawing(
    names: Sequence[str], links: Sequence[Dependence], chosen: str, observed: Collection[str]
) -> DotGraph:
    """A link is wider if its two columns share more information. Observed columns are grey."""
    graph = digraph(overlap="vpsc", sep="+10", splines="true", pack="20", packmode="graph")
    graph.engine = "neato"
    ids = {name: f"c{index}" for index, name in enumerate(names)}
    for name, id in ids.items():
        look = {"fillcolor": PRIME, "penwidth": "2.5"} if name == chosen else {}
        if name in observed:
            look |= {"fillcolor": NEUTRAL, "fontcolor": MUTED, "style": "filled,rounded,dashed"}
        graph.node(id, label(short_name(name)), id=id, **{"shape": "box", "style": "filled,rounded"} | look)
    strongest = max((link.nats for link in links), default=1)
    for link in links:
        width = f"{1 + 6 * link.nats / strongest:.1f}"
        graph.edge(ids[link.column], ids[link.other], dir="none", penwidth=width, color=MUTED, len="1.25")
    return graph
