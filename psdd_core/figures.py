"""Numbers as people read them."""

import math
from collections.abc import Collection
from decimal import Decimal


def fixed(value: float, places: int = 3) -> str:
    """A fixed number of decimals, for figures that are compared down a column, such as log-likelihoods.

    >>> fixed(-1234.5), fixed(-1e-9), fixed(-math.inf)
    ('−1,234.500', '0.000', '−∞')
    """
    return f"{value:z,.{places}f}".replace("inf", "∞").replace("-", "−")


def probability(value: float, digits: int = 3) -> str:
    """A probability to `digits` significant digits. Near 1 it gets more, so that it does not read as 1.

    >>> [probability(value, 2) for value in (1, 0.5, 1 / 3, 0.999, 0.00012)]
    ['1', '0.5', '0.33', '0.999', '0.00012']
    """
    return f"{value:.{max(digits, 4) if value > 0.99 else digits}g}"


def share(value: float) -> str:
    """A probability on a bar, with three decimals. It reads 0 or 1 only if it is exactly that.

    >>> [share(value) for value in (0, 1e-9, 0.5, 0.9999, 1)]
    ['0', '<0.001', '0.500', '>0.999', '1']
    """
    if value in (0, 1):
        return f"{value:g}"
    return "<0.001" if value < 0.001 else ">0.999" if value > 0.999 else fixed(value)


def from_log(log: float, digits: int = 3) -> str:
    """The probability with this natural log, even one too small for a float.

    >>> from_log(0), from_log(-math.inf), from_log(-1), from_log(-2000)
    ('1', '0', '0.368', '2.58e-869')
    """
    return (
        f"{Decimal(log).exp():.{digits}g}" if -math.inf < log < -700 else probability(math.exp(log), digits)
    )


def whole(number: int, digits: int = 7) -> str:
    """A count, written out if it has at most `digits` digits, or else in scientific notation.

    >>> whole(12_345), whole(2**1100)
    ('12,345', '1.36e+331')
    """
    return f"{number:,}" if number < 10**digits else f"{Decimal(number):.3g}"


def amount(number: float, unit: str = "") -> str:
    """A number of rows or cases. Counts may be fractional, and then up to two decimals are shown.

    >>> amount(1200, "case"), amount(1, "row"), amount(2.5)
    ('1,200 cases', '1 row', '2.5')
    """
    figure = f"{number:,.2f}".rstrip("0").rstrip(".")
    if not unit:
        return figure
    return f"{figure} {unit}" if figure == "1" else f"{figure} {unit}s"


def measured(number: float, among: Collection[float]) -> str:
    """A mean or an error, with enough decimals to show a hundredth of the range of the numbers `among`.

    >>> measured(29.6991, [1, 70]), measured(2008.042, [2007, 2009]), measured(-4201.75, [0, 3000])
    ('29.7', '2008.04', '−4202')
    """
    spread = max(among) - min(among)
    decimals = max(0, 2 - math.floor(math.log10(spread))) if spread else 0
    return fixed(number, decimals).replace(",", "")
