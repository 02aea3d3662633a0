from typing import Any

from rest_framework import serializers

from benchsite.base.names import MAX_LENGTH


def shown(source: str | None = None, *, null: bool = False) -> Any:
    """A related row by its name."""
    return serializers.CharField(source=source, read_only=True, allow_null=null)


def label_name(**options: Any) -> Any:
    return serializers.CharField(max_length=MAX_LENGTH, **options)


def optional_label() -> Any:
    return label_name(required=False, allow_blank=True, allow_null=True)


def optional_text(help_text: str | None = None) -> Any:
    return serializers.CharField(required=False, allow_blank=True, help_text=help_text)


def optional_texts(help_text: str) -> Any:
    return serializers.ListField(child=serializers.CharField(), required=False, help_text=help_text)


def number(help_text: str | None = None, **options: Any) -> Any:
    return serializers.FloatField(allow_null=True, help_text=help_text, **options)


def number_pair(help_text: str = "95 %, as [low, high].") -> Any:
    return serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text=help_text
    )


def texts() -> Any:
    return serializers.ListField(child=serializers.CharField(), read_only=True)
