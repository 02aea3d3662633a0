"""Small files that arrive together are written together, and end as each would alone."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.http import Http404
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from benchsite.base.work import doorbell
from results.labels.edits import label_merge, label_rename
from results.labels.labelling import LabelNames
from results.models import Measurement, Run, Study, Upload
from results.reports.ingredients import fingerprint_of
from results.studies.edits import study_create
from results.studies.lifecycle import study_delete
from results.studies.locks import adding, changing
from results.uploads import bursts
from results.uploads.edits import upload_relabel
from results.uploads.worker import claims, pipeline
from tests.intake import FIXTURES, add, queue
from tests.stack.programs import wait_for

FIO = (FIXTURES / "fio" / "randread.json").read_bytes()
SOUND = [
    ("metric,value\nScore,1\n", {"host": "A", "state": "Pre"}),
    ("metric,value,better\nScore,2,higher\n", {"host": "A", "state": "Post"}),
    ("metric,value,better\nScore,3,\nOther,4,lower\n", {"host": "B", "state": "Post"}),
    ("host,guest,state,metric,value\nC,VM,Later,Other,5\n", {}),
    (FIO, {"host": "A", "state": "Pre"}),
    (b"$ fio job.fio\n" + FIO, {"host": "A", "state": "Pre"}),
    ("Dear team, all went well.\n", {"host": "A", "state": "Pre"}),
]
TURNED = ("metric,value,better\nScore,3,lower\n", {"host": "B", "state": "Pre"})
WITHOUT_STATE = ("metric,value\nScore,6\n", {"host": "A"})


def score(value, state="Pre", host="A"):
    return f"host,state,metric,value\n{host},{state},Score,{value}\n"


def together(upload):
    pipeline.process_with_others(upload.pk, gather_seconds=0)


def statuses(study):
    return list(study.uploads.order_by("id").values_list("status", flat=True))


def outcome(study):
    uploads = study.uploads.order_by("id").values_list("status", "error", "notices", "value_count")
    values = Measurement.objects.filter(run__study=study).order_by("run__upload", "id")
    cell = ("metric__key", "metric__better", "value", "run__duplicate_of__upload__filename")
    place = ("run__host__name", "run__guest__name", "run__condition__state__name")
    return (
        list(uploads),
        list(values.values_list(*place, *cell)),
        list(map(str, study.states.all())),
    )


@pytest.mark.parametrize("files", [SOUND, [*SOUND[:3], WITHOUT_STATE, TURNED, *SOUND[3:]]], ids=len)
def test_a_burst_ends_as_its_files_would_one_by_one(study, owner, files):
    other = study_create(actor=owner, name="One by one")
    for where in (study, other):
        queued = [queue(where, text, f"{n}.txt", **given) for n, (text, given) in enumerate(files)]
    together(study.uploads.earliest("id"))
    assert set(statuses(other)) == {"queued"}
    for upload in queued:
        pipeline.process(upload.pk)
    assert outcome(study) == outcome(other)
    assert statuses(study).count("parsed") == 6


def test_a_burst_looks_its_labels_and_metrics_up_once(study):
    add(study, score(1))
    first, *_ = [queue(study, score(value)) for value in range(2, 12)]
    with CaptureQueriesContext(connection) as queries:
        together(first)
    for table in ("results_host", "results_metric"):
        assert sum(f'FROM "{table}"' in query["sql"] for query in queries) == 1
    assert set(statuses(study)) == {"parsed"}


def test_a_name_means_what_it_did_when_each_file_of_a_burst_arrived(study, owner):
    add(study, score(1))
    before = queue(study, score(2))
    label_rename(label=study.hosts.get(), name="Old", actor=owner)
    queue(study, score(3))
    together(before)
    found = Measurement.objects.order_by("value").values_list("run__host__name", flat=True)
    assert list(found) == ["Old", "Old", "A"]


def test_a_file_that_is_relabelled_meanwhile_drops_out_of_its_burst(study, owner, monkeypatch):
    first, second = (queue(study, f"metric,value\nX,{n}\n", host="A", state="Pre") for n in (1, 2))

    def relabel(_):
        upload_relabel(upload=second, actor=owner, labels=LabelNames(host="B", state="Pre"))

    monkeypatch.setattr(claims, "await_turn", relabel)
    together(first)
    assert statuses(study) == ["parsed", "queued"]
    assert Run.objects.get().upload == first


def test_large_files_and_second_tries_are_read_alone(study):
    first, large, retried = (queue(study, score(value)) for value in (1, 2, 3))
    Upload.objects.filter(pk=large.pk).update(size=bursts.SMALL_BYTES + 1)
    Upload.objects.filter(pk=retried.pk).update(attempts=1)
    assert claims.claim_with_others(first.pk, 0) == [first]
    queue(study, score(4))
    assert claims.claim_with_others(large.pk, 0) == [large]
    assert claims.claim_with_others(retried.pk, 0) == [retried]


def test_a_message_for_the_last_of_a_backlog_reads_up_to_it(study, monkeypatch):
    monkeypatch.setattr(bursts, "MOST_TOGETHER", 2)
    uploads = [queue(study, score(value)) for value in range(7)]
    together(uploads[4])
    assert statuses(study) == ["parsed"] * 6 + ["queued"]


@pytest.mark.parametrize(("arrivals", "claimed"), [(0, 1), (3, 4), (99, 11)])
def test_a_worker_waits_while_files_keep_coming_but_not_for_ever(
    study, monkeypatch, arrivals, claimed
):
    first, coming = queue(study, score(0)), list(range(1, arrivals + 1))
    Upload.objects.update(created_at=timezone.now() + timedelta(hours=1))  # Another's clock.
    monkeypatch.setattr(
        claims.time, "sleep", lambda _: coming and queue(study, score(coming.pop()))
    )
    assert len(claims.claim_with_others(first.pk, gather_seconds=0.6)) == claimed


def test_the_messages_that_are_sent_are_enough_for_every_file(
    study, monkeypatch, django_capture_on_commit_callbacks
):
    messages, values = [], itertools.count()
    monkeypatch.setattr(doorbell, "_send", lambda task, pk, queue: messages.append(pk))
    # Files that arrive, messages that then wait, and how many of those a worker gets to.
    for files, waiting, taken in ((1, 1, 1), (25, 1, 1), (28, 4, 1), (2, 3, 3)):
        with django_capture_on_commit_callbacks(execute=True):
            for _ in range(files):
                queue(study, score(next(values)))
        assert len(messages) == waiting
        for _ in range(taken):
            pipeline.process_with_others(messages.pop(0), gather_seconds=0)
    assert statuses(study) == ["parsed"] * 56


@pytest.mark.parametrize(
    "change",
    [
        {"size": bursts.SMALL_BYTES + 1},
        {"attempts": 1},
        {"parsed_at": timezone.now()},
        {"due_at": None},
        {"status": "parsing"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_file_does_not_count_on_the_message_of_one_that_travels_alone(
    study, monkeypatch, django_capture_on_commit_callbacks, change
):
    messages = []
    monkeypatch.setattr(doorbell, "_send", lambda task, pk, queue: messages.append(pk))
    Upload.objects.filter(pk=queue(study, score(1)).pk).update(**change)
    with django_capture_on_commit_callbacks(execute=True):
        second = queue(study, score(2))
    assert messages == [second.pk]


def test_a_faster_worker_does_not_make_a_later_state_the_baseline(study, monkeypatch):
    slow = claims.claim_one(queue(study, score(1, "Build 9")).pk)
    later = queue(study, score(2, "Build 10"))
    monkeypatch.setattr(claims.time, "sleep", lambda seconds: seconds and pipeline._settle(slow))
    together(later)
    assert [state.name for state in study.states.all()] == ["Build 9", "Build 10"]


def test_a_draft_report_is_outdated_by_a_file_that_only_waits(study):
    add(study, score(1))
    before = fingerprint_of(study)
    queue(study, score(2), host="A", state="Pre")
    assert fingerprint_of(study) != before


def test_a_file_for_a_deleted_study_is_refused(study):
    study_delete(study=Study.objects.get(), confirmation=study.name)
    with pytest.raises(Http404):
        queue(study, score(1))


@pytest.mark.postgresql
@pytest.mark.django_db(transaction=True)
class TestBesideAnotherWriter:
    @pytest.fixture
    def elsewhere(self):
        def closing(action, *arguments, **options):
            try:
                return action(*arguments, **options)
            finally:
                connection.close()

        with ThreadPoolExecutor(1) as pool:
            yield lambda *call, **options: pool.submit(closing, *call, **options)

    def test_a_file_is_taken_while_values_are_being_stored(self, study, elsewhere):
        add(study, score(1))
        with adding(study):
            upload = elsewhere(queue, study, score(2), host="A", state="Pre").result(timeout=30)
        assert upload.status == "queued"

    def test_a_file_waits_for_a_merge_of_its_host(self, study, owner, elsewhere):
        add(study, score(1)), add(study, score(2, host="B"))
        with changing(study):
            arriving = elsewhere(queue, study, score(3), host="A", state="Pre")
            wait_for(_someone_waits_for_a_lock, "the upload to wait")
            label_merge(
                label=study.hosts.get(name="A"), into=study.hosts.get(name="B"), actor=owner
            )
        assert study.hosts.filter(pk=arriving.result(timeout=30).host_id).exists()

    def test_a_new_host_is_made_once_when_a_worker_makes_it_too(self, study, elsewhere):
        upload = queue(study, score(1, host="New"))
        with adding(study):
            pipeline.process(upload.pk)
            arriving = elsewhere(queue, study, score(2), host="New")
            wait_for(_someone_waits_for_a_lock, "the upload to wait")
        assert arriving.result(timeout=30).host == study.hosts.get()


def _someone_waits_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()[0]
