"""What an archive means for its files: their labels, and how long they live. Needs `changing`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, replace

from django.db.models import QuerySet

from benchsite.base.errors import Refusal
from benchsite.base.names import MAX_LENGTH
from results.labels.labelling import LABEL_MODELS, LabelNames
from results.models import Member, Upload
from results.uploads.evidence.attachments import attachment_relabel
from results.uploads.labelling.corrections import correct, in_effect, names_on_runs
from results.uploads.labelling.relabelling import relabel_each
from results.uploads.preview.offering import checked_pattern
from results.uploads.storing import storing
from results.uploads.suggestions.words import side_of

Match = dict[str, str] | None  # What the pattern finds in a path. None if it does not fit.


def matches_of(archive: Upload, paths: list[str]) -> dict[str, Match]:
    pattern = str(archive.options.get("pattern") or "")
    found = checked_pattern(pattern).labels(paths) if pattern else [{} for _ in paths]
    return {
        path: None if max(map(len, (match or {}).values()), default=0) > MAX_LENGTH else match
        for path, match in zip(paths, found, strict=True)
    }


def labels_at(archive: Upload, path: str, match: Match) -> LabelNames:
    """Without a state, a file waits for someone to look at it."""
    given = LabelNames.of(archive)
    if match is None:
        return replace(given, state="")
    return _changed(unless_contradicted(given, path), match)


def unless_contradicted(labels: LabelNames, path: str) -> LabelNames:
    """A state left over from the last file must not put "after.log" under Pre."""
    sides = [side for name in path.split("/") if (side := side_of(name))]
    typed = side_of(labels.state)
    return replace(labels, state="") if typed and sides and typed not in sides else labels


def follow_labels(archive: Upload, before: LabelNames) -> None:
    """A new label replaces what the archive gave, or the one that all its files share."""
    now, stored = asdict(LabelNames.of(archive)), _stored(archive)
    names = names_on_runs([member.upload for member in stored if member.upload])
    shown = {m: in_effect(m.upload, names[m.upload.pk]) for m in stored if m.upload}
    new = [kind for kind, name in now.items() if name and name != getattr(before, kind)]
    shared = {kind for kind in new if len({getattr(own, kind) for own in shown.values()}) == 1}
    changes = {}
    for member, (own, match) in stored.items():
        fitting = labels_at(archive, member.path, None if match is None else {})
        own = shown.get(member, own) if new else own
        changes[member] = {
            kind: name
            for kind, name in now.items()
            if name == getattr(fitting, kind)
            and (
                kind in shared
                or (kind not in (match or {}) and getattr(own, kind) in ("", getattr(before, kind)))
            )
        }
    differing = [k for k in new if {getattr(own, k) for own in shown.values()} - {"", now[k]}]
    if differing and not any(kind in changes[member] for member in shown for kind in new):
        raise Refusal(
            f"Its files have {differing[0]}s of their own, which {now[differing[0]]} would pool. "
            "Select those to change on the Uploads page, or rename one under Settings.",
            field=differing[0],
        )
    for member, own in shown.items():
        assert member.upload
        if wanted := {kind: name for kind, name in changes[member].items() if kind in new}:
            correct(member.upload, replace(own, **wanted), names[member.upload.pk])
    _move(archive, changes)


def follow_pattern(archive: Upload) -> None:
    """A new pattern decides afresh for the paths that fit it."""
    changes = {}
    for member, (_, match) in _stored(archive).items():
        given = asdict(labels_at(archive, member.path, match))
        changes[member] = {} if match is None else {k: v for k, v in given.items() if v} | match
    _move(archive, changes)


def hand_over(uploads: QuerySet[Upload], leaving: QuerySet[Upload]) -> None:
    """Each goes to another archive that holds it, if there is one besides those leaving."""
    others = Member.objects.filter(upload__in=uploads).exclude(archive__in=leaving)
    for heir in {member.upload_id: member for member in others.order_by("-id")}.values():
        Upload.objects.filter(holders=heir).update(archive=heir.archive_id, filename=heir.path)


def _stored(archive: Upload) -> dict[Member, tuple[LabelNames, Match]]:
    related = (f"upload__{kind}" for kind in ("study", "archive", *LABEL_MODELS))
    members = list(archive.members.select_related("attachment", *related))
    matches = matches_of(archive, [member.path for member in members])
    return {m: (LabelNames.of(m.file), matches[m.path]) for m in members if m.file and _labelled(m)}


def _labelled(member: Member) -> bool:
    return not (member.upload and member.upload.is_passed_over)


def _changed(labels: LabelNames, changes: Mapping[str, str]) -> LabelNames:
    labels = LabelNames.pick(asdict(labels) | dict(changes))
    return labels if labels.host else replace(labels, guest="")


def _move(archive: Upload, changes: Mapping[Member, Mapping[str, str]]) -> None:
    going = defaultdict(list)
    for member, change in changes.items():
        assert member.file
        if (labels := _changed(LabelNames.of(member.file), change)) == LabelNames.of(member.file):
            continue
        if member.attachment:
            attachment_relabel(attachment=member.attachment, labels=labels)
        else:
            going[member.file.pk, labels].append(member)
    wanted = {}
    for (pk, labels), members in going.items():
        upload = _unshared(Upload.objects.get(pk=pk), members)
        upload.provisional = upload.provisional and not (labels.host and labels.state)
        upload.corrected = members[0].upload.corrected if members[0].upload else []
        wanted[upload] = labels
    relabel_each(archive.study, wanted)


def _unshared(upload: Upload, members: list[Member]) -> Upload:
    """Their upload or, if something else holds it too, a copy with the same exclusions."""
    going = Member.objects.filter(pk__in=[member.pk for member in members])
    if upload.archive_id and upload.holders.count() == len(members):
        return upload
    copy = Upload.objects.get(pk=upload.pk)
    copy.pk, copy.archive_id, copy.provisional = None, members[0].archive_id, True
    with upload.file.open("rb") as content, storing(copy, content, members[0].path):
        copy.save()
    copy.created_at, copy.provisional = upload.created_at, upload.provisional
    for run in upload.runs.filter(excluded=True):
        run.pk, run.upload, run.duplicate_of = None, copy, None
        run.save()
    going.update(upload=copy)
    hand_over(Upload.objects.filter(pk=upload.pk, archive=copy.archive), Upload.objects.none())
    return copy
