"""From a parser's workloads to a study's rows. Call these with the study locked."""

import hashlib
import json
from collections import Counter
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet

from benchsite.base.names import storable
from results.models import Measurement, Study, Upload, Workload
from results.parsers import model as parsed
from results.parsers.distinctions import distinctions
from results.parsers.errors import NeedsInput, ParseError
from results.parsers.parameters import unshown
from results.parsers.reading import read
from results.uploads.documents import document_of, is_risky
from results.uploads.queue import requeue
from results.uploads.worker.outdated import outdated

_SETTINGS = ("block_size", "pattern", "write_pct", "queue_depth", "threads", "cached")
_REPORTS = ("fio", "diskspd", "crystaldiskmark")


def workload_id(study: Study, workload: parsed.Workload) -> int:
    fields = _fields(workload)
    row = study.workloads.filter(key=fields["key"]).first()
    if row is None:
        if workload.parameters or workload.options_of or workload.name:
            _catch_up(study, workload)
            row = study.workloads.filter(key=fields["key"]).first()
        row = row or study.workloads.create(**fields)
        if workload.parameters or workload.options_of:
            _tell_apart(_like(study, workload))
    return _home(row)


def _home(row: Workload) -> int:
    return int(row.merged_into_id or row.pk)


def _fields(workload: parsed.Workload) -> dict[str, Any]:
    fields: dict[str, Any] = storable(asdict(workload))
    identity = [*(fields[name] for name in _SETTINGS), storable(workload.notes)]
    if (further := unshown(fields["parameters"])) or workload.options_of:
        identity += [workload.options_of, further]
    key = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    return fields | {"pattern": workload.pattern or "", "key": key}


def _like(study: Study, workload: parsed.Workload) -> QuerySet[Workload]:
    fields = _fields(workload)
    return study.workloads.filter(**{name: fields[name] for name in _SETTINGS})


def _tell_apart(like: QuerySet[Workload]) -> None:
    rows = list(like.filter(merged_into=None))
    for row, text in zip(rows, distinctions([row.as_parsed() for row in rows]), strict=True):
        if row.distinction != text:
            like.filter(pk=row.pk).update(distinction=text)


def _catch_up(study: Study, newcomer: parsed.Workload) -> None:
    """An earlier reader recorded fewer options, so its runs may be of this workload or not.

    Their stored files say which. A row takes on its files' options, and so keeps its id and its
    merges. Files that do not fit their row then are read again.
    """
    earlier = outdated(study).filter(parsed_at__isnull=False)
    if newcomer.name == "log":  # They had no workload at all.
        for upload in earlier.filter(parser="fio_log"):
            _read_again(upload)
        return
    earlier = earlier.filter(parser__in=_REPORTS)
    if not earlier.exists():
        return
    like = _like(study, newcomer)
    rows = [row for row in like.filter(options_of="") if not unshown(row.parameters)]
    values = Measurement.objects.filter(workload__in=[_home(row) for row in rows]).order_by()
    homes: dict[int, set[int]] = {}
    for upload_id, home in values.values_list("run__upload", "workload").distinct():
        homes.setdefault(upload_id, set()).add(home)
    files = {each: _workloads_in(each, newcomer) for each in earlier if each.pk in homes}

    # A row that a typed table or a newer reading also uses stays what it is.
    others = homes.keys() - {upload.pk for upload in files}
    in_use = {home for upload_id in others for home in homes[upload_id]}
    votes = Counter(
        (row, workload)
        for row in rows
        if row.pk not in in_use
        for upload, found in files.items()
        if _home(row) in homes[upload.pk]
        for workload in found
    )
    for row in rows:
        if row.pk not in in_use and row.as_parsed().notes == newcomer.notes:
            votes[row, newcomer] += 0  # Should its own files be gone.
    renamed = _take_on(like, votes, {one for found in files.values() for one in found})

    home_of = {row.key: _home(row) for row in like}
    for upload, found in files.items():
        now = {home_of.get(_fields(workload)["key"]) for workload in found}
        if now != homes[upload.pk] or now & renamed:
            _read_again(upload)


def _take_on(
    like: QuerySet[Workload],
    votes: Counter[tuple[Workload, parsed.Workload]],
    found: set[parsed.Workload],
) -> set[int]:
    """Gives each row the likeliest workload that is left. Returns those whose label changed."""
    keys = set(like.values_list("key", flat=True))
    still_right = {_fields(workload)["key"] for workload in found}
    same_notes = {pair: pair[0].as_parsed().notes == pair[1].notes for pair in votes}
    done, renamed = set(), set()
    for pair in sorted(
        votes, key=lambda pair: (not votes[pair], not same_notes[pair], -votes[pair])
    ):
        row, fields = pair[0], _fields(pair[1])
        if row not in done and row.key not in still_right and fields["key"] not in keys:
            like.filter(pk=row.pk).update(**fields)
            keys.add(fields["key"])
            done.add(row)
            renamed |= set() if same_notes[pair] else {_home(row)}
    return renamed


def _workloads_in(upload: Upload, like: parsed.Workload) -> list[parsed.Workload]:
    """As today's reader finds them. None if it cannot say so here and now."""
    try:
        runs = () if is_risky(upload) else read(document_of(upload)).parsed.runs
    except (NeedsInput, ParseError, OSError):
        return []
    found = dict.fromkeys(one.workload for run in runs for one in run.measurements)
    return [
        workload
        for workload in found
        if workload and all(getattr(workload, name) == getattr(like, name) for name in _SETTINGS)
    ]


def _read_again(upload: Upload) -> None:
    if upload.status == Upload.Status.PARSED:
        requeue(upload, rereading=True)
        Upload.objects.filter(pk=upload.pk).update(changes={})  # The worker notes what changes.
