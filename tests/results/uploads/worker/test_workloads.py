"""Which runs share a workload in a study, also beside those that an earlier reader stored."""

import json
from dataclasses import replace

import pytest

from results.datasets.analyses import analysis_of
from results.labels.edits import workload_merge
from results.models import Measurement, Series, Upload
from results.parsers.parameters import words
from results.uploads.correcting.rereading import uploads_reread
from results.uploads.worker.outdated import outdated
from results.uploads.worker.workloads import workload_id
from tests.fio import needs_fio, run_fio
from tests.folders import zipped
from tests.intake import add, work
from tests.parsing import fixture_text

ZIPF = {"random_distribution": "zipf:1.1"}


def report(iops, **options):
    document = json.loads(fixture_text("fio/randread.json"))
    document["time"] = f"Mon Jan  5 12:{iops // 60 % 60:02}:{iops % 60:02} 2026"
    document["jobs"][0]["read"]["iops"] = iops
    document["jobs"][0]["job options"].update(options)
    return json.dumps(document)


def send(study, state, iops, **options):
    upload = add(study, report(iops, **options), f"{iops}.json", host="db", state=state)
    work()
    return upload


def as_the_earlier_reader_left_it(study):
    """It knew of no option but the pacing."""
    Upload.objects.update(parser_version=0)
    for row in list(study.workloads.all()):
        pacing = {name: row.parameters[name] for name in words(row.parameters).keys() - ZIPF.keys()}
        earlier = replace(row.as_parsed(), parameters=pacing, options_of="", distinction="")
        Upload.objects.update(parser_version=99)
        Measurement.objects.filter(workload=row).update(workload=workload_id(study, earlier))
        row.delete()
    Upload.objects.update(parser_version=0)


def pooled(study):
    """The IOPS of each workload's runs."""
    values = Measurement.objects.filter(metric__key="read_iops").order_by("value")
    found = {}
    for workload, value in values.values_list("workload", "value"):
        found.setdefault(workload, []).append(round(value))
    return list(found.values())


def rows_of(study, key="read_iops"):
    study.refresh_from_db()
    return [row for row in analysis_of(study).comparison().rows if row.metric.key == key]


def test_workloads_that_would_read_alike_show_what_differs(study):
    send(study, "Pre", 100, size="1g")
    assert "size" not in study.workloads.get().label
    send(study, "Pre", 200, size="9g")
    assert [row.label.rpartition(" ")[2] for row in study.workloads.all()] == [
        "(size=1G)",
        "(size=9G)",
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([{}, {}], {}, [[100, 101, 500]]),
        ([{}, {}], ZIPF, [[100, 101], [500]]),
        ([ZIPF, ZIPF], {}, [[100, 101], [500]]),
        ([ZIPF, ZIPF], ZIPF, [[100, 101, 500]]),
        ([{}, {"size": "9g"}], {"size": "9g"}, [[100], [101, 500]]),
        ([{}, {"rate_iops": "900"}], {"rate_iops": "900"}, [[100], [101, 500]]),
    ],
)
def test_a_new_run_joins_just_the_old_runs_that_had_its_options(study, old, new, expected):
    for iops, options in enumerate(old, 100):
        send(study, "Pre", iops, **options)
    as_the_earlier_reader_left_it(study)
    send(study, "Pre", 500, **new)
    assert pooled(study) == expected


def test_old_files_that_fit_are_not_read_again_and_keep_their_workloads_id(study):
    send(study, "Pre", 100)
    as_the_earlier_reader_left_it(study)
    row = study.workloads.get()
    send(study, "Post", 80)
    assert (study.workloads.get().pk, outdated(study).count()) == (row.pk, 1)


@pytest.mark.parametrize("read_again", [False, True])
def test_a_merge_outlasts_the_new_reader(study, owner, read_again):
    send(study, "Pre", 100, iodepth="8")
    send(study, "Pre", 200, rate_iops="900")
    as_the_earlier_reader_left_it(study)
    first, second = study.workloads.all()
    workload_merge(workload=first, into=second, actor=owner)
    if read_again:
        uploads_reread(study=study, actor=owner, uploads=outdated(study))
        work()
    send(study, "Pre", 300, iodepth="8", **ZIPF)
    send(study, "Pre", 400, iodepth="8")
    send(study, "Pre", 500, rate_iops="900")
    assert pooled(study) == [[100, 200, 400, 500], [300]]


def test_an_old_run_whose_file_is_gone_is_not_taken_for_another_test(study):
    upload = send(study, "Pre", 100)
    as_the_earlier_reader_left_it(study)
    upload.file.storage.delete(upload.file.name)
    send(study, "Post", 80)
    (row,) = rows_of(study)
    assert row.change_pct == pytest.approx(-20)


def test_the_api_offers_to_compare_unlike_sides_anyway(study, api):
    send(study, "Pre", 100)
    send(study, "Post", 80, ioengine="io_uring")
    route = f"/api/v1/studies/{study.slug}/"
    summary = api.get(f"{route}summary/").json()
    assert "ioengine (libaio against io_uring)" in summary["answer"]
    assert api.patch(route, summary["compare_anyway"], format="json").status_code == 200
    summary = api.get(f"{route}summary/").json()
    assert (summary["results"][0]["verdict"], summary["compare_anyway"]) == ("worse", None)


def test_the_overview_offers_it_and_takes_it_back(study, pages, viewer, client_as):
    send(study, "Pre", 100)
    send(study, "Post", 80, **ZIPF)
    overview, form = f"/studies/{study.slug}/", f"/studies/{study.slug}/settings/metrics/"
    assert 'name="setting" value="random_distribution"' in pages.get(overview).text
    assert (
        "<button" not in client_as(viewer).get(overview).text.partition("run them alike")[2][:600]
    )
    for _ in range(2):
        pages.post(form, {"across": "add", "setting": "random_distribution"})
    assert [row.verdict for row in rows_of(study)] == ["worse"]
    assert study.compare_across == ["random_distribution"]
    assert "Keep them apart again" in pages.get(overview).text
    pages.post(form, {"across": "clear"})
    assert [row.verdict for row in rows_of(study)] == ["unpaired"] * 2


def log(level):
    return "".join(f"{second}000, {level + second % 2}, 0, 0, 0\n" for second in range(1, 7))


def test_logs_of_different_jobs_are_compared_job_by_job(study):
    levels = {"before": {"nfs": 700, "local": 31_000}, "after": {"nfs": 490, "local": 21_700}}
    files = {
        f"{state}/h1/{job}_iops.log": log(level)
        for state, jobs in levels.items()
        for job, level in jobs.items()
    }
    add(study, zipped(files), "logs.zip", {"pattern": "{state}/{host}/*"})
    work()
    changes = {row.workload.label: round(row.change_pct) for row in rows_of(study)}
    assert changes == {"log, nfs": -30, "log, local": -30}


def test_logs_that_were_stored_without_a_workload_meet_new_ones(study):
    add(study, log(700), "a_iops.1.log", host="h", state="Pre")
    for model in (Measurement, Series):
        model.objects.update(workload=None)
    study.workloads.all().delete()
    Upload.objects.update(parser_version=1)
    add(study, log(350), "a_iops.1.log", host="h", state="Post")
    work()
    assert [round(row.change_pct) for row in rows_of(study)] == [-50]


@needs_fio
@pytest.mark.parametrize("logging", ["--log_avg_msec=0", "--log_avg_msec=500"])
def test_the_logs_of_a_runs_workers_agree_with_its_report(study, tmp_path, logging):
    jobs = "--size=4m --rw=randread --time_based --runtime=3 --group_reporting"
    logs = f"--write_iops_log=x --write_bw_log=x --write_lat_log=x {logging}"
    workers = "--name=a --rate_iops=300 --name=b --rate_iops=400 --name=c --rate_iops=500"
    own = json.loads(run_fio(tmp_path, f"{jobs} {logs} {workers}"))["jobs"][0]["read"]
    for kind in ("iops", "bw", "lat"):
        for path in tmp_path.glob(f"x_{kind}.*.log"):
            add(study, path.read_bytes(), path.name, host="h", state="Pre")
    expected = {"read_iops": own["iops"], "read_bandwidth": own["bw_bytes"]}
    if logging.endswith("=0"):  # A window's mean latency does not say of how many I/Os it is.
        expected["read_latency_mean"] = own["lat_ns"]["mean"] / 1e9
    found = {key: rows_of(study, key)[0].baseline for key in expected}
    assert {key: side.value for key, side in found.items()} == pytest.approx(expected, rel=0.02)
    assert {side.n for side in found.values()} == {1}


@needs_fio
def test_a_report_says_that_the_logs_beside_it_hold_maxima(study, tmp_path):
    job = "--name=a --size=4m --time_based --runtime=1 --write_lat_log=x --log_avg_msec=200"
    for state, window in (("Pre", 0), ("Post", 1)):
        output = run_fio(tmp_path, f"{job} --log_max_value={window}")
        add(study, output, "a.json", host="h", state=state)
        add(study, (tmp_path / "x_lat.1.log").read_bytes(), "x_lat.1.log", host="h", state=state)
    rows = [row for row in rows_of(study, "read_latency_mean") if row.workload.name == "log"]
    assert {(row.workload.label, row.verdict) for row in rows} == {
        ("log, x", "unpaired"),
        ("log, x, maximum of each window", "unpaired"),
    }


@pytest.mark.parametrize("seconds", [12, 120])
@pytest.mark.parametrize("as_archive", [False, True])
def test_workers_whose_logs_are_the_same_all_count(study, seconds, as_archive):
    """As those of a job with a rate limit can be."""
    rows = "".join(f"{1000 * (n + 1)}, {1234 + n % 7}, 0, 0\n" for n in range(seconds))
    files = {f"db_iops.{worker}.log": rows for worker in (1, 2, 3)}
    if as_archive:
        add(study, zipped(files), "logs.zip", host="h", state="Pre")
    else:
        for name, text in files.items():
            add(study, text, name, host="h", state="Pre")
    work()
    add(study, rows, "again/db_iops.2.log", host="h", state="Pre")
    add(study, rows + f"{seconds + 1}000, 1237, 0, 0\n", "db_iops.3.log", host="h", state="Pre")
    work()
    (row,) = rows_of(study)
    assert (row.baseline.value, row.baseline.n) == (pytest.approx(3 * 1237, rel=0.01), 1)
