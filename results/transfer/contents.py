"""What a study's archive holds.

It is a ZIP file: a table of JSON lines for each model, the stored files, and a manifest that names
the columns and has every member's SHA-256. A column that an archive lacks takes its default, so a
new field needs no new version. A change of meaning does, and a step that upgrades older archives.
"""

from typing import Any

from django.db.models import Field, ForeignKey, Model, Q, QuerySet

from results.models import Study
from results.studies.ownership import owned_models, rows_of, target_of

FORMAT = "benchsite-study"
VERSION = 2
MANIFEST = "manifest.json"

CARRIED = {
    f"results.{name}"
    for name in (
        "study", "host", "guest", "state", "load", "target", "condition", "formername", "metric",
        "workload", "upload", "attachment", "run", "measurement", "series", "systemfacts",
        "dismissal", "budget", "note", "activity", "reportchoices", "savedreport", "window",
        "formerlabels", "member", "attribute", "acknowledgement", "combination",
    )
}  # fmt: skip
# They give access to this portal, command its machines or reach its channels.
LEFT_OUT = {
    "results.membership",
    "results.invitation",
    "results.sharelink",
    "results.subscription",
    "results.message",
    "results.standing",  # It is worked out again.
    "results.valueblock",  # A copy of measurements, by this portal's ids.
    "runners.agent",
    "runners.plan",
    "runners.schedule",
    "runners.job",
    "runners.jobresult",
}
_STAMPS = {"revision", "changed_at", "edited_at"}
_LEASE = {"claim", "attempts", "due_at"}
# An archive may hold these, and they are ignored.
FIELDS_LEFT_OUT = {
    "results.study": {"slug", "visibility", "demo", "archived_at", *_STAMPS},
    "results.upload": _LEASE,
    "results.savedreport": _LEASE,
}
ONLY = {"results.savedreport": Q(draft_form="", status="ready")}


def label_of(model: type[Model]) -> str:
    return model._meta.label_lower


def carried_models() -> list[type[Model]]:
    return [model for model in owned_models() if label_of(model) in CARRIED]


def carried_rows(model: type[Model], study: Study) -> QuerySet[Any]:
    return rows_of(model, study).filter(ONLY.get(label_of(model), Q()))


def carried_fields(model: type[Model]) -> list["Field[Any, Any]"]:
    """The id comes first. References to people stay behind."""
    return [
        field
        for field in model._meta.concrete_fields
        if field.name not in FIELDS_LEFT_OUT.get(label_of(model), ())
        and not (isinstance(field, ForeignKey) and label_of(target_of(field)) not in CARRIED)
    ]


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def blob_member(label: str) -> str:
    """Its binary fields, end to end in the order of the table, which holds their lengths."""
    return f"tables/{label}.bin"
