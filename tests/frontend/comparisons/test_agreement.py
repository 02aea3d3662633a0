"""Pages, their links and their CSV files say the same as their figures."""

import csv
import io
import json
import re
from html import unescape

import pytest

from results.datasets.exclusions import run_exclude
from results.models import Host
from tests.intake import add

HEADER = "host,state,metric,value,better\n"
PAIR = HEADER + "A,Pre,Score,100,higher\nA,Post,Score,80,higher\n"


def html(pages, study, page=""):
    response = pages.get(f"/studies/{study.slug}/{page}")
    assert response.status_code == 200, page
    return response.text


def download(pages, study, page):
    text = html(pages, study, f"{page}{'&' if '?' in page else '?'}format=csv")
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def rows(api, study, route, **query):
    return api.get(f"/api/v1/studies/{study.slug}/{route}/", query).json()["results"]


def selected(text, name):
    options = re.search(rf'<select id="filter-{name}".*?</select>', text, re.DOTALL)[0]
    return re.search(r" selected>([^<]*)", options)[1]


def bar_labels(text):
    figure = re.search(r"data-chart.*?<script[^>]*>(.*?)</script>", text, re.DOTALL)[1]
    return json.loads(figure)["layout"]["yaxis"]["ticktext"]


@pytest.mark.parametrize("letter", ["H", "h"])
def test_a_host_named_like_another_hosts_key_is_itself(api, pages, study, letter):
    first = Host.objects.create(study=study, name="Unused", key="unused").pk + 1
    names = [f"{letter}{first + 2 - place}" for place in range(3)]  # Their ids run the other way.
    add(study, HEADER + "".join(PAIR.removeprefix(HEADER).replace("A,", f"{n},") for n in names))
    links = re.findall(r'href="([^"]*/compare/\?system=[^"]*)"', html(pages, study))
    assert [selected(pages.get(unescape(link)).text, "system") for link in links[:3]] == names
    for name in names:
        assert {row["host"] for row in rows(api, study, "comparison", system=name)} == {name}
        assert selected(html(pages, study, f"compare/?system={name}"), "system") == name
        assert f"<h2>{name}</h2>" in html(pages, study, f"systems/?system={name}")
    assert rows(api, study, "comparison", system=f"h{first - 1}") == []


@pytest.mark.parametrize("page", ["compare/", "compare/devices/"])
@pytest.mark.parametrize(
    "query", ["baseline=Post&candidate=Post", "baseline=Pre&candidate=Pre", "candidate=pre"]
)
def test_one_state_on_both_sides_swaps_them(pages, study, page, query):
    add(study, PAIR)
    text = html(pages, study, f"{page}?{query}")
    assert (selected(text, "baseline"), selected(text, "candidate")) == ("Post", "Pre")


def test_the_filter_form_carries_and_shows_every_filter(pages, study):
    add(study, PAIR)
    text = html(pages, study, "compare/?verdict=better&host=A&load=idle")
    assert '<input type="hidden" name="verdict" value="better">' in text
    assert 'aria-current="true">0 better' in text
    assert '<input type="hidden" name="host" value="A">' in text
    assert ("Host: A" in text, selected(text, "load")) == (True, "Idle")


def test_all_states_gives_the_change_that_every_other_page_gives(pages, demo):
    text = html(pages, demo["rdsh-density"], "compare/states/")
    assert "−9.0 % worse" in text
    assert "91.0 %" not in text


def test_workloads_rise_by_their_numbers(api, pages, study):
    names = [f"4k random read QD{depth}" for depth in (1, 128, 16, 2)]
    names += ["1M sequential read", "64k sequential read", "Users 100", "Users 20"]
    lines = (f"{state},fio,{name},Read IOPS,5\n" for name in names for state in ("Pre", "Post"))
    add(study, "state,tool,workload,metric,value\n" + "".join(lines), host="A")
    for page in ("systems/", "compare/states/", "compare/devices/"):
        numbers = [re.findall(r"\d+", row["workload"])[-1] for row in download(pages, study, page)]
        assert numbers == ["1", "2", "16", "128", "64", "1", "20", "100"]


def test_a_csv_holds_the_rows_shown_with_runs_and_spread(pages, study):
    lines = (
        f"{state},fio,4k random read,{metric},{value + step}\n"
        for metric in ("Read IOPS", "Read latency max")
        for state, value in (("Pre", 100), ("Post", 50))
        for step in (-1, 0, 1)
    )
    add(study, "state,tool,workload,metric,value\n" + "".join(lines), host="A")
    study.metrics.exclude(key="read_iops").update(role="detail")
    for query, count in (("", 1), ("?details=1", 2), ("?verdict=unchanged", 0)):
        shown = html(pages, study, f"compare/{query}").count('<td class="evidence">')
        assert len(download(pages, study, f"compare/{query}")) == shown == count
    for page, prefix in (
        ("compare/", "candidate_"),
        ("systems/", "Post, Idle: "),
        ("systems/?state=Post&load=Idle", "A: "),
        ("compare/states/", "Post: "),
    ):
        row = download(pages, study, page)[0]
        assert (row[f"{prefix}runs"], float(row[f"{prefix}spread_pct"])) == ("3", pytest.approx(2))


def test_long_names_stay_different_in_charts(pages, study):
    hosts = [f"{'production-' * 4}node{n}{'.example' * 6}" for n in (1, 2, 12)]
    add(study, HEADER + "".join(PAIR.removeprefix(HEADER).replace("A,", f"{h},") for h in hosts))
    labels = bar_labels(html(pages, study, "compare/"))
    assert [re.search(r"node\d+", label)[0] for label in labels] == ["node1", "node2", "node12"]
    assert max(map(len, labels)) < 60


def test_two_guests_of_one_name_are_told_apart_in_charts(pages, study):
    for host in "AB":
        add(study, "state,metric,value\nPre,Score,10\nPost,Score,5\n", host=host, guest="VM")
    assert bar_labels(html(pages, study, "compare/")) == ["Score · A / VM", "Score · B / VM"]


def test_capacity_names_its_workloads_and_counts_with_the_figure_shown(api, pages, study):
    runs = {"Office": ((147, 150, 153), (119, 120, 121)), "Kiosk": ((300,), (250,))}
    lines = (
        f"{state},loginvsi,{workload},VSImax,{value}\n"
        for workload, sides in runs.items()
        for state, values in zip(("Pre", "Post"), sides, strict=True)
        for value in values
    )
    add(study, "state,tool,workload,metric,value\n" + "".join(lines), host="A")
    expected = [("Office", 10), ("Office", 13), ("Kiosk", 5), ("Kiosk", 6)]
    found = rows(api, study, "capacity", users=1500)
    assert [(row["workload"], row["hosts"]) for row in found] == expected
    found = download(pages, study, "capacity/?users=1500")
    assert [(row["workload"], int(row["hosts"])) for row in found] == expected
    text = html(pages, study, "capacity/?users=1500")
    assert ("Idle · Office" in text, bar_labels(text)) == (True, ["Post · Office", "Post · Kiosk"])
    assert "+25.0 %" not in text  # It would stand beside 3 extra hosts on 10.


def test_the_rdsh_demo_asks_for_todays_users_per_host_and_then_gives_cost(pages, demo):
    study = demo["rdsh-density"]
    text = html(pages, study, "capacity/?users=1000")
    assert "how many users one host serves today" in text
    assert '<input type="number" name="users_per_host"' in text
    found = download(pages, study, "capacity/?users=1000&users_per_host=100&cost_per_host=9000")
    assert [(row["hosts"], float(row["extra_cost"])) for row in found] == [
        ("10", 0),
        ("11", 9000),
        ("20", 90_000),
        ("16", 54_000),
    ]


def test_an_excluded_run_is_linked_wherever_its_cell_is_shown(pages, study, owner):
    lines = (
        f"{host},{state},fio,4k random {way},{way.title()} IOPS,{value}\n"
        for host in "AB"
        for state in ("Pre", "Post")
        for way in ("read", "write")
        for value in (100, 101, 102)
    )
    add(study, "host,state,tool,workload,metric,value\n" + "".join(lines))
    run = study.runs.filter(host__name="A", measurement_set__metric__key="read_iops").first()
    run_exclude(run=run, actor=owner, reason="A <backup> ran")
    link = f'href="/runs/{run.pk}/"'
    pair = unescape(
        re.search(
            r'href="[^"]*/(compare/[^"]*row=[^"]*)"', html(pages, study, "compare/?system=A")
        )[1]
    )
    for page in (
        "",
        "compare/",
        "compare/states/",
        "compare/devices/",
        "systems/",
        "systems/?state=Pre&load=Idle",
        pair,
    ):
        text = html(pages, study, page)
        assert (link in text, "A &lt;backup&gt; ran" in text) == (True, True), page
    for page in ("compare/?details=1", "systems/"):
        assert html(pages, study, page).count(f"{link}>1 excluded") == run.measurement_set.count()
    for page in ("compare/?system=B", "systems/?system=B"):
        assert link not in html(pages, study, page)


@pytest.mark.parametrize(("axis", "column"), [("system", "host"), ("target", "target")])
def test_an_unpaired_row_carries_the_label_of_the_side_that_has_it(api, study, axis, column):
    lines = "One,Pre,Both,1\nTwo,Pre,Both,2\nOne,Pre,First,3\nTwo,Pre,Second,4\n"
    add(study, f"{column},state,metric,value\n{lines}", **{"host": "A"} if axis == "target" else {})
    found = rows(api, study, "comparison", axis=axis, baseline="One", candidate="Two")
    assert {row["label"]: row[column] for row in found} == {
        "Both": "Two",
        "First": "One",
        "Second": "Two",
    }


def test_a_new_budget_reaches_every_first_sentence(api, pages, study):
    add(study, PAIR.replace(",80,", ",98,"))
    base = f"/api/v1/studies/{study.slug}/"

    def texts():
        report = b"".join(api.get(f"{base}report.md")).decode()
        return html(pages, study), api.get(f"{base}summary/").json()["answer"], report

    assert all("speed is unchanged" in text for text in texts())
    budget = api.post(f"{base}budgets/", {"limit_pct": 1}).json()
    assert api.get(f"{base}gate/").json()["outcome"] == "regression"
    assert all("but a loss of 2.0" in text and "is unchanged" not in text for text in texts())
    api.delete(f"/api/v1/budgets/{budget['id']}/")
    assert all("speed is unchanged" in text for text in texts())
