"""Sets of rows as bits, 64 to a word: row r is bit r % 64 of word r // 64."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from psdd_core.circuit.engine.schedule import BLOCK_CELLS, Grouping
from psdd_core.rows import Indices, Rows

Bits = NDArray[np.uint64]


def pack(rows: Rows | NDArray[np.bool_]) -> Bits:
    """For each column of 0s and 1s, the set of rows where it is 1.

    >>> pack(np.array([[1, 0], [1, 1], [0, 1]])).tolist()
    [[3], [6]]
    """
    count, columns = rows.shape
    padded = np.zeros((-(-count // 64) * 64, columns), np.uint8)
    padded[:count] = rows
    # Several times faster than np.packbits, which is slow down a column.
    octets = np.einsum("ijk,j->ki", padded.reshape(-1, 8, columns), 1 << np.arange(8, dtype=np.uint8))
    return np.ascontiguousarray(octets).view(np.uint64)


def unpack(bits: Bits, rows: int) -> NDArray[np.bool_]:
    """Each set as a mask over `rows` rows."""
    return np.unpackbits(bits.view(np.uint8), axis=-1, count=rows, bitorder="little").view(bool)


def count(bits: Bits) -> Indices:
    """The size of each set."""
    sizes: Indices = np.einsum("...i->...", np.bitwise_count(bits), dtype=np.intp)
    return sizes


def holders(sets: Bits, grouping: Grouping, rows: int) -> Iterator[tuple[Indices, Indices]]:
    """For each group of disjoint sets, find which of its sets holds each row.

    For example, a group is the edges at one vtree node, and a complete row flows through exactly one of them.
    To bound memory, this yields a few groups at a time: the numbers of their sets, and an array of shape
    (groups, rows) with indices into those numbers.
    """
    for _, _, items, width in grouping.blocks:
        members = grouping.items[items].reshape(width, -1)
        step = max(1, 4 * BLOCK_CELLS // rows)
        for start in range(0, members.shape[1], step):
            some = members[:, start : start + step]
            folded = sets.take(some, 0)
            index = np.empty((some.shape[1], rows), np.min_scalar_type(some.size))
            index[:] = np.arange(len(index))[:, None]
            # A binary search for all rows at once: each halving gives one bit of the index.
            while half := len(folded) // 2:
                index += index
                index += unpack(np.bitwise_or.reduce(folded[half:]), rows).view(np.uint8)
                folded[:half] |= folded[half:]
                folded = folded[:half]
            yield some.T.ravel(), index.astype(np.intp)
