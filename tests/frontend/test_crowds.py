"""Only a crowd may be behind, only by others' new files, and never without saying so."""

import re
from contextlib import ExitStack

import pytest
from django.test import Client

from benchsite.accounts.models import User
from frontend.base import crowds
from results.datasets.exclusions import run_exclude
from results.models import Role
from results.studies.lifecycle import study_archive
from tests.intake import add

BEHIND = "New results have just arrived"
PAGES = ("", "compare/", "systems/", "uploads/")
TOKEN = re.compile(r"\b[A-Za-z0-9]{64}\b")


def send(study, metric):
    table = f"state,metric,value,better\nPre,{metric},100,higher\nPost,{metric},80,higher\n"
    add(study, table, host="A", filename=f"{metric}.csv")


def member(study, name, role):
    user = User.objects.create_user(name)
    study.memberships.create(user=user, role=role)
    return user


@pytest.fixture
def crowd(study):
    with ExitStack() as others:
        for _ in range(crowds.CROWD - 1):
            others.enter_context(crowds.reading(study))
        yield others
    crowds._pages.clear()


@pytest.fixture
def editor(study):
    return member(study, "first-editor", Role.EDITOR)


@pytest.fixture
def read(study, editor, client_as):
    send(study, "Early")

    def text(page="compare/", who=editor):
        return client_as(who).get(f"/studies/{study.slug}/{page}").content.decode()

    return text


@pytest.fixture
def behind(study, crowd, read):
    """The crowd has seen the study before its second file."""
    assert not any(BEHIND in read(page) for page in PAGES)
    send(study, "Late")


def is_current(text):
    return "Late" in text and BEHIND not in text


@pytest.mark.parametrize("page", PAGES)
def test_a_crowd_stays_on_its_page_and_says_so_but_the_uploader_moves_on(study, read, behind, page):
    text = read(page)
    assert BEHIND in text
    assert "Early" in text
    assert "Late" not in text

    sender = member(study, "sender", Role.EDITOR)
    study.uploads.update(uploaded_by=sender)
    send(study, "Last")  # Which gives the revision that reading the sender's file would have.
    assert is_current(read(page, sender))


def test_a_reader_alone_is_never_behind(study, read):
    read()
    send(study, "Late")
    assert is_current(read())


def test_a_crowd_catches_up_within_seconds(read, behind):
    crowds._pages.expire(crowds._pages.timer() + crowds.MOST_SECONDS)
    assert is_current(read())


def test_an_edit_reaches_a_crowd_at_once(read, behind, study, owner):
    run_exclude(run=study.runs.first(), actor=owner, reason="Noisy")
    assert is_current(read())


def test_archiving_reaches_a_crowd_at_once(read, behind, study, owner):
    study_archive(study=study, actor=owner, archived=True)
    assert "This study is archived" in read("uploads/")


def test_downloads_and_the_api_are_never_behind(study, crowd, read, client_as, editor):
    read("compare/?format=csv")
    send(study, "Late")
    assert "Late" in read("compare/?format=csv")
    assert b"Late" in client_as(editor).get(f"/api/v1/studies/{study.slug}/comparison/").content


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("role", [Role.EDITOR, Role.VIEWER])
def test_a_shared_page_is_what_its_reader_would_get_alone(study, crowd, read, page, role):
    second = member(study, "<second>", role)
    read(page)
    shared = read(page, second)
    assert len(crowds._pages) == (1 if role == Role.EDITOR else 2)
    tokens = {one for kept in crowds._pages.values() for one in TOKEN.findall(kept.html.decode())}
    assert tokens == {crowds._NAME, crowds._TOKEN, crowds._NOTICE}
    crowd.close()
    crowds._pages.clear()
    assert TOKEN.sub("", shared) == TOKEN.sub("", read(page, second))


def test_a_shared_page_is_kept_from_an_outsider(study, crowd, read, outsider):
    assert "Early" in read()
    assert "Early" not in read(who=outsider)


def test_the_forms_of_a_shared_page_work_for_each_reader(study, crowd, read):
    read("uploads/")
    browser, page = Client(enforce_csrf_checks=True), f"/studies/{study.slug}/uploads/"
    browser.force_login(member(study, "second", Role.EDITOR))
    token = re.findall(r'csrfmiddlewaretoken" value="(\w+)', browser.get(page).text)[-1]
    form = {"csrfmiddlewaretoken": token, "action": "delete", "upload": study.uploads.get().pk}
    assert "Deleted 1 file" in browser.post(page, form, follow=True).text
    assert "Deleted 1 file" not in read("uploads/")
