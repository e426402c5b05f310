"""Weka's ARFF format. liac-arff parses it, and new cells are spliced into the user's own text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.tables.cells import cell_text
from psdd_core.tables.raw_table import ArffSource, Cell, RawTable, lines_with_ends, table_of_values

_START = re.compile(r"(?:\s|%[^\r\n]*)*+@relation\s", re.IGNORECASE)
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%[^\r\n]*|[{}]|[^\s,{}%]+""")
"""A quoted value, a comment, a brace or a bare word. Commas and white space only separate these."""


def is_arff(text: str) -> bool:
    return _START.match(text) is not None


def table_from_arff(text: str, encoding: str, name: str) -> RawTable:
    import arff

    lines = _PlainLines(text)
    try:
        content: dict[str, Any] = arff.load(lines)
    except (arff.ArffException, ValueError, IndexError) as error:
        cause = {
            arff.BadNominalValue: "a value is not among those declared for its attribute",
            arff.BadNumericalValue: "a numeric attribute holds something other than a number",
            arff.BadDataFormat: "the row does not have one value for each attribute",
            arff.BadAttributeName: "two attributes have this name",
            arff.BadAttributeType: "the attribute's type must be numeric, string, date or {a, list}",
        }.get(type(error), "this is not ARFF. Check the quotes and @data, and remove any row's weight")
        raise PsddError(f"{name}, line {lines.number}: {cause}.") from None
    if not content["data"]:
        raise PsddError(f"{name} has a header, but no rows.")
    types = {re.sub(r"\\(.)", r"\1", label): kind for label, kind in content["attributes"]}
    limits.check(len(types), limits.VARIABLES + 1, name, "columns")
    numeric = frozenset(column for column, kind in enumerate(types.values()) if kind == "NUMERIC")
    return replace(
        table_of_values(np.array(content["data"], object), name, blank="?"),
        source=ArffSource(text, encoding, numeric),
        names=tuple(types),
        declared={
            label: tuple(filter(None, kind)) for label, kind in types.items() if isinstance(kind, list)
        },
        missing=("?",),
    )


class _PlainLines:
    """A file's lines in the subset of ARFF that liac-arff reads, and the number of the last line given out.

    The specification also allows comments at the ends of lines, tabs as separators, and dates.
    """

    def __init__(self, text: str) -> None:
        self.text, self.number = text, 0

    def __iter__(self) -> Iterator[str]:
        for line in lines_with_ends(self.text):
            self.number += 1
            match tokens := _tokens(line):
                case [keyword, label, "{", *values, "}"] if keyword.lower() == "@attribute":
                    yield f"@attribute {label} {{{','.join(values)}}}"
                case [keyword, label, kind, *_] if keyword.lower() == "@attribute":
                    # liac-arff would round an integer attribute's values, which Weka does not.
                    kind = {"date": "string", "integer": "numeric", "real": "numeric"}.get(kind.lower(), kind)
                    yield f"@attribute {label} {kind}"
                case [keyword, *_] if keyword.lower() == "@relation":
                    yield "@relation table"
                case ["{", *pairs, "}"]:  # a sparse row
                    yield f"{{{','.join(' '.join(pairs[i : i + 2]) for i in range(0, len(pairs), 2))}}}"
                case _:
                    yield ",".join(tokens)


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def edited_arff(
    table: RawTable,
    source: ArffSource,
    changes: Mapping[int, Mapping[int, Cell]],
    additions: Mapping[int, Sequence[Cell]],
    added_names: Sequence[str],
) -> str:
    """The file's text with `changes` (by row and column) and with `additions` at the ends of their rows."""
    lines, names = lines_with_ends(source.text), table.names or ()
    keywords = {number: tokens[0].lower() for number, line in enumerate(lines) if (tokens := _tokens(line))}
    data_line = next(number for number, keyword in keywords.items() if keyword == "@data")
    attribute_lines = [number for number, keyword in keywords.items() if keyword == "@attribute"]
    row_lines = [number for number in keywords if number > data_line]
    line_end = lines[data_line][len(lines[data_line].rstrip("\r\n")) :]

    new_values: dict[int, dict[str, None]] = {}
    for row in changes.keys() | additions.keys():
        cells = [*table.row(row), *map(cell_text, additions.get(row, ()))]
        for column, cell in changes.get(row, {}).items():
            cells[column] = _as_declared(cell, table.declared.get(names[column], ()))
            new_values.setdefault(column, {})[cells[column]] = None
        lines[row_lines[row]] = _with_values(lines[row_lines[row]], cells)

    # The model may know values that the file does not declare, and Weka would refuse those.
    for column, values in new_values.items():
        declared = table.declared.get(names[column], ())
        if column in source.numeric and not all(re.fullmatch(r"[-+.\de]+", value) for value in values):
            declared = tuple(text for text in table.texts[np.unique(table.cells[:, column])] if text != "?")
        elif not declared or values.keys() <= set(declared):
            continue
        listing = ",".join(map(_quoted, dict.fromkeys([*declared, *values])))
        lines[attribute_lines[column]] = f"@attribute {_quoted(names[column])} {{{listing}}}{line_end}"
    if additions:
        kinds = ["string" if isinstance(cell, str) else "numeric" for cell in next(iter(additions.values()))]
        added = (
            f"@attribute {_quoted(n)} {kind}{line_end}" for n, kind in zip(added_names, kinds, strict=True)
        )
        lines[data_line] = "".join(added) + lines[data_line]
    return "".join(lines)


def _as_declared(cell: Cell, declared: Sequence[str]) -> str:
    """The cell's text, in the letter case of the declared value that it means."""
    text = cell_text(cell)
    return text if text in declared else next((v for v in declared if v.casefold() == text.casefold()), text)


def _with_values(line: str, cells: Sequence[str]) -> str:
    """A row's line with its gaps filled from `cells`, and with further cells before any comment."""
    tokens = [match for match in _TOKEN.finditer(line) if match[0][0] != "%"]
    start, end = tokens[0].start(), tokens[-1].end()
    if tokens[0][0] == "{":  # A sparse row is written out in full, which ARFF allows among sparse rows.
        return line[:start] + ",".join(map(_quoted, cells)) + line[end:]
    line = line[:end] + "".join(f",{_quoted(cell)}" for cell in cells[len(tokens) :]) + line[end:]
    for token, cell in reversed([*zip(tokens, cells, strict=False)]):
        if cell != "?" and token[0].strip("'\"") in ("?", ""):
            line = line[: token.start()] + _quoted(cell) + line[token.end() :]
    return line


def _quoted(text: str) -> str:
    if re.fullmatch(r"""[^\s,{}%'"\\]+""", text):
        return text
    escaped = re.sub(r"(['\\])", r"\\\1", text).replace("\n", r"\n").replace("\r", r"\r")
    return f"'{escaped}'" if text else "?"
