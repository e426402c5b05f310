"""A workspace resolved in this process."""

from psdd_core.workspace.resolved import Resolved


class Direct:
    def run(self, function, *args):
        return function(*args)

    def run_long(self, label, seconds, function, *args):
        return function(*args)


def resolved(workspace):
    return Resolved(workspace, Direct())
