"""Recognising a file's format, so that an error can say that the user gave the wrong kind of file."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePath
from typing import Literal, NamedTuple

from psdd_core.errors import PsddError, TooLargeError

Use = Literal["formula", "model", "vtree"]
_ACCEPTED: dict[Use, str] = {
    "formula": "A formula is typed text, DIMACS CNF or DNF, or an .sdd with its .vtree.",
    "model": "A model is a .psdd with or without its .vtree, a mixture's .zip, or a network's .bif.",
    "vtree": "A vtree is a .vtree file.",
}


class FileFormat(NamedTuple):
    title: str
    suffixes: str
    line: bytes = b""
    """A pattern that matches the start of one of the file's first lines."""
    uses: tuple[Use, ...] = ()
    """What such a file can be read as."""


_BIF = FileFormat(
    "a Bayesian network in BIF", ".bif", rb'network(\s+(?!in\b)("[^"]*"|\S+))?\s*\{', ("model",)
)
FORMATS = (
    FileFormat("weighted DIMACS (WCNF)", ".wcnf", rb"p\s+wcnf\b|h(\s+-?\d+)+\s+0\s*$"),
    FileFormat("quantified DIMACS (QDIMACS)", ".qdimacs", rb"[ae](\s+\d+)+\s+0\s*$"),
    FileFormat("a graph in DIMACS", ".col", rb"p\s+(edge|col)\s+\d"),
    FileFormat("a formula in DIMACS", ".cnf .dnf .dimacs", rb"p\s+[cd]nf\b", ("formula",)),
    FileFormat("a formula as an SDD", ".sdd", rb"sdd\s+\d+\s*$", ("formula",)),
    FileFormat("a PSDD", ".psdd", rb"psdd\s+\d+\s*$", ("model",)),
    FileFormat("a vtree", ".vtree", rb"vtree\s+\d+\s*$", ("formula", "model", "vtree")),
    FileFormat("a probabilistic circuit in Juice's JPC format", ".jpc", rb"jpc\s+\d+\s*$"),
    FileFormat("a logic circuit in Juice's JLC format", ".jlc", rb"jlc\s+\d+\s*$"),
    FileFormat("a d-DNNF in the NNF format", ".nnf", rb"nnf\s+\d+\s+\d"),
    FileFormat("a Bayesian network in XMLBIF", ".xmlbif", rb"<BIF\b"),
    _BIF,
    FileFormat("a graphical model in the UAI format", ".uai", rb"(BAYES|MARKOV)\s*$"),
    FileFormat("a Bayesian network in Hugin's, GeNIe's or Netica's format", ".net .xdsl .dne .dsc"),
    FileFormat("an arithmetic circuit or a sum-product network", ".ac .spn"),
    FileFormat(
        "a netlist in AIGER, BLIF or BENCH", ".aag .aig .blif .bench", rb"a[ai]g(\s+\d+){5}|\.model\s"
    ),
    FileFormat("SMT-LIB", ".smt2", rb"\((set-logic|declare-fun|declare-const)\s"),
    FileFormat("a pseudo-Boolean problem in OPB", ".opb", rb"\*\s*#variable="),
    FileFormat("a feature model in UVL", ".uvl"),
    FileFormat("compressed with gzip", ".gz"),
    FileFormat("a table", ".csv .tsv .xlsx .arff"),
)


@contextmanager
def naming_formats(files: Mapping[str, bytes], use: Use) -> Iterator[None]:
    """If the block fails and a file has another format, name that format in place of the parser's error."""
    try:
        yield
    except PsddError as error:
        if not isinstance(error, TooLargeError) and (message := wrong_format(files, use)):
            raise PsddError(message) from None
        raise


def wrong_format(files: Mapping[str, bytes], use: Use) -> str:
    """A message if one of the files has a format that does not suit `use`, and otherwise ""."""
    for name, data in files.items():
        if (found := _format_of(name, data)) and use not in found.uses:
            return f"{name} is {found.title}, which is not read as a {use}. {_ACCEPTED[use]}"
    return ""


def is_bif(name: str, data: bytes) -> bool:
    return _format_of(name, data) is _BIF


def _format_of(name: str, data: bytes) -> FileFormat | None:
    by_line = (f for f in FORMATS if f.line and re.search(rb"(?m)^[ \t]*(?:%b)" % f.line, data[:20_000]))
    by_suffix = (f for f in FORMATS if PurePath(name).suffix.lower() in f.suffixes.split())
    return next(by_line, None) or next(by_suffix, None)
