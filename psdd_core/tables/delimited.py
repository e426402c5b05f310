"""Tables in text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter

import numpy as np

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.text import with_plain_line_ends
from psdd_core.logic.columns.spellings import TRUTH_WORDS
from psdd_core.tables.cells import MISSING_MARKS
from psdd_core.tables.raw_table import BITS, Codes, RawTable, Texts, TextSource, coded_texts, looked_up

_END = "\ue000"
"""A private-use character that is added to each line as a last cell. It shows where a short row ends, which
pandas would pad silently."""


def table_from_text(text: str, encoding: str, name: str) -> RawTable:
    if re.match(r"\s*(?:[\[{]\s*[\[{\"]|<(?:!doctype|html|\?xml|table))", text, re.IGNORECASE):
        raise PsddError(f"{name} looks like JSON, HTML or XML. Save the table as CSV or xlsx.")
    before, separator = "", ""
    if stated := re.match(r"sep=([^\r\n])(?:\r\n?|\n)", text):
        before, separator, text = stated[0], stated[1], text[stated.end() :]
    if not text or text.isspace():
        raise PsddError(f"{name} is empty.")
    plain = with_plain_line_ends(text)
    first_lines = _first_lines(plain)
    source = TextSource(before, text, separator or _guess_separator(first_lines), encoding)
    return _binary_table(plain, source, first_lines, name) or _general_table(plain, source, first_lines, name)


def _first_lines(text: str) -> list[str]:
    """Up to 200 lines, or only five if they are very long."""
    lines: list[str] = []
    start = 0
    while start < len(text) and len(lines) < (200 if start < 2**17 else 5):
        end = text.find("\n", start) + 1 or len(text)
        lines.append(text[start:end])
        start = end
    return lines


def _split(lines: list[str], separator: str) -> list[list[str]]:
    stripped = (line.strip() + "\n" for line in lines) if separator == " " else lines
    try:
        return list(csv.reader(stripped, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # With the wrong separator, a wide row is one overlong cell.
        return []


def _guess_separator(first_lines: list[str]) -> str:
    """The separator that gives the most lines the same number of cells.

    pandas' own guess uses only the first line, which may be a title.
    """
    lines = [line for line in first_lines if line.strip()]
    scores: dict[str, tuple[float, bool]] = {}
    for separator in "\t;,| ":
        rows = _split(lines, separator)
        width, alike = max(Counter(map(len, rows[::-1])).items(), key=lambda item: item[1], default=(1, 0))
        if separator == " ":  # A single column of names such as New York also has spaces.
            has_other_separator = scores or any(sign in lines[-1] for sign in "\t;,|")
            words = rows and len(rows[0]) != width and '"' not in lines[0] and any(map(_is_word, rows[-1]))
            width = 1 if has_other_separator or words else width
        if width > 1:
            # In a tie, a sign that is followed by a space is more likely to be punctuation.
            scores[separator] = alike / len(rows), f"{separator} " not in lines[-1]
    return max(scores, key=scores.__getitem__, default=",")


def _is_word(cell: str) -> bool:
    return cell.isalpha() and cell.casefold() not in (*TRUTH_WORDS, *MISSING_MARKS)


def _binary_table(text: str, source: TextSource, first_lines: list[str], name: str) -> RawTable | None:
    """The table, if every cell below its header is 0, 1 or ?. Otherwise None.

    Every second byte of such a file is a cell, so a large one is read as an array without being parsed.
    """
    binary_row = re.compile(f"[01?](?:{re.escape(source.separator)}[01?])*+\n?")
    start = next((number for number, line in enumerate(first_lines) if binary_row.fullmatch(line)), None)
    if start is None or len(above := _split(first_lines[:start], source.separator)) != start:
        return None
    width = (len(first_lines[start].rstrip()) + 1) // 2
    limits.check(width, limits.VARIABLES, name, "columns")
    body = np.frombuffer(text.encode(), np.uint8)[len("".join(first_lines[:start]).encode()) :]
    rows = (len(body) + 1) // (2 * width)
    if bytes(body[2 * width * rows - 1 :]).strip(b"\n") or any(len(row) != width for row in above):
        return None
    # Each byte's index in BITS. Any other byte gets 3, because `find` returns -1.
    code_of_byte = np.array(["".join(BITS).find(chr(byte)) % 4 for byte in range(256)], np.uint8)
    bits = looked_up(code_of_byte, np.ascontiguousarray(body[: 2 * width * rows : 2])).reshape(rows, width)
    separators = np.frombuffer((source.separator * (width - 1) + "\n").encode()[-width:], np.uint8)
    between = np.append(body[1 : 2 * width * rows - 1 : 2], separators[-1]).reshape(rows, width)
    if bits.max() >= len(BITS) or (between != separators).any():
        return None
    texts = np.array([*BITS, *(cell for row in above for cell in row)], object)
    head = np.arange(len(BITS), len(texts), dtype=np.min_scalar_type(len(texts))).reshape(-1, width)
    return RawTable(name, np.concatenate([head, bits]), texts, source)


def _general_table(text: str, source: TextSource, first_lines: list[str], name: str) -> RawTable:
    import pandas as pd

    separator = source.separator
    widest = max(map(len, _split(first_lines, separator)), default=first_lines[-1].count(separator) + 1)
    limits.check(widest, limits.VARIABLES + 1, name, "columns")
    if _END in text:
        raise PsddError(f"{name} is not text. Save it as plain text in UTF-8.")
    width, ending = widest + 2, f"{separator}{_END}\n"
    marked = separator.join(map(str, range(width))) + "\n"
    marked += (text.removesuffix("\n") + "\n").replace("\n", ending)
    try:
        blocks = pd.read_csv(
            io.BytesIO(marked.encode()),
            sep=r"\s+" if separator == " " else separator,
            usecols=range(width),  # cuts off a longer row
            index_col=False,
            dtype=object,
            na_filter=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=max(2**21 // width, 1_000),
        )
        del marked
        cells, texts = coded_texts((block.to_numpy() for block in blocks), name)
    except pd.errors.ParserError:
        raise PsddError(f"{name} has a quote that is never closed.") from None
    lengths = _take_row_lengths(cells, texts)
    if len(cells) < text.count("\n", 0, -1) + 1:  # Some line breaks were inside quoted cells.
        texts[:] = [cell.replace(ending, "\n") for cell in texts]
    return RawTable(name, cells[:, : lengths.max()], texts, source, lengths)


def _take_row_lengths(cells: Codes, texts: Texts) -> Codes:
    """Each row's number of cells, as its end marker shows. The markers are blanked in `texts`."""
    markers = texts == _END
    texts[markers] = ""
    ends = looked_up(markers, cells)
    return np.asarray(np.where(ends.any(axis=1), ends.argmax(axis=1), cells.shape[1]))
