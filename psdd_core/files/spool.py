"""Pickled values that wait in temporary files, and so take no memory meanwhile."""

import pickle
import threading
import weakref
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from psdd_core.errors import PsddError

SMALL_BYTES = 2**20
"""A smaller value is not worth a file."""


class Spool:
    """The file has no name, so that nobody else can open it, and it goes with this object or the process."""

    def __init__(self, pickled: bytes) -> None:
        self.size = len(pickled)
        self._file: IO[bytes] = SpooledTemporaryFile(SMALL_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)
        try:
            if self.size > SMALL_BYTES:
                self._file.fileno()  # on disk before the writing, which spares a copy in memory
            self._file.write(pickled)
            self._file.flush()
        except OSError as error:
            raise PsddError(f"The server has no room to keep this: {error.strerror}.") from None

    def load(self) -> Any:
        """A new copy of the value."""
        with self._lock:
            self._file.seek(0)
            return pickle.load(self._file)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled, it turns into its value, which is what a worker gets."""
        with self._lock:
            self._file.seek(0)
            return pickle.loads, (self._file.read(),)
