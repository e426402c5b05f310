import numpy as np
import pytest

from psdd_core.circuit.fitting import fit
from psdd_core.sampling.sampler import sample
from psdd_core.teaching.course import course
from psdd_core.teaching.handover import FITTED, with_lesson
from psdd_core.workspace.editing import with_suggestions_updated
from psdd_core.workspace.workspace import Workspace
from tests.workspace.direct import Direct, resolved

PAGES = [page for lesson in course() for page in lesson.moments if page.setup.scene in FITTED]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.title)
def test_explore_gets_the_weights_that_the_lesson_shows(page):
    setup = page.setup
    shown = fit(sample(setup.parsed(), setup.settings()).circuit, setup.data()[0], setup.pseudocount)
    opened = resolved(with_suggestions_updated(with_lesson(Workspace(), setup), Direct())).model
    assert np.array_equal(opened.log_parameters, shown.log_parameters)
