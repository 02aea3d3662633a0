from results.datasets.analyses import analysis_of
from results.labels.labelling import LabelNames
from results.uploads.evidence.facts import facts_set
from tests.clusters import DAY, run, twin_machines

CAVEAT = "The sides are different machines (esx01 against esx02), and the interval cannot see"


def test_twins_are_one_system_until_that_is_undone(study, ask):
    twin_machines(study)
    assert ask.get("summary/")["verdict"] == "unpaired"
    assert "If they are twins, pair them" in ask.answer
    made = ask.post("twins/", name="ESX", hosts=["esx01", "esx02"])
    assert ask.changes() == ask.changes(host="esx02") == {("ESX", None, None): -12.0}
    assert "speed falls 12.0" in ask.answer
    assert CAVEAT in ask.answer
    assert ask.outcome == "regression"
    assert [row["name"] for row in ask.get("hosts/")["results"]] == ["esx01", "esx02"]
    ask.api.delete(f"/api/v1/twins/{made['id']}/")
    assert ask.get("summary/")["verdict"] == "unpaired"


def test_each_side_has_the_facts_of_the_machine_that_ran(study, ask, owner):
    twin_machines(study)
    for host, cpu in (("esx01", "Gold 6130"), ("esx02", "Gold 6230")):
        for state in ("before", "after"):
            labels = LabelNames(host=host, state=state)
            facts_set(study=study, actor=owner, labels=labels, facts={"cpu_model": cpu})
    ask.post("twins/", name="ESX", hosts=["esx01", "esx02"])
    (fact,) = ask.get("comparison/facts/")["results"]
    assert (fact["baseline"], fact["candidate"]) == ("Gold 6130", "Gold 6230")


def test_several_pairs_are_guessed_by_their_names(study):
    run(study, "before", {"old-web": 1000, "a-db": 1001, "both": 1002}, 0, apart=60)
    run(study, "after", {"new-web": 900, "z-db": 901, "both": 902}, DAY, apart=60)
    rows = analysis_of(study).lone_hosts().rows
    assert rows == (("a-db", ("z-db",)), ("old-web", ("new-web",)))


def test_guests_pair_by_name_or_else_by_order(study, ask):
    run(study, "before", {"a/vm": 1000, "c/x1": 1000, "c/x2": 2000}, 0, apart=60)
    run(study, "after", {"b/VM": 900, "d/y2": 1000, "d/y1": 800}, DAY, apart=60)
    ask.post("twins/", name="AB", hosts=["a", "b"])
    ask.post("twins/", name="CD", hosts=["c", "d"])
    assert ask.changes() == {
        ("AB", "vm", None): -10.0,
        ("CD", "x1 & y1", None): -20.0,
        ("CD", "x2 & y2", None): -50.0,
    }


def test_twins_have_totals(study, ask):
    run(study, "before", {"esx01/a": 900, "esx01/b": 100, "far": 1000}, 0)
    run(study, "after", {"esx02/a": 410, "esx02/b": 390, "far": 1001}, DAY)
    ask.post("twins/", name="ESX", hosts=["esx01", "esx02"])
    assert ask.changes()["ESX", None, 2] == -20.0
    assert CAVEAT in ask.answer
    ask.post("totals/", name="All", hosts=["ESX", "far"])
    assert ask.changes() == {("All", None, 3): -10.0}


def test_twins_are_two_free_hosts(study, ask):
    twin_machines(study)
    assert "two or more" in ask.post("twins/", 400, name="E", hosts=["esx01", "ESX01"])["detail"]
    ask.post("twins/", name="esx01", hosts=["esx01", "esx02"])
    assert "already" in ask.post("twins/", 409, name="F", hosts=["esx01", "esx02"])["detail"]
