"""not_comparable and missing_cells: why two cells did not pair, or should not have."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from results.analysis.claims import quoted
from results.analysis.columns import ABSENT, Flags, Ints, group, least, split, tally
from results.analysis.dataset import Workload
from results.analysis.facts import HARDWARE, fact_codes, fact_words
from results.analysis.findings.case import Case, Flagged, Instance, system_names
from results.analysis.formatting import counted, listed
from results.analysis.labels import DETAIL
from results.analysis.matching import neighbours
from results.analysis.pairs import Pairs
from results.analysis.rows import digest
from results.analysis.total_members import leftovers
from results.analysis.workloads import (
    RATE_LIMITS,
    conflicts,
    differences,
    limits_compared,
    name_words,
    words_of,
)

_SETUP = ("path", "directory", "engine", "file_size", "percentiles_of")
_TEST_VERSIONS = ("test_version", "_profile")  # As PassMark and Phoronix give them.


@dataclass(frozen=True, slots=True)
class _Cause:
    """A dimension in which cells that were meant as a pair may differ."""

    free: tuple[str, ...]
    describe: Callable[[Case, int, int], str]
    remedy: str


def _generations(case: Case, before: int, after: int) -> str:
    cells = case.cells
    first, second = (
        cells.labels.generations[cells["generation"][each]] for each in (before, after)
    )
    tool = case.metric(before).tool_name
    return f"{tool} {first or 'unknown'} against {second or 'unknown'}"


def _workloads(case: Case, before: int, after: int) -> str:
    first, second = case.workload(before), case.workload(after)
    names = " against ".join(quoted(each.label) if each else "none" for each in (first, second))
    settings = conflicts(first, second) if first and second else []
    return f"{names} ({listed(settings)})" if settings else names


def _targets(case: Case, before: int, after: int) -> str:
    names = (case.cells.labels.targets[case.cells["target"][each]] for each in (before, after))
    return " against ".join(quoted(name) if name else "none" for name in names)


def _units(case: Case, before: int, after: int) -> str:
    first, second = case.metric(before), case.metric(after)
    return f"{first.label} in {first.unit or 'no unit'} against {second.unit or 'no unit'}"


_CAUSES = {
    "tool generations": _Cause(
        ("generation",), _generations, "Run the same version on both sides."
    ),
    "workloads": _Cause(
        ("workload", "generation"),
        _workloads,
        "Run both sides with the same settings, or compare them anyway on the Overview.",
    ),
    "targets": _Cause(
        ("target", "generation"),
        _targets,
        "Merge the targets if they are the same device, or relabel the uploads.",
    ),
    "units": _Cause(("metric", "generation"), _units, "Give both sides in the same unit."),
}


def check(case: Case) -> Iterator[Flagged]:
    unlike = partial(case.gathered, "not_comparable")
    explained = [np.zeros(pairs.count, dtype=bool) for pairs in case.by_state]
    for name, cause in _CAUSES.items():
        instances = [
            instance
            for pairs, done in zip(case.by_state, explained, strict=True)
            for instance in _near_misses(case, pairs, cause, done)
        ]
        template = f"Results of {{}} were not compared, as their {name} differ: {{}}."
        yield from unlike(name, instances, template, cause.remedy)
    yield from unlike(
        "hardware",
        [*_fact_changes(case, HARDWARE), *_typed_hardware_changes(case)],
        "The hardware of {} differs between the sides: {}.",
        "Test both states on the same hardware, or dismiss this if that is the change under test.",
    )
    yield from unlike(
        "setup",
        _fact_changes(case, _setup_facts(case)),
        "The two sides of {} were not tested alike: {}.",
        "If they are different devices, label each upload with its target; else run them alike.",
    )
    yield from unlike(
        "rate limits",
        _workload_changes(case, lambda _, first, second: limits_compared(first, second)),
        "The two sides of {} ran under different rate limits: {}.",
        "Run both under the same limit, or dismiss this if that is the change under test.",
    )
    facts = {name for run in case.cells.labels.runs for name in run.facts}
    yield from unlike(
        "test versions",
        _fact_changes(case, sorted(name for name in facts if name.endswith(_TEST_VERSIONS))),
        "The two sides of {} ran versions of a test that may score differently: {}.",
        "Run the same version on both sides.",
    )
    yield from unlike(
        "settings",
        _workload_changes(case, _other_settings),
        "The two sides of {} are compared although they differ in {}.",
        "Run both with the same settings, or dismiss this if that is the change under test.",
    )
    for pairs, done in zip(case.by_state, explained, strict=True):
        yield from _missing(case, pairs, done)


def _near_misses(case: Case, pairs: Pairs, cause: _Cause, explained: Flags) -> Iterator[Instance]:
    """Uncompared cells of both sides that agree on all but the cause. Marks them explained."""
    cells = case.cells
    open_rows = np.flatnonzero(~pairs.compared & ~explained)
    row_of = np.full(cells.count + 1, ABSENT)
    row_of[pairs.baseline[open_rows]] = row_of[pairs.candidate[open_rows]] = open_rows
    measured = np.append(cells.n > 0, False)
    left, right = (
        side[open_rows][measured[side[open_rows]]] for side in (pairs.baseline, pairs.candidate)
    )
    found: dict[tuple[int, str], list[int]] = {}
    for before, after in neighbours(cells, left, right, [*pairs.sides.shared(*cause.free), "key"]):
        first, second = min(
            ((first, second) for first in before[:20] for second in after[:20]),
            key=lambda both: _distance(case, *both),
        )
        detail = cause.describe(case, first, second)
        found.setdefault((cells["system"][first], detail), []).extend(before + after)
    for (_, detail), members in found.items():
        rows = np.unique(row_of[members])
        explained[rows] = True
        yield case.instance(pairs, rows, detail)


def _distance(case: Case, before: int, after: int) -> int:
    first, second = case.workload(before), case.workload(after)
    return len(differences(first, second)) if first and second else 0


def _setup_facts(case: Case) -> list[str]:
    """Less those that would only repeat another finding."""
    facts = [run.facts for run in case.dataset.runs.values() if "directory" in run.facts]
    repeats = {
        "directory": all(each["directory"] == each.get("path") for each in facts),
        "engine": "ioengine" in case.dataset.compare_across,
    }
    return [name for name in _SETUP if not repeats.get(name)]


def _fact_changes(case: Case, names: Sequence[str]) -> Iterator[Instance]:
    """Compared cells whose runs record these facts differently."""
    cells, runs = case.cells, case.cells.labels.runs
    for name in names:
        texts = [run.facts.get(name) for run in runs]
        codes = fact_codes(name, texts)
        known = np.flatnonzero(codes != ABSENT)
        systems = cells.labels.of_run["system"][known]
        if len(group(systems, codes[known])[1]) == len(np.unique(systems)):
            continue
        values = np.flatnonzero(codes[cells.value_run] != ABSENT)
        owner, code = cells.value_cell[values], codes[cells.value_run[values]]
        first, last = least(owner, code, cells.count), least(owner, -code, cells.count)
        for pairs in case.by_state:
            before, after = pairs.baseline, pairs.candidate
            differs = (first[before] != first[after]) | (last[before] != last[after])
            differs &= pairs.compared & np.isfinite(first[before] + first[after])
            for rows in split(np.flatnonzero(differs), pairs["system"], pairs["target"]):
                sides = (_recorded(texts, cells.runs_of(side[rows])) for side in (before, after))
                yield case.instance(pairs, rows, f"{fact_words(name)} {' against '.join(sides)}")


def _workload_changes(
    case: Case, describe: Callable[[Pairs, Workload, Workload], str]
) -> Iterator[Instance]:
    workloads = case.cells.labels.workloads
    for pairs in case.by_state:
        before, after = case.cells["workload"][pairs.baseline], pairs["workload"]
        unlike = np.flatnonzero(pairs.compared & (before != after))
        for rows in split(unlike, pairs["system"], before, after):
            first, second = workloads[before[rows[0]]], workloads[after[rows[0]]]
            if first and second and (detail := describe(pairs, first, second)):
                yield case.instance(pairs, rows, detail)


def _other_settings(pairs: Pairs, first: Workload, second: Workload) -> str:
    """A job's name matters only where it may stand for settings that the report does not show."""
    renamed = name_words(first) ^ name_words(second)
    states = words_of(" ".join(filter(None, pairs.side_names)))
    harmless = (first.options_of and second.options_of) or renamed <= states
    ignored = RATE_LIMITS | ({"job"} if harmless else set())
    return listed([each.text for each in differences(first, second) if each.setting not in ignored])


def _recorded(texts: Sequence[str | None], runs: Ints) -> str:
    return listed(sorted({quoted(text) for run in runs if (text := texts[run])}), most=3)


def _typed_hardware_changes(case: Case) -> Iterator[Instance]:
    facts, states = case.dataset.system_facts, case.dataset.states
    for pairs in case.by_state if facts else ():
        sides = states[pairs.sides.baseline], states[pairs.sides.candidate]
        for rows in split(np.flatnonzero(pairs.compared), pairs["system"]):
            system = case.dataset.systems[pairs["system"][rows[0]]]
            for name in HARDWARE:
                texts = [facts.get((system, state), {}).get(name, "") for state in sides]
                before, after = fact_codes(name, texts)
                if ABSENT != before != after != ABSENT:
                    detail = f"{fact_words(name)} {' against '.join(map(quoted, texts))}"
                    yield case.instance(pairs, rows, detail)


def _missing(case: Case, pairs: Pairs, explained: Flags) -> Iterator[Flagged]:
    """Details count only where nothing of their tool paired: layouts differ in what they print."""
    labels = case.cells.labels
    block, blocks = group(pairs["system"], pairs["load"], pairs["tool"])
    paired = tally(block[pairs.complete], len(blocks))[block] > 0
    paired |= leftovers(pairs)  # Their total speaks for them.
    rows = np.flatnonzero(~pairs.complete & ~explained & ~(paired & (pairs["role"] == DETAIL)))
    measured = np.append(case.cells.n > 0, False)
    if not len(rows) or not (case.cells["state"] == pairs.sides.baseline).any():
        return
    instances = [case.instance(pairs, part, "") for part in split(rows, pairs["system"])]
    states = [labels.states[side] for side in (pairs.sides.baseline, pairs.sides.candidate)]
    lacking = [
        f"{quoted(state)} lacks {counted(count, 'result')}"
        for state, side in zip(states, (pairs.baseline, pairs.candidate), strict=True)
        if (count := int((~measured[side[rows]]).sum()))
    ]
    sides = np.array([pairs.baseline[rows], pairs.candidate[rows]])
    failed = int(((sides != ABSENT) & (case.cells.failures[sides] > 0)).any(axis=0).sum())
    if case.dataset.history and not failed and (case.cells["state"] > pairs.sides.candidate).any():
        return  # Hosts join and miss rounds, and only the newest can still be made up for.
    metrics = listed(
        list(dict.fromkeys(labels.metrics[each].label for each in np.unique(pairs["metric"][rows])))
    )
    flagged = case.flag(
        "missing_cells",
        (*states, *_gaps(case, pairs, rows)),
        f"{' and '.join(lacking)} on {system_names(instances)}: {metrics}."
        + f" {counted(failed, 'test')} failed." * bool(failed),
        "Run and upload the missing tests, or check the labels of the uploads without a partner.",
        instances,
    )
    finding = replace(flagged.finding, broad_key=f"missing_cells-{digest(*states)}")
    yield replace(flagged, finding=finding, cause=ascii(states))


def _gaps(case: Case, pairs: Pairs, rows: Ints) -> list[tuple[str, str]]:
    """What each system lacks, on which side and why, in words that other data cannot alter."""
    cells, labels = case.cells, case.cells.labels
    why = np.append(np.where(cells.n > 0, 2, cells.failures > 0), 0)  # The last is for ABSENT.
    columns = [pairs[name][rows] for name in ("load", "target", "workload", "metric")]
    columns += [why[side[rows]] for side in (pairs.baseline, pairs.candidate)]
    gap, sample = group(*columns)
    metrics = [(each.tool, each.key, each.unit) for each in labels.metrics]
    names = [
        ascii((labels.loads[load], labels.target_ids[target], labels.workload_ids[work]))
        + ascii((metrics[metric], sides))
        for load, target, work, metric, *sides in np.array(columns)[:, sample].T.tolist()
    ]
    system = pairs["system"][rows]
    return sorted(
        (labels.systems[system[own[0]]].key, digest(*sorted(names[each] for each in gap[own])))
        for own in split(np.arange(len(rows)), system)
    )
