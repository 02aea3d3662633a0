import pytest
from django.urls import reverse

from runners.agent.benchmarks import BENCHMARKS
from runners.models import Agent, Job, Plan
from tests.runners.puppets import OFFER

COUNTS = {"repetitions": 2, "warmup_runs": 0, "seconds": 5, "size_mb": 8}


@pytest.fixture
def url(study):
    return lambda name, *ids: reverse(name, args=[study.slug, *ids])


def test_only_the_person_who_made_a_code_sees_it(pages, client_as, editor, url):
    page = pages.post(url("agent-new"), {"host": "HV"}, follow=True)
    assert "--code " in page.text
    assert "--code " not in client_as(editor).get(url("agent", Agent.objects.get().pk)).text


@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_each_benchmarks_form_queues_it_with_the_values_shown(desk, pages, url, benchmark):
    agent, address = desk.enrol().id, f"{url('job-new')}?benchmark={benchmark}"
    server = desk.enrol("Far")
    server.post("poll", offer=OFFER | {"listen": "127.0.0.1:5201"})
    form = pages.get(address).context["form"]
    shown = {field.name: field.value() for field in form if field.value() is not None}
    chosen = {"system": agent, "server": server.id, "state": "Before", "name": "loginvsi"}

    pages.post(address, shown | chosen)

    job = Job.objects.get(parent=None)
    assert (job.benchmark, job.repetitions, job.load.name) == (benchmark, 3, "Idle")


def test_the_iperf3_form_opens_on_two_different_machines(desk, pages, url):
    server, client = desk.enrol(), desk.enrol("Near")
    server.post("poll", offer=OFFER | {"listen": "127.0.0.1:5201"})
    form = pages.get(url("job-new"), {"benchmark": "iperf3"}).context["form"]
    assert form.fields["server"].choices[0][0] == str(server.id)
    assert form["system"].value() == [str(client.id)]


def test_a_preset_fills_the_form(desk, pages, url):
    desk.enrol()
    form = pages.get(url("job-new"), {"preset": "64k-sequential-write"}).context["form"]
    assert [form[name].value() for name in ("block_kb", "write_pct")] == [64, 100]


def test_a_plan_runs_only_disk_tests_once_per_folder_and_only_on_post(desk, pages, url):
    query = COUNTS | {"state": "Before", "systems": desk.enrol().id, "idle": "on"}
    query |= {"tests": ["fio 4k-random-write", "command loginvsi"], "folders": ["default", "ssd"]}

    assert "1 h 1 min" in pages.get(url("plan-new"), query).text
    assert not Plan.objects.exists()
    pages.post(url("plan-new"), query_params=query)

    jobs = [(job.benchmark, str(job.target or "")) for job in Job.objects.all()]
    assert jobs == [("fio", ""), ("fio", "ssd"), ("command", "")]


def test_a_plan_that_cannot_run_comes_back_with_the_reason(desk, pages, url):
    agent = desk.enrol().id
    query = COUNTS | {"state": "Before", "systems": agent, "tests": "probe", "folders": "default"}
    assert "Choose Idle" in pages.get(url("plan-new"), query).text
    assert "nothing to measure" in pages.get(url("plan-new"), query | {"cpu-load": agent}).text


def test_a_tools_words_stay_text_and_a_viewer_gets_no_buttons(desk, client_as, viewer, url):
    puppet, plan = desk.enrol(), desk.plan()["id"]
    job = puppet.take()
    puppet.finish(job, "failed", error="<b>no</b>", log="<b>log</b>")
    client = client_as(viewer)

    for address in (url("jobs"), url("job", job), url("plan", plan)):
        text = client.get(address).text
        assert "&lt;b&gt;no" in text
        assert "/new/" not in text.partition("<main")[2]
        assert "/repeat/" not in text
    for address in (url("job-new"), url("plan-fill", plan), url("job-cancel", job)):
        assert client.post(address).status_code == 403


def test_a_finished_job_shows_its_figures_and_its_cpu_utilization(desk, pages, url):
    puppet, job = desk.enrol(), desk.queue()
    puppet.send(puppet.take(), operations=250, cpu=[[1, 30], [2, 50]])
    puppet.finish(job)
    text = pages.get(url("job", job)).text
    assert "250 ops/s<small>System calls" in text
    assert ">40 %<" in text


def test_jobs_and_plans_can_be_cancelled_and_agents_revoked(desk, pages, url):
    agent, job, plan = desk.enrol().id, desk.queue(), desk.plan()["id"]
    pages.post(url("job-cancel", job))
    pages.post(url("plan-cancel", plan))
    assert set(Job.objects.values_list("error", flat=True)) == {"Cancelled by owner."}
    assert "Start" in pages.get(url("plan-fill", plan)).text
    assert "nothing to add" in pages.get(url("plan-settle", plan)).text
    assert "Let Benchsite run" in pages.post(url("agent-revoke", agent), follow=True).text


def test_the_list_takes_no_more_queries_for_more_jobs(
    desk, pages, url, django_assert_max_num_queries
):
    desk.enrol(), desk.enrol("Other")
    for _ in range(25):
        desk.queue(load="Busy", generators=[{"host": "Other", "benchmark": "cpu-load"}])
    with django_assert_max_num_queries(20):
        assert pages.get(url("jobs")).text.count("made by Other") == 25


@pytest.mark.parametrize(("seconds", "runs"), [("12", 3), ("12.04817", 2)])
def test_a_job_says_which_runs_added_no_repetition(seconds, runs, desk, study, pages, url):
    puppet, job = desk.enrol(), desk.queue(repetitions=3)
    puppet.take()
    for number, value in enumerate((seconds, "15", seconds), 1):
        puppet.send(job, number, content=f"metric,value\nboot,{value}\n".encode())
    puppet.finish(job)

    assert study.runs.filter(duplicate_of=None).count() == runs
    assert ("Run 3 gave the same file" in pages.get(url("job", job)).text) == (runs == 2)


def test_a_second_enrolment_code_leaves_the_first_on_its_page(pages, study):
    paths = [pages.post("/studies/patch/agents/new/", {"host": host}).url for host in "AB"]
    assert ["--code " in pages.get(path).text for path in paths] == [True, True]
