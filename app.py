"""PSDD Explorer. Start it with `psdd-explorer` or `streamlit run app.py`."""

from psdd_core.server.pool import shared_pool

shared_pool().warm_up()  # The workers then get ready on another core while the pages are imported.

from pages.widgets.navigation import navigate  # noqa: E402

navigate()
