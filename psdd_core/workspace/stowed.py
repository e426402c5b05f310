"""Tables and models that a visitor keeps. They wait in temporary files, and so take no memory meanwhile."""

import pickle
from hashlib import sha256

from psdd_core.circuit.mixture import Psdd
from psdd_core.files.spool import Spool
from psdd_core.tables.table import RawTable


class Stowed(Spool):
    def __init__(self, value: object) -> None:
        super().__init__(pickled := pickle.dumps(value, protocol=5))
        self.content_key = sha256(pickled).hexdigest()
        """Stands for the value where calls are compared."""


class Upload(Stowed):
    def __init__(self, table: RawTable) -> None:
        super().__init__(table)
        self.name, self.digest = table.name, table.digest
        self.heading = table.names or (table.row(0) if len(table.cells) else ())
        """Equal for tables that begin with the same names."""


class HeldModel(Stowed):
    """A model that the workspace cannot make again: learned against the clock, or opened from files."""

    def __init__(self, label: str, model: Psdd, private: bool = True) -> None:
        super().__init__(model)
        self.label = label
        self.private = private
        """Whether its names came from an upload."""

    @property
    def model(self) -> Psdd:
        model: Psdd = self.load()
        return model
