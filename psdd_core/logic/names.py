"""Variables' names: how they are typed, listed, ordered and matched."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.expression import Expr

# \w lacks the combining marks that many scripts are written with.
WORD = r"[^\W\d][\w\u0300-\u167f\u1681-\u1fff\u200c\u200d]*(?:(?<=_)\{[\w, ]+\})?"
QUOTED = r'"(?:[^"\\]|\\[\s\S])*"|“[^“”]*”'
DOTS = r"(?:,\s*)?(?:\.\.\.?|…|\\[lc]?dots\b)(?:\s*,)?"

_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_NUMBERED = re.compile(r"(.*?)(?<![0-9])([0-9]{1,9})", re.DOTALL)


def read_name(typed: str) -> str:
    r"""The name that a word, or text in quotes, stands for.

    >>> [read_name(typed) for typed in ["X_{10}", "X₁₀", "p_{1,2}", r'"say \"hi\""']]
    ['X_10', 'X_10', 'p_1_2', 'say "hi"']
    """
    if re.search(r"[\ud800-\udfff]", typed):  # what Python makes of bytes that the terminal's encoding lacks
        raise PsddError("A name holds bytes that are not text. Set the terminal to UTF-8.")
    if re.fullmatch(QUOTED, typed):
        return re.sub(r'\\(["\\])', r"\1", typed[1:-1])
    return _plain_subscripts(typed)


def numbered(count: int) -> tuple[str, ...]:
    limits.check(count, limits.VARIABLES, "The input", "variables")
    return tuple(f"X{i}" for i in range(1, count + 1))


def name_range(first: str, last: str) -> list[str]:
    """The names from `first` to `last`.

    >>> name_range("q08", "q10")
    ['q08', 'q09', 'q10']
    """
    start, stop = _NUMBERED.fullmatch(first), _NUMBERED.fullmatch(last)
    if not (start and stop and start[1] == stop[1] and int(start[2]) <= int(stop[2])):
        raise PsddError(f"A range counts up between names that differ in a final number, as in X1..X9, "
                        f"but this one goes from {first} to {last}.")  # fmt: skip
    numbers = range(int(start[2]), int(stop[2]) + 1)
    limits.check(len(numbers), limits.VARIABLES, "The range", "variables")
    return [f"{start[1]}{number:0{len(start[2])}}" for number in numbers]


def parse_names(text: str, known: Sequence[str] = ()) -> tuple[str, ...]:
    """A typed list of names, spelled as in `known` where they match. A number n alone is X1 to Xn.

    >>> parse_names('(B, "x, y", X_1..X_3)', known=["X2"]), parse_names("B C"), parse_names("2")
    (('B', 'x, y', 'X_1', 'X2', 'X_3'), ('B', 'C'), ('X1', 'X2'))
    """
    limits.check(len(text), limits.FORMULA_CHARACTERS, "The list of names", "characters")
    text = unicodedata.normalize("NFC", text).strip()
    if text in known:
        return (text,)
    if text.isdecimal():
        return numbered(int(text[:20]))
    if re.fullmatch(r"\([^()]*\)|\[[^][]*\]", text):
        text = text[1:-1]
    # Where commas separate the names, spaces may be part of them.
    gap = r",\n" if "," in text else r"\s"
    pieces = re.findall(rf"{QUOTED}|{DOTS}|(?![\s,])(?:_\{{[\w, ]+\}}|(?!{DOTS})[^{gap}])+", text)
    names: list[str] = []
    rest = (piece.strip() for piece in pieces)
    for piece in rest:
        if re.fullmatch(DOTS, piece):
            names += name_range(names.pop() if names else "nothing", read_name(next(rest, "nothing")))
        else:
            names.append(piece if piece in known else read_name(piece))
        limits.check(len(names), limits.VARIABLES, "The list of names", "variables")
    spelled = match_names(names, known)
    return distinct((spelled.get(name, name) for name in names), "The list")


def distinct(names: Iterable[str], subject: str) -> tuple[str, ...]:
    """The names, which must differ and not be empty."""
    counts = Counter(names)
    for name, count in counts.items():
        if not name:
            raise PsddError(f"{subject} has an empty name.")
        if count > 1:
            raise PsddError(f"{subject} names {name} more than once.")
    return tuple(counts)


def natural_order(names: Iterable[str]) -> list[str]:
    """Alphabetical, with numbers by value.

    >>> natural_order(["X10", "b", "X2", "A"])
    ['A', 'b', 'X2', 'X10']
    """
    return sorted(
        names, key=lambda name: (re.sub(r"\d+", lambda m: m[0].zfill(12), _bare(name).casefold()), name)
    )


def match_names(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each name that has one, its spelling in `known`. No two names get the same.

    >>> match_names(["X_1", "X_2", "Y"], ["X1", "X2", "X_2"])
    {'X_2': 'X_2', 'X_1': 'X1'}
    """
    matches: dict[str, str] = {}
    wanted, free = list(dict.fromkeys(names)), list(known)
    keys: tuple[Callable[[str], str], ...] = (str, _plain_subscripts, _bare)
    for key in keys:
        offered = {key(name): name for name in free}
        matches |= {name: offered.pop(key(name)) for name in wanted if key(name) in offered}
        if not (wanted := [name for name in wanted if name not in matches]):
            break
        taken = set(matches.values())
        free = [name for name in free if name not in taken]
    return matches


def rename(expr: Expr, names: Mapping[str, str]) -> Expr:
    def renamed(part: Expr) -> Expr:
        return Expr(part.op, tuple(map(renamed, part.args)), names.get(part.name, part.name), part.k)

    return expr if all(old == new for old, new in names.items()) else renamed(expr)


def nearest(name: str, known: Iterable[str]) -> str:
    """The known name that a mistyped one most resembles."""
    folded = {other[:100].casefold(): other for other in sorted(known)}
    return "".join(folded[best] for best in get_close_matches(name[:100].casefold(), folded, n=1, cutoff=0))


def listed(names: Sequence[str], most: int = 8) -> str:
    """A list for a message.

    >>> listed("ABCDE", most=3)
    'A, B, C and 2 more'
    """
    shown = ", ".join(name if len(name) <= 60 else name[:60] + "…" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(2500, "row")
    ('1 row', '2,500 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _plain_subscripts(name: str) -> str:
    name = re.sub(r"_\{([\w, ]+)\}$", lambda match: "_" + "_".join(match[1].replace(",", " ").split()), name)
    return re.sub("_?([₀-₉]+)", lambda match: "_" + match[1].translate(_DIGITS), name)


def _bare(name: str) -> str:
    return re.sub(r"(?<!\d)_(?=\d)", "", _plain_subscripts(name))
