"""Probabilistic Sentential Decision Diagrams: sample, learn, query and draw them.

Start with `learn` if you have a table, or with `sample` if you have a formula. Then ask the model questions
with `query`, `predict` and `score`. The functions are defined in `psdd_core.api`.

>>> import psdd_core as psdd
>>> circuit = psdd.sample("A | B", train=[[1, 0], [1, 1], [1, 1], [0, 1]], pseudocount=0)
>>> round(psdd.query(circuit, given="A").probability("B"), 4)
0.6667
"""

from typing import TYPE_CHECKING, Any

from psdd_core.errors import PsddError

if TYPE_CHECKING:
    from psdd_core.api.classifier import PsddClassifier as PsddClassifier
    from psdd_core.api.compare import compare
    from psdd_core.api.draw import draw
    from psdd_core.api.inputs import parse, read_data
    from psdd_core.api.learn import learn
    from psdd_core.api.models import load, multiply, save
    from psdd_core.api.query import Query, query
    from psdd_core.api.rules import rules
    from psdd_core.api.sample import decompose, fit, sample, steps
    from psdd_core.api.score import predict, score, score_rows
    from psdd_core.api.slides_table import slides_table
    from psdd_core.circuit.circuit import Circuit
    from psdd_core.circuit.mixture import Mixture

    __version__: str

__all__ = [
    "Circuit",
    "Mixture",
    "PsddError",
    "Query",
    "compare",
    "decompose",
    "draw",
    "fit",
    "learn",
    "load",
    "multiply",
    "parse",
    "predict",
    "query",
    "read_data",
    "rules",
    "sample",
    "save",
    "score",
    "score_rows",
    "slides_table",
    "steps",
]

if not TYPE_CHECKING:  # so that a type checker still reports a misspelled name

    def __getattr__(name: str) -> Any:
        # Names load on first use, since each command and worker needs only a part of the package.
        if name == "__version__":
            from importlib.metadata import version

            return version("psdd-explorer")
        if name == "PsddClassifier":  # not in __all__, since it needs scikit-learn
            from psdd_core.api.classifier import PsddClassifier

            return PsddClassifier
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from psdd_core import api

        return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
