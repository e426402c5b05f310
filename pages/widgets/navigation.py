"""The top bar, and what every page does before and after it is drawn: read and write the address."""

from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

import streamlit as st

from pages.widgets import address, files, manual, state, talks, text, work
from pages.widgets.share import share_panel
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
    # The tab's icon is set first. Otherwise the browser would fetch the page's Material icon from Google.
    st.set_page_config(page_icon=_ICON, layout="wide", menu_items=_menu_items())
    # A page switch clears the address. Writing it now makes the switch a single entry in the history.
    address.write()
    manual_page = st.Page(manual.show, title="Manual", url_path="manual", visibility="hidden")
    page = st.navigation([*map(_page, PAGES), manual_page], position="top")
    st.set_page_config(f"{page.title} · PSDD Explorer")
    st.logo(_LOGO, size="large")
    st.html(ASSETS / "app.css")
    st.html(ASSETS / "talks.css")
    if page.url_path != "manual":
        address.follow_history()
    page.run()


def _menu_items() -> Any:
    """Help and About, in the menu at the top right. Streamlit takes only a whole address for Help."""
    if not (url := st.context.url):
        return None
    folder, _, last = url.rstrip("/").rpartition("/")
    manual_url = f"{folder if last in (*PAGES, 'manual') else url.rstrip('/')}/manual"
    about = (
        "**PSDD Explorer** is for learning, teaching and trying probabilistic sentential decision diagrams."
    )
    return {"Get help": manual_url, "About": f"{about} [Read the manual](manual)."}


def show(name: str) -> None:
    """Draw the page. Its module is imported at its first visit, so that the app starts with only one page."""
    arriving, title = state.visit().page != name, PAGES[name][0]
    with state.on_page(name):
        address.read(name)
        address.write()
        top_bar = st.container(key="top-bar", gap=None)
        if arriving:
            with top_bar:
                share_panel(name, title, open_page)
        with text.errors(), suppress(work.Stopped):
            _render(name)
        # The page may have taken a new step from its player, so the address and Share are updated after it.
        address.write()
        with top_bar:
            if not arriving:
                share_panel(name, title, open_page)
            files.deliver()


def _render(name: str) -> None:
    if talks.presented.value and import_module("pages.widgets.presenter").show(name):
        return
    if name == "learn":
        talks.trial.reset()
    elif talks.trial_banner():
        open_page("learn")
    import_module(f"pages.{name}").render()


def open_page(name: str) -> NoReturn:
    st.switch_page(_page(name))


def _page(name: str) -> st.Page:
    title, icon = PAGES[name]
    return st.Page(
        partial(show, name), title=title, icon=f":material/{icon}:", url_path=name, default=name == "explore"
    )
