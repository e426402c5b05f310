"""What every reader and writer needs: bytes in, text out, and files written whole."""

import io
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from charset_normalizer import from_bytes

from psdd_core import limits
from psdd_core.errors import PsddError

if TYPE_CHECKING:
    from zipfile import ZipFile

Location = str | os.PathLike[str]
_L = TypeVar("_L", bound=Location)


def read_bytes(path: Location) -> bytes:
    with _reported(f"Cannot read {path}"), Path(path).open("rb") as file:
        limits.check(os.fstat(file.fileno()).st_size, limits.FILE_BYTES, str(path), "bytes")
        data = file.read(limits.FILE_BYTES + 1)  # A pipe does not tell its size.
    limits.check(len(data), limits.FILE_BYTES, str(path), "bytes")
    return data


def decode(data: bytes, name: str = "The file") -> str:
    r"""UTF-8, or what Windows programs save, with \n for every line end.

    >>> decode("Größe\r\n".encode("cp1252")), decode("雨".encode("utf-16"))
    ('Größe\n', '雨')
    """
    # Logic looks like noise to the library's statistics, so it gets no sample and takes the first that fits.
    match = from_bytes(
        data, 1, 1, threshold=100, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise PsddError(f"{name} is not text. Save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_whole(files: Mapping[_L, bytes | str]) -> None:
    """Write each file under another name first, so that a failure leaves the old ones as they were."""
    drafts: dict[Path, Path] = {}
    try:
        for location, content in files.items():
            with _reported(f"Cannot write {location}"):
                path = Path(location).resolve()
                if path.exists() and not path.is_file():
                    raise PsddError(f"Cannot write {location}: it is not an ordinary file.")
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = path.with_name(f".{secrets.token_hex(8)}.part")
                drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)
        for path, draft in drafts.items():
            with _reported(f"Cannot write {path}"):
                draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def check_writable(path: Location) -> None:
    """Fail now rather than after long work."""
    folder = next(parent for parent in Path(path).resolve().parents if os.path.lexists(parent))
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise PsddError(f"Cannot write {path}: {folder} is not a folder that can be written to.")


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
