"""A study with a row of every kind, made the way that people make them."""

import io
import zipfile

from django.core.files.base import ContentFile
from PIL import Image

from results.analysis.timelines.windows import Stretch
from results.comparisons.findings import finding_dismiss
from results.datasets import exclusions
from results.datasets.analyses import analysis_of
from results.datasets.metrics import metric_update
from results.labels.attributes import attributes_set
from results.labels.dates import state_describe
from results.labels.edits import label_merge, label_rename, workload_merge
from results.labels.labelling import LabelNames
from results.models import Series, Standing, Subscription
from results.reports import publishing
from results.reports.choices import report_choose, report_logo_set
from results.reports.share_links import link_create
from results.studies import budgets, invitations
from results.studies.edits import baseline_choose, study_update
from results.studies.notes import note_create
from results.timelines.windows import window_create
from results.uploads.correcting.mappings import upload_map
from results.uploads.evidence.attachments import attachment_create
from results.uploads.evidence.facts import facts_set
from runners.agents.enrolment import agent_enrol, agent_invite
from runners.jobs.orders import Task
from runners.models import JobResult
from tests.intake import FIXTURES, add, work

AGENT_TOKEN = "a" * 64
TABLE = """host,guest,state,target,workload,metric,value,unit,better,category
Alpha,,Old,Disk,small,Writes,200.0,IOPS,higher,storage
Alpha,,Old,Disk,small,Writes,999.0,IOPS,higher,storage
Alpha,,New,Drive,tiny,Writes,150.0,IOPS,higher,storage
Alpha,Web,Old,,,Logon,8.00,s,,
Alpha,Web,New,,,Logon,10.00,s,,
Alpha,Web,Old,,,Boot,31.5,s,lower,experience
Alpha,Web,New,,,Boot,failed,s,lower,experience
"""
COUNTERS = """"(PDH-CSV 4.0) (UTC)(0)","\\\\A\\Processor(_Total)\\% Processor Time"
"03/01/2024 10:00:00.000","10.5"
"03/01/2024 10:00:10.000","20.5"
"03/01/2024 10:00:20.000","59"
"""


def picture():
    file = io.BytesIO()
    Image.new("RGB", (8, 8), "navy").save(file, "PNG")
    return file.getvalue()


def furnish(study, actor):
    """Writes on Älpha go from 200 to 150, and Logon on its guest from 8 s to 10 s."""
    _measure(study)
    _map(study, actor)
    _edit(study, actor)
    _judge(study, actor)
    report_choose(study=study, actor=actor, recommendation="Patch in May.")
    report_logo_set(study=study, actor=actor, file=io.BytesIO(picture()))
    link_create(report=publishing.report_publish(study=study, actor=actor), actor=actor)
    note_create(study=study, actor=actor, text="Ticket 4711\nSecond line")
    invitations.invitation_create(study=study, actor=actor, role="viewer", days=1)
    _enrol(study, actor)
    Standing.objects.create(study=study)
    Subscription.objects.create(study=study, channels=["ops"], site="http://testserver")
    study.messages.create(channel="ops", kind="info", title="Patch: a test", body="It works.")
    study.refresh_from_db()
    return study


def _measure(study):
    add(study, TABLE, "résultats 1.csv")
    add(study, COUNTERS, "counters.csv", host="Alpha", state="Old")
    add(study, b"\x00\x01 not a log", "../../broken.bin", host="Alpha", state="Old")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.write(FIXTURES / "fio" / "randread.txt", "fio.txt")
    add(study, packed.getvalue(), "logs.zip", host="Beta", state="Old")
    work()


def _map(study, actor):
    upload = add(study, "Host,Seconds\nBeta,4.5\n", "times.csv", host="Beta", state="Old")
    columns = [{"role": "ignore"}, {"role": "value"}]
    upload_map(
        upload=upload, actor=actor, mapping={"layout": "wide", "columns": columns}, save_as="Times"
    )
    work()


def _edit(study, actor):
    attributes_set(study=study, actor=actor, values={("Alpha", ""): {"Model": "R650"}})
    state_describe(state=study.states.get(name="New"), actor=actor, note="KB5034129")
    label_rename(label=study.hosts.get(name="Alpha"), actor=actor, name="Älpha")
    drive, disk = (study.targets.get(name=name) for name in ("Drive", "Disk"))
    label_merge(label=drive, into=disk, actor=actor)
    tiny, small = (study.workloads.get(name=name) for name in ("tiny", "small"))
    workload_merge(workload=tiny, into=small, actor=actor)
    metric_update(metric=study.metrics.get(key="logon"), actor=actor, better="lower")
    exclusions.run_exclude(
        run=study.runs.get(measurement_set__value=999), actor=actor, reason="Backup"
    )
    baseline_choose(study=study, actor=actor, state=study.states.get(name="Old"))
    study_update(study=study, actor=actor, threshold_pct=5, tags=["firmware"])
    source = Series.objects.filter(run__study=study).first().metric
    window_create(source=source, actor=actor, stretch=Stretch(0, 15))


def _judge(study, actor):
    place = LabelNames(host="Älpha", guest="Web", state="New")
    for state in ("Old", "New"):
        facts = {"mitigation.meltdown": "mitigated"}
        labels = LabelNames(host="Älpha", guest="Web", state=state)
        facts_set(study=study, actor=actor, labels=labels, facts=facts)
    shot = ContentFile(picture())
    attachment_create(study=study, actor=actor, content=shot, filename="shot.png", labels=place)
    study.acknowledgements.create(
        state="New",
        categories=["storage"],
        worse=True,
        sizes=[["storage", "Idle", "score", -0.06, 0.01]],
        reason="Ticket 12",
    )
    study.combinations.create(kind="total", name="Rack", hosts=["Node 1", "Node 2"], by_order=True)
    study.combinations.create(kind="twins", name="Spare", hosts=["Node 1", "Node 3"])
    budgets.budget_set(study=study, actor=actor, limit_pct=7.5, category="storage")
    budgets.budget_set(study=study, actor=actor, metric="score", at_least=1, at_most=1e9)
    study.refresh_from_db()
    finding = next(each for each in analysis_of(study).findings() if each.system)
    finding_dismiss(study=study, actor=actor, key=finding.key, reason="Known")


def _enrol(study, actor):
    _, code = agent_invite(study=study, actor=actor, host="Älpha", guest=None)
    agent = agent_enrol(code=code, token=AGENT_TOKEN)
    state, load = study.states.get(name="New"), study.loads.first()
    schedule = study.schedules.create(cron="0 2 * * SAT", time_zone="UTC", created_by=actor)
    plan = study.plans.create(state=state, schedule=schedule)
    settings = Task.checked(agent, "fio", {"preset": "4k-random-read"}).settings
    job = study.jobs.create(
        plan=plan, agent=agent, state=state, load=load, benchmark="fio", settings=settings
    )
    JobResult.objects.create(job=job, number=1, upload=study.uploads.get(filename="fio.txt"))
