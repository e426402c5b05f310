"""New cells, put into a table's text so that its quotes, padding and other lines stay as they are."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from psdd_core.files.export import defused, for_excel
from psdd_core.tables.body import Body
from psdd_core.tables.cells import cell_text, trimmed
from psdd_core.tables.table import Cell, TextSource


def edited_text(
    body: Body,
    source: TextSource,
    changes: Mapping[int, Mapping[int, Cell]],
    additions: Mapping[int, Sequence[Cell]],
    added_names: Sequence[str],
) -> bytes:
    """For the table's rows, `changes` are cells by column, and `additions` go at the end."""
    separator, quote = source.separator, source.quote
    rows, starts = source.text.split("\n"), body.table.lines_of_rows().tolist()
    if starts[-1] > len(body.table.cells):
        rows = ["\n".join(rows[start:end]) for start, end in pairwise(starts)] + rows[starts[-1] :]
    own, point = set(body.table.texts), "," if body.decimal_comma else "."

    def written(cell: Cell) -> str:
        text = cell_text(cell)
        if isinstance(cell, float):
            text = text.replace(".", point)
        elif text not in own:  # What the table holds already is no new risk, and must be spelled alike.
            text = str(defused(text))
        plain = not (separator in text or quote in text or "\n" in text) and (text or separator != " ")
        return text if plain else quote + text.replace(quote, 2 * quote) + quote

    for row in changes.keys() | additions.keys():
        cells, spaces = _split(rows[row], source)
        for column, cell in changes.get(row, {}).items():
            cells[column] = written(cell)
        if row in additions:
            last = max(min(body.header.width, len(cells)), len(trimmed(cells))) - 1
            cells[last] = separator.join([cells[last], *map(written, additions[row])])
        rows[row] = "".join(map(str.__add__, spaces, [*cells, ""])) if spaces else separator.join(cells)
    before = source.before
    if body.table.names and additions:  # ARFF
        kinds = [
            "string" if isinstance(cell, str) else "numeric" for cell in additions[body.rows_in_table[0]]
        ]
        declared = "".join(
            f"@attribute {name!r} {kind}\n" for name, kind in zip(added_names, kinds, strict=True)
        )
        before = re.sub(r"(?im)^(?=[ \t]*@data\b)", lambda _: declared, before)
    text = before.replace("\n", source.newline) + source.newline.join(rows)
    return (for_excel(text) if source.encoding == "utf-8" else text).encode(source.encoding)


def _split(row: str, source: TextSource) -> tuple[list[str], list[str]]:
    """The cells with their quotes and padding and, where spaces separate them, the spaces around them."""
    if source.separator != " " and source.quote not in row:
        return row.split(source.separator), []
    separator, quote = re.escape(source.separator), source.quote
    quoted = f"{quote}(?:[^{quote}]|{quote}{quote})*+{quote}"
    if source.separator == " ":
        parts = re.split(rf"({quoted}[^ \t]*|[^ \t]+)", row)
        return parts[1::2], parts[::2]
    return re.findall(f"((?: *{quoted})?[^{separator}]*){separator}", row + source.separator), []
