"""Binary decision diagrams, and compiling formulas into them. Start with `bdds`."""
