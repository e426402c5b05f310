import pytest

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.sampling.overrides import reorder
from psdd_core.workspace.editing import opening_workspace, with_suggestions_updated
from psdd_core.workspace.links.link import link_fields, with_link
from psdd_core.workspace.workspace import Workspace
from tests.workspace.direct import resolved

ENROLMENT = Workspace().with_example(EXAMPLES["enrolment"])


def typed(workspace, formula):
    return with_suggestions_updated(workspace.change(formula=formula), resolved(workspace).workers)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_new_problem_keeps_nothing_of_the_example(name):
    by_link, _ = with_link(Workspace(), link_fields(Workspace().with_example(EXAMPLES[name])))
    assert link_fields(typed(typed(by_link, "A |"), "A | Z")) == {"formula": "A | Z"}


def test_an_edited_example_keeps_its_variables_and_settings():
    edited = typed(ENROLMENT, "L | P")
    assert (resolved(edited).formula.variables, edited.compress) == (tuple("LKPA"), "none")


def test_the_users_own_settings_stay():
    own = typed(ENROLMENT.change(marginalize=0.3), "A | B")
    assert (own.marginalize, own.compress) == (0.3, "random")
    assert typed(own.change(compress="none"), "Y | Z").compress == "none"


def test_a_link_keeps_settings_that_equal_those_of_the_example_before():
    opened, _ = with_link(ENROLMENT, {"formula": "Y | Z", "compress": "none"})
    assert typed(opened, opened.formula).compress == "none"


@pytest.mark.parametrize("change", [{"ordering": "B,C,A"}, {"formula": Workspace.formula.replace(" ", "")}])
def test_spacing_does_not_drop_choices_by_hand(change):
    chosen = Workspace(overrides=(reorder((), (2, 1, 0)),))
    assert chosen.change(**change).overrides == chosen.overrides


def test_the_opening_example_is_not_the_default_of_links():
    assert with_link(opening_workspace(), {})[0].example is EXAMPLES["slides"]
    assert with_link(Workspace(), link_fields(opening_workspace()))[0].example is EXAMPLES["rain"]
