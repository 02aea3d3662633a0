"""When a file's labels need a person, and what helps that person."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from benchsite.base.names import key_of
from results.models import Upload
from results.parsers.errors import NeedsInput, Question
from results.parsers.model import Labels, Measurement, Run, Series, Workload
from results.uploads.suggestions.pieces import plain
from results.uploads.suggestions.words import LOAD

_MOST_RESULTS = 300
_WANTED = {"host": "which host it was measured on", "state": "which state (Pre, Post ...) it is of"}


@dataclass(frozen=True, slots=True)
class LabelsQuestion(Question):
    seen: dict[str, Any] = field(default_factory=dict)  # What suggestions start from.


def require_labels(upload: Upload, runs: Sequence[Run], labels: Sequence[Labels]) -> None:
    in_file = [k for k in ("host", "state", "load") if all(getattr(own, k) for own in labels)]
    missing = [kind for kind in _WANTED if kind not in in_file and not getattr(upload, kind)]
    if missing:
        text = f"The file does not say {', or '.join(map(_WANTED.__getitem__, missing))}."
        text += " Add the label."
    elif _path_may_know_better(upload, in_file):
        text = "It came in a folder, whose names may hold its labels. Confirm them."
    else:
        return
    machines = {run.facts.get("machine", "") for run in runs} - {""}
    times = [run.time.replace(tzinfo=None) for run in runs if run.time]
    seen = {
        "labels": in_file,
        "machine": machines.pop() if len(machines) == 1 else "",
        "time": min(times).isoformat() if times else "",
        "results": _results(runs),
        "has_targets": len({item.target for run in runs for item in _items(run)}) > 1,
    }
    raise NeedsInput(LabelsQuestion("labels", text, seen=seen))


def _items(run: Run) -> list[Measurement | Series]:
    return [*run.measurements, *run.series]


def _results(runs: Sequence[Run]) -> dict[str, int]:
    """How many runs hold each result, by a checksum. Any two files keep the same few of many."""
    checksum = cache(_checksum)
    counts: Counter[str] = Counter()
    for run in runs:
        items = _items(run)
        telling = [item for item in items if item.metric.role != "detail"] or items
        counts.update({checksum(i.metric.tool, i.metric.key, i.workload) for i in telling})
    return dict(sorted(counts.items())[:_MOST_RESULTS])


def _checksum(tool: str, metric: str, workload: Workload | None) -> str:
    """Caching and parameters are left out: they are often the very change under test."""
    names = ("block_size", "pattern", "write_pct", "queue_depth", "threads", "name")
    settings = [getattr(workload, name, None) for name in names]
    return f"{zlib.crc32(ascii([tool, metric, settings]).encode()):08x}"


def _path_may_know_better(upload: Upload, in_file: list[str]) -> bool:
    if not upload.provisional:
        return False
    dropped_folder = upload.archive.provisional if upload.archive else "/" in upload.filename
    names_a_load = "load" not in in_file and _names_a_load(upload.filename)
    return dropped_folder and (names_a_load or not _WANTED.keys() <= set(in_file))


def _names_a_load(path: str) -> bool:
    return any(LOAD.fullmatch(word) for word in plain(path.replace("/", " ")).split())


def check_saved_mapping(upload: Upload, runs: Sequence[Run]) -> None:
    """A state or host that was typed into a mapping once must not overrule a later file's own."""
    for kind in ("host", "state", "load"):
        label, (first, *others) = getattr(upload, kind), {getattr(r.labels, kind) for r in runs}
        if label and first and not others and key_of(first) != label.key:
            text = (
                f"The saved mapping gives this table the {kind} {first}, but it was sent as "
                f"{label}. Check what its columns mean."
            )
            raise NeedsInput(Question("mapping", text))
