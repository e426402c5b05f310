"""Propositional formulas: reading, compiling, evaluating and printing them.

Start with `expression`, which is the syntax tree, and `formula`, which adds the variables that it ranges
over. `names` has the rules for the variables' names. The subpackages are:

    syntax    parses a formula's text
    columns   encodes variables with several values as binary ones
    bdd       compiles a formula to a binary decision diagram
    printing  writes a formula or a BDD for people to read

`truth` says whether rows of data obey a formula, with the help of `three_valued`. `rules` does the same for
rows that hold values which a model has never seen.
"""
