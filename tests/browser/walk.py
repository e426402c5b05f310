"""A visitor who does things at random. Each action names the link's fields that it sets, and may change."""

import random
from urllib.parse import parse_qsl, urlsplit

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.link import read_link

# These belong to one circuit, and come and go with it.
ATTACHED = {"overrides", "grow-moves", "edits", "step", "node", "grow-step", "query-step", "query-node"}
SAMPLER = {"ordering", "p", "compress", "vtree", "budget", "seed", "merge", "relax"}
BOXES = {
    "Formula": ("formula", EXAMPLES["slides"].text),
    "Prime ordering": ("ordering", ""),
    "Marginalize p": ("p", "0.5"),
    "Seed": ("seed", "0"),
    "Extra variables": ("variables", ""),
    "Budget (elements)": ("budget", ""),
    "Merge probability": ("merge", "0"),
    "Pseudocount α": ("pseudocount", "1"),
    "Seed of the split": ("split", "0"),
    "Operations": ("grow-operations", "10"),
}
"""For each label, its field in a link, and what it shows without one."""
TYPED = {
    "Formula": ["A | B", "A | B | C", "(A <-> B) -> (C | D | E)", "exactly(2, A, B, C, D)", "A & (B |"],
    "Prime ordering": ["A", "B, A", "", "B, Q"],
    "Marginalize p": ["0", "0.25", "1"],
    "Seed": ["0", "1", "7"],
    "Extra variables": ["", "X1..X4", "F"],
    "Budget (elements)": ["", "400", "5000"],
    "Merge probability": ["0", "0.5"],
    "Pseudocount α": ["0.5", "1", "4"],
    "Seed of the split": ["0", "3"],
    "Operations": ["1", "3"],
}
PANELS = {
    "More": ["Extra variables", "Budget (elements)", "Merge probability"],
    "Circuit:": ["Pseudocount α"],
    "Data:": ["Seed of the split"],
}
_rng = random.Random(0)
_ROWS = (",".join([*_rng.choices("01", k=5), _rng.choice(["rain", "sun", "fog"])]) for _ in range(60))
TABLE = "private.csv", "\n".join(["A,B,C,D,E,secret", *_ROWS]).encode()


def link_fields(app):
    url = app.page.evaluate("location.href")
    return read_link(dict(parse_qsl(urlsplit(url).query, keep_blank_values=True)))[1]


def plain(value):
    return value.removesuffix(".0")


def as_linked(fields, label):
    name, default = BOXES[label]
    return plain(fields.get(name, "B, C, A" if name == "ordering" and "formula" not in fields else default))


class Walker:
    """An action gives None where the page does not offer it, and otherwise (typed values, free fields)."""

    def __init__(self, app, seed):
        self.app, self.page, self.rng, self.log = app, app.page, random.Random(seed), []

    def act(self):
        actions = [
            self.type,
            self.type,
            self.type_in_panel,
            self.peek,
            self.example,
            self.switch,
            self.switch,
        ]
        actions += [self.back, self.upload, self.step, self.override, self.override, self.undo, self.view]
        actions += [self.type_and_click, self.type_and_switch, self.take_in_hand, self.edit, self.reload]
        actions += [self.ask, self.view, self.edit]
        while (outcome := (action := self.rng.choice(actions))()) is None:
            pass
        self.log.append((action.__name__, outcome[0]))
        self.app.settle()
        return outcome

    def _offers(self, name, role="button"):
        return self.page.get_by_role(role, name=name).filter(visible=True).count() > 0

    def _type(self, labels):
        if not (labels := [label for label in labels if self.app.field(label).filter(visible=True).count()]):
            return None
        label = self.rng.choice(labels)
        self.app.field(label).fill(value := self.rng.choice(TYPED[label]))
        # An example's ordering and variables go when they no longer fit.
        return {label: value}, ATTACHED | ({"ordering", "variables"} if label == "Formula" else set())

    def type(self):
        if outcome := self._type(["Formula", "Prime ordering", "Marginalize p", "Seed", "Operations"]):
            self.page.keyboard.press("Tab")
        return outcome

    def type_in_panel(self):
        if not self._offers(panel := self.rng.choice(list(PANELS))):
            return None
        self.app.click(panel)
        outcome = self._type(PANELS[panel])
        self.app.close_panel()
        return outcome

    def peek(self):
        if not self._offers(panel := self.rng.choice([*PANELS, "Share"])):
            return None
        self.app.click(panel)
        self.app.close_panel()
        return {}, set()

    def type_and_click(self):
        if not self._offers("Sample again"):
            return None
        seed = int(self.app.field("Seed").input_value())
        typed, free = self._type(["Formula", "Marginalize p", "Seed"])
        self.page.get_by_role("button", name="Sample again").click()
        return typed | {"Seed": str(int(typed.get("Seed", seed)) + 1)}, free

    def type_and_switch(self):
        if outcome := self._type(["Formula", "Seed"]):
            self.switch()
        return outcome

    def example(self):
        if not self._offers("Examples") or not self.app.field("Formula").count():
            return None
        example = EXAMPLES[self.rng.choice(["slides", "enrolment", "exactly", "phi1", "rankings"])]
        self.app.click("Examples")
        self.app.click(example.title, "menuitem")
        typed = {"Formula": example.text, "Prime ordering": ", ".join(example.settings.ordering), "Seed": "0"}
        return typed | {"Budget (elements)": ""}, ATTACHED | SAMPLER | {"variables", "upload"}

    def switch(self):
        self.app.goto(self.rng.choice(["Explore"] * 3 + ["Likelihood", "Query", "Query", "Grow", "BDDs"]))
        return {}, set()

    def back(self):
        if self.page.evaluate("navigation.currentEntry.index") < 2:
            return None
        earlier = self.page.evaluate("navigation.entries()[navigation.currentEntry.index - 1].url")
        if not urlsplit(earlier).query:
            return None
        before = link_fields(self.app)
        self.page.go_back()
        self.app.settle()
        assert self.page.evaluate("location.href") == earlier, self.log
        return {}, {*before, *link_fields(self.app)}

    def reload(self):
        self.app.visit(self.page.evaluate("location.href"))
        return {}, set()

    def upload(self):
        if self._offers("Go on without it") and self.rng.random() < 0.5:
            self.app.click("Go on without it")
        elif self._offers("Data:"):
            self.app.upload(TABLE)
        else:
            return None
        return {}, ATTACHED | {"upload", "formula", "variables", "ordering"}

    def step(self):
        if not self._offers("Forward"):
            return None
        for _ in range(self.rng.randint(1, 4)):
            self.page.keyboard.press("ArrowRight")
        self.page.wait_for_timeout(600)  # the player reports a step once it has settled
        return {}, {"step", "grow-step", "query-step", "bdd-step"}

    def override(self):
        if not (self._offers("Steps", "radio") and self._offers("Forward")):
            return None
        choice = self.page.get_by_role("button", name="Flip the coin").or_(
            self.page.get_by_role("button", name="Compress those ticked")
        )
        for _ in range(25):
            if choice.count():
                for box in self.page.locator(".player input[type=checkbox]").all():
                    box.click()
                choice.first.click()
                break
            self.page.keyboard.press("ArrowRight")
        self.page.wait_for_timeout(600)
        return {}, ATTACHED

    def undo(self):
        if not self._offers("Undo"):
            return None
        self.app.click("Undo")
        return {}, ATTACHED

    def view(self):
        views = self.page.locator(".st-key-header-second").get_by_role("radio").all()
        if not views:
            return None
        self.rng.choice(views[:2]).click()
        return {}, {"view", "node", "ask", "query-step", "query-node"}

    def ask(self):
        """What is asked about an upload stays out of the link."""
        if not self.app.field("Given").count() or "upload" in link_fields(self.app):
            return None
        if (bars := self.page.locator(".answers .pane button")).count() and self.rng.random() < 0.5:
            self.rng.choice(bars.all()[:4]).click()
        else:
            self.app.fill("Given", self.rng.choice(["", "A", "A | B"]))
        return {}, {"given", "seen", "query-step", "query-node"}

    def take_in_hand(self):
        if not self._offers("Circuit:"):
            return None
        self.app.click("Circuit:")
        self.page.get_by_text(self.rng.choice(["Sampled, as in", "Sampled, as in", "Grown, as in"])).click()
        self.app.settle()
        self.app.close_panel()
        return {}, {"in-hand", "edits", "node", "query-step", "query-node"}

    def edit(self):
        if not self._offers("Weight", "slider"):
            return None
        self.page.get_by_role("slider", name="Weight").press(self.rng.choice(["PageUp", "PageDown"]))
        self.page.wait_for_timeout(400)
        return {}, {"edits"}
