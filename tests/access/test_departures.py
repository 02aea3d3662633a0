"""What a person made ends or waits when they lose their role, and an owner sees that first."""

import re
from html import unescape
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.urls import reverse

from benchsite.accounts.models import User
from results.models import ShareLink
from results.reports.publishing import report_publish
from results.reports.share_links import link_create
from results.studies.edits import study_create
from results.studies.invitations import invitation_create
from runners.models import Agent
from tests.intake import add
from tests.runners.puppets import Desk, Puppet

NEWCOMER = {"username": "ada", "password1": "a-long-phrase", "password2": "a-long-phrase"}


@pytest.fixture
def made(study, owner, editor, api, api_as):
    """What the editor has made or been sent, beside the owner's own."""
    add(study, "state,metric,value\nPre,Score,10\nPost,Score,5\n", host="HV")
    theirs, desk = Desk(api_as(editor), study), Desk(api, study)
    report = report_publish(study=study, actor=owner)

    def link(actor):
        return reverse("shared-report", args=[link_create(report=report, actor=actor).token])

    def invitation(label):
        return invitation_create(study=study, actor=owner, role="editor", label=label, days=1)[1]

    return SimpleNamespace(
        desk=desk,
        real=desk.enrol("HV"),
        agent=theirs.enrol("Lab"),
        code=theirs.invite("HV")["code"],
        link=link(editor),
        owners_link=link(owner),
        spares=[invitation(""), invitation("Our Editor")],
        for_ada=invitation("Ada"),
    )


def member(study, user):
    return f"/api/v1/members/{study.memberships.get(user=user).pk}/"


def agree(client, url, page):
    fields = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text)
    return client.post(url, {name: unescape(value) for name, value in fields})


@pytest.fixture(params=["removed", "demoted", "deactivated"])
def depart(request, api, api_as, study, editor):
    def act():
        if request.param == "removed":
            response = api.delete(member(study, editor))
        elif request.param == "demoted":
            response = api.patch(member(study, editor), {"role": "viewer"})
        else:
            admin = api_as(User.objects.create_superuser("root"))
            response = admin.patch(reverse("api:person", args=[editor.pk]), {"active": False})
        assert response.status_code < 300

    return act


def test_codes_links_and_spare_invitations_end_for_good(made, depart, study, editor, client):
    depart()
    User.objects.update(is_active=True)
    study.memberships.update_or_create(user=editor, defaults={"role": "editor"})
    assert Puppet(made.code).enrolment.status_code == 400
    assert [client.get(path).status_code for path in (made.link, *made.spares)] == [404] * 3
    assert client.get(made.owners_link).status_code == 200
    job = made.desk.queue()
    assert made.real.poll() == job
    assert client.post(made.for_ada, NEWCOMER).status_code == 302


def test_someone_elses_invitation_does_not_let_them_back_in(made, api, study, editor, client_as):
    api.delete(member(study, editor))
    assert client_as(editor).post(made.for_ada).status_code == 404
    assert not study.memberships.filter(user=editor).exists()


def test_their_agent_waits_until_an_owner_keeps_it(made, depart, pages, study):
    running, queued = made.desk.queue(host="Lab"), made.desk.queue(host="Lab")
    assert made.agent.take() == running
    depart()
    assert made.agent.poll() is None
    assert made.agent.send(running)["code"] == "not_found"
    assert made.desk.status(running) == "cancelled"
    assert "Waiting for an owner" in made.desk.job(queued)["phase"]
    assert "editor enrolled the agent on" in pages.get("/studies/patch/jobs/").text
    kept = made.desk.post(f"agents/{made.agent.id}/keep").json()
    assert (kept["held_since"], kept["enrolled_by"]) == (None, "owner")
    assert made.agent.poll() == queued
    assert "editor enrolled an agent as Lab" in map(str, study.activities.all())


def test_another_study_keeps_what_they_made_there(made, api, api_as, study, editor):
    own = Desk(api_as(editor), study_create(actor=editor, name="Own"))
    agent = own.enrol()
    api.delete(member(study, editor))
    job = own.queue()
    assert agent.poll() == job


def test_a_former_administrators_things_end_where_they_are_no_member(api_as, study, client):
    first, second = (User.objects.create_superuser(name) for name in ("first", "second"))
    code = Desk(api_as(first), study).invite()["code"]
    path = invitation_create(study=None, actor=first, days=1)[1]
    for administrator in (False, True):
        url = reverse("api:person", args=[first.pk])
        api_as(second).patch(url, {"administrator": administrator})
    assert (Puppet(code).enrolment.status_code, client.get(path).status_code) == (400, 404)


def test_the_owner_sees_the_list_first_and_again_if_it_grows(made, pages, study, editor, api_as):
    url = reverse("member-remove", args=[study.slug, study.memberships.get(user=editor).pk])
    page = pages.post(url)
    assert page.text.count("<li>In Patch") == 5
    assert "the agent on Lab takes no jobs" in page.text
    assert Desk(api_as(editor), study).invite("Late")["code"]
    page = agree(pages, url, page)
    assert "enrolment code for Late ends" in page.text
    assert pages.get(made.link).status_code == 200
    assert agree(pages, url, page).status_code == 302
    assert pages.get(made.link).status_code == 404


def test_archiving_asks_about_jobs_cancels_them_and_takes_no_result(made, pages, study):
    running, queued = made.desk.queue(), made.desk.queue()
    made.real.take()
    url = reverse("study-archive", args=[study.slug])
    page = pages.post(url)
    assert f"Job {queued}, " in page.text
    assert made.desk.status(queued) == "queued"
    agree(pages, url, page)
    assert made.real.beat(running)["stop"]
    assert made.real.send(running) == {"status": "discarded", "reason": "The study was archived."}
    made.real.finish(running)
    assert [made.desk.status(job) for job in (running, queued)] == ["cancelled"] * 2
    assert (made.real.poll(), study.uploads.count()) == (None, 1)


def test_an_owner_who_opens_an_invitation_leaves_it_open(made, pages, client):
    assert "stays open" in pages.get(made.for_ada).text
    pages.post(made.for_ada)
    assert client.post(made.for_ada, NEWCOMER).status_code == 302


def test_what_was_stored_without_its_maker_lapses_too(made, study, editor, client):
    Agent.objects.update(enrolled_by=None)
    ShareLink.objects.update(created_by=None)
    study.memberships.filter(user=editor).delete()
    import_module("runners.migrations.0003_makers_from_the_log").forwards(apps, None)
    assert [client.get(path).status_code for path in (made.link, made.owners_link)] == [404, 200]
    assert Puppet(made.code).enrolment.status_code == 400
    assert [str(agent) for agent in Agent.objects.exclude(held_since=None)] == ["Lab"]
