"""How a study's uploads stand, and what they still leave uncovered."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from results.datasets.unread import PENDING
from results.labels.labelling import LABEL_MODELS
from results.models import Condition, Guest, Host, Study, Upload
from results.uploads.suggestions.words import side_of

Status = Upload.Status
IS_RESULT = "is_result"  # An answer that anyone may give unasked.
PASSED_OVER = Q(kind=Upload.Kind.OTHER, status=Status.PARSED)
_MOST_GRID_ROWS, _MOST_GRID_STATES = 60, 24


class Counts(NamedTuple):
    pending: int
    parsed: int
    needs_input: int
    failed: int

    @property
    def total(self) -> int:
        return sum(self)


class GridCell(NamedTuple):
    condition: Condition
    runs: int
    lacking: list[str]  # Tools that this system and load have in another state only.


class GridRow(NamedTuple):
    host: Host
    guest: Guest | None
    cells: list[GridCell]


@dataclass(frozen=True, slots=True)
class Coverage:
    conditions: list[Condition]
    rows: list[GridRow]
    systems: int  # In those conditions. The rows may be fewer.
    earlier_states: int  # Left out of the conditions.
    has_pair: bool


def uploads_version(study: Study) -> str:
    """Changes with the study's revision, and also when a file arrives, which leaves that alone."""
    return f"{study.revision}-{study.uploads.count()}"


def files_of(study: Study) -> QuerySet[Upload]:
    """An unpacked archive is represented by its members."""
    return study.uploads.exclude(kind=Upload.Kind.ARCHIVE, status=Status.PARSED)


def counts_of(uploads: QuerySet[Upload]) -> Counts:
    """Without the files that are no results."""
    found = dict(
        uploads.exclude(PASSED_OVER).order_by().values_list("status").annotate(Count("pk"))
    )
    settled = (found.get(status, 0) for status in Counts._fields[1:])
    return Counts(sum(found.get(status, 0) for status in PENDING), *settled)


def awaiting_labels(study: Study) -> QuerySet[Upload]:
    return study.uploads.filter(status=Status.NEEDS_INPUT, question__code="labels")


def troubled_archives(study: Study) -> QuerySet[Upload]:
    """The last day's archives that left something out."""
    recent = study.uploads.filter(parsed_at__gt=timezone.now() - timedelta(days=1))
    return recent.filter(kind=Upload.Kind.ARCHIVE).exclude(notices=[])[:5]


def label_names(study: Study) -> dict[str, list[str]]:
    return {
        kind: list(dict.fromkeys(model.objects.filter(study=study).values_list("name", flat=True)))
        for kind, model in LABEL_MODELS.items()
    }


def offered_states(study: Study) -> list[str]:
    """The study's states, made up to a pair."""
    states = list(study.states.values_list("name", flat=True))
    if len(states) > 1:
        return states
    if states and side_of(states[0]) == "after":
        return ["Pre", *states]
    return [*(states or ["Pre"]), "Post"]


def coverage_of(study: Study) -> Coverage:
    """Of the baseline and the latest states. Of many systems, those with gaps come first."""
    counted = study.runs.filter(excluded=False, duplicate_of=None).order_by()
    fields = ("host", "guest", "condition__state", "condition__load", "tool")
    runs: dict[tuple[int, int | None, int, int], dict[str, int]] = defaultdict(dict)
    tools: dict[tuple[int, int | None, int], set[str]] = defaultdict(set)
    for host, guest, state, load, tool, count in counted.values_list(*fields).annotate(Count("pk")):
        runs[host, guest, state, load][tool] = count
        tools[host, guest, load].add(tool)

    used_states, used_loads = {key[2] for key in runs}, {key[3] for key in runs}
    states = [state for state in study.states.all() if state.pk in used_states]
    shown = {state.pk for state in states[-_MOST_GRID_STATES:]} | {study.chosen_baseline_id}
    loads = [load for load in study.loads.all() if load.pk in used_loads]
    conditions = [Condition(state=s, load=load) for s in states if s.pk in shown for load in loads]

    def cells(host: Host, guest: Guest | None) -> Iterator[GridCell]:
        system = host.pk, guest.pk if guest else None
        for condition in conditions:
            own = runs.get((*system, condition.state_id, condition.load_id), {})
            lacking = tools[*system, condition.load_id] - own.keys()
            yield GridCell(condition, sum(own.values()), sorted(lacking))

    measured = {key[:2] for key in runs if key[2] in shown}
    systems = [
        (host, guest)
        for host in study.hosts.prefetch_related("guests")
        for guest in (None, *host.guests.all())
        if (host.pk, guest.pk if guest else None) in measured
    ]
    if len(systems) > _MOST_GRID_ROWS:
        systems.sort(key=lambda system: not any(cell.lacking for cell in cells(*system)))
    has_pair = sum(map(len, tools.values())) < sum(map(len, runs.values()))
    rows = [GridRow(*system, list(cells(*system))) for system in systems[:_MOST_GRID_ROWS]]
    return Coverage(conditions, rows, len(systems), len(used_states - shown), has_pair)


def holds_no_result(archive: Upload) -> bool:
    """Its files were all passed over, and none is a screenshot."""
    others = Q(upload__kind=Upload.Kind.OTHER)
    return archive.members.filter(others).exists() and not archive.members.exclude(others).exists()


def overall_status(upload: Upload) -> str:
    """An unpacked archive is done only when its members are, so that a script can wait on it."""
    if not upload.is_archive or upload.status != Status.PARSED:
        return upload.status
    members = counts_of(upload.files.all())
    if members.pending:
        return Status.PARSING
    if members.parsed or (not members.total and not holds_no_result(upload)):
        return Status.PARSED
    return Status.NEEDS_INPUT if members.needs_input else Status.FAILED


def why_nothing_was_read(archive: Upload, status: str) -> str:
    if first := archive.files.filter(status=status).order_by("id").first():
        return f"None of its files has been read. {first}: {first.error}"
    return "None of its files is the output of a tool that Benchsite reads, or a table."
