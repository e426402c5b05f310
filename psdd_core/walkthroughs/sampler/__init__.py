"""The sampler's walkthrough. Start with `story.py`, which makes a frame of each step of a run.

`window.py` chooses the nodes whose steps are told, `primes.py` grows each node's tree of primes, and
`sentences.py` words the steps. `staging.py` adds the circuit's drawings, and `effects.py` compares the ways
in which a choice could have gone.
"""
