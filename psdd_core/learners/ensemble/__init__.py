"""Ensembles: mixtures of sampled circuits, grown round by round. Start at `learner`.

A *round* (`rounds`) samples one circuit and fits several *copies* of it, which differ only in their weights
(`copies`). Each copy becomes a *member* of the mixture. `portfolio` decides which rounds to try and which to
keep, and `weighting` finds the mixture weights between rounds.
"""
