"""The five ways to get a vtree.

`typed` reads the user's, `candidates` draws one by shape, `elimination` follows a sparse formula, `learned`
follows the data as Strudel and LearnPSDD do, and `orders` lines the variables up for guided sampling.
"""
