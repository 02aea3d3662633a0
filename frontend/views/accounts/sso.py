"""Single sign-on. Allauth speaks OIDC; whom an identity stands for is decided here.

An identity is its issuer and subject, never a name or an e-mail address.
"""

import logging
import re
from itertools import count
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialAccount
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST
from requests import RequestException

from benchsite.accounts.models import User
from benchsite.accounts.people import BACKEND
from benchsite.base.errors import Refusal
from benchsite.base.names import tidy
from results.studies.invitations import invitation_accept, invitation_for

logger = logging.getLogger(__name__)
PROVIDER_ID = "sso"
_PROVIDER_FAULTS = (RequestException, KeyError, TypeError, ValueError)


def sso_name() -> str:
    """Blank when it is not set up."""
    return settings.OIDC_NAME if settings.OIDC_URL else ""


def is_connected(user: User) -> bool:
    return bool(SocialAccount.objects.filter(user=user).exists())


@login_not_required
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """Signs in, or connects the identity to the account that is signed in."""
    if not sso_name():
        raise Http404
    data = {"invitation": request.POST.get("invitation"), "connect": request.user.pk}
    try:
        provider = get_adapter().get_provider(request, PROVIDER_ID)
        response: HttpResponse = provider.redirect(request, "login", request.POST.get("next"), data)
    except _PROVIDER_FAULTS as error:
        _fail(error)
    return response


@login_not_required
@require_GET
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = oidc.callback(request, provider_id)
    except _PROVIDER_FAULTS as error:
        _fail(error)
    return response


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def populate_user(self, request: HttpRequest, sociallogin: Any, data: Any) -> None:
        """Allauth's user is never saved."""

    def on_authentication_error(self, request: HttpRequest, provider: Any, **about: Any) -> None:
        _fail(about.get("exception") or request.GET.get("error", "an unknown or stale state"))

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        claims, wishes = _claims(sociallogin.account.extra_data), sociallogin.state["data"]
        identity = {"provider": claims["iss"], "uid": sociallogin.account.uid}
        page = sociallogin.state.get("next")
        if wishes["connect"]:
            _connect(request, identity, wishes["connect"])
        else:
            user, joined = _admit(identity, claims, wishes["invitation"])
            login(request, user, BACKEND)
            page = joined or page
        is_ours = url_has_allowed_host_and_scheme(page, None) and page.startswith("/")
        raise ImmediateHttpResponse(redirect(page if is_ours else "studies"))


def _claims(answers: dict[str, Any]) -> dict[str, Any]:
    token, profile = answers["id_token"], answers["userinfo"]
    if token["sub"] != profile["sub"]:
        raise ValueError("the ID token and the profile are of different people")
    claims: dict[str, Any] = token | profile
    return claims | {"iss": token["iss"], "verified_email": _verified_address(profile, token)}


def _verified_address(*answers: dict[str, Any]) -> str:
    """An address and the word for it must come in one answer. The first word given decides.

    Entra ID has no `email_verified`: its ID token says `xms_edov`, at times as text.
    """
    for answer in answers:
        word = answer.get("email_verified", answer.get("xms_edov"))
        if answer.get("email") and word is not None:
            return str(answer["email"]) if str(word).lower() in ("true", "1") else ""
    return ""


def _connect(request: HttpRequest, identity: dict[str, str], asker: int) -> None:
    if request.user.pk != asker:
        raise Refusal("You were signed out meanwhile. Sign in, then connect again.", status=403)
    account, _ = SocialAccount.objects.get_or_create(**identity, defaults={"user": request.user})
    if account.user_id != asker:
        raise Refusal("That identity already signs in to another account here.", status=409)
    messages.success(request, f"You can now sign in with {sso_name()}.")


@transaction.atomic
def _admit(identity: dict[str, str], claims: dict[str, Any], code: str | None) -> tuple[User, str]:
    """The user, and the page of the study that an invitation let them into."""
    invitation = invitation_for(code) if code else None
    if account := SocialAccount.objects.filter(**identity).first():
        user: User = account.user
    elif invitation or not (objection := _objection(claims)):
        user = _new_user(claims)
        SocialAccount.objects.create(user=user, **identity)
    else:
        logger.warning("Single sign-on refused the subject %r: %s", identity["uid"], objection)
        raise Refusal(
            "No account here belongs to that identity. Ask for an invitation. If you have an "
            f"account, sign in with its password and connect {sso_name()} on your account page.",
            status=403,
        )
    if not user.is_active:
        raise Refusal("This account is deactivated. Ask an administrator.", status=403)
    if invitation:
        invitation_accept(invitation=invitation, user=user)
    study = invitation.study if invitation else None
    return user, reverse("overview", args=[study.slug]) if study else ""


def _objection(claims: dict[str, Any]) -> str:
    """Why someone with no invitation gets no account. Blank if they do."""
    admitted = {each.strip().lstrip("@").lower() for each in settings.OIDC_ADMIT}
    name, _, domain = claims["verified_email"].lower().rpartition("@")
    if "*" in admitted or (name and domain in admitted):
        return ""
    if not admitted:
        return "they have no invitation, and BENCHSITE_OIDC_ADMIT is empty"
    if not claims.get("email"):
        return "the provider sent no e-mail address"
    if not name:
        return "neither email_verified nor xms_edov says that their address is verified"
    return f"the domain {domain!r} is not in BENCHSITE_OIDC_ADMIT"


def _new_user(claims: dict[str, Any]) -> User:
    wanted = str(claims.get("preferred_username") or claims.get("email") or "")
    base = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(wanted))[:140] or "user"
    names = (base if number == 1 else f"{base}-{number}" for number in count(1))
    free = next(name for name in names if not User.objects.filter(username__iexact=name).exists())
    return User.objects.create_user(free, first_name=tidy(str(claims.get("name") or ""))[:150])


def _fail(cause: object) -> NoReturn:
    logger.warning("Single sign-on failed: %r", cause)
    raise Refusal(
        f"Signing in with {sso_name()} did not finish. Try again, or use a password. "
        "The server's log has the cause.",
        status=401,
    )
