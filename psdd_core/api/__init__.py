"""The Python API, which the command line calls too. It takes text, paths, arrays and data frames.

There is one file for each verb; start with `learn.py` or `sample.py`. `inputs.py` turns the caller's formulas
and tables into the library's types, and `options.py` describes the keyword options. Each function imports
what it uses when it is called, so that no command waits for another command's modules.
"""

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

__all__ = [
    "Circuit",
    "Mixture",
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
