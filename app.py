"""PSDD Explorer. Start it with `psdd-explorer` or `streamlit run app.py`."""

from pages.widgets.navigation import navigate

navigate()
