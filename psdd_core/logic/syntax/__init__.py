"""Turns the text of a formula into an expression.

Start with `parser`. `tokens` splits the text for it, and uses `comparisons` to read `age < 14` or
`sky: rain, sun`. `mistakes` words the error messages. `substitution` puts truth values into an expression.
"""
