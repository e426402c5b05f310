"""What a notebook or the command line needs. It takes text, paths, arrays and data frames.

Each function imports what it uses when it is called, so that no command waits for another's modules.
"""

from psdd_core.api.compare import compare
from psdd_core.api.draw import draw
from psdd_core.api.inputs import parse, read_data
from psdd_core.api.learn import learn
from psdd_core.api.models import load, save
from psdd_core.api.query import query
from psdd_core.api.sample import decompose, fit, sample, steps
from psdd_core.api.score import predict, score, score_rows
from psdd_core.api.table import slides_table

__all__ = [
    "compare",
    "decompose",
    "draw",
    "fit",
    "learn",
    "load",
    "parse",
    "predict",
    "query",
    "read_data",
    "sample",
    "save",
    "score",
    "score_rows",
    "slides_table",
    "steps",
]
