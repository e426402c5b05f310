"""The ways to get a vtree, other than drawing one from a seed, which `sampling/seeded` does.

Start with `typed`. The `Vtree` class itself is in `circuit/vtree.py`.

    typed     reads and writes vtrees and prime orderings as users type them
    layouts   converts between vtrees and the layouts in which formulas are compiled
    learned   learns a vtree from data, as Strudel and LearnPSDD do
    orders    orders the leaves of a right-linear vtree by data, for guided sampling
    spanning  maximum spanning trees, which `learned` and `orders` build on
"""
