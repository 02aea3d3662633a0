"""Rendered parts of pages, kept in the process for as long as what they show is current."""

import hashlib
import threading
import uuid
from collections.abc import Callable
from typing import TypeVar, cast
from weakref import WeakKeyDictionary

from django.core.cache.backends.locmem import LocMemCache
from django.http import HttpRequest

from results.analysis.study import Analysis

T = TypeVar("T")
MOST_PARTS = 100
_parts = LocMemCache("page parts", {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": MOST_PARTS}})
_names: WeakKeyDictionary[Analysis, uuid.UUID] = WeakKeyDictionary()
# Readers who waited for one analysis come together, and one of them renders for all.
_making = [threading.Lock() for _ in range(64)]


def kept(request: HttpRequest, *sources: object, make: Callable[[], T]) -> T:
    """For what depends only on the URL and the sources, such as an analysis or a revision."""
    names = (
        _names.setdefault(it, uuid.uuid4()) if isinstance(it, Analysis) else it for it in sources
    )
    key = hashlib.sha256(ascii((request.get_full_path(), *names)).encode()).hexdigest()
    with _making[hash(key) % len(_making)]:
        return cast(T, _parts.get_or_set(key, make))
