"""Which of a file's results are repetitions of each other, and what keeps the others apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from results.parsers.model import Measurement, Run, Workload
from results.parsers.notices import Doubt, Notice, Notices
from results.parsers.texts import listed

_RUN_NUMBER = re.compile(
    r"(?<![a-z])(?:run|try|attempt|iteration|pass)[\W_]{0,3}\d+[\W_]{0,3}", re.IGNORECASE
)


def without_run_number(name: str) -> str:
    return _RUN_NUMBER.sub("", name).strip(" _-,:")


def deal_into_runs(measurements: Iterable[Measurement]) -> list[tuple[Measurement, ...]]:
    """The k-th value of each metric, target and workload belongs to run k."""
    seen: Counter[object] = Counter()
    runs: dict[int, list[Measurement]] = defaultdict(list)
    for one in measurements:
        cell = (one.metric, one.target, one.workload)
        runs[seen[cell]].append(one)
        seen[cell] += 1
    return [tuple(run) for run in runs.values()]


def named_tests(runs: Sequence[Run], *facts: str) -> tuple[Run, ...]:
    """Tests whose facts differ in more than a run number become separate sources."""
    columns = ([without_run_number(run.facts.get(fact, "")) for run in runs] for fact in facts)
    varying = [column for column in columns if len({name.casefold() for name in column}) > 1]
    if not varying:
        return tuple(runs)
    names = (listed(texts) or "Unnamed" for texts in zip(*varying, strict=True))
    return tuple(replace(run, source=name) for run, name in zip(runs, names, strict=True))


def perhaps_other_tests(runs: Sequence[Run], ratio: float, why: str) -> Iterator[Notice]:
    """For runs whose output leaves out a setting: those so far apart may differ in it."""
    levels: dict[object, dict[str, float]] = defaultdict(dict)
    for run in runs:
        for one in run.measurements[:1]:
            levels[one.metric, one.workload][run.key] = one.value or 0
    for found in levels.values():
        if max(found.values()) > ratio * min(found.values()):
            text = f"Runs {listed(found)} are so far apart that they may be different tests. {why}"
            yield Notice("pooled", text, doubt=Doubt(runs=tuple(found)))


def distinct(workloads: Sequence[Workload], names: Sequence[str]) -> list[Workload]:
    """Name those of a run's workloads that their settings do not tell apart."""
    counts = Counter(workloads)
    seen: Counter[Workload] = Counter()
    result = []
    for workload, name in zip(workloads, names, strict=True):
        if counts[workload] > 1 and name != workload.name:
            workload = workload.having(job=name or None)
        seen[workload] += 1
        if seen[workload] > 1:
            workload = workload.having(place=seen[workload])
        result.append(workload)
    return result


def by_disk(runs: Sequence[Run], notices: Notices) -> tuple[Run, ...]:
    """One file's runs of a workload are repetitions, unless they ran on different disks."""
    disks = [
        run.facts.get("directory") or listed(map(_disk, run.facts.get("path", "").split(", ")))
        for run in runs
    ]
    tested: dict[tuple[str, Workload | None], set[str]] = defaultdict(set)
    for run, disk in zip(runs, disks, strict=True):
        for one in run.measurements if disk else ():
            tested[run.source, one.workload].add(disk)
    if not any(len(found) > 1 for found in tested.values()):
        return tuple(runs)
    notices.add(
        "remark",
        f"The same test was run on {' and '.join(sorted(set(filter(None, disks)))[:5])}, which "
        "are taken for different disks and named as targets. Merge the targets if they are one.",
    )
    return tuple(
        replace(
            run,
            measurements=tuple(replace(one, target=disk) for one in run.measurements),
            series=tuple(replace(one, target=disk) for one in run.series),
        )
        for run, disk in zip(runs, disks, strict=True)
    )


def _disk(path: str) -> str:
    """A drive or a device, or else the folder."""
    if drive := re.match(r"([A-Za-z])\\?:(?![^\\/])", path):
        return f"{drive[1].upper()}:"
    if re.match(r"#\d|/dev/(?!shm/)|\\\\\.\\", path):
        return path
    return (re.sub(r"[^\\/]*$", "", path).rstrip("\\/") or ".") if path else ""
