"""The learners. Each is a function `learn(task)` that returns a model.

Start with `task.py`, which defines what a learner may see, and `methods.py`, which lists the learners by
name. `sampled.py` is the method of the slides, and `guided/` and `ensemble/` build on it. `learnpsdd.py` and
`strudel.py` share `growth/`. `chow_liu.py`, `cnet.py` and `learnspn.py` are the baselines, which ignore the
formula.
"""
