"""Circuits in the UCLA text format.

A node's place in the vtree follows from its variables. The vtree ids in a file are not used, since tools
number the vtree's nodes in different ways.
"""

import math
from array import array
from dataclasses import replace

import numpy as np

from psdd_core import limits
from psdd_core.circuit.circuit import BERNOULLI, NEGATIVE, POSITIVE, Circuit, assemble, trim
from psdd_core.circuit.vtree import Nested, Vtree
from psdd_core.errors import PsddError
from psdd_core.files.columns import column_lines, read_columns
from psdd_core.files.records import cut_short, fault, name_lines, read_names, records, variables_for
from psdd_core.files.vtree import file_ids
from psdd_core.logic.names import numbered
from psdd_core.rows import Floats

ROUNDING = 1e-5
"""Weights that add up to within this of 1 were rounded when saved, and are normalised again."""

LOG_ZERO = -1e30
"""Stands for the log of a zero weight, since Juice rejects `-inf`. It fits single precision too."""

SYNTAX = {
    "L": "L id vtree literal",
    "T": "T id vtree variable log(probability)",
    "D": "D id vtree elements {prime sub log(weight)}*",
}


def psdd_text(circuit: Circuit) -> str:
    """The text of the circuit's .psdd file. Names and columns go in comment lines."""
    ids, vnodes, first = file_ids(circuit.vtree), circuit.vnode.tolist(), circuit.first.tolist()
    lines = [
        *(f"c {syntax}" for syntax in SYNTAX.values()),
        *name_lines(circuit.variables),
        *column_lines(circuit.columns),
        f"psdd {len(vnodes)}",
    ]
    leaves = zip(vnodes, circuit.kind.tolist(), circuit.leaf_log_weight.tolist(), strict=False)
    for node, (x, kind, (off, on)) in enumerate(leaves):
        if kind == BERNOULLI:
            # Only log Pr(X) is saved. If Pr(X) is near 1, log1p keeps the digits of Pr(¬X).
            weight = math.log1p(-math.exp(off)) if off < on else max(on, LOG_ZERO)
            lines.append(f"T {node} {ids[x]} {x + 1} {weight}")
        else:
            lines.append(f"L {node} {ids[x]} {x + 1 if kind == POSITIVE else -x - 1}")
    columns = circuit.prime.tolist(), circuit.sub.tolist(), circuit.log_weight.clip(LOG_ZERO).tolist()
    elements = [f"{prime} {sub} {weight}" for prime, sub, weight in zip(*columns, strict=True)]
    for node in range(len(circuit.kind), len(vnodes)):
        own = elements[first[node] : first[node + 1]]
        lines.append(f"D {node} {ids[vnodes[node]]} {len(own)} {' '.join(own)}")
    return "\n".join([*lines, ""])


def read_psdd(text: str, vtree: Vtree | None = None, file: str = "The circuit") -> Circuit:
    """Read the text of a .psdd file. If no vtree is given, it is worked out from the circuit."""
    nodes, names = _NodeLines(text, file), read_names(text, file)
    circuit = nodes.circuit(vtree or nodes.own_vtree(names))
    if names and circuit.variables not in (names, numbered(len(names))):
        raise PsddError(f"{file} and its vtree name different variables.")
    named = replace(circuit.vtree, variables=names or circuit.variables)
    return replace(circuit, vtree=named, columns=read_columns(text, named.variables, file))


class _NodeLines:
    """A file's nodes and elements, numbered in order of appearance."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        # `line` and `size` hold each node's line number and number of elements. `prime`, `sub` and
        # `log_weight` have an entry for each element.
        self.line, self.size, self.prime, self.sub = (array("q") for _ in range(4))
        self.log_weight = array("d")
        self.leaves: dict[int, tuple[int, int, float, float]] = {}
        """The variable, kind and two log weights of each leaf."""
        numbers: dict[str, int] = {}
        for line, fields in records(text, "psdd", file):
            limits.check(len(self.prime) + (len(fields) - 2) // 3, limits.CIRCUIT_ELEMENTS, file, "elements")
            try:
                self._add(fields, numbers)
            except KeyError as error:
                raise fault(file, line, f"node {error.args[0][:20]} stands on no earlier line.") from None
            except (ValueError, IndexError):
                if fields[0] not in SYNTAX:
                    raise fault(file, line, "expected an L, T or D node, as in a .psdd file.") from None
                raise fault(file, line, f"expected “{SYNTAX[fields[0]]}”. Is the line cut short?") from None
            if numbers.setdefault(fields[1], len(self.line)) != len(self.line):
                raise fault(file, line, "this id is already taken.")
            self.line.append(line)
        if not numbers:
            raise PsddError(f"{file} has no nodes.")
        limits.check(max(self.leaves.values())[0] + 1, limits.VARIABLES, file, "variables")
        self.first = np.concatenate([[0], np.cumsum(self.size)]).tolist()

    def _add(self, fields: list[str], numbers: dict[str, int]) -> None:
        """Add one line's node. `numbers` maps the ids of the earlier lines to their nodes."""
        letter, number, extra = fields[0], int(fields[3]), len(fields) - 4
        if letter == "D" and extra == 3 * number > 0:
            for at in range(4, len(fields), 3):
                self.prime.append(numbers[fields[at]])
                self.sub.append(numbers[fields[at + 1]])
                self.log_weight.append(float(fields[at + 2]))
        elif letter == "L" and number and not extra:
            literal = (POSITIVE, -math.inf, 0.0) if number > 0 else (NEGATIVE, 0.0, -math.inf)
            self.leaves[len(self.line)] = abs(number) - 1, *literal
        elif letter == "T" and number > 0 and extra in (1, 2):
            on = float(fields[-1])
            off = float(fields[4]) if extra == 2 else math.log(-math.expm1(on)) if on < 0 else -math.inf
            self.leaves[len(self.line)] = number - 1, BERNOULLI, off, on
        else:
            raise ValueError
        self.size.append(number if letter == "D" else 0)

    def own_vtree(self, names: tuple[str, ...]) -> Vtree:
        """The vtree that the circuit follows, found by going down the first element of each node."""
        found: set[int] = set()
        parents_first, stack = [], [len(self.line) - 1]
        while stack:
            parents_first.append(node := stack.pop())
            if node not in self.leaves:
                stack += self.prime[self.first[node]], self.sub[self.first[node]]
            elif (x := self.leaves[node][0]) in found:
                raise self._fault(node, f"variable {x + 1} is under both a prime and its sub.")
            else:
                found.add(x)
        trees: dict[int, Nested] = {}
        for node in reversed(parents_first):
            at = self.first[node]
            trees[node] = (
                self.leaves[node][0] if node in self.leaves else (trees[self.prime[at]], trees[self.sub[at]])
            )
        names = names or numbered(max(self.leaves.values())[0] + 1)
        return Vtree.from_nested(variables_for(list(found), names, self.file, self.line[-1]), trees[node])

    def circuit(self, vtree: Vtree) -> Circuit:
        """Check that the nodes follow `vtree` and that their weights add up to 1, and build the circuit."""
        above = {pair: vnode for vnode, pair in enumerate(vtree.children)}
        vnodes: list[int] = []
        for node, at in enumerate(self.first[:-1]):
            if node not in self.leaves:
                vnodes.append(above.get((vnodes[self.prime[at]], vnodes[self.sub[at]]), -1))
            elif (x := self.leaves[node][0]) < len(vtree.variables):
                vnodes.append(x)
            else:
                raise self._fault(node, f"variable {x + 1} is not in the vtree.")
        vnode, parent = np.array(vnodes), np.arange(len(vnodes)).repeat(self.size)
        # For each element, the vtree nodes that its prime and sub must have. No node has the number -2, which
        # marks an element whose parent fits no inner node of the vtree.
        sides = np.array([pair or (-2, -2) for pair in (*vtree.children, ())])[vnode[parent]]
        if len(misfits := parent[(sides != vnode[np.array([self.prime, self.sub], int).T]).any(1)]):
            raise self._fault(
                misfits[0], "this node's primes and subs do not divide the variables as the vtree does."
            )
        if absent := vtree.masks[-1] & ~vtree.masks[vnodes[-1]]:
            raise cut_short(self.file, self.line[-1], vtree.variables[absent.bit_length() - 1])

        leaves, log_weight = np.zeros((len(vnodes), 4)), np.array(self.log_weight)
        leaves[list(self.leaves)] = list(self.leaves.values())
        with np.errstate(over="ignore"):
            totals = np.where(
                self.size, np.bincount(parent, np.exp(log_weight), len(vnodes)), np.exp(leaves[:, 2:]).sum(1)
            )
        excess = self._log_excess(totals)
        log_weight, leaf_log_weight = log_weight - excess[parent], leaves[:, 2:] - excess[:, None]
        for weights in (log_weight, leaf_log_weight):
            weights[weights <= LOG_ZERO] = -math.inf
        circuit, number = assemble(
            vtree, vnode, leaves[:, 1], parent, self.prime, self.sub, log_weight, leaf_log_weight
        )
        return trim(circuit, number[-1])

    def _log_excess(self, totals: Floats) -> Floats:
        """What to subtract from each node's log weights to normalise them: 0 if they were not rounded."""
        error = abs(totals - 1)
        if len(wrong := np.flatnonzero(~(error <= ROUNDING))):
            reason = (
                f"the weights add up to {totals[wrong[0]]:.7g}, not 1. "
                "They must be natural logs, and not cut short."
            )
            raise self._fault(wrong[0], reason)
        return np.where(error > 1e-12, np.log(totals), 0)

    def _fault(self, node: int, reason: str) -> PsddError:
        return fault(self.file, self.line[node], reason)
