"""Probabilistic Sentential Decision Diagrams: sample, learn, query and draw them."""
