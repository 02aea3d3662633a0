import pytest
import requests
from django.contrib.auth import get_user
from django.test import Client

from benchsite.accounts.models import User
from results.studies.invitations import invitation_create
from tests.stack.oidc import CLIENT_ID, SECRET, Provider

ADA = {
    "sub": "u-17",
    "preferred_username": "ada",
    "name": "Ada L.",
    "email": "ada@example.com",
    "email_verified": True,
}


@pytest.fixture
def provider(db, settings):
    with Provider() as provider:
        provider.claims = dict(ADA)
        options = {"server_url": provider.url, "oauth_pkce_enabled": True}
        app = {"provider_id": "sso", "client_id": CLIENT_ID, "secret": SECRET, "settings": options}
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
        settings.OIDC_URL, settings.OIDC_ADMIT = provider.url, ["example.com"]
        yield provider


def way_back(client, **form):
    return requests.get(client.post("/sso/", form).url, allow_redirects=False).headers["Location"]


def sign_in(**form):
    """Whom a new browser ends up as, and the last answer."""
    client = Client()
    answer = client.get(way_back(client, **form))
    return get_user(client).username, answer


def test_an_admitted_person_gets_one_ordinary_account(provider):
    name, answer = sign_in(next="/account/")
    assert (name, answer.url) == ("ada", "/account/")
    provider.claims |= {"preferred_username": "renamed", "email": "new@example.org"}
    name, answer = sign_in(next="//example.org/")
    assert (name, answer.url) == ("ada", "/")
    user = User.objects.get()
    assert (str(user), user.is_superuser, user.has_usable_password()) == ("Ada L.", False, False)


@pytest.mark.parametrize(
    ("admit", "claims", "reason"),
    [
        ([], {}, "BENCHSITE_OIDC_ADMIT is empty"),
        (["example.com"], {"email_verified": False}, "email_verified"),
        (["example.com"], {"email_verified": "false"}, "email_verified"),
        (["example.com"], {"email": "ada@notexample.com"}, "'notexample.com' is not in"),
        (["example.com"], {"email": "example.com"}, "email_verified"),
        (["example.com"], {"email": None}, "no e-mail address"),
    ],
)
def test_a_stranger_is_told_to_ask_for_an_invitation(
    admit, claims, reason, provider, settings, caplog
):
    settings.OIDC_ADMIT = admit
    provider.claims |= claims
    name, answer = sign_in()
    assert (name, answer.status_code, User.objects.count()) == ("", 403, 0)
    assert "Ask for an invitation" in answer.text
    assert reason in caplog.text


@pytest.mark.parametrize(
    ("token", "name"),
    [
        ({"email": "ada@example.com", "xms_edov": True}, "ada"),
        ({"email": "ada@example.com", "xms_edov": "1"}, "ada"),
        ({"email": "ada@example.com", "xms_edov": False}, ""),
        ({"email": "ada@example.com", "xms_edov": "0"}, ""),
        ({"email": "ada@example.com"}, ""),
        ({"email": "ada@example.org", "xms_edov": True}, ""),
        ({"xms_edov": True}, ""),
    ],
)
def test_entra_vouches_for_an_address_in_the_id_token_alone(token, name, provider):
    del provider.claims["email_verified"]
    provider.token_claims = token
    assert sign_in()[0] == name


@pytest.mark.parametrize("verified", [True, False])
def test_a_matching_name_and_address_take_over_no_account(verified, provider, settings):
    settings.OIDC_ADMIT = ["*"]
    provider.claims["email_verified"] = verified
    User.objects.create_superuser("Ada", "ada@example.com")
    assert sign_in()[0] == "ada-2"
    assert not User.objects.get(username="ada-2").is_superuser


def test_the_same_subject_from_another_issuer_is_someone_else(provider):
    assert sign_in()[0] == "ada"
    provider.issuer += "/other"
    assert sign_in()[0] == "ada-2"


def test_an_invitation_admits_a_stranger_into_its_study(provider, settings, study, owner):
    settings.OIDC_ADMIT = []
    link = invitation_create(study=study, actor=owner, role="editor", days=1)[1]
    assert "Continue with single sign-on" in Client().get(link).text
    assert sign_in(invitation=link.split("/")[-2])[1].url == "/studies/patch/"
    assert study.memberships.get(user__username="ada").role == "editor"
    provider.claims["sub"] = "another"
    assert sign_in(invitation=link.split("/")[-2])[0] == ""


def test_a_person_connects_their_own_account_and_nobody_elses(provider, pages, outsider, client_as):
    pages.get(way_back(pages))
    assert sign_in()[0] == "owner"
    other = client_as(outsider)
    assert other.get(way_back(other)).status_code == 409
    User.objects.filter(username="owner").update(is_active=False)
    assert "deactivated" in sign_in()[1].text


@pytest.mark.parametrize("fault", [{"aud": "other"}, {"iss": "other"}, {"exp": 1}, {"sub": "x"}])
def test_a_wrong_id_token_signs_nobody_in(fault, provider):
    provider.token_claims = fault
    name, answer = sign_in()
    assert (name, answer.status_code, User.objects.count()) == ("", 401, 0)


def test_the_way_back_works_only_in_the_browser_that_set_out(provider, pages):
    assert pages.get(way_back(Client())).status_code == 401


def test_a_provider_that_is_down_gets_a_plain_answer(provider, client):
    callback = way_back(client)
    provider.is_down = True
    for answer in (client.get(callback), client.post("/sso/")):
        assert (answer.status_code, "did not finish" in answer.text) == (401, True)


def test_without_settings_there_is_no_single_sign_on(db, client):
    assert "Continue with" not in client.get("/sign-in/").text
    assert (client.post("/sso/").status_code, client.get("/sso/callback/").status_code) == (
        404,
        404,
    )
