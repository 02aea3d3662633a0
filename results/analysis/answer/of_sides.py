"""The answer for one or more states against a baseline, and what qualifies it."""

from dataclasses import replace

from results.analysis import capacity, doubts, gating, mismatches, rows, unjudged
from results.analysis.answer.lead import in_words
from results.analysis.answer.story import SideResult
from results.analysis.capacity import CapacityInputs
from results.analysis.columns import ABSENT
from results.analysis.combining import remarks
from results.analysis.matching import Sides
from results.analysis.model import Answer, Axis, Filter
from results.analysis.workings import HEAT_CELLS, Workings


def answer_of_sides(
    work: Workings,
    baseline: str | None,
    candidate: str | None,
    where: Filter,
    pending: int,
    axis: Axis = "state",
    inputs: CapacityInputs | None = None,
) -> Answer:
    chosen = work.against_baseline()
    if (baseline, candidate, axis) != (None, None, "state"):
        sides = work.sides(axis, baseline, candidate)
        baseline = work.pairs(sides).side_names[0]
        chosen = [] if ABSENT in (sides.baseline, sides.candidate) else [sides]
    else:
        baseline = work.dataset.baseline
    where = replace(where, role=None, metric=None, search=None, verdict=None)
    results = [_result(work, sides, where, pending) for sides in chosen]
    by_state = [each.pairs for each in results if axis == "state"]
    hosts = capacity.capacity(work.cells, by_state, inputs or CapacityInputs()).rows
    found = in_words(work.cells, baseline, results, hosts, where)
    move = unjudged.without_direction([each.losses for each in results], where)
    found = unjudged.named_in(found, move)
    found = mismatches.named_in(found, mismatches.mismatch(by_state, where))
    found = remarks.qualified(found, work.dataset, by_state, where)
    return doubts.qualified(found, work.dataset, work.cells)


def _result(work: Workings, sides: Sides, where: Filter, pending: int) -> SideResult:
    gate = gating.own_gate(work, sides, where, pending) if sides.axis == "state" else None
    return SideResult(
        work.losses(sides),
        work.pairs(sides).matching(where),
        rows.build_comparison(work.pairs(sides), where, "display"),
        work.impacts(sides, where, ()),
        work.impacts(sides, where, HEAT_CELLS),
        work.sweep_changes(sides) if gate and work.sweeps().count else None,
        work.fleet(sides, where),
        gate,
        confirms=gate is None or gating.finds_a_loss(work, sides, where, gate),
    )
