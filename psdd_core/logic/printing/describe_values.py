"""Turns a BDD into a short formula about the values of columns, such as `sky in {rain, snow} & ~Wet`.

The formula need only be right in the *valid* worlds: those in which each column has exactly one value.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from psdd_core.errors import PsddError
from psdd_core.logic.bdd.bdds import FALSE, Bdds
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.values import different, one_of
from psdd_core.logic.expression import Expr, conjunction, disjunction

Box = dict[Column, frozenset[int]]
"""A set of values, as indices, for each column. A world is in the box if all its values are listed."""

MAX_BOXES = 12
"""The most cases or clauses in a description."""


class ValueDescriber:
    """Describes formulas over these columns. The user's `stated` constraints are quoted where they help."""

    def __init__(self, bdds: Bdds, columns: Sequence[Column], stated: Sequence[Expr]) -> None:
        self.bdds, self.columns = bdds, columns
        self.valid = bdds.compile(conjunction(column.rule for column in columns))
        self._stated = stated
        self._indices = {name: x for x, name in enumerate(bdds.variables)}

    def describe(self, f: int) -> Expr | None:
        """Say which values each column can take, and then what ties the columns together. None if too long.

        The *hull* is the smallest box that holds f. What remains is to rule out the hull's other worlds:
        either by stated constraints and clauses, or by listing the boxes that make up f.
        """
        bdds = self.bdds
        if (inside := bdds.conjoin(f, self.valid)) == FALSE:
            return None
        hull = {
            column: frozenset(at for at in range(len(column.values)) if self._meets(inside, column, at))
            for column in self.columns
        }
        said = [one_of(column, places) for column, places in hull.items()]
        within = bdds.conjoin(self._region(hull), self.valid)
        outside = bdds.ite(f, FALSE, within)
        unexplained, reused = outside, []
        for constraint in self._constraints([column for column in hull if len(hull[column]) > 1]):
            g = bdds.compile(constraint) if unexplained != FALSE else FALSE
            if bdds.conjoin(inside, g) == inside and bdds.conjoin(unexplained, g) != unexplained:
                unexplained = bdds.conjoin(unexplained, g)
                reused.append(constraint)
        options = []
        if (boxes := self._cover(unexplained, inside, hull)) is not None:
            clauses = (disjunction(one_of(c, hull[c] - box[c]) for c in box) for box in boxes)
            options.append((len(reused) + sum(map(len, boxes)), [*reused, *clauses]))
        if unexplained != FALSE and (boxes := self._cover(inside, outside, hull)) is not None:
            cases = disjunction(conjunction(one_of(c, box[c]) for c in box) for box in boxes)
            options.append((sum(map(len, boxes)), [cases]))
        return conjunction([*said, *min(options, key=lambda option: option[0])[1]]) if options else None

    def _constraints(self, undecided: Sequence[Column]) -> Iterator[Expr]:
        """Yield the stated constraints that concern only the columns that still have several values."""
        names = {name for column in undecided for name in column.variables}
        for constraint in self._stated:
            if constraint.op == "different":
                if len(members := [column for column in undecided if column.name in constraint.names()]) > 1:
                    with suppress(PsddError):  # The remaining columns may have no value in common.
                        yield different(members)
            elif names.issuperset(constraint.names()):
                yield constraint

    def _cover(self, wanted: int, barred: int, hull: Box) -> list[Box] | None:
        """Greedily find boxes that hold all of `wanted` and none of `barred`. None if too many.

        A box lists only the columns that it restricts.
        """
        boxes: list[Box] = []
        while wanted != FALSE:
            if len(boxes) == MAX_BOXES:
                return None
            box, rest = Box(), wanted
            for column, places in hull.items():
                box[column] = frozenset([next(at for at in sorted(places) if self._meets(rest, column, at))])
                rest = self.bdds.conjoin(rest, self._value(column, *box[column]))
            # The box starts as one wanted world. It is widened by whole columns, and then value by value.
            for column in list(box):
                if self.bdds.conjoin(barred, self._region(box | {column: hull[column]})) == FALSE:
                    del box[column]
            for column in box:
                near = self.bdds.conjoin(barred, self._region(box | {column: hull[column]}))
                box[column] = frozenset(at for at in hull[column] if not self._meets(near, column, at))
            boxes.append(box)
            wanted = self.bdds.ite(self._region(box), FALSE, wanted)
        return boxes

    def _meets(self, f: int, column: Column, place: int) -> bool:
        """Whether f has a model in which the column has this value."""
        return self.bdds.conjoin(f, self._value(column, place)) != FALSE

    def _region(self, box: Box) -> int:
        return self.bdds.compile(conjunction(one_of(column, places) for column, places in box.items()))

    def _value(self, column: Column, place: int) -> int:
        name, true = column.literals[place]
        return self.bdds.literal(self._indices[name], true)
