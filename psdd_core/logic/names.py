"""Variables' names: how they are typed, listed, ordered and matched."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.expression import Expr, literal

# \w lacks the combining marks that many scripts are written with.
LETTER = r"[\w\u0300-\u167f\u1681-\u1fff\u200c\u200d]"
WORD = rf"[^\W\d]{LETTER}*(?:(?<=_)\{{[\w, ]+\}})?"
QUOTED = r'"(?:[^"\\]|\\[\s\S])*"|“[^“”]*”'
NAME = rf"\\(?:text(?:it|tt)?|math(?:rm|it|sf))\{{[^{{}}]+\}}|{WORD}|{QUOTED}"
DOTS = r"(?:,\s*)?(?:\.\.\.?|…|\\[lc]?dots\b)(?:\s*,)?"

_KEYWORDS = {"not", "and", "xor", "or", "implies", "iff", "true", "false", "exactly", "atmost", "atleast"}
_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_NUMBERED = re.compile(r"(.*?)(?<![0-9])([0-9]{1,9})", re.DOTALL)


def read_name(typed: str) -> str:
    r"""The name that a word, or text in quotes, stands for.

    >>> [read_name(typed) for typed in ["X_{10}", "X₁₀", "p_{1,2}", r'"say \"hi\""']]
    ['X_10', 'X_10', 'p_1_2', 'say "hi"']
    """
    if re.search(r"[\ud800-\udfff]", typed):  # what Python makes of bytes that the terminal's encoding lacks
        raise PsddError("A name holds bytes that are not text. Set the terminal to UTF-8.")
    typed = re.sub("[\u00a0\u2000-\u200a\u202f]", " ", typed)  # no-break and thin spaces look like any other
    if re.fullmatch(QUOTED, typed):
        return re.sub(r'\\(["\\])', r"\1", typed[1:-1])
    return _plain_subscripts(typed)


@lru_cache(maxsize=4096)
def typed_name(typed: str) -> str:
    r"""Like `read_name`, for a name in a formula, which may also be written as LaTeX's \text{…}."""
    name = typed.partition("{")[2][:-1].strip() if re.match(r"\\\w+\{", typed) else read_name(typed)
    if not name:
        raise PsddError("A name cannot be empty.")
    return name


def text_name(name: str) -> str:
    """The name as it must be typed in a formula or a list of names, with quotes if it needs them."""
    plain = name.isidentifier() if name.isascii() else re.fullmatch(WORD, name) and read_name(name) == name
    return name if plain and name.lower() not in _KEYWORDS else in_quotes(name)


def in_quotes(name: str) -> str:
    """The name in double quotes, with its own quotes and backslashes escaped."""
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def numbered(count: int) -> tuple[str, ...]:
    """The names X1, X2 and so on."""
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


def parse_names(text: str, known: Sequence[str] = (), subject: str = "The list of names") -> tuple[str, ...]:
    """The names in a typed list, spelled as in `known` where they match. A number n alone means X1 to Xn.

    Commas, spaces or < separate the names. `subject` is what an error message calls the list.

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
    if re.fullmatch(rf"(?:(?:{NAME})\s*[<≺]\s*)++(?:{NAME})", text):  # as textbooks write a variable order
        text = ", ".join(re.findall(NAME, text))
    # Where commas separate the names, spaces may be part of them.
    gap = r",\n" if "," in text else r"\s"
    pieces = re.findall(rf"{QUOTED}|{DOTS}|(?![\s,])(?:_\{{[\w, ]+\}}|(?!{DOTS})[^{gap}])+", text)
    names: list[str] = []
    rest = (piece.strip() for piece in pieces)
    for piece in rest:
        if re.fullmatch(DOTS, piece):
            names += name_range(names.pop() if names else "nothing", read_name(next(rest, "nothing")))
        elif piece in ("<", ">", "≺", "≻") and piece not in known:
            raise PsddError(f"{subject} cannot hold {piece} here. List the names in order, as in C, B, A.")
        else:
            names.append(piece if piece in known else read_name(piece))
        limits.check(len(names), limits.VARIABLES, "The list of names", "variables")
    spelled = match_names(names, known)
    return distinct((spelled.get(name, name) for name in names), subject)


def distinct(names: Iterable[str], subject: str) -> tuple[str, ...]:
    """The names as a tuple. Raises PsddError, which speaks of `subject`, if one is empty or repeated."""
    counts = Counter(names)
    for name, count in counts.items():
        if not name:
            raise PsddError(f"{subject} has an empty name.")
        if count > 1:
            raise PsddError(f"{subject} names {name} more than once.")
    return tuple(counts)


def natural_order(names: Iterable[str]) -> list[str]:
    """The names in alphabetical order, except that numbers within them are compared by value.

    >>> natural_order(["X10", "b", "X2", "A"])
    ['A', 'b', 'X2', 'X10']
    """
    return sorted(
        names,
        key=lambda name: (
            re.sub(r"\d+", lambda m: m[0].zfill(12), _without_subscripts(name).casefold()),
            name,
        ),
    )


def match_names(names: Iterable[str], known: Iterable[str], any_case: bool = True) -> dict[str, str]:
    """Map each of the `names` to the known name that it matches, if any. No known name is used twice.

    Exact matches go first, then those that differ in how a subscript is written, then in letter case.

    >>> match_names(["X_1", "X_2", "Y", "wet"], ["X1", "X2", "X_2", "WET"])
    {'X_2': 'X_2', 'X_1': 'X1', 'wet': 'WET'}

    Raises PsddError if a name fits several that differ in letter case alone.
    """
    matches: dict[str, str] = {}
    wanted, free = list(dict.fromkeys(names)), list(known)
    keys: list[Callable[[str], str]] = [str, _plain_subscripts, _without_subscripts]
    if any_case:
        keys.append(_folded)
    for key in keys:
        if not (wanted and free):
            break
        if key is _folded:
            _check_unambiguous(wanted, free)
        offered = {key(name): name for name in free}
        matches |= {name: offered.pop(key(name)) for name in wanted if key(name) in offered}
        wanted = [name for name in wanted if name not in matches]
        taken = set(matches.values())
        free = [name for name in free if name not in taken]
    return matches


def rename(expr: Expr, names: Mapping[str, str]) -> Expr:
    """The expression with its variables renamed according to `names`."""

    def renamed(part: Expr) -> Expr:
        if part.op == "var":
            return literal(names.get(part.name, part.name))
        return replace(part, args=tuple(map(renamed, part.args)))

    return expr if all(old == new for old, new in names.items()) else renamed(expr)


def nearest(name: str, known: Iterable[str]) -> str:
    """The known name that a mistyped one most resembles."""
    folded = {other[:100].casefold(): other for other in sorted(known)}
    return "".join(folded[best] for best in get_close_matches(name[:100].casefold(), folded, n=1, cutoff=0))


def listed(names: Sequence[str], most: int = 8) -> str:
    """The names joined for a message, shortened if they are long or many.

    >>> listed("ABCDE", most=3)
    'A, B, C and 2 more'
    """
    shown = ", ".join(name if len(name) <= 60 else f"{name[:40]}…{name[-20:]}" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(number: int, noun: str) -> str:
    """A number and its noun, in the singular or the plural.

    >>> counted(1, "row"), counted(2500, "row")
    ('1 row', '2,500 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@lru_cache(maxsize=4096)
def _plain_subscripts(name: str) -> str:
    """X_{10} and X₁₀ become X_10."""
    name = re.sub(r"_\{([\w, ]+)\}$", lambda match: "_" + "_".join(match[1].replace(",", " ").split()), name)
    return re.sub("_?([₀-₉]+)", lambda match: "_" + match[1].translate(_DIGITS), name)


def _folded(name: str) -> str:
    return " ".join(_without_subscripts(name).casefold().split())


def _check_unambiguous(names: Sequence[str], known: Sequence[str]) -> None:
    counts = Counter(map(_folded, known))
    for name in names:
        if counts[_folded(name)] > 1:
            both = " or ".join(listed([other]) for other in known if _folded(other) == _folded(name))
            raise PsddError(f"{listed([name])} may mean {both}. Write it in the letter case of one of them.")


def _without_subscripts(name: str) -> str:
    """X_{10}, X₁₀ and X_10 become X10."""
    return re.sub(r"(?<!\d)_(?=\d)", "", _plain_subscripts(name))
