"""Query parameters of the lists. Labels are given by name, in any letter case."""

from typing import Any

import django_filters as filters

from results.models import Condition, Guest, Measurement, Metric, Run, Upload
from results.names import key_of


class NameFilter(filters.CharFilter):  # type: ignore[misc]
    def __init__(self, field: str) -> None:
        super().__init__(field_name=f"{field}__key", help_text="By name.")

    def filter(self, rows: Any, value: str) -> Any:
        return super().filter(rows, key_of(value or ""))


def filter_set(model: Any, *plain: str, **declared: Any) -> Any:
    meta = type("Meta", (), {"model": model, "fields": list(plain)})
    return type(f"{model.__name__}Filter", (filters.FilterSet,), {"Meta": meta, **declared})


def _by_id(field: str) -> Any:
    return filters.NumberFilter(field, min_value=0, max_value=2**63 - 1, decimal_places=0)


def _placed(run: str = "") -> dict[str, Any]:
    paths = {
        "host": "host",
        "guest": "guest",
        "state": "condition__state",
        "load": "condition__load",
    }
    return {name: NameFilter(run + path) for name, path in paths.items()} | {
        "upload": _by_id(f"{run}upload"),
        "excluded": filters.BooleanFilter(f"{run}excluded"),
    }


GuestFilter = filter_set(Guest, host=NameFilter("host"))
ConditionFilter = filter_set(Condition, state=NameFilter("state"), load=NameFilter("load"))
MetricFilter = filter_set(Metric, "tool", "key", "better", "category", "kind", "role")
RunFilter = filter_set(Run, "tool", **_placed())
MeasurementFilter = filter_set(
    Measurement,
    run=_by_id("run"),
    metric=filters.CharFilter("metric__key"),
    tool=filters.CharFilter("metric__tool"),
    target=NameFilter("target"),
    **_placed("run__"),
)
UploadFilter = filter_set(
    Upload,
    "status",
    "tool",
    "sha256",
    archive=_by_id("archive"),
    **{name: NameFilter(name) for name in ("host", "guest", "state", "load", "target")},
)
