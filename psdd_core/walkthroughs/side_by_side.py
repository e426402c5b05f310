"""A circuit that was kept, beside the present one."""

from collections.abc import Hashable
from dataclasses import dataclass

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.contrast import Contrast
from psdd_core.drawing.circuit import LEGENDS
from psdd_core.drawing.contrast import Contender, chart_legend, contrast_chart, verdict
from psdd_core.drawing.excerpt import STAGE, Space, most_in, whole_in
from psdd_core.drawing.layout import shorten
from psdd_core.drawing.pictures import Picture, figure_svg
from psdd_core.errors import PsddError
from psdd_core.figures import fixed
from psdd_core.logic.names import counted
from psdd_core.queries.divergence import divergence
from psdd_core.rows import Cases
from psdd_core.walkthroughs.viewer import circuit_labels
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough

HALF = Space(0.62 * STAGE.width, STAGE.height)
"""The room for each of the two drawings."""
UNCHANGED = "This circuit is kept. Now sample again, change a setting, or override a choice under Steps."


@dataclass(frozen=True)
class DescribedCircuit:
    circuit: Circuit
    choices: tuple[tuple[str, str], ...]
    """What made the circuit, in the user's words: each setting's name and value."""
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
    what = f"Since the kept circuit, you changed {'; '.join(changes)}." if changes else UNCHANGED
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


def divergences(kept: Circuit, now: Circuit) -> str:
    """A sentence on the Kullback-Leibler divergence in both directions, or on why there is none."""
    try:
        both = {"KL(kept ‖ now)": divergence(kept, now), "KL(now ‖ kept)": divergence(now, kept)}
    except PsddError as error:
        return f"There is no divergence between these circuits. {error}"
    values = " and ".join(
        f"{name} {'=' if each.exact else '≈'} {fixed(each.nats)}" for name, each in both.items()
    )
    estimate = (
        ""
        if all(each.exact for each in both.values())
        else " A figure after ≈ is estimated from drawn worlds."
    )
    return f"The divergence between the two distributions, in nats, is {values}.{estimate}"


def _changes(kept: DescribedCircuit, now: DescribedCircuit) -> list[str]:
    pairs = zip(kept.choices, now.choices, strict=True)
    changes = [
        f"{name} from {shorten(old, 40)} to {shorten(new, 40)}"
        for (name, old), (_, new) in pairs
        if old != new
    ]
    return ["a choice by hand"] if not changes and kept.by_hand != now.by_hand else changes


def _drawing(title: str, circuit: Circuit, picture: Picture | None) -> View:
    labels = circuit_labels(circuit, picture)
    drawn = whole_in(HALF, labels) or most_in(HALF, labels, labels.circuit.root)
    size = counted(circuit.size, "element")
    return View(
        f"{title}: {size if drawn.whole else f'the top {drawn.drawn} of {size}'}", drawn.svg, LEGENDS["boxes"]
    )
