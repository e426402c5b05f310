"""Pickled values kept in temporary files, so that they take no memory while they are not in use."""

import pickle
import threading
import weakref
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from psdd_core.errors import PsddError

SMALL_BYTES = 2**20
"""A value up to this size stays in memory, because it is not worth an open file."""


class Spool:
    """One pickled value in a temporary file.

    The file has no name, so no other program can open it. The system deletes it when `discard` is called,
    when this object is garbage collected, or when the process ends.

    >>> Spool(pickle.dumps([1, 2])).load()
    [1, 2]
    """

    def __init__(self, pickled: bytes) -> None:
        self.size = len(pickled)
        self._file: IO[bytes] = SpooledTemporaryFile(SMALL_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)
        try:
            if self.size > SMALL_BYTES:
                self._file.fileno()  # This moves the file to disk before writing, which spares a copy.
            self._file.write(pickled)
            self._file.flush()
        except OSError as error:
            raise PsddError(f"The server has no room on its disk for this data: {error.strerror}.") from None

    @property
    def disk_bytes(self) -> int:
        return 0 if self._file.closed or self.size <= SMALL_BYTES else self.size

    def load(self) -> Any:
        """Return a new copy of the value."""
        with self._lock:
            return pickle.load(self._rewound())

    def discard(self) -> None:
        """Delete the value now, even if something still refers to this object."""
        with self._lock:
            self._file.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickling a Spool gives its value. So a worker that is sent a Spool receives the value itself."""
        with self._lock:
            return pickle.loads, (self._rewound().read(),)

    def _rewound(self) -> IO[bytes]:
        if self._file.closed:
            raise PsddError("This upload has been removed from the server. Please upload it again.")
        self._file.seek(0)
        return self._file
