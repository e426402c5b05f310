"""Sets of variables as bit masks: bit x of an integer is set if variable x is in the set."""

from collections.abc import Iterator


def each_bit(bits: int) -> Iterator[int]:
    """Yield the members of the set, in increasing order.

    >>> list(each_bit(0b1101))
    [0, 2, 3]
    """
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
