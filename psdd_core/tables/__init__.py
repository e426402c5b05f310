"""Users' tables: from a file to rows over binary variables, and from a model's answers back to the file.

Start with `dataset`, whose `Dataset.of` runs steps 2 to 4.

1. `reading` turns a source into a `RawTable`, with `delimited`, `workbook` or `arff`.
2. `body` finds the part that is data, with `header`, `data_rows` and `extra_rows`.
3. `kinds` decides what each column is, with `numeric`, `bins`, `ticks`, `identifiers` and `counts`. They
   read the cells through `tally`, `cells` and `notation`, and obey the user's `options` and `requests`.
4. `matching` and `new_values` match the columns and their cells with a formula's or a model's.
5. `breaches` finds the rows that break the formula.
6. `prediction`, `row_scores` and `filling` put a model's answers in an `EditedTable`, spelled by `writing`.
   `editing` saves that in the user's own format, with `splicing`, `workbook_editing` or `arff`.

`suggested_rules` looks for rules that a table never breaks.

A *gap* is a missing cell. A *carried* column, such as an id, stays in the table but is not modelled. An *open
end* is a cell such as 90+ or <5. A row stands for one *case*, or for as many as a column of counts says.
"""
