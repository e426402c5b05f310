"""What a lesson says is true of the scene beside it."""

import re
from dataclasses import replace
from functools import cache
from html import unescape
from itertools import permutations

import numpy as np
import pytest

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.examples.generators import DIGITS
from psdd_core.parallel import workers
from psdd_core.sampling.sampler import sample
from psdd_core.teaching.course import course
from psdd_core.teaching.exercises import KINDS
from psdd_core.teaching.glossary import glossary
from psdd_core.teaching.scenes import GUESSES, stage

PAGES = {f"{n}.{p}": page for n, lesson in enumerate(course(), 1) for p, page in enumerate(lesson.moments, 1)}
every_page = pytest.mark.parametrize("place", PAGES)

WORKED_OUT = {
    "3.3": {"8", "6"},
    "3.4": {"8"},
    "4.2": {"1.5", "2"},
    "8.2": {"40"},
}
"""Numbers that the student works out. The tests further down check them."""


@cache
def scene(place, **changes):
    with workers(1):
        return stage(replace(PAGES[place].setup, **changes))


def solved(place):
    return scene(place, **PAGES[place].solution)


def sentence(place):
    """The player's, once the answer is shown."""
    at = PAGES[place].solution.get("at", PAGES[place].setup.at)
    return solved(place).walkthrough.frames[solved(place).start(at)].text


def on_screen(shown):
    parts = [*shown.facts.values(), *shown.galleries]
    if shown.walkthrough:
        parts += [f"{frame.text} {frame.card}" for frame in shown.walkthrough.frames]
        for view in shown.walkthrough.views.values():
            parts += [badge for frame in shown.walkthrough.frames for badge in frame.badges.values()]
            parts.append(view.legend)
            parts += map(unescape, re.findall(r">([^<]+)</text>", view.svg))
    return " | ".join(parts)


def numbers(text):
    return set(re.findall(r"(?<![\w.])\d+(?:[.,]\d+)*", text))


def elements(place, **changes):
    return int(scene(place, **changes).facts["Elements"])


@every_page
def test_every_number_and_formula_in_the_text_is_on_the_screen(place):
    page = PAGES[place]
    screen = f"{on_screen(scene(place))} {on_screen(solved(place))}"
    for setup in page.setup, replace(page.setup, **page.solution):
        values = [getattr(setup, name) for name in (*page.controls, "p")]
        screen += " ".join(f" {value:,g}" if not isinstance(value, str) else value for value in values)
    words = f"{page.text} {page.task} {page.answer}"
    assert numbers(words) - numbers(screen) == WORKED_OUT.get(place, set()) - numbers(screen)
    for formula in re.findall(r"¬?\b[A-Z](?: [∧∨→] ¬?[A-Z]\b)+", words):
        assert formula in screen or (place, formula) == ("7.2", "A ∧ ¬P")


@every_page
def test_the_player_starts_where_the_page_says_and_the_task_can_be_done(place):
    page = PAGES[place]
    for shown, at in (scene(place), page.setup.at), (solved(place), page.solution.get("at", page.setup.at)):
        assert not at or shown.walkthrough.find(at) is not None
    assert set(page.solution) <= {*page.controls, "at", "overrides"}
    for label in re.findall(r"[Pp]ress \*\*(.+?)\*\*", page.task):
        assert label in str(scene(place).walkthrough.frames[scene(place).start(page.setup.at)])


def test_no_term_is_used_before_it_is_introduced():
    everyday = {"seed", "size", "query", "support", "split", "flow", "evidence", "PSDD", "variable"}
    introduced = set()
    for place, page in PAGES.items():
        bold = " ".join(re.findall(r"\*\*(.+?)\*\*", f"{page.text} {page.answer}", re.DOTALL)).lower()
        introduced |= {term for term in glossary() if term.lower() in bold}
        assert set(page.terms) <= introduced | everyday, place
    assert {lesson.exercise for lesson in course()} - {""} == set(KINDS)


def test_constraints():
    assert "9 models" in sentence("1.1")
    assert "rules out 2 worlds, which leaves 7" in sentence("1.2")
    assert "L\u2002¬K\u2002P\u2002A | 0 rows" in on_screen(scene("1.3")).replace("\xa0", " ")
    assert (solved("1.4").facts["Worlds"], solved("1.4").facts["Models"]) == ("65,536", "24")
    for shown in scene("1.4"), solved("1.4"):
        without, with_it = (pictures.count("✓") for pictures in shown.galleries.values())
        assert without <= 4 and with_it == 20


def test_elements_and_vtrees():
    assert "With ¬L, it becomes P ∧ A" in sentence("2.1")
    assert "under ¬K" in sentence("2.2") and "With L, the formula becomes A → P" in sentence("2.2")
    assert "14 elements" in sentence("2.3")
    assert sentence("2.4").split()[:4] == ["¬L", "¬K", "P", "A"] and "0.6 × 0.9 = 0.54" in sentence("2.4")
    assert scene("2.5").facts == {"Size": "14 elements", "Models": "9"}
    assert solved("2.5").facts == {"Size": "10 elements", "Models": "9"}


def test_orderings():
    assert (elements("3.1"), elements("3.1", ordering="L, K")) == (4, 3)
    assert sentence("3.1").startswith("K is forgotten under L")
    assert sentence("3.2").startswith("C is forgotten under ¬B") and sentence("3.2").endswith("¬A.")
    assert (elements("3.3"), scene("3.3").facts["Dropped"]) == (4, "2")
    assert (solved("3.4").facts["Elements"], solved("3.4").facts["Dropped"]) == ("5", "3")
    facts = {"".join(order): scene("3.4", ordering=", ".join(order)).facts for order in permutations("ABC")}
    primes = {order: int(fact["Elements"]) + int(fact["Dropped"]) for order, fact in facts.items()}
    assert primes == {"ABC": 6, "BAC": 6, "BCA": 6, "ACB": 7, "CAB": 7, "CBA": 8}


def test_marginalization():
    assert (elements("4.1"), elements("4.1", p=1.0)) == (8, 1)
    assert elements("4.2") > 1 and solved("4.2").facts["Elements"] == "1"
    setup = PAGES["4.2"].setup
    roots = [sample(setup.parsed(), replace(setup.settings(), seed=seed)).root for seed in range(400)]
    counts = np.array([len(root.children) // 2 for root in roots])
    assert (counts.mean(), (counts == 1).mean()) == (
        pytest.approx(1.5**3, abs=0.3),
        pytest.approx(1 / 8, abs=0.05),
    )
    assert (elements("4.3"), solved("4.3").facts["Elements"]) == (1, "2")


def test_compression():
    assert (elements("5.1"), solved("5.1").facts["Elements"]) == (4, "3")
    assert "2 elements have the same sub, D ∧ ¬E" in sentence("5.1")
    assert elements("5.2") > 1 and solved("5.2").facts["Elements"] == "1" and "⊤" in sentence("5.2")
    assert (scene("5.3").facts["Size"], solved("5.3").facts["Size"]) == ("14 elements", "10 elements")


def test_fitting():
    def probabilities(shown):
        cells = re.findall(r'<g id="world\d+">.*?>([^<]+)</text>', shown.walkthrough.views["models"].svg)
        worlds, rows, figures = np.reshape(cells, (3, 9))
        return {world: (int(count), float(p)) for world, count, p in zip(worlds, rows, figures, strict=True)}

    assert "24 rows: 11 with P" in sentence("6.1")
    assert all(rows / 100 == p for rows, p in probabilities(scene("6.2")).values())
    totals = [shown.facts["Log-likelihood"] for shown in (scene("6.2"), solved("6.2"), solved("6.3"))]
    assert totals == ["−150.01", "−151.25", "−150.70"]
    unseen = [probabilities(shown)["L\u2002¬K\u2002P\u2002A"] for shown in (scene("6.3"), solved("6.3"))]
    assert unseen == [(0, 0), (0, round(7 / 104 * 2 / 8 * 1 / 3, 3))]


def test_queries():
    assert "0.67" in sentence("7.1") and "0.67 / 0.82 = 0.817" in sentence("7.2")
    assert "impossible" in scene("7.2", given="A & ~P").walkthrough.frames[0].text
    unseen = scene("7.2", given="L & ~K & P & A").walkthrough.frames[0].text
    assert "probability 0" in unseen and "impossible" not in unseen
    assert "meant" not in next(iter(scene("7.4").galleries.values()))
    assert "¬L ∧ ¬K ∧ P ∧ A" in scene("7.3").walkthrough.frames[-1].text
    assert "L ∧ K ∧ ¬P ∧ ¬A" in sentence("7.3") and "0.433" in sentence("7.3")
    rows = EXAMPLES["enrolment"].data()
    assert ((rows == [1, 1, 0, 0]).all(1).sum(), rows[:, 0].sum()) == (13, 30)
    few, many = (int(shown.facts["Correct"].split()[0]) for shown in (scene("7.4"), solved("7.4")))
    assert few < many < GUESSES
    for lit in re.findall(r'"True: ([^"]*)"', *scene("7.4").galleries.values()):
        assert "".join(str(int(f"S{segment}" in lit)) for segment in range(1, 8)) in DIGITS


def test_knowledge_against_data():
    wrong = [
        next(iter(scene("8.1", rows=rows).galleries.values())).count("✗") for rows in (10, 1_000, 10_000)
    ]
    assert wrong[0] > wrong[1] > wrong[2] == 0
    upper, lower = (line for line in scene("8.2").figure.data if line.name)
    assert np.argmax(np.subtract(upper.y, lower.y)) == 0
    needed = np.exp(np.interp(np.interp(40, upper.x, upper.y), lower.y, np.log(lower.x)))
    assert 3 < needed / 40 < 5
    assert [shown.facts["Rows that break the formula"] for shown in (scene("8.3"), solved("8.3"))] == [
        "0",
        "3",
    ]
    for shown, large in (scene("8.4"), False), (solved("8.4"), True):
        sizes, (best,) = (dots.x for dots in shown.figure.data)
        assert (best > max(sizes) / 2) == large


def test_what_a_weight_means():
    rows = EXAMPLES["enrolment"].data()
    logic, knowledge, probability, ai = rows.T.astype(bool)
    neither = ~logic & ~knowledge
    assert re.search(r"Pr\(¬. ∧ ¬.\) = 0.6\.", sentence("9.1")) and neither.sum() == 60
    assert sentence("9.2").startswith("This weight is Pr(A |") and "= 0.9." in sentence("9.2")
    assert ((neither & probability).sum(), (neither & probability & ai).sum()) == (60, 54)
    assert "No independence" in scene("9.3").walkthrough.frames[1].text
    assert "given L, no other variable tells anything about P, A" in sentence("9.3")
    assert probability[logic & knowledge].mean() != probability[logic & ~knowledge].mean()


@pytest.mark.parametrize(
    ("place", "broken"), [("10.2", "Smooth"), ("10.3", "Decomposable"), ("10.4", "Deterministic")]
)
def test_breaking_one_property_makes_the_pass_wrong(place, broken):
    assert set(scene(place).facts.values()) == {"yes"}
    assert all("✓" in frame.text for frame in scene(place).walkthrough.frames[1:])
    assert [name for name, has_it in solved(place).facts.items() if has_it == "no"] == [broken]
    assert "✗" in sentence(place)


def test_the_broken_circuits_figures():
    assert "= 0.4. Adding up the worlds gives 0.28 + 0.12 = 0.4" in sentence("10.1")
    assert "= 0.6. Adding up the worlds gives 0.6 + 0.6 = 1.2" in sentence("10.2")
    assert f"= 0.4. Adding up the worlds gives 0.28 + 0.096 = {0.4 * 0.7 + 0.6 * 0.2 * 0.8:g}" in sentence(
        "10.3"
    )
    assert f"Rain ∧ ¬Wet with {0.4 * 0.3 + 0.6 * 0.5 * 0.8:g}" in sentence("10.4")
    assert "✓" in solved("10.4").walkthrough.frames[1].text


def test_networks():
    assert "0.6 × 0.5 × 0.9 = 0.27" in sentence("11.1") and sentence("11.3").endswith("= 0.27.")
    assert "left out" in sentence("11.2")
    tags = [shown.walkthrough.frames[0].badges for shown in (scene("11.4"), solved("11.4"))]
    assert (tags[0]["Tuberculosis"], tags[1]["Tuberculosis"], tags[1]["Cancer"]) == (
        "0.0104",
        "0.338",
        "0.371",
    )


def test_no_lesson_points_to_a_place_on_the_screen():
    """A phone and a projector arrange the page differently."""
    for place, page in PAGES.items():
        words = f"{page.text} {page.task} {page.answer}"
        assert not re.search(r"top right|right of ▷|[Tt]he panel|box below|map below|lower one", words), place
