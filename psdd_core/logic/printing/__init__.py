"""From an expression or a BDD to words. Start with `notation`."""
