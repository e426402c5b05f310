"""Reading bytes and decoding them, and writing files so that a failure damages none."""

import io
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from psdd_core import limits
from psdd_core.errors import PsddError

if TYPE_CHECKING:
    from zipfile import ZipFile

Location = str | os.PathLike[str]
_L = TypeVar("_L", bound=Location)
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030"),
)
"""Unicode, and the code pages in which Excel saves CSV. Rarer candidates would mislead on short files."""
_inputs: ContextVar[list[os.stat_result] | None] = ContextVar("inputs", default=None)


def read_bytes(path: Location) -> bytes:
    """The file's contents. Raises PsddError if it cannot be read or is too large."""
    with _reported(f"Cannot read {path}"), Path(path).open("rb") as file:
        status = os.fstat(file.fileno())
        if (inputs := _inputs.get()) is not None:
            inputs.append(status)
        limits.check(status.st_size, limits.FILE_BYTES, str(path), "bytes")
        data = file.read(limits.FILE_BYTES + 1)  # A pipe's size is not known beforehand.
    limits.check(len(data), limits.FILE_BYTES, str(path), "bytes")
    return data


def decode(data: bytes, name: str = "The file") -> str:
    r"""The file's text, with \n for every line end.

    >>> decode("Größe\r\n".encode()), decode("雨".encode("utf-16"))
    ('Größe\n', '雨')
    """
    return with_plain_line_ends(text_and_encoding(data, name)[0])


def text_and_encoding(data: bytes, name: str) -> tuple[str, str]:
    """The file's text without its byte-order mark, and the name of the codec that decoded it."""
    import chardet  # imported late, because it would slow down --help

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    with suppress(UnicodeDecodeError):
        if (encoding := found["encoding"]) and "\0" not in (text := data.decode(encoding)):
            return text.lstrip("\ufeff"), encoding
    raise PsddError(f"{name} is not text. Save it as plain text in UTF-8.")


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextmanager
def keeping_inputs() -> Iterator[None]:
    """Within this block, writing refuses to replace any file that was read."""
    token = _inputs.set([])
    try:
        yield
    finally:
        _inputs.reset(token)


def destination(location: Location, name: str) -> Path:
    """Where to write: the file `name` if `location` is written as a folder, and otherwise `location` itself.

    >>> destination("results/", "rows.csv").as_posix(), destination("results", "rows.csv").as_posix()
    ('results/rows.csv', 'results')
    """
    is_folder = os.path.basename(location) in ("", ".", "..")  # noqa: PTH119  # a Path drops the last slash
    return Path(location) / name if is_folder else Path(location)


def write_whole(files: Mapping[_L, bytes | str]) -> None:
    """Write files that belong together, so that a failure leaves either the old ones or the new ones.

    Each is first written under a temporary name. The first file must be usable without the others.
    """
    drafts: dict[Path, Path] = {}
    try:
        for location, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            with _reported(f"Cannot write {location}"):
                path = Path(location).resolve()
                if _was_read(path) and path.is_file() and path.read_bytes() == data:
                    continue
                check_writable(location)
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = _temporary_name(path)
                with drafts[path].open("xb") as draft:
                    if path.exists():  # The mode is set first, as it may keep the contents private.
                        shutil.copymode(path, drafts[path])
                    draft.write(data)
        if drafts:
            with _reported(f"Cannot write {next(iter(drafts))}"):
                _put_in_place(drafts)
    finally:
        for written in drafts.values():
            written.unlink(missing_ok=True)


def _put_in_place(drafts: Mapping[Path, Path]) -> None:
    """Rename each draft to its path, so that no new file ever stands beside an old one.

    Two renames cannot be made atomic, so the old companions of the first file are moved aside before it is
    replaced. If the process is killed, the first file may stand alone, as a .psdd can without its .vtree.
    """
    first, *companions = drafts
    moved_aside = {path: _temporary_name(path) for path in companions if path.exists()}
    try:
        for path, aside in moved_aside.items():
            path.replace(aside)
        for path, draft in drafts.items():
            draft.replace(path)
    except BaseException:  # Undo the save if the first file is still the old one, and otherwise complete it.
        for path, other in (moved_aside if drafts[first].exists() else drafts).items():
            if other.exists():
                other.replace(path)
        raise
    finally:
        if not drafts[first].exists():
            for aside in moved_aside.values():
                aside.unlink(missing_ok=True)


def _temporary_name(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.part")


def check_writable(location: Location) -> None:
    """Raise PsddError if the file cannot be written. Call it before long work, so as to fail early."""
    with _reported(f"Cannot write {location}"):
        path = Path(location).resolve()
        folder = next((parent for parent in path.parents if os.path.lexists(parent)), path)
        if path.exists() and not path.is_file():
            reason = "it is not an ordinary file"
        elif _was_read(path):
            reason = "this command reads it, and what it holds would be lost. Choose another name"
        elif path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            reason = "it is read-only"
        elif not (folder.is_dir() and os.access(folder, os.W_OK)):
            reason = f"{folder} is not a folder that can be written to"
        else:
            return
    raise PsddError(f"Cannot write {location}: {reason}.")


def _was_read(path: Path) -> bool:
    return path.exists() and any(os.path.samestat(path.stat(), each) for each in _inputs.get() or ())


def open_zip(data: bytes, name: str) -> "ZipFile":
    """The zip archive in `data`. It is refused if it would unpack to more than the limit."""
    from zipfile import BadZipFile, ZipFile

    try:
        archive = ZipFile(io.BytesIO(data))
    except (BadZipFile, NotImplementedError, ValueError):
        raise PsddError(f"{name} is damaged, or is no zip archive.") from None
    limits.check(
        sum(entry.file_size for entry in archive.infolist()), limits.UNPACKED_BYTES, name, "bytes unpacked"
    )
    return archive


@contextmanager
def _reported(action: str) -> Iterator[None]:
    """Turn an OSError into a PsddError whose message starts with `action`."""
    try:
        yield
    except OSError as error:
        raise PsddError(f"{action}: {error.strerror}.") from None
