"""A file may hold labels of its own. People see those, and can correct them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from benchsite.base.errors import Refusal
from benchsite.base.names import key_of
from results.analysis.formatting import listed
from results.labels.labelling import LabelNames
from results.models import Run, Upload
from results.models.labels import DEFAULT_LOAD

_OF_RUN = {
    "host": "host__name",
    "guest": "guest__name",
    "state": "condition__state__name",
    "load": "condition__load__name",
}

Names = dict[str, list[str]]  # By kind.


def names_on_runs(uploads: Collection[Upload]) -> dict[int, Names]:
    """By upload id. Empty unless it has been read under its present labels."""
    found: dict[int, Names] = defaultdict(lambda: defaultdict(list))
    read = [upload.pk for upload in uploads if upload.status == Upload.Status.PARSED]
    order = ("condition__state__position", "condition__load__position")
    runs = Run.objects.filter(upload__in=read).order_by(*order).distinct()
    for pk, *names in runs.values_list("upload", *_OF_RUN.values()):
        for kind, name in zip(_OF_RUN, names, strict=True):
            if (name or "") not in found[pk][kind]:
                found[pk][kind].append(name or "")
    return found


def in_effect(upload: Upload, names: Names) -> LabelNames:
    """Its labels, with those that all its runs share in their place."""
    shared = {kind: found[0] for kind, found in names.items() if len(found) == 1}
    if not upload.load and shared.get("load") == DEFAULT_LOAD:
        del shared["load"]
    labels = replace(LabelNames.of(upload), **shared)
    return labels if labels.host else replace(labels, guest="")


def labels_in_effect(upload: Upload) -> LabelNames:
    return in_effect(upload, names_on_runs([upload])[upload.pk])


def correct(upload: Upload, labels: LabelNames, names: Names) -> None:
    """Before it gets these labels: notes which of them are to outrank the file's own."""
    before, corrected = in_effect(upload, names), set(upload.corrected)
    for kind in (*_OF_RUN, "target"):
        new, old = getattr(labels, kind), getattr(before, kind)
        if not new and kind != "guest":
            corrected.discard(kind)
        elif key_of(new) != key_of(old):
            _check_one(upload, kind, old, names)
            corrected.add(kind)
    if "host" in corrected and labels.guest:
        corrected.add("guest")  # Under the name that it has now, not the one in the file.
    upload.corrected = sorted(corrected)


def _check_one(upload: Upload, kind: str, old: str, names: Mapping[str, list[str]]) -> None:
    """A label that fills some rows' blanks can change. One that fills none would do nothing."""
    own = names.get(kind, [])
    if len(own) > 1 and old not in own:
        shown = listed([*filter(None, own[:4]), *(["others"] if own[4:] else [])])
        raise Refusal(
            f"{upload} names several {kind}s itself ({shown}), so one cannot stand for them. "
            "Rename or merge them under Settings, or correct the file and send it again.",
            field=kind,
        )
