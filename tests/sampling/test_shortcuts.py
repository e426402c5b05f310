from dataclasses import replace
from random import Random
from types import SimpleNamespace

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.sampling import budget
from psdd_core.sampling.settings import Settings
from tests.sampling.oracle import random_formula
from tests.sampling.test_sampler import random_settings
from tests.stability.pinned import sampled


def test_shortcuts_give_what_running_the_algorithm_every_time_gives(monkeypatch):
    rng = Random(8)
    cases = [(EXAMPLES[name].formula, Settings(seed=1)) for name in ("phi2", "phi4", "phi7")]
    for _ in range(60):
        formula = random_formula(rng)[0]
        cases.append((formula, replace(random_settings(rng, formula.variables), relax=rng.choice([None, 2]))))
    quick = [sampled(*case) for case in cases]

    def start(self, *args, start=budget.ElementBudget.__init__, **options):
        """Shortcuts are for chance alone, and this chooser only passes its answers on."""
        start(self, *args, **options)
        chance = self.chooser
        self.chooser = SimpleNamespace(
            ordering=chance.ordering, coin=chance.coin, compression=chance.compression
        )

    monkeypatch.setattr(budget.ElementBudget, "__init__", start)
    monkeypatch.setattr(budget, "LoneVariable", None)
    monkeypatch.setattr(budget, "KnownPartitions", None)
    assert [sampled(*case) for case in cases] == quick
