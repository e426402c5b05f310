import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from psdd_core.errors import PsddError
from psdd_core.teaching.course import FOLDER_SETTING, offered, use_folder
from psdd_core.teaching.lesson_files import read_lesson, write_lesson
from psdd_core.teaching.lessons import Lesson, Link, Moment
from psdd_core.teaching.scenes import stage

RELEASED = Path(__file__).parent / "released"
"""Two lessons exactly as release 0.2.0 had them."""
PAGE = 'title = "T"\n[[page]]\ntitle = "First"\n[[page]]\ntitle = "Second"\n'


def read(text):
    return read_lesson(text.encode(), "t.toml")


def elements(moment, solved=False):
    return stage(replace(moment.setup, **(moment.solution if solved else {}))).facts["Elements"]


def test_released_lessons_still_show_what_their_words_say():
    orderings, marginalization = (
        read_lesson((RELEASED / name).read_bytes(), name)
        for name in ("orderings.toml", "marginalization.toml")
    )
    assert (orderings.title, orderings.exercise, len(orderings.moments)) == (
        "Orderings and forgetting",
        "forgetting",
        4,
    )
    first = orderings.moments[0]
    assert "4 elements become 3" in first.answer and (elements(first), elements(first, True)) == ("4", "3")
    overruled = marginalization.moments[2]
    assert (elements(overruled), elements(overruled, True)) == ("1", "2")


@pytest.mark.parametrize("key", offered().lessons)
def test_every_shipped_lesson_and_talk_can_be_saved_and_opened(key):
    lesson = offered().lessons[key]
    assert read(write_lesson(lesson, with_tables=True)) == lesson


def test_odd_text_survives_and_a_table_is_saved_once_and_only_if_asked():
    odd = "a \"\"\" b \\ ''' & = + % # ?\n\t∧ \x07 "
    table = {
        "attached": 'name,x\n"Ann ""A""",1\n',
        "attached-name": "secret.csv",
        "private-given": "name = Ann",
    }
    link = Link("query", "3", tuple(sorted((table | {"formula": odd, "upload": "true"}).items())))
    lesson = Lesson(odd, (Moment(odd.strip(), odd.strip(), link=link, steps=2), Moment("", link=link)))
    whole = write_lesson(lesson, with_tables=True)
    assert read(whole) == lesson and len(tomllib.loads(whole)["table"]) == 1
    without = write_lesson(lesson, with_tables=False)
    assert "Ann" not in without and "secret" not in without
    assert dict(read(without).moments[0].link.fields) == {"formula": odd, "upload": "true"}


def test_a_file_from_a_windows_editor_and_a_pasted_link_are_read():
    text = PAGE + 'text = """\nÉ\nb"""\nlink = "https://example.org/psdd/?v=2&formula=A+%26+B"\n'
    for encoding in "utf-8-sig", "utf-16":
        moment = read_lesson(text.replace("\n", "\r\n").encode(encoding), "t.toml").moments[1]
        assert (moment.text, moment.link) == ("É\nb", Link("explore", "2", (("formula", "A & B"),)))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("text = 3", "The value of text is wrong"),
        ("steps = -1", "steps must be from 0"),
        ('setup = { scene = "partiton", example = "slides" }', "Did you mean partition?"),
        ('setup = { scene = "worlds" }', "needs an example or a formula"),
        ('setup = { example = "slides" }', "names no scene"),
        ('setup = { scene = "worlds", example = "slides", p = nan }', "p must be from 0 to 1"),
        ('setup = { scene = "worlds", formula = "A &" }', "column 4"),
        ('setup = { scene = "worlds", example = "slides", compress = "some" }', "compress is wrong"),
        ('setup = { scene = "worlds", example = "slides" }\ncontrols = ["colour"]', "not a known control"),
        (
            'setup = { scene = "worlds", example = "slides" }\nsolution = { override = ["dice", "", [0]] }',
            "override",
        ),
        ('link = "learn?v=3"', "not a known page"),
        ('link = "query?v=3&seed=x"', "seed is wrong"),
        ('link = "query?v=9"', "format 9"),
        ('link = "query?v=3"\ntable = 1', "no [[table]] number 1"),
        ('link = "query?v=3&attached-reading={\\"drop\\":3}"', "options for reading"),
    ],
)
def test_a_mistake_is_named_with_its_page(line, message):
    with pytest.raises(PsddError) as raised:
        read(PAGE + line)
    assert str(raised.value).startswith("t.toml, [[page]] 2 (“Second”): ") and message in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAGE + "text = oops", "line 6"),
        ("a,b\n1,2\n", "line 1"),
        ("", "no title"),
        ('title = "T"', "no page"),
    ],
)
def test_a_file_that_is_no_lesson_is_refused(text, message):
    with pytest.raises(PsddError, match=f"^t.toml.*{message}"):
        read(text)


def test_a_folder_adds_lessons_and_a_bad_file_hides_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_SETTING, "")
    with pytest.raises(PsddError, match="not a folder with lessons"):
        use_folder(tmp_path)
    for name in "week.toml", "1.toml":
        (tmp_path / name).write_text(PAGE)
    use_folder(tmp_path)
    (tmp_path / "bad.toml").write_text(PAGE + "nonsense\n")
    lessons, [problem] = offered()
    assert lessons["week"].title == lessons["own-1"].title == "T" != lessons["1"].title
    assert problem.startswith("bad.toml") and "line 6" in problem
    with pytest.raises(PsddError, match=r"bad\.toml"):
        use_folder(tmp_path)
