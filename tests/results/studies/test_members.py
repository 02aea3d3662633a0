import re

import pytest
from django.utils import timezone

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from results.models import Invitation
from results.studies.invitations import invitation_accept, invitation_for

STUDY = "/api/v1/studies/patch/"
PAGE = "/studies/patch/settings/members/"
NEWCOMER = {"username": "ada", "password1": "plum-tree-41", "password2": "plum-tree-41"}


def roles(study):
    return dict(study.memberships.values_list("user__username", "role"))


def member(study, user):
    return f"/api/v1/members/{study.memberships.get(user=user).pk}/"


def invite(api, role="editor"):
    return api.post(f"{STUDY}invitations/", {"role": role}).json()["url"]


def test_an_owner_adds_changes_and_removes_a_member(study, api, outsider, api_as):
    new = {"username": "outsider", "role": "viewer"}
    assert [api.post(f"{STUDY}members/", new).status_code for _ in range(2)] == [201, 409]
    assert "Nobody here" in api.post(f"{STUDY}members/", new | {"username": "x"}).json()["detail"]
    api.patch(member(study, outsider), {"role": "editor"})
    assert roles(study) == {"owner": "owner", "outsider": "editor"}
    api.delete(member(study, outsider))
    assert api_as(outsider).get(STUDY).status_code == 404
    log = [f"{row['verb']} {row['text']}" for row in api.get(f"{STUDY}activity/").json()["results"]]
    assert log[:3] == [
        "removed outsider",
        "changed the role of outsider to editor",
        "added outsider as viewer",
    ]


def test_the_last_active_owner_stays(study, api, owner, editor):
    assert api.patch(member(study, owner), {"role": "editor"}).json()["code"] == "last_owner"
    api.patch(member(study, editor), {"role": "owner"})
    User.objects.filter(pk=editor.pk).update(is_active=False)
    assert api.delete(member(study, owner)).json()["code"] == "last_owner"
    User.objects.update(is_active=True)
    assert api.delete(member(study, owner)).status_code == 204


def test_a_viewer_can_leave_but_remove_nobody_else(study, viewer, editor, client_as):
    client = client_as(viewer)
    other, own = (study.memberships.get(user=user).pk for user in (editor, viewer))
    assert client.post(f"{PAGE}{other}/remove/").status_code == 403
    assert client.post(f"{PAGE}{own}/remove/").url == "/"
    assert roles(study) == {"owner": "owner", "editor": "editor"}


def test_the_page_manages_members_and_opens_the_study(study, pages, outsider, editor, api_as):
    assert api_as(editor).patch(STUDY, {"visibility": "team"}).status_code == 403
    pages.post(PAGE, {"visibility": "team"})
    assert api_as(outsider).get(STUDY).status_code == 200
    assert api_as(outsider).post(f"{STUDY}notes/", {"text": "x"}).status_code == 403
    pages.post(PAGE, {"do": "add", "username": "outsider", "role": "editor"})
    pk = study.memberships.get(user=editor).pk
    assert pages.post(PAGE, {"member": pk, "role": "king"}).status_code == 400
    pages.post(PAGE, {"member": pk, "role": "viewer"})
    assert roles(study) == {"owner": "owner", "editor": "viewer", "outsider": "editor"}


def test_an_invitation_makes_one_account_and_is_stored_hashed(study, pages, client):
    shown = pages.post(PAGE, {"do": "invite", "role": "editor", "days": 7}).text
    link, code = re.search(r"http://testserver(/invitation/([\w-]+)/)", shown).groups()
    assert code not in pages.get(PAGE).text + str(Invitation.objects.values().get())
    assert "Patch" in client.get(link).text
    assert "already exists" in client.post(link, NEWCOMER | {"username": "OWNER"}).text
    assert client.post(link, NEWCOMER).url == "/studies/patch/"
    assert client.get("/studies/patch/").status_code == 200
    client.logout()
    assert client.post(link, NEWCOMER | {"username": "bob"}).status_code == 404
    assert roles(study) == {"owner": "owner", "ada": "editor"}
    assert not User.objects.get(username="ada").is_superuser


def test_two_people_who_opened_one_link_do_not_both_get_in(study, api):
    code = invite(api).split("/")[-2]
    first, second = invitation_for(code), invitation_for(code)
    invitation_accept(invitation=first, user=User(username="first"))
    with pytest.raises(Refusal):
        invitation_accept(invitation=second, user=User(username="second"))
    assert not User.objects.filter(username="second").exists()


def test_an_invitation_raises_a_role_and_never_lowers_one(study, api, viewer, pages, api_as):
    code = invite(api).split("/")[-2]
    joined = api_as(viewer).post("/api/v1/invitations/accept/", {"code": code})
    assert joined.json() == {"study": "patch"}
    assert pages.post(invite(api, "viewer")).status_code == 302
    assert roles(study) == {"owner": "owner", "viewer": "editor"}


@pytest.mark.parametrize("ending", ["expired", "revoked", "maker demoted", "maker deactivated"])
def test_an_invitation_ends(ending, study, api, client):
    link = invite(api)
    assert client.get(link).status_code == 200
    {
        "expired": lambda: Invitation.objects.update(expires_at=timezone.now()),
        "revoked": lambda: api.delete(f"/api/v1/invitations/{Invitation.objects.get().pk}/"),
        "maker demoted": lambda: study.memberships.update(role="editor"),
        "maker deactivated": lambda: User.objects.update(is_active=False),
    }[ending]()
    assert client.post(link, NEWCOMER).status_code == 404
    assert User.objects.count() == 1


def test_a_note_is_its_authors_to_change_and_an_owners_to_delete(study, api, editor, api_as):
    theirs = api_as(editor)
    note = f"/api/v1/notes/{theirs.post(f'{STUDY}notes/', {'text': 'One'}).json()['id']}/"
    owners = f"/api/v1/notes/{api.post(f'{STUDY}notes/', {'text': 'Mine'}).json()['id']}/"
    assert api.patch(note, {"text": "Two"}).status_code == 403
    assert theirs.delete(owners).status_code == 403
    assert theirs.patch(note, {"text": "Two"}).json()["edited_at"]
    assert api.delete(note).status_code == 204
    assert [row["text"] for row in api.get(f"{STUDY}notes/").json()["results"]] == ["Mine"]


def test_the_notes_page_keeps_text_as_text_and_pages_the_log(study, pages):
    page = "/studies/patch/notes/"
    assert pages.post(page, {"text": " "}).status_code == 400
    pages.post(page, {"text": "<b>x</b>\x00"})
    assert "&lt;b&gt;x&lt;/b&gt;" in pages.get(page).text
    for number in range(40):
        study.activities.create(actor="=1+1", verb="deleted", text=f"file {number}")
    assert len(pages.get(f"{page}?page=2").context["page"]) == 12
    lines = pages.get(f"{page}?search=deleted+39&format=csv").text.splitlines()
    assert [line.partition(",")[2] for line in lines[1:]] == ["'=1+1,deleted,file 39"]
    pages.post(page, {"note": study.notes.get().pk, "delete": ""})
    assert not study.notes.exists()
