"""Pictures of models, in files and in notebooks."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

from psdd_core.api.inputs import log
from psdd_core.api.models import as_psdd
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import Mixture, parts
from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import PsddError

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.drawing.circuit import Notation
    from psdd_core.files.text import Location

DRAWN_ELEMENTS = 60


def draw(
    model: Model | Vtree, path: Location, notation: Notation = "boxes", elements: int = DRAWN_ELEMENTS
) -> None:
    """Write a .svg, .png, .pdf or .dot: of a large circuit the top, and of a mixture its main member."""
    from psdd_core.drawing.layout import Format
    from psdd_core.files.text import write_whole

    if (format := Path(path).suffix[1:].lower()) not in get_args(Format):
        raise PsddError(f"A picture's name ends in .svg, .png, .pdf or .dot, unlike {path}.")
    write_whole({path: picture(model, format, notation, elements)})


def picture(
    model: Model | Vtree, format: str = "svg", notation: Notation = "boxes", elements: int = DRAWN_ELEMENTS
) -> bytes:
    from psdd_core import limits
    from psdd_core.drawing.circuit import circuit_graph, visible_part
    from psdd_core.drawing.layout import Format, render
    from psdd_core.drawing.vtree import vtree_graph

    limits.check(elements, limits.DRAWN_ELEMENTS, "The picture", "elements")
    if isinstance(model, Vtree):
        return render(vtree_graph(model, limit=elements), cast(Format, format))
    members = parts(as_psdd(model, "drawn"))
    circuit, weight = max(members, key=lambda member: member[1])
    part = visible_part(
        circuit, limit=elements, widest=elements if circuit.size <= elements else max(1, elements // 5)
    )
    if len(members) > 1:
        log.warning("Drawing the main member of %d, which has weight %.3g.", len(members), weight)
    if (shown := sum(map(len, part.values()))) < circuit.size:
        log.warning("Drawing the top %d of %d elements.", shown, circuit.size)
    return render(circuit_graph(circuit, part, notation), cast(Format, format))


# A notebook asks an object for its picture. The hook is set here, since circuits know nothing of drawing.
for _drawable in (Circuit, Mixture, Vtree):
    _drawable._repr_svg_ = lambda self: picture(self).decode()  # type: ignore[union-attr]
