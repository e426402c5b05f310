"""Builds what the browser's player plays: drawings that are laid out once, and a frame for each step.

Start with `walkthrough.py`, which defines that format. The packages `sampler`, `query`, `grow` and `bdd` each
animate one kind of algorithm. `viewer.py` shows a finished circuit, and `offline.py` and `stills.py` turn any
walkthrough into a page or into figures. `counting.py`, `properties.py`, `networks.py` and
`weight_meanings.py` make the small walkthroughs of the lessons.
"""
