"""The textbook's BDD operations, one step at a time. Start with `story`."""
