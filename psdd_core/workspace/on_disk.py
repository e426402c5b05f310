"""The tables and models that visitors bring. Large ones are kept on disk, within one limit for the server."""

import gc
import pickle
import threading
from hashlib import sha256
from weakref import WeakSet

from psdd_core.circuit.mixture import Psdd
from psdd_core.errors import PsddError
from psdd_core.files.spool import SMALL_BYTES, Spool
from psdd_core.tables.raw_table import RawTable

MAX_DISK_BYTES = 2 * 10**9
"""The disk space that all visitors' tables and models may take together."""

_all_values: WeakSet[Spool] = WeakSet()
_admission = threading.Lock()


class OnDisk(Spool):
    """A visitor's value in a temporary file. It is refused if it would take the server past its limit."""

    def __init__(self, value: object) -> None:
        pickled = pickle.dumps(value, protocol=5)
        with _admission:
            if len(pickled) > SMALL_BYTES:
                _check_room(len(pickled))
            super().__init__(pickled)
            _all_values.add(self)
        self.content_key = sha256(pickled).hexdigest()
        """A hash of the value. The pool compares calls by it, so it need not read the file."""


class Upload(OnDisk):
    """An uploaded table."""

    def __init__(self, table: RawTable) -> None:
        super().__init__(table)
        self.name, self.digest = table.name, table.digest
        self.heading = table.names or (table.row(0) if len(table.cells) else ())
        """The column names, or else the first row. It tells whether another table has the same columns."""


class StoredModel(OnDisk):
    """A model that no settings can make again: it was opened from files, or learned under a time limit."""

    def __init__(self, label: str, model: Psdd, private: bool = True) -> None:
        super().__init__(model)
        self.label = label
        self.private = private
        """Whether the model's variable names came from an upload, and so must stay out of links."""

    @property
    def model(self) -> Psdd:
        model: Psdd = self.load()
        return model


def _check_room(size: int) -> None:
    def fits() -> bool:
        return size + sum(value.disk_bytes for value in _all_values) <= MAX_DISK_BYTES

    if not fits():
        gc.collect()  # The files of visitors who have left may only be waiting for the garbage collector.
    if not fits():
        raise PsddError(
            f"The server keeps at most {MAX_DISK_BYTES / 1e9:g} GB of uploads, and has no room for this one. "
            "Remove an upload that you no longer need, or try again later."
        )
