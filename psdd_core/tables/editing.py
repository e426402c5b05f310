"""The user's own table, with gaps filled or columns added, and nothing else changed."""

from __future__ import annotations

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from psdd_core.files.export import csv_cell, csv_text, for_excel, rows_csv
from psdd_core.files.text import Location, destination, write_whole
from psdd_core.rows import Indices
from psdd_core.tables.body import Body, unused
from psdd_core.tables.cells import cell_text, sheet_cell, typed_cell
from psdd_core.tables.splicing import edited_text
from psdd_core.tables.table import BITS, Cell, SheetSource, TextSource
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
            return edited_text(self.body, source, *self._by_row(), self._added_names)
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
            frame = self._spelled().apply(self._typed, typed=sheet_cell)
            return new_workbook([list(frame.columns), *frame.to_numpy(object).tolist()])
        if suffix == ".npy" and self.body.table.source is None and self.frame().to_numpy().dtype != object:
            np.save(buffer := io.BytesIO(), self.frame().to_numpy())
            return buffer.getvalue()
        if isinstance(self.body.table.source, TextSource) or (from_sheet and suffix[:4] in ("", ".xls")):
            return self.content
        return self._csv() if suffix != ".tsv" else _with_tabs(self._csv())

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
            values[rows] = [known.get(str(cell), typed_cell(cell) if numeric else cell) for cell in cells]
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

    def _typed(self, column: pd.Series, typed: Callable[[Cell, bool], Cell] = typed_cell) -> pd.Series:
        return column.map({cell: typed(cell, self.body.decimal_comma) for cell in column.unique()})

    def _csv(self) -> bytes:
        if tuple(self.body.table.texts[:4]) == BITS and not (self.filled or self.added):
            return rows_csv(self.body.names, self.body.bits).encode()
        written = cache(lambda cell: csv_cell(cell_text(cell)))
        texts = np.array([*map(written, self.body.table.texts)], object)
        columns = [texts[codes] for codes in self.body.cells.T]
        for place, (rows, cells) in self.filled.items():
            columns[place][rows] = [*map(written, cells)]
        columns += [np.array([*map(written, cells)], object) for cells in self.added.values()]
        lines = "".join(
            f"{','.join(row)}\n" for row in zip(*(column.tolist() for column in columns), strict=True)
        )
        return for_excel(csv_text([*self.body.names, *self._added_names], []) + lines).encode()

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
                if body.header.row is not None and body.table.row(row) == body.table.row(start):
                    additions[row] = self._added_names
                elif len(body.table.row(row)) >= max(body.header.width, 2):
                    additions[row] = [""] * len(self.added)
            additions |= zip(body.rows_in_table.tolist(), zip(*self.added.values(), strict=True), strict=True)
        return changes, additions


def _with_tabs(content: bytes) -> bytes:
    rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    csv.writer(out := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(rows)
    return for_excel(out.getvalue()).encode()
