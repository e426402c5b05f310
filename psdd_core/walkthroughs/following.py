"""One world's way through a circuit, and the product that gives its probability."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import leaf_text, position_text, weight_text
from psdd_core.drawing.faces import Meanings
from psdd_core.drawing.meaning import Turn, route
from psdd_core.drawing.pictures import figure_svg, world_chances
from psdd_core.figures import from_log
from psdd_core.logic.expression import literal
from psdd_core.logic.printing.notation import text
from psdd_core.queries.filling import fill_missing
from psdd_core.rows import MISSING, Rows
from psdd_core.walkthroughs.walkthrough import Card, Mark, Table, Worlds

IN_A_SENTENCE, IN_A_CARD = 10, 200


class Followed(NamedTuple):
    name: str
    """Such as "Row 7"."""
    row: tuple[int, ...]
    """A value or MISSING for each of the circuit's variables."""


@dataclass(frozen=True)
class FollowedWay:
    circuit: Circuit
    followed: Followed

    @cached_property
    def world(self) -> Rows:
        """Gaps take their likeliest values."""
        row = np.array([self.followed.row], np.int8)
        world: Rows = (fill_missing(self.circuit, row).rows if MISSING in row else row)[0]
        return world

    @cached_property
    def turns(self) -> list[Turn]:
        return [] if MISSING in self.world else route(self.circuit, self.world)

    @property
    def factors(self) -> dict[int, str]:
        """For each node on the way. A factor of 1 goes unsaid."""
        return {turn.node: weight_text(turn.log_factor) if turn.log_factor else "" for turn in self.turns}

    @property
    def marks(self) -> dict[str, Mark]:
        return {f"{kind}{e}": "chosen" for _, e, _ in self.turns if e is not None for kind in "ewps"}

    def sentence(self) -> str:
        name, row = self.followed.name, np.array([self.followed.row], np.int8)
        if not self.turns:
            return f"{name} has no way through the circuit, whose logic rules it out. Its probability is 0."
        factors = [from_log(turn.log_factor) for turn in self.turns if turn.log_factor] or ["1"]
        if len(factors) > IN_A_SENTENCE:
            factors[IN_A_SENTENCE - 3 :] = [f"{len(factors) - IN_A_SENTENCE + 3:,} more"]
        way, total = sum(turn.log_factor for turn in self.turns), self.circuit.log_likelihoods(row)[0]
        product = f"{' × '.join(factors)} = {from_log(way)}"
        if MISSING in row:
            return f"{name} has gaps. The likeliest way gives {product}, and all give {from_log(total)}."
        if not np.isclose(way, total):
            return f"{name} has several ways. The likeliest gives {product}, and all give {from_log(total)}."
        return f"{name} takes one element at each node that it meets. Its probability is {product}."

    def card(self, meanings: Meanings) -> Card:
        circuit, lines = self.circuit, []
        for node, element, log_factor in [turn for turn in self.turns if turn.log_factor][:IN_A_CARD]:
            vnode, elements = circuit.vnode[node], circuit.elements(node)
            if element is None:
                where = text(literal(circuit.variables[vnode], bool(self.world[vnode])), circuit.columns)
            else:
                prime = int(circuit.prime[element])
                case = meanings.say(prime, 40) if circuit.elements(prime) else leaf_text(circuit, prime)
                where = case or position_text(elements, [element])
            lines.append((from_log(log_factor), where))
        [figure] = meanings.picture.small([world_chances(circuit.variables, self.world)], lines=8)
        factors = [Table(("Weight", "Case"), lines)] if lines else []
        return Card(self.followed.name, [Worlds([(figure_svg(figure), "")]), *factors])
