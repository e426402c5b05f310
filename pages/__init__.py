"""One file per page: layout and wiring, no mathematics."""
