"""What people decided earlier survives a later edit of something else."""

import pytest

from benchsite.base.errors import Refusal
from results.datasets.analyses import analysis_of
from results.datasets.exclusions import run_exclude
from results.datasets.metrics import metric_update
from results.labels.edits import label_delete, label_merge, label_rename, workload_merge
from results.labels.labelling import LabelNames
from results.models import Measurement, ReportChoices
from results.reports import ingredients
from results.reports.choices import choices_of, chosen, options_of
from results.uploads.correcting.options import vsi_weights_set
from results.uploads.edits import upload_answer, upload_delete, upload_relabel
from results.uploads.files import archives
from results.uploads.worker import claims, pipeline
from tests.folders import fio_log, picture, zipped
from tests.intake import add, queue, work

SCORE = "metric,value,better\nScore,{},higher\n"


def counted_runs(study):
    study.refresh_from_db()
    return len(analysis_of(study).dataset.runs)


def filed(study):
    fields = ("value", "run__host__name", "run__condition__state__name")
    return sorted(Measurement.objects.filter(run__study=study).values_list(*fields))


def merge(rows, name, into, actor):
    label_merge(label=rows.get(name=name), into=rows.get(name=into), actor=actor)


def relabel(upload, actor, **labels):
    upload_relabel(upload=upload, actor=actor, labels=LabelNames(**labels))
    work()
    work()


def test_excluding_the_copy_of_a_run_excludes_the_run(study, owner):
    add(study, fio_log(50), "a.txt", host="A", state="Pre")
    add(study, fio_log(50) + "\n", "b.txt", host="A", state="Pre")
    run_exclude(run=study.runs.get(duplicate_of__isnull=False), actor=owner, reason="Backup ran")
    assert counted_runs(study) == 0


def test_a_later_copy_of_an_excluded_run_stays_out_when_the_first_is_deleted(study, owner):
    first = add(study, fio_log(50), "a.txt", host="A", state="Pre")
    run_exclude(run=study.runs.get(), actor=owner, reason="Backup ran")
    add(study, fio_log(50) + "\n", "b.txt", host="A", state="Pre")
    upload_delete(upload=first, actor=owner)
    assert (counted_runs(study), study.runs.get().exclusion_reason) == (0, "Backup ran")


def test_a_merge_that_makes_two_uploads_one_keeps_the_exclusion(study, owner):
    add(study, SCORE.format(1), host="A", state="Before")
    run_exclude(run=study.runs.get(), actor=owner, reason="Backup ran")
    add(study, SCORE.format(1), host="A", state="Pre")
    merge(study.states, "Before", "Pre", owner)
    assert study.runs.get().exclusion_reason == "Backup ran"


def test_a_merge_that_makes_two_uploads_one_keeps_the_one_that_was_read(study, owner):
    mapping = {"layout": "wide", "columns": [{"role": "value"}, {"role": "ignore"}]}
    table = "Apples,Pears\n7,8\n"
    add(study, table, answers={"mapping": mapping}, host="A", state="Before")
    assert add(study, table, host="A", state="Pre").status == "needs_input"
    merge(study.states, "Before", "Pre", owner)
    assert (study.uploads.count(), filed(study)) == (1, [(7, "A", "Pre")])


def test_the_baseline_stays_the_baseline_under_the_name_that_it_is_merged_into(study, owner):
    for value, state in enumerate(("Pre", "Post", "January"), 1):
        add(study, SCORE.format(value), host="A", state=state)
    merge(study.states, "Pre", "January", owner)
    study.refresh_from_db()
    assert analysis_of(study).dataset.baseline == "January"


def test_a_host_that_files_still_name_for_a_merged_guest_cannot_be_deleted(study, owner):
    add(study, "host,guest,state,metric,value\nA,VM,Pre,Score,9\nB,VM,Post,Score,8\n")
    first, second = study.guests.order_by("id")
    label_merge(label=second, into=first, actor=owner)
    with pytest.raises(Refusal, match="in use"):
        label_delete(label=study.hosts.get(name="B"), actor=owner)


def test_what_reports_leave_out_stays_out_under_a_new_name(study, owner):
    add(study, "host,guest,state,metric,value\nA,,Pre,S,9\nA,,Post,S,8\nB,VM,Trial,S,7\n")
    left_out = {"systems": ["B / VM"], "states": ["Trial"], "sections": []}
    ReportChoices.objects.create(study=study, left_out=left_out)
    label_rename(label=study.hosts.get(name="B"), actor=owner, name="Lab")
    label_rename(label=study.states.get(name="Trial"), actor=owner, name="Beta")
    merge(study.hosts, "Lab", "A", owner)
    shown = chosen(choices_of(study), options_of(study))
    assert (shown["systems"], shown["states"]) == (["A"], ["Post"])


def test_two_edits_of_one_metric_both_hold(study, owner):
    add(study, SCORE.format(1), host="A", state="Pre")
    mine, yours = study.metrics.get(), study.metrics.get()
    metric_update(metric=mine, actor=owner, better="lower")
    metric_update(metric=yours, actor=owner, category="cpu")
    assert study.metrics.values_list("better", "category").get() == ("lower", "cpu")


def test_a_merged_workload_cannot_be_merged_again(study, owner):
    for name in "XYZ":
        add(study, f"workload,metric,value\n{name},Score,1\n", host="A", state="Pre")
    x, y, z = study.workloads.all()
    workload_merge(workload=x, into=y, actor=owner)
    with pytest.raises(Refusal, match="been merged"):
        workload_merge(workload=x, into=z, actor=owner)


def test_a_file_that_is_being_read_as_the_weights_change_is_read_again(study, owner):
    upload = claims.claim_one(queue(study, SCORE.format(1), host="A", state="Pre").pk)
    vsi_weights_set(study=study, actor=owner, weights={"NFO": 0.5})
    pipeline._settle(upload)
    assert (study.uploads.get().status, filed(study)) == ("queued", [])


@pytest.fixture
def archive(study):
    files = {"a.csv": SCORE.format(1), "b.csv": SCORE.format(2), "c.png": picture()}
    archive = add(study, zipped(files), "logs.zip", host="A", state="Pre")
    work()
    return archive


def test_relabelling_an_archive_keeps_a_members_corrected_label(study, owner, archive):
    relabel(study.uploads.get(filename="b.csv"), owner, host="A", state="Post")
    relabel(archive, owner, host="B", state="Pre")
    assert filed(study) == [(1, "B", "Pre"), (2, "B", "Post")]


def test_relabelling_an_archive_does_not_bring_back_a_deleted_member(study, owner, archive):
    upload_delete(upload=study.uploads.get(filename="b.csv"), actor=owner)
    relabel(archive, owner, host="B", state="Pre")
    assert filed(study) == [(1, "B", "Pre")]


def test_relabelling_an_archive_moves_its_screenshots(study, owner, archive):
    relabel(archive, owner, host="A", state="Post")
    assert list(study.attachments.values_list("state__name", flat=True)) == ["Post"]
    assert [state.name for state in study.states.all()] == ["Post"]


def test_clearing_an_archives_label_clears_it_on_the_files_that_got_it_from_there(
    study, owner, archive
):
    relabel(archive, owner, host="A", guest="VM", state="Pre", load="Busy")
    relabel(study.uploads.get(filename="b.csv"), owner, host="A", guest="Web", state="Pre")
    relabel(archive, owner, host="A", state="Pre")
    runs = study.runs.order_by("upload__filename")
    assert list(runs.values_list("guest__name", "condition__load__name")) == [
        (None, "Idle"),
        ("Web", "Idle"),
    ]
    assert study.attachments.get().guest is None


def test_a_label_that_is_cleared_just_before_a_new_pattern_is_cleared(study, owner, archive):
    relabel(archive, owner, host="A", guest="VM", state="Pre")
    upload_relabel(upload=archive, actor=owner, labels=LabelNames(host="A", state="Pre"))
    upload_answer(upload=archive, actor=owner, answers={"pattern": "{host}.csv"})
    work()
    work()
    assert (filed(study), study.guests.count()) == ([(1, "A", "Pre"), (2, "b", "Pre")], 0)


def test_a_file_that_does_not_fit_the_pattern_follows_the_archives_host(study, owner):
    files = {"Pre/a.csv": SCORE.format(1), "b.csv": SCORE.format(2)}
    archive = add(study, zipped(files), "logs.zip", {"pattern": "{state}/*.csv"}, host="A")
    relabel(archive, owner, host="B", state="Post")
    misfit = study.uploads.get(filename="b.csv")
    assert (misfit.host.name, misfit.state, filed(study)) == ("B", None, [(1, "B", "Pre")])


@pytest.fixture
def midway(study, monkeypatch):
    """Three files wait to be unpacked. Call it with what happens once the first is dealt with."""
    files = {f"{name}.csv": SCORE.format(value) for value, name in enumerate("abc", 1)}
    members, unpack = archives.entries, pipeline.unpack

    def interrupt(action):
        def interrupted(*arguments):
            monkeypatch.undo()
            for number, member in enumerate(members(*arguments)):
                if number == 1:
                    action()
                yield member

        def unpack_interrupted(*arguments):
            monkeypatch.setattr(archives, "entries", interrupted)
            return unpack(*arguments)

        monkeypatch.setattr(pipeline, "unpack", unpack_interrupted)
        for _ in range(3):
            work()

    return queue(study, zipped(files), "logs.zip", host="A", state="Pre"), interrupt


@pytest.mark.parametrize("other_worker", [work, lambda: None])
def test_relabelling_an_archive_while_it_is_unpacked_moves_all_its_files(
    study, owner, midway, other_worker
):
    archive, interrupt = midway
    labels = LabelNames(host="B", state="Pre")
    interrupt(lambda: (upload_relabel(upload=archive, actor=owner, labels=labels), other_worker()))
    assert filed(study) == [(value, "B", "Pre") for value in (1, 2, 3)]
    assert [host.name for host in study.hosts.all()] == ["B"]


def test_a_second_relabelling_overtakes_one_that_is_half_done(study, owner, midway):
    archive, interrupt = midway
    work()
    upload_relabel(upload=archive, actor=owner, labels=LabelNames(host="B", state="Pre"))
    interrupt(lambda: relabel(archive, owner, host="C", state="Pre"))
    assert filed(study) == [(value, "C", "Pre") for value in (1, 2, 3)]


def test_a_pattern_that_arrives_while_an_archive_is_unpacked_labels_all_its_files(
    study, owner, midway
):
    archive, interrupt = midway
    interrupt(lambda: upload_answer(upload=archive, actor=owner, answers={"pattern": "{host}.csv"}))
    assert [host.lower() for _, host, _ in filed(study)] == ["a", "b", "c"]


def test_renaming_a_host_while_its_archive_is_unpacked_does_not_split_it(study, owner, midway):
    _, interrupt = midway
    interrupt(lambda: label_rename(label=study.hosts.get(), actor=owner, name="Z"))
    assert filed(study) == [(value, "Z", "Pre") for value in (1, 2, 3)]


def test_deleting_an_archive_while_it_is_unpacked_leaves_nothing(study, owner, midway):
    archive, interrupt = midway
    interrupt(lambda: upload_delete(upload=archive, actor=owner))
    assert (study.uploads.count(), study.hosts.count()) == (0, 0)


def test_a_new_pattern_does_not_bring_back_a_deleted_member(study, owner, archive):
    upload_delete(upload=study.uploads.get(filename="b.csv"), actor=owner)
    upload_answer(upload=archive, actor=owner, answers={"pattern": "{host}.csv"})
    work()
    assert filed(study) == [(1, "A", "Pre")]


def test_an_exclusion_outlasts_a_time_in_which_its_file_waits_for_an_answer(study, owner):
    upload = add(study, SCORE.format(1), host="A", state="Pre")
    run_exclude(run=study.runs.get(), actor=owner, reason="Backup ran")
    relabel(upload, owner, host="A")
    assert (study.uploads.get().status, filed(study)) == ("needs_input", [])
    relabel(upload, owner, host="A", state="Post")
    assert (filed(study), counted_runs(study)) == ([(1, "A", "Post")], 0)


def test_a_report_lists_an_excluded_run_once_however_many_files_hold_it(study, owner):
    add(study, fio_log(50), "a.txt", host="A", state="Pre")
    add(study, fio_log(50) + "\n", "b.txt", host="A", state="Pre")
    run_exclude(run=study.runs.first(), actor=owner, reason="Backup ran")
    assert ingredients.ingredients(study)[1].excluded_runs == (
        ("a.txt: A, Pre, Idle", "Backup ran"),
    )
