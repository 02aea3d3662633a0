"""What later gains leave of an event."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from results.analysis.columns import Flags
from results.analysis.dataset import Dataset, System
from results.analysis.formatting import listed
from results.analysis.history.model import Event, Part
from results.analysis.history.moves import CategoryCourse, Course
from results.analysis.history.parts import largest_first, log_of, part_of

Courses = Mapping[tuple[str, str], CategoryCourse]  # By category and load.
_CLEARLY = 4.0  # Standard errors.


def with_ends(
    dataset: Dataset, states: Sequence[str], courses: Courses, events: list[Event]
) -> list[Event]:
    """An event ends once later gains have made up for it, or goes on where they have not."""
    threshold = math.log1p(dataset.threshold_pct / 100)
    for place, event in enumerate(events):
        if event.ended or event.undoes:
            continue
        own, way = set(event.systems), -1 if event.worse else 1
        left = [abs(log_of(part.performance_pct)) for part in event.parts]
        steps = {states.index(event.state)}
        for later, other in enumerate(events[place + 1 :], place + 1):
            heals = other.kind == "drift" and event.kind == "step" and event.worse > other.worse
            lasting = heals or (other.kind == "step" and other.state != event.state)
            lasting &= not other.ended
            if not lasting or len(own.intersection(other.systems)) < 0.8 * len(own):
                continue
            for index, part in enumerate(events[place].parts):
                left[index] += way * _shift_of(other, part)
            steps.add(states.index(other.state) + heals)
            events[place] = _eased(events[place], other.until, left[0], threshold)
            if max(left) >= threshold or other.worse == event.worse:
                continue
            behind, parts = _left_behind(dataset, courses, events[place], sorted(steps))
            if len(behind) < len(own):
                # To lose an earlier gain is still a loss.
                back = event.worse and min(left) > -threshold and len(other.systems) <= len(own)
                events[later] = replace(other, undoes=other.undoes or back)
            if not behind:
                events[place] = replace(events[place], ended=other.until, eased=None)
                break
            events[place] = replace(events[place], parts=parts, eased=None)
            if len(behind) < len(own):
                names = listed([system.name for system in behind])
                events[place] = replace(events[place], systems=behind, scope_text=names)
            own, left = set(behind), [abs(log_of(part.performance_pct)) for part in parts]
    return events


def _eased(event: Event, state: str, left: float, threshold: float) -> Event:
    less = event.worse and threshold <= left < -log_of(event.parts[0].performance_pct) - threshold
    return replace(event, eased=(state, 100 * math.expm1(-left)) if less else None)


def _left_behind(
    dataset: Dataset, courses: Courses, event: Event, steps: list[int]
) -> tuple[tuple[System, ...], tuple[Part, ...]]:
    """A gain is named after most systems and results, so each is asked whether it had a share."""
    if event.kind != "step" or not event.worse:
        return (), ()
    own, parts = set(event.systems), []
    members = np.array([each in own for each in dataset.systems])
    down = np.zeros(len(members), dtype=bool)
    for part in event.parts:
        whole, least = courses[part.category, part.load], -log_of(part.performance_pct) / 2
        results = {
            result: (course, rows)
            for result in (*whole.category.results, *whole.headlines)
            if (result.identity in part.identities if part.results else result.averaged)
            if (course := whole.course_of(result))
            if (rows := members & _still_down(course, steps, least)).any()
        }
        average = members & (not part.results) & _still_down(whole.average, steps, least)
        down |= np.any([average, *(rows for _, rows in results.values())], axis=0)
        if average.any():
            parts.append(part_of(whole.category, [], [whole.average.net_over(steps, average)]))
        elif results:
            figures = [course.net_over(steps, rows) for course, rows in results.values()]
            parts.append(part_of(whole.category, list(results), figures))
    return tuple(compress(dataset.systems, down)), largest_first(parts)


def _still_down(course: Course, steps: list[int], least: float) -> Flags:
    """Systems that lost so much over these steps, and have not regained it since."""
    lost = -np.sum([course.change_into(state) for state in steps], axis=0)
    error = np.sqrt(
        course.variance * (1 / course.jumps.weight[:, steps].clip(min=1e-9)).sum(axis=1)
    )
    seen, during = course.search.seen, slice(steps[0], steps[1])
    then = (course.logs * seen)[:, during].sum(axis=1) / seen[:, during].sum(axis=1).clip(min=1)
    now = course.logs[np.arange(len(seen)), (seen * np.arange(seen.shape[1])).argmax(axis=1)]
    least = max(least, course.search.threshold)
    down: Flags = (lost > np.maximum(least, _CLEARLY * error)) & (now - then < least)
    return down


def _shift_of(event: Event, like: Part) -> float:
    """The least that it did to any of the part's results."""
    parts = [it for it in event.parts if (it.category, it.load) == (like.category, like.load)]
    shifts = (
        next(
            (log_of(it.performance_pct) for it in parts if not it.results or own in it.identities),
            0.0,
        )
        for own in like.identities or [None]
    )
    return min(shifts, key=abs)
