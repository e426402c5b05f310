"""How LearnPSDD and Strudel begin: the mutual information, the Chow-Liu tree and the vtree."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from psdd_core.drawing import vtree
from psdd_core.drawing.layout import MUTED, cell, digraph, label, short_name, svg, table
from psdd_core.errors import TooLargeError
from psdd_core.figures import fixed
from psdd_core.learners.growth.loop import SHORTLIST, Search
from psdd_core.learners.growth.starts import chow_liu_tree
from psdd_core.learners.strudel import FlowSearch
from psdd_core.limits import PAIRED_VARIABLES
from psdd_core.logic.names import counted
from psdd_core.rows import Floats, Indices
from psdd_core.vtrees.learned import ties
from psdd_core.vtrees.spanning import top_down
from psdd_core.walkthroughs.walkthrough import Card, Frame, Table, View

MATRIX, TREE = 10, 30
"""The most variables that are drawn in the matrix, and in the tree."""


def opening(search: Search, sampled: bool) -> tuple[dict[str, View], list[Frame]]:
    """The views and frames before the first circuit. `sampled` says that growth starts from a sampled one.

    A column with several values is one variable here, as it is for the learners.
    """
    data, information = search.data, search.data.information
    if information is None:
        raise TooLargeError(
            f"Grow can show up to {PAIRED_VARIABLES:,} variables. To learn from more, use the Compare page."
        )
    formula, scopes = data.formula, data.coding.scopes
    owners = {variable: column.name for column in formula.columns for variable in column.variables}
    firsts = (formula.variables[scope[0]] for scope in scopes)
    names = [short_name(owners.get(variable, variable)) for variable in firsts]
    x, y = divmod(int(information.argmax()), len(names))
    strongest = f" The strongest pair is {names[x]} and {names[y]}." if x != y else ""
    shape = vtree.vtree_graph(search.draft.vtree, limit=TREE, columns=formula.columns)
    views = {"information": _matrix(names, information), "vtree": View("Vtree", svg(shape), vtree.LEGEND)}
    frames = [
        Frame(
            f"Set {counted(round(data.valid.total), data.unit)} aside for validation. On the other "
            f"{data.train.total:,.0f}, measure the mutual information of each pair of variables, which is "
            f"how much one tells about the other.{strongest}",
            ["information"],
            focus=[_pair(x, y)] if x != y else [],
            line=0,
            major=True,
        )
    ]
    tied = ""
    if ties(formula, scopes):
        tied = " To keep the circuit small, the variables of each constraint also stay close together."
    if isinstance(search, FlowSearch):
        parent = chow_liu_tree(formula, information, scopes)
        views["tree"], root = _tree(names, information, parent), int(parent.argmin())
        words = (
            f"Hang the tree from its centre, {names[root]}. Then make a vtree, in which each variable is "
            "paired with the vtree of its children."
        )
        if search.parent is None:
            words = (
                "The formula would be too large on this tree's vtree, so Strudel takes a vtree and a tree "
            )
            words += "that follow the formula instead."
        frames += [
            Frame(
                "Link the pairs that have the most information, without making a cycle, until all the "
                f"variables are connected. The result is the Chow-Liu tree.{tied}",
                ["information", "tree"],
                marks={_pair(x, y): "chosen" for x, y in enumerate(parent.tolist()) if y >= 0},
                line=1,
            ),
            Frame(words, ["tree", "vtree"], focus=[f"t{root}"], line=2),
        ]
    else:
        words = (
            "Make a vtree by dividing the variables in two, again and again, so that the two sides share as "
            f"little information as possible.{tied}"
        )
        words = "A sampled circuit brings its own vtree, so none is learned." if sampled else words
        frames.append(Frame(words, ["information", "vtree"], line=1))
    card = _strongest(names, information)
    return views, [replace(frame, card=card) for frame in frames]


def first_sentence(search: Search, sampled: bool) -> str:
    """The sentence that says where the first circuit comes from."""
    free = search.data.formula.says_nothing
    if isinstance(search, FlowSearch):
        cut = "" if free else " Whatever the formula forbids is left out."
        return f"Compile the tree into a circuit, with a node for each variable and value of its parent.{cut}"
    if sampled:
        return "Start from the circuit that the sampler draws with Explore's settings."
    if free:
        return "Start from the factorized circuit, in which all the variables are independent."
    return "Start from the formula, compiled on this vtree into its smallest circuit."


def _strongest(names: Sequence[str], information: Floats) -> Card:
    xs, ys = np.triu_indices(len(names), 1)
    best = np.argsort(-information[xs, ys], kind="stable")[:SHORTLIST]
    rows = [
        (f"{names[x]}, {names[y]}", fixed(information[x, y])) for x, y in zip(xs[best], ys[best], strict=True)
    ]
    return Card("The strongest pairs", [Table((), rows)])


def _pair(x: int, y: int) -> str:
    return f"pair{min(x, y)}-{max(x, y)}"


def _matrix(names: Sequence[str], information: Floats) -> View:
    shown = sorted(np.argsort(-information.max(1), kind="stable")[:MATRIX].tolist())
    largest = max(information.max(), 1e-9)

    def entry(x: int, y: int) -> str:
        if x == y:
            return cell("–", color="white")
        shade = f"0.59 {0.55 * information[x, y] / largest:.3f} 1"
        return cell(fixed(information[x, y]), id=_pair(x, y), bgcolor=shade, color="lightgray", height="34")

    # A long name would widen its column, so columns are headed by numbers instead.
    numbered = any(len(names[x]) > 6 for x in shown)
    heads = {x: str(at) if numbered else names[x] for at, x in enumerate(shown, 1)}
    sides = {x: f"{names[x]} ({head})\u2002" if numbered else head for x, head in heads.items()}
    rows = [[cell(sides[x], border="0", align="right"), *(entry(x, y) for y in shown)] for x in shown]
    header = [cell(text, border="0") for text in ("", *heads.values())]
    graph = digraph()
    graph.node("matrix", table(header, *rows, cellspacing="3"), shape="plain")
    some = ""
    if len(names) > MATRIX:
        some = f" Of {len(names):,} variables, the {MATRIX} with the strongest links are shown."
    return View(
        "Mutual information", svg(graph), f"In nats, with 1 added to each count. 0 means independent.{some}"
    )


def _tree(names: Sequence[str], information: Floats, parent: Indices) -> View:
    graph = digraph(ordering="out")
    root, *others = top_down(parent)
    for x in (root, *others[: TREE - 1]):
        graph.node(f"t{x}", label(names[x]), id=f"t{x}", shape="box", style="filled,rounded")
        if x != root:
            weight = f" {fixed(information[x, parent[x]])}"
            graph.edge(f"t{parent[x]}", f"t{x}", weight, id=_pair(x, int(parent[x])), fontcolor=MUTED)
    some = f" The top {TREE} of {len(names):,} variables are shown." if len(names) > TREE else ""
    return View("Chow-Liu tree", svg(graph), f"Each variable depends on its parent alone.{some}")
