import pytest

from results.datasets.analyses import analysis_of
from results.labels.attributes import attributes_set
from tests.clusters import DAY, client_server, report, run, uneven_cluster
from tests.intake import FIXTURES, add

A, B, C = "hv/a", "hv/b", "hv/c"


def test_guests_that_ran_at_once_are_added_up_without_asking(study, ask):
    uneven_cluster(study)
    assert ask.changes() == {("hv", None, 4): -20.0}
    assert ask.answer.startswith(
        "From “before” to “after”, for 4 guests in total, on single runs, speed falls 20.0"
    )
    assert "share more evenly" in ask.answer
    assert "p99" not in ask.answer  # That of vm1 rises only as much as its share falls.
    analysis = analysis_of(study)
    heat_map = analysis.heat_map(None, *analysis.candidates)
    assert [row.system.name for row in heat_map.rows] == ["hv (total of 4)"]
    largest = analysis.largest_changes(((None, *analysis.candidates),))
    assert {row.system.members for row in largest} == {4}
    assert analysis.answer().trust_text.startswith("Based on 1 test ")
    assert ask.outcome == "regression"
    assert [row["members"] for row in ask.get("summary/")["results"]] == [4]
    (row,) = ask.rows()
    assert (row["baseline"]["value"], row["baseline"]["n"]) == (100_000, 1)
    before = study.runs.filter(condition__state__name="before")
    assert row["baseline"]["runs"] == [each.pk for each in before]


def test_mean_latency_is_weighted_by_operations(study, ask):
    uneven_cluster(study)
    (row,) = ask.rows("read_latency_mean")
    assert row["baseline"]["value"] == pytest.approx(4 * 16 / 100_000)


def test_percentiles_stay_with_the_members_and_can_fail_the_gate(study, ask):
    run(study, "before", {A: 1000, B: 1001}, 0)
    run(study, "after", {A: 1002, B: 1003}, DAY, tail=30)
    assert {row["members"] for row in ask.rows("read_latency_p99")} == {None}
    assert ask.outcome == "regression"


def test_a_level_total_passes_however_its_members_share(study, ask):
    run(study, "before", {A: 1000, B: 3000}, 0)
    run(study, "after", {A: 3001, B: 1001}, DAY)
    assert (ask.get("summary/")["verdict"], ask.outcome) == ("unchanged", "pass")


def test_members_are_one_question_away_and_the_total_can_be_switched_off(study, ask, api):
    uneven_cluster(study)
    assert ask.changes(guest="VM2") == {("hv", "vm2", None): 350.0}
    assert ask.changes(system="hv") == {("hv", None, 4): -20.0}
    apart = ask.changes(members="apart")
    assert len(apart) == 4
    assert api.patch(ask.route, {"sum_guests": False}, format="json").json()["sum_guests"] is False
    assert ask.changes() == apart


@pytest.mark.parametrize(("second", "apart"), [(0, 30), (0, 27), (None, 0)])
def test_guests_measured_in_turn_or_at_unknown_times_get_no_total(study, ask, second, apart):
    run(study, "before", {A: 1000, B: 1100}, second, apart=apart)
    assert analysis_of(study).dataset.totals == {}


def test_one_file_under_two_guests_is_no_total(study):
    run(study, "before", {A: 1000, B: 1000}, 0)
    assert analysis_of(study).dataset.totals == {}


def test_a_table_with_dates_gives_no_total(study):
    lines = (f"hv,{guest},before,2026-01-05,Reads,{n},IOPS\n" for n, guest in enumerate("ab", 7))
    add(study, "host,guest,state,date,metric,value,unit\n" + "".join(lines))
    assert len(analysis_of(study).dataset.systems) == 2


def test_time_zones_do_not_part_a_round(study, ask):
    for guest, hours in (("a", 0), ("b", -7)):
        add(study, report(1000 - hours, 0, hours), host="hv", guest=guest, state="before")
    assert ask.rows()[0]["baseline"]["value"] == 2007


def test_a_round_that_lacks_a_member_is_not_counted(study, ask):
    for n, rates in enumerate([{A: 1000, B: 1001}, {A: 1990}, {A: 1002, B: 1003}]):
        run(study, "before", {A: 1004 + n, B: 997 - n}, 100 * n)
        run(study, "after", rates, DAY + 100 * n)
    (row,) = ask.rows()
    assert (row["candidate"]["n"], round(row["candidate"]["value"])) == (2, 2003)
    assert "1 of 3 rounds of “hv” in “after” ran without b and is not counted." in ask.answer
    assert ask.outcome == "pass"


@pytest.mark.parametrize("short", ["before", "after"])
def test_a_side_that_lacks_a_member_never_passes(study, ask, short):
    for day, state in enumerate(("before", "after")):
        rates = {A: 2000, B: 2001} if state == short else {A: 1000, B: 1001, C: 1002}
        run(study, state, rates, day * DAY)
    assert ask.answer.startswith(f"1 of 3 systems (c) has no result in “{short}”, so “hv” has no")
    assert ask.get("summary/")["verdict"] == ask.outcome == "inconclusive"


def test_a_smaller_cluster_does_not_pass_under_another_setting(study, ask, api):
    run(study, "before", {A: 1000, B: 1001, C: 1002}, 0)
    run(study, "after", {A: 2000, B: 2001}, DAY, depth=32)
    api.patch(ask.route, {"compare_across": ["queue_depth"]}, format="json")
    assert ask.outcome == "inconclusive"
    assert ask.answer.startswith("1 of 3 systems (c) has no result")


def test_members_that_ran_together_on_one_side_only_are_not_compared(study, ask):
    run(study, "before", {A: 1000, B: 1001}, 0)
    run(study, "after", {A: 2000, B: 2001}, DAY, apart=60)
    assert "did not all run at once in “after”" in ask.answer
    assert ask.outcome == "inconclusive"


def test_each_load_has_its_own_members(study, ask):
    for day, state in enumerate(("before", "after")):
        run(study, state, {A: 1500, B: 1501}, day * DAY, load="two")
        run(study, state, {A: 1000, B: 1001, C: 1002}, day * DAY + 100, load="three")
    assert {row["load"]: row["members"] for row in ask.rows()} == {"two": 2, "three": 3}


def test_hosts_are_offered_and_added_up_once_named(study, ask):
    uneven_cluster(study, prefix="")
    assert analysis_of(study).overlapping_hosts() == [("vm1", "vm2", "vm3", "vm4")]
    assert len(ask.changes()) == 4
    made = ask.post("totals/", name="Rack", hosts=["VM1", "vm2", "vm3", "vm4"])
    assert ask.changes() == {("Rack", None, 4): -20.0}
    assert ask.changes(host="vm2") == {("vm2", None, None): 350.0}
    study.refresh_from_db()
    assert analysis_of(study).overlapping_hosts() == []
    assert ask.api.delete(f"/api/v1/totals/{made['id']}/").status_code == 204
    assert len(ask.changes()) == 4


def test_a_named_total_takes_guests_or_else_the_host(study, ask):
    run(study, "before", {A: 1, B: 20, "hv": 300, "far": 4000}, 0)
    ask.post("totals/", name="Rack", hosts=["hv", "far"])
    assert {row["members"]: row["baseline"]["value"] for row in ask.rows()} == {3: 4021, None: 300}


def test_runs_without_times_form_rounds_by_order(study, ask):
    for n in range(2):
        run(study, "before", {"x": 1000 + n, "y": 2000 + n}, None)
        run(study, "after", {"x": 500 + n, "y": 1000 + n}, None)
    ask.post("totals/", name="Rack", hosts=["x", "y"])
    assert ask.changes() == {("Rack", None, 2): -50.0}
    assert ask.rows()[0]["baseline"]["n"] == 2


def test_clocks_that_differ_give_no_total_until_a_person_says_so(study, ask):
    run(study, "before", {"x": 1000, "y": 2000}, 0, apart=600)
    run(study, "after", {"x": 500, "y": 1000}, DAY, apart=600)
    made = ask.post("totals/", name="Rack", hosts=["x", "y"])
    assert "There is no total for “Rack”" in ask.answer
    ask.api.patch(f"/api/v1/totals/{made['id']}/", {"by_order": True}, format="json")
    assert ask.changes() == {("Rack", None, 2): -50.0}


def test_a_plans_round_holds_whatever_the_clocks_say(study, ask):
    run(study, "before", {A: 1000, B: 2000}, 0, apart=3600)
    study.runs.update(facts={"round": "plan 1, run 1"})
    ask.api.patch(ask.route, {"description": "Skewed"}, format="json")
    assert ask.rows()[0]["baseline"]["value"] == 3000


def test_client_server_output_becomes_a_total_with_one_answer(study, ask):
    for day, (state, rates) in enumerate([("before", (900, 100)), ("after", (410, 390))]):
        content = client_server(dict(zip(("10.0.0.1", "10.0.0.2"), rates, strict=True)), day * DAY)
        add(study, content, "fio.json", {"sources": "total"}, host="ceph", state=state)
    assert ask.changes() == {("ceph", None, 2): -20.0}


def test_a_total_has_sweeps_and_the_attributes_that_its_members_share(study, ask, owner):
    for n, depth in enumerate((1, 4, 16)):
        run(study, "before", {A: 100 * depth, B: 200 * depth}, 100 * n, depth=depth)
    (curve,) = ask.get("sweeps/", axis="queue_depth", metric="read_iops")["results"]
    assert [point["value"] for point in curve["points"]] == [300, 1200, 4800]
    values = {("hv", ""): {"site": "Oslo"}, ("hv", "a"): {"os": "Linux"}}
    attributes_set(study=study, actor=owner, values=values)
    study.refresh_from_db()
    data = analysis_of(study).dataset
    assert data.attributes[data.systems[0]] == {"site": "Oslo", "family": "hv"}
    run(study, "after", {A: 50, B: 200}, DAY, depth=1)
    assert ask.changes(attribute="os:Linux", verdict="worse") == {("hv", "a", None): -50.0}
    assert set(ask.changes(attribute="site:Oslo")) == {("hv", None, 2)}


def test_diskspd_runs_overlap_by_their_start_and_set_duration(study, ask):
    content = (FIXTURES / "diskspd" / "mixed-2.2.txt").read_text()
    for guest in "ab":
        add(study, content + "\n" * ord(guest), "run.txt", host="hv", guest=guest, state="before")
    (total,), (own, _) = ask.rows(), ask.rows(members="apart")
    assert total["baseline"]["value"] == pytest.approx(2 * own["baseline"]["value"])


def test_a_history_follows_the_total(study, ask):
    for month in range(1, 11):
        level, lean = 1000 - 200 * (month > 6) + month % 3, 300 * (month % 2)
        run(study, f"2026-{month:02}", {A: level + lean, B: level - lean + 1}, month * DAY)
    (event,) = ask.get("events/")["results"]
    assert (event["state"], round(event["performance_pct"])) == ("2026-07", -20)
    assert ask.get("gate/", against="previous")["outcome"] == "pass"
    run(study, "2026-11", {A: 1700}, 11 * DAY)
    assert ask.get("gate/", against="previous")["outcome"] == "inconclusive"
    assert "(b) has no result in “2026-11”" in ask.get("summary/")["answer"]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"name": "New", "hosts": ["vm9"]}, 400, "no host called vm9"),
        ({"name": "New", "hosts": []}, 400, "Choose the hosts"),
        ({"name": "New", "hosts": ["vm2", "vm3"]}, 409, "vm2 is in “Rack” already"),
        ({"name": "rack", "hosts": ["vm3", "vm4"]}, 409, "is called rack"),
        ({"name": "VM1", "hosts": ["vm3", "vm4"]}, 409, "is called VM1"),
    ],
)
def test_refusals_name_their_cause(study, ask, body, status, words):
    uneven_cluster(study, prefix="")
    ask.post("totals/", name="Rack", hosts=["vm1", "vm2"])
    assert words in ask.post("totals/", status, **body)["detail"]


def test_guests_of_the_hyper_v_demo_get_no_total(demo):
    data = analysis_of(demo["hyperv-passmark"]).dataset
    assert sum(bool(system.guest) for system in data.systems) > 1
    assert data.totals == {}
