"""Why a history without an open event may still not be called unchanged. Each is a clause."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from results.analysis.columns import ABSENT
from results.analysis.dataset import Dataset
from results.analysis.formatting import size_text
from results.analysis.history.levels import Category, Levels, Result
from results.analysis.history.model import Event
from results.analysis.history.moves import CategoryCourse, Course
from results.analysis.history.sentences import SUBJECTS
from results.analysis.losses import FAR


def too_noisy(category: str) -> str:
    return f"{SUBJECTS[category]} varies too much from state to state to rule one out"


def young_losses(
    results: Iterable[tuple[Category, Result, Course]],
    events: Sequence[Event],
    states: Sequence[str],
    dataset: Dataset,
) -> Iterator[str]:
    """Results that have lost far in too few states to know their noise, and have no event."""
    for category, result, course in results:
        if course.knows_noise:
            continue
        logs, seen = result.levels.logs, course.search.seen
        first = seen.argmax(axis=1)
        lost = np.nan_to_num(logs[np.arange(len(logs)), first] - logs[:, -1])
        row = int(lost.argmax())
        pct, since = -100 * math.expm1(-lost[row]), states[first[row] :]
        told = any(category.name in it.categories and it.state in since[1:] for it in events)
        if pct >= FAR * result.threshold_pct and not told:
            yield (
                f"{result.name} on {dataset.systems[row].name} is {size_text(pct)} worse than "
                f"in {since[0]}, with too few states to know its noise"
            )


def breaks(
    courses: Sequence[CategoryCourse], states: Sequence[str], baseline: int
) -> Iterator[str]:
    """Categories that began anew after the baseline, on all systems and under all loads."""
    for name in dict.fromkeys(each.category.name for each in courses):
        own = [each.category.average for each in courses if each.category.name == name]
        if (gap := _last_break(own)) and gap[1] > baseline:
            yield (
                f"no result of {SUBJECTS[name]} links {states[gap[0]]} to {states[gap[1]]}, "
                "as the systems, the tests or their labels differ"
            )


def _last_break(tables: Sequence[Levels]) -> tuple[int, int] | None:
    """The newest two states with results between which no row of these tables goes on."""
    seen = ~np.isnan(np.vstack([each.logs for each in tables]))
    places = np.arange(seen.shape[1])
    latest = np.maximum.accumulate(np.where(seen, places, ABSENT), axis=1)[:, :-1]
    linked = (seen & ~np.vstack([each.seams for each in tables]))[:, 1:] & (latest != ABSENT)
    # For each state but the first, the earliest that it or a later one is linked to.
    reach = np.where(linked, latest, len(places)).min(axis=0)
    reach = np.minimum.accumulate(reach[::-1])[::-1]
    tested = np.flatnonzero(seen.any(axis=0)).tolist()
    breaks = [(old, new) for old, new in pairwise(tested) if reach[new - 1] > old]
    return breaks[-1] if breaks else None
