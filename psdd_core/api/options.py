"""The keyword options that several functions share, as types, so that an editor can complete them."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from inspect import signature
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

from psdd_core.errors import PsddError
from psdd_core.logic.names import listed

if TYPE_CHECKING:
    from psdd_core.circuit.circuit import Circuit
    from psdd_core.circuit.vtree import Vtree
    from psdd_core.learners.ensemble.weighting import Weighting
    from psdd_core.sampling.settings import Compression, Override
    from psdd_core.tables.options import ChosenKind

Names: TypeAlias = Sequence[str] | str | int
"""A list of names, or the same as text ("A, B, X1..X9"), or a number n for X1 to Xn."""
MethodName: TypeAlias = Literal["guided", "ensemble", "learnpsdd", "strudel", "clt", "cnet", "learnspn"]
VtreeLike: TypeAlias = "str | os.PathLike[str] | Vtree | Circuit"
MissingTexts: TypeAlias = str | float | Sequence[str | float]


class ReadingOptions(TypedDict, total=False):
    """How to read a table. Whatever is left out is guessed from the training rows."""

    header: bool | None
    """Whether the first row names the columns."""
    header_rows: int | None
    """How many rows the header has, not counting titles above it."""
    footer_rows: int | None
    """How many rows at the end, such as a source or a total, are not data."""
    counts: str | None
    """The column that says how many cases each row stands for. With "", each row is one case."""
    kinds: Mapping[str, ChosenKind]
    """The kind of some columns, such as `{"zip": "category"}`."""
    cuts: Mapping[str, Sequence[float] | float | str]
    """The numbers at which a column's bins start, such as `{"age": [18, 65]}`."""
    missing: MissingTexts | Mapping[str, MissingTexts] | None
    """The texts that mean missing, in place of NA and the like. A dictionary is read as `column_missing`."""
    column_missing: Mapping[str, MissingTexts]
    """Further texts that mean missing in one column alone, such as `{"rating": 9}`."""
    decimal: Literal[".", ","] | None
    """The decimal mark. The other of the two marks separates thousands."""
    one_hot: Names
    """Columns that get one variable for each value, and no bins."""
    drop: Names
    """Columns to leave out of the model."""


class SamplerKeywords(TypedDict, total=False):
    """The sampler's settings, which are declared in `sampling/settings.py`."""

    ordering: Names
    """Some variables: those of the root's primes. All the variables: the vtree's leaves, left to right."""
    marginalize: float
    """The probability of skipping a variable that the formula leaves free. The default is 0.5."""
    compress: Compression
    """Which elements with equal subs are joined. The default is "random"."""
    vtree: VtreeLike
    """"random", "balanced", "right-linear", nested pairs as text, a .vtree file, or a circuit's vtree."""
    max_elements: int | None
    """The largest size that the circuit may have."""
    seed: int
    """The same seed gives the same circuit."""
    merge: float
    """The probability that equal subs which are not compressed share one subcircuit. The default is 0."""
    relax: int | None
    """Give no node more primes than this. The circuit may then allow worlds that the formula forbids."""
    forget: bool
    """Whether to skip a variable if both of its values leave the same sub. The default is True."""
    whole_columns: bool
    """Whether the binary variables of a column with several values stay together. The default is True."""
    smallest: bool
    """Whether to make the smallest circuit that the vtree allows. The default is False."""
    overrides: tuple[Override, ...]
    """Choices that are made by hand, in place of the sampler's random ones."""


class LearnerOptions(TypedDict, total=False):
    """The options that belong to a single learner."""

    vtree: VtreeLike
    """For "guided": a vtree to follow, or a circuit with that vtree, so that the two can be multiplied."""
    start: Circuit
    """For "learnpsdd": the circuit to grow, such as a sampled one."""
    members: int | None
    """For "ensemble": stop at this many members, however fast or slow the machine is."""
    weighting: Weighting
    """For "ensemble": how the members get their weights. The default is "stacking"."""
    guided: bool
    """For "ensemble": whether the rows inform how the members are sampled. The default is True."""


def check_options(
    given: Iterable[str], known: Collection[str], function: Callable[..., object] | None = None
) -> None:
    """Refuse the first keyword that is not among the `known` ones, and say what may have been meant.

    The message also offers the named parameters of the `function` that the user called.
    """
    for name in given:
        if name in known:
            continue
        if name in ReadingOptions.__annotations__:
            raise PsddError(f"{name} is an option of read_data. Call that first, and pass what it returns.")
        parameters = signature(function).parameters.values() if function else ()
        offered = [*(each.name for each in parameters if each.kind is not each.VAR_KEYWORD), *known]
        hint = "".join(f" The nearest is {close}." for close in get_close_matches(name, offered, n=1))
        raise PsddError(f"There is no option {name}.{hint} The options are {listed(offered, len(offered))}.")
