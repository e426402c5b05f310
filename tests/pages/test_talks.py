"""Every shipped lesson and talk can be taken in the app, and a talk's PDF has every step."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

from psdd_core.teaching.course import course, offered
from psdd_core.teaching.lessons import Moment, Setup
from psdd_core.teaching.slides import page_slide, scene_slide, shows_of
from psdd_core.teaching.talk_exports import talk_html, talk_pdf
from psdd_core.walkthroughs.walkthrough import Table
from tests.browser.driver import give_up


def press(app, label):
    next(button for button in app.button if button.label.startswith(label)).click().run()
    assert not app.exception and not app.error


def answers(app):
    return [each for each in app.get("html") if 'class="moment-words answer"' in each.proto.body]


def title(app):
    return app.subheader[0].value.replace("\\", "").replace(":small[]", "")


def test_the_whole_course_can_be_taken(app_test):
    app = app_test("learn")
    for number, moment in enumerate(moment for lesson in course() for moment in lesson.moments):
        if number:
            press(app, "Next")
        assert (title(app), answers(app)) == (moment.title, [])
        press(app, "Show the answer")
        assert len(answers(app)) == 1


@pytest.mark.parametrize("key", ["tour", "slides"])
def test_every_moment_of_a_shipped_talk_is_shown_and_the_workspace_stays(app_test, key):
    app = app_test("learn", lesson=key, formula="P | Q")
    for number, moment in enumerate(offered().lessons[key].moments):
        if number:
            press(app, "Next")
        assert title(app) == moment.title
        if moment.setup:
            [show] = scene_slide(moment).shows
            assert all(
                show.walkthrough.find(name) is not None for name in (moment.setup.at, moment.until) if name
            )
    assert app.session_state["visit"].workspace.formula == "P | Q"


def test_a_moment_without_its_table_says_so(app_test, tmp_path, monkeypatch):
    (tmp_path / "own.toml").write_text(
        'title = "T"\n[[page]]\ntitle = "A"\nlink = "query?v=3&upload=true&table=a--"'
    )
    monkeypatch.setenv("PSDD_LESSONS", str(tmp_path))
    assert "table that the talk does not hold" in app_test("learn", lesson="own").error[0].value


def test_the_pdf_has_a_page_for_each_step_with_its_words_on_the_page():
    if not shutil.which("pdftotext"):
        give_up("no pdftotext")
    setup = Setup("partition", "ordered", "slides", ordering="B, C, A")
    markup = '#panic() $x$ <b> @me "q" ∧ ¬'
    slides = [
        scene_slide(Moment(markup, f"{markup} **bold**", "A task", "Theanswer", setup, until="forgot")),
        scene_slide(Moment("Long " * 60, "word " * 900 + "x" * 300, setup=setup, steps=1)),
        scene_slide(Moment("Only words", "- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |")),
    ]
    boxes = subprocess.run(
        ["pdftotext", "-bbox", "-", "-"], input=talk_pdf(markup, slides), capture_output=True
    )
    pages = fromstring(boxes.stdout).findall(".//{*}page")
    texts = [" ".join(word.text for word in page) for page in pages]
    # The ordering, two branches, the forgetting and the answer, and then one page for each other moment.
    assert len(pages) == 5 + 1 + 1
    assert all("#panic() $x$ <b> @me" in text for text in texts[:5]) and "forgotten" in texts[3]
    assert ["Theanswer" in text for text in texts[:5]] == [False] * 4 + [True]
    assert texts[5].count("word") == 900
    for word in (word for page in pages for word in page):
        assert (
            float(word.get("xMin")) >= 20
            and float(word.get("xMax")) <= 940
            and float(word.get("yMax")) <= 535
        )


def test_the_manuals_lesson_opens_on_its_own_table(app_test, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/teaching.md").read_text("utf-8")
    (tmp_path / "own.toml").write_text(manual.split("```toml")[1].split("```")[0], "utf-8")
    monkeypatch.setenv("PSDD_LESSONS", str(tmp_path))
    app = app_test("learn", lesson="own")
    press(app, "Next")
    [([bars], _)] = app.session_state["recorded"].values()
    assert "40 of 100" in " ".join(fromstring(bars.walkthrough.views["bars"].svg).itertext())
    assert not app.session_state["visit"].workspace.uses_upload


def test_an_exported_talk_holds_nothing_that_the_clicker_never_reaches():
    shows = shows_of([Table(["total"], [["seen"]]), Table(["name"], [["Unreached"]])])
    page = talk_html("T", [page_slide(Moment("A", steps=1), shows)])
    assert ">seen<" in page and "Unreached" not in page


def test_the_tour_says_what_its_moments_show(app_test):
    def drawn(number):
        app = app_test("learn", lesson="tour", **{"lesson-page": number})
        [([show], _)] = app.session_state["recorded"].values()
        [view] = show.walkthrough.views.values()
        return " ".join(fromstring(view.svg).itertext())

    def probability(name, bars):
        return float(re.search(rf"{name} true (0\.\d+)", bars)[1])

    wet, without_coat = drawn(4), drawn(5)
    assert probability("Rain", wet) > 0.5 > probability("Hose", wet)
    assert probability("Rain", without_coat) < 0.25 and probability("Hose", without_coat) > 0.75
    # Of the six circuits, the third and the sixth are on the right.
    losses = [float(loss) for loss in re.findall(r"log-likelihood −([\d.]+)", drawn(7))]
    assert len(losses) == 6 and max(losses[2], losses[5]) < sorted(losses)[2] - 0.3
