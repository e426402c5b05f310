"""The manual, which Help opens in a tab of its own, so that it needs no other host."""

import streamlit as st

from psdd_core.teaching.manual import FIRST_PAGE, page_markdown, page_titles


def show() -> None:
    titles, asked = page_titles(), st.query_params.get("page", "")
    with st.container(horizontal_alignment="center"), st.container(width=860):
        opened = list(titles).index(asked if asked in titles else FIRST_PAGE)
        name = st.selectbox("Page of the manual", list(titles), opened, titles.__getitem__)
        st.query_params.from_dict({"page": name})
        st.markdown(page_markdown(name), unsafe_allow_html=True)  # No user's text is in it.
