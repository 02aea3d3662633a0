"""What every page of a study shares."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from benchsite.accounts.models import User
from results.models import Role, Study
from results.studies import access

View = Callable[..., HttpResponseBase]


def study_view(read: Role = Role.VIEWER, write: Role = Role.EDITOR) -> Callable[[View], View]:
    """Turns the URL's slug into a study that the user may see or, for a POST, change."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            role = read if request.method in ("GET", "HEAD") else write
            study, held = access.study_and_role(request.user, slug, role)
            request.role = held  # type: ignore[attr-defined]
            return view(request, study, **kwargs)

        return guarded

    return decorate


def render_study(
    request: HttpRequest, study: Study, template: str, tab: str, **context: Any
) -> HttpResponse:
    """For templates that extend frontend/study.html. The tab is its page's URL name."""
    role = getattr(request, "role", None) or access.role_in(study, request.user)
    shared = {
        "study": study,
        "tab": tab,
        "can_edit": access.includes(role, Role.EDITOR) and not study.archived_at,
        "is_owner": role == Role.OWNER,
    }
    blanks = getattr(request, "blanks", {})  # Where a crowd is to share the page.
    return render(request, template, shared | context | blanks)


def page_of(request: HttpRequest, rows: Any, size: int) -> Page[Any]:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def actor(request: HttpRequest) -> User:
    return cast(User, request.user)


def site_url(request: HttpRequest) -> str:
    """For commands and links that people copy."""
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def referring_page(request: HttpRequest) -> str | None:
    page = request.headers.get("Referer", "")
    return page if url_has_allowed_host_and_scheme(page, request.get_host()) else None


def back(request: HttpRequest, fallback: str, *args: Any) -> HttpResponse:
    """After a POST: the page that sent it, or else the named one."""
    page = referring_page(request)
    return redirect(page) if page else redirect(fallback, *args)


def posted_id(request: HttpRequest, name: str) -> int:
    try:
        return int(request.POST.get(name, ""))
    except ValueError:
        raise Http404(f"No {name} was chosen.") from None
