"""Values gathered into cells: the repetitions of one metric on one system under one condition."""

import numpy as np

from results.analysis import statistics
from results.analysis.columns import (
    ABSENT,
    Flags,
    Floats,
    Ints,
    greatest,
    group,
    least,
    narrow,
    spans,
    split,
    sums,
    tally,
)
from results.analysis.dataset import DOUBTED, LOWER_BOUND, NOT_TESTED, Dataset
from results.analysis.labels import Labels, positions

# A cell's identity, in the order in which cells are sorted and shown.
DIMENSIONS = ("system", "state", "load", "tool", "target", "workload", "metric", "generation")
LINEAR, TRIMMED = 1, 2  # Bits of the way in which a cell is averaged.


class Cells:
    """Columns with one entry per cell; `values`, `value_cell` and `value_run` have one per value.

    Values are sorted by cell, then by size. Entries that hold no value are kept apart, as gaps.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.labels = labels = Labels(dataset)
        self.threshold = dataset.threshold_pct
        self.of_history = dataset.history or bool(dataset.acknowledged)
        source = dataset.values
        run = narrow(positions(list(dataset.runs), source.run))
        used = np.flatnonzero(run != ABSENT)
        run, value, status = run[used], source.value[used], source.status[used]
        cell, self.columns = _identify(dataset, labels, used, run)
        self.count = count = len(self.columns["system"])

        measured = (status <= LOWER_BOUND) & np.isfinite(value)
        order = _by_cell_and_size(np.flatnonzero(measured), cell, value)
        self.values, self.value_cell, self.value_run = value[order], cell[order], run[order]
        self.value_is_bound = status[order] == LOWER_BOUND
        gaps = np.flatnonzero(~measured)
        gaps = gaps[np.argsort(cell[gaps], kind="stable")]
        self._gap_cell, self._gap_run = cell[gaps], run[gaps]

        self.n = tally(self.value_cell, count)
        self.start = np.cumsum(self.n) - self.n
        self.doubted = tally(cell[status == DOUBTED], count)
        self.failures = tally(cell[~measured & (status != NOT_TESTED)], count) - self.doubted
        self.bounded = tally(self.value_cell[self.value_is_bound], count) > 0
        self.positive = tally(self.value_cell[self.values <= 0], count) == 0
        steps = sums(self.value_cell, source.resolution[used[order]], count)
        self.resolution = steps / self.n.clip(min=1)
        self.superseded = self._superseded()
        self._means: dict[int, statistics.Means] = {}

    def __getitem__(self, column: str) -> Ints:
        return self.columns[column]

    @property
    def plain(self) -> Flags:
        """Without a zero, a negative value or a bound, so that an average can take them in."""
        found: Flags = self.positive & ~self.bounded
        return found

    def means(self, mode: int) -> statistics.Means:
        # Two threads may both work this out, to the same result.
        if mode not in self._means:
            self._means[mode] = statistics.means(
                self.values,
                self.value_cell,
                self.n,
                logarithmic=not mode & LINEAR,
                trimmed=bool(mode & TRIMMED),
            )
        return self._means[mode]

    def modes(self, first: Ints, second: Ints) -> Ints:
        """How to average cells that are read side by side."""
        linear = ~(self.positive[first] & self.positive[second])
        trimmed = np.minimum(self.n[first], self.n[second]) >= statistics.TRIM_FROM
        modes: Ints = linear * LINEAR + trimmed * TRIMMED
        return modes

    def averaged(self, chosen: Ints, modes: Ints) -> tuple[Floats, Floats, Floats]:
        """The value, variance and degrees of freedom of each chosen cell."""
        value, variance, freedom = np.empty((3, len(chosen)))
        for mode in np.unique(modes):
            part, means = modes == mode, self.means(int(mode))
            value[part] = means.value[chosen[part]]
            variance[part] = means.variance[chosen[part]]
            freedom[part] = means.freedom[chosen[part]]
        return value, variance, freedom

    def span(self, cell: int) -> slice:
        """Where the cell's values are."""
        start = self.start.item(cell)
        return slice(start, start + self.n.item(cell))

    def gap_runs(self, cell: int) -> list[int]:
        if not len(self._gap_cell):
            return []
        first, last = self._gap_cell.searchsorted((cell, cell + 1))
        return [*self._gap_run[first:last].tolist()]

    def runs_of(self, chosen: Ints) -> Ints:
        """The distinct runs behind the chosen cells."""
        chosen = chosen[chosen != ABSENT]
        first = self._gap_cell.searchsorted(chosen)
        gaps = spans(first, self._gap_cell.searchsorted(chosen + 1) - first)
        values = spans(self.start[chosen], self.n[chosen])
        runs = np.concatenate([self.value_run[values], self._gap_run[gaps]])
        return np.flatnonzero(np.bincount(runs))

    def _superseded(self) -> Flags:
        """Estimates that stand beside the same tool's real value of that quantity."""
        estimates = np.array([metric.estimate for metric in self.labels.metrics], dtype=bool)
        estimate = estimates[self["metric"]]
        superseded = np.zeros(self.count, dtype=bool)
        related = np.flatnonzero(np.isin(self["quantity"], self["quantity"][estimate]))
        family = ("system", "state", "load", "tool", "target", "quantity")
        for members in split(related, *(self[name] for name in family)):
            real = self["workload"][members[~estimate[members] & (self.n[members] > 0)]]
            for cell in members[estimate[members]]:
                workload = self["workload"][cell]
                superseded[cell] = ((real == workload) | (real == 0) | (workload == 0)).any()
        return superseded


def _identify(
    dataset: Dataset, labels: Labels, used: Ints, run: Ints
) -> tuple[Ints, dict[str, Ints]]:
    """Each entry's cell, and each cell's labels."""
    source = dataset.values
    metric = narrow(positions(list(dataset.metrics), source.metric[used]))
    target = narrow(positions(labels.target_ids, source.target[used]))
    workload = narrow(positions(labels.workload_ids, source.workload[used]))
    if min(column.min(initial=0) for column in (metric, target, workload)) == ABSENT:
        raise ValueError("The values name a metric, target or workload that the dataset lacks.")
    condition, _ = group(*(labels.of_run[name] for name in ("system", "state", "load")))
    tool = narrow(labels.of_metric["tool"])[metric]
    cell, sample = group(narrow(condition)[run], tool, target, workload, metric)
    generation = narrow(labels.of_run["generation"])[run]
    if len(labels.generations) > 1:
        generation = _settled(generation, cell, len(sample))
        cell, sample = group(cell, generation)
    columns = {name: narrow(column)[run[sample]] for name, column in labels.of_run.items()}
    columns |= {name: narrow(column)[metric[sample]] for name, column in labels.of_metric.items()}
    own = {"metric": metric, "target": target, "workload": workload, "generation": generation}
    return cell, columns | {name: narrow(column[sample]) for name, column in own.items()}


def _settled(generation: Ints, slot: Ints, count: int) -> Ints:
    """Runs of unknown generation join the known ones beside them, if those all agree."""
    known = generation > 0
    oldest = least(slot[known], generation[known], count)
    newest = greatest(slot[known], generation[known], count)
    agreed = np.where(oldest == newest, oldest, 0).astype(np.int64)
    return np.where(known, generation, agreed[slot])


def _by_cell_and_size(entries: Ints, cell: Ints, value: Floats) -> Ints:
    # Two plain sorts are several times faster than lexsort.
    by_size = entries[np.argsort(value[entries])]
    keys = cell[by_size]
    keys *= len(entries)
    keys += np.arange(len(entries))
    return by_size[np.argsort(keys)]
