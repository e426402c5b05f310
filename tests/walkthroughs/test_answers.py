from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.experiments.frequencies import CountedRows
from psdd_core.queries.evidence import Posterior
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.reading import table_from_bytes
from psdd_core.walkthroughs.query.answers import answers
from psdd_core.walkthroughs.query.evidence import EnteredEvidence
from psdd_core.walkthroughs.query.exports import answers_page, bars_csv
from psdd_core.walkthroughs.query.worlds import ranking, world_words
from psdd_core.workspace.jobs.answering import filled_table
from tests.circuit.brute import chain


def column(shown, name):
    return next(each for each in shown.columns if each.name == name)


def test_a_value_of_weight_zero_is_not_impossible():
    example = EXAMPLES["enrolment"]
    settings = {"ordering": "K, L", "marginalize": 0, "compress": "none", "pseudocount": 0}
    prior = Posterior(psdd.sample(example.formula, train=example.data(), **settings))
    # The formula allows L, P and A without K, which no student took.
    unseen = column(answers(prior, EnteredEvidence(clicks=(("L", 1), ("K", 0)))), "A").bars[0]
    assert (unseen.figure, unseen.impossible) == ("0", False)
    forbidden = column(answers(prior, EnteredEvidence(clicks=(("P", 0),))), "A").bars[0]
    assert forbidden.impossible and forbidden.prior == pytest.approx(0.67)


def test_a_value_too_rare_for_a_float_is_not_impossible():
    rare = chain(2).with_parameters(np.array([0, -2000, np.log(0.5), np.log(0.5), 0]))
    assert not Posterior(rare).distributions()[0].impossible[1]


def test_impossible_evidence_has_no_chance_and_no_worlds():
    prior, evidence = Posterior(psdd.sample("A -> B")), EnteredEvidence(clicks=(("A", 1), ("B", 0)))
    assert answers(prior, evidence).probability == "" and ranking(prior, evidence, 5).worlds == []


def test_wide_worlds_are_told_briefly():
    first = np.zeros(1000, np.int8)
    first[4], second = 1, np.zeros(1000, np.int8)
    assert world_words(chain(1000), first) == "All 1,000 variables false, except X5"
    assert world_words(chain(1000), second, first) == "Like the first, but ¬X5"


def test_no_name_ends_the_exported_script():
    circuit = chain(2)
    circuit = replace(circuit, vtree=replace(circuit.vtree, variables=("</script>", "<!--")))
    page = answers_page(circuit, EnteredEvidence(), 5, None)
    assert page.count("</script>") == 1 and "<!--" not in page


def test_bars_that_few_rows_can_check_are_called_guesses():
    lines = "rain,yes,long\n" * 30 + "sun,no,\n" * 25 + "sun,yes,short\n" * 3 + "fog,no,long\n" * 2
    data = Dataset.of(table_from_bytes(f"sky,wet,coat\n{lines}".encode()))
    model = psdd.sample(data.formula, train=data.rows)
    prior, table = Posterior(model), CountedRows.of(data)

    sunny = answers(prior, evidence := EnteredEvidence(clicks=(("sky_sun", 1),)), table=table)
    assert (sunny.support, sunny.is_guess) == ("28 of 60 rows match.", False)
    assert [(bar.label, bar.rows) for bar in column(sunny, "wet").bars] == [("yes", 3), ("no", 25)]
    # Only three of the sunny rows say which coat was worn.
    assert column(sunny, "coat").is_guess and not column(sunny, "wet").is_guess
    assert bars_csv(model, evidence, table).splitlines()[-1].endswith(",3,1.0")

    foggy = answers(prior, EnteredEvidence(clicks=(("sky_fog", 1),)), table=table)
    assert foggy.is_guess and foggy.support.startswith("Only 2 of 60 rows match")
    unseen = answers(prior, EnteredEvidence(clicks=(("sky_fog", 1), ("wet", 1))), table=table)
    assert unseen.is_guess and unseen.support.startswith("No row")
    assert not answers(prior, evidence).support and not answers(prior, evidence).is_guess


def test_a_number_column_has_its_expected_value_and_a_range_is_one_piece_of_evidence():
    ages = np.random.default_rng(0).gamma(6, 5, 2000).round()
    prior = Posterior(psdd.sample("true", train=pd.DataFrame({"age": ages, "old": ages > 40})))
    age = column(answers(prior, EnteredEvidence()), "age")
    assert float(age.expected) == pytest.approx(ages.mean(), abs=0.5)
    assert len(age.histogram.widths) == len(age.bars) > 7

    young = answers(prior, EnteredEvidence(clicks=tuple((bar.variable, 0) for bar in age.bars[3:])))
    [(words, variables)] = young.chips
    limit = float(words.removeprefix("age < "))
    assert len(variables) == len(age.bars) - 3
    assert float(column(young, "age").expected) == pytest.approx(ages[ages < limit].mean(), abs=0.5)


def test_filled_cells_come_first_and_say_how_sure_they_are():
    lines = "rain,yes\n" * 30 + "rain,no\n" * 10 + "sun,no\n" * 20
    data = Dataset.of(table_from_bytes(f"sky,wet\n{lines}rain,\n".encode()))
    model = psdd.sample(data.formula, train=data.rows[:-1], marginalize=0, compress="none", pseudocount=0)
    preview = filled_table(model, data).preview
    assert (preview.names, preview.numbers, preview.cells) == (
        ["wet", "sky"],
        ["61"],
        [["→ yes (75%)", "rain"]],
    )
    assert preview.content.decode() == f"sky,wet\n{lines}rain,yes\n"
