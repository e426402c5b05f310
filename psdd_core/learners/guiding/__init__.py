"""What guided sampling and ensembles share: rounds that sample a circuit from the rows and weigh it."""
