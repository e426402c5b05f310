"""The address `manual`, whose content is in `widgets/manual.py`.

Until the app's first run, Streamlit knows only the files in this folder as pages. Without this file, a
visitor who came straight to the manual would be told that the page does not exist.
"""

from pages.widgets.navigation import navigate

if __name__ == "__main__":
    navigate()
