"""A visitor who uses the app through a real browser."""

import os
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

PATIENCE = int(os.environ.get("PSDD_PATIENCE", 90))
"""Seconds. No test waits this long unless it fails."""

_TIMED = "learnpsdd", "strudel", "guided", "ensemble", "learnspn"
QUICK = {"circuits": 10} | {f"rank-{name}": "false" for name in _TIMED}
"""For a link that will visit every page. The learners left out take seconds, and depend on the clock."""

expect.set_options(timeout=PATIENCE * 1000)

# True once no run of the page has been under way for a moment: a click reaches the server after a delay.
SETTLED = """() => {
    const app = document.querySelector('[data-testid="stApp"]');
    const busy = app?.dataset.testScriptState !== "notRunning"
        || app.dataset.testConnectionState !== "CONNECTED"
        || app.querySelector('[data-testid="stSkeleton"], [data-testid="stAppSkeleton"]');
    if (busy || !window.quietSince) window.quietSince = performance.now();
    return performance.now() - window.quietSince > 350;
}"""


def give_up(reason):
    """For want of a program: a skip, but in CI a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


class App:
    """One visitor, with a browser profile of their own."""

    def __init__(self, browser, url, width=1366, height=768, **options):
        self.url = url
        self.page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self.script_errors = []
        self.page.on("pageerror", lambda error: self.script_errors.append(error))

    def open(self, page="explore", **link):
        self.visit(f"{self.url}/{'' if page == 'explore' else page}?{urlencode({'v': 3} | link)}")
        return self

    def move(self, **link):
        """To another address of this page, as Back and Forward do: without loading it again."""
        move = "query => { history.pushState(null, '', query); dispatchEvent(new PopStateEvent('popstate')) }"
        self.page.evaluate(move, f"?{urlencode({'v': 3} | link)}")
        self.settle()
        return self

    def visit(self, address):
        self.page.goto(address)
        self.page.get_by_test_id("stElementContainer").first.wait_for(state="attached")
        self.settle()

    def settle(self):
        """Wait until the page has finished running, and see that nothing crashed."""
        self.page.evaluate("window.quietSince = 0")
        self.page.wait_for_function(SETTLED, polling=25)
        crashes = self.page.get_by_test_id("stException").all_inner_texts() + self.script_errors
        assert not crashes, crashes

    def field(self, label):
        return self.page.get_by_label(label, exact=True).and_(self.page.locator("input, textarea"))

    def fill(self, label, value):
        """Type in a box. The seed's box may have to be fetched from under More."""
        if label == "Seed" and not self.field(label).is_visible():
            self.click("More")
            self.fill(label, value)
            self.close_panel()
            return
        self.field(label).fill(str(value))
        self.field(label).blur()
        self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def playback(self, name):
        """Press a button in the player's menu, such as "Last step"."""
        self.page.get_by_role("button", name="Playback options").first.click()
        self.click(name)

    def example(self, title):
        self.click("Examples")
        self.page.get_by_role("dialog").get_by_role("button", name=title).first.click()
        self.page.get_by_role("dialog").wait_for(state="hidden")
        self.settle()

    def goto(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).filter(visible=True).first.click()
        expect(self.page).to_have_title(re.compile(title))
        self.settle()

    def upload(self, file, nth=0):
        self.start_upload(file, nth)
        self.settle()

    def start_upload(self, file, nth=0):
        """Send the file, but do not wait for the page. `file` is a path, or a name and bytes."""
        if isinstance(file, tuple):
            file = {"name": file[0], "mimeType": "application/octet-stream", "buffer": file[1]}
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.page.locator("input[type=file]").nth(nth).set_input_files(file)

    def open_circuit(self, file):
        if not self.page.get_by_role("button", name="Circuit:").count():
            self.click("Finished circuit", "radio")
        self.click("Circuit:")
        self.upload(file, -1)
        self.close_panel()

    def text(self):
        return self.page.locator("body").inner_text()

    def download(self, name):
        """The bytes of the file that this button gives."""
        with self.page.expect_download() as download:
            self.click(name)
        return download.value.path().read_bytes()

    def close_panel(self):
        """Click beside it, which also commits what was typed in it."""
        self.page.mouse.click(2, 60)
        self.settle()
