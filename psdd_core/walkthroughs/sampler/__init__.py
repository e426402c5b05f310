"""A run of the sampler, step by step, and the circuit that it made."""
