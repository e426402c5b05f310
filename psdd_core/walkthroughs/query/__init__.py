"""How an answer comes out of a circuit."""
