"""A circuit that was kept, beside the present one."""

from collections.abc import Hashable
from dataclasses import dataclass

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.contrast import Contrast
from psdd_core.drawing.circuit import LEGENDS
from psdd_core.drawing.contrast import Contender, chart_legend, contrast_chart, verdict
from psdd_core.drawing.excerpt import STAGE, Room, most_in, whole_in
from psdd_core.drawing.layout import shorten
from psdd_core.drawing.pictures import Picture, figure_svg
from psdd_core.logic.names import counted
from psdd_core.rows import Cases
from psdd_core.walkthroughs.viewer import circuit_meanings
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough

HALF = Room(0.62 * STAGE.width, STAGE.height)
"""Of a stage that has no side column."""
UNCHANGED = "Kept. Now change the seed, the ordering or p above, or a choice under Steps."


@dataclass(frozen=True)
class DescribedCircuit:
    circuit: Circuit
    choices: tuple[tuple[str, str], ...]
    """What made it, in the user's words: each setting's name and value."""
    by_hand: Hashable
    """The overrides and edits themselves, of which `choices` gives only the numbers."""


def side_by_side(
    kept: DescribedCircuit,
    now: DescribedCircuit,
    held_out: Cases,
    picture: Picture | None,
    chart: bool,
    note: str = "",
) -> Walkthrough:
    """A `chart` of what changed, or else both drawings. `held_out` is over the variables of `now`."""
    circuit, changes = kept.circuit, _changes(kept, now)
    what = f"You changed {'; '.join(changes)}." if changes else UNCHANGED
    what = f"{what} {note}".strip()
    views: dict[str, View] = {}
    if alike := set(circuit.variables) == set(now.circuit.variables):
        places = [now.circuit.variables.index(name) for name in circuit.variables]
        contrast = Contrast.of([circuit, now.circuit], Cases(held_out.rows[:, places], held_out.counts))
        headline = verdict(contrast, 1, "The change") if changes else ""
        if chart:
            figure = contrast_chart(
                contrast, [Contender("Kept"), Contender("Now")], headline, circuit, picture
            )
            views["chart"] = View(
                "What the change does", figure_svg(figure, headline), chart_legend("Kept", contrast)
            )
        else:
            what += f" {headline}"
    else:
        what += " Their variables differ, so their probabilities cannot be compared."
    views = views or {
        "kept": _drawing("Kept", circuit, picture if alike else None),
        "now": _drawing("Now", now.circuit, picture),
    }
    return Walkthrough("Two circuits side by side", views, [Frame(what.strip())])


def _changes(kept: DescribedCircuit, now: DescribedCircuit) -> list[str]:
    pairs = zip(kept.choices, now.choices, strict=True)
    changes = [
        f"{name} from {shorten(old, 40)} to {shorten(new, 40)}"
        for (name, old), (_, new) in pairs
        if old != new
    ]
    return changes or ["a choice by hand"] * (kept.by_hand != now.by_hand)


def _drawing(title: str, circuit: Circuit, picture: Picture | None) -> View:
    meanings = circuit_meanings(circuit, picture)
    drawn = whole_in(HALF, meanings) or most_in(HALF, meanings, circuit.root)
    size = counted(circuit.size, "element")
    return View(
        f"{title}: {size if drawn.whole else f'the top {drawn.drawn} of {size}'}", drawn.svg, LEGENDS["boxes"]
    )
