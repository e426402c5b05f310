"""Pictures of models, in files and in notebooks."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

from psdd_core import limits
from psdd_core.api.inputs import check_model, log
from psdd_core.api.models import as_psdd
from psdd_core.circuit.mixture import parts
from psdd_core.circuit.model import Model
from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import PsddError
from psdd_core.files.text import Location, destination, write_whole

if TYPE_CHECKING:
    from psdd_core.drawing.circuit import Notation

DRAWN_ELEMENTS = 60


def draw(
    model: Model | Vtree, path: Location, notation: Notation = "boxes", elements: int = DRAWN_ELEMENTS
) -> Path:
    """Draw a model or a vtree into a file. In a notebook, a circuit displays its own drawing.

    Args:
        model: A circuit, a Chow-Liu tree or a vtree. For a mixture, its heaviest member is drawn.
        path: The file to write. Its name ends in .svg, .png, .pdf or .dot.
        notation: "boxes" draws an element as a pair of boxes, and "gates" draws AND and OR gates.
        elements: The most elements to draw. A larger circuit shows its top, above a map of the whole.

    Returns:
        The path written.

    >>> import psdd_core as psdd, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     draw(psdd.sample("A | B"), f"{folder}/either.svg").name
    'either.svg'
    """
    from psdd_core.drawing.export import Format

    if not isinstance(model, Vtree):
        check_model(model)
    path = destination(path, "circuit.svg")
    if (format := path.suffix[1:].lower()) not in get_args(Format):
        raise PsddError(f"A picture's name ends in .svg, .png, .pdf or .dot, unlike {path}.")
    write_whole({path: picture(model, format, notation, elements)})
    return path


def picture(
    model: Model | Vtree, format: str = "svg", notation: Notation = "boxes", elements: int = DRAWN_ELEMENTS
) -> bytes:
    """The contents of the file that `draw` writes."""
    from psdd_core.drawing.export import Format, render
    from psdd_core.drawing.vtree import vtree_graph
    from psdd_core.walkthroughs.viewer import Viewer, circuit_labels

    limits.check(elements, limits.DRAWN_ELEMENTS, "The picture", "elements")
    if isinstance(model, Vtree):
        return render(vtree_graph(model, limit=elements), cast(Format, format))
    members = parts(as_psdd(model, "drawn"))
    circuit, weight = max(members, key=lambda member: member[1])
    viewer = Viewer(circuit_labels(circuit), notation=notation)
    if len(members) > 1:
        log.warning("Drawing the main member of %d, which has weight %.3g.", len(members), weight)
    if not (excerpt := viewer.top_elements(elements)).whole:
        log.warning("Drawing the top %d of %d elements.", excerpt.drawn, circuit.size)
    return viewer.file(cast(Format, format), excerpt)
