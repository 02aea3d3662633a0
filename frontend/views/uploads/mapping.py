"""Saying what the columns of any other table mean."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from itertools import islice
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from benchsite.base.errors import Refusal
from frontend.base.pages import actor, render_study
from frontend.views.uploads.detail import upload_for
from results.analysis.formatting import value_text
from results.labels.labelling import LabelNames
from results.models import Measurement, Role, Upload
from results.models.metrics import Better, Category, Kind
from results.parsers.errors import NeedsInput, ParseError
from results.parsers.model import MetricSpec
from results.parsers.reading import read
from results.parsers.tools.mapped_table import FIELDS, LAYOUTS, ROLES, Preview, TableMapping
from results.uploads.correcting.mappings import (
    is_correction,
    saved_mappings,
    table_preview,
    upload_map,
)
from results.uploads.documents import document_of, is_risky
from results.uploads.files.contents import mapped
from results.uploads.preview.offering import suggestion_for
from results.uploads.worker.series_values import with_series_values

Mapping = dict[str, Any]
_TRIAL_BYTES = 300_000
_TRIAL_ROWS = 8
_PER_COLUMN = ("state", "host", "guest", "load", "target", "metric", "unit")
_ROLE_WORDS = {role: role.capitalize() for role in ROLES} | {
    "ignore": "Nothing (skip)",
    "value": "Values",
    "time": "Time (a series)",
    "metric": "Metric names",
    "better": "Direction",
}
_CHOICES = {"better": Better.choices, "category": Category.choices, "kind": Kind.choices}


def mapping_page(request: HttpRequest, pk: int) -> HttpResponse:
    upload = upload_for(request, pk, read=Role.EDITOR)
    header_row = _header_row(request, upload)
    table = table_preview(upload, header_row)
    problem = ""
    if request.method == "POST":
        mapping, save_as = _posted(request.POST, table), request.POST.get("save_as", "")
        typed = LabelNames.pick(request.POST)
    else:
        mapping, save_as = _first_mapping(upload, table), upload.filename.rpartition("/")[2]
        typed = _still_needed(suggestion_for(upload), mapping, upload)
    labels = _still_needed(typed, mapping, upload)
    if request.method == "POST" and "HX-Request" not in request.headers:
        try:
            _import(request, upload, mapping, labels, save_as)
            return redirect("uploads", upload.study.slug)
        except Refusal as refusal:
            problem = refusal.detail
    part = "trial" if "HX-Request" in request.headers else "mapping"
    return render_study(
        request,
        upload.study,
        f"frontend/uploads/{part}.html",
        "uploads",
        upload=upload,
        table=table,
        header_row=header_row,
        is_known=any(one["signature"] == table.signature for one in saved_mappings(upload.study)),
        columns=_columns(table, mapping),
        column_fields=_PER_COLUMN,
        constants=mapping["constants"],
        choices=[(name, mapping["constants"].get(name), one) for name, one in _CHOICES.items()],
        roles=_ROLE_WORDS,
        labels=typed,
        save_as=save_as,
        remember=request.method != "POST" or "remember" in request.POST,
        problem=problem,
        trial=_trial(upload, mapping, labels),
    )


def _header_row(request: HttpRequest, upload: Upload) -> int | None:
    """The line that a person has chosen, now or when the table was last mapped."""
    chosen = request.POST.get("chosen_header") or request.GET.get("header_row", "")
    if re.fullmatch("[0-9]{1,9}", chosen):
        return int(chosen)
    with suppress(ParseError):
        return TableMapping.from_json(upload.options.get("mapping")).header_row
    return None


def _import(
    request: HttpRequest, upload: Upload, mapping: Mapping, labels: LabelNames, save_as: str
) -> None:
    if error := _trial(upload, mapping, labels).get("error"):
        raise Refusal(error)
    name = (save_as or upload.filename) if "remember" in request.POST else ""
    upload_map(upload=upload, actor=actor(request), mapping=mapping, labels=labels, save_as=name)


def _first_mapping(upload: Upload, table: Preview) -> Mapping:
    try:
        earlier = table.suggestion.from_json(upload.options.get("mapping"))
    except ParseError:
        earlier = table.suggestion
    fits = len(earlier.columns) == len(table.header)
    fits &= earlier.header_row == table.suggestion.header_row
    return (earlier if fits else table.suggestion).to_json()


def _posted(form: QueryDict, table: Preview) -> Mapping:
    def fields(prefix: str) -> dict[str, Any]:
        return {name: text for name in FIELDS if (text := form.get(f"{prefix}-{name}"))}

    indexes = range(len(table.header))
    roles = [form.get(f"{index}-role", "ignore") for index in indexes]
    wide = "wide" if roles.count("value") > 1 else "long"
    return {
        "layout": "series" if "time" in roles else wide,
        "columns": [{"role": roles[index], "labels": fields(str(index))} for index in indexes],
        "constants": fields("all"),
        "header_row": table.suggestion.header_row,
    }


def _still_needed(labels: LabelNames, mapping: Mapping, upload: Upload) -> LabelNames:
    """A host or state that the table gives itself would only leave an unused name behind."""
    columns = mapping["columns"]
    values = [column["labels"] for column in columns if column["role"] == "value"]
    in_table = [
        kind
        for kind in ("host", "state")
        if any(column["role"] == kind for column in columns) or all(kind in one for one in values)
        if not getattr(upload, kind) and not (kind == "host" and labels.guest)
    ]
    return LabelNames.pick(asdict(labels) | dict.fromkeys(in_table))


def _columns(table: Preview, mapping: Mapping) -> list[dict[str, Any]]:
    return [
        {
            "heading": heading or f"Column {index + 1}",
            "role": column["role"],
            "labels": [(name, column["labels"].get(name, "")) for name in _PER_COLUMN],
            "better": column["labels"].get("better"),
        }
        for index, (heading, column) in enumerate(
            zip(table.header, mapping["columns"], strict=True)
        )
    ]


def _directions(upload: Upload, mapping: Mapping) -> Callable[[MetricSpec], str]:
    """The direction that a metric will have, which is not always the table's to say."""
    stored = {(one.tool, one.key, one.unit): one for one in upload.study.metrics.all()}
    overrules = is_correction(upload, TableMapping.from_json(mapping))

    @cache
    def better(spec: MetricSpec) -> str:
        known = stored.get((spec.tool, spec.key, spec.unit))
        if not known or (spec.better != "neutral" and (overrules or not known.edited)):
            return spec.better
        others = Measurement.objects.filter(metric=known).exclude(run__upload=upload)
        return known.better if known.edited or not overrules or others.exists() else spec.better

    return better


def _trial(upload: Upload, mapping: Mapping, labels: LabelNames) -> dict[str, Any]:
    """What importing would give. A large table is left to the worker."""
    trial: dict[str, Any] = {"layout": LAYOUTS[mapping["layout"]]}
    if upload.size > _TRIAL_BYTES or is_risky(upload):
        return trial
    try:
        better = _directions(upload, mapping)
        parsed = read(mapped(document_of(upload), mapping)).parsed
    except NeedsInput as question:
        return trial | {"warnings": [f"You will be asked next: {question}"]}
    except ParseError as error:
        return trial | {"error": str(error)}
    per_run = [[(run.labels, one) for one in with_series_values(run)] for run in parsed.runs]
    shown = max(1, _TRIAL_ROWS // len(per_run))
    rows = (
        {
            **asdict(labels),
            **{kind: name for kind, name in asdict(own).items() if name is not None},
            "target": one.target or labels.target,
            "metric": one.metric,
            "workload": one.workload,
            "better": better(one.metric),
            "value": "not tested" if one.value is None else value_text(one.value, one.metric.unit),
        }
        for values in per_run
        for own, one in values[:shown]
    )
    return trial | {
        "rows": list(islice(rows, _TRIAL_ROWS)),
        "count": sum(one.value is not None for values in per_run for _, one in values),
        "runs": len(per_run),
        "undirected": any(better(one.metric) == "neutral" for run in per_run for _, one in run),
        "warnings": parsed.warnings,
    }
