"""Vtrees, circuits and mixtures, with their weights and likelihoods.

Start with `circuit.Circuit`, the one type for every PSDD, and with `vtree.Vtree`.

- `builder` makes a circuit one node at a time, and `mixture` weighs several circuits.
- `engine` evaluates a circuit on many rows at once. `fitting` and `scoring` use it to set weights from data
  and to measure likelihoods, and `contrast` compares a few circuits.
- `checks` tests a PSDD's properties, and `descent` draws worlds.

The package `queries` answers questions about these models.
"""
