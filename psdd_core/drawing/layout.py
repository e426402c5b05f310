"""From DOT to pictures, with pygraphviz's own Graphviz. Users' text gets in by `label` or `cell`."""

import html
import re
import textwrap
from math import ceil
from typing import Any

import graphviz

from psdd_core.drawing.fonts import graphviz_with_fonts
from psdd_core.drawing.shapes import FONT, Figure, printable

Face = str | Figure
"""What stands in a box."""

# Draw dark on light: the player inverts lightness for a dark theme.
PRIME, SUB, NEUTRAL, MUTED = "#d6e8ff", "#ffeccc", "#f1f3f5", "#5c6670"

_CLUTTER = re.compile(r"<!--.*?-->|<title>.*?</title>|</?a\b[^>]*>| xml:space=\"preserve\"|\n", re.DOTALL)
_OUTLINE = re.compile(
    r'<g id="([^"]+)"(?: class="node[^"]*")?><(?:polygon|path)[^>]* (?:points|d)="([^"]+)"/>'
)
_PADDING, _MARK = 4, 13


class DotGraph(graphviz.Digraph):  # type: ignore[misc]
    """Graphviz lays out an empty box for each figure, and `svg` puts the figure in."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.figures: dict[str, tuple[Figure, bool]] = {}

    def face_node(self, name: str, face: Face, id: str, mark: str = "", **attributes: str) -> None:
        """`mark` follows a text, and stands in a corner beside a figure."""
        if isinstance(face, str):
            # Browsers set a long line a little wider than Graphviz measures it.
            margin = f"{0.1 + max(map(len, face.split(chr(10)))) / 600:.2f},0.03"
            self.node(name, label(f"{face} {mark}".strip()), id=id, margin=margin, **attributes)
            return
        width, height = self._reserve(face, id, mark)
        corner = table([self._blank(width, height, mark, border="0")])
        self.node(
            name, corner, id=id, **attributes | {"shape": "box", "style": "filled,rounded", "margin": "0.02"}
        )

    def face_cell(self, face: Face, id: str, mark: str = "", **attributes: str) -> str:
        """The cell needs a `bgcolor`."""
        if isinstance(face, str):
            return cell(f"{face} {mark}".strip(), id, **attributes)
        return self._blank(*self._reserve(face, id, mark), mark, id=id, **attributes)

    def _reserve(self, figure: Figure, id: str, mark: str) -> tuple[int, int]:
        self.figures[id] = figure, bool(mark)
        return ceil(figure.width) + 2 * _PADDING + _MARK * bool(mark), ceil(figure.height) + 2 * _PADDING

    def _blank(self, wide: int, tall: int, mark: str, /, **attributes: str) -> str:
        size = {"width": str(max(wide, int(attributes.get("width", 0)))), "height": str(tall)}
        return cell(mark, **attributes | size, align="right", valign="bottom", cellpadding="1")


def digraph(**attributes: str) -> DotGraph:
    """An empty graph in the house style."""
    return DotGraph(
        graph_attr={"nodesep": "0.14", "ranksep": "0.3", "pad": "0.15,0.24", "bgcolor": "white"} | attributes,
        node_attr={"fontname": FONT, "fontsize": "16", "width": "0.4", "height": "0.4"}
        | {"style": "filled", "fillcolor": "white", "margin": "0.1,0.03"},
        edge_attr={"fontname": FONT, "fontsize": "14", "arrowsize": "0.6"},
    )


def shorten(text: str, length: int) -> str:
    """
    >>> shorten("A ∧ B ∧ C", 6), shorten("A ∧ B", 6)
    ('A ∧ B…', 'A ∧ B')
    """
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def short_name(name: str, length: int = 24) -> str:
    """Long names often differ only at the end, as one-hot ones do.

    >>> short_name("favourite_programming_language_python")
    'favourite_p…guage_python'
    """
    start = (length - 1) // 2
    return name if len(name) <= length else f"{name[:start]}…{name[start + 1 - length :]}"


def wrap(formula: str, width: int) -> str:
    r"""Break lines after operators and commas, outside brackets where that is enough.

    >>> wrap("(A ∧ B) ∨ (C ∧ D) ∨ E", 12)
    '(A ∧ B) ∨\n(C ∧ D) ∨ E'
    """
    glued = re.sub(
        r"\([^()]*\)", lambda m: m[0].replace(" ", "\0") if len(m[0]) <= width + 4 else m[0], formula
    )
    glued = re.sub(r" (?=[∧∨⊕→↔])", "\0", glued)
    return textwrap.fill(glued, width, break_long_words=False, break_on_hyphens=False).replace("\0", " ")


def label(text: str) -> str:
    """A DOT label that shows `text` literally; a newline starts a new line."""
    literal: str = graphviz.nohtml(_literal(text).replace("\n", r"\n"))
    return literal


def cell(text: str, id: str = "", **attributes: str) -> str:
    """A cell for `table` that shows `text` literally. With an id, frames can name it."""
    # Graphviz writes a cell's id only if the cell is an anchor, which a tooltip makes it.
    attributes |= {"id": id, "tooltip": " "} if id else {}
    content = _literal(text).replace("<", "&lt;").replace(">", "&gt;").replace("]", "&#93;")
    return f"<td{_attributes(attributes)}>{content.replace(chr(10), '<br/>') or ' '}</td>"


def table(*rows: list[str], **attributes: str) -> str:
    """A DOT label made of rows of cells, for a node with shape="plain"."""
    attributes = {"border": "0", "cellborder": "1", "cellspacing": "0", "cellpadding": "5"} | attributes
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f"<<table{_attributes(attributes)}>{body}</table>>"


def svg(graph: DotGraph) -> str:
    """An <svg> element for a View or a web page."""
    text = graphviz_with_fonts().AGraph(string=graph.source).draw(format="svg", prog=graph.engine).decode()
    text = _CLUTTER.sub("", text[text.index("<svg") :]).replace('<g id="a_', '<g id="')

    def filled(outline: re.Match[str]) -> str:
        figure, marked = graph.figures.get(html.unescape(outline[1]), (None, False))
        if figure is None:
            return outline[0]
        numbers = [float(number) for number in re.findall(r"-?[\d.]+", outline[2])]
        x, y = ((min(numbers[axis::2]) + max(numbers[axis::2])) / 2 for axis in (0, 1))
        return outline[0] + figure.placed(x - (figure.width + _MARK * marked) / 2, y - figure.height / 2)

    return _OUTLINE.sub(filled, text) if graph.figures else text


def size_of(drawn: str) -> tuple[float, float]:
    """
    >>> size_of('<svg width="9pt" viewBox="0.00 0.00 9.00 4.50">')
    (9.0, 4.5)
    """
    _, _, width, height = map(float, drawn.split('viewBox="', 1)[1].split('"', 1)[0].split())
    return width, height


def _literal(text: str) -> str:
    return printable(text).replace("&", "&amp;").replace("\\", "\\\\")


def _attributes(attributes: dict[str, str]) -> str:
    return "".join(f' {name}="{html.escape(value)}"' for name, value in attributes.items())
