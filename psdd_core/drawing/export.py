"""Drawings as files. PNG and PDF are made from the SVG, by Typst."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Literal, cast

from psdd_core.drawing.fonts import bundled_fonts
from psdd_core.drawing.layout import DotGraph, size_of, svg
from psdd_core.drawing.shapes import Figure
from psdd_core.errors import PsddError

Format = Literal["svg", "png", "pdf", "dot"]

_MAX_PIXELS = 8_000
_MARGIN = 10
_PAGE = b'#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), format: "svg")'


def render(graph: DotGraph, format: Format, below: Sequence[Figure] = ()) -> bytes:
    """The contents of a picture file, with more figures under the graph. DOT holds the graph alone."""
    if format == "dot":
        return str(graph.source).encode()
    drawn = svg(graph)
    wide, height = size_of(drawn)
    width = max([wide, *(figure.width + 2 * _MARGIN for figure in below)])
    body = f'<g transform="translate({(width - wide) / 2:.1f})">{re.sub("</?svg[^>]*>", "", drawn)}</g>'
    left = (width - max((figure.width for figure in below), default=0)) / 2
    for figure in below:
        body += figure.placed(left, height)
        height += figure.height + _MARGIN / 2
    page = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<svg xmlns="http://www.w3.org/2000/svg" '
        f'width="{width:.0f}pt" height="{height:.0f}pt" viewBox="0 0 {width:.0f} {height:.0f}" color="black">'
        f'<rect width="100%" height="100%" fill="white"/>{body}</svg>'
    )
    if format == "svg":
        return page.encode()
    return _typeset(page, format, ppi=72 * min(2, _MAX_PIXELS / max(width, height)))


def _typeset(page: str, format: Literal["png", "pdf"], ppi: float) -> bytes:
    import typst  # large, and needed for nothing else

    fonts = [bundled_fonts() / "ttf" / f"DejaVuSans{weight}.ttf" for weight in ("", "-Bold")]
    typeset = partial(typst.compile, _PAGE, font_paths=[*fonts], sys_inputs={"svg": page})
    try:
        pdf = typeset(format="pdf", pdf_standards="a-2b")  # this standard allows no empty box for a letter
    except typst.TypstError as error:
        raise PsddError(
            f"No {format.upper()} was made: {str(error).removeprefix('PDF/A-2b error: ')}. "
            "Install a font that has it, or ask for SVG, which uses the reader's fonts."
        ) from None
    return cast(bytes, pdf if format == "pdf" else typeset(format="png", ppi=ppi))
