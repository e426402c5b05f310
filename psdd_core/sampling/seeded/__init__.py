"""The vtree planner that seeds depend on. DO NOT CHANGE WHAT IT DRAWS OR WHAT IT ACCEPTS.

A link stores a seed, not a circuit. So for a stored link to keep its circuit, the seed must draw the same
vtrees, and the same one of them must be the first to fit. Every limit here, and the order of every call to
the random generator, is thus part of the link format. To plan differently, add a setting that old links
leave off, as `whole_columns` does.

Start with `planner.first_fitting`. `candidates` draws the vtrees that it tries.

The planner shares four things with the compiler, which must therefore keep their results too:
`ordering.components`, `elimination.min_fill`, `elimination.elimination_layout`, and which formulas
`Bdds.compile` refuses. tests/stability pins all of this.
"""
