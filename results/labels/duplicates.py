"""One run that arrives in two files counts once."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from typing import Any

from django.db.models import BinaryField, QuerySet, Sum
from django.db.models.functions import Substr

from results.labels.coincidence import are_different_logs
from results.labels.snapshots import join_snapshots
from results.labels.untimed_copies import Pair, UntimedFiles
from results.models import Host, Label, Measurement, Run, Series, Study
from results.parsers import registry

# Two forms of one report derive some figures differently, as fio's text and JSON do.
_SAME_SECOND_TOLERANCE = 0.01
_POINT_BYTES, _OPENING_POINTS, _TELLING_POINTS = 8, 64, 6
Readings = dict[tuple[int, int | None], list[tuple[float, float]]]


def mark_duplicates(runs: QuerySet[Run]) -> dict[int, list[int]]:
    """Point each copy among these runs at the one that counts, and free those that are no copies.

    With any run, give all those of its host, condition and time. Returns, by the id of each table
    that was corrected, those that corrected it.
    """
    fields = ("upload", "key", "host", "guest", "condition", "tool", "time", "duplicate_of")
    origin = ("facts__machine", "upload__filename")
    groups: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
    rows = list(runs.order_by("id").values("id", "excluded", *origin, *fields))
    originals = dict(join_snapshots(runs))
    for row in (row for row in rows if row["id"] not in originals):
        moment = has_clock(row["time"], row["tool"]) if restamps(row["tool"]) else row["time"]
        groups[row["host"], row["guest"], row["condition"], row["tool"], moment].append(row)
    shared = [group for group in groups.values() if len({row["upload"] for row in group}) > 1]
    untimed = [row for group in shared for row in group if not has_clock(row["time"], row["tool"])]
    files = UntimedFiles(untimed)
    logs = Series.objects.filter(run__in=runs).values_list("run").annotate(Sum("points"))
    points = dict(logs.order_by()) if shared else {}
    for group in shared:
        originals |= _originals(group, files, points)
    for row in rows:
        if row["duplicate_of"] != originals.get(row["id"]):
            Run.objects.filter(pk=row["id"]).update(duplicate_of=originals.get(row["id"]))
    # A copy shares the exclusion, or deleting the first file would bring the run back.
    left_in = runs.filter(excluded=False, duplicate_of__excluded=True)
    for pk, reason in list(left_in.values_list("pk", "duplicate_of__exclusion_reason")):
        Run.objects.filter(pk=pk).update(excluded=True, exclusion_reason=reason)
    return files.corrected_by


def runs_under(study: Study, labels: Collection[Label | None]) -> QuerySet[Run]:
    """Those that may be copies of runs that have, or had, the hosts among these."""
    return study.runs.filter(host__in={one for one in labels if isinstance(one, Host)})


def restamps(tool: str) -> bool:
    """Whether its files may give one run different times. Only their figures then tell."""
    known = registry.tools().get(tool)
    return bool(known and known.restamps)


def _rounds(tool: str) -> bool:
    known = registry.tools().get(tool)
    return bool(known and known.rounds)


def has_clock(time: datetime.datetime | None, tool: str) -> bool:
    """A bare date tells no more than no time at all: a day holds many runs."""
    clock = time and time.astimezone(datetime.UTC).time()  # As the database gives it back.
    return _rounds(tool) or bool(clock and (clock != datetime.time() or restamps(tool)))


def _originals(group: list[Any], files: UntimedFiles, points: dict[int, int]) -> dict[int, int]:
    """By the id of each copy."""
    rows = {row["id"]: row for row in group}
    time, is_log = group[0]["time"], not rows.keys().isdisjoint(points)
    timed = has_clock(time, group[0]["tool"]) or bool(time and is_log)  # Logs may start at 0:00.
    readings = {pk: _readings(pk) for pk in rows if timed}
    corrected = [] if timed else [*files.corrections(group)]
    replaced = {old for old, _ in corrected}
    pairs = [*corrected, *(_timed_pairs(group, readings) if timed else files.pairs(group))]
    pairs += _grown_logs([pk for pk in rows if pk in points], timed)
    sets = {pk: [pk] for pk in rows}
    for first, second in pairs:
        joined = sets[first] + sets[second]
        if is_log and are_different_logs(rows[pk]["upload__filename"] for pk in joined):
            continue
        machines = {rows[pk]["facts__machine"] for pk in joined} - {None}
        if len({rows[pk]["upload"] for pk in joined}) == len(joined) and len(machines) < 2:
            sets |= dict.fromkeys(joined, joined)
    sizes = {pk: sum(map(len, each.values())) for pk, each in readings.items()}

    def rank(pk: int) -> tuple[Any, ...]:
        """An excluded copy stands for the run, so that it stays out; else the fullest, finest."""
        return (
            not rows[pk]["excluded"],
            pk in replaced,
            -points.get(pk, 0),
            -(sizes.get(pk) or files.size_of(pk)),
            sum(step for each in readings.get(pk, {}).values() for _, step in each),
            pk,
        )

    return {pk: first for pk, same in sets.items() if (first := min(same, key=rank)) != pk}


def _timed_pairs(group: list[Any], readings: dict[int, Readings]) -> Iterator[Pair]:
    tool = group[0]["tool"]
    tolerance = 0 if restamps(tool) else _SAME_SECOND_TOLERANCE
    if _rounds(tool):  # What is derived from a series has no resolution to go by.
        readings = {pk: {c: v for c, v in own.items() if v[0][1]} for pk, own in readings.items()}
    for first, second in combinations(readings, 2):
        if _agree(readings[first], readings[second], tolerance):
            yield first, second


def _grown_logs(runs: Iterable[int], timed: bool) -> Iterator[Pair]:
    """A log that was sent while it was still being written opens as the finished one does."""
    opening = Substr("packed_values", 1, _OPENING_POINTS * _POINT_BYTES, output_field=BinaryField())
    logs: dict[int, dict[Any, bytes]] = {}
    for pk in runs:
        rows = Series.objects.filter(run=pk).values_list("metric", "target", opening)
        # Its last line may have been cut.
        log = {(metric, target): bytes(head)[:-_POINT_BYTES] for metric, target, head in rows}
        for other, known in logs.items():
            heads = [sorted((log[k], known[k]), key=len) for k in log.keys() & known.keys()]
            if all(long.startswith(short) for short, long in heads):
                seen = {n for short, _ in heads for n in memoryview(short).cast("d")}
                if len(seen) >= (1 if timed else _TELLING_POINTS):
                    yield other, pk
        logs[pk] = log


def _readings(run_id: int) -> Readings:
    readings: Readings = defaultdict(list)
    rows = Measurement.objects.filter(run=run_id, value__isnull=False).order_by("value")
    for metric, target, value, step in rows.values_list("metric", "target", "value", "resolution"):
        readings[metric, target].append((value or 0.0, step))
    return readings


def _agree(first: Readings, second: Readings, tolerance: float) -> bool:
    """Without a tolerance, figures must be equal as far as the shorter is printed."""
    shared = first.keys() & second.keys()
    return bool(shared) and all(
        len(first[cell]) == len(second[cell])
        and all(
            abs(a - b)
            <= max(step_a, step_b, tolerance * abs(a)) * bool(tolerance or step_a != step_b)
            for (a, step_a), (b, step_b) in zip(first[cell], second[cell], strict=True)
        )
        for cell in shared
    )
