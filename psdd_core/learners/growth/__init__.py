"""What LearnPSDD and Strudel share. Both grow a circuit by splitting elements and cloning nodes.

Start with `loop.py`, the greedy loop. `draft.py` is a circuit that can be changed, `operations.py` has split
and clone, `starts.py` makes the first circuit, and `data.py` prepares the rows. `snapshot.py` lets the Grow
page draw the circuit between operations.
"""
