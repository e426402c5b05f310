"""The work that pages ask of worker processes, as functions and values that can be pickled.

Start with `run_inputs.py`, from which a worker makes the sampler's run again. `circuit_drawing.py` draws a
finished circuit, `comparing.py` compares circuits, and `two_circuits.py` shows two side by side, all for
Explore. `answering.py` serves Query.
"""
