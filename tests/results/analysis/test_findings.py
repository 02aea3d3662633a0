from dataclasses import replace

import pytest

from results.analysis.study import Analysis
from tests.results.analysis.building import SCORE, Study, metric, simulated, system, workload

FOUR = {"a": 416, "b": 55, "c": 6, "d": 53}


def codes(study):
    return [finding.code for finding in study.analysis().findings()]


def only(study, code):
    (finding,) = study.analysis().findings()
    assert finding.code == code
    assert finding.remedy
    return finding


def several(study, state, values, resolution=1, **labels):
    for key, value in values.items():
        study.add(state, value, metric(key), resolution=resolution, **labels)
    return study


def copied():
    return several(several(Study(), "Pre", FOUR), "Post", FOUR)


@pytest.mark.parametrize("runs", [1, 2, 3, 5, 10])
@pytest.mark.parametrize("noise", [0.005, 0.02])
def test_clean_data_gives_no_finding(runs, noise):
    assert Analysis(simulated(runs, systems=20, runs=runs, noise=noise)).findings() == ()


def test_a_group_repeated_under_another_condition_looks_copied():
    finding = only(copied(), "identical_results")
    assert (finding.host, finding.guest, finding.run_ids) == ("A", None, (1, 2))
    assert "4 Bench CPU values are the same in “Pre” and “Post”" in finding.message


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"a": 416, "b": 55}, {"a": 416, "b": 55}),
        ({"a": 4, "b": 5, "c": 6}, {"a": 4, "b": 5, "c": 6}),
        ({"a": 0, "b": 0, "c": 416}, {"a": 0, "b": 0, "c": 416}),
        (FOUR, FOUR | {"a": 410}),
    ],
)
def test_repeats_that_chance_explains_do_not(before, after):
    assert codes(several(several(Study(), "Pre", before), "Post", after)) == []


def test_three_precise_values_copied_among_others_are_found():
    before = {"a": 7404.2, "b": 8226.9, "c": 1905.1, "d": 283.5, "e": 492.7}
    study = several(Study(), "Pre", before, 0.1)
    several(study, "Post", before | {"d": 280.1, "e": 490.2}, 0.1)
    assert "3 Bench CPU values" in only(study, "identical_results").message


def test_one_copied_run_among_several_is_found():
    study = Study()
    for key, level in {"a": 1000, "b": 2000, "c": 3000}.items():
        study.pair([level + 1.5, level + 2.5], [level + 3.5, level + 1.5], metric(key))
    assert only(study, "identical_results").run_ids == (1, 4)


def test_the_same_file_under_two_labels_is_found_for_each_system():
    study = Study().add("Pre", 5, file="x.log").add("Pre", 5, file="x.log", on="B")
    findings = study.analysis().findings()
    assert [(each.code, each.host) for each in findings] == [("identical_results", h) for h in "AB"]
    assert "“x.log” is uploaded 2 times" in findings[0].message


def test_a_key_survives_unrelated_data_but_not_another_copy():
    key = only(copied(), "identical_results").key
    grown = Study().pair(7, 3, metric(tool="other"), on="Z", load="Busy", target="SSD")
    several(several(grown, "Pre", FOUR), "Post", FOUR)
    assert only(grown, "identical_results").key == key
    several(several(grown, "Pre", FOUR, load="Busy"), "Post", FOUR, load="Busy")
    assert only(grown, "identical_results").key != key


def test_a_finding_is_shown_only_beside_the_rows_that_it_concerns():
    analysis = copied().pair(9, 3, metric("disk", category="storage")).pair(9, 3, on="B").analysis()
    marked = {row.metric.key for row in analysis.comparison().rows if analysis.findings_for(row)}
    assert marked == set(FOUR)


@pytest.mark.parametrize(
    ("afters", "odd"),
    [
        ([80, 90, 120], "2"),
        ([120, 110, 70], "2"),
        ([80, 120], None),
        ([80, 90, 104], None),
        ([80, 90, 120, 130], None),
        ([100, 100, 70], None),
    ],
)
def test_a_system_against_most_of_its_peers_is_found(afters, odd):
    study = Study()
    for name, after in enumerate(afters):
        study.pair(100, after, on=str(name))
    found = [(each.code, each.host) for each in study.analysis().findings()]
    assert found == [("against_trend", odd)] * bool(odd)


@pytest.mark.parametrize(
    ("other", "labels", "expected"),
    [
        (127, {}, ["tools_disagree"]),
        (93, {}, []),
        (127, {"target": "RAM"}, []),
        (127, {"work": workload("64k")}, []),
    ],
)
def test_tools_disagree_only_about_the_same_target_and_workload(other, labels, expected):
    same = {"target": "SSD", "work": workload()}
    study = Study().pair(100, 98, **same).pair(100, other, metric(tool="second"), **same | labels)
    assert codes(study) == expected


def test_tools_whose_intervals_overlap_do_not_disagree():
    study = Study(threshold=5).pair([100, 108], [100, 108], target="SSD")
    assert codes(study.pair([100, 108], [120, 130], metric(tool="second"), target="SSD")) == []


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ({"generation": "9"}, {"generation": "10+"}, "Bench 9 against 10+"),
        (
            {"work": workload("QD 1", queue_depth=1)},
            {"work": workload("QD 8", queue_depth=8)},
            "“QD 1” against “QD 8” (queue depth)",
        ),
        ({}, {"target": "SSD"}, "targets differ: none against “SSD”"),
        ({}, {"what": replace(SCORE, unit="index")}, "Score in points against index"),
        ({"facts": {"cores": "4"}}, {"facts": {"cores": "8"}}, "cores “4” against “8”"),
        ({"facts": {"path": "D:"}}, {"facts": {"path": "E:"}}, "path “D:” against “E:”"),
    ],
)
def test_sides_that_are_not_alike_are_explained_once(before, after, words):
    study = Study().add("Pre", 100, **before).add("Post", 90, **after)
    finding = only(study, "not_comparable")
    assert words in finding.message
    assert finding.run_ids == (1, 2)


def test_typed_hardware_counts_and_small_memory_differences_do_not():
    study = Study().pair(100, 90).facts("A", "Pre", memory="16,384 MB")
    assert codes(study.facts("A", "Post", memory="16380 MB")) == []
    assert codes(study.facts("A", "Post", memory="32768 MB")) == ["not_comparable"]


def test_a_fault_of_many_systems_is_one_finding():
    study = Study()
    for name in range(10):
        study.add("Pre", 9, on=str(name), generation="9").add(
            "Post", 9, on=str(name), generation="X"
        )
    finding = only(study, "not_comparable")
    assert (finding.system, len(finding.run_ids)) == (None, 20)


@pytest.mark.parametrize(
    ("after", "found"),
    [
        ({"meltdown": "vulnerable"}, True),
        ({"meltdown": "vulnerable", "mds": "not_affected"}, True),
        ({"meltdown": "vulnerable", "mds": "mitigated"}, False),
        ({"meltdown": "mitigated"}, False),
        ({"meltdown": "unknown"}, False),
    ],
)
def test_mitigations_that_did_not_change_are_found(after, found):
    study = Study().pair(9, 8).facts("A", "Pre", meltdown="vulnerable").facts("A", "Post", **after)
    assert codes(study) == ["mitigation_unchanged"] * found


def test_an_unprotected_guest_on_a_protected_host_is_found():
    study = (
        Study().pair(9, 8, on="A/vm").facts("A", "Post", spectre_v2="mitigated", ssb="mitigated")
    )
    assert codes(study.facts("A/vm", "Post", ssb="vulnerable")) == []
    finding = only(study.facts("A/vm", "Post", spectre_v2="vulnerable"), "mitigation_unchanged")
    assert (finding.guest, finding.run_ids) == ("vm", (2,))


@pytest.mark.parametrize("after", [[90, 91, 45], [90, 91, 0], [90, 91, 150, 89, 90.5]])
def test_an_outlier_names_its_run(after):
    assert only(Study().pair([100, 101, 99], after), "outlier_run").run_ids == (6,)


def test_one_disturbed_run_in_a_fleet_is_one_finding():
    dataset = simulated(1, systems=10)
    dataset.values.value[dataset.values.run == 17] *= 0.7
    (finding,) = Analysis(dataset).findings()
    assert (finding.code, finding.run_ids, finding.host) == ("outlier_run", (17,), "host-1")


def test_widely_scattered_runs_are_noisy():
    finding = only(Study().pair([100, 120, 80], [100, 101, 99]), "noisy")
    assert "±20.0 %" in finding.message


def test_a_verdict_lost_to_rounding_is_coarse():
    assert "from 6 to 5" in only(Study().pair(6, 5, resolution=1), "coarse_values").message


def test_missing_and_failed_results_are_one_finding_per_state():
    study = Study().pair(9, 8).add("Pre", 1, on="B").pair(1, "failed", metric("other"))
    message = only(study, "missing_cells").message
    assert message == "“Post” lacks 2 results on A and B: Score and Other. 1 test failed."


@pytest.mark.parametrize(
    "study",
    [
        Study(),
        Study().add("Pre", 1),
        Study().pair(9, 8).pair("not tested", "not tested", load="Busy"),
        Study().pair(9, 8).add("Post", 1, metric("p99", role="detail")),
    ],
)
def test_nothing_is_missing_from_what_was_never_meant_to_pair(study):
    assert codes(study) == []


def test_other_wording_of_a_mitigation_is_a_change_but_other_punctuation_is_not():
    def analysis(words):
        study = Study().pair(100, 90)
        for state, text in (("Pre", "Mitigation: PTE Inversion; VMX: vulnerable"), ("Post", words)):
            study.facts("A", state, l1tf="mitigated")
            study.system_facts[system("A"), state]["mitigation_wording.l1tf"] = text
        return study.analysis()

    changed = analysis("Mitigation: PTE Inversion; VMX: cache flushes")
    assert [each.name for each in changed.fact_differences()] == ["mitigation_wording.l1tf"]
    assert not changed.findings()
    same = analysis("Mitigation; PTE Inversion; VMX vulnerable")
    assert not same.fact_differences()
    assert [each.code for each in same.findings()] == ["mitigation_unchanged"]


@pytest.mark.parametrize("fact", ["test_version", "fio_profile"])
def test_versions_of_a_test_are_compared_with_a_warning(fact):
    study = Study().add("Pre", 100, facts={fact: "8"}).add("Post", 120, facts={fact: "9"})
    (finding,) = study.analysis().findings()
    assert (finding.severity, study.analysis().comparison().pairs) == ("warning", 1)
    assert "“8” against “9”" in finding.message


def test_a_part_of_a_study_retells_each_finding_by_its_own_cause():
    def analysis_of(hosts):
        study = Study()
        for host in hosts:
            study.add("Pre", 100, on=host, generation="1", facts={"test_version": "8"})
            study.add("Mid", 101, on=host, generation="2")
            study.add("Post", 102, on=host, generation="1", facts={"test_version": "9"})
        return study.analysis()

    part = analysis_of("A")
    assert len(part.findings()) == 2
    retold = analysis_of("ABCD").findings_within(part)
    assert [each.message for each in retold] == [each.message for each in part.findings()]
