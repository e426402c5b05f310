"""What every reader and writer needs: bytes in, text out, and files written whole."""

import io
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from psdd_core import limits
from psdd_core.errors import PsddError

if TYPE_CHECKING:
    from zipfile import ZipFile

Location = str | os.PathLike[str]
_L = TypeVar("_L", bound=Location)
_inputs: ContextVar[list[os.stat_result] | None] = ContextVar("inputs", default=None)


def read_bytes(path: Location) -> bytes:
    with _reported(f"Cannot read {path}"), Path(path).open("rb") as file:
        status = os.fstat(file.fileno())
        if (inputs := _inputs.get()) is not None:
            inputs.append(status)
        limits.check(status.st_size, limits.FILE_BYTES, str(path), "bytes")
        data = file.read(limits.FILE_BYTES + 1)  # A pipe does not tell its size.
    limits.check(len(data), limits.FILE_BYTES, str(path), "bytes")
    return data


def decode(data: bytes, name: str = "The file") -> str:
    r"""UTF-8, or what Windows programs save, with \n for every line end.

    >>> decode("Größe\r\n".encode("cp1252")), decode("雨".encode("utf-16"))
    ('Größe\n', '雨')
    """
    from charset_normalizer import from_bytes  # a third of the time of --help

    # Logic looks like noise to the library's statistics, so it gets no sample and takes the first that fits.
    match = from_bytes(
        data, 1, 1, threshold=100, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise PsddError(f"{name} is not text. Save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def keeping_inputs() -> Iterator[None]:
    """Within this block, no file that has been read is replaced."""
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
    """Write each file under another name first, so that a failure leaves the old ones as they were."""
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
                drafts[path] = path.with_name(f".{secrets.token_hex(8)}.part")
                with drafts[path].open("xb") as draft:
                    if path.exists():  # before the contents, which the mode may keep private
                        shutil.copymode(path, drafts[path])
                    draft.write(data)
        for path, written in drafts.items():
            with _reported(f"Cannot write {path}"):
                written.replace(path)
    finally:
        for written in drafts.values():
            written.unlink(missing_ok=True)


def check_writable(location: Location) -> None:
    """Fail now rather than after long work."""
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
    """The archive, if it unpacks to a bearable size."""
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
    try:
        yield
    except OSError as error:
        raise PsddError(f"{action}: {error.strerror}.") from None
