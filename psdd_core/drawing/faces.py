"""What stands in a node's box: its formula where that is short, and otherwise its picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import Part
from psdd_core.drawing.layout import Face, wrap
from psdd_core.drawing.listing import LINES, Chances
from psdd_core.drawing.pictures import Picture

WHOLE = 60
"""No larger circuit is drawn whole."""

Say = Callable[[int, int], str | None]
"""A formula in at most so many characters, or None if it takes more."""


def faces(
    picture: Picture,
    formulas: Sequence[str | None],
    chances: Callable[[], Sequence[Chances]],
    width: int,
    lines: int = LINES,
) -> list[Face]:
    """For boxes over one scope, `width` characters wide. An example's pictures fill all or none."""
    if all(formulas):
        return [wrap(formula, width) for formula in formulas if formula]
    pictures = picture.small(chances(), lines)
    return [
        wrap(formula, width) if formula and not picture.artist else drawn
        for formula, drawn in zip(formulas, pictures, strict=True)
    ]


@dataclass(frozen=True)
class Meanings:
    """The formulas and pictures of a circuit's nodes."""

    circuit: Circuit
    picture: Picture
    say: Say
    find_chances: Callable[[Sequence[int]], Sequence[Chances]]
    fitted: bool
    """Whether the weights mean anything. If so they are drawn, and the pictures show them."""
    _known: dict[int, Chances] = field(default_factory=dict)

    def chances(self, nodes: Sequence[int]) -> list[Chances]:
        if new := [node for node in dict.fromkeys(nodes) if node not in self._known]:
            self._known.update(zip(new, self.find_chances(new), strict=True))
        return [self._known[node] for node in nodes]

    def faces(self, part: Part) -> Mapping[int, Face]:
        circuit, top = self.circuit, next(iter(part))
        whole = sum(map(len, part.values())) == circuit.size
        if self.fitted and not whole:
            self.chances(list(part))  # one pass serves them all
        # Where little of the circuit is on stage, pictures must tell what the rest of it would.
        drawn = not whole and bool(self.picture.artist)
        summed_up = drawn or (not whole and self.fitted)
        found = self._alike([top], 0 if summed_up else 130, 72)
        for elements in part.values():
            for side, pictured in (circuit.prime, drawn), (circuit.sub, summed_up):
                nodes = [node for node in dict.fromkeys(side[list(elements)].tolist()) if node in part]
                found = self._alike(nodes, 0 if pictured else 44, 16) | found
        return found

    def cases(self, elements: Sequence[int]) -> dict[int, str]:
        """The primes of these elements in plain words, where the picture has any."""
        if not self.picture.words:
            return {}
        primes = self.chances(self.circuit.prime[list(elements)].tolist())
        return {
            e: said for e, prime in zip(elements, primes, strict=True) if (said := self.picture.words(prime))
        }

    def _alike(self, nodes: Sequence[int], length: int, width: int) -> dict[int, Face]:
        """A `length` of 0 asks for pictures. A list of nothing but forced values is still better written."""
        formulas = [self.say(node, length) if length else None for node in nodes]
        if not length and not self.picture.artist:
            forced = ({*chances.values()} <= {0, 1} for chances in self.chances(nodes))
            formulas = [
                self.say(node, 44) if only else None for node, only in zip(nodes, forced, strict=True)
            ]
        if self.fitted and length and self.circuit.size > WHOLE:
            formulas = [None if formula == "⊤" else formula for formula in formulas]
        return dict(
            zip(nodes, faces(self.picture, formulas, lambda: self.chances(nodes), width), strict=True)
        )
