"""Just enough WebDriver BiDi to use a page in the system's Firefox, which Playwright cannot drive."""

import json
import shutil
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from benchmarks.server import free_port, running
from tests.browser.driver import PATIENCE, SETTLED, give_up

TAB, RIGHT = "\ue004", "\ue014"
# Like querySelectorAll, but into the player's shadow root too, and only what holds the words.
_FIND = """((selector, words) => [...document.querySelectorAll("*")].map(each => each.shadowRoot)
    .concat(document).flatMap(root => [...root?.querySelectorAll(selector) ?? []])
    .find(each => each.textContent.includes(words)))"""


@contextmanager
def firefox(folder):
    """Its profile and its downloads go in the folder."""
    program = shutil.which("firefox-esr") or shutil.which("firefox") or give_up("no Firefox")
    (profile := folder / "profile").mkdir()
    settings = {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    port = free_port()
    command = [program, "--headless", "--no-remote", "--profile", profile, f"--remote-debugging-port={port}"]
    with (
        running(command, port, HOME=str(folder), MOZ_DISABLE_NONLOCAL_CONNECTIONS="1"),
        connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None, open_timeout=PATIENCE) as socket,
    ):
        yield Tab(socket)


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers, self.script_errors = socket, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send(
            "browsingContext.setViewport", context=self.context, viewport={"width": 1366, "height": 768}
        )

    def send(self, method, **parameters):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self.socket.recv(PATIENCE))).get("id") != number:
            if message["params"].get("type") == "javascript" and message["params"]["level"] == "error":
                self.script_errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def evaluate(self, expression):
        target = {"context": self.context}
        outcome = self.send(
            "script.evaluate", expression=f"JSON.stringify({expression})", target=target, awaitPromise=False
        )
        assert outcome["type"] == "success", outcome
        return json.loads(outcome["result"].get("value", "null"))

    def until(self, expression):
        deadline = time.monotonic() + PATIENCE
        while not (value := self.evaluate(expression)):
            assert time.monotonic() < deadline, expression
            time.sleep(0.05)
        return value

    def settle(self):
        self.evaluate("window.quietSince = 0")
        self.until(f"({SETTLED})()")

    def visit(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")
        self.text(".player .sentence")
        self.settle()

    def text(self, selector, words=""):
        return self.until(f"{_FIND}(...{json.dumps([selector, words])})?.textContent")

    def box(self, selector, words=""):
        return self.until(f"{_FIND}(...{json.dumps([selector, words])})?.getBoundingClientRect()")

    def click(self, selector, words=""):
        box = self.box(selector, words)
        move = {
            "type": "pointerMove",
            "x": int(box["x"] + box["width"] / 2),
            "y": int(box["y"] + box["height"] / 2),
        }
        self._perform(
            "pointer", [move, *({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))]
        )
        self.settle()

    def press(self, keys):
        self._perform("key", [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")])
        self.settle()

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])
