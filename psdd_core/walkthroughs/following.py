"""One world's path through a circuit, and the product of weights that gives its probability."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.paths import Turn
from psdd_core.drawing.circuit import position_text, weight_text
from psdd_core.drawing.labels import NodeLabels
from psdd_core.drawing.names import literal_text
from psdd_core.drawing.path import PathStyle
from psdd_core.drawing.pictures import figure_svg, world_chances
from psdd_core.figures import from_log
from psdd_core.queries.filling import fill_missing
from psdd_core.rows import MISSING, Rows
from psdd_core.walkthroughs.walkthrough import Card, Mark, Table, Worlds

_FACTORS_IN_A_SENTENCE, _FACTORS_IN_A_CARD = 10, 200


class Followed(NamedTuple):
    """The world or row that the user follows."""

    name: str
    """Such as "Row 7"."""
    row: tuple[int, ...]
    """A value or MISSING for each of the circuit's variables."""


@dataclass(frozen=True)
class FollowedPath:
    labels: NodeLabels
    followed: Followed

    @cached_property
    def world(self) -> Rows:
        """The row, with the likeliest values in its missing cells."""
        row = np.array([self.followed.row], np.int8)
        world: Rows = (fill_missing(self.labels.drawn.original, row).rows if MISSING in row else row)[0]
        return world

    @cached_property
    def turns(self) -> dict[int, Turn]:
        """By drawn node, from the root down. Empty if the circuit's logic rules the row out."""
        return (
            {} if MISSING in self.world else {turn.node: turn for turn in self.labels.drawn.path(self.world)}
        )

    @property
    def factors(self) -> dict[int, str]:
        """The weight at each node of the path, as text. A weight of 1 is left blank."""
        return {
            node: weight_text(turn.log_factor) if turn.log_factor else "" for node, turn in self.turns.items()
        }

    @property
    def marks(self) -> dict[str, Mark]:
        return {f"{kind}{e}": "chosen" for _, e, _ in self.turns.values() if e is not None for kind in "ewps"}

    @property
    def style(self) -> PathStyle:
        values = {node: self._value(node) for node, turn in self.turns.items() if turn.element is None}
        return PathStyle(self.labels.circuit, self.turns, values)

    def sentence(self) -> str:
        name, row, turns = self.followed.name, np.array([self.followed.row], np.int8), self.turns.values()
        if not turns:
            return f"{name} has no path through the circuit, whose logic rules it out. Its probability is 0."
        factors = [from_log(turn.log_factor) for turn in turns if turn.log_factor] or ["1"]
        if len(factors) > _FACTORS_IN_A_SENTENCE:
            listed = _FACTORS_IN_A_SENTENCE - 3
            factors[listed:] = [f"{len(factors) - listed:,} more weights"]
        on_path, total = (
            sum(turn.log_factor for turn in turns),
            self.labels.drawn.original.log_likelihoods(row)[0],
        )
        product = f"{' × '.join(factors)} = {from_log(on_path)}"
        if MISSING not in row and np.isclose(on_path, total):
            return f"{name} takes one element at each node that it reaches. Its probability is {product}."
        why = "has missing cells, and so several paths" if MISSING in row else "has several paths"
        return f"{name} {why}. The likeliest gives {product}, and all together give {from_log(total)}."

    def card(self) -> Card:
        """The world, and the weights on its path."""
        weighted = [turn for turn in self.turns.values() if turn.log_factor][:_FACTORS_IN_A_CARD]
        lines = [(from_log(turn.log_factor), self._case(turn)) for turn in weighted]
        chances = world_chances(self.labels.drawn.original.variables, self.world)
        picture = Worlds([(figure_svg(self.labels.picture.small([chances], lines=8)[0]), "")])
        return Card(self.followed.name, [picture, Table(("Weight", "Case"), lines)] if lines else [picture])

    def _case(self, turn: Turn) -> str:
        if turn.element is None:
            return self._value(turn.node)
        circuit = self.labels.circuit
        prime = self.labels.formula(int(circuit.prime[turn.element]), 40)
        return prime or position_text(circuit.elements(turn.node), [turn.element])

    def _value(self, leaf: int) -> str:
        """The world's value at a drawn leaf, such as ¬A or sky = rain."""
        drawn = self.labels.drawn
        values = dict(zip(drawn.original.variables, self.world.tolist(), strict=True))
        if leaf in drawn.leaves:
            name = max(drawn.leaves[leaf].column.variables, key=values.__getitem__)
        else:
            name = drawn.circuit.variables[drawn.circuit.vnode[leaf]]
        return literal_text(name, bool(values[name]), drawn.original.columns)
