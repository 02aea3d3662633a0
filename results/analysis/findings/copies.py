"""identical_results: values that repeat more exactly than measurements do."""

from collections.abc import Iterator

import numpy as np
from scipy.special import pdtrc

from results.analysis.cells import Cells
from results.analysis.claims import quoted
from results.analysis.columns import ABSENT, Floats, Ints, group, ints, split, stretches, tally
from results.analysis.findings.case import Case, Flagged, Instance
from results.analysis.formatting import CATEGORY_WORDS, listed
from results.analysis.labels import DETAIL, PRIMARY

FEWEST_VALUES = 3
STEADY_RANGE = 0.02  # Even a steady benchmark wanders over this share of its value.
UNLIKELY_CELLS = 1e-4
UNLIKELY_RUN = 1e-6  # Stricter, as there are many more pairs of runs to match by chance.
_FINEST_STEP = 1e-4  # Timers and histograms have steps of their own, however many digits print.


def check(case: Case) -> Iterator[Flagged]:
    files = list(_same_files(case))
    reported = {run for instance in files for run in instance.runs.tolist()}
    cells = [each for each in _same_cells(case) if not reported.issuperset(each.runs.tolist())]
    reported.update(run for instance in cells for run in instance.runs.tolist())
    runs = [each for each in _same_runs(case) if not reported.issuperset(each.runs.tolist())]
    return case.gathered(
        "identical_results",
        "copied",
        [*files, *cells, *runs],
        "Results of {} look copied: {}.",
        "Check them against the original logs; then relabel or exclude the copy, or run it again.",
        always_apart=True,
    )


def _same_files(case: Case) -> Iterator[Instance]:
    cells, labels = case.cells, case.cells.labels
    by_content: dict[tuple[str, str], list[int]] = {}
    for number in np.flatnonzero(np.bincount(cells.value_run)).tolist():
        if (run := labels.runs[number]).sha256:
            by_content.setdefault((run.sha256, run.key), []).append(number)
    for numbers in by_content.values():
        runs = [labels.runs[number] for number in numbers]
        if len({run.upload_id for run in runs}) < 2:
            continue
        places = [f"{run.system.name} in {quoted(run.state)} ({run.load})" for run in runs]
        where = listed(list(dict.fromkeys(places)))
        detail = f"the file {quoted(runs[0].filename)} is uploaded {len(runs)} times, as {where}"
        for system in dict.fromkeys(run.system for run in runs):
            yield Instance(system, detail, _marks(case, numbers), ints(numbers), runs[0].sha256)


def _marks(case: Case, runs: list[int]) -> Ints:
    return case.marks(np.unique(case.cells.value_cell[np.isin(case.cells.value_run, runs)]))


def _scrambled(numbers: Floats, salt: Ints | int = 0) -> Ints:
    """Hashes whose sum stands for a set of values."""
    mixed = numbers.view(np.uint64) + np.asarray(salt).astype(np.uint64) * 0x9E3779B97F4A7C15
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 1):
        mixed ^= mixed >> 31
        mixed *= np.uint64(factor)
    return mixed.view(np.int64)


def _fingerprints(cells: Cells) -> Ints:
    totals = np.zeros(cells.count, dtype=np.int64)
    for part in stretches(len(cells.values)):
        np.add.at(totals, cells.value_cell[part], _scrambled(cells.values[part]))
    return np.unique(totals, return_inverse=True)[1]


def _telling(cells: Cells) -> tuple[Ints, Floats]:
    """The cells whose repetition means something, and each cell's step as a share of its value.

    Zeros, bounds, the size of a test and an index's baseline repeat for good reasons.
    """
    measured = np.flatnonzero(cells.n)
    size = np.zeros(cells.count)
    size[measured] = np.abs(cells.values[cells.start[measured] + cells.n[measured] // 2])
    indexes = np.array([metric.unit == "index" for metric in cells.labels.metrics], dtype=bool)
    routine = (size == 0) | cells.bounded | (indexes[cells["metric"]] & (size == 100))
    routine |= (cells["direction"] == 0) & (cells["role"] != PRIMARY)
    step = (cells.resolution / size).clip(_FINEST_STEP, 1)
    return np.flatnonzero(~routine), step


def _odds(step: Floats) -> Floats:
    """That an honest run repeats a value."""
    return (step / STEADY_RANGE).clip(max=1)


def _same_cells(case: Case) -> Iterator[Instance]:
    """Within a system, tool, category and target: conditions that share their values."""
    cells = case.cells
    telling, step = _telling(cells)
    prints = _fingerprints(cells)
    block, blocks = group(*(cells[name] for name in ("system", "tool", "category", "target")))
    item, _ = group(cells["workload"], cells["metric"], cells["generation"])
    alike, sample = group(block[telling], item[telling], prints[telling])
    repeats = tally(block[telling[sample[tally(alike, 0) > 1]]], len(blocks))
    for members in split(telling[repeats[block[telling]] >= FEWEST_VALUES], block):
        line, lines = group(cells["state"][members], cells["load"][members])
        column, columns = group(item[members])
        grid = np.full((len(lines), len(columns)), ABSENT)
        grid[line, column] = members
        yield from _copies_in(case, grid, np.where(grid == ABSENT, ABSENT, prints[grid]), step)


def _copies_in(case: Case, grid: Ints, prints: Ints, step: Floats) -> Iterator[Instance]:
    """The grid has a line per condition. Each copy is named once, beside its first original."""
    cells, copies = case.cells, set()
    originals: dict[int, list[tuple[int, Ints]]] = {}
    for first in range(len(grid)):
        shared = (grid[first] != ABSENT) & (grid != ABSENT)
        same = shared & (prints[first] == prints)
        for second in np.flatnonzero(same.sum(axis=1) >= FEWEST_VALUES).tolist():
            if second > first and second not in copies:
                equal = np.flatnonzero(same[second])
                if _suspicious(cells, grid[first, shared[second]], grid[first, equal], step):
                    copies.add(second)
                    originals.setdefault(first, []).append((second, equal))
    for first, found in originals.items():
        leads = [grid[line, equal[0]] for line, equal in [(first, found[0][1]), *found]]
        names = [case.condition(cells["state"][cell], cells["load"][cell]) for cell in leads]
        involved = np.concatenate([grid[[first, line]][:, equal].ravel() for line, equal in found])
        metric = case.metric(leads[0])
        category = "" if metric.category == "other" else f"{CATEGORY_WORDS[metric.category]} "
        count = min(len(equal) for _, equal in found)
        detail = f"{count:,} {metric.tool_name} {category}values are the same in {listed(names)}"
        subject = " ".join(sorted(map(case.subject, leads)))
        yield case.of_cells(case.system(leads[0]), involved, detail, subject)


def _suspicious(cells: Cells, shared: Ints, equal: Ints, step: Floats) -> bool:
    """All values repeat and are not just one-digit ones, or more repeat than chance allows."""
    if len(equal) == len(shared):
        return bool((step[equal] <= 0.1).any())
    odds = _odds(step[shared]) ** cells.n[shared]
    fine = (odds < 0.1) & (cells["role"][shared] != DETAIL)
    repeated = int(np.isin(shared[fine], equal).sum())
    return repeated >= FEWEST_VALUES and pdtrc(repeated - 1, odds[fine].sum()) < UNLIKELY_CELLS


def _same_runs(case: Case) -> Iterator[Instance]:
    """One run among several that turns up again under another condition."""
    cells, labels = case.cells, case.cells.labels
    telling, step = _telling(cells)
    used = np.zeros(cells.count, dtype=bool)
    used[telling] = True
    item, _ = group(cells["metric"], cells["target"], cells["workload"])
    count, of_cell = len(labels.runs), -np.log(_odds(step))
    totals, surprise, sizes = np.zeros(count, np.int64), np.zeros(count), np.zeros(count, np.int64)
    for part in stretches(len(cells.values)):
        counted = part.start + np.flatnonzero(used[cells.value_cell[part]])
        cell, run = cells.value_cell[counted], cells.value_run[counted]
        np.add.at(totals, run, _scrambled(cells.values[counted], item[cell]))
        np.add.at(surprise, run, of_cell[cell])
        np.add.at(sizes, run, 1)
    prints = np.unique(totals, return_inverse=True)[1]
    runs = np.flatnonzero((surprise > -np.log(UNLIKELY_RUN)) & (sizes >= FEWEST_VALUES))
    runs = runs[tally(prints[runs], count)[prints[runs]] > 1]
    state, load = labels.of_run["state"], labels.of_run["load"]
    for twins in split(runs, labels.of_run["system"], prints):
        names = list(dict.fromkeys(case.condition(state[each], load[each]) for each in twins))
        if len(names) > 1:
            first = labels.runs[twins[0]]
            yield Instance(
                first.system,
                f"a run of {quoted(first.filename)} has the same values in {listed(names)}",
                _marks(case, twins.tolist()),
                twins,
                " ".join(sorted(labels.runs[each].sha256 for each in twins)),
            )
