"""When two texts are one value."""

import re
import unicodedata

TRUTH_WORDS = dict.fromkeys(
    ["1", "true", "yes", "t", "y", "wahr", "vrai", "verdadero", "verdadeiro"], 1
) | dict.fromkeys(["0", "false", "no", "f", "n", "falsch", "faux", "falso"], 0)
TICKS = ("x", "✓", "✔", "☑")

_WHOLE = re.compile(r"\+?(-?[0-9]+)(?:[.,]0{1,2}|[.,]0{4,}|\.(?:000)?)?(?:[eE][+-]?0+)?")


def tidy(text: str) -> str:
    """One spelling for what differs only in its spaces, or in the format of a whole number.

    >>> [tidy(text) for text in [" New  York ", "1.000e+00", "2,0", "2,000"]]
    ['New York', '1', '2', '2,000']
    """
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if match := _WHOLE.fullmatch(text):
        return "0" if match[1] == "-0" else match[1]
    return text


def folded(text: str) -> str:
    """Whatever the letter case, too."""
    return tidy(text).casefold()


def number_text(number: float) -> str:
    """The shortest text that gives the number back.

    >>> number_text(14.0), number_text(0.1)
    ('14', '0.1')
    """
    return repr(float(number) + 0.0).removesuffix(".0")
