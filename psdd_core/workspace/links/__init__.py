"""A workspace as the fields of a link. Start with `link.py`, which writes and reads today's format.

`migration.py` turns links of earlier formats into today's, with the help of `renumbering.py`. Those two files
serve only links that users have stored. `files/link.py` packs the fields into an address.
"""
