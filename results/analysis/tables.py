"""The consolidated table of a system, and the table of a condition."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from results.analysis import formatting
from results.analysis.cells import Cells
from results.analysis.columns import ABSENT, Flags, Ints, group, tally
from results.analysis.model import (
    MISSING,
    Condition,
    ConditionTable,
    LazyRows,
    SystemTable,
    TableRow,
)
from results.analysis.pairs import Pairs
from results.analysis.rows import build_cell, build_row, cell_value

_LINE = ("tool", "target", "workload", "metric")


class Deltas:
    """Each state against the baseline, looked up by cell."""

    def __init__(self, cells: Cells, by_state: Sequence[Pairs]) -> None:
        self.cells = cells
        self.pairs = {pairs.sides.candidate: pairs for pairs in by_state}
        self.row = np.full(cells.count, ABSENT)
        everything = np.arange(cells.count)
        # A cell shows the value that its delta was worked out from, and joins its partner's line.
        self.mode = cells.modes(everything, everything)
        self.workload = cells["workload"].copy()
        for pairs in by_state:
            rows = np.flatnonzero(pairs.complete)
            before, after = pairs.baseline[rows], pairs.candidate[rows]
            self.row[after] = rows
            self.mode[before] = self.mode[after] = pairs.mode[rows]
            self.workload[after] = cells["workload"][before]


@dataclass(frozen=True, slots=True, eq=False)
class Grid:
    """Cells laid out in lines and columns, with ABSENT where there is none."""

    deltas: Deltas
    cells: Ints
    by_generation: Flags
    delta_columns: Sequence[int]

    def row(self, line: int) -> TableRow:
        deltas, cells, labels = self.deltas, self.deltas.cells, self.deltas.cells.labels
        across = self.cells[line].tolist()
        modes = deltas.mode[across].tolist()
        first = next(cell for cell in across if cell != ABSENT)
        metric = labels.metrics[cells["metric"][first]]
        placed = list(zip(across, modes, strict=True))
        scale = formatting.scale_for((cell_value(cells, *each) for each in placed), metric.unit)
        generation = cells["generation"][first] if self.by_generation[line] else 0
        return TableRow(
            metric=metric,
            target=labels.targets[cells["target"][first]],
            workload=labels.workloads[deltas.workload[first]],
            generation=labels.generations[generation],
            display_unit=scale.unit,
            cells=tuple(
                MISSING if cell == ABSENT else build_cell(cells, cell, mode, scale)
                for cell, mode in placed
            ),
            deltas=tuple(
                None
                if cell == ABSENT or deltas.row[cell] == ABSENT
                else build_row(deltas.pairs[int(cells["state"][cell])], int(deltas.row[cell]))
                for cell in (across[column] for column in self.delta_columns)
            ),
        )


def lay_out(deltas: Deltas, chosen: Ints, column: Ints, *lines_by: Ints) -> tuple[Ints, Flags]:
    """A grid of the chosen cells, and which of its lines hold just one generation of several."""
    cells = deltas.cells
    names = [deltas.workload if name == "workload" else cells[name] for name in _LINE]
    line, sample = group(*(each[chosen] for each in (*lines_by, *names)))
    place, places = group(line, column)
    crowded = tally(line[tally(place, len(places))[place] > 1], len(sample))[line] > 0
    line, sample = group(line, cells["generation"][chosen] * crowded)
    grid = np.full((len(sample), column.max(initial=ABSENT) + 1), ABSENT)
    grid[line, column] = chosen
    shown = tally(line[~cells.superseded[chosen]], len(sample)) > 0
    return grid[shown], crowded[sample][shown]


def conditions_of(cells: Cells, chosen: Ints) -> tuple[Ints, tuple[Condition, ...]]:
    """Each chosen cell's condition, and the conditions in display order."""
    column, sample = group(cells["state"][chosen], cells["load"][chosen])
    labels = cells.labels
    return column, tuple(
        Condition(labels.states[cells["state"][cell]], labels.loads[cells["load"][cell]])
        for cell in chosen[sample]
    )


def system_table(deltas: Deltas, system: int, baseline: str | None) -> SystemTable:
    cells = deltas.cells
    chosen = np.flatnonzero(cells["system"] == system)
    column, conditions = conditions_of(cells, chosen)
    compared = [
        place
        for place, condition in enumerate(conditions)
        if condition.state != baseline and Condition(baseline or "", condition.load) in conditions
    ]
    grid = Grid(deltas, *lay_out(deltas, chosen, column), compared)
    return SystemTable(
        system=cells.labels.systems[system],
        baseline=baseline,
        conditions=conditions,
        deltas=tuple(conditions[place] for place in compared),
        rows=LazyRows(len(grid.cells), grid.row),
    )


def condition_table(
    deltas: Deltas, state: int, load: int, systems: Sequence[int] | None = None
) -> ConditionTable:
    cells, labels = deltas.cells, deltas.cells.labels
    chosen = np.flatnonzero((cells["state"] == state) & (cells["load"] == load))
    if systems is not None:
        chosen = chosen[np.isin(cells["system"][chosen], systems)]
    column, sample = group(cells["system"][chosen])
    grid = Grid(deltas, *lay_out(deltas, chosen, column), range(len(sample)))
    return ConditionTable(
        condition=Condition(labels.states[state], labels.loads[load]),
        systems=tuple(labels.systems[system] for system in cells["system"][chosen[sample]]),
        rows=LazyRows(len(grid.cells), grid.row),
    )
