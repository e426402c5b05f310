"""Everything besides the formula that determines a run of the sampler.

To add a setting, declare it in `SamplerOptions`, and read it from the `Settings` that the sampler is given.
The workspace, the link, the app's widget, the `sample` command and the Python API all follow from that.
"""

import math
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from psdd_core.sampling.setting import declared_settings, setting

Compression = Literal["random", "none", "all"]

DEFAULT_ELEMENTS = 2_000
"""The default budget, in elements. It grows if the formula needs more."""
DEFAULT_LIMIT = 200_000
"""The most that the default budget grows to, unless even the smallest circuit needs more."""
MAX_ELEMENTS = 5_000_000


@dataclass(frozen=True)
class Override:
    """The user's answer to one of the sampler's choices. The functions in `overrides.py` make these."""

    address: tuple[int, ...]
    """The path from the root to the node: 2i leads to the prime of element i, and 2i + 1 to its sub."""
    choice: Literal["ordering", "coin", "compression"]
    where: str
    """Which coin or which group, by the name of a branch; empty for the ordering."""
    answer: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class SamplerOptions:
    """The fields that the sampler's `Settings` and the app's `Workspace` share."""

    marginalize: float = setting(
        0.5,
        "Marginalize p",
        "Where the formula asks nothing of the prime variables, each is skipped with this probability "
        "instead of being branched on. A high probability gives small circuits.",
        link="p",
        between=(0, 1),
    )
    seed: int = setting(
        0,
        "Seed",
        "The number that fixes every random choice. The same seed gives the same circuit.",
        between=(0, math.inf),
    )
    vtree: str = setting(
        "random",
        "Vtree",
        "The vtree: random, balanced, right-linear, your own such as ((B, C), (A, D)), or a .vtree file.",
    )
    compress: Compression = setting(  # noqa: RUF009 (it returns a field)
        "random",
        "Compression",
        "Which elements with equal subs are joined into one: a random choice of them, none, or all.",
        choices=get_args(Compression),
    )
    max_elements: int | None = setting(
        None,
        "Budget (elements)",
        "The most elements that the circuit may have. Near this budget, the sampler marginalizes, "
        "compresses and shares all that it can.",
        link="budget",
        between=(1, MAX_ELEMENTS),
        unset="automatic",
    )
    relax: int | None = setting(
        None,
        "Relax after (primes)",
        "Stop a partition at this many primes, and forget the remaining prime variables from its subs. "
        "The circuit gets smaller and may gain models, but loses none.",
        between=(1, MAX_ELEMENTS),
        unset="never",
    )
    merge: float = setting(
        0.0,
        "Merge probability",
        "The probability that elements with equal subs share one subcircuit, while their primes stay apart.",
        between=(0, 1),
    )
    forget: bool = setting(
        True,
        "Forget variables",
        "Skip a variable if both of its values leave the same formula. Without forgetting, the tree of "
        "primes branches on every variable, and so grows exponentially.",
    )
    whole_columns: bool = setting(
        True,
        "Keep columns whole",
        "Treat a variable with several values as one. Its binary variables stay together in the vtree, and "
        "the tree of primes branches on all of its values in one step.",
    )
    smallest: bool = setting(
        False,
        "Smallest circuit",
        "Make the smallest circuit that the vtree allows: marginalize, compress and share wherever that is "
        "possible. The seed then chooses only the vtree.",
    )

    overrides: tuple[Override, ...] = ()
    """Choices made by hand. They are applied in order, each to the circuit that the earlier ones left."""

    def sampler_options(self) -> dict[str, Any]:
        """The values of the fields above, by name."""
        return {each.name: getattr(self, each.name) for each in fields(SamplerOptions)}


SETTINGS = declared_settings(SamplerOptions)
"""Each setting's declaration, by the name of its field."""


@dataclass(frozen=True)
class Settings(SamplerOptions):
    """The options, checked, with the prime ordering as a list of variables."""

    ordering: tuple[str, ...] = ()
    """A list of some variables is the root's prime side. A list of all is the vtree's leaves, in order."""

    def __post_init__(self) -> None:
        for name, declaration in SETTINGS.items():
            declaration.check(name, getattr(self, name))
