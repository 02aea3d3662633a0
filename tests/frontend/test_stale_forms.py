"""Two people at one form: each saves what they changed, and a form sent twice acts once."""

from html.parser import HTMLParser
from urllib.parse import urljoin

import pytest
from django.urls import reverse
from knox.models import AuthToken

from results.models import Study
from results.reports.building import build_report
from results.reports.ingredients import ingredients
from results.uploads.correcting.typed_values import grid_of
from tests.intake import add, work
from tests.runners.puppets import Desk

HEADER = "host,state,metric,value,better\n"
BASE = "/studies/patch/"


class Forms(HTMLParser):
    """Each form's action, and the fields that a browser would send."""

    def __init__(self, text):
        super().__init__()
        self.found, self.open = [], None
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        name, value = attrs.get("name"), attrs.get("value") or ""
        if tag == "form":
            self.found.append((attrs.get("action"), {}))
        elif tag in ("select", "textarea"):
            self.open = self.found[-1][1].setdefault(name, [])
            self.open.append(None if tag == "select" else "")
        elif tag == "option" and self.open and (self.open[-1] is None or "selected" in attrs):
            self.open[-1] = value
        elif tag == "input" and name and attrs.get("type") != "file":
            is_box = attrs.get("type") in ("checkbox", "radio")
            if not is_box or "checked" in attrs:
                self.found[-1][1].setdefault(name, []).append(value or "on" * is_box)

    def handle_data(self, data):
        if self.open and self.lasttag == "textarea":
            self.open[-1] += data

    def handle_endtag(self, tag):
        self.open = None if tag in ("select", "textarea") else self.open


def opened(client, path, having, page=None):
    """A function that sends the page's form with that field, with some values changed."""
    path = path if path.startswith("/") else BASE + path
    text = (page or client.get(path)).text
    forms = Forms(text[text.index("<main") :]).found
    forms = [form for form in forms if having in form[1]]
    assert forms, f"{path} has no form with {having}"
    action, fields = forms[0]

    def send(**changes):
        return client.post(urljoin(path, action), fields | changes, headers={"Referer": path})

    send.fields, send.path = fields, path
    return send


def pair(host, after):
    return f"{HEADER}{host},Pre,Score,100,higher\n{host},Post,Score,{after},higher\n"


@pytest.fixture
def colleague(client_as, editor, study):
    add(study, pair("A", 100))
    add(study, pair("B", 101))
    return client_as(editor)


def test_publishing_from_an_old_page_keeps_a_colleagues_text_and_host(pages, colleague, study):
    mine = opened(pages, "reports/", "title")
    opened(colleague, "reports/", "title")(recommendation="Wait.")
    add(study, pair("Slow", 50))
    mine(title="For the board", systems=["A"], publish="")
    assert "had changed since you opened" in pages.get(mine.path).text
    choices, saved = study.report_choices.get(), study.saved_reports.get()
    assert (choices.recommendation, choices.left_out) == ("Wait.", {"systems": ["B"]})
    assert (saved.title, "Slow" in saved.answer) == ("For the board", True)


def test_a_system_that_was_taken_out_does_not_return_under_a_new_name(api, pages, colleague, study):
    mine = opened(pages, "reports/", "title")
    api.patch(f"/api/v1/hosts/{study.hosts.get(name='B').pk}/", {"name": "Secret"})
    page = mine(title="Mine", systems=["A"], publish="")
    assert "“B” has been renamed" in page.text
    assert not study.saved_reports.exists()
    opened(pages, "reports/", "title", page)(systems=["A"])
    choices = study.report_choices.get()
    assert (choices.title, choices.left_out) == ("Mine", {"systems": ["Secret"]})


@pytest.mark.parametrize("kept", ["Mine\r\ntoo", "Theirs"])
def test_a_conflict_shows_both_and_saves_the_choice_with_the_rest(pages, colleague, study, kept):
    mine = opened(pages, "settings/", "credit")
    opened(colleague, "settings/", "credit")(description="Theirs", tags="bios")
    page = mine(description="Mine\r\ntoo", threshold_pct="7")
    assert (page.status_code, "<p>Mine\ntoo</p>" in page.text) == (409, True)
    assert Study.objects.get().threshold_pct != 7
    opened(pages, "settings/", "shown", page)(**{"chosen description": kept})
    study.refresh_from_db()
    assert (study.description, study.tags, study.threshold_pct) == (
        kept.replace("\r", ""),
        ["bios"],
        7,
    )


def test_a_mistake_in_an_old_form_does_not_undo_a_colleague_either(pages, colleague, study):
    mine = opened(pages, "settings/", "credit")
    opened(colleague, "settings/", "credit")(credit="The lab")
    opened(pages, "settings/", "credit", mine(threshold_pct="many"))(threshold_pct="4")
    study.refresh_from_db()
    assert (study.credit, study.threshold_pct) == ("The lab", 4)


@pytest.mark.parametrize(
    ("path", "having", "theirs", "mine", "button"),
    [
        ("settings/metrics/", "metric", {"better": "lower"}, {"category": "cpu"}, {}),
        ("settings/labels/", "label", {"name": "Renamed"}, {}, {"action": "rename"}),
        ("settings/reading/", "NFO", {"NFO": "7"}, {"CPU": "3"}, {"weights": "typed"}),
        (
            "settings/labels/",
            "note",
            {"name": "Then", "note": "KB1"},
            {"date": "2024-03-01"},
            {"action": "save"},
        ),
        ("settings/", "credit", {"history": "True"}, {"tags": "a, b"}, {}),
        ("capacity/", "users", {"users": "900"}, {"spare_hosts": "2"}, {}),
        ("upload", "guest", {"load": "Busy"}, {"target": "SSD"}, {"action": "relabel"}),
        (
            "facts",
            "mitigation.meltdown",
            {"mitigation.meltdown": "vulnerable"},
            {"mitigation.ssb": "mitigated"},
            {},
        ),
    ],
)
def test_a_form_saves_only_what_its_user_changed(
    pages, colleague, study, path, having, theirs, mine, button
):
    upload = add(
        study,
        "state,tool,metric,value\nPre,loginvsi,VSImax,90\nPost,loginvsi,VSImax,80\n",
        host="A",
    )
    if path == "facts":
        path = reverse("facts", args=[study.slug]) + "?host=A&state=Pre"
        opened(pages, path, having)(**{having: "mitigated"})
    path = reverse("upload", args=[upload.pk]) if path == "upload" else path
    old = opened(pages, path, having)
    assert opened(colleague, path, having)(**theirs, **button).status_code == 302
    assert old(**mine, **button).status_code == 302
    now = opened(pages, path, having).fields
    assert {name: now[name][0] for name in theirs | mine} == theirs | mine


def test_two_people_correct_different_cells_of_typed_values(pages, colleague, study):
    cells = {"column": ["Pre", "Post"], "metric": ["Boot", "Logon"], "value-0": ["10", "20"]}
    path = reverse("upload-typed", args=[study.slug])
    opened(pages, path, "column")(host="A", **cells, **{"value-1": ["11", "21"]})
    work()
    path += f"?edit={study.uploads.first().pk}"
    mine, late = opened(pages, path, "column"), opened(pages, path, "column")
    opened(colleague, path, "column")(**{"value-0": ["15", "20"]})
    mine(**{"value-1": ["11", "25"]})
    rows = grid_of(study.uploads.first()).rows
    assert [(row.metric, row.values) for row in rows] == [
        ("Boot", ["15", "11"]),
        ("Logon", ["20", "25"]),
    ]
    assert "Boot, Pre, run 1" in late(**{"value-0": ["99", "20"]}).text


def test_each_form_that_is_sent_twice_acts_once(api, pages, colleague, study):
    Desk(api, study).enrol()
    agent = study.agents.get().pk
    plan = f"plans/new/?state=Next&systems={agent}&tests=probe&idle=on&folders=default"
    plan += "&repetitions=3&warmup_runs=0&seconds=5&size_mb=64"
    for path, having, typed, rows in (
        (reverse("study-new"), "name", {"name": "Next"}, Study.objects),
        ("jobs/new/?benchmark=probe", "system", {"state": "Next"}, study.jobs),
        (plan, "csrfmiddlewaretoken", {}, study.plans),
        ("reports/", "title", {"publish": ""}, study.saved_reports),
        ("settings/members/", "days", {"do": "invite"}, study.invitations),
        (reverse("account"), "days", {"do": "token", "name": "CI"}, AuthToken.objects),
        ("notes/", "text", {"text": "Once"}, study.notes),
    ):
        before, send = rows.count(), opened(pages, path, having)
        first, second = send(**typed), send(**typed)
        assert rows.count() == before + 1, path
        assert second.url == first.get("Location", send.path)
        opened(pages, path, having)(**typed)  # From the page drawn anew, it is meant.
        assert rows.count() == before + 2, path


def test_a_form_that_was_refused_can_be_sent_again(pages, study):
    send = opened(pages, "reports/", "title")
    send(publish="")
    assert "no results to publish" in pages.get(send.path).text
    add(study, pair("A", 50))
    send(publish="")
    assert study.saved_reports.count() == 1


def test_a_long_recommendation_keeps_its_lines(pages, colleague, study):
    lines = [f"{number}. Patch rack {number}" for number in range(1, 13)]
    opened(pages, "reports/", "title")(recommendation="\r\n".join(lines))
    assert build_report(*ingredients(study)).recommendation.splitlines() == lines


def test_an_old_schedule_form_keeps_a_colleagues_time_zone(api, pages, colleague, study):
    desk = Desk(api, study)
    desk.enrol()
    path = reverse("plan-schedule", args=[study.slug, desk.plan()["id"]])
    mine = opened(pages, path, "cron")
    opened(colleague, path, "cron")(time_zone="Asia/Tokyo")
    mine(cron="0 3 * * MON")
    assert [*study.schedules.values_list("cron", "time_zone")] == [("0 3 * * MON", "Asia/Tokyo")]
