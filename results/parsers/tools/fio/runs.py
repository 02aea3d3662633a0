"""Turn a report's entries into measurements: clones merged, totals added, workloads named."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC

from results.parsers.metrics import measurements
from results.parsers.model import Run, Workload
from results.parsers.notices import Doubt, Notices
from results.parsers.parameters import words
from results.parsers.printed import Printed, added
from results.parsers.repetitions import distinct
from results.parsers.storage_metrics import LATENCIES, RATES
from results.parsers.texts import listed, stated
from results.parsers.tools.fio.jobs import CATALOGUE, Job, Report, Section
from results.parsers.tools.fio.phases import drop_verification, ran_together
from results.parsers.tools.fio.settings import DIRECTIONS, evident_write_share, shared


def to_runs(report: Report, number: int, notices: Notices) -> list[Run]:
    """A report is a run, but a job that repeats an earlier one, by any name, is a further run."""
    notices += report.notices
    groups: dict[tuple[object, ...], list[int]] = defaultdict(list)
    rounds: dict[int, list[tuple[Job, Workload]]] = defaultdict(list)
    for clones in _usable_clones(report.jobs, notices):
        job = _merge(clones)
        workload = _workload(job, report.version, notices)
        earlier = groups[workload, job.settings.path, job.settings.directory]
        # Without its options, it may differ in what is not shown. In one group, they run at once.
        if not earlier or (workload.options_of and job.group not in earlier):
            earlier.append(job.group)
        rounds[len(earlier)].append((job, workload))
    runs = [
        _run(report, f"{number}.{place}".removesuffix(".1"), *zip(*tests, strict=True))
        for place, tests in rounds.items()
    ]
    doubt = Doubt(runs=tuple(run.key for run in runs))
    notices += [replace(notice, doubt=doubt if runs else None) for notice in report.doubts]
    return runs


def _run(report: Report, key: str, jobs: Sequence[Job], workloads: Sequence[Workload]) -> Run:
    workloads = distinct(workloads, [job.name for job in jobs])
    found = [
        measurement
        for job, workload in zip(jobs, workloads, strict=True)
        for measurement in measurements(CATALOGUE, _values(job), workload)
    ]
    facts = {
        "tool_version": report.version,
        "machine": report.machine,
        "job": listed([job.name for job in jobs]),
        "engine": listed([job.settings.engine for job in jobs]),
        "path": listed([job.settings.path for job in jobs]),
        "directory": listed([job.settings.directory for job in jobs]),
        "pacing": listed([job.settings.pacing for job in jobs]),
        "log_window": report.log_window,
        "percentiles_of": listed([s.percentiles_of for j in jobs for s in j.sections.values()]),
    }
    run = Run(key, tuple(found), facts=stated(facts), time=report.time, source=report.source)
    return replace(run, span=_span(report))


def _span(report: Report) -> tuple[float, float] | None:
    """fio prints its report at the end. Its groups follow each other."""
    longest: dict[int, float] = defaultdict(float)
    for job in report.jobs:
        for section in job.sections.values():
            longest[job.group] = max(longest[job.group], section.seconds)
    end = report.timestamp or (report.time and report.time.replace(tzinfo=UTC).timestamp())
    seconds = sum(longest.values())
    return (end - seconds, end) if end and 0.001 <= seconds < end else None


def _usable_clones(jobs: list[Job], notices: Notices) -> list[list[Job]]:
    by_name = defaultdict(list)
    for job in [job for job in jobs if job.name != "All clients"] or jobs:
        shown = tuple(words(job.settings.parameters).values())
        by_name[job.name, job.group, shown].append(job)
    usable = []
    for (name, *_), clones in by_name.items():
        for clone in clones:
            _drop_absent(clone)
            drop_verification(clone, notices)
            _drop_impossible(clone, notices)
        if error := next((clone.error for clone in clones if clone.error), None):
            notices.add("failed", f"Job '{name}' failed with error {error} and is left out.", name)
        elif any(set(clone.sections) - {"sync"} for clone in clones):
            usable.append(clones)
        else:
            notices.add("left_out", f"Job '{name}' shows no I/O and is left out.", name)
    return usable


def _drop_absent(job: Job) -> None:
    """fio prints zeros for what it did not do or did not time. It times engines without I/O too."""
    for section in job.sections.values():
        section.values = {key: one for key, one in section.values.items() if one.value > 0}
    job.sections = {
        name: section
        for name, section in job.sections.items()
        if section.values.keys() & (LATENCIES if name == "sync" else RATES)
        and job.settings.engine not in ("cpuio", "exec")
    }


def _drop_impossible(job: Job, notices: Notices) -> None:
    for section in job.sections.values():
        # The slowest I/O may have begun in the ramp time, which is not counted.
        limits = {"latency_mean": section.seconds, "latency_max": 2 * section.seconds + 60}
        stated = {key: one.value for key, one in section.values.items()}
        if section.seconds and any(stated.get(key, 0) > most for key, most in limits.items()):
            notices.add(
                "left_out",
                f"Job '{job.name}' states a latency longer than the run, "
                "so its latencies are left out.",
                job.name,
            )
            section.values = {k: v for k, v in section.values.items() if k not in LATENCIES}


def _merge(clones: list[Job]) -> Job:
    if len(clones) == 1:
        return clones[0]
    names = dict.fromkeys(name for clone in clones for name in clone.sections)
    loads = [(clone.cpu, clone.threads or 1) for clone in clones if clone.cpu]
    threads = [clone.threads or 0 for clone in clones]
    return replace(
        clones[0],
        threads=sum(threads) if all(threads) else None,
        settings=shared([clone.settings for clone in clones]),
        sections={n: _combine([c.sections[n] for c in clones if n in c.sections]) for n in names},
        cpu=_weighted(loads) if len(loads) == len(clones) else None,
        whole=all(clone.whole for clone in clones),
        verified=any(clone.verified for clone in clones),
    )


def _combine(sections: Sequence[Section]) -> Section:
    """Percentiles cannot be combined, so there are none."""
    combined = Section(count=sum(section.count for section in sections))
    combined.seconds = max((section.seconds for section in sections), default=0)
    for measure in (*RATES, "latency_mean", "latency_max"):
        parts = [(one.values[measure], one.count) for one in sections if measure in one.values]
        if parts and measure in RATES:
            combined.values[measure] = added(value for value, _ in parts)
        elif len(parts) < len(sections) or not parts:
            continue
        elif measure == "latency_max":
            combined.values[measure] = max(value for value, _ in parts)
        elif all(count for _, count in parts):
            combined.values[measure] = _weighted(parts)
    return combined


def _weighted(parts: Sequence[tuple[Printed, float]]) -> Printed:
    total = sum(weight for _, weight in parts)
    return Printed(
        sum(one.value * weight for one, weight in parts) / total,
        sum(one.resolution * weight for one, weight in parts) / total,
    )


def _values(job: Job) -> dict[str, Printed]:
    sections = dict(job.sections)
    mixed = sections.pop("mixed", Section())
    parts = [sections[name] for name in DIRECTIONS if name in sections]
    if (job.whole and ran_together(parts)) or not parts:
        sections["total"] = Section(mixed.values | _combine(parts).values)
    values = {
        f"{name}_{measure}": value
        for name, section in sections.items()
        for measure, value in section.values.items()
    }
    return values | ({"cpu_utilization": job.cpu} if job.cpu else {})


def _workload(job: Job, version: str, notices: Notices) -> Workload:
    seen = [name for name in DIRECTIONS if name in job.sections] if job.whole else []
    workload = job.settings.workload(job.threads, seen, job.name)
    if job.settings.depth_is_capped:
        notices.add(
            "remark",
            f"Job '{job.name}' asks for queue depth {job.settings.depth}, but the "
            f"{job.settings.engine} engine is synchronous: it is recorded as queue depth 1.",
            job.name,
        )
    if workload.write_pct is None and job.settings.directions == tuple(seen) == ("read", "write"):
        reads, writes = (job.sections[name].count for name in seen)
        # The workers of old versions share one random seed.
        copies = 1 if version[:2] not in ("", "1.", "2.") else job.threads or 1
        workload = replace(workload, write_pct=evident_write_share(reads, writes, copies))
    if workload.write_pct is None and not workload.name:
        notices.add(
            "assumed",
            f"This report does not settle the read/write mix of job '{job.name}', so it cannot be "
            "told from other mixes. Run fio with --output-format=json to record it.",
            job.name,
        )
    return _with_syncing(job, workload, notices).having(verify=job.verified or None)


def _with_syncing(job: Job, workload: Workload, notices: Notices) -> Workload:
    """Text lists no options, but times the calls. A call or two per worker only closes the run."""
    calls, workers = job.sections.get("sync"), job.threads or 1
    told = job.settings.parameters.keys() & {"sync", "fsync", "fdatasync", "end_fsync"}
    if told or not calls or 0 < calls.count <= 2 * workers:
        return workload
    workload = workload.having(periodic_sync=True)
    if calls.count and workload.write_pct == 100 and "write" in job.sections:
        period = job.sections["write"].count / calls.count
        if calls.count > 2.5 * period * workers:  # Then one call more or less changes nothing.
            return workload.having(sync_every=max(1, round(period)))
    notices.add(
        "assumed",
        f"This report does not say how often job '{job.name}' syncs, so it cannot be told from "
        "jobs that sync more or less often. Run fio with --output-format=json to record it.",
        job.name,
    )
    return workload
