"""Guided sampling: the slides' sampler, with the training rows making its choices. Start at `learner`.

`search` compares several circuits. Each guided circuit is made in the following steps, which `circuits`
and `guide` put together:

1. `preparation` cleans the rows, and `statistics` holds them. `blurring` may smooth their numbers.
2. `ordering` orders the variables. A `recipes.Recipe` has the settings for this step and the next two.
3. `regression` or `logistic` predicts each variable from the earlier ones. `features` and `interactions`
   supply the logistic regression's inputs.
4. `guidance` runs the sampler. `traffic` carries the rows down the circuit, and `forecast` says what each
   node knows about the variables to come. `evidence` answers the sampler's questions, and `clustering`
   decides which nodes to share.
5. `chain` reads the circuit as an automaton, whose weights come from `smoothing` and then `calibration`.
"""
