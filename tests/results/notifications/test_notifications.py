import io
import logging
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Q
from markdown_it import MarkdownIt

from benchsite import environment
from results.analysis.history.simulation import Planted, simulate
from results.comparisons.acknowledging import event_acknowledge
from results.datasets.analyses import analysis_of
from results.labels.edits import label_rename
from results.models import Message, Study
from results.notifications import channels, outbox
from results.notifications.sightings import newly_open
from results.studies.edits import study_update
from results.studies.lifecycle import study_archive, study_copy
from results.transfer.exporting import export
from results.transfer.importing import study_import
from results.uploads.edits import upload_delete
from runners.jobs.scheduler import advance
from tests.background import HEADER, pair
from tests.frontend.test_stale_forms import opened
from tests.intake import add, queue, work
from tests.runners.puppets import Desk
from tests.stack.programs import free_port
from tests.stack.webhook import SECRET, Webhook

ROUTE = "/api/v1/studies/patch/notifications/"
PAGE = "/studies/patch/settings/notifications/"


@pytest.fixture
def hook(settings):
    with Webhook() as server:
        settings.CHANNEL_SECRETS = {"ops": server.url}
        yield server


def choose(api, *names, route=ROUTE):
    return api.put(route, {"channels": names}, format="json")


@pytest.fixture
def ops(hook, api, study):
    assert choose(api, "OPS").json() == {"channels": ["ops"], "available": ["ops"]}
    return hook


def listed(api):
    return api.get(f"{ROUTE}messages/").json()["results"]


def test_channels_are_named_by_the_environment(monkeypatch):
    monkeypatch.setenv("BENCHSITE_CHANNEL_Lab_Mail", " mailto://lab ")
    monkeypatch.setenv("BENCHSITE_CHANNEL_UNUSED", "")
    assert environment.family("BENCHSITE_CHANNEL_") == {"lab_mail": "mailto://lab"}


def test_only_the_servers_names_can_be_chosen(ops, api):
    refused = choose(api, "ops", ops.url)
    assert refused.status_code == 400
    assert "This server has: ops" in refused.text
    assert SECRET not in refused.text
    assert api.get(ROUTE).json()["channels"] == ["ops"]
    assert choose(api).json()["channels"] == []


def test_a_burst_gives_one_message_with_the_first_sentence_and_a_link(ops, api, study, background):
    for host in range(5):
        add(study, pair(f"H{host}", 80 - host))
        background(30)
    assert ops.messages == []
    background(31)
    background()
    [message] = ops.messages
    first = api.get("/api/v1/studies/").json()["results"][0]["headline"]
    assert (message["title"], message["type"]) == ("Patch: now worse", "failure")
    assert message["message"] == f"{first}\nhttp://testserver/studies/patch/"
    assert "falls 22.0" in first


def test_files_still_to_be_read_hold_the_news_back(ops, study, background):
    add(study, pair("A", 80))
    queue(study, pair("B", 70))
    background()
    assert ops.messages == []
    work()
    background()
    assert ops.titles == ["Patch: now worse"]


def test_a_study_that_never_falls_quiet_is_heard_of_in_the_end(ops, study, background, settings):
    settings.NOTIFY_QUIET_SECONDS = 1000
    for host in range(7):
        add(study, pair(f"H{host}", 80 - host))
        background(900)
    assert ops.titles == ["Patch: now worse"]


def test_only_a_turn_is_news_and_doubt_is_no_recovery(ops, study, owner, background):
    add(study, pair("A", 100))
    background()
    assert ops.messages == []
    losses = [add(study, pair("B", 50))]
    background()
    losses.append(add(study, pair("C", 40)))
    background()
    gap = add(study, f"{HEADER}D,Pre,Score,100,higher\n")
    for upload in losses:
        upload_delete(upload=upload, actor=owner)
    background()
    assert (Study.objects.get().standing.verdict, len(ops.messages)) == ("inconclusive", 1)
    upload_delete(upload=gap, actor=owner)
    background()
    assert ops.titles == ["Patch: now worse", "Patch: no longer worse"]


def test_what_was_so_before_the_channel_was_chosen_is_no_news(hook, api, study, background):
    add(study, pair("A", 80))
    choose(api, "ops")
    add(study, pair("B", 70))
    background()
    assert hook.messages == []


def test_a_loss_right_after_choosing_is_news(hook, api, study, background):
    add(study, pair("A", 100))
    choose(api, "ops")
    add(study, pair("B", 70))
    background()
    assert hook.titles == ["Patch: now worse"]


def test_an_import_has_no_channels_and_a_copy_with_members_has(ops, api, study, owner, background):
    add(study, pair("A", 80))
    background()
    archive = b"".join(export(study))
    with zipfile.ZipFile(io.BytesIO(archive)) as packed:
        assert not any(SECRET.encode() in packed.read(name) for name in packed.namelist())
    study_import(actor=owner, file=SimpleUploadedFile("a.zip", archive), name="Imported")
    route = ROUTE.replace("patch", "imported")
    assert api.get(route).json()["channels"] == []
    choose(api, "ops", route=route)
    add(study_copy(study=study, actor=owner, name="Next", members=True), pair("A", 80))
    add(study_copy(study=study, actor=owner, name="Private"), pair("A", 80))
    background()
    assert ops.titles == ["Patch: now worse", "Next: now worse"]


def test_each_event_is_told_once_through_later_months_and_renames(ops, study, owner, background):
    planted = (Planted("step", 4, "storage", -12), Planted("step", 6, "storage", -20))
    fleet = simulate(1, planted, hosts=10, months=8, runs=1)
    header, *lines = fleet.table().splitlines()
    heard = []
    for months in ((0, 1, 2, 3), (4,), (5,), (6,), (7,)):
        rows = [line for line in lines if any(fleet.states[month] in line for month in months)]
        add(study, "\n".join([header, *rows]), f"{months[0]}.csv")
        background()
        heard.append(len(ops.messages))
    label_rename(label=study.states.get(name=fleet.states[4]), actor=owner, name="Spring")
    label_rename(label=study.hosts.first(), actor=owner, name="Renamed")
    background()
    assert heard == [0, 1, 1, 2, 2]
    assert ops.titles == ["Patch: now worse, 1 new event", "Patch: 1 new event"]
    assert fleet.states[6] in ops.messages[1]["message"]


def test_an_event_that_outgrows_its_acknowledgement_is_told_once(
    ops, study, owner, background, pages
):
    def lose(load, pct):
        fleet = simulate(1, (Planted("step", 4, "storage", pct),), hosts=10, months=7, runs=1)
        header, *lines = fleet.table().splitlines()
        add(study, "\n".join([f"{header},load", *(f"{it},{load}" for it in lines)]), f"{load}.csv")
        background()

    def accept():
        study.refresh_from_db()
        (event,) = analysis_of(study).history().events
        event_acknowledge(study=study, actor=owner, event_id=event.id, reason="Known")
        background()

    lose("Idle", -6)
    accept()
    lose("Busy", -50)
    assert "It has grown since it was acknowledged" in pages.get("/studies/patch/").text
    label_rename(label=study.loads.get(name="Idle"), actor=owner, name="Quiet")
    background()
    accept()
    assert ops.titles == ["Patch: now worse, 1 new event", "Patch: no longer worse"] * 2
    assert study.acknowledgements.count() == 1


def test_an_event_is_new_when_it_is_confirmed_or_spreads_but_not_when_reopened():
    old = {"open": False, "worse": True, "suspect": True, "categories": ["cpu"], "systems": ["a"]}
    for change in ({"suspect": False}, {"systems": ["a", "b", "c"]}, {"categories": ["memory"]}):
        assert newly_open([old | change | {"open": True}], [old])
    assert not newly_open([old | {"open": True}], [old])


def test_a_known_event_does_not_stand_for_a_new_one_that_began_before_it():
    alike = {"worse": True, "suspect": False, "categories": ["cpu"], "systems": ["a"]}
    known, new = alike | {"id": "step", "open": False}, alike | {"id": "drift", "open": True}
    assert newly_open([new, known], [known]) == [new]


def test_a_plan_and_its_loss_are_one_message_at_its_end(hook, api, study, background, settings):
    settings.AGENT_LEASE_SECONDS = 10_000
    desk = Desk(api, study)
    puppets = [desk.enrol(guest=name) for name in "AB"]
    desk.plan("A", "B", repetitions=1)
    for puppet in puppets:
        puppet.run(3000)
    choose(api, "ops")
    plan = desk.plan("A", "B", state="After", repetitions=1)
    for puppet in puppets:
        background()
        assert hook.messages == []
        puppet.run(1000)
    background()
    background()
    assert hook.titles == ["Patch: now worse, a plan ended"]
    ending = f"Plan {plan['id']} for After has ended, with 2 of 2 jobs done."
    assert hook.messages[0]["message"].splitlines()[1] == ending


def test_a_failed_plan_says_why_and_an_archived_study_is_silent(ops, api, study, owner, background):
    desk = Desk(api, study)
    puppet = desk.enrol()
    desk.plan(repetitions=1)
    puppet.finish(puppet.take(), "failed", error="The disk is full.")
    background()
    assert ops.titles == ["Patch: a plan failed"]
    assert "with 0 of 1 job done. On HV: The disk is full." in ops.messages[0]["message"]
    desk.plan(state="After")
    advance()
    study_archive(study=study, actor=owner, archived=True)
    background()
    assert len(ops.messages) == 1


def test_messages_are_retried_and_keep_their_order(ops, api, pages, study, owner, background):
    ops.status = 503
    add(study, pair("A", 100))
    loss = add(study, pair("B", 50))
    background()
    upload_delete(upload=loss, actor=owner)
    background()
    later, first = listed(api)
    assert (first["status"], first["tries"], later["tries"]) == ("waiting", 2, 0)
    assert "503" in first["error"]
    assert "1 message not sent" in pages.get("/").text
    ops.status = 200
    background(1)
    assert ops.messages == []
    background(10)
    assert ops.titles == ["Patch: now worse", "Patch: no longer worse"]
    assert {(each["status"], each["error"]) for each in listed(api)} == {("sent", "")}
    assert "not sent" not in pages.get("/").text


def test_a_message_outlives_the_worker_that_took_it(ops, api, background):
    assert api.post(f"{ROUTE}test/").status_code == 202
    assert outbox.MESSAGES.claim(Q(channel="ops"))
    background(30)
    assert ops.messages == []
    background(31)
    assert ops.titles == ["Patch: a test"]


@pytest.mark.parametrize("ending", ["a day passes", "it is switched off"])
def test_stale_news_is_not_sent(ops, api, study, background, ending):
    ops.status = 500
    add(study, pair("A", 50))
    background()
    ops.status = 200
    if ending == "it is switched off":
        choose(api)
    background(90_000 if ending == "a day passes" else 60)
    assert (ops.messages, listed(api)[0]["status"]) == ([], "failed")


@pytest.mark.parametrize("fault", ["refused", "redirected", "closed", "no scheme", "unset"])
def test_a_failed_test_gives_its_cause_but_nothing_of_the_address(
    ops, api, pages, background, settings, caplog, monkeypatch, fault
):
    caplog.set_level(logging.DEBUG)
    log = io.StringIO()  # Not caplog's, which also has what never reaches the server's log.
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log)])
    ops.status = 302 if fault == "redirected" else 403
    address, cause = {
        "refused": (ops.url, "403"),
        "redirected": (ops.url, "302"),
        "closed": (f"json://me:{SECRET}@127.0.0.1:{free_port()}/", "Connection error"),
        "no scheme": (f"127.0.0.1/{SECRET}", "BENCHSITE_CHANNEL_OPS is not a URL"),
        "unset": ("", "no longer sets BENCHSITE_CHANNEL_OPS"),
    }[fault]
    settings.CHANNEL_SECRETS = {"ops": address}
    for _ in range(2):
        assert pages.post(PAGE, {"channels": "ops", "test": ""}).status_code == 302
    background()
    [message] = listed(api)
    assert (message["status"], message["tries"]) == ("failed", 1)
    for text in (pages.get(PAGE).text, str(message), log.getvalue()):
        assert cause in text
        assert SECRET not in text
        assert "127.0.0.1" not in text


def test_peoples_text_mentions_and_formats_nothing(ops, study, owner, background):
    name = "<!channel> @all <at>Kim</at> *b* _i_ ~s~ `c` [x](https://x.example) #dev"
    study_update(study=study, actor=owner, name=name)
    add(study, pair("A", 50).replace("Post", "@here **post_patch**"))
    background()
    [message] = ops.messages
    text = message["title"] + message["message"].rsplit("\n", 1)[0]
    assert not set("@<>*~`[]#") & set(text)
    assert "://" not in text
    assert text.count("_") == text.count("post_patch") == 1
    assert channels.inert("one\r\nBcc: two") == "one Bcc: two"
    assert Message.objects.get().status == "sent"


def test_a_service_that_reads_markdown_gets_a_link_that_works(ops, study, background, settings):
    settings.CHANNEL_SECRETS = {"ops": f"{ops.url}?format=markdown"}
    settings.PUBLIC_URL = "https://bench.example.com"
    add(study, pair("A", 50).replace("Post", "[Post](x)"))
    background()
    html = MarkdownIt().render(ops.messages[0]["message"])
    assert re.findall(r"<(\w[^>]*)>", html) == [
        "p",
        "p",
        f'a href="{settings.PUBLIC_URL}/studies/patch/"',
    ]


def test_a_stale_form_keeps_a_channel_that_was_chosen_meanwhile(api, pages, study, settings):
    settings.CHANNEL_SECRETS = dict.fromkeys(["mail", "ops"], "unused")
    send = opened(pages, PAGE, "shown")
    choose(api, "mail")
    assert send(channels=["ops"]).status_code == 302
    assert api.get(ROUTE).json()["channels"] == ["mail", "ops"]
