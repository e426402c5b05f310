"""Graphviz drawings of circuits, vtrees and BDDs, and plots."""
