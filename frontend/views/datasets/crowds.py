"""A crowd of readers need not have a study analysed again for every file that arrives.

For a few seconds they stay on one analysis, and their pages say that they are behind. Nobody does
who has lately uploaded to the study, and nobody misses any other kind of change.
"""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import wraps
from typing import NamedTuple
from uuid import UUID

from cachetools import TTLCache
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from frontend.base.csv_downloads import wants_csv
from frontend.base.pages import View
from results.analysis.study import Analysis
from results.datasets.analyses import kept_analysis
from results.models import Study

CROWD = 4  # Pages of one study that this process is making at once.
MOST_SECONDS = 5
_MOST_VALUES = 250_000
_LATELY = timedelta(minutes=5)


class _Shown(NamedTuple):
    revision: UUID
    edited_at: datetime | None
    analysis: Analysis  # While it is held, its revision finds it.


_lock = threading.Lock()
_readers: Counter[int] = Counter()
_shown: TTLCache[int, _Shown] = TTLCache(
    _MOST_VALUES, MOST_SECONDS, getsizeof=lambda shown: len(shown.analysis.dataset.values.run)
)


def may_lag(view: View) -> View:
    """For a page inside `study_view` that extends frontend/datasets/base.html."""

    @wraps(view)
    def lagging(request: HttpRequest, study: Study) -> HttpResponseBase:
        with reading(study) as readers:
            if readers < CROWD or wants_csv(request):
                return view(request, study)
            with _lock:
                shown = _shown.get(study.pk)
            if shown and shown.revision != study.revision and _will_do(shown, request, study):
                study.revision = shown.revision
                request.is_behind = True  # type: ignore[attr-defined]
            response = view(request, study)
            if shown is None or shown.edited_at != study.edited_at:
                _stay_on(study)
            return response

    return lagging


@contextmanager
def reading(study: Study) -> Iterator[int]:
    """Gives how many are, with this one."""
    with _lock:
        _readers[study.pk] += 1
        readers = _readers[study.pk]
    try:
        yield readers
    finally:
        with _lock:
            _readers[study.pk] -= 1


def _will_do(shown: _Shown, request: HttpRequest, study: Study) -> bool:
    own = study.uploads.filter(uploaded_by=request.user.pk, parsed_at__gt=timezone.now() - _LATELY)
    return shown.edited_at == study.edited_at and not own.exists()


def _stay_on(study: Study) -> None:
    if analysis := kept_analysis(study):
        with _lock, suppress(ValueError):  # It is too large to hold beside a newer one.
            _shown[study.pk] = _Shown(study.revision, study.edited_at, analysis)
