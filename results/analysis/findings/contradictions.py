"""against_trend and tools_disagree: results that the rest of the study contradicts."""

import math
from collections.abc import Iterator

import numpy as np

from results.analysis.columns import Flags, Ints, group, numbered, split, tally
from results.analysis.findings.case import Case, Flagged, Instance
from results.analysis.formatting import CATEGORY_WORDS, percent_text
from results.analysis.labels import DETAIL
from results.analysis.pairs import EXACT, Pairs
from results.analysis.statistics import BETTER, WORSE
from results.analysis.summaries import Groups, Rollups

FEWEST_PEERS = 2
CLEAR_GAP_PCT = 10.0


def check(case: Case) -> Iterator[Flagged]:
    yield from case.gathered(
        "against_trend",
        "peers",
        (instance for groups in case.groups for instance in _against_trend(case, groups)),
        "{} moves the other way from its peers: {}.",
        "Check that its states are not swapped and that it had the same load, then run it again.",
        always_apart=True,
    )
    yield from case.gathered(
        "tools_disagree",
        "tools",
        (instance for pairs in case.by_state for instance in _disagreements(case, pairs)),
        "Tools give clearly different changes on {}: {}.",
        "Run both again with the same settings and several repetitions before trusting either.",
    )


def _against_trend(case: Case, groups: Groups) -> Iterator[Instance]:
    everything = np.ones(groups.count, dtype=bool)
    rollups = Rollups(groups, everything, ("system", "tool", "category"))
    at, pairs = rollups.columns, groups.pairs
    for peers in split(
        np.flatnonzero(rollups.size), at["load"], at["tool"], at["category"], at["kind"]
    ):
        verdicts = rollups.verdict[peers]
        for own, other in ((BETTER, WORSE), (WORSE, BETTER)):
            opposed = peers[verdicts == other]
            # The trend must hold for half the systems, and for twice as many as go against it.
            if len(opposed) < max(FEWEST_PEERS, len(peers) / 2, 2 * (verdicts == own).sum()):
                continue
            typical = percent_text(float(np.median(rollups.performance[opposed])))
            clear = np.abs(rollups.performance[peers]) >= 2 * case.cells.threshold
            for index in peers[(verdicts == own) & clear]:
                rows = np.flatnonzero(rollups.parent[groups.of_pair] == index)
                metric = case.cells.labels.metrics[at["metric"][index]]
                detail = (
                    f"{metric.tool_name} {CATEGORY_WORDS[metric.category]} performance is "
                    f"{percent_text(rollups.performance[index])} in "
                    f"{case.condition(at['state'][index], at['load'][index])}, while "
                    f"{len(opposed)} of {len(peers) - 1} other systems show about {typical}"
                )
                yield case.instance(pairs, rows, detail, case.subject(pairs.anchor[rows[0]]))


def _lined_up(pairs: Pairs, usable: Flags) -> list[Ints]:
    """Rows that measure one quantity of one target and workload, whatever the tool."""
    labels = pairs.cells.labels
    workload = numbered(each and each.label for each in labels.workloads)[pairs["workload"]]
    shared = (pairs[name] for name in ("system", "load", "target", "quantity", "category", "kind"))
    line, lines = group(*shared, workload, pairs["direction"] + 1)
    rows = np.flatnonzero(usable)
    _, sample = group(line[rows], pairs["tool"][rows])
    tools = tally(line[rows[sample]], len(lines))
    return split(rows[tools[line[rows]] > 1], line)


def _disagreements(case: Case, pairs: Pairs) -> Iterator[Instance]:
    # Without a target or a workload, two tools' "score" need not be the same thing.
    usable = pairs.compared & (pairs["target"] + pairs["workload"] > 0) & (pairs.bound == EXACT)
    usable &= np.isfinite(pairs.shift) & pairs.logarithmic & (pairs["direction"] != 0)
    usable &= (pairs["role"] != DETAIL) | (pairs["direction"] > 0)
    if not usable.any():
        return
    gap = math.log1p(max(CLEAR_GAP_PCT, 3 * case.cells.threshold) / 100)
    half = np.nan_to_num(pairs.half)
    low = np.minimum(pairs.shift - half, pairs.rounded_low)
    high = np.maximum(pairs.shift + half, pairs.rounded_high)
    named = set()
    for rows in sorted(_lined_up(pairs, usable), key=lambda rows: pairs["role"][rows].min()):
        lowest = rows[pairs.shift[rows].argmin()]
        others = rows[pairs["tool"][rows] != pairs["tool"][lowest]]
        highest = others[pairs.shift[others].argmax()]
        if pairs.shift[highest] - pairs.shift[lowest] < gap or low[highest] <= high[lowest]:
            continue
        # IOPS and bandwidth of one workload are the same disagreement.
        place = tuple(pairs[name][highest] for name in ("system", "load", "target", "workload"))
        if place not in named:
            named.add(place)
            yield _disagreement(case, pairs, rows, highest, lowest)


def _disagreement(case: Case, pairs: Pairs, rows: Ints, first: int, second: int) -> Instance:
    labels = case.cells.labels
    workload = labels.workloads[pairs["workload"][first]]
    what = ", ".join(
        filter(None, [labels.targets[pairs["target"][first]], workload and workload.label])
    )
    figures = " and ".join(
        f"{labels.metrics[pairs['metric'][row]].tool_name} {percent_text(pairs.change[row])}"
        for row in (first, second)
    )
    detail = (
        f"{figures} for {what} in {case.condition(pairs['state'][first], pairs['load'][first])}"
    )
    return case.instance(pairs, rows, detail, case.subject(pairs.anchor[rows[0]]) + what)
