"""Adds the circuit's views to a sampler's story. A large circuit is shown a node at a time, with its map."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from psdd_core.circuit.paths import reach
from psdd_core.drawing.excerpt import ABOVE_BARS, ABOVE_STRIP, most_in, page_in, whole_in
from psdd_core.drawing.layout import size_of
from psdd_core.logic.names import counted
from psdd_core.rows import Indices
from psdd_core.walkthroughs.inspection import Inspection
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.overview import map_view
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.viewer import JUMP
from psdd_core.walkthroughs.walkthrough import Frame, Mark, Walkthrough

_LEGEND = "An element is a blue prime and an orange sub. ⊤ allows anything. A dashed formula is still to do."
_FILLING_FRAMES = 5
"""The nodes whose steps are not told fill the map in at most so many frames."""
_MAP_PIECES = 5_000
_OVERVIEW = "circuit", "map", "vtree"


def staged(story: Walkthrough, window: Window, finished_at: Mapping[int, int]) -> Walkthrough:
    """Supply the views "circuit" and "vtree". `finished_at` has the frame that finishes each told node."""
    whole = whole_in(ABOVE_BARS, window.labels) if window.location == Location() else None
    if whole is None:
        return _with_map(story, window, finished_at)
    drawn = window.inspect(whole)
    views = {**story.views, "circuit": drawn.view(_LEGEND), "vtree": drawn.vtree_view()}
    first, *frames = story.frames
    if frames:
        tree_width, circuit_width = (size_of(views[key].svg)[0] for key in (frames[0].views[0], "circuit"))
        side_by_side = tree_width + circuit_width <= 1.1 * ABOVE_BARS.width
        first = replace(first, views=frames[0].views if side_by_side else ("circuit", "vtree"))
        # The views that take the circuit's place are as wide, so that the tree and the bars stay still.
        width = np.clip(circuit_width / tree_width, 1.4, 1.7).item()
        for key in {frame.views[1] for frame in frames[:-1]} | {view.alternative for view in views.values()}:
            if key:
                views[key] = replace(views[key], width=max(width, views[key].width))
    return _with_cards(replace(story, views=views, frames=[first, *frames]), [drawn])


def _with_map(story: Walkthrough, window: Window, finished_at: Mapping[int, int]) -> Walkthrough:
    """While a tree of primes grows, the map stands beside it. Then the finished node is drawn on its own."""
    opening = window.inspect(most_in(ABOVE_STRIP, window.labels, window.top, window.location.skip))
    first = opening.view(_LEGEND)
    trees = {
        f"t{number}": replace(story.views[f"t{number}"], actions=first.actions) for number in finished_at
    }
    views = {**story.views, **trees, "circuit": first, "vtree": opening.vtree_view()}
    frames, drawings, start, pending = list(story.frames), [opening], 1, set[str]()
    for number, at in finished_at.items():
        location = window.location if number == window.top else Location(window.nodes[number])
        if number == window.top and opening.excerpt.drawn == len(opening.part[number]):
            page = opening
        else:
            page = window.inspect(page_in(ABOVE_STRIP, window.labels, number, location.skip), location)
        drawings.insert(0, page)
        node, vtree = f"node{number}", f"vtree{window.circuit.vnode[number]}"
        views[node] = replace(page.view(_LEGEND), actions=first.actions)
        views[vtree] = views.get(vtree) or page.vtree_view()
        swaps = {"circuit": "tall map", "vtree": vtree}
        for step in range(start, at):
            frames[step] = replace(frames[step], views=[swaps.get(key, key) for key in frames[step].views])
        unfinished = {f"n{child}" for child in page.part if finished_at.get(child, at + 1) > at}
        show = {*frames[at].show, *({f"n{child}" for child in page.part} & set(frames[1].hide))}
        marks: dict[str, Mark] = {**frames[at].marks, **dict.fromkeys(sorted(unfinished), "pending")}
        frames[at] = replace(frames[at], views=(node, "map", vtree), show=sorted(show), marks=marks)
        start, pending = at + 1, pending | unfinished
    made_at, ending = _ending(window, finished_at, frames[-1], len(frames) - 1)
    ending[0] = replace(ending[0], marks={**ending[0].marks, **dict.fromkeys(sorted(pending), "")})
    frames[-1:] = ending
    frames[0] = _opening(frames[0], window)
    strip = map_view(
        window.circuit, {node for each in drawings for node in each.addresses}, JUMP, most=_MAP_PIECES
    )
    assert strip.map
    views["map"] = replace(strip, map=replace(strip.map, made=made_at[strip.map.layout.nodes].tolist()))
    legend = "Each piece is a node. The outlined one is being decomposed, and grey ones are not made yet."
    views["tall map"] = replace(views["map"], legend=legend, hint="", beneath=False, width=0.8)
    return _with_cards(replace(story, views=views, frames=frames), drawings)


def _opening(frame: Frame, window: Window) -> Frame:
    if not (elements := len(window.circuit.elements(window.top))):
        return replace(frame, text="This node is a leaf, and needs no decomposing.", views=_OVERVIEW)
    which = (
        "The root of this PSDD" if window.top == window.circuit.root else "The node at the top of this part"
    )
    text = (
        f"{which} has {counted(elements, 'element')}. Each element pairs a case (the prime, blue) with what "
        "holds in that case (the sub, orange). Press play to watch it being sampled."
    )
    return replace(frame, text=text, views=_OVERVIEW)


def _ending(
    window: Window, finished_at: Mapping[int, int], last: Frame, at: int
) -> tuple[Indices, list[Frame]]:
    """The frame in which each node is made, and the frames from `at` on, which make the untold nodes."""
    circuit, vtree = window.circuit, window.circuit.vtree
    depths = np.zeros(len(vtree.children), int)
    for vnode in reversed(vtree.inner):
        for child in vtree.children[vnode]:
            depths[child] = depths[vnode] + 1 if vtree.children[child] else depths[vnode]
    # -1 marks a node that is still to be made. The nodes outside this part exist from the start.
    made_at = np.where(reach(circuit, window.top) > 0, -1, 0)
    for number, frame in reversed(list(finished_at.items())):
        elements = list(circuit.elements(number))
        children = np.r_[circuit.prime[elements], circuit.sub[elements]]
        made_at[[number, *children[children < len(circuit.kind)]]] = frame
    sizes, depth = np.diff(circuit.first), depths[circuit.vnode]
    if window.location.address:
        last = replace(last, text="Nothing is left to choose, and this part of the circuit is finished.")
    if not sizes[made_at < 0].any():
        return made_at.clip(0), [replace(last, views=_OVERVIEW)]
    text = "Every other node is decomposed in the same way. The map shows them being made."
    frames = [Frame(text, _OVERVIEW, marks=last.marks, major=True, hint="Open any node to see its steps.")]
    levels = np.unique(depth[made_at < 0])
    for some_levels in np.array_split(levels, min(_FILLING_FRAMES, len(levels))):
        new = (made_at < 0) & (depth <= some_levels[-1])
        made_at[new] = at + len(frames)
        nodes = counted(int(np.count_nonzero(sizes[new])), "more node")
        frames.append(Frame(f"Further down the vtree, the sampler makes {nodes}."))
    frames[-1] = replace(last, views=_OVERVIEW)
    return made_at, frames


def _with_cards(story: Walkthrough, drawings: list[Inspection]) -> Walkthrough:
    """Add what the drawings' nodes do when pointed at or clicked. If two draw one node, the later counts."""
    links = {id: list(others) for id, others in story.links.items()}
    details, clicks = dict(story.details), dict(story.clicks)
    for each in drawings:
        for id, others in each.links().items():
            links[id] = list(dict.fromkeys([*links.get(id, ()), *others]))
        details |= each.details()
        clicks |= each.clicks()
    return replace(story, links=links, details=details, clicks=clicks)
