"""Samples a PSDD for a formula, top-down, as in Geh, Mauá and Antonucci (KDMiLe 2020), "the slides".

Read `algorithm` first: it is the slides' pseudocode. Then read `sampler`, whose `sample` is the entry point.
A run has three stages:

1. `plan` picks a vtree under which the formula fits. It tries those that the seed draws (`seeded/`), and
   measures each by its `skeleton`, the smallest circuit on that vtree.
2. `algorithm` decomposes the formula into a `draft` of the circuit. It grows a `tree` of primes at each node,
   and gets its random `choices` from chance or from data. `budget` bounds the circuit's size.
3. `overrides` applies the choices that the user made by hand.

The result is a `Run` (`run`). To show how a node was made, `replay` runs the algorithm again and lists its
`steps`. `settings` declares the options, with the help of `setting`. `columns` lets the algorithm treat a
variable with several values as one, and `shortcuts` only saves time.

Throughout, `x` is the index of a variable, `v` is a node of the vtree, and `f` is a formula: a BDD's number.
"""
