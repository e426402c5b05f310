"""A workspace resolved in this process."""

import pickle

from psdd_core.workspace.resolved import Resolved


class Direct:
    def run(self, function, *args):
        return function(*pickle.loads(pickle.dumps(args)))

    def run_long(self, label, seconds, function, *args):
        return self.run(function, *args)


def resolved(workspace):
    return Resolved(workspace, Direct())
