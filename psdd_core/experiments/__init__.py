"""Experiments that learn and score many models on the same rows.

Start with `split.py`, which holds those rows. `comparison.py` compares learners, `sweeps.py` compares sampled
circuits, `curves.py` varies the number of training rows, and `slides_table.py` reruns the experiment of the
slides. `estimates.py` gives the confidence intervals that they report.
"""
