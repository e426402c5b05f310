"""The slides' top-down sampler."""
