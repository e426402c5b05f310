"""The user's own table, with gaps filled or columns added, and nothing else changed."""

from __future__ import annotations

import io
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from psdd_core.files.export import csv_text, defused
from psdd_core.files.text import Location, destination, write_whole
from psdd_core.logic.spellings import number_text
from psdd_core.rows import Indices
from psdd_core.tables.body import Body, unused
from psdd_core.tables.cells import trimmed, typed_cell
from psdd_core.tables.table import Cell, SheetSource, TextSource
from psdd_core.tables.workbook import edited_workbook, new_workbook

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class EditedTable:
    body: Body
    filled: Mapping[int, tuple[Indices, Sequence[Cell]]] = field(default_factory=dict)
    """For a column of the body, some rows and their new cells."""
    added: Mapping[str, Sequence[Cell]] = field(default_factory=dict)

    @property
    def filled_cells(self) -> int:
        return sum(len(rows) for rows, _ in self.filled.values())

    @property
    def suffix(self) -> str:
        """Of `content`."""
        own = Path(self.body.table.name).suffix
        if isinstance(self.body.table.source, TextSource):
            return own or ".csv"
        return (own or ".xlsx") if isinstance(self.body.table.source, SheetSource) else ".csv"

    @cached_property
    def content(self) -> bytes:
        """The file in the format that it came in. A frame or an array becomes CSV."""
        source = self.body.table.source
        if isinstance(source, TextSource):
            return self._text(source)
        if isinstance(source, SheetSource):
            changes, additions = self._by_row()
            for row, cells in additions.items():
                changes[row] |= dict(enumerate(cells, self.body.header.width))
            return edited_workbook(source, changes)
        return self._csv()

    def save(self, location: Location, stem: str = "table") -> Path:
        """In the format that the file's name asks for. In a folder, it is named `stem`."""
        path = destination(location, stem + self.suffix)
        write_whole({path: self._content_as(path.suffix.lower())})
        return path

    def _content_as(self, suffix: str) -> bytes:
        from_sheet = isinstance(self.body.table.source, SheetSource)
        if suffix == ".xlsx" and not from_sheet:
            frame = self._spelled().apply(self._typed)
            return new_workbook([list(frame.columns), *frame.to_numpy(object).tolist()])
        if suffix == ".npy" and self.body.table.source is None and self.frame().to_numpy().dtype != object:
            np.save(buffer := io.BytesIO(), self.frame().to_numpy())
            return buffer.getvalue()
        return self._csv() if from_sheet and suffix in (".csv", ".txt") else self.content

    def frame(self) -> pd.DataFrame:
        """The rows of data. A frame keeps its index and types; a file's columns of numbers become numbers."""
        import pandas as pd

        if not isinstance(source := self.body.table.source, pd.DataFrame):
            return self._spelled().apply(self._typed)
        frame = source.take(self.body.rows_in_table)
        for place, (rows, cells) in self.filled.items():
            column = frame.iloc[:, (at := int(self.body.columns_in_table[place]))]
            values = column.to_numpy(object, copy=True)
            known = {str(value): value for value in column.dropna().unique()} | {"True": True, "False": False}
            numeric = column.dtype.kind in "biuf" or not any(
                isinstance(value, str) for value in known.values()
            )
            values[rows] = [
                known.get(str(cell), typed_cell(cell, False) if numeric else cell) for cell in cells
            ]
            new = pd.Series(values, frame.index, object)
            try:
                kept = new.astype(column.dtype)
                frame.isetitem(at, (kept if kept.isna().equals(new.isna()) else new).array)
            except (TypeError, ValueError):
                frame.isetitem(at, new.infer_objects().array)
        return frame.assign(**dict(zip(self._added_names, self.added.values(), strict=True)))

    @property
    def _added_names(self) -> list[str]:
        return [unused(name, self.body.names) for name in self.added]

    def _spelled(self) -> pd.DataFrame:
        frame = self.body.frame()
        for place, (rows, cells) in self.filled.items():
            frame.iloc[rows, place] = np.array(cells, object)
        return frame.assign(**dict(zip(self._added_names, self.added.values(), strict=True)))

    def _typed(self, column: pd.Series) -> pd.Series:
        return column.map({cell: typed_cell(cell, self.body.decimal_comma) for cell in column.unique()})

    def _csv(self) -> bytes:
        written = cache(lambda cell: csv_text([], [[_cell_text(cell), ""]])[1:-2])
        texts = np.array([*map(written, self.body.table.texts)], object)
        columns = [texts[codes] for codes in self.body.cells.T]
        for place, (rows, cells) in self.filled.items():
            columns[place][rows] = [*map(written, cells)]
        columns += [np.array([*map(written, cells)], object) for cells in self.added.values()]
        lines = "".join(
            f"{','.join(row)}\n" for row in zip(*(column.tolist() for column in columns), strict=True)
        )
        return encoded(csv_text([*self.body.names, *self._added_names], []) + lines)

    def _by_row(self) -> tuple[defaultdict[int, dict[int, Cell]], dict[int, Sequence[Cell]]]:
        """For the table's rows: their new cells by column, and those to add at the end."""
        body, changes = self.body, defaultdict[int, dict[int, Cell]](dict)
        for place, (rows, cells) in self.filled.items():
            column = int(body.columns_in_table[place])
            for row, cell in zip(body.rows_in_table[rows].tolist(), cells, strict=True):
                changes[row][column] = cell
        additions: dict[int, Sequence[Cell]] = {}
        if self.added:
            start = body.header.first if body.header.row is None else body.header.row
            for row in np.setdiff1d(np.arange(start, len(body.table.cells)), body.rows_in_table).tolist():
                if row == body.header.row or body.table.row(row) == body.table.row(start):
                    additions[row] = self._added_names
                elif len(body.table.row(row)) >= max(body.header.width, 2):
                    additions[row] = [""] * len(self.added)
            additions |= zip(body.rows_in_table.tolist(), zip(*self.added.values(), strict=True), strict=True)
        return changes, additions

    def _text(self, source: TextSource) -> bytes:
        table, width = self.body.table, self.body.header.width
        lines, starts = source.text.split("\n"), table.lines_of_rows().tolist()
        if starts[-1] > len(table.cells):
            records = ["\n".join(lines[start:end]) for start, end in pairwise(starts)]
            lines = records + lines[starts[-1] :]
        own = set(table.texts)

        @cache
        def written(cell: Cell) -> str:
            text = _cell_text(cell)
            if isinstance(cell, float) and self.body.decimal_comma:
                text = text.replace(".", ",")
            # What the table holds already is no new risk, and must be spelled alike.
            text = text if text in own else str(defused(text))
            if re.search(f"[\n{re.escape(source.separator + source.quote)}]", text) or (
                not text and source.separator == " "
            ):
                return source.quote + text.replace(source.quote, 2 * source.quote) + source.quote
            return text

        changes, additions = self._by_row()
        for row in changes.keys() | additions.keys():
            cells, gaps = _split(lines[row], source)
            for column, cell in changes.get(row, {}).items():
                cells[column] = written(cell)
            end = max(min(width, len(cells)), len(trimmed(cells))) - 1
            cells[end] += "".join(source.separator + written(cell) for cell in additions.get(row, ()))
            lines[row] = (
                source.separator.join(cells)
                if gaps is None
                else "".join(map(str.__add__, gaps, [*cells, ""]))
            )
        before = source.before
        if table.names and self.added:  # ARFF
            kinds = ["numeric" if isinstance(cells[0], float) else "string" for cells in self.added.values()]
            declared = "".join(
                f"@attribute {n!r} {kind}\n" for n, kind in zip(self._added_names, kinds, strict=True)
            )
            before = re.sub(r"(?im)^(?=[ \t]*@data\b)", lambda _: declared, before)
        return encoded(before.replace("\n", source.newline) + source.newline.join(lines), source.encoding)


def encoded(text: str, encoding: str = "utf-8") -> bytes:
    """Excel takes UTF-8 for what it is only after a byte-order mark."""
    return text.encode("utf-8-sig" if encoding == "utf-8" and not text.isascii() else encoding)


def _split(line: str, source: TextSource) -> tuple[list[str], list[str] | None]:
    """The cells with their quotes and padding and, where spaces separate them, the spaces around them."""
    separator, quote = re.escape(source.separator), source.quote
    quoted = f"{quote}(?:[^{quote}]|{quote}{quote})*+{quote}"
    if source.separator == " ":
        parts = re.split(rf"({quoted}[^ \t]*|[^ \t]+)", line)
        return parts[1::2], parts[::2]
    if quote not in line:
        return line.split(source.separator), None
    return re.findall(f"((?: *{quoted})?[^{separator}]*){separator}", line + source.separator), None


def _cell_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else number_text(cell)
    return str(cell)
