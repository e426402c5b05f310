"""Numbers as people read them."""

import math
from decimal import Decimal


def fixed(value: float, places: int = 3) -> str:
    """For figures that are compared down a column, such as log-likelihoods.

    >>> fixed(-1234.5), fixed(-1e-9), fixed(-math.inf)
    ('−1,234.500', '0.000', '−∞')
    """
    return f"{value:z,.{places}f}".replace("inf", "∞").replace("-", "−")


def probability(value: float, digits: int = 3) -> str:
    """To so many significant digits, and more near 1, so that the likely does not pass for certain.

    >>> [probability(value, 2) for value in (1, 0.5, 1 / 3, 0.999, 0.00012)]
    ['1', '0.5', '0.33', '0.999', '0.00012']
    """
    return f"{value:.{max(digits, 4) if value > 0.99 else digits}g}"


def share(value: float) -> str:
    """A probability beside others, on a bar. Only the certain reads 1, and only the excluded 0.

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
    """A count: exact up to so many digits.

    >>> whole(12_345), whole(2**1100)
    ('12,345', '1.36e+331')
    """
    return f"{number:,}" if number < 10**digits else f"{Decimal(number):.3g}"
