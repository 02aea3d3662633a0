"""Screenshots, on any page of a study."""

from collections.abc import Iterable, Sequence
from typing import Any

from django import template
from django.utils.http import urlencode

from results.analysis.dataset import Run, System
from results.labels.labelling import LabelNames
from results.models import Attachment
from results.uploads.evidence.screenshots import documenting, image_type

register = template.Library()

_MOST = 6
_MOST_MEMBERS = 64


@register.inclusion_tag("frontend/uploads/gallery.html", takes_context=True)
def gallery(context: Any, rows: Iterable[Attachment]) -> dict[str, Any]:
    return _shared(context) | {"images": [(row, bool(image_type(row))) for row in rows]}


@register.inclusion_tag("frontend/uploads/evidence.html", takes_context=True)
def evidence(
    context: Any,
    place: LabelNames,
    uploads: Sequence[int] = (),
    most: int = _MOST,
    others: Sequence[LabelNames] = (),
) -> dict[str, Any]:
    """The screenshots of a system, in one state or in all, and of a total's other members."""
    rows = documenting(context["study"], place, uploads)
    for other in others[:_MOST_MEMBERS]:
        rows |= documenting(context["study"], other)
    shown = list(rows[:most])
    names = {kind: name for kind in ("host", "guest", "state") if (name := getattr(place, kind))}
    total = rows.count() if len(shown) == most else len(shown)
    return _shared(context) | {"shown": shown, "total": total, "query": urlencode(names)}


@register.inclusion_tag("frontend/uploads/evidence.html", takes_context=True)
def evidence_of_runs(
    context: Any, runs: Sequence[tuple[Run, Sequence[Run], Any, Any]]
) -> dict[str, Any]:
    """For one side of a pair."""
    stored = [run for _, parts, *_ in runs for run in parts]
    place, *others = (
        LabelNames(host=machine.host, guest=machine.guest or "", state=stored[0].state)
        for machine in dict.fromkeys(run.machine or run.system for run in stored)
    )
    return evidence(context, place, [run.upload_id for run in stored], others=others)


@register.inclusion_tag("frontend/uploads/evidence.html", takes_context=True)
def evidence_of_system(context: Any, machines: Sequence[System]) -> dict[str, Any]:
    """A total and twins have several machines."""
    place, *others = (LabelNames(host=each.host, guest=each.guest or "") for each in machines)
    return evidence(context, place, most=2 * _MOST, others=others)


def _shared(context: Any) -> dict[str, Any]:
    return {name: context.get(name) for name in ("study", "can_edit")}
