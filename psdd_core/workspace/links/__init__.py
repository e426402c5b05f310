"""A workspace as the fields of a link. Start with `link.py`, which writes and reads today's format.

`migration.py` turns links of earlier formats into today's, with the help of `renumbering.py`. Those two files
serve only links that users have stored. `attachment.py` adds the fields that carry a table, and
`files/link.py` packs all the fields into an address.
"""
