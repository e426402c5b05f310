"""What the Query page shows. Start with `answers.py` for the Answers view, or `story.py` for Arithmetic.

The Answers view, which the scripts in `assets/answers` draw:

- `evidence.py`: the evidence that the user has typed or clicked.
- `answers.py`: a bar for each value, with the table's own frequency beside it.
- `worlds.py`: the most probable worlds, in words and pictures.
- `exports.py`: the same answers as an offline page and as CSV.
- `bars_figure.py`: the same bars as a figure for print.

`why.py` has what the views Why and Joint table show.

The Arithmetic view, which the player plays:

- `question.py`: one question, and its answer in words.
- `story.py`: the walkthrough of how the circuit computes that answer.
- `reasoning.py`: the frames for each kind of question, built from the upward and downward `passes.py`.
- `cases.py`: a formula split into conjunctions of literals, since one pass handles one conjunction.
- `views.py`: the drawings of the circuit that the frames annotate.
- `weights.py`: what one weight means, as a conditional probability.
"""
