"""The walkthroughs of the BDDs page: REDUCE, APPLY, RESTRICT and FORGET, one step at a time.

Start with `story.py`, which makes the frames. `operations.py` runs each operation and records its steps, and
`drawing.py` draws the diagrams.
"""
