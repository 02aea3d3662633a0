"""A crowd of readers shares one drawing of a page, so not every new file has it drawn again.

For a few seconds the page may lack other people's new files, and then it says so. It never lacks
the reader's own results, or any other kind of change.
"""

import secrets
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import lru_cache, wraps
from typing import NamedTuple
from uuid import UUID
from weakref import WeakValueDictionary

from cachetools import TTLCache
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import escape

from benchsite.accounts.models import User
from frontend.base.csv_downloads import wants_csv
from frontend.base.pages import View
from results.models import Study, Upload

CROWD = 4  # Requests for a study's pages that this process has in hand at once.
MOST_SECONDS = 5
_MOST_BYTES = 16 * 2**20
_LATELY = timedelta(minutes=1)

# What is the reader's own is drawn as a blank, which no user's text can imitate.
_NAME, _TOKEN, _NOTICE = (secrets.token_hex() for _ in range(3))
_BLANKS = {"user": User(username=_NAME), "csrf_token": _TOKEN, "behind": _NOTICE}
_Key = tuple[object, ...]
_PageView = Callable[[HttpRequest, Study], HttpResponse]


class _Page(NamedTuple):
    html: bytes
    revision: UUID


_lock = threading.Lock()
_readers: Counter[int] = Counter()
_drawing: WeakValueDictionary[_Key, threading.Lock] = WeakValueDictionary()
_pages: TTLCache[_Key, _Page] = TTLCache(
    _MOST_BYTES, MOST_SECONDS, getsizeof=lambda page: len(page.html)
)


def shared_by_crowds(view: _PageView) -> View:
    """For a page inside `study_view` whose every edit goes through `changing`."""

    @wraps(view)
    def sharing(request: HttpRequest, study: Study) -> HttpResponse:
        is_page = request.method == "GET" and "HX-Request" not in request.headers
        if not is_page or wants_csv(request) or messages.get_messages(request):
            return view(request, study)
        role = request.role  # type: ignore[attr-defined]
        key = (study.pk, study.archived_at, study.edited_at, role, request.build_absolute_uri())
        with reading(study) as readers:
            page = _kept(key)
            is_crowd = page or readers >= CROWD
            if not is_crowd or request.user.pk in _senders(study.pk, study.revision):
                return view(request, study)
            if not page:
                with _turn_at(key):
                    page = _kept(key) or _draw(key, view, request, study)
            return _filled_in(page, request, is_behind=page.revision != study.revision)

    return sharing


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


def _turn_at(key: _Key) -> threading.Lock:
    with _lock:
        return _drawing.setdefault(key, threading.Lock())


def _kept(key: _Key) -> _Page | None:
    with _lock:
        return _pages.get(key)


@lru_cache(64)
def _senders(study_id: int, revision: UUID) -> set[int | None]:
    """Those whose files have lately been read. Only a new revision can add one."""
    lately = Upload.objects.filter(study=study_id, parsed_at__gt=timezone.now() - _LATELY)
    return set(lately.order_by().values_list("uploaded_by", flat=True).distinct())


def _draw(key: _Key, view: _PageView, request: HttpRequest, study: Study) -> _Page:
    request.blanks = _BLANKS  # type: ignore[attr-defined]
    page = _Page(view(request, study).content, study.revision)
    with _lock, suppress(ValueError):  # It is too large to keep.
        _pages[key] = page
    return page


def _filled_in(page: _Page, request: HttpRequest, *, is_behind: bool) -> HttpResponse:
    address = {"address": request.get_full_path()}
    notice = render_to_string("frontend/parts/behind.html", address) if is_behind else ""
    own = {_TOKEN: get_token(request), _NAME: escape(request.user), _NOTICE: notice}
    html = page.html
    for blank, text in own.items():
        html = html.replace(blank.encode(), text.encode())
    return HttpResponse(html)
