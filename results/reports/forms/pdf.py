"""The PDF, and its first page as a picture."""

import json
import logging
import threading
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from benchsite.base.child import ChildFailed, run_in_child
from benchsite.base.errors import Refusal
from results.reports import typesetting
from results.reports.forms.palette import COLOURS, LEGEND
from results.reports.model import Entry, LineChart, Report

T = TypeVar("T")
logger = logging.getLogger(__name__)
TEMPLATES = Path(__file__).parent / "templates"
FONT_WARNING = (
    "The server has no font for some characters in this report, so the PDF shows boxes for them. "
    "The other forms are not affected. Install a font that has them, such as Noto Sans CJK, and "
    "restart Benchsite."
)
SYSTEM_FONTS = True
_typesetters = threading.Semaphore(2)


def render(report: Report) -> bytes:
    return _compile(report, "pdf")


def page_one_picture(report: Report) -> bytes:
    return _compile(replace(report, sections=()), "png")


def can_draw(text: str) -> bool:
    return _has_glyphs(typesetting.unusual_characters(text), SYSTEM_FONTS)


def _compile(report: Report, output: Literal["pdf", "png"]) -> bytes:
    data = json.dumps(_plain(report), ensure_ascii=False)
    style = {"colours": COLOURS, "legend": LEGEND, "warning": FONT_WARNING}
    content, lacks_font = _apart(
        typesetting.typeset, TEMPLATES / "report.typ", data, style, output, SYSTEM_FONTS
    )
    if lacks_font:
        logger.warning(FONT_WARNING)
    return content


@lru_cache(maxsize=64)
def _has_glyphs(characters: str, system_fonts: bool) -> bool:
    return _apart(typesetting.has_glyphs, characters, system_fonts)


def _apart(function: Callable[..., T], *arguments: Any) -> T:
    try:
        with _typesetters:
            return run_in_child(function, *arguments)
    except ChildFailed as error:
        detail = f"Setting the PDF {error}. Try again, or choose fewer systems or states."
        raise Refusal(detail, code="report_failed", status=409) from None


def _plain(value: Any) -> Any:
    if isinstance(value, Entry):
        return value._asdict()
    if is_dataclass(value):
        names = [field.name for field in fields(value) if field.repr]
        names += ["levels", "named_places", "drawn", "rules"] * isinstance(value, LineChart)
        return {name: _plain(getattr(value, name)) for name in names}
    if isinstance(value, tuple | list | bytes):
        return [_plain(item) for item in value]
    return value
