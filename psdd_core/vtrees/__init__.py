"""The ways to get a vtree."""
