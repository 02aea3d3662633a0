"""What an event cost when it was acknowledged, and whether it has clearly cost more since."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from results.analysis.dataset import Size
from results.analysis.history.levels import Result
from results.analysis.history.moves import CategoryCourse, Course, Move

Found = tuple[CategoryCourse, Move]


def sizes(found: Sequence[Found]) -> tuple[Size, ...]:
    """Also of results that it does not name, since later states may show that they had a share."""
    return tuple(size for size, _ in _measured(found, only_moved=False))


def has_grown(found: Sequence[Found], seen: Sequence[Size]) -> bool:
    """A metric's results are paired by size, so workloads and targets may change their names."""
    known = by_metric(seen)
    if {(it.category.name, it.category.load) for it, _ in found} - {key[:2] for key in known}:
        return True
    for now, course in sorted(_measured(found, only_moved=True), key=lambda it: it[0].shift):
        threshold = course.search.threshold if course else math.inf
        if alike := known[now.category, now.load, now.metric]:
            if is_worse(now, alike.pop(), threshold):
                return True
        elif -now.shift > max(threshold, now.half):
            return True
    return False


def by_metric(seen: Sequence[Size]) -> defaultdict[tuple[str, ...], list[Size]]:
    """By category, load and metric, with the worst last."""
    known = defaultdict[tuple[str, ...], list[Size]](list)
    for size in sorted(seen, key=lambda size: -size.shift):
        known[size.category, size.load, size.metric].append(size)
    return known


def is_worse(now: Size, then: Size, threshold: float) -> bool:
    return then.shift - now.shift > threshold + max(then.half, now.half)


def _measured(found: Sequence[Found], *, only_moved: bool) -> Iterator[tuple[Size, Course | None]]:
    for whole in dict.fromkeys(whole for whole, _ in found):
        category, moves = whole.category, [move for each, move in found if each is whole]
        lead = min(moves, key=lambda move: (bool(move.results), -abs(move.cause.shift)))
        named: dict[Result | None, Move] = {it: move for move in moves for it in move.results}
        results = (None, *category.results) if category.results[1:] else category.results
        if only_moved and lead.results:
            results = ()
        headlines = () if only_moved else whole.headlines
        for result in dict.fromkeys((*results, *headlines, *named)):
            course = whole.course_of(result) if result else whole.average
            figures = course.size_like(named.get(result, lead)) if course else (0.0, 0.0)
            if figures:
                metric = result.metric if result else ""
                yield Size(category.name, category.load, metric, *figures), course
