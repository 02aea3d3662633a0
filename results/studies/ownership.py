"""Which rows belong to a study, worked out from the models' references."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from graphlib import TopologicalSorter
from typing import Any

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import FileField, ForeignKey, Model, QuerySet

from results.models import Study


def references(model: type[Model]) -> list["ForeignKey[Any, Any]"]:
    return [field for field in model._meta.concrete_fields if isinstance(field, ForeignKey)]


def target_of(field: "ForeignKey[Any, Any]") -> type[Model]:
    return field.remote_field.model


@cache
def owned_models() -> tuple[type[Model], ...]:
    """Study and all that hangs on it. But for Study, each follows the models that it refers to."""
    paths = _paths()
    needs = {
        model: [target_of(f) for f in references(model) if target_of(f) in paths.keys() - {model}]
        for model in paths
    }
    return tuple(TopologicalSorter(needs | {Study: []}).static_order())


def rows_of(model: type[Model], study: Study) -> QuerySet[Any]:
    return model._base_manager.filter(**{_paths()[model]: study.pk}).order_by("pk")


def stored_names(rows: QuerySet[Any]) -> Iterator[str]:
    for field in rows.model._meta.concrete_fields:
        if isinstance(field, FileField):
            yield from filter(None, rows.values_list(field.name, flat=True))


def remove_files(names: Iterable[str]) -> None:
    for name in names:
        default_storage.delete(name)


def remove_on_commit(*names: str) -> None:
    transaction.on_commit(partial(remove_files, names))


@cache
def _paths() -> dict[type[Model], str]:
    """The shortest lookup from each model to its study, by a required reference if it has one."""
    paths: dict[type[Model], str] = {Study: "pk"}
    while found := {
        model: f"{field.name}__{paths[target_of(field)]}"
        for model in apps.get_models(include_auto_created=True)
        for field in sorted(references(model), key=lambda each: each.null)[::-1]
        if model not in paths and target_of(field) in paths
    }:
        paths |= found
    return paths
