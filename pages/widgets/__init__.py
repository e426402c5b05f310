"""The parts from which the pages are built. Each module is one panel, view or service.

Start with `state.py`, which holds a visitor's state and binds widgets to it, and `navigation.py`, which runs
each page.

- Services for every page: `work` runs functions in worker processes, `address` keeps the browser's address up
  to date, `text` shows errors and users' text, `files` downloads and uploads, and `player` plays a
  walkthrough.
- The header above the pages: `header`, with `formula`, `data`, `circuit_panel` and `suggested_rules`.
- The views of Query: `answers`, `arithmetic`, `why`, `joint` and `rows`, which share `evidence`.
- Two views of Likelihood: `by_row` and `prediction`.
- The Course and talks: `lessons`, `exercises`, `talk_editor` and `presenter`.
"""
