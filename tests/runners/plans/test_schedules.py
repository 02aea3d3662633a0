from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from results.models import Membership, Subscription
from results.studies.members import member_update
from runners.jobs.scheduler import advance
from runners.models import Job, Plan, Schedule
from runners.schedules.firing import fire_due
from runners.schedules.timetable import Timetable

FRIDAY_NOON = datetime(2027, 3, 26, 12, tzinfo=UTC)  # Berlin's clocks go forward that Sunday.


class Clock:
    now = FRIDAY_NOON

    def __init__(self):
        self.in_touch = []

    def set(self, day, hour, minute=0):
        self.now = FRIDAY_NOON.replace(day=day, hour=hour, minute=minute)
        for puppet in self.in_touch:
            puppet.post("poll")
        fire_due()
        advance()


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    return clock


@pytest.fixture
def guests(desk, clock):
    """Two guests that have run a plan, which repeats at 04:00 in Berlin."""
    clock.in_touch = [desk.enrol(guest="A"), desk.enrol(guest="B")]
    desk.plan("A", "B", repetitions=1)
    run_all(clock.in_touch)
    assert put(desk.api).status_code == 200
    return list(clock.in_touch)


def run_all(puppets):
    for puppet in puppets:
        puppet.run(3000)


def put(api, cron="0 4 * * *", time_zone="Europe/Berlin"):
    body = {"cron": cron, "time_zone": time_zone}
    return api.put(f"/api/v1/plans/{Plan.objects.earliest('id').pk}/schedule/", body, format="json")


def states():
    return [plan.state.name for plan in Plan.objects.order_by("id")][1:]


def test_it_is_shown_in_words_with_its_next_three_times(guests, api, pages):
    put(api)  # Sent twice, it is still one.
    [schedule] = api.get("/api/v1/studies/patch/schedules/").json()["results"]
    assert schedule["words"] == "At 04:00 every day (Europe/Berlin)"
    assert schedule["next_times"] == [
        "2027-03-27T04:00:00+01:00",
        "2027-03-28T04:00:00+02:00",
        "2027-03-29T04:00:00+02:00",
    ]
    assert "Sat 27 Mar, 04:00; Sun 28 Mar, 04:00" in pages.get("/studies/patch/jobs/").text


def test_each_time_starts_the_plan_once_in_a_state_named_by_its_date(guests, clock, study):
    clock.set(27, 2, 59)
    assert states() == []
    clock.set(27, 3)
    clock.set(27, 3, 1)
    run_all(guests)
    clock.set(28, 2)
    assert states() == ["2027-03-27", "2027-03-28"]
    assert Job.objects.count() == 6
    assert str(study.states.last().date) == "2027-03-28"


def test_missed_times_are_not_made_up_for(guests, clock):
    clock.set(29, 9)
    assert states() == []
    assert "was missed" in Schedule.objects.get().problem
    clock.set(30, 2, 4)
    assert (states(), Schedule.objects.get().problem) == (["2027-03-30"], "")


def test_a_portal_that_is_back_just_in_time_runs_the_newest_time_only(guests, clock):
    clock.set(29, 2, 5)
    assert states() == ["2027-03-29"]


def test_runs_never_overlap(guests, clock):
    clock.set(27, 3)
    guests[0].take()
    clock.set(28, 2)
    assert states() == ["2027-03-27"]
    assert "2027-03-28 04:00 was skipped" in Schedule.objects.get().problem


def test_an_absent_agent_does_not_hold_up_the_others_or_run_under_an_old_date(guests, clock):
    clock.in_touch.pop()
    clock.set(27, 3)
    run_all(guests[:1])
    clock.set(28, 2)
    assert states() == ["2027-03-27", "2027-03-28"]
    waited = Job.objects.filter(agent=guests[1].id).values_list("status", flat=True)
    assert list(waited) == ["done", "cancelled", "queued"]


def test_a_revoked_agent_is_left_out_and_named(guests, clock, api):
    api.delete(f"/api/v1/agents/{guests[1].id}/")
    clock.set(27, 3)
    assert [job.agent.guest.name for job in Plan.objects.latest("id").jobs.all()] == ["A"]
    assert "HV / B" in Schedule.objects.get().problem


def test_a_run_never_joins_a_state_that_a_person_made_that_day(guests, clock, desk):
    desk.post("{study}/states", name="2027-03-27")
    clock.set(27, 3)
    assert states() == ["2027-03-27 04:00"]


def test_it_lapses_with_its_makers_role_until_an_editor_resumes_it(
    guests, clock, api, study, owner, outsider, client_as
):
    member = Membership.objects.create(study=study, user=outsider, role="editor")
    path = f"/studies/patch/plans/{Plan.objects.get().pk}/schedule/"
    client_as(outsider).post(path, {"cron": "0 4 * * *", "time_zone": "Europe/Berlin"})
    ended = member_update(member=member, actor=owner, role="viewer")
    assert any("the schedule 'At 04:00 every day" in sentence for sentence in ended)
    clock.set(27, 3)
    assert states() == []
    assert put(api).json()["maker"] == "owner"
    clock.set(28, 2)
    assert states() == ["2027-03-28"]


def test_the_channels_hear_once_that_it_has_lapsed(guests, study, owner, outsider, client_as):
    Subscription.objects.create(study=study, channels=["ops"], site="http://localhost")
    member = Membership.objects.create(study=study, user=outsider, role="editor")
    Schedule.objects.update(created_by=outsider)
    change = {"member": member.pk, "role": "viewer"}
    question = client_as(owner).post("/studies/patch/settings/members/", change)
    assert "stops." in question.text
    assert not study.messages.exists()

    for role in ("viewer", "editor", "viewer"):
        member_update(member=member, actor=owner, role=role)
    message = study.messages.get()
    assert message.title == "Patch: a schedule stopped"
    assert "may no longer edit the study" in message.body


def test_archiving_stops_it_and_tells_no_channel(guests, clock, api, study):
    Subscription.objects.create(study=study, channels=["ops"], site="http://localhost")
    api.patch("/api/v1/studies/patch/", {"archived": True}, format="json")
    clock.set(27, 3)
    assert (states(), Schedule.objects.get().problem) == ([], "The study was archived.")
    assert not study.messages.exists()


@pytest.mark.parametrize(
    ("cron", "zone", "cause"),
    [
        ("0 25 * * *", "UTC", "Bad hour"),
        ("0 0 4 * * *", "UTC", "Give minute, hour"),
        ("* * */20 * 1L", "UTC", "never comes"),
        ("0 4 * * *", "Berlin", "Europe/Berlin"),
        ("0 4 * * *", "../etc/passwd", "Europe/Berlin"),
    ],
)
def test_a_bad_schedule_is_refused_with_its_cause(cron, zone, cause, guests, api):
    refused = put(api, cron, zone)
    assert (refused.status_code, cause in refused.text) == (400, True)
    assert Schedule.objects.get().cron == "0 4 * * *"


def test_the_hour_that_comes_twice_has_two_names():
    hourly = Timetable("30 * * * *", "Europe/Berlin")
    first = datetime(2027, 10, 31, 0, 30, tzinfo=UTC)
    assert hourly.state_names(first)[0] == "2027-10-31 02:30"
    assert hourly.state_names(first + timedelta(hours=1))[1] == "2027-10-31 02:30 CET"
