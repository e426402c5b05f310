"""A visitor who does things at random. Each action names the link's fields that it sets, and may change."""

import random
import re
from urllib.parse import urlsplit

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.models import model_files
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.teaching.lessons import CONTROLS
from psdd_core.workspace.links.link import BESIDE, FIELDS
from tests.browser.linked import boxes, link_fields, page_of

# These belong to one circuit, and come and go with it.
IN_HAND = {"edits", "node", "query-step", "query-node", "query-edge"}
ATTACHED = IN_HAND | {"overrides", "grow-moves", "step", "effects", "grow-step", "grow-look"}
ATTACHED |= {"first-seed"}
SUGGESTED = {"ordering", "variables", "rows-of"}
PROBLEM = SUGGESTED | {"formula", "upload", "table", "guided"}
KEPT = {BESIDE, *(BESIDE + name for name in FIELDS)}
LESSON = {f"lesson-{name}" for name in ("step", "overrides", "answer", *CONTROLS)}
SAMPLER = {"ordering", "p", "compress", "vtree", "budget", "seed", "merge", "relax"}
SAMPLER |= {"forget", "whole-columns", "smallest"}
FROM_EXAMPLE = {"p", "compress", "seed"}
TYPED = {
    "Formula": [
        "A | B",
        "A | B | C",
        "(A <-> B) -> (C | D | E)",
        "exactly(2, A, B, C, D)",
        "A & (B |",
        f"{EXAMPLES['slides'].text} ",
    ],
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
    "More": ["Seed", "Extra variables", "Budget (elements)", "Merge probability"],
    "Circuit:": ["Pseudocount α"],
    "Data:": ["Seed of the split"],
}
VIEWS = {
    "explore": ["Steps", "Finished circuit", "Many circuits"],
    "likelihood": ["Many circuits", "Effect of p", "Row by row", "Predict a column"],
    "query": [
        "Answers",
        "Arithmetic",
        "Draw rows",
        "Marginals",
        "Entropy",
        "Count models",
        "Why",
        "Joint table",
    ],
    "learn": ["Lessons", "Exercises"],
}
_rng = random.Random(0)
_ROWS = (",".join([*_rng.choices("01", k=5), _rng.choice(["rain", "sun", "fog"])]) for _ in range(60))
POSSIBLE_BARS = '.answers .pane button:not([aria-disabled="true"])'
TABLE = "private.csv", "\n".join(["A,B,C,D,E,secret", *_ROWS]).encode()
MODEL = "private.psdd", model_files(sample(parse("A | B | secret"), Settings()).circuit)["circuit.psdd"]
CNF = "p cnf 6 2\n1 -2 0\n2 3 -4 0"


class Walker:
    """An action gives None where the page does not offer it, and otherwise (typed values, free fields)."""

    def __init__(self, app, seed):
        self.app, self.page, self.rng, self.log = app, app.page, random.Random(seed), []
        self.asked_privately = False
        """Whether the Given box holds a question about an upload, which no link holds."""

    def act(self):
        actions = [self.type, self.type, self.type_in_panel, self.type_and_click, self.type_and_switch]
        actions += [self.peek, self.choose_in_panel, self.example, self.switch, self.switch, self.switch]
        actions += [self.back, self.forward, self.reload, self.step, self.undo, self.view, self.view]
        actions += [self.upload, self.open_formula, self.open_circuit, self.take_in_hand]
        actions += [self.interrupt, self.interrupt, self.paste, self.ask_about_upload, self.ask_about_upload]
        # Few pages offer these.
        actions += [self.override, self.open_node, self.edit, self.ask, self.move, self.hand_over] * 3
        actions += [self.turn_page, self.operate, self.tick, self.pick_a_card] * 3
        while (outcome := (action := self.rng.choice(actions))()) is None:
            pass
        self.log.append((action.__name__, outcome[0]))
        self.app.settle()
        return outcome

    def _offers(self, name, role="button"):
        return self.page.get_by_role(role, name=name).filter(visible=True).count() > 0

    def _lets_go(self):
        """Changing the formula deselects a circuit that was opened from a file."""
        return {"in-hand"} if link_fields(self.app).get("in-hand") == "held" else set()

    def _type(self, labels):
        if not (labels := [label for label in boxes(self.app) if label in labels]):
            return None
        label = self.rng.choice(labels)
        self.app.field(label).fill(value := self.rng.choice(TYPED[label]))
        # An example's ordering, variables, rows and settings go when they no longer fit.
        free = {"Formula": SUGGESTED | FROM_EXAMPLE | self._lets_go(), "Extra variables": SUGGESTED}.get(
            label, set()
        )
        return {label: value}, ATTACHED | free

    def type(self):
        if outcome := self._type(["Formula", "Prime ordering", "Marginalize p", "Operations"]):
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
        typed, free = self._type(["Formula", "Marginalize p"])
        self.page.get_by_role("button", name="Sample again").click()
        return typed, free | {"seed", "in-hand"}

    def type_and_switch(self):
        if outcome := self._type(["Formula", "Marginalize p"]):
            self.switch()
        return outcome

    def example(self):
        if not self._offers("Examples") or not self.app.field("Formula").count():
            return None
        example = EXAMPLES[self.rng.choice(["rain", "worked", "enrolment", "exactly", "phi1", "rankings"])]
        free = ATTACHED | SAMPLER | PROBLEM | KEPT | self._lets_go()
        self.app.example(example.title.partition(":")[0])
        typed = {"Formula": example.text, "Prime ordering": ", ".join(example.settings.ordering)}
        return typed | {"Seed": str(example.settings.seed), "Budget (elements)": ""}, free

    def switch(self):
        others = "Grow", "BDDs", "Compare", "Course"
        self.app.goto(self.rng.choice(["Explore"] * 3 + ["Likelihood", "Query", "Query", *others]))
        return {}, set()

    def back(self):
        return self._travel(-1, self.page.go_back)

    def forward(self):
        return self._travel(1, self.page.go_forward)

    def _travel(self, by, go):
        there = self.page.evaluate(f"navigation.entries()[navigation.currentEntry.index + {by}]?.url")
        if not (there and urlsplit(there).query):
            return None
        before = link_fields(self.app)
        go()
        self.app.settle()
        assert self.page.evaluate("location.href") == there, self.log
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
        return {}, ATTACHED | PROBLEM | SAMPLER | {"all-rows"}

    def paste(self):
        if not self._offers("Data:"):
            return None
        self.app.click("Data:")
        self.app.click("Type or paste", "radio")
        self.app.fill("Your table", TABLE[1].decode())
        self.app.click("Use this table")
        self.app.close_panel()
        return {}, ATTACHED | PROBLEM | SAMPLER | {"all-rows"}

    def interrupt(self):
        """Start some work, and act again before it has ended."""
        if not self._offers("Data:"):
            return None
        if self.rng.random() < 0.5:
            typed, free = {}, ATTACHED | PROBLEM | SAMPLER | {"all-rows"}
            self.app.start_upload(TABLE)
            self.page.get_by_role("button", name="Data: private").wait_for()
        else:
            typed, free = self._type(["Formula", "Marginalize p"])
            self.page.keyboard.press("Tab")
        self.page.wait_for_timeout(self.rng.choice([0, 50, 300]))
        if self.rng.random() < 0.5:
            self.switch()
        elif more := self._type(["Marginalize p"]):
            self.page.keyboard.press("Tab")
            typed |= more[0]
        else:
            self.app.click("Share")
            self.app.close_panel()
        return typed, free

    def step(self):
        if not self._offers("Forward"):
            return None
        for _ in range(self.rng.randint(1, 4)):
            self.page.keyboard.press("ArrowRight")
        self.page.wait_for_timeout(600)  # the player reports a step once it has settled
        return {}, {"step", "grow-step", "query-step", "bdd-step", "lesson-step"}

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
        if not (views := [view for view in VIEWS.get(page_of(self.app), ()) if self._offers(view, "radio")]):
            return None
        self.app.click(self.rng.choice(views), "radio")
        return {}, {
            "view",
            "node",
            "effects",
            "ask",
            "query-step",
            "query-node",
            "likelihood-view",
            "learn",
            "predict-detail",
        }

    def pick_a_card(self):
        if not (cards := self.page.locator(".circuits .card[data-choice^=Seed]").all()):
            return None
        self.rng.choice(cards).locator("svg").click()
        return {}, ATTACHED | {"seed", "view", "guided"}

    def ask(self):
        if page_of(self.app) != "query" or not self.app.field("Given").count() or self._is_private():
            return None
        if (bars := self.page.locator(POSSIBLE_BARS)).count() and self.rng.random() < 0.5:
            self.rng.choice(bars.all()[:4]).click()
        else:
            self.app.fill("Given", self.rng.choice(["", "A", "A | B"]))
        return {}, {"given", "seen", "query-step", "query-node"}

    def _is_private(self):
        return "upload" in link_fields(self.app) or bool(self._lets_go())

    def clear_clicks(self):
        while (chips := self.page.locator(".answers button.chip")).count():
            chips.first.click()
            self.app.settle()

    def ask_about_upload(self):
        """Click a value and take the click back, or type evidence. Neither may reach the link."""
        if not self._is_private() or self._offers(": Gone"):
            return None
        if page_of(self.app) != "query":
            self.app.goto("Query")
        if not self.app.field("Given").count() or self.app.field("Given").is_disabled():
            return {}, set()
        # No link holds evidence about an upload, so clicks that stayed could not be shown to a stranger.
        self.clear_clicks()
        if (bars := self.page.locator(POSSIBLE_BARS)).count():
            bar = self.rng.choice(bars.all()[:4])
            bar.click()
            self.app.settle()
            assert "seen" not in link_fields(self.app), self.log
            self.clear_clicks()
        self.app.fill("Given", self.rng.choice(["", "A", "secret = rain", "secret != sun | B"]))
        self.asked_privately = True
        return {}, {"given", "seen", "query-step", "query-node"}

    def take_in_hand(self):
        if not self._offers("Circuit:"):
            return None
        self.app.click("Circuit:")
        kind = self.rng.choice(
            ["Coin tosses", "Coin tosses", "Learned from the rows", "Ensemble", "Grown, as in"]
        )
        self.page.get_by_test_id("stPopoverBody").get_by_test_id("stRadio").get_by_text(kind).click()
        self.app.settle()
        self.app.close_panel()
        return {}, ATTACHED | {"in-hand", "guided"}

    def edit(self):
        if not self._offers("Weight", "slider"):
            return None
        if self.rng.random() < 0.3:
            self.app.field("Edit a weight").click()
            self.page.get_by_role("option").last.click()
            return {}, {"query-edge"}
        self.page.get_by_role("slider", name="Weight").press(self.rng.choice(["PageUp", "PageDown"]))
        self.page.wait_for_timeout(400)
        return {}, {"edits"}

    def choose_in_panel(self):
        if not self._offers("More"):
            return None
        label, field = self.rng.choice(
            [("Guided by data", "guided"), ("Vtree", "vtree"), ("Compression", "compress")]
        )
        self.app.click("More")
        if field == "guided":
            self.page.get_by_text(label, exact=True).click()
        else:
            self.app.field(label).click()
            self.page.get_by_role("option").nth(self.rng.randrange(3)).click()
        self.app.settle()
        self.app.close_panel()
        return {}, ATTACHED | {field}

    def open_formula(self):
        if not self._offers("Data:"):
            return None
        free = ATTACHED | SUGGESTED | FROM_EXAMPLE | self._lets_go()
        self.app.click("Examples")
        self.app.upload(("f.cnf", CNF.encode()), -1)
        return {"Formula": "X1 ∨ ¬X2\nX2 ∨ X3 ∨ ¬X4"}, free

    def open_circuit(self):
        if not self._offers("Circuit:"):
            return None
        self.app.open_circuit(MODEL)
        return {}, IN_HAND | {"in-hand"}

    def open_node(self):
        folded = self.page.locator('.player .opens:not([data-id^="e"])', has_text="⊞").filter(visible=True)
        if page_of(self.app) not in ("explore", "query", "grow") or not folded.count():
            return None
        self.rng.choice(folded.all()).dispatch_event("click")
        if self._offers("Open this node"):
            self.app.click("Open this node")
        return {}, ATTACHED - {"overrides", "grow-moves", "edits"}

    def move(self):
        """A split or a clone, which may be refused."""
        if page_of(self.app) != "grow" or not self._offers("Forward"):
            return None
        parts = self.page.locator('.opens[data-id^="step"]').filter(visible=True)
        moves = self.page.locator(".player .popup").get_by_role("button", name=re.compile("Split on|Clone"))
        for _ in range(8):
            if parts.count():
                self.rng.choice(parts.all()).dispatch_event("click")
            if moves.count():
                self.rng.choice(moves.all()).click()
                break
            self.page.get_by_role("button", name="Forward").dispatch_event("click")
        self.page.wait_for_timeout(600)
        return {}, ATTACHED

    def hand_over(self):
        """The buttons that take a circuit to another page."""
        fields = {
            "Open in Explore": SAMPLER | {"in-hand", "all-rows", "view", "guided"},
            "Query the result": {"in-hand"},
            "Take the sampled circuit": {"in-hand"},
            "Keep": KEPT,
            "All circuits": KEPT,
        }
        if page_of(self.app) == "learn":
            fields["Open in Explore"] |= PROBLEM | {"pseudocount"}
        if not (labels := [label for label in fields if self._offers(label)]):
            return None
        self.app.click(label := self.rng.choice(labels))
        return {}, ATTACHED | fields[label]

    def turn_page(self):
        labels = "Next page", "Next lesson", "Show the answer", "New question"
        if not (labels := [label for label in labels if self._offers(label)]):
            return None
        self.app.click(self.rng.choice(labels))
        return {}, LESSON | {"lesson", "lesson-page", "exercise-number"}

    def operate(self):
        if page_of(self.app) != "bdds":
            return None
        if self.rng.random() < 0.5:
            self.app.click(self.rng.choice(["REDUCE", "APPLY", "RESTRICT", "FORGET"]), "radio")
            return {}, {"bdd-operation", "bdd-step"}
        self.app.fill("Formula φ", self.rng.choice(TYPED["Formula"]))
        return {}, {"bdd-formula", "bdd-step"}

    def tick(self):
        if not self._offers("CNet", "checkbox"):
            return None
        self.page.get_by_text("CNet", exact=True).first.click()
        return {}, {"rank-cnet"}
