"""Variables with several values, such as a table's columns, and the binary variables that encode them.

Start with `column`. `spellings` decides when two texts are the same value, and `worlds` converts between rows
of binary variables and values. `binding` turns a typed formula into one over binary variables: `binder` looks
up its names, and `values` encodes each comparison. `bin_contents` chooses numbers within bins.

Throughout, a value's *place* is its index in `Column.values`.
"""
