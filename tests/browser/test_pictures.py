"""What is on a laptop's screen, measured, and the map in use."""

import re

from playwright.sync_api import expect

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.models import model_files
from psdd_core.workspace.links.link import link_fields
from psdd_core.workspace.workspace import Workspace
from tests.circuit.brute import chain

FAULTS = """player => {
    const faults = [];
    const within = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1
        && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
    if (player.getBoundingClientRect().bottom > innerHeight) faults.push("the player ends below the window");
    for (const text of player.querySelectorAll(".canvas text")) {
        if (!text.checkVisibility({ visibilityProperty: true }) || !text.textContent.trim()) continue;
        const size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
        // The pictures under the bars are thumbnails.
        const thumbnail = text.closest(".figure > [transform*=scale]");
        if (size < 11 && !thumbnail) faults.push(`${text.textContent} has ${size.toFixed(1)} px`);
    }
    for (const svg of player.querySelectorAll(".canvas > svg")) {
        const [drawn, room] = [svg, svg.parentNode].map((each) => each.getBoundingClientRect());
        if (!within(drawn, room)) faults.push(`${svg.parentNode.ariaLabel.split(".")[0]} is clipped`);
    }
    for (const words of player.querySelectorAll(".sentence, h3, figcaption, .code")) {
        const cut = words.scrollWidth > words.clientWidth + 1 || words.scrollHeight > words.clientHeight + 3;
        const size = parseFloat(getComputedStyle(words).fontSize);
        if (cut || size < 11) faults.push(`${words.textContent} is cut`);
    }
    return faults;
}"""
# The middle of the piece that stands for a node.
PIECE = """(player, [bar, at]) => {
    const panel = player.getRootNode().player.stage.staged.find((each) => each.map);
    const { first, bars } = panel.map.layout;
    const [x, y, width, height] = panel.box(first[bar < 0 ? bars.length + bar : bar] + at);
    const frame = panel.canvas.getBoundingClientRect();
    return [frame.x + x + width / 2, frame.y + y + height / 2];
}"""


def link(name):
    return link_fields(Workspace().with_example(EXAMPLES[name]))


def faults_in_both_views(app):
    faults = app.page.locator(".player").evaluate(FAULTS)
    app.click("Finished circuit", role="radio")
    expect(app.page.locator(".player .sentence")).to_contain_text("✓ equivalent")
    return faults + [f"finished: {fault}" for fault in app.page.locator(".player").evaluate(FAULTS)]


def test_every_example_opens_whole_and_legible(app):
    app.open()
    faults = {}
    for name, example in EXAMPLES.items():
        expect(app.move(**link(name)).field("Formula")).to_have_value(example.text)
        faults[name] = faults_in_both_views(app)
    assert not {name: found[:3] for name, found in faults.items() if found}


def test_a_table_opens_whole_and_legible_and_a_row_is_followed(app, shared):
    app.open(formula="true").upload(shared / "tables" / "penguins.train.csv")
    assert not faults_in_both_views(app)
    app.page.get_by_role("combobox", name="Follow").click()
    app.click("Follow a row", role="option")
    app.fill("Row", 2)
    expect(app.page.locator(".player .sentence")).to_have_text(re.compile(r"Row 2 takes.* × .* = \d"))
    expect(app.page.locator(".player .card")).to_contain_text("species = Adelie")
    assert not app.page.locator(".player").evaluate(FAULTS)
    app.fill("Row", 9_999)
    assert "There is no row 9,999" in app.text()


def test_the_map_names_a_node_opens_it_and_fills_in(app):
    page = app.open(**link("paths")).page
    expect(page.locator(".view").first).to_contain_text(re.compile("east, east.*east, south.*south"))
    page.mouse.move(*(middle := page.locator(".player").evaluate(PIECE, [-2, 0])))
    expect(page.locator(".map figcaption")).to_contain_text("A world passes here with probability 0.333")
    page.mouse.click(*middle)
    expect(page.get_by_role("heading", name="Circuit, a part")).to_be_visible()
    app.click("↑ Up")
    expect(page.get_by_role("heading", name="Circuit, the top")).to_be_visible()

    coloured = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
        .filter((red, at, all) => at % 4 === 0 && Math.abs(red - all[at + 2]) > 40).length"""
    page.mouse.move(0, 0)
    whole = page.locator(".map canvas").evaluate(coloured)
    app.playback("Last step")
    counts = []
    for _ in range(4):
        counts.append(page.locator(".map canvas").evaluate(coloured))
        page.keyboard.press("ArrowLeft")
    assert whole == counts[0] > counts[1] > counts[2] > counts[3]


def test_an_uploaded_circuit_on_a_deep_vtree_is_mapped_and_opened(app):
    page = app.open(view="circuit").page
    app.click("Circuit: ")
    app.upload(("deep.psdd", model_files(chain(1_000))["circuit.psdd"]), nth=-1)
    expect(page.get_by_role("heading", name="Map")).to_be_visible()
    page.mouse.click(*page.locator(".player").evaluate(PIECE, [-500, 0]))
    expect(page.locator(".view").first).to_contain_text(re.compile(r"Circuit, a part.*X(499|50\d)"))


def test_offline_the_map_answers_and_no_click_is_promised(app, browser, tmp_path):
    app.open(**link("rankings"))
    expect(app.page.locator(".player")).to_contain_text("Click a ⊞")
    app.playback("Download a figure")
    (file := tmp_path / "walkthrough.html").write_bytes(app.download("as an offline page"))
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(file.as_uri())
        expect(page.locator(".player")).to_contain_text("A first")
        expect(page.locator(".player")).not_to_contain_text("Click")
        page.locator(".map canvas").click(position={"x": 200, "y": 4})
        expect(page.locator(".popup")).to_contain_text("Decision node with 4 elements")
    expect(app.open().page.locator(".player")).not_to_contain_text("⊞")
