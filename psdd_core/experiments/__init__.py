"""Experiments that learn and score many models on the same rows.

Start with `split.py`, which holds those rows. `comparison.py` compares learners, `sweeps.py` compares sampled
circuits, `curves.py` varies the number of training rows, and `slides_table.py` reruns the experiment of the
slides. `estimates.py` gives the confidence intervals that they report.

Other modules serve one view each: `by_row.py` scores and predicts each row, `rule_trials.py` tries suggested
rules, `ensembles.py` follows an ensemble's growth, and `frequencies.py` counts the rows that match some
evidence. `accuracy.py` and `forbidden.py` compute two of the figures by which learners are compared.
"""
