"""Commands run in this process, in a folder of their own."""

import json
from pathlib import Path

from psdd_core.cli import main
from psdd_core.errors import PsddError


class Terminal:
    def __init__(self, capsys):
        self.capsys = capsys

    def run(self, *words):
        status = main([*map(str, words), "--json"])
        out, err = self.capsys.readouterr()
        if status:
            assert (status, out) == (2, "")
            raise PsddError(err)
        return json.loads(out)


def saved(content, name="rows.csv"):
    (path := Path(name)).write_bytes(content.encode() if isinstance(content, str) else content)
    return path
