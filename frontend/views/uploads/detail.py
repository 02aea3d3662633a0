"""One upload: how reading it went, and what can be done about it."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from benchsite.base.errors import Refusal
from benchsite.base.names import storable, tidy
from frontend.base.edits import merged
from frontend.base.facts import worded_facts
from frontend.base.pages import actor, back, page_of, referring_page, render_study
from results.datasets.unread import PENDING
from results.labels.labelling import LABEL_MODELS, LabelNames
from results.models import Role, Upload
from results.parsers.doubts import answer_code
from results.parsers.errors import ParseError
from results.studies import access
from results.uploads import downloads
from results.uploads.correcting.doubts import alike_in_doubt, doubt_settle
from results.uploads.correcting.typed_values import grid_of
from results.uploads.documents import document_of
from results.uploads.edits import (
    members_restore,
    upload_answer,
    upload_delete,
    upload_relabel,
    upload_reread,
)
from results.uploads.labelling.corrections import Names, in_effect, labels_in_effect, names_on_runs
from results.uploads.preview.offering import suggestion_for
from results.uploads.status import (
    IS_RESULT,
    PASSED_OVER,
    overall_status,
    why_nothing_was_read,
)
from results.uploads.worker.placing import REPETITIONS, TOTAL

_SOURCE_KINDS = ("state", "host", "guest", "load")
_UPLOADS = Upload.objects.select_related("study", "archive", *LABEL_MODELS)


def upload_for(request: HttpRequest, pk: int, read: Role = Role.VIEWER) -> Upload:
    role = read if request.method in ("GET", "HEAD") else Role.EDITOR
    return access.get_row(_UPLOADS, request.user, role, pk=pk)


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    upload = upload_for(request, pk)
    if request.method == "POST":
        return _act(request, upload)
    status = overall_status(upload)
    if "HX-Request" in request.headers:
        return HttpResponse(status=204) if status in PENDING else HttpResponseClientRefresh()
    if "pasted" in request.GET and (upload.question or {}).get("code") == "mapping":
        return redirect("upload-mapping", pk)
    rows: Any = upload.runs.select_related("host", "guest", "condition__state", "condition__load")
    if upload.is_archive:
        rows = upload.files.select_related("archive", *LABEL_MODELS).order_by("filename")
        rows = rows.exclude(PASSED_OVER)
    page = page_of(request, rows, 50)
    facts = upload.system_facts.select_related("host", "guest", "state")[:20]
    return render_study(
        request,
        upload.study,
        "frontend/uploads/detail.html",
        "uploads",
        status=status,
        pending=status in PENDING,
        page=page,
        **(_contents(upload, page, status) if upload.is_archive else {}),
        facts=[{"title": str(row), "items": worded_facts(row.facts)} for row in facts],
        answers=_answers(upload),
        doubts=_doubts(upload),
        attachments=upload.attachments.select_related("host", "guest", "state")[:24],
        excerpt=_excerpt(upload),
        **_editing(upload),
    )


def editor(request: HttpRequest, pk: int) -> HttpResponse:
    """The row that opens under a file in the list."""
    upload = upload_for(request, pk, read=Role.EDITOR)
    template = "frontend/uploads/editor.html"
    return render_study(request, upload.study, template, "uploads", **_editing(upload))


def original(request: HttpRequest, pk: int) -> FileResponse:
    return downloads.original(access.get_row(Upload.objects.all(), request.user, pk=pk))


def with_labels(uploads: Iterable[Upload]) -> list[tuple[Upload, dict[str, list[str]]]]:
    """A file's own labels come before those that it was sent with."""
    rows = list(uploads)
    found = names_on_runs(rows)
    return [(row, _names(row, found[row.pk])) for row in rows]


def _names(upload: Upload, on_runs: Names) -> Names:
    names = {kind: [name] for kind, name in asdict(in_effect(upload, on_runs)).items()} | on_runs
    named = {kind: list(filter(None, found)) for kind, found in names.items()}
    return named | {"bare_host": named["host"] if "" in names["guest"] else []}


def _contents(archive: Upload, page: Iterable[Upload], status: str) -> dict[str, Any]:
    outcomes = defaultdict(list)
    for member in archive.members.select_related("upload", "attachment"):
        if not member.attachment:
            outcomes[member.outcome.value].append(member)
    is_unread = status == Upload.Status.FAILED and not archive.error
    problem = why_nothing_was_read(archive, status) if is_unread else ""
    return {"files": with_labels(page), "members": dict(outcomes), "problem": problem}


def _editing(upload: Upload) -> dict[str, Any]:
    suggested = (upload.question or {}).get("code") == "labels"
    labels = labels_in_effect(upload)
    if suggested:
        labels = suggestion_for(upload)
    return {
        "upload": upload,
        "labels": labels,
        "stored_labels": asdict(LabelNames.of(upload)),
        "suggested": suggested,
        "is_typed": bool(grid_of(upload)),
        "source_kinds": [(kind, getattr(labels, kind)) for kind in _SOURCE_KINDS],
    }


def _act(request: HttpRequest, upload: Upload) -> HttpResponse:
    action, who, pk = request.POST.get("action"), actor(request), upload.pk
    if action == "delete":
        upload_delete(upload=upload, actor=who)
        messages.success(request, f"Deleted {upload}.")
        if reverse("upload", args=[pk]) in (referring_page(request) or ""):
            return redirect("uploads", upload.study.slug)
        return back(request, "uploads", upload.study.slug)
    if action == "relabel":
        typed = asdict(LabelNames.pick(request.POST))
        labels = LabelNames.pick(merged(request, asdict(LabelNames.of(upload)), typed=typed))
        upload_relabel(upload=upload, actor=who, labels=labels)
    elif "doubt" in request.POST:
        form = request.POST
        outcome, alike = form.get("outcome") or None, "alike" in form
        doubt_settle(
            upload=upload, actor=who, code=form.get("doubt", ""), outcome=outcome, with_alike=alike
        )
    elif action == "reread":
        upload_reread(upload=upload)
    elif action == "restore":
        members_restore(archive=upload, actor=who)
    elif action in ("pass_over", "take_in"):
        upload_answer(upload=upload, actor=who, answers={IS_RESULT: action == "take_in"})
    elif action == "ask":
        forgotten = dict.fromkeys(upload.answers)
        upload_answer(upload=upload, actor=who, answers=forgotten)
    else:
        upload_answer(upload=upload, actor=who, answers=_posted_answer(request, upload))
    return back(request, "upload", pk)


def _posted_answer(request: HttpRequest, upload: Upload) -> dict[str, Any]:
    if not upload.question:
        raise Refusal("That question has been answered already.", status=409)
    code, choices = upload.question["code"], [answer for answer, _ in upload.question["choices"]]
    if code != "sources":
        if request.POST.get("answer") not in choices:
            raise Refusal("Choose one of the answers offered.")
        return {code: request.POST["answer"]}
    if request.POST.get("action") in (REPETITIONS, TOTAL):
        return {code: request.POST["action"]}
    rows = zip(*(map(tidy, request.POST.getlist(kind)) for kind in _SOURCE_KINDS), strict=False)
    labels = [{k: v for k, v in zip(_SOURCE_KINDS, row, strict=True) if v} for row in rows]
    if len(labels) != len(choices) or not all(labels):
        raise Refusal("Give every source at least one label, or declare them repetitions.")
    return {code: dict(zip(choices, labels, strict=True))}


def _doubts(upload: Upload) -> list[dict[str, Any]]:
    """Notices of one code are settled together."""
    found: dict[str, list[dict[str, str]]] = {}
    for notice in (each for each in upload.notices if "doubt" in each):
        found.setdefault(notice["code"], []).append(notice)
    return [
        {"notices": notices, "alike": len(alike_in_doubt(upload, code)), **notices[0]}
        for code, notices in found.items()
    ]


def _answers(upload: Upload) -> list[tuple[str, str]]:
    def words(answer: Any) -> str:
        if not isinstance(answer, dict):
            return str(answer)
        return "; ".join(f"{name}: {words(inner)}" for name, inner in answer.items())

    given = {
        code: answer
        for code, answer in upload.settings.items()
        if code not in ("mapping", IS_RESULT) and not code.startswith(answer_code(""))
    }
    return [(code.replace("_", " "), words(answer)) for code, answer in given.items()]


def _excerpt(upload: Upload) -> str:
    """Only the head is decoded, so that a huge file costs no more than a small one."""
    with suppress(OSError, ParseError):
        stored = document_of(upload)
        text = stored.from_bytes(stored.head_bytes[:8192]).head
        if not any(mark in text for mark in "\x00\x01\x02\x03\x04"):
            return str(storable("\n".join(line[:200] for line in text.splitlines()[:40])))
    return ""
