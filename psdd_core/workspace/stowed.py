"""Tables and models that a visitor keeps. They wait in temporary files, and so take no memory meanwhile."""

import pickle
import threading
import weakref
from hashlib import sha256
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from psdd_core.circuit.mixture import Psdd
from psdd_core.errors import PsddError
from psdd_core.tables.table import RawTable

_SMALL_BYTES = 2**18
"""A smaller value is not worth a file."""


class Stowed:
    """Pickled, it turns into its value, which is what a worker gets.

    The file has no name, so that nobody else can open it, and it goes with this object or the process.
    """

    def __init__(self, value: object) -> None:
        content = pickle.dumps(value)
        self.content_key = sha256(content).hexdigest()
        """Stands for the value where calls are compared."""
        self._file: IO[bytes] = SpooledTemporaryFile(_SMALL_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)
        try:
            self._file.write(content)
            self._file.flush()
        except OSError as error:
            raise PsddError(f"The server has no room to keep this: {error.strerror}.") from None

    def _content(self) -> bytes:
        with self._lock:
            self._file.seek(0)
            return self._file.read()

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._content(),)


class Upload(Stowed):
    def __init__(self, table: RawTable) -> None:
        super().__init__(table)
        self.name = table.name


class HeldModel(Stowed):
    """A model that the workspace cannot make again: learned against the clock, or opened from files."""

    def __init__(self, label: str, model: Psdd) -> None:
        super().__init__(model)
        self.label = label

    @property
    def model(self) -> Psdd:
        model: Psdd = pickle.loads(self._content())
        return model
