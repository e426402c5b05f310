"""The picture that stands for each example in the gallery."""

from psdd_core.circuit.fitting import fit
from psdd_core.drawing.distribution import world_bars
from psdd_core.drawing.page_layout import side_by_side
from psdd_core.drawing.pictures import world_chances
from psdd_core.drawing.shapes import Figure
from psdd_core.drawing.thumbnail import thumbnail
from psdd_core.examples import generators
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.sampling.sampler import sample

_WIDTH, _HEIGHT = 330, 112


def cover(name: str) -> Figure:
    """A few of the example's worlds if it has a picture, or else its distribution or its circuit."""
    example = EXAMPLES[name]
    formula, rows = example.formula, example.data()
    if example.picture:
        worlds = list(dict.fromkeys(map(tuple, rows[:50].tolist())))[:3]
        pictures = example.picture.small([world_chances(formula.variables, world) for world in worlds])
        return side_by_side(pictures[: int(_WIDTH // (pictures[0].width + 5))], gap=16)
    circuit = fit(sample(formula, example.settings).circuit, rows)
    # Where the rows have no meaning, there is more to see in the circuit than in its distribution.
    if example.source in (generators.bayesian_network, generators.worked_example):
        return thumbnail(circuit, _WIDTH, _HEIGHT)
    return world_bars(circuit, rows).figure(_WIDTH, _HEIGHT)
