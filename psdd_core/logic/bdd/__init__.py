"""Binary decision diagrams (BDDs), and compiling formulas into them.

Start with `bdds`, which has the operations on BDDs and explains their three forms. Then read `compilation`,
whose `compile_formula` and `count_models` are what most callers need. It uses the rest in three stages:

    Simplify the constraints.
        propagation  finds the values that they force
    Choose a `layout`: a variable order, and the points where the formula falls into independent parts.
        ordering     finds an order from the formula's syntax
        elimination  finds layouts for large, sparse formulas, by min-fill variable elimination
    Build the BDD.
        manager      compiles single constraints with the dd library. No other module imports dd.
        conjoining   gathers constraints into small factors
        product      conjoins many factors at once, in NumPy

`expressions` goes the other way, from a BDD to an expression. `bits` iterates over a set of variables.
"""
