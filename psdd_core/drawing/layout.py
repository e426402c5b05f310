"""Builds graphs in Graphviz's DOT language, and lays them out as SVG with the Graphviz inside pygraphviz.

DOT gives a meaning to quotes, backslashes and angle brackets. So any text that a user may have written must
pass through `label` or `cell`, which make it appear as typed.
"""

import html
import re
from math import ceil
from typing import Any

import graphviz

from psdd_core.drawing.fonts import STAND_INS, graphviz_with_fonts
from psdd_core.drawing.shapes import FONT, Figure, printable

BoxContent = str | Figure
"""What a node or a table cell shows: a text, or a small picture."""

# Drawings are dark on light. The player inverts their lightness for a dark theme.
PRIME, SUB, NEUTRAL, MUTED = "#d6e8ff", "#ffeccc", "#f1f3f5", "#5c6670"

_CLUTTER = re.compile(r"<!--.*?-->|<title>.*?</title>|</?a\b[^>]*>| xml:space=\"preserve\"|\n", re.DOTALL)
"""The parts of Graphviz's SVG that we remove: comments, tooltips, links and line breaks."""
_OUTLINE = re.compile(
    r'<g id="([^"]+)"(?: class="node[^"]*")?><(?:polygon|path)[^>]* (?:points|d)="([^"]+)"/>'
)
"""A node or cell in the SVG, with its id and the coordinates of its outline."""
_CELL_TEXT = re.compile(
    r'<polygon fill="none" stroke="[^"]*" points="(?P<corners>[^"]+)"/>'
    r'(?:<text text-anchor="start"[^<]*</text>)+'
)
"""The border of a table cell in the SVG, and its lines of text."""
_PADDING, _MARK_WIDTH = 4, 13


class DotGraph(graphviz.Digraph):  # type: ignore[misc]
    """A graph whose nodes may show figures. Graphviz lays out an empty box for each, which `svg` fills."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.figures: dict[str, tuple[Figure, bool]] = {}
        """For the id of each such box: its figure, and whether a mark stands beside the figure."""

    def content_node(
        self, name: str, content: BoxContent, id: str, mark: str = "", **attributes: str
    ) -> None:
        """Add a node that shows `content`. `mark` is a short sign that follows the text or the figure."""
        if isinstance(content, str):
            # Browsers set a long line a little wider than Graphviz measures it.
            margin = f"{0.1 + max(map(len, content.split(chr(10)))) / 600:.2f},0.03"
            self.node(name, label(f"{content} {mark}".strip()), id=id, margin=margin, **attributes)
            return
        width, height = self._reserve(content, id, mark)
        corner = table([self._blank(width, height, mark, border="0")])
        self.node(
            name, corner, id=id, **attributes | {"shape": "box", "style": "filled,rounded", "margin": "0.02"}
        )

    def content_cell(self, content: BoxContent, id: str, mark: str = "", **attributes: str) -> str:
        """Return a table cell that shows `content`. Without a `bgcolor`, a picture is not drawn."""
        if isinstance(content, str):
            return cell(f"{content} {mark}".strip(), id, **attributes)
        return self._blank(*self._reserve(content, id, mark), mark, id=id, **attributes)

    def _reserve(self, figure: Figure, id: str, mark: str) -> tuple[int, int]:
        """Note the figure for `svg`, and return the width and height of the box that it needs."""
        self.figures[id] = figure, bool(mark)
        mark_width = _MARK_WIDTH if mark else 0
        return ceil(figure.width) + 2 * _PADDING + mark_width, ceil(figure.height) + 2 * _PADDING

    def _blank(self, wide: int, tall: int, mark: str, /, **attributes: str) -> str:
        size = {"width": str(max(wide, int(attributes.get("width", 0)))), "height": str(tall)}
        return cell(mark, **attributes | size, align="right", valign="bottom", cellpadding="1")


def digraph(**attributes: str) -> DotGraph:
    """Return an empty graph with the fonts and spacing that all our drawings share."""
    return DotGraph(
        graph_attr={"nodesep": "0.14", "ranksep": "0.3", "pad": "0.15,0.24", "bgcolor": "white"} | attributes,
        node_attr={"fontname": FONT, "fontsize": "16", "width": "0.4", "height": "0.4"}
        | {"style": "filled", "fillcolor": "white", "margin": "0.1,0.03"},
        edge_attr={"fontname": FONT, "fontsize": "14", "arrowsize": "0.6"},
    )


def shorten(text: str, length: int) -> str:
    """Cut a text to at most `length` characters.

    >>> shorten("A ∧ B ∧ C", 6), shorten("A ∧ B", 6)
    ('A ∧ B…', 'A ∧ B')
    """
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def short_name(name: str, length: int = 24) -> str:
    """Cut the middle out of a long name. The end stays, because long names often differ only there.

    >>> short_name("favourite_programming_language_python")
    'favourite_p…guage_python'
    """
    start = (length - 1) // 2
    return name if len(name) <= length else f"{name[:start]}…{name[start + 1 - length :]}"


def label(text: str) -> str:
    """A DOT label that shows `text` literally; a newline starts a new line."""
    literal: str = graphviz.nohtml(_literal(text).replace("\n", r"\n"))
    return literal


def cell(text: str, id: str = "", **attributes: str) -> str:
    """A cell for `table` that shows `text` literally. A walkthrough can highlight it by its `id`."""
    # Graphviz writes a cell's id only if the cell is an anchor, which a tooltip makes it.
    if id:
        attributes |= {"id": id, "tooltip": " "}
    content = _literal(text).replace("<", "&lt;").replace(">", "&gt;").replace("]", "&#93;")
    return f"<td{_attributes(attributes)}>{content.replace(chr(10), '<br/>') or ' '}</td>"


def table(*rows: list[str], **attributes: str) -> str:
    """A DOT label made of rows of cells, for a node with shape="plain"."""
    attributes = {"border": "0", "cellborder": "1", "cellspacing": "0", "cellpadding": "5"} | attributes
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f"<<table{_attributes(attributes)}>{body}</table>>"


def svg(graph: DotGraph) -> str:
    """Lay the graph out, and return an <svg> element."""
    source = graph.source
    stand_ins = {ord(sign): ord(letter) for sign, letter in STAND_INS.items() if letter not in source}
    laid_out = graphviz_with_fonts().AGraph(string=source.translate(stand_ins))
    text: str = laid_out.draw(format="svg", prog=graph.engine).decode()
    text = text.translate({letter: sign for sign, letter in stand_ins.items()})
    text = _CLUTTER.sub("", text[text.index("<svg") :]).replace('<g id="a_', '<g id="')
    text = _CELL_TEXT.sub(_centred, text)

    def filled(outline: re.Match[str]) -> str:
        figure, marked = graph.figures.get(html.unescape(outline[1]), (None, False))
        if figure is None:
            return outline[0]
        numbers = [float(number) for number in re.findall(r"-?[\d.]+", outline[2])]
        x, y = ((min(numbers[axis::2]) + max(numbers[axis::2])) / 2 for axis in (0, 1))
        width = figure.width + (_MARK_WIDTH if marked else 0)
        return outline[0] + figure.placed(x - width / 2, y - figure.height / 2)

    return _OUTLINE.sub(filled, text) if graph.figures else text


def _centred(cell: re.Match[str]) -> str:
    """Anchor a cell's text at its middle. Graphviz anchors its start, which is right for only one font."""
    xs = [float(point.split(",")[0]) for point in cell["corners"].split()]
    middle = f'<text text-anchor="middle" x="{(min(xs) + max(xs)) / 2:.2f}"'
    return re.sub(r'<text text-anchor="start" x="[^"]*"(?![^>]*>⊞<)', middle, cell[0])


def size_of(drawn: str) -> tuple[float, float]:
    """Return the width and height of an <svg> element.

    >>> size_of('<svg width="9pt" viewBox="0.00 0.00 9.00 4.50">')
    (9.0, 4.5)
    """
    _, _, width, height = map(float, drawn.split('viewBox="', 1)[1].split('"', 1)[0].split())
    return width, height


def _literal(text: str) -> str:
    # Quotes become entities too, because pygraphviz searches the whole source for charset="…".
    return printable(text).replace("&", "&amp;").replace('"', "&quot;").replace("\\", "\\\\")


def _attributes(attributes: dict[str, str]) -> str:
    return "".join(f' {name}="{html.escape(value)}"' for name, value in attributes.items())
