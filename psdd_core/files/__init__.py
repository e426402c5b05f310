"""The file formats of formulas, vtrees and models. Tables are in `psdd_core.tables`.

Start with `models`, which opens and saves a model, and `formula`, which opens a formula. They choose among
the formats: `psdd` (with `columns`) and `vtree`, which share `records`; `bif`; `dimacs`; and `sdd`. `formats`
recognises a wrong kind of file for an error message.

`text` decodes bytes and writes files safely, and `export` writes CSV for spreadsheets. `link` packs values
into a web address, and `spool` keeps large values in temporary files.
"""
