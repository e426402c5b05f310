"""The walkthrough of the Grow page: LearnPSDD and Strudel, one operation at a time.

Start with `watch` in `story.py`. `start.py` makes the frames before the first circuit, `choices.py` makes the
frames and cards before each operation, and `views.py` draws the circuit and its likelihood curve.
"""
