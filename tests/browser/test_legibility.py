"""At no step of any example does a text cover another or leave its box, as Chromium sets the text."""

from pathlib import Path

import pytest

from psdd_core.circuit.fitting import fit
from psdd_core.drawing.shapes import box, text
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.learners.sampled import Sampler
from psdd_core.rows import Cases, split
from psdd_core.sampling.sampler import sample
from psdd_core.walkthroughs.following import Followed
from psdd_core.walkthroughs.offline import PLAYER
from psdd_core.walkthroughs.sampler.effects import EffectsRequest
from psdd_core.walkthroughs.sampler.finished import finished_view
from psdd_core.walkthroughs.sampler.story import sampler_story
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough

FIND_FAULTS = Path(__file__).with_name("text_faults.js").read_text("utf-8")


@pytest.fixture(scope="module")
def faults(browser):
    with browser.new_context(viewport={"width": 1346, "height": 590}) as context:
        page = context.new_page()
        page.set_content(f"<style>{PLAYER.style}</style><body class=offline><script>{PLAYER.script}</script>")
        yield lambda walkthrough: page.evaluate(FIND_FAULTS, walkthrough.json)


def test_the_check_finds_a_fault_only_while_it_shows(faults):
    parts = [
        f'<g id="{id}" class="node">{box(x, 5, 60, 30, fill="none")}{text(x + 30, 20, words)}</g>'
        for id, x, words in (("a", 50, "first"), ("b", 60, "second"), ("c", 200, "far too long for its box"))
    ]
    views = {"view": View("", f'<svg viewBox="0 0 400 40">{"".join(parts)}</svg>')}
    found = faults(Walkthrough("", views, [Frame(""), Frame("", show=["b"])]))
    assert "step 0, view: “far too long for its box” leaves its box" in found
    assert "step 1, view: “second” covers “first”" in found


@pytest.mark.parametrize("name", EXAMPLES)
def test_no_text_is_covered_at_any_step(faults, name):
    example = EXAMPLES[name]
    run, rows = sample(example.formula, example.settings), example.data()
    fitted, first_row = fit(run.circuit, rows), Followed("Row 1", tuple(rows[0].tolist()))
    steps = sampler_story(run, request=EffectsRequest(Sampler(example.settings), *split(rows)))
    assert not faults(steps.walkthrough)
    assert not faults(finished_view(run, fitted, rows=Cases.of(rows)))
    assert not faults(finished_view(run, fitted, followed=first_row))
