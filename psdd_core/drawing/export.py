"""Turns a graph into the contents of a picture file. Typst converts the SVG to PNG or PDF."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Literal, cast

from psdd_core.drawing.fonts import LETTER_FONT, font_folder
from psdd_core.drawing.layout import DotGraph, size_of, svg
from psdd_core.drawing.shapes import FONT, Figure
from psdd_core.errors import PsddError

Format = Literal["svg", "png", "pdf", "dot"]

_MAX_PIXELS = 8_000
"""The most that a PNG's longer side may have."""
_MARGIN = 10
_PAGE = b'#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), format: "svg")'
_KEEP_FONT = '<tspan font-size="0.01" fill="none">\ua788</tspan>'
"""Invisible text in a character that Arimo has and Typst's own fonts lack.

If a line has a sign that its font lacks, and another font has every character of the line, then Typst sets
the whole line in that other font, and it no longer fits its box. With this added, only the sign is replaced.
"""


def render(graph: DotGraph, format: Format, below: Sequence[Figure] = ()) -> bytes:
    """Return the file's contents, with the figures `below` under the graph. DOT holds the graph alone."""
    if format == "dot":
        return str(graph.source).encode()
    if format == "svg":
        return _document(svg(graph), below).encode()
    # Graphviz sizes the boxes for the font that Typst will use. Arial stands in where it cannot see Arimo.
    document = _document(svg(graph, font=f"{LETTER_FONT}, Arial"), below)
    return _typeset(document.replace(f'font-family="{FONT}"', f'font-family="{LETTER_FONT}"'), format)


def _document(drawn: str, below: Sequence[Figure]) -> str:
    """Return a whole SVG file on a white page: the drawn graph, and the figures under it."""
    graph_width, height = size_of(drawn)
    width = max([graph_width, *(figure.width + 2 * _MARGIN for figure in below)])
    contents = re.sub("</?svg[^>]*>", "", drawn)
    body = f'<g transform="translate({(width - graph_width) / 2:.1f})">{contents}</g>'
    left = (width - max((figure.width for figure in below), default=0)) / 2
    for figure in below:
        body += figure.placed(left, height)
        height += figure.height + _MARGIN / 2
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<svg xmlns="http://www.w3.org/2000/svg" '
        f'width="{width:.0f}pt" height="{height:.0f}pt" viewBox="0 0 {width:.0f} {height:.0f}" color="black">'
        f'<rect width="100%" height="100%" fill="white"/>{body}</svg>'
    )


def _typeset(document: str, format: Literal["png", "pdf"]) -> bytes:
    """Convert an SVG file. The system's fonts are used only if ours lack a character, as for Chinese."""
    import typst  # It is slow to load, and nothing else needs it.

    document = document.replace("</text>", f"{_KEEP_FONT}</text>")
    for ignore_system_fonts in True, False:
        typeset = partial(
            typst.compile,
            _PAGE,
            font_paths=[font_folder()],
            ignore_system_fonts=ignore_system_fonts,
            sys_inputs={"svg": document},
        )
        try:
            # This standard makes a missing character an error, where it would else be an empty box.
            pdf = typeset(format="pdf", pdf_standards="a-2b")
        except typst.TypstError as error:
            reason = str(error).removeprefix("PDF/A-2b error: ")
            continue
        ppi = 72 * min(2, _MAX_PIXELS / max(size_of(document)))
        return cast(bytes, pdf if format == "pdf" else typeset(format="png", ppi=ppi))
    raise PsddError(
        f"No {format.upper()} was made: {reason}. "
        "Install a font that has this character, or ask for SVG, which uses the reader's fonts."
    )
