"""One partition, as in the slides: expand, forget, marginalize, compress."""

from collections.abc import Callable
from math import inf

from psdd_core.logic.bdd import FALSE, TRUE
from psdd_core.sampling import steps
from psdd_core.sampling.choices import MARGINALIZE, ORDERING, Choices, Chooser, group_question
from psdd_core.sampling.skeleton import OverBudgetError, Skeleton
from psdd_core.sampling.steps import Branch, Step

Listener = Callable[[Step], None]
Element = tuple[str, int, int]
"""A Branch as a plain tuple, which is several times quicker to make."""


class Partitioner:
    """Makes partitions at one vtree node.

    A choice that is already in `made` stands. Any other is asked of `chooser`, and written there.
    """

    def __init__(self, skeleton: Skeleton, v: int, chooser: Chooser, listen: Listener | None = None) -> None:
        self.skeleton, self.bdds, self.v = skeleton, skeleton.bdds, v
        self.chooser, self.listen = chooser, listen
        self.variables = skeleton.vtree.scope(skeleton.vtree.children[v][0])
        self.was_cut = False
        self.most_nodes = inf
        """OverBudgetError is raised once there are this many BDD nodes."""

    def partition(self, f: int, cap: int, made: Choices) -> list[Element]:
        """The live elements of f. Expansion stops at `cap` live branches; at 0 it does not start."""
        choice = made.get(ORDERING) or made.setdefault(ORDERING, self.chooser.ordering(self.variables))
        if self.listen:
            self.listen(steps.Ordered(choice.answer, Branch("", TRUE, f), choice.by, choice.evidence))
        elements = self._expand(f, choice.answer, cap, made)
        if len(elements) > 1:
            elements.sort(key=lambda element: element[0].partition("/")[0], reverse=True)
            elements = self._compress(elements, made)
        if self.listen:
            self.listen(steps.Partitioned(_branches(elements)))
        return elements

    def _expand(self, f: int, ordering: tuple[int, ...], cap: int, made: Choices) -> list[Element]:
        bdds, listen = self.bdds, self.listen
        free = not bdds.supports[f] & self.skeleton.prime_sides[self.v]
        queue, elements, live, last = [("", TRUE, f)], [], 1, len(ordering)
        for branch in queue:  # breadth first, so that a cap cuts the tree evenly
            name, prime, sub = branch
            depth = len(name)
            if depth == last:
                if sub != FALSE:
                    elements.append(branch)
                elif listen:
                    listen(steps.Dropped(Branch(*branch)))
                continue
            x = ordering[depth]
            if live > cap:
                elements += self._cut(branch, ordering)
            elif free:
                question = "coin", name
                choice = made.get(question) or made.setdefault(question, self.chooser.coin(prime, sub, x))
                if choice.answer == MARGINALIZE:
                    results = [(name + "-", prime, sub)]
                elif live == cap:
                    elements += self._cut(branch, ordering)
                    continue
                else:
                    results, live = self._fork(branch, x, sub, sub), live + 1
                queue += results
                if listen:
                    listen(steps.Tossed(Branch(*branch), x, _branches(results), choice.by, choice.evidence))
            elif (support := bdds.supports[sub]) >> x & 1:
                self._check_effort()
                low, high = bdds.cofactors(sub, x)
                if low != FALSE and high != FALSE:
                    if live == cap:
                        elements += self._cut(branch, ordering)
                        continue
                    live += 1
                queue += self._fork(branch, x, low, high)
                if listen:
                    listen(steps.Expanded(Branch(*branch), x, *_branches(queue[-2:])))
            else:  # a BDD depends on x exactly when φ|x and φ|¬x differ
                end = depth + 1
                while end < last and not support >> ordering[end] & 1:
                    end += 1
                queue.append((name + "-" * (end - depth), prime, sub))
                if listen:
                    listen(steps.Forgot(Branch(*branch), ordering[depth:end], Branch(*queue[-1])))
        return elements

    def _fork(self, branch: Element, x: int, low: int, high: int) -> list[Element]:
        name, prime, _ = branch
        decision = self.bdds.decision
        return [(name + "1", decision(x, FALSE, prime), high), (name + "0", decision(x, prime, FALSE), low)]

    def _cut(self, branch: Element, ordering: tuple[int, ...]) -> list[Element]:
        name, prime, sub = branch
        self.was_cut = True
        self._check_effort()
        rest = self.skeleton.compressed(self.v, sub).items()
        results = [(f"{name}/{i}", self.bdds.conjoin(prime, p), s) for i, (s, p) in enumerate(rest)]
        if self.listen:
            relaxed = self.v in self.skeleton.relaxed
            cut = Branch(*branch), ordering[len(name) :], _branches(results)
            self.listen(steps.Cut(*cut, "relaxation" if relaxed else "budget"))
        return results

    def _compress(self, elements: list[Element], made: Choices) -> list[Element]:
        groups: dict[int, list[Element]] = {}
        for element in elements:
            groups.setdefault(element[2], []).append(element)
        if len(groups) == len(elements):
            return elements
        kept = {element[0]: element for element in elements}
        for sub, group in groups.items():
            if len(group) == 1:
                continue
            names = [element[0] for element in group]
            question = group_question(names)
            if question not in made:
                made[question] = self.chooser.compression([element[1] for element in group], sub)
            chosen, by, why = made[question]
            first = names[chosen[0]]
            if len(chosen) > 1:
                kept[first] = first, self.bdds.disjoin(*[group[i][1] for i in chosen]), sub
                for i in chosen[1:]:
                    del kept[names[i]]
            if self.listen:
                self.listen(steps.Compressed(_branches(group), chosen, Branch(*kept[first]), by, why))
        return list(kept.values())

    def _check_effort(self) -> None:
        """Out of the BDD's own order, each branch can copy most of the BDD."""
        if len(self.bdds.supports) > self.most_nodes:
            raise OverBudgetError


def _branches(elements: list[Element]) -> tuple[Branch, ...]:
    return tuple(Branch(*element) for element in elements)
