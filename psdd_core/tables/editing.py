"""The user's own table, with gaps filled or columns added, and nothing else changed."""

from __future__ import annotations

import csv
import io
import math
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from psdd_core.files.export import csv_cell, csv_text, for_excel, rows_csv
from psdd_core.files.text import Location, destination, write_whole
from psdd_core.logic.names import counted, match_names
from psdd_core.rows import Indices
from psdd_core.tables.arff import edited_arff
from psdd_core.tables.body import Body, unused
from psdd_core.tables.cells import cell_text, sheet_cell, typed_cell
from psdd_core.tables.raw_table import BITS, ArffSource, Cell, SheetSource, TextSource
from psdd_core.tables.splicing import edited_text, has_decimal_comma
from psdd_core.tables.workbook_editing import edited_workbook, new_workbook

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class EditedTable:
    """A table with filled gaps or added columns, which can be saved or turned into a data frame."""

    body: Body
    filled: Mapping[int, tuple[Indices, Sequence[Cell]]] = field(default_factory=dict)
    """For each column of the body that had gaps, the rows that were filled and their new cells."""
    added: Mapping[str, Sequence[Cell]] = field(default_factory=dict)
    """The columns to add at the right, by name."""

    def __repr__(self) -> str:
        rows, columns = len(self.body.cells), len(self.body.names) + len(self.added)
        return f"<Table: {counted(rows, 'row')}, {counted(columns, 'column')}. Use frame() or save(path).>"

    @property
    def filled_cells(self) -> int:
        return sum(len(rows) for rows, _ in self.filled.values())

    @property
    def suffix(self) -> str:
        """The file name's ending that suits `content`, such as .csv."""
        own = Path(self.body.table.name).suffix
        usual = {TextSource: ".csv", ArffSource: ".arff", SheetSource: ".xlsx"}
        return (own or usual[kind]) if (kind := type(self.body.table.source)) in usual else ".csv"

    @cached_property
    def content(self) -> bytes:
        """The file in the format that it came in. A frame or an array becomes CSV."""
        source = self.body.table.source
        if isinstance(source, TextSource):
            return _encoded(edited_text(self.body, source, *self._by_row()), source.encoding)
        if isinstance(source, ArffSource):  # Weka cannot read a byte-order mark.
            text = edited_arff(self.body.table, source, *self._by_row(), self._added_names)
            return _encoded(text, source.encoding).removeprefix(BOM_UTF8)
        if isinstance(source, SheetSource):
            changes, additions = self._by_row()
            for row, cells in additions.items():
                changes[row] |= dict(enumerate(cells, self.body.header.width))
            return edited_workbook(self.body, source, changes)
        return self._csv()

    def save(self, location: Location, stem: str = "table") -> Path:
        """Write the table in the format that the file's name asks for, and return the path.

        If `location` is a folder, the file is named `stem` and has the format that the table came in.
        """
        path = destination(location, stem + self.suffix)
        write_whole({path: self._content_as(path.suffix.lower())})
        return path

    def _content_as(self, suffix: str) -> bytes:
        from_sheet = isinstance(self.body.table.source, SheetSource)
        if suffix == ".xlsx" and not from_sheet:
            frame = self._typed(sheet_cell)
            return new_workbook([list(frame.columns), *frame.to_numpy(object).tolist()])
        if suffix == ".npy" and self.body.table.source is None and self.frame().to_numpy().dtype != object:
            np.save(buffer := io.BytesIO(), self.frame().to_numpy())
            return buffer.getvalue()
        if isinstance(self.body.table.source, TextSource) or (from_sheet and suffix[:4] in ("", ".xls")):
            return self.content
        if isinstance(self.body.table.source, ArffSource) and suffix not in (".csv", ".tsv"):
            return self.content
        return self._csv() if suffix != ".tsv" else _with_tabs(self._csv())

    def frame(self) -> pd.DataFrame:
        """The rows of data. A data frame keeps its index and types, and a file's numbers become numbers."""
        import pandas as pd

        if not isinstance(source := self.body.table.source, pd.DataFrame):
            return self._typed(typed_cell)
        frame = source.take(self.body.rows_in_table)
        for index, (rows, cells) in self.filled.items():
            column = frame.iloc[:, (at := int(self.body.columns_in_table[index]))]
            values = column.to_numpy(object, copy=True)
            known = {str(value): value for value in column.dropna().unique()} | {"True": True, "False": False}
            numeric = column.dtype.kind in "biuf" or not any(
                isinstance(value, str) for value in known.values()
            )
            values[rows] = [
                known.get(text, typed_cell(text) if numeric else text) for text in map(cell_text, cells)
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

    def _as_text(self) -> pd.DataFrame:
        frame = self.body.frame()
        for index, (rows, cells) in self.filled.items():
            frame.iloc[rows, index] = np.array(cells, object)
        return frame.assign(**dict(zip(self._added_names, self.added.values(), strict=True)))

    def _typed(self, convert: Callable[[Cell, bool], Cell]) -> pd.DataFrame:
        """The rows of data, with numbers in place of the texts that `convert` takes for numbers."""
        frame, table = self._as_text(), self.body.table
        categories = [name for name, kind in self.body.options.kinds if kind == "category"]
        keep_text = match_names(categories, self.body.names).values()
        for index, name in enumerate(frame.columns):
            cells, is_own = frame[name].unique(), index < len(self.body.names)
            comma = is_own and has_decimal_comma(self.body, index)
            typed = {cell: cell if name in keep_text else convert(cell, comma) for cell in cells}
            if is_own and table.numbers is not None and table.source is not None:
                # The source knows its cells' types: its text 3.10 stays text, and its 1.125 is not 1125.
                codes = np.unique(self.body.cells[:, index])
                for text, number in zip(table.texts[codes], table.numbers[codes].tolist(), strict=True):
                    if text.strip() not in ("", "?"):
                        typed[text] = text if math.isnan(number) else convert(text, False)
            frame[name] = frame[name].map(typed)
        return frame

    def _csv(self) -> bytes:
        if tuple(self.body.table.texts[:4]) == BITS and not (self.filled or self.added):
            return rows_csv(self.body.names, self.body.bits).encode()
        written = cache(lambda cell: csv_cell(cell_text(cell)))
        texts = np.array([*map(written, self.body.table.texts)], object)
        columns = [texts[codes] for codes in self.body.cells.T]
        for index, (rows, cells) in self.filled.items():
            columns[index][rows] = [*map(written, cells)]
        columns += [np.array([*map(written, cells)], object) for cells in self.added.values()]
        lines = "".join(
            f"{','.join(row)}\n" for row in zip(*(column.tolist() for column in columns), strict=True)
        )
        return for_excel(csv_text([*self.body.names, *self._added_names], []) + lines).encode()

    def _by_row(self) -> tuple[defaultdict[int, dict[int, Cell]], dict[int, Sequence[Cell]]]:
        """The filled cells by the table's row and column, and the cells to add to each row."""
        body, changes = self.body, defaultdict[int, dict[int, Cell]](dict)
        for index, (rows, cells) in self.filled.items():
            column = int(body.columns_in_table[index])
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


def _encoded(text: str, encoding: str) -> bytes:
    """The text in the encoding that it was read in, or in UTF-8 if that encoding lacks a new character."""
    if encoding not in ("ascii", "utf-8"):
        with suppress(UnicodeEncodeError):
            return text.encode(encoding)
    return for_excel(text).encode()


def _with_tabs(content: bytes) -> bytes:
    rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    csv.writer(out := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(rows)
    return for_excel(out.getvalue()).encode()
