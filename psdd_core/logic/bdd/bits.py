"""Sets of variables as the bits of an integer."""

from collections.abc import Iterator


def each_bit(bits: int) -> Iterator[int]:
    """
    >>> list(each_bit(0b1101))
    [0, 2, 3]
    """
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
