"""The drawings in a query's walkthrough: the whole circuit if it fits, or else one node at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import LEGENDS, Part, circuit_graph, parts_behind_marks, position_text
from psdd_core.drawing.excerpt import Excerpt, Space
from psdd_core.drawing.layout import BoxContent, DotGraph, short_name, size_of, svg
from psdd_core.drawing.pictures import Picture, picture_svg, world_chances
from psdd_core.drawing.shapes import Figure, text
from psdd_core.figures import from_log, share
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.likeliest import top_worlds
from psdd_core.walkthroughs.query.passes import DrawnPart
from psdd_core.walkthroughs.query.worlds import world_words
from psdd_core.walkthroughs.viewer import circuit_labels
from psdd_core.walkthroughs.walkthrough import Bars, Card, Table, View, Worlds

BESIDE_QUESTION = Space(930, 470)
"""The pixels that a laptop's screen has left beside the question's controls."""
COLUMNS_SHOWN, WORLDS_SHOWN = 24, 4
_BARS_PER_LINE = 4


@dataclass(frozen=True)
class _NumberedStyle:
    circuit: Circuit
    numbers: Mapping[int, str]
    weighted: bool

    def graph(self, part: Part) -> DotGraph:
        graph = circuit_graph(self.circuit, part, captions=self.numbers, weights=self.weighted)
        graph.graph_attr["ranksep"] = "0.45"  # Leaves space for the badges under the elements.
        return graph


def whole_view(stage: DrawnPart, weighted: bool) -> View | None:
    """The whole circuit in one drawing, or None if that would be too large to read."""
    excerpt = Excerpt(_NumberedStyle(stage.circuit, stage.numbers, weighted), stage.part)
    if excerpt.whole and (BESIDE_QUESTION.holds(excerpt.svg) or len(stage.opened) < 2):
        return View("Circuit", excerpt.svg, LEGENDS["boxes"])
    return None


def node_views(
    stage: DrawnPart, weighted: bool, picture: Picture | None
) -> Iterator[tuple[str, View, dict[str, tuple[int, int]]]]:
    """A view of each opened node, which shows its elements and the formulas of their primes and subs.

    Yields the view's key, the view, and for the id of each ⊞ button the node and first element that it opens.
    """
    circuit = stage.circuit
    labels = replace(circuit_labels(circuit, picture, column_leaves=False), fitted=weighted, sideways=False)
    for node in stage.opened:
        shown = stage.part[node]
        part = {node: shown} | {side: () for e in shown for side in stage.sides(e) if side in stage.numbers}
        contents = {
            n: _numbered(content, stage.numbers[n])
            for n, content in labels.contents(part).items()
            if n != node
        }
        # If the drawing is too wide, leave out the formulas of the subs, and then those of the primes too.
        for described in list(contents), contents.keys() & circuit.prime[list(shown)].tolist(), ():
            captions = stage.numbers | {n: contents[n] for n in described}
            graph = circuit_graph(circuit, part, captions=captions, weights=weighted, inline=True)
            graph.graph_attr.update(ranksep="0.35", nodesep="0.2")
            if size_of(drawing := svg(graph))[0] <= BESIDE_QUESTION.width:
                break
        title = f"Node {stage.numbers[node]}"
        if node == circuit.root:
            title += ", the root"
        if len(shown) < len(circuit.elements(node)):
            title += f": {position_text(circuit.elements(node), shown)}"
        targets = parts_behind_marks(circuit, part)
        legend = labels.picture.legend if 'class="figure"' in drawing else LEGENDS["boxes"]
        hint = "Click ⊞ to see more of the circuit." if targets else ""
        yield stage.view(node), View(title, drawing, legend, hint=hint), targets


def at_a_glance(posterior: Posterior, picture: Picture | None) -> list[Card]:
    """Cards with each value's probability and the most probable worlds, which an export then holds too."""
    model, distributions = posterior.model, posterior.distributions()
    truths, blocks = [], list[str | Bars]()
    for column, chances, impossible in distributions[:COLUMNS_SHOWN]:
        figures = ["✕" if out else share(chance) for chance, out in zip(chances, impossible, strict=True)]
        if column.kind == "binary":
            truths.append((short_name(column.name, 8), chances[1], figures[1]))
        else:
            blocks += column.name, *_in_lines([*zip(column.values, chances, figures, strict=True)])
    blocks += [*_in_lines(truths), "✕ marks an impossible value."]
    if len(distributions) > COLUMNS_SHOWN:
        blocks.append(f"Only the first {COLUMNS_SHOWN} of {len(distributions):,} variables are shown.")
    rows, logs, _, _ = top_worlds(posterior, WORLDS_SHOWN)
    ranked = list(zip(rows, map(from_log, logs), strict=True))
    worlds = (
        Worlds(
            [(picture_svg(picture, world_chances(model.variables, row)), chance) for row, chance in ranked]
        )
        if picture
        else Table(
            (), [(world_words(model, row, rows[0] if at else None), p) for at, (row, p) in enumerate(ranked)]
        )
    )
    return [Card("Probability of each value", blocks), Card("Most probable worlds", [worlds])]


def _in_lines(bars: list[tuple[str, float, str]]) -> Iterator[Bars]:
    return (Bars(bars[start : start + _BARS_PER_LINE]) for start in range(0, len(bars), _BARS_PER_LINE))


def _numbered(content: BoxContent, number: str) -> BoxContent:
    """A node's formula or picture, with the node's name above it."""
    if isinstance(content, str):
        return f"{number}\n{content}"
    heading = text(0, 8, number, "start", font_weight="bold")
    return Figure(max(content.width, 30), content.height + 18, heading + content.placed(0, 18))
