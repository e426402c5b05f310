"""Questions for a circuit or a mixture, and their answers.

Start with `basic`, which has probabilities, the likeliest worlds, drawn rows, entropy and model counts, and
with `evidence.Posterior`, which is a model under some evidence.

- `joint`, `dependence` and `reasons` say how columns relate, and why an answer is what it is.
- `calibration` compares predicted probabilities with how often the predictions came true.
- `multiplication` and `divergence` take two models.
- `likeliest` and `filling` search for the most probable worlds.
- `conditioning` multiplies a model by any formula, which `automaton` reads along the vtree.
"""
