"""Tables in text: CSV and its kin, and ARFF."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.text import decode
from psdd_core.logic.spellings import TRUTH_WORDS
from psdd_core.tables.cells import MISSING_MARKS
from psdd_core.tables.table import BITS, Codes, RawTable, Texts, TextSource, looked_up, numbered_texts

_END = "\ue000"
"""Added as a last cell to each line, since pandas pads a short row without a word."""
_ARFF = re.compile(r"(?:\s|%.*\n)*+@relation\b[\s\S]*?^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(r"""^[ \t]*@attribute\s+('.*?'|".*?"|[^\s{]+)""", re.IGNORECASE | re.MULTILINE)


def table_from_text(data: bytes, name: str) -> RawTable:
    text = decode(data, name).lstrip("\ufeff")
    if re.match(r"\s*(?:[\[{]\s*[\[{\"]|<(?:!doctype|html|\?xml|table))", text, re.IGNORECASE):
        raise PsddError(f"{name} looks like JSON, HTML or XML. Save the table as CSV or xlsx.")
    before, separator, quote, names = "", "", '"', None
    if arff := _ARFF.match(text):
        before, separator = arff[0], ","
        names = tuple(found.strip("'\"") for found in _ATTRIBUTE.findall(before))
        quote = "'" if text.find("'", len(before)) >= 0 else '"'
        if text[len(before) :].lstrip().startswith("{"):
            raise PsddError(f"{name} is a sparse ARFF file. Save it with every cell written out.")
    elif stated := re.match("sep=([^\n])\n", text):
        before, separator = stated[0], stated[1]
    if not (text := text[len(before) :]) or text.isspace():
        raise PsddError(f"{name} has a header, but no rows." if names else f"{name} is empty.")
    top = _first_lines(text)
    utf_16, newline = data.startswith((b"\xff\xfe", b"\xfe\xff")), "\r\n" if b"\r" in data[: 2**20] else "\n"
    encoding = "utf-16" if utf_16 else "utf-8" if data.isascii() else "utf-8-sig"
    source = TextSource(before, text, separator or _separator(top), quote, newline, encoding)
    return replace(_of_bits(source, top, name) or _parsed(source, top, name), names=names)


def _first_lines(text: str) -> list[str]:
    lines: list[str] = []
    start = 0
    while start < len(text) and len(lines) < (200 if start < 2**17 else 5):
        end = text.find("\n", start) + 1 or len(text)
        lines.append(text[start:end])
        start = end
    return lines


def _split(lines: list[str], separator: str, quote: str = '"') -> list[list[str]]:
    stripped = (line.strip() + "\n" for line in lines) if separator == " " else lines
    try:
        return list(csv.reader(stripped, delimiter=separator, quotechar=quote, skipinitialspace=True))
    except csv.Error:  # With the wrong separator, a wide row is one overlong cell.
        return []


def _separator(top: list[str]) -> str:
    """The one that splits the most lines alike. pandas looks at the first line only, which may be a title."""
    lines = [line for line in top if line.strip()]
    shares: dict[str, tuple[float, bool]] = {}
    for separator in "\t;,| ":
        rows = _split(lines, separator)
        width, alike = max(Counter(map(len, rows[::-1])).items(), key=lambda item: item[1], default=(1, 0))
        if separator == " ":  # Spaces are also found within the cells of a single column.
            elsewhere = shares or any(sign in lines[-1] for sign in "\t;,|")
            words = rows and len(rows[0]) != width and '"' not in lines[0] and any(map(_is_word, rows[-1]))
            width = 1 if elsewhere or words else width
        if width > 1:
            # Between equals, a sign with a space after it is more likely punctuation.
            shares[separator] = alike / len(rows), f"{separator} " not in lines[-1]
    return max(shares, key=shares.__getitem__, default=",")


def _is_word(cell: str) -> bool:
    return cell.isalpha() and cell.casefold() not in (*TRUTH_WORDS, *MISSING_MARKS)


def _of_bits(source: TextSource, top: list[str], name: str) -> RawTable | None:
    """The short cut for large files: below the header every cell is 0, 1 or ?, so the text is an array."""
    shape = re.compile(f"[01?](?:{re.escape(source.separator)}[01?])*+\n?")
    start = next((number for number, line in enumerate(top) if shape.fullmatch(line)), None)
    if start is None or len(above := _split(top[:start], source.separator, source.quote)) != start:
        return None
    width = (len(top[start].rstrip()) + 1) // 2
    limits.check(width, limits.VARIABLES, name, "columns")
    body = np.frombuffer(source.text.encode(), np.uint8)[len("".join(top[:start]).encode()) :]
    rows = (len(body) + 1) // (2 * width)
    if bytes(body[2 * width * rows - 1 :]).strip(b"\n") or any(len(row) != width for row in above):
        return None
    codes = np.array(["".join(BITS).find(chr(byte)) % 4 for byte in range(256)], np.uint8)
    bits = looked_up(codes, np.ascontiguousarray(body[: 2 * width * rows : 2])).reshape(rows, width)
    ends = np.frombuffer((source.separator * (width - 1) + "\n").encode()[-width:], np.uint8)
    between = np.append(body[1 : 2 * width * rows - 1 : 2], ends[-1]).reshape(rows, width)
    if bits.max() >= len(BITS) or (between != ends).any():
        return None
    texts = np.array([*BITS, *(cell for row in above for cell in row)], object)
    head = np.arange(len(BITS), len(texts), dtype=np.min_scalar_type(len(texts))).reshape(-1, width)
    return RawTable(name, np.concatenate([head, bits]), texts, source)


def _parsed(source: TextSource, top: list[str], name: str) -> RawTable:
    import pandas as pd

    separator = source.separator
    widest = max(map(len, _split(top, separator, source.quote)), default=top[-1].count(separator) + 1)
    limits.check(widest, limits.VARIABLES + 1, name, "columns")
    if _END in source.text:
        raise PsddError(f"{name} is not text. Save it as plain text in UTF-8.")
    width, ending = widest + 2, f"{separator}{_END}\n"
    marked = separator.join(map(str, range(width))) + "\n"
    marked += (source.text.removesuffix("\n") + "\n").replace("\n", ending)
    try:
        blocks = pd.read_csv(
            io.BytesIO(marked.encode()),
            sep=r"\s+" if separator == " " else separator,
            quotechar=source.quote,
            usecols=range(width),  # which cuts off a longer row
            index_col=False,
            dtype=object,
            na_filter=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=max(2**21 // width, 1_000),
        )
        del marked
        cells, texts = numbered_texts((block.to_numpy() for block in blocks), name)
    except pd.errors.ParserError:
        raise PsddError(f"{name} has a quote that is never closed.") from None
    lengths = _lengths(cells, texts)
    if len(cells) < source.text.count("\n", 0, -1) + 1:
        texts[:] = [text.replace(ending, "\n") for text in texts]
    return RawTable(name, cells[:, : lengths.max()], texts, source, lengths)


def _lengths(cells: Codes, texts: Texts) -> Codes:
    """Find the end of each row, and blank it."""
    marks = texts == _END
    texts[marks] = ""
    ends = looked_up(marks, cells)
    return np.asarray(np.where(ends.any(axis=1), ends.argmax(axis=1), cells.shape[1]))
