"""The one analysis of a study that pages, the API and reports all show."""

import itertools
import math
import threading
from typing import NamedTuple
from uuid import UUID

from cachetools import LRUCache
from django.db import connection
from django.db.models import Sum
from django.shortcuts import get_object_or_404

from benchsite.base import memory
from results.analysis.study import Analysis
from results.datasets.combining import is_combined
from results.datasets.loading import load_dataset
from results.models import Study

_MOST_ENTRIES = 64
_FEW_VALUES = 20_000
_MANY_VALUES = 250_000
_MOST_VALUES = 1_200_000
_SIZED = Study.objects.annotate(value_count=Sum("uploads__value_count", default=0))
_Key = tuple[int, str | None]


class _Entry(NamedTuple):
    analysis: Analysis
    revisions: set[UUID]  # The one asked for, and the one found.
    turn: float  # It holds every write that was committed before this turn was drawn.


_kept: LRUCache[_Key, _Entry] = LRUCache(
    math.inf, getsizeof=lambda entry: len(entry.analysis.dataset.values.run)
)
_keeping = threading.Lock()
_turns = itertools.count()
# Readers of one study wait for a single load instead of each making their own.
_loading = [threading.Lock() for _ in range(16)]


def analysis_of(study: Study, system: str | None = None) -> Analysis:
    """Of the whole study, or of one system by its key. Kept until the study's next write."""
    system = None if is_combined(system or "") else system  # It is made of others.
    key = (study.pk, system)
    # Inside a transaction the database may look different from what other threads see.
    shares = not connection.in_atomic_block
    arrival = next(_turns) if shares else math.inf
    with _loading[hash(key) % len(_loading)]:
        if analysis := _kept_analysis(key, study.revision, arrival):
            return analysis
        turn = next(_turns) if shares else -math.inf
        # The threshold and the baseline are the study's own fields, and may have changed too.
        current = get_object_or_404(Study if system else _SIZED, pk=study.pk)
        _make_room(key, getattr(current, "value_count", 0))
        analysis = Analysis(load_dataset(current, system))
        with _keeping:
            _kept[key] = _Entry(analysis, {study.revision, current.revision}, turn)
        return analysis


def kept_analysis(study: Study) -> Analysis | None:
    return _kept_analysis((study.pk, None), study.revision)


def is_at_hand(study: Study) -> bool:
    """Whether the whole study's analysis is kept, or is small enough to make in passing."""
    if kept_analysis(study):
        return True
    return not _SIZED.filter(pk=study.pk, value_count__gt=_FEW_VALUES).exists()


def _kept_analysis(key: _Key, revision: UUID, arrival: float = math.inf) -> Analysis | None:
    """One of this revision, or one whose loading began after the reader's arrival."""
    with _keeping:
        entry = _kept.get(key)
        if entry is None or (revision not in entry.revisions and entry.turn < arrival):
            return None
        return entry.analysis


def _make_room(key: _Key, values: int) -> None:
    """Before the new analysis is loaded, so that two large ones are not in memory at once."""
    with _keeping:
        _kept.pop(key, None)
        while _kept and (len(_kept) >= _MOST_ENTRIES or _kept.currsize + values > _MOST_VALUES):
            _kept.popitem()
    if values > _MANY_VALUES:
        memory.give_back()
