"""Turns figures into the contents of SVG, PNG and PDF files. Typst makes the PNG and PDF from the SVG."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal, cast

from psdd_core.drawing.fonts import LETTER_FONT, font_folder
from psdd_core.drawing.layout import DotGraph, size_of, svg
from psdd_core.drawing.page_layout import stacked
from psdd_core.drawing.shapes import FONT, Figure
from psdd_core.drawing.static import StaticDrawing
from psdd_core.errors import PsddError

PictureFormat = Literal["svg", "png", "pdf"]
Format = Literal["svg", "png", "pdf", "dot"]

_MAX_PIXELS = 8_000
"""The most that a PNG's longer side may have."""
_MARGIN = 6
_PAGES = """#set page(width: auto, height: auto, margin: 0pt)
#for drawing in json(bytes(sys.inputs.pages)) { page(image(bytes(drawing), format: "svg")) }"""
"""A Typst document with one page for each SVG file, as large as that file says."""
_KEEP_FONT = '<tspan font-size="0.01" fill="none">\ua788</tspan>'
"""Invisible text in a character that Arimo has and Typst's own fonts lack.

If a line has a sign that its font lacks, and another font has every character of the line, then Typst sets
the whole line in that other font, and it no longer fits its box. With this added, only the sign is replaced.
"""
_TEXT = re.compile(r"(?<=>)[^<>]+(?=</text>)")
_LIGATURE = re.compile(r"f(?=[bfhijklt])|T(?=h)|t(?=t)|Q(?=u)")
_FIRST_UNCERTAIN = "\u0530"
"""Arimo has the Latin, Greek and Cyrillic letters, which all come before this character."""


def render(graph: DotGraph, format: Format, below: Sequence[Figure] = ()) -> bytes:
    """Return the file's contents, with the figures `below` under the graph. DOT holds the graph alone."""
    if format == "dot":
        return str(graph.source).encode()
    return picture_file(stacked([StaticDrawing(svg(graph)).figure(), *below], 5, centred=True), format)


def picture_file(figure: Figure, format: PictureFormat) -> bytes:
    """Return the contents of a file that shows the figure on a white page with a narrow margin."""
    document = svg_document(figure, _MARGIN)
    if format == "svg":
        return document.encode()
    ppi = 72 * min(3, _MAX_PIXELS / max(size_of(document)))
    return typeset(_PAGES, {"pages": json.dumps([for_typst(document)])}, format, ppi)


def pdf_of(pages: Sequence[Figure]) -> bytes:
    """Return a PDF with a page for each figure, exactly as large as the figure."""
    return typeset(_PAGES, {"pages": json.dumps([for_typst(svg_document(page)) for page in pages])})


def svg_document(figure: Figure, margin: float = 0) -> str:
    """Return a whole SVG file that shows the figure on a white page."""
    width, height = figure.width + 2 * margin, figure.height + 2 * margin
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<svg xmlns="http://www.w3.org/2000/svg" '
        f'width="{width:.0f}pt" height="{height:.0f}pt" viewBox="0 0 {width:.0f} {height:.0f}" color="black">'
        f'<rect width="100%" height="100%" fill="white"/>{figure.placed(margin, margin)}</svg>'
    )


def for_typst(document: str) -> str:
    """Return an SVG file whose text Typst will set in our own font."""
    document = document.replace(f'font-family="{FONT}"', f'font-family="{LETTER_FONT}"')
    document = _TEXT.sub(_without_ligatures, document)
    return document.replace("</text>", f"{_KEEP_FONT}</text>")


def _without_ligatures(line: re.Match[str]) -> str:
    """If a line may need a second font, put a zero-width non-joiner wherever a font might join two letters.

    Typst sets the whole line in both fonts, and gives up on the second if their numbers of glyphs differ.
    """
    if all(character < _FIRST_UNCERTAIN for character in line[0]):
        return line[0]
    return _LIGATURE.sub("\\g<0>\u200c", line[0])


def typeset(
    source: str, inputs: Mapping[str, str], format: Literal["png", "pdf"] = "pdf", ppi: float = 144
) -> bytes:
    """Compile a Typst document. Users' text belongs in `inputs`, where Typst never reads it as markup.

    The system's fonts are used only if ours lack a character, as for Chinese.
    """
    import typst  # It is slow to load, and nothing else needs it.

    for ignore_system_fonts in True, False:
        compiled = partial(
            typst.compile,
            source.encode(),
            font_paths=[font_folder()],
            ignore_system_fonts=ignore_system_fonts,
            sys_inputs=dict(inputs),
        )
        try:
            # This standard makes a missing character an error, where it would else be an empty box.
            pdf = compiled(format="pdf", pdf_standards="a-2b")
        except typst.TypstError as error:
            reason = str(error).removeprefix("PDF/A-2b error: ")
            continue
        return cast(bytes, pdf if format == "pdf" else compiled(format="png", ppi=ppi))
    raise PsddError(
        f"No {format.upper()} was made: {reason}. "
        "Install a font that has this character, or ask for SVG, which uses the reader's fonts."
    )
