"""Whether a question is answered by its sides or by a history's events."""

from results.analysis import gating, unread
from results.analysis.answer.of_history import answer_of_history
from results.analysis.answer.of_sides import answer_of_sides
from results.analysis.capacity import CapacityInputs
from results.analysis.model import EVERYTHING, Answer, Axis, Filter
from results.analysis.workings import Workings


def answer(
    work: Workings,
    baseline: str | None,
    candidate: str | None,
    where: Filter,
    axis: Axis = "state",
    inputs: CapacityInputs | None = None,
) -> Answer:
    """A history that is asked as a whole answers with its events."""
    whole = (baseline, candidate, where, axis) == (None, None, EVERYTHING, "state")
    if whole and work.dataset.history and work.history().can_answer:
        return answer_of_history(work, work.history())
    pending = lacking(work, work.dataset.unread, baseline, candidate, where, axis)
    found = answer_of_sides(work, baseline, candidate, where, pending, axis, inputs)
    return unread.qualified(found, pending)


def lacking(
    work: Workings,
    files: unread.Unread,
    baseline: str | None,
    candidate: str | None,
    where: Filter,
    axis: Axis,
) -> int:
    """The files that hold the gate of some state that the answer speaks of."""
    apart: set[str] = set()
    if axis != "state" and where.state:
        apart = set(work.dataset.states) - {where.state}
    elif axis == "state" and (baseline or candidate):
        apart = gating.states_apart_from(work, baseline, candidate)
    return unread.outside(files, apart)
