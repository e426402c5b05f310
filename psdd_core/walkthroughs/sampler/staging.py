"""The circuit's views in a sampler's story. A large one is shown a node at a time, with its map."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from psdd_core.drawing.excerpt import OVER_MAP, STAGE, most_in, page_in, whole_in
from psdd_core.drawing.layout import size_of
from psdd_core.drawing.meaning import reach
from psdd_core.logic.names import counted
from psdd_core.rows import Indices
from psdd_core.walkthroughs.inspection import Inspection
from psdd_core.walkthroughs.overview import map_view
from psdd_core.walkthroughs.place import Place
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.viewer import JUMP
from psdd_core.walkthroughs.walkthrough import Frame, Mark, Walkthrough

LEGEND = "Each pair of boxes is an element: prime, then sub. Dashed: still to be decomposed."
WAVES = 5
"""The nodes whose steps are not told fill the map in at most so many frames."""
_PIECES = 5_000
_OVERVIEW = "circuit", "map", "vtree"


def staged(story: Walkthrough, window: Window, joins: Mapping[int, int]) -> Walkthrough:
    """`story` names the views "circuit" and "vtree". `joins` has the frame that finishes each node."""
    whole = whole_in(STAGE, window.meanings) if window.place == Place() else None
    if whole is None:
        return _with_map(story, window, joins)
    seen = window.inspect(whole)
    views = {**story.views, "circuit": seen.view(LEGEND), "vtree": seen.vtree_view()}
    first, *frames = story.frames
    if frames:
        # Each gets its share of the stage. If they are too wide together, the circuit opens alone.
        tree, circuit = (size_of(views[key].svg)[0] for key in (frames[0].views[0], "circuit"))
        together = tree + circuit <= 1.1 * STAGE.width
        first = replace(first, views=frames[0].views if together else ("circuit", "vtree"))
        views["circuit"] = replace(views["circuit"], width=np.clip(circuit / tree, 0.9, 1.6).item())
    return _inspected(replace(story, views=views, frames=[first, *frames]), [seen])


def _with_map(story: Walkthrough, window: Window, joins: Mapping[int, int]) -> Walkthrough:
    circuit, top = window.run.circuit, next(iter(window.part))
    opening = window.inspect(most_in(OVER_MAP, window.meanings, top, window.place.skip))
    first = opening.view(LEGEND)
    trees = {f"t{number}": replace(story.views[f"t{number}"], actions=first.actions) for number in joins}
    views = {**story.views, **trees, "circuit": first, "vtree": opening.vtree_view()}
    frames, seen, start, pending = list(story.frames), [opening], 1, set[str]()
    for number, at in joins.items():
        place = window.place if number == top else Place(window.nodes[number][0])
        page = window.inspect(page_in(OVER_MAP, window.meanings, number, place.skip), place)
        seen.insert(0, page)
        node, vtree = f"node{number}", f"vtree{circuit.vnode[number]}"
        views[node] = replace(page.view(LEGEND), actions=first.actions)
        views[vtree] = views.get(vtree) or page.vtree_view()
        for step in range(start, at):
            swaps = {"circuit": "tall map", "vtree": vtree}
            frames[step] = replace(frames[step], views=[swaps.get(key, key) for key in frames[step].views])
        below = {f"n{child}" for child in page.part if child != number and joins.get(child, at + 1) > at}
        show = [*frames[at].show, *({f"n{child}" for child in page.part} & set(frames[1].hide))]
        marks: dict[str, Mark] = {**frames[at].marks, **dict.fromkeys(sorted(below), "pending")}
        frames[at] = replace(frames[at], views=(node, "map", vtree), show=sorted(set(show)), marks=marks)
        start, pending = at + 1, pending | below
    made, ending = _ending(window, joins, frames[-1], len(frames) - 1)
    ending[0] = replace(ending[0], marks={**ending[0].marks, **dict.fromkeys(sorted(pending), "")})
    frames[-1:] = ending
    frames[0] = _opening(frames[0], opening)
    strip = map_view(circuit, {node for each in seen for node in each.addresses}, JUMP, most=_PIECES)
    assert strip.map
    views["map"] = replace(strip, map=replace(strip.map, made=made[strip.map.layout.nodes].tolist()))
    legend = "A piece is a node, as large as it is likely. Grey: not made yet."
    views["tall map"] = replace(views["map"], legend=legend, hint="", beneath=False, width=0.62)
    return _inspected(replace(story, views=views, frames=frames), seen)


def _opening(frame: Frame, seen: Inspection) -> Frame:
    circuit, top = seen.circuit, seen.excerpt.top
    if not (cases := len(circuit.elements(top))):
        return replace(frame, text="This node is a leaf, and needs no decomposing.", views=_OVERVIEW)
    which = "The root of this PSDD" if top == circuit.root else "The node at the top of this part"
    text = (
        f"{which} has {counted(cases, 'element')}: each pairs a case (the prime, on the left) with what "
        "then holds (the sub). Press play or → to watch it being sampled."
    )
    return replace(frame, text=text, views=_OVERVIEW)


def _ending(window: Window, joins: Mapping[int, int], last: Frame, at: int) -> tuple[Indices, list[Frame]]:
    """The frame that makes each node, and the frames from `at` on, in which the untold ones are made."""
    circuit, tree = window.run.circuit, window.run.vtree
    depths = np.zeros(len(tree.children), int)
    for vnode in reversed(tree.inner):
        depths[list(tree.children[vnode])] = [
            depths[vnode] + bool(tree.children[c]) for c in tree.children[vnode]
        ]
    made = np.where(reach(circuit, [next(iter(window.part))])[:, 0] > 0, -1, 0)
    for number, frame in reversed(list(joins.items())):
        elements = list(circuit.elements(number))
        children = np.r_[circuit.prime[elements], circuit.sub[elements]]
        made[[number, *children[children < len(circuit.kind)]]] = frame
    sizes, depth = np.diff(circuit.first), depths[circuit.vnode]
    levels = np.unique(depth[made < 0])
    if window.place.address:
        last = replace(
            last, text="Only leaves remain below this node, so this part of the circuit is finished."
        )
    if not sizes[made < 0].any():
        return made.clip(0), [replace(last, views=_OVERVIEW)]
    text = (
        f"So far {sizes[made > 0].sum():,} elements are made. Every other node is decomposed in the same way."
    )
    frames = [Frame(text, _OVERVIEW, marks=last.marks, major=True, hint="Open any node for its steps.")]
    for wave in np.array_split(levels, min(WAVES, len(levels))):
        new = (made < 0) & (depth <= wave[-1])
        made[new] = at + len(frames)
        nodes = counted(int(np.count_nonzero(sizes[new])), "more node")
        frames.append(
            Frame(f"The map fills in downwards: {nodes}, with {counted(int(sizes[new].sum()), 'element')}.")
        )
    frames[-1] = replace(last, views=_OVERVIEW)
    return made, frames


def _inspected(story: Walkthrough, seen: list[Inspection]) -> Walkthrough:
    """Where two of them draw one node, the later has its way."""
    links = {id: list(others) for id, others in story.links.items()}
    details, clicks = dict(story.details), dict(story.clicks)
    for each in seen:
        for id, others in each.links().items():
            links[id] = list(dict.fromkeys([*links.get(id, ()), *others]))
        details |= each.details()
        clicks |= each.clicks()
    return replace(story, links=links, details=details, clicks=clicks)
