"""The labels to offer for uploads that wait for some."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

from benchsite.base.errors import Refusal
from benchsite.base.names import key_of
from results.labels.labelling import LABEL_MODELS, LabelNames
from results.models import Study, Upload
from results.uploads.copies import already_here
from results.uploads.status import awaiting_labels, label_names
from results.uploads.suggestions.known import Candidate, Known
from results.uploads.suggestions.labels import UnknownPart, VaryingPart, suggest
from results.uploads.suggestions.machines import DEFAULT_HOST
from results.uploads.suggestions.patterns import PathPattern, PatternError


class Suggestion(NamedTuple):
    upload: Upload
    labels: LabelNames
    file: Candidate
    fits_pattern: bool
    same_as: Upload | None  # The study has this file already, and the labels are that one's.

    @property
    def adds_nothing(self) -> bool:
        return self.same_as is not None and self.labels == LabelNames.of(self.same_as)


class Preview(NamedTuple):
    rows: list[Suggestion]
    parts: list[VaryingPart]
    evident: bool  # Otherwise the state is a guess.


def checked_pattern(text: str) -> PathPattern:
    try:
        return PathPattern(text)
    except PatternError as error:
        raise Refusal(str(error), field="pattern") from None


def waiting_in(study: Study) -> list[Upload]:
    return list(awaiting_labels(study).select_related("archive", *LABEL_MODELS).order_by("id"))


def preview_of(
    study: Study,
    uploads: Sequence[Upload],
    pattern: str = "",
    roles: Mapping[str, str] | None = None,
) -> Preview:
    """`roles` are those that a person gave to parts of the paths, by their keys."""
    files = list(map(candidate_of, uploads))
    try:
        guesses, parts, evident = suggest(files, _known(study), roles)
    except UnknownPart as error:
        raise Refusal(str(error), field=f"{(roles or {})[error.key]}_part") from None
    paths = [upload.filename for upload in uploads]
    matches = checked_pattern(pattern).labels(paths) if pattern else [None] * len(paths)
    rows, known = [], already_here(uploads)
    for upload, file, guess, match in zip(uploads, files, guesses, matches, strict=True):
        names = _completed(match, guess, file) if match else guess
        labels = LabelNames.pick({k: v for k, v in names.items() if k not in file.carries})
        if same := known.get(upload.pk):
            labels = LabelNames.of(same)
        rows.append(Suggestion(upload, labels, file, bool(match), same))
    return Preview(rows, parts, evident)


def suggestion_for(upload: Upload) -> LabelNames:
    """What varies shows only beside the other files that wait."""
    uploads = waiting_in(upload.study)
    if upload not in uploads:
        uploads = [upload]
    return preview_of(upload.study, uploads).rows[uploads.index(upload)].labels


def candidate_of(upload: Upload) -> Candidate:
    seen = (upload.question or {}).get("seen", {})
    file = Candidate(
        upload.filename,
        asdict(LabelNames.of(upload)),
        archive=upload.archive.filename.rpartition("/")[2] if upload.archive else "",
        carries=seen.get("labels", []),
        machine=seen.get("machine", ""),
        has_targets=seen.get("has_targets", False),
    )
    return replace(file, results=seen["results"]) if "results" in seen else file


def _completed(match: dict[str, str], guess: dict[str, str], file: Candidate) -> dict[str, str]:
    """A pattern may leave out the host or the state. What it has used for another is neither."""
    used = set(map(key_of, match.values()))

    def unused(names: Iterable[str]) -> str:
        return next((name for name in names if key_of(name) not in used), "")

    spare = {kind: guess[kind] if kind in match else "" for kind in ("host", "state")}
    host = unused([guess["host"], spare["state"]]) or DEFAULT_HOST
    return {**file.given, "host": host, "state": unused([guess["state"], spare["host"]]), **match}


def _known(study: Study) -> Known:
    runs = study.runs.filter(facts__has_key="machine").order_by().distinct()
    homes: dict[str, set[tuple[str, str]]] = {}
    for machine, host, guest in runs.values_list("facts__machine", "host__name", "guest__name"):
        homes.setdefault(str(machine), set()).add((host, guest or ""))
    former: dict[str, dict[str, str]] = {kind: {} for kind in LABEL_MODELS}
    for name in study.former_names.select_related(*LABEL_MODELS).order_by("until"):
        for kind in LABEL_MODELS:
            if label := getattr(name, kind):
                former[kind][name.key] = label.name
    return Known(
        label_names(study),
        list(study.guests.values_list("host__name", "name")),
        {machine: systems.pop() for machine, systems in homes.items() if len(systems) == 1},
        former,
    )
