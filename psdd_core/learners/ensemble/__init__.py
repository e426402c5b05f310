"""Mixtures of sampled circuits, grown round by round."""
