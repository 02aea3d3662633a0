"""Rows and cells as objects, built from the columns only when someone reads them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from hashlib import blake2b
from typing import Literal

import numpy as np

from results.analysis import formatting, statistics
from results.analysis.cells import LINEAR, TRIMMED, Cells
from results.analysis.columns import ABSENT, Flags, finite, finite_range
from results.analysis.formatting import STATUS_WORDS, Scale, counted, listed
from results.analysis.model import Bound, Cell, Comparison, Filter, LazyRows, Row, Status
from results.analysis.pairs import AT_LEAST, AT_MOST, EXACT, UNBOUNDED, Pairs
from results.analysis.statistics import INCONCLUSIVE, NOT_COMPARABLE, VERDICTS
from results.analysis.workloads import RATE_LIMITS, differences, limits_compared, unknown_to_one

Order = Literal["worst", "display"]

ROUNDING_NOTE = "Rounding of the printed values could explain this change. Record more digits."
TRIMMED_NOTE = "It holds only without the trimmed runs. Exclude those that were disturbed."
CHANCE_NOTE = "Among so many systems this could be chance. Run it again on another day."
OTHER_BASE_NOTE = "Each side is an index on a base of its own, so they do not compare."
LUCK_NOTE = (
    "Most of this noise is from day to day, as peers or other states show, "
    "so more runs on one day will not narrow it."
)
_BOUNDS: dict[int, Bound] = {AT_LEAST: "at_least", AT_MOST: "at_most"}
_BOUND_NOTES = {
    AT_LEAST: "The candidate is a lower bound, so the true change may be higher.",
    AT_MOST: "The baseline is a lower bound, so the true change may be lower.",
    UNBOUNDED: "Both values are lower bounds, so the change is unknown. Test with more load.",
}


def digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


def cell_value(cells: Cells, cell: int, mode: int) -> float | None:
    return None if cell == ABSENT else finite(cells.means(mode).value.item(cell))


def build_cell(cells: Cells, cell: int, mode: int, scale: Scale) -> Cell:
    span, value = cells.span(cell), cell_value(cells, cell, mode)
    values, bounds = cells.values[span].tolist(), cells.value_is_bound[span].tolist()
    bounded = any(bounds)
    lacking: Status = "failed" if cells.failures[cell] else "not_tested"
    status: Status = "ok" if values else "doubted" if cells.doubted[cell] else lacking
    places = cells.value_run[span].tolist() + cells.gap_runs(cell)
    runs = [cells.labels.runs[place] for place in places]
    return Cell(
        position=cell,
        state=cells.labels.states[cells["state"][cell]],
        n=len(values),
        value=value,
        status=status,
        lower_bound=bounded,
        text=(
            STATUS_WORDS.get(status, formatting.NOTHING)
            if value is None
            else scale.text(value, lower_bound=bounded)
        ),
        generation=cells.labels.generations[cells["generation"][cell]],
        run_ids=tuple([run.id for run in runs]),
        values=tuple(values),
        scale=scale,
        spread_pct=_spread(cells, cell, len(values)),
        value_bounds=tuple(bounds),
        parts=tuple([part for run in runs for part in run.parts]),
    )


def _spread(cells: Cells, cell: int, n: int) -> float | None:
    if n < 2:
        return None
    plain = cells.means(LINEAR)
    mean, variance = abs(plain.value.item(cell)), plain.variance.item(cell)
    return finite(100 * math.sqrt(variance * n) / mean) if mean else None


def row_key(pairs: Pairs, row: int) -> str:
    labels, at = pairs.cells.labels, pairs.columns
    return f"{labels.metrics[at['metric'][row]].id}-" + digest(
        labels.systems[at["system"][row]].key,
        labels.states[at["state"][row]],
        labels.loads[at["load"][row]],
        labels.target_ids[at["target"][row]],
        labels.workload_ids[at["workload"][row]],
        labels.generations[at["generation"][row]],
    )


def find_row(pairs: Pairs, key: str) -> Row | None:
    metric_id = key.partition("-")[0]
    named = np.array([str(metric.id) == metric_id for metric in pairs.cells.labels.metrics], bool)
    rows = np.flatnonzero(named[pairs["metric"]]).tolist()
    return next((build_row(pairs, row) for row in rows if row_key(pairs, row) == key), None)


def build_row(pairs: Pairs, row: int) -> Row:
    cells, labels, mode = pairs.cells, pairs.cells.labels, int(pairs.mode[row])
    metric = labels.metrics[pairs["metric"][row]]
    sides = int(pairs.baseline[row]), int(pairs.candidate[row])
    scale = formatting.scale_for((cell_value(cells, cell, mode) for cell in sides), metric.unit)
    before, after = (
        None if cell == ABSENT else build_cell(cells, cell, mode, scale) for cell in sides
    )
    has_percent = not pairs.from_zero[row]
    has_interval = has_percent and pairs.bound[row] == EXACT
    needed = _runs_needed(pairs, row)
    repeated = bool(pairs.repeated[row])
    own = pairs.anchor[row]  # A result that only the baseline has keeps its own labels.
    return Row(
        key=row_key(pairs, row),
        system=labels.systems[cells["system"][own]],
        state=labels.states[pairs["state"][row]],
        load=labels.loads[cells["load"][own]],
        target=labels.targets[cells["target"][own]],
        workload=labels.workloads[pairs["workload"][row]],
        metric=metric,
        baseline=before,
        candidate=after,
        display_unit=scale.unit,
        change_pct=finite(pairs.change[row]) if has_percent else None,
        performance_pct=finite(pairs.performance[row]) if has_percent else None,
        ratio=finite(pairs.ratio[row]),
        bound=_BOUNDS.get(int(pairs.bound[row])),
        interval_pct=finite_range(pairs.low[row], pairs.high[row]) if has_interval else None,
        verdict=VERDICTS[pairs.verdict[row]],
        evidence="repeated" if repeated else "single_run" if pairs.compared[row] else None,
        runs_needed=needed,
        notes=(*_side_notes(pairs, row, before, after), *_pair_notes(pairs, row, needed)),
    )


def _too_wide(pairs: Pairs, row: int) -> bool:
    explained = pairs.bound[row] != EXACT or pairs.coarse[row] or pairs.only_trimmed[row]
    return bool(pairs.verdict[row] == INCONCLUSIVE and not (explained or pairs.mostly_luck[row]))


def _runs_needed(pairs: Pairs, row: int) -> int | None:
    if not _too_wide(pairs, row):
        return None
    before, after = (int(pairs.cells.n[side[row]]) for side in (pairs.baseline, pairs.candidate))
    return statistics.runs_needed(
        statistics.margin(
            pairs.shift[row], pairs.cells.threshold, logarithmic=bool(pairs.logarithmic[row])
        ),
        float(pairs.variance_before[row]) * before,
        float(pairs.variance_after[row]) * after,
        have=min(before, after),
    )


def runs_note(needed: int | None) -> str:
    if needed is None:
        return "The runs vary too much for more of them to settle this. Remove the noise first."
    return f"About {needed} runs on each side should settle this."


def _side_notes(pairs: Pairs, row: int, before: Cell | None, after: Cell | None) -> Iterator[str]:
    for side, cell in (("baseline", before), ("candidate", after)):
        if cell is None:
            yield f"The {side} has no matching result."
        elif doubted := int(pairs.cells.doubted[cell.position]):
            yield f"In doubt and not counted: {counted(doubted, 'value')} of the {side}."
        elif failures := int(pairs.cells.failures[cell.position]):
            yield f"{counted(failures, 'run')} of the {side} failed."
        elif cell.status == "not_tested":
            yield f"The {side} was not tested."
    if pairs.other_base[row]:
        yield OTHER_BASE_NOTE
    elif before and after and pairs.verdict[row] == NOT_COMPARABLE:
        yield f"Tool generations {before.generation} and {after.generation} do not compare."


def _pair_notes(pairs: Pairs, row: int, needed: int | None) -> Iterator[str]:
    labels = pairs.cells.labels
    if labels.metrics[pairs["metric"][row]].estimate:
        yield "Estimated by Benchsite, not printed by the tool."
    if not pairs.compared[row]:
        return
    first = labels.workloads[pairs.cells["workload"][pairs.baseline[row]]]
    second = labels.workloads[pairs["workload"][row]]
    if first and second and (unknown := unknown_to_one(first, second)):
        yield f"Only one side records {listed(unknown, most=6)}; the workloads may differ in that."
    unlike = differences(first, second) if first and second else []
    if texts := [each.text for each in unlike if each.setting not in RATE_LIMITS]:
        yield f"The sides differ in {listed(texts)}."
    if limits := limits_compared(first, second):
        yield f"The sides' rate limits differ: {limits}."
    if pairs.bound[row] != EXACT:
        yield _BOUND_NOTES[int(pairs.bound[row])]
    if pairs.coarse[row]:
        yield ROUNDING_NOTE
    if _too_wide(pairs, row):
        yield runs_note(needed)
    if pairs.mostly_luck[row]:
        yield LUCK_NOTE
    if pairs.from_zero[row]:
        yield "The baseline is zero, so there is no percentage."
    elif pairs.half[row] == 0:
        yield "The runs of each side are identical, so the interval shows no spread."
    if pairs.mode[row] & TRIMMED:
        yield "The highest and lowest 20 % of each side's runs are trimmed."
    if pairs.only_trimmed[row]:
        yield TRIMMED_NOTE


def build_comparison(
    pairs: Pairs, where: Filter, order: Order, any_role: Flags | None = None
) -> Comparison:
    """The rows of `any_role` need not have the role that is asked for."""
    (baseline, candidate), threshold = pairs.side_names, pairs.cells.threshold
    selected = pairs.selected(where)
    if any_role is not None and any_role.any():
        wider = pairs.selected(replace(where, role=None))
        selected = np.union1d(selected, wider[any_role[wider]])
    shown = pairs.with_verdict(selected, where.verdict)
    if order == "worst":
        shown = pairs.worst_first(shown)
    counts = np.bincount(pairs.verdict[selected], minlength=len(VERDICTS)).tolist()
    repeated = selected[pairs.has_interval[selected]]
    compared = int(pairs.compared[selected].sum())
    by_chance = statistics.false_alarms(
        pairs.variance_before[repeated] + pairs.variance_after[repeated], threshold
    )
    flagged = int(statistics.has_moved(pairs.verdict[repeated]).sum())
    return Comparison(
        axis=pairs.sides.axis,
        baseline=baseline,
        candidate=candidate,
        threshold_pct=threshold,
        rows=LazyRows(len(shown), lambda place: build_row(pairs, int(shown[place]))),
        pairs=compared,
        counts=dict(zip(VERDICTS, counts, strict=True)),
        single_run_pairs=compared - int(pairs.repeated[selected].sum()),
        by_chance=by_chance,
        chance_text=_chance_text(pairs.repeated[repeated], flagged, by_chance),
    )


def about(expected: float) -> str:
    return "fewer than one" if expected < 1 else f"about {expected:,.0f}"


def _chance_text(repeated: Flags, flagged: int, by_chance: float) -> str:
    if not len(repeated):
        return ""
    basis = "repeated runs" if repeated.all() else "an interval"
    return (
        f"Of {counted(len(repeated), 'pair')} with {basis}, {flagged:,} moved; "
        f"chance alone would explain {about(by_chance)}."
    )
