"""Figures that come without a file: a pasted table, or a grid to type into."""

import re
from collections import Counter
from dataclasses import asdict
from typing import Any

from django.core.files.base import ContentFile
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from benchsite.base import rates
from benchsite.base.errors import Refusal
from benchsite.base.names import tidy
from frontend.base.edits import as_shown, merged
from frontend.base.pages import actor, render_study, study_view
from frontend.views.uploads.screenshots import attach_posted
from results.labels.labelling import LabelNames
from results.models import Role, Study, Upload
from results.parsers import registry
from results.parsers.errors import ParseError
from results.uploads.correcting.typed_values import grid_of, typed_before, typed_values_replace
from results.uploads.edits import upload_create
from results.uploads.files.grid import (
    STATE_COLUMNS,
    Grid,
    GridRow,
    laid_out,
    results_table,
    rows_for,
)
from results.uploads.status import offered_states

_BLANK_ROWS = 6


@study_view(read=Role.EDITOR)
def paste(request: HttpRequest, study: Study) -> HttpResponse:
    text, problem = request.POST.get("text", ""), ""
    labels = LabelNames.pick(request.POST)
    if request.method == "POST":
        try:
            if not text.strip():
                raise Refusal("Paste a table, with its header row, into the box.")
            name = tidy(request.POST.get("name", "")).replace("/", "-") or "Pasted table"
            data = (text.rstrip("\r\n") + "\r\n").encode(errors="replace")
            upload = _store(request, study, data, f"{name}.tsv", labels)
            return redirect(reverse("upload", args=[upload.pk]) + "?pasted")
        except Refusal as refusal:
            problem = refusal.detail
    template = "frontend/uploads/paste.html"
    return render_study(
        request, study, template, "uploads", text=text, labels=labels, problem=problem
    )


@study_view(read=Role.EDITOR)
def grid(request: HttpRequest, study: Study) -> HttpResponse:
    """With `?edit=ID`, the values that were typed as that upload."""
    upload, typed = _reopened(request, study)
    tool = registry.tools().get(request.GET.get("tool", ""))
    stored = typed
    form, problem, earlier = request.POST, "", None
    if request.method == "POST":
        tool_name = tool.name if tool else tidy(form.get("tool", ""))
        typed = Grid(tool_name, list(map(tidy, form.getlist("column"))), _posted_rows(form))
        labels = LabelNames.pick(form)
        try:
            if upload and stored:
                typed, labels = _merged_grid(request, upload, stored, typed, labels)
            if not (earlier := _save_grid(request, study, typed, labels, upload)):
                return redirect("uploads", study.slug)
        except (ParseError, Refusal) as error:
            problem = str(error)
    elif upload and typed:
        labels = LabelNames.of(upload)
    else:
        typed = Grid(tool.name if tool else "", offered_states(study), [])
        hosts = list(study.hosts.values_list("name", flat=True)[:2])
        labels = LabelNames(host=hosts[0] if len(hosts) == 1 else "")
    tools = (each for each in registry.tools().values() if each.catalogue)
    rows = typed.rows or (rows_for(tool) if tool else []) or [GridRow()] * _BLANK_ROWS
    return render_study(
        request,
        study,
        "frontend/uploads/grid.html",
        "uploads",
        tool=tool,
        tool_name=typed.tool,
        tools=sorted(tools, key=lambda each: each.name.casefold()),
        states=_padded(typed.states),
        rows=[row._replace(values=_padded(row.values)) for row in rows],
        labels=labels,
        problem=problem,
        upload=upload,
        earlier=earlier,
        stored=upload and stored and _values(stored, LabelNames.of(upload)),
    )


def _reopened(request: HttpRequest, study: Study) -> tuple[Upload | None, Grid | None]:
    pk = request.GET.get("edit", "")
    if not pk:
        return None, None
    upload = get_object_or_404(study.uploads, pk=int(pk) if re.fullmatch(r"[0-9]{1,18}", pk) else 0)
    if not (typed := grid_of(upload)):
        raise Refusal(f"{upload} was not typed, so it cannot be edited here.", status=409)
    return upload, typed


def _cells(grid: Grid) -> dict[str, tuple[str, GridRow]]:
    """By a name that stays when rows and columns move."""
    cells, seen = {}, Counter[str]()
    for state, row in grid.cells():
        name = ", ".join(filter(None, (row.metric, row.workload, state)))
        seen[name] += 1
        cells[f"{name}, run {seen[name]}"] = state, row
    return cells


def _values(grid: Grid, labels: LabelNames) -> dict[str, str]:
    values = {
        name: " ".join(filter(None, (*row.values, row.unit, row.better)))
        for name, (_, row) in _cells(grid).items()
    }
    return {"tool": grid.tool, **asdict(labels), **values}


def _merged_grid(
    request: HttpRequest, upload: Upload, stored: Grid, typed: Grid, labels: LabelNames
) -> tuple[Grid, LabelNames]:
    """Cell by cell, so that two people can correct one table."""
    now, mine = _values(stored, LabelNames.of(upload)), _values(typed, labels)
    values = merged(request, now, typed=dict.fromkeys(as_shown(request) or now, "") | mine)
    values = {name: value for name, value in values.items() if value or name in mine}
    if values == mine:
        return typed, labels
    own, theirs = _cells(typed), _cells(stored)
    cells = [
        (own if values[name] == mine.get(name) else theirs)[name]
        for name in own | theirs
        if values.get(name)
    ]
    if not (both := laid_out(values["tool"], cells)):
        raise Refusal(f"With what was saved meanwhile, that is over {STATE_COLUMNS} states.")
    return both, LabelNames.pick(values)


def _save_grid(
    request: HttpRequest, study: Study, typed: Grid, labels: LabelNames, upload: Upload | None
) -> Upload | None:
    """Or return the upload that has such values already, until the person says what is meant."""
    table = results_table(*typed)
    if not labels.host:
        raise Refusal("Say which host these were measured on.")
    again = request.POST.get("again")
    if not upload and again != "add" and (before := typed_before(study, typed, labels)):
        if again != "replace":
            return before[0]
        upload, table = before[0], results_table(*before[1])
    if upload:
        rates.spend("upload", str(request.user.pk))
        typed_values_replace(upload=upload, actor=actor(request), table=table, labels=labels)
    else:
        name = f"Typed values{f' ({typed.tool})' if typed.tool else ''}.csv".replace("/", "-")
        upload = _store(request, study, table, name, labels)
    attach_posted(request, study, upload)
    return None


def _store(
    request: HttpRequest, study: Study, data: bytes, name: str, labels: LabelNames
) -> Upload:
    rates.spend("upload", str(request.user.pk))
    content = ContentFile(data)
    return upload_create(
        study=study, actor=actor(request), content=content, filename=name, labels=labels
    )[0]


def _posted_rows(form: QueryDict) -> list[GridRow]:
    names = [*GridRow._fields[:4], *(f"value-{index}" for index in range(STATE_COLUMNS))]
    cells = zip(*(map(tidy, form.getlist(name)) for name in names), strict=False)
    return [
        GridRow(metric, load, unit, better, rest) for metric, load, unit, better, *rest in cells
    ]


def _padded(cells: Any) -> list[str]:
    return [*cells, *[""] * STATE_COLUMNS][:STATE_COLUMNS]
