"""Everything that an app user has chosen, and the circuit that those choices give.

Start with `workspace.py`, whose immutable `Workspace` holds the choices, and then read `resolved.py`, whose
`Resolved` turns a workspace into a circuit.

- `tables.py` is the first half of `Resolved`: the formula, the rows and their split.
- `learning.py` has the learners that `Resolved` runs, and `remote.py` says how it sends them to workers.
- `uploads.py` and `on_disk.py` hold the files that a user has uploaded.
- `editing.py` and `reading.py` have changes to a workspace that take more than setting one field.
- `links/` writes a workspace into a link and reads it back. `jobs/` has the work that pages ask of workers.
"""
