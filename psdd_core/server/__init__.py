"""Starts the app, and runs its heavy work in other processes so that no visitor holds up another.

Start with `pool`, which is all that the pages use.

    serve       starts Streamlit, for the `psdd-explorer` command
    network     keeps Streamlit from contacting other hosts
    pool        queues function calls, shares equal calls between visitors, and caches their results
    supervisor  lends worker processes to the pool, and keeps them within the memory limit
    worker      one worker process: both ends of the pipe between it and the server
    launcher    starts worker processes quickly
    memory      finds the memory limit
"""
