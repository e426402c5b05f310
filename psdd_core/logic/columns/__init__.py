"""Variables with values, and the binary variables that stand for them. Start with `column`."""
