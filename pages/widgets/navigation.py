"""The top bar, and what happens around every page."""

from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NoReturn
from urllib.parse import urlencode

import streamlit as st

from pages.widgets import address, files, state, text, work
from psdd_core.assets import ASSETS, asset_text

PAGES = {
    "explore": ("Explore", "account_tree"),
    "likelihood": ("Likelihood", "monitoring"),
    "query": ("Query", "help"),
    "grow": ("Grow", "psychiatry"),
    "bdds": ("BDDs", "schema"),
    "compare": ("Compare", "leaderboard"),
    "learn": ("Course", "school"),
}
_ICON, _LOGO = asset_text("icon.svg"), asset_text("logo.svg")


def navigate() -> None:
    """Run the page that the address names.

    After a restart, Streamlit answers a deep link with the page's own file, so each page calls this too.
    """
    # Unless the tab has its icon first, the browser fetches the page's own from Google.
    st.set_page_config(page_icon=_ICON, layout="wide")
    # A page switch clears the address. Written now, it makes one entry in the history with the new page.
    address.write()
    page = st.navigation([_page(name) for name in PAGES], position="top")
    st.set_page_config(f"{page.title} · PSDD Explorer")
    st.logo(_LOGO, size="large")
    st.html(ASSETS / "app.css")
    address.follow_history()
    page.run()


def show(name: str) -> None:
    """A page is imported on its first visit, so that start-up pays for one page only."""
    arriving = state.visit().page != name
    with state.on_page(name):
        address.read(name)
        address.write()
        top_bar = st.container(key="top-bar", gap=None)
        if arriving:
            with top_bar:
                _share(name)
        with text.errors(), suppress(work.Stopped):
            import_module(f"pages.{name}").render()
        # The page may have taken over a step from its player. Until now, the last run's Share has stayed.
        address.write()
        with top_bar:
            if not arriving:
                _share(name)
            files.deliver()


# With a timer on the page, a browser that reconnects reruns it at once, and so a restarted server reads the
# address before a page switch can clear it.
@st.fragment(run_every="1h")
def _share(page: str) -> None:
    """It reruns when opened, so the link is the one of that moment."""
    panel = st.popover("Share", icon=":material/link:", type="tertiary", key="share", on_change="rerun")
    with panel, text.errors():
        url = f"{st.context.url}".rstrip("/") + "/" * (page == "explore")
        st.code(f"{url}?{urlencode(address.link())}", language=None, wrap_lines=True)
        st.caption("This link restores the page, formula, settings and step. It holds none of your data.")
        if state.workspace().uses_upload or state.workspace().selected == "stored":
            st.caption("So whoever opens it is asked for your table, or for the circuit in hand.")


def open_page(name: str) -> NoReturn:
    st.switch_page(_page(name))


def _page(name: str) -> st.Page:
    title, icon = PAGES[name]
    return st.Page(
        partial(show, name), title=title, icon=f":material/{icon}:", url_path=name, default=name == "explore"
    )
