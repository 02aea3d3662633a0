"""Rendered parts of pages, kept in the process for as long as their analysis is current."""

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
_making = [threading.Lock() for _ in range(16)]


def kept(request: HttpRequest, analysis: Analysis, make: Callable[[], T]) -> T:
    """For what depends only on the study and the URL, and so is the same for every reader."""
    name = _names.setdefault(analysis, uuid.uuid4())
    key = hashlib.sha256(f"{name} {request.get_full_path()}".encode()).hexdigest()
    with _making[hash(key) % len(_making)]:
        return cast(T, _parts.get_or_set(key, make))
