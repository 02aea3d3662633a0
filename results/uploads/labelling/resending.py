"""A file that comes again after a rename or merge still bears the old names."""

from contextlib import suppress
from dataclasses import asdict
from itertools import chain, islice
from typing import Any

from django.db.models import Q

from benchsite.base.names import key_of
from results.labels.coincidence import is_same_file, same_name
from results.labels.corrected_tables import MOST_CHANGED, TABLE_PARSERS
from results.labels.former_names import NamedHost
from results.labels.labelling import LABEL_MODELS, Labeller, LabelNames, UnknownLabel
from results.models import Upload

_LARGEST_COMPARED = 2**24
_MOST_TRIED = 20


def follow_earlier_form(upload: Upload, names: LabelNames) -> LabelNames:
    """For a new upload. Returns its labels as they are called now."""
    if not (edit := upload.study.former_names.order_by("until").last()):
        return names
    before = Q(created_at__lt=edit.until) | Q(first_sent_at__isnull=False)
    older = upload.study.uploads.filter(before).select_related("study", *LABEL_MODELS)
    ending = upload.filename.rpartition("/")[2]
    alike = older.filter(Q(size__lt=upload.size) | Q(parser__in=TABLE_PARSERS))
    alike = alike.filter(filename__endswith=ending)
    named = (other for other in alike if same_name(other.filename, upload.filename))
    for other in chain(older.filter(sha256=upload.sha256), islice(named, _MOST_TRIED)):
        if _is_earlier_form(other, upload) and _meant(other, names):
            upload.first_sent_at, now = other.named_at, asdict(LabelNames.of(other))
            return LabelNames(**{kind: now[kind] for kind in now if getattr(names, kind)})
    return names


def _meant(other: Upload, names: LabelNames) -> bool:
    """Whether each of these names is its label, or was when it came."""
    labeller, now = Labeller(other.study, other.named_at, creates=False), LabelNames.of(other)
    rows: dict[str, Any] = {}
    with suppress(UnknownLabel):
        for kind, model in LABEL_MODELS.items():
            if not (name := getattr(names, kind)):
                continue
            if key_of(name) == key_of(getattr(now, kind)):
                rows[kind] = getattr(other, kind)
            elif kind != "guest":
                rows[kind] = labeller.get(model, name)
            elif "host" in rows:
                host = NamedHost(rows["host"], key_of(names.host), other.named_at)
                rows[kind] = labeller.guest(host, name, other.named_at)
        if guest := rows.get("guest"):
            rows["host"] = guest.host  # It may have moved.
        return all(row == getattr(other, kind) for kind, row in rows.items())
    return False


def _is_earlier_form(other: Upload, upload: Upload) -> bool:
    """The same file, or what it was before it grew or, for a table, was corrected."""
    if other.sha256 == upload.sha256:
        return is_same_file(other, upload.filename)
    if upload.size > _LARGEST_COMPARED:
        return False
    with suppress(OSError), other.file.open("rb") as old, open(upload.file.path, "rb") as new:
        lines = {line.strip() for line in old}
        gone = lines - {line.strip() for line in new}
        rows = len(lines) - 1  # Without the header.
        return len(gone) <= MOST_CHANGED * rows * (other.parser in TABLE_PARSERS)
    return False
