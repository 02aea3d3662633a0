"""People's edits to what a metric means."""

from typing import Any

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import key_of
from results.datasets.window_values import follow_source, inherited, renew_notices
from results.models import Metric, Window
from results.studies.activity import record
from results.studies.locks import changing


def metric_update(*, metric: Metric, actor: User, **fields: Any) -> None:
    with changing(metric.study):
        metric.refresh_from_db()
        label = metric.label
        for name, value in fields.items():
            setattr(metric, name, value)
        metric.edited = True
        metric.full_clean()
        if metric.label != label:
            check_label(metric)
        metric.save()
        _keep_windows_in_step(metric)
        changes = ", ".join(f"{name}: {value}" for name, value in fields.items())
        record(metric.study, actor, "changed", f"the metric {metric} ({changes})")


def check_label(metric: Metric) -> None:
    """Tools may share a name, and are shown beside it. A window shows nothing but its name."""
    others = metric.study.metrics.exclude(pk=metric.pk)
    if not Window.objects.filter(metric=metric).exists():
        others = others.filter(window__isnull=False)
    if key_of(metric.label) in map(key_of, others.values_list("label", flat=True)):
        message = f"A window or metric is already called {metric.label}. Choose another name."
        raise Refusal(message, code="name_taken", status=409)


def _keep_windows_in_step(metric: Metric) -> None:
    own = Window.objects.filter(metric=metric).first()
    if own and any(getattr(metric, name) != held for name, held in inherited(own.source).items()):
        raise Refusal(
            f"{metric} is a window on {own.source}, and follows it so that no data counts twice. "
            f"Change {own.source} instead; only the label can be changed here."
        )
    follow_source(metric.pk)
    if own:
        renew_notices(metric.study)
