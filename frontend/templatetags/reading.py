"""What a study's pages say of how its files were read."""

from typing import Any

from django import template

from results.analysis.formatting import value_text
from results.models import Measurement, Upload
from results.parsers.texts import listed
from results.uploads.worker.outdated import untried

register = template.Library()

_MOST_NAMED = 5


@register.inclusion_tag("frontend/uploads/reading_notes.html", takes_context=True)
def reading_notes(context: Any) -> dict[str, Any]:
    study = context["study"]
    doubted = list(study.uploads.filter(in_doubt=True).order_by("id").values("id", "filename"))
    return {
        "study": study,
        "can_edit": context["can_edit"],
        "doubted": doubted[:_MOST_NAMED],
        "more_doubted": max(0, len(doubted) - _MOST_NAMED),
        "outdated": untried(study).count(),
    }


@register.simple_tag
def values_in_doubt(upload: Upload) -> list[str]:
    """Enough of them for a person to check against the file."""
    values = Measurement.objects.filter(run__upload=upload, status=Measurement.Status.DOUBTED)
    named = [
        f"{listed([one.metric.label, str(one.target or '')])}: "
        f"{value_text(one.value or 0, one.metric.unit)}"
        for one in values.select_related("metric", "target").order_by("id")[:_MOST_NAMED]
    ]
    more = values.count() - len(named)
    return named + [f"and {more:,} more"] * bool(more)
