"""What the models of the baseline learners have in common."""

from psdd_core.circuit.model import Model
from psdd_core.logic.names import counted


class Baseline:
    """A model that is not a PSDD, and whose size is its number of parameters."""

    def __repr__(self: Model) -> str:
        size, variables = counted(self.size, "parameter"), counted(len(self.variables), "variable")
        return f"<{type(self).__name__}: {size} over {variables}>"
