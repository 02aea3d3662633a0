"""outlier_run, noisy and coarse_values: measurements too rough for the question."""

import math
from collections.abc import Iterator

import numpy as np

from results.analysis.cells import LINEAR, Cells
from results.analysis.claims import quoted
from results.analysis.columns import Flags, Floats, Ints, group, medians, split, sums, tally
from results.analysis.findings.case import Case, Flagged, Instance, system_names
from results.analysis.formatting import counted, size_text, value_text
from results.analysis.labels import DETAIL
from results.analysis.rows import build_row

OUTLIER_GAP_PCT = 10.0
OUTLIER_DEVIATIONS = 7
NOISY_PCT = 5.0
NOISY_SHARE = 0.25


def check(case: Case) -> Iterator[Flagged]:
    cells = case.cells
    judged = (cells["role"] != DETAIL) & (cells["direction"] != 0) & ~cells.bounded
    values, centres = _outliers(cells, judged)
    if len(values):
        yield _outlier_finding(case, values, centres)
    judged[cells.value_cell[values]] = False
    yield from _noisy(case, judged)
    yield from _coarse(case)


def _outliers(cells: Cells, judged: Flags) -> tuple[Ints, Floats]:
    """Values far from the rest of their cell, by the scatter of that rest and of similar cells."""
    chosen = np.flatnonzero(judged & (cells.n >= 3))
    start, n = cells.start[chosen], cells.n[chosen]
    middle = np.zeros(cells.count)
    middle[chosen] = (cells.values[start + (n - 1) // 2] + cells.values[start + n // 2]) / 2
    keep = middle[chosen] > 0
    chosen, start, n = chosen[keep], start[keep], n[keep]
    # A run that gave zero is as far off as one that gave a thousandth.
    offsets = middle[cells.value_cell]  # Worked on in place, as it is as long as the study.
    np.divide(cells.values, offsets, out=offsets)
    np.log(offsets.clip(1e-3, 1e9, out=offsets), out=offsets)
    extreme = np.where(-offsets[start] > offsets[start + n - 1], start, start + n - 1)
    own = offsets[extreme]
    offsets[extreme] = 0
    rest = sums(cells.value_cell, offsets, cells.count)[chosen] / (n - 1)
    squares = sums(cells.value_cell, np.square(offsets, out=offsets), cells.count)[chosen]
    del offsets
    scatter = np.sqrt((squares - rest**2 * (n - 1)).clip(min=0) / (n - 2))
    # What is left of a cell without its extreme understates the noise, by about this much.
    typical = scatter * n / (n - 2.25)
    noise = np.maximum(scatter, cells.resolution[chosen] / middle[chosen] / 2)
    del squares, scatter, start, n
    for similar in ("metric", "tool"):
        np.maximum(noise, medians(cells[similar][chosen], typical), out=noise)
    least_gap = math.log1p(max(OUTLIER_GAP_PCT, 3 * cells.threshold) / 100)
    far = np.abs(own - rest) > np.maximum(OUTLIER_DEVIATIONS * noise, least_gap)
    worst_first = np.argsort(-np.abs(own - rest)[far], kind="stable")
    return extreme[far][worst_first], (middle[chosen] * np.exp(rest))[far][worst_first]


def _outlier_finding(case: Case, values: Ints, centres: Floats) -> Flagged:
    cells, labels = case.cells, case.cells.labels
    instances = [
        Instance(
            labels.runs[cells.value_run[part[0]]].system,
            "",
            case.marks(cells.value_cell[part]),
            cells.value_run[part[:1]],
        )
        for part in split(values, cells.value_run)
    ]
    cell, worst = cells.value_cell[values[0]], labels.runs[cells.value_run[values[0]]]
    unit = case.metric(cell).unit
    runs = [labels.runs[instance.runs[0]] for instance in instances]
    return case.flag(
        "outlier_run",
        sorted((run.sha256, run.key) for run in runs),
        f"{counted(len(runs), 'run')} {'lies' if len(runs) == 1 else 'lie'} far from the other "
        f"repetitions: {case.cell_name(cell)} is {value_text(cells.values[values[0]], unit)} in "
        f"{quoted(worst.filename)}, against about {value_text(centres[0], unit)}.",
        "Exclude a run only if you know what disturbed it; otherwise add more runs.",
        instances,
    )


def _noisy(case: Case, judged: Flags) -> Iterator[Flagged]:
    """A few wide cells are chance; many, or a very wide one, are the set-up."""
    cells = case.cells
    chosen = np.flatnonzero(judged & (cells.n >= 2))
    plain = cells.means(LINEAR)
    deviation = np.sqrt(plain.variance * cells.n)
    spread = np.where(deviation > cells.resolution, 100 * deviation / np.abs(plain.value), 0)
    spread[~np.isfinite(spread)] = 0
    limit = max(NOISY_PCT, 2 * cells.threshold)
    wide = spread[chosen] > limit
    block, blocks = group(*(cells[name][chosen] for name in ("system", "load", "tool")))
    common = tally(block[wide], len(blocks)) >= NOISY_SHARE * tally(block, len(blocks))
    noisy = chosen[wide & (common[block] | (spread[chosen] > 2.5 * limit))]
    for part in split(noisy, cells["tool"]):
        worst = part[spread[part].argmax()]
        metric = case.metric(worst)
        results = counted(len(part), f"{metric.tool_name} result")
        yield case.flag(
            "noisy",
            [metric.tool],
            f"Runs vary by more than {limit:g} % in {results}, "
            f"most for {case.cell_name(worst)} (±{size_text(spread[worst])}).",
            "Stop other work on the machine, let it warm up, and make the runs longer or more.",
            [case.of_cells(case.system(own[0]), own, "") for own in split(part, cells["system"])],
        )


def _coarse(case: Case) -> Iterator[Flagged]:
    by_tool: dict[str, list[tuple[int, str, Instance]]] = {}
    for pairs in case.by_state:
        rows = np.flatnonzero(pairs.coarse & (pairs["role"] != DETAIL) & (pairs["direction"] != 0))
        for part in split(rows, pairs["tool"], pairs["system"]):
            row = build_row(pairs, part[pairs.size[part].argmax()])
            assert row.baseline
            assert row.candidate
            example = (
                f"{row.metric.label} from {row.baseline.text} to {row.candidate.text} "
                f"({row.percent_text})"
            )
            found = (len(part), example, case.instance(pairs, part, row.metric.tool_name))
            by_tool.setdefault(row.metric.tool, []).append(found)
    for tool, entries in by_tool.items():
        counts, examples, instances = zip(*entries, strict=True)
        changes = counted(sum(counts), f"{instances[0].detail} change")
        yield case.flag(
            "coarse_values",
            [tool],
            f"Rounding alone could explain {changes} on {system_names(instances)}, "
            f"such as {examples[0]}.",
            "Upload the tool's own export, which keeps more digits, or use a longer test.",
            instances,
        )
