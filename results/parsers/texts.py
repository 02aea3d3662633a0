"""Small things that many reports need done to their text."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime


def listed(texts: Iterable[str | None]) -> str:
    """Each text once, with commas between, and without the blank ones."""
    return ", ".join(dict.fromkeys(filter(None, texts)))


def stated(facts: Mapping[str, str | None]) -> dict[str, str]:
    """The facts that are not blank."""
    return {name: text for name, text in facts.items() if text}


def mentions(text: str, *words: str) -> bool:
    """Whether any of them occurs. One character is far quicker to rule out than a word."""
    return any(word[0] in text and word in text for word in words)


def whole_number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"[0-9]{1,20}", text) else None


def time_in(text: str, *layouts: str) -> datetime | None:
    """By the first strptime layout that fits or, with none given, by ISO 8601."""
    for layout in layouts or ("",):
        try:
            return datetime.strptime(text, layout) if layout else datetime.fromisoformat(text)
        except ValueError:
            continue
    return None
