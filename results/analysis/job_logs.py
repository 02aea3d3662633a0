"""fio writes a log for each worker, and each arrives as a run. Here they are put together.

A log's run has the facts `log_worker`, `log_rows` and `log_window`. No stored run is changed.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean, median
from typing import TypeVar

import numpy as np

from results.analysis.dataset import OK, Dataset, Metric, Run, Workload
from results.analysis.formatting import counted

K = TypeVar("K", bound=Hashable)
# Workers of one job share a device fairly evenly. So far apart, they are jobs of their own.
_OTHER_JOB = 10
# Latencies so far apart may be means and maxima, which a log does not tell apart.
_PERHAPS_MAXIMA = 5
_WINDOWS = {"max": "maximum of each window", "unsure": "perhaps the maximum of each window"}


@dataclass(frozen=True, slots=True)
class _Entry:
    row: int  # Its place in the dataset's values.
    run: Run
    metric: Metric
    target: int
    workload: int
    value: float
    job: int = 0  # Its first worker, where logs of one name are from several jobs.
    workers: int = 0  # How many logs were added up.
    window: str = ""

    @property
    def line(self) -> Hashable:
        return self.run.system, self.run.load, self.target, self.workload

    @property
    def is_mean(self) -> bool:
        """Of the log, and not its 95th percentile or its maximum."""
        return self.metric.key.endswith(("_iops", "_bandwidth", "_latency_mean"))

    def number(self, fact: str) -> int:
        text = self.run.facts.get(fact, "")
        return int(text[:9]) if text.isdecimal() else 0


def with_logs_added(dataset: Dataset) -> Dataset:
    logs = [run.id for run in dataset.runs.values() if "log_rows" in run.facts]
    if not logs:
        return dataset
    source = dataset.values
    rows = np.flatnonzero(np.isin(source.run, logs) & (source.status == OK) & (source.workload > 0))
    columns = (source.run, source.metric, source.target, source.workload, source.value)
    entries = [
        _Entry(row, dataset.runs[run], dataset.metrics[metric], *rest)
        for row, run, metric, *rest in zip(
            rows.tolist(), *(column[rows].tolist() for column in columns), strict=True
        )
    ]
    value, workload = source.value.copy(), source.workload.astype(np.int64)
    kept = np.ones(len(value), dtype=bool)
    kept[rows] = False
    workloads = dict(dataset.workloads)
    for entry in _with_windows(list(_added(entries)), dataset.runs.values()):
        own = _workload(dataset.workloads[entry.workload], entry)
        workloads[own.id] = own
        kept[entry.row], value[entry.row], workload[entry.row] = True, entry.value, own.id
    changed = replace(source, value=value, workload=workload)
    values = changed.take(kept)
    return replace(dataset, values=values, workloads=workloads)


def _grouped(entries: Iterable[_Entry], key: Callable[[_Entry], K]) -> dict[K, list[_Entry]]:
    groups = defaultdict(list)
    for entry in sorted(entries, key=lambda each: each.run.id):
        groups[key(entry)].append(entry)
    return groups


def _levels(entries: Iterable[_Entry]) -> dict[tuple[str, int], float]:
    """The median value, by state and metric."""
    groups = _grouped(entries, lambda each: (each.run.state, each.metric.id))
    return {place: median(each.value for each in own) for place, own in groups.items()}


def _added(entries: list[_Entry]) -> Iterator[_Entry]:
    workers = {(each.workload, each.number("log_worker")) for each in entries}
    counts = Counter(workload for workload, worker in workers if worker)
    numbered = []
    for entry in entries:
        if counts[entry.workload] < 2 or not entry.number("log_worker"):
            yield entry
        elif entry.is_mean:  # Percentiles and maxima do not add up.
            numbered.append(entry)
    for line in _grouped(numbered, lambda each: each.line).values():
        jobs = _jobs(line)
        seen: Counter[Hashable] = Counter()
        rounds = defaultdict(list)
        for entry in line:
            worker = entry.number("log_worker")
            name = entry.run.filename.replace(f".{worker}.log", "")
            run = (entry.run.state, name, entry.metric.id, jobs[worker])
            seen[run, worker] += 1  # The same name again is from another repetition.
            rounds[run, seen[run, worker]].append(replace(entry, job=jobs[worker]))
        yield from map(_total, rounds.values())


def _jobs(line: list[_Entry]) -> dict[int, int]:
    """By worker, the first of its job, or 0 if there is one job. A job's are numbered in a row."""
    by_worker = _grouped(line, lambda each: each.number("log_worker"))
    levels = {worker: _levels(own) for worker, own in by_worker.items()}
    workers = sorted(levels)
    jobs = {workers[0]: workers[0]}
    for earlier, worker in pairwise(workers):
        apart: dict[int, bool] = {}  # By metric: in every state, or it may be what has changed.
        for place in levels[earlier].keys() & levels[worker].keys():
            low, high = sorted((levels[earlier][place], levels[worker][place]))
            apart[place[1]] = apart.get(place[1], True) and high > _OTHER_JOB * low
        jobs[worker] = worker if any(apart.values()) else jobs[earlier]
    return jobs if len(set(jobs.values())) > 1 else dict.fromkeys(jobs, 0)


def _total(logs: list[_Entry]) -> _Entry:
    values = [each.value for each in logs]
    if logs[0].metric.unit == "s":
        value = fmean(values, [each.number("log_rows") or 1 for each in logs])
    else:
        value = sum(values)
    return replace(logs[0], value=value, workers=len(logs))


def _with_windows(entries: list[_Entry], runs: Iterable[Run]) -> Iterator[_Entry]:
    """Only a JSON report can say that the logs beside it hold maxima."""
    maxima = {(r.system, r.state, r.load) for r in runs if r.facts.get("log_window") == "max"}
    latencies = []
    for entry in entries:
        run = entry.run
        if (
            run.facts.get("log_window") == "unstated"
            and (run.system, run.state, run.load) in maxima
        ):
            yield replace(entry, window="max")
        elif entry.metric.unit == "s":
            latencies.append(entry)
        else:
            yield entry
    for line in _grouped(latencies, lambda each: (each.line, each.job)).values():
        levels = _levels(each for each in line if each.is_mean)
        far = {
            state
            for (state, metric), level in levels.items()
            if any(
                level > _PERHAPS_MAXIMA * low for (_, same), low in levels.items() if same == metric
            )
        }
        for entry in line:
            unsure = entry.run.state in far and entry.run.facts.get("log_window") == "unstated"
            yield replace(entry, window="unsure") if unsure else entry


def _workload(log: Workload, entry: _Entry) -> Workload:
    """One of its own, so that the total of four workers is not set against that of three."""
    if not (entry.workers or entry.window):
        return log
    words = {
        "first_worker": f"from job {entry.job}" * bool(entry.job),
        "threads": counted(entry.workers, "job") * bool(entry.workers),
        "log_window": _WINDOWS.get(entry.window, ""),
    }
    parameters = {"place": entry.job, "log_window": entry.window}
    window = ["", *_WINDOWS].index(entry.window)
    return replace(
        log,
        id=-(((log.id * 10**4 + entry.job) * 10**4 + entry.workers) * 10 + window),
        label=", ".join(filter(None, [log.label, *words.values()])),
        threads=entry.workers or None,
        parameters={**log.parameters, **{name: one for name, one in parameters.items() if one}},
        words={**log.words, "log_window": words["log_window"]},
    )
