"""From a cell of an archive's table to a value that its field may hold, or a ValueError."""

import json
import math
from collections.abc import Callable
from datetime import UTC, datetime
from types import UnionType
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from benchsite.base.names import storable

Reader = Callable[[Any], Any]
# What a JSON field holds, by the field's name: its own kind, and that of its items.
_JSON_SHAPES: dict[str, tuple[type, type | UnionType]] = {
    "asked": (dict, str),
    "attributes": (dict, str),
    "categories": (list, str),
    "compare_across": (list, str),
    "facts": (dict, str),
    "left_out": (dict, list),
    "notices": (list, dict),
    "parameters": (dict, str | int | float),
    "sizes": (list, list),
    "systems": (list, list),
    "tags": (list, str),
}


def reader_for(field: Any) -> Reader:
    if isinstance(field, models.JSONField):
        return lambda value: _json(field, value)
    if isinstance(field, models.FloatField):
        return _number
    if isinstance(field, models.DateTimeField):
        return _time
    if isinstance(field, models.IntegerField) and field.choices:  # A million times, so briefly.
        return {choice: choice for choice, _ in field.flatchoices}.__getitem__
    return lambda value: _plain(field, value)


def default_of(field: Any) -> Any:
    """For a column that the archive lacks."""
    if getattr(field, "auto_now_add", False) or getattr(field, "auto_now", False):
        return timezone.now()
    if field.has_default() or field.null or (field.blank and field.empty_strings_allowed):
        return field.get_default()
    raise ValueError("it is missing")


def _number(value: Any) -> float:
    if type(value) not in (float, int) or not math.isfinite(value):
        raise ValueError("it is not a finite number")
    return float(value)


def _time(value: Any) -> datetime:
    time = datetime.fromisoformat(value)
    if not time.tzinfo:
        raise ValueError("it has no time zone")
    return time.astimezone(UTC)


def _plain(field: Any, value: Any) -> Any:
    if isinstance(value, list | dict | float):
        raise ValueError("it is of the wrong kind")
    try:
        value = field.to_python(storable(value))
        if field.choices:
            field.validate(value, None)
        field.run_validators(value)
    except ValidationError as error:
        raise ValueError(" ".join(error.messages)[:200].rstrip(".")) from None
    return value


def _json(field: Any, value: Any) -> Any:
    usual = type(field.get_default()) if field.has_default() else dict | list
    if field.null:
        usual = dict
    kind, item_kind = _JSON_SHAPES.get(field.name, (usual, object))
    items = value.values() if isinstance(value, dict) else value
    if not isinstance(value, kind) or not all(isinstance(item, item_kind) for item in items):
        raise ValueError("it is of the wrong kind")
    if field.name == "notices" and not all(map(_is_notice, items)):
        raise ValueError("a notice lacks its code, text or subject")
    if field.name == "sizes" and not all(map(_is_size, items)):
        raise ValueError("a size is not three names and two numbers")
    _check_depth(value, settings.MAX_NESTING)
    json.dumps(value, allow_nan=False)
    return storable(value)


def _is_notice(item: dict[str, Any]) -> bool:
    return {"code", "text", "subject"} <= item.keys() and {*map(type, item.values())} == {str}


def _is_size(item: list[Any]) -> bool:
    return list(map(type, item)) == [str, str, str, float, float]


def _check_depth(value: Any, levels: int) -> None:
    if isinstance(value, dict | list):
        if not levels:
            raise ValueError(f"it is nested deeper than the limit of {settings.MAX_NESTING}")
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, levels - 1)
