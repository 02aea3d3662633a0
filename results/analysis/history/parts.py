"""What an event did to each category, as figures."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from results.analysis.history.levels import Category, Result
from results.analysis.history.model import Part
from results.analysis.history.sizes import Found


def log_of(pct: float) -> float:
    return math.log1p(max(pct / 100, -1 + 1e-12))


def largest_first(parts: Iterable[Part]) -> tuple[Part, ...]:
    return tuple(sorted(parts, key=lambda part: -abs(log_of(part.performance_pct))))


def parts_of(found: list[Found]) -> Iterator[Part]:
    for course in dict.fromkeys(course for course, _ in found):
        category, moves = course.category, [move for each, move in found if each is course]
        moves.sort(key=lambda move: -abs(move.cause.shift))
        # The average has its own figure, and results share one only with those of their size.
        bands = [[move for move in moves if not move.results], []]
        for move in (each for each in moves if each.results):
            if bands[-1] and move.cause.shift / bands[-1][0].cause.shift < 0.5:
                bands.append([])
            bands[-1].append(move)
        for own in filter(None, bands):
            moved = [*dict.fromkeys(result for each in own for result in each.results)]
            yield part_of(category, moved, [(each.cause.shift, each.cause.half) for each in own])


def part_of(category: Category, moved: list[Result], figures: list[tuple[float, float]]) -> Part:
    """Of the average, unless results are given. Figures are shifts with half their intervals."""
    shift, half = np.mean(figures, axis=0)
    low, pct, high = (100 * np.expm1([shift - half, shift, shift + half])).tolist()
    side = moved[0].side if moved else ""
    whole = {each for each in category.results if each.averaged and each.side == side}
    return Part(
        category=category.name,
        load=category.load,
        results=tuple(dict.fromkeys(result.name for result in moved)),
        identities=frozenset(result.identity for result in moved),
        side=side if {*moved} == whole else "",
        less_is_better=bool(moved) and all(each.less_is_better for each in moved),
        performance_pct=pct,
        interval_pct=(low, high),
    )
