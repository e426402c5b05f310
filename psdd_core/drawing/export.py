"""Drawings as files. PNG and PDF are made from the SVG, by Typst, which brings fonts of its own."""

import re
from collections.abc import Sequence
from typing import Literal

from psdd_core.drawing.layout import Diagram, size_of, svg
from psdd_core.drawing.shapes import Figure

Format = Literal["svg", "png", "pdf", "dot"]

_MAX_PIXELS = 8_000
_MARGIN = 10
_PAGE = b'#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), format: "svg")'


def render(graph: Diagram, format: Format, below: Sequence[Figure] = ()) -> bytes:
    """The contents of a picture file, with more figures under the graph. DOT holds the graph alone."""
    if format == "dot":
        return str(graph.source).encode()
    drawn = svg(graph)
    wide, height = size_of(drawn)
    width = max([wide, *(figure.width + 2 * _MARGIN for figure in below)])
    body = f'<g transform="translate({(width - wide) / 2:.1f})">{re.sub("</?svg[^>]*>", "", drawn)}</g>'
    for figure in below:
        body += figure.placed(_MARGIN, height)
        height += figure.height + _MARGIN / 2
    page = (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}pt" '
        f'height="{height:.0f}pt" viewBox="0 0 {width:.0f} {height:.0f}" color="black">'
        f'<rect width="100%" height="100%" fill="white"/>{body}</svg>'
    )
    if format == "svg":
        return page.encode()
    import typst  # large, and needed for nothing else

    ppi = 72 * min(2, _MAX_PIXELS / max(width, height))
    content = typst.compile(_PAGE, format=format, ppi=ppi, sys_inputs={"svg": page})
    assert isinstance(content, bytes)
    return content
