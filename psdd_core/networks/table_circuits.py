"""Each table of a binary network as a PSDD, after Shen, Choi and Darwiche (2016).

The circuits share one vtree, so they can be multiplied, and their product is the network's distribution. That
is easy to follow by hand. `conversion.to_circuit` gets the same distribution faster, for large networks too.
"""

from functools import cache

import numpy as np

from psdd_core.circuit.builder import CircuitBuilder
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.circuit.vtree import Vtree, nest
from psdd_core.networks.network import Network, NetworkVariable


def table_circuits(network: Network) -> list[Circuit]:
    """Return a circuit for each variable's table, on the right-linear vtree of the network's variables."""
    names = [variable.name for variable in network.variables]
    vtree = Vtree.from_nested(names, nest(range(len(names)), lambda count: 1))
    return [_table_circuit(variable, vtree) for variable in network.variables]


def _table_circuit(variable: NetworkVariable, vtree: Vtree) -> Circuit:
    """Return the circuit that gives each world a probability in proportion to its entry in the table."""
    count, builder = len(vtree.variables), CircuitBuilder(vtree)
    scope = [vtree.variables.index(name) for name in (*variable.parents, variable.name)]
    worlds = np.indices((2,) * count, np.int8).reshape(count, -1).T
    entries = variable.table[tuple(worlds[:, scope].T)]

    @cache
    def node(vnode: int, rest: tuple[float, ...]) -> int:
        """`rest` has the entry for each world of the variables under `vnode`."""
        low, high = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        possible = [(value, half) for value, half in ((1, high), (0, low)) if any(half)]
        if not vtree.children[vnode]:
            return builder.node(vnode) if len(possible) == 2 else builder.literal(vnode, possible[0][0])
        (x, below), decision = vtree.children[vnode], builder.node(vnode)
        if low == high:  # The table does not depend on x here.
            builder.element(decision, builder.node(x), node(below, low))
        else:
            for value, half in possible:
                builder.element(decision, builder.literal(x, value), node(below, half))
        return decision

    node(vtree.root, tuple(entries.tolist()))
    return fit(builder.finish()[0], worlds[entries > 0], 0, entries[entries > 0])
