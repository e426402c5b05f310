"""A workspace resolved in this process."""

import pickle

from psdd_core.workspace import editing
from psdd_core.workspace.resolved import Resolved


class Direct:
    def run(self, function, *args):
        return function(*pickle.loads(pickle.dumps(args)))

    def run_long(self, label, seconds, function, *args):
        return self.run(function, *args)


def with_upload(workspace, table):
    return editing.with_upload(workspace, table, Direct())


def resolved(workspace):
    return Resolved(workspace, Direct())
