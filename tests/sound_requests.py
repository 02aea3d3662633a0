"""A request that succeeds on a furnished study, for each operation where chance finds none."""

import json

from django.utils import timezone

from benchsite.accounts.models import User
from results.datasets.analyses import analysis_of
from results.labels.edits import label_create
from results.labels.labelling import LABEL_MODELS, LabelNames
from results.models import Guest
from results.studies import invitations
from results.studies.edits import study_update
from results.transfer.exporting import export
from results.uploads.evidence.facts import facts_set
from runners.agents.enrolment import agent_invite
from tests.furnished import picture
from tests.intake import FIXTURES, add

_FIO = {"benchmark": "fio", "settings": {"preset": "4k-random-read"}}
_PLAN = {"systems": [{"host": "Älpha"}], "state": "New", "benchmarks": [_FIO]}
_MAPPING = {"layout": "wide", "columns": [{"role": "ignore"}, {"role": "value"}]}
_PROGRESS = {"phase": "Run 1", "progress": 0.5, "log": "…", "runs_ended": 0}
_STUDY = "studies/{slug}/"
_BODIES = {
    "POST account/tokens/": {"name": "CI", "days": 3},
    "POST people/invitations/": {"label": "Kim", "days": 2},
    "PATCH people/{id}/": {"administrator": True},
    "PATCH attachments/{id}/": {"caption": "After the reboot"},
    "PATCH members/{id}/": {"role": "editor"},
    "PATCH metrics/{id}/": {"label": "Time"},
    "PATCH notes/{id}/": {"text": "Ticket 4712"},
    "PATCH runs/{id}/": {"excluded": True, "exclusion_reason": "Backup"},
    "PATCH uploads/{id}/": {"state": "New"},
    "PUT uploads/{id}/mapping/": {"mapping": _MAPPING, "save_as": "Times"},
    "POST plans/{id}/repeat/": {"state": "Newer"},
    "PUT plans/{id}/schedule/": {"cron": "0 3 * * *", "time_zone": "Europe/Berlin"},
    "POST plans/{id}/settle/": {"dry_run": True},
    "POST reports/{id}/links/": {"label": "Board", "days": 2},
    "POST studies/": {"name": "Firmware", "tags": ["bios"], "threshold_pct": 2},
    f"PATCH {_STUDY}": {"description": "May"},
    f"POST {_STUDY}agents/": {"host": "Beta"},
    f"POST {_STUDY}attachments/": {"file": picture(), "caption": "Task Manager", "host": "Beta"},
    f"POST {_STUDY}attributes/": {"host": "Beta", "attributes": {"site": "Oslo"}},
    f"POST {_STUDY}inventory/": {"file": b"host,site\nBeta,Oslo\n"},
    f"POST {_STUDY}budgets/": {"category": "cpu", "limit_pct": 4},
    f"PUT {_STUDY}capacity/assumptions/": {"users": 500, "cost_per_host": 9000},
    f"POST {_STUDY}copy/": {"name": "Next patch"},
    f"PUT {_STUDY}findings/{{key}}/dismissal/": {"reason": "Known"},
    f"POST {_STUDY}invitations/": {"role": "viewer"},
    f"POST {_STUDY}jobs/": {"host": "Älpha", "state": "New", **_FIO},
    f"POST {_STUDY}members/": {"username": "outsider", "role": "viewer"},
    f"POST {_STUDY}notes/": {"text": "Patched at noon"},
    f"PUT {_STUDY}notifications/": {"channels": ["OPS"]},
    f"POST {_STUDY}plans/": _PLAN,
    f"PUT {_STUDY}reading/": {"vsi_weights": {"NFO": 0.5}},
    f"PATCH {_STUDY}report-choices/": {"title": "The May patch"},
    f"PUT {_STUDY}report-logo/": {"logo": picture()},
    f"POST {_STUDY}system-facts/": {"host": "Beta", "state": "Old", "facts": {"bios": "1.2"}},
    f"POST {_STUDY}totals/": {"name": "Both", "hosts": ["Älpha", "Beta"]},
    f"POST {_STUDY}twins/": {"name": "Alike", "hosts": ["Älpha", "Beta"]},
    "PATCH totals/{id}/": {"by_order": False},
    "PATCH twins/{id}/": {"name": "Spares"},
    f"POST {_STUDY}uploads/": {"file": b"metric,value\nScore,1\n", "host": "Beta", "state": "New"},
    f"POST {_STUDY}uploads/reread/": {"outdated": True},
    f"POST {_STUDY}windows/": {"series": "cpu_utilization", "end_seconds": 12},
}


def sound_request(operation, study, owner):
    """Adds what the operation needs. Returns any of `body`, `query` and `path`."""
    key = f"{operation.method.upper()} {operation.path.removeprefix('/api/v1/')}"
    if key in _BODIES:
        return {"body": _BODIES[key]}
    for kind in LABEL_MODELS:
        if request := _about_a_label(key, kind, study):
            return request
    return _PREPARED[key](study, owner) if key in _PREPARED else {}


def _about_a_label(key, kind, study):
    model, host = LABEL_MODELS[kind], study.hosts.first()

    def spare():
        on = host if model is Guest else None
        return label_create(study=study, model=model, name="Spare", host=on).pk

    if key == f"POST {_STUDY}{kind}s/":
        return {"body": {"name": "Another"} | ({"host": host.pk} if model is Guest else {})}
    if key == f"PATCH {kind}s/{{id}}/":
        return {"body": {"name": "Renamed", "index": 0}}
    if key == f"DELETE {kind}s/{{id}}/":
        return {"path": {"id": spare()}}
    if key == f"POST {kind}s/{{id}}/merge/":
        return {"path": {"id": model.objects.earliest("pk").pk}, "body": {"into": spare()}}
    return None


def _password(study, owner):
    owner.set_password("the old one")
    owner.save()
    return {"body": {"old_password": "the old one", "new_password": "a much newer one"}}


def _enrolment(study, owner):
    code = agent_invite(study=study, actor=owner, host="Beta", guest=None)[1]
    return {"body": {"code": code, "token": "b" * 64}}


def _invitation(study, owner):
    study.memberships.filter(user=owner).update(user=User.objects.get(username="outsider"))
    path = invitations.invitation_create(study=study, actor=owner, role="editor", days=1)[1]
    return {"body": {"code": path.split("/")[2]}}


def _portal_invitation(study, owner):
    return {"path": {"id": invitations.invitation_create(study=None, actor=owner, days=1)[0].pk}}


def _with_job(body, **fields):
    def prepare(study, owner):
        times = {name: timezone.now() for name, value in fields.items() if value is True}
        study.jobs.update(**fields | times)
        return {"body": body}

    return prepare


def _waiting_file(study, owner):
    upload = add(study, "metric,value\nScore,2\n", "Beta-new.csv")
    return {"body": {"uploads": [{"id": upload.pk, "host": "Beta", "state": "New"}]}}


def _workloads(study, owner):
    first, *_, last = study.workloads.filter(merged_into=None).order_by("id")
    return {"path": {"id": first.pk}, "body": {"into": last.pk}}


def _differing_facts(study, owner):
    for state, version in (("Old", "1.2"), ("New", "1.3")):
        labels = LabelNames(host="Älpha", guest="Web", state=state)
        facts_set(study=study, actor=owner, labels=labels, facts={"bios": version})
    return {}


def _without_body(prepare):
    return lambda study, owner: prepare(study, owner) and {}


_RUNNING = {"status": "running", "released_at": True, "started_at": True}
_RESULT = {
    "details": json.dumps({"number": 2, "filename": "fio.json", "cpu": [[0, 5], [1, 7]]}),
    "file": (FIXTURES / "fio" / "randread.json").read_bytes(),
}


def _event(study, owner):
    rows = [
        f"ci,2026-{month:02},Speed,{100 - 30 * (month > 6) + month % 3}" for month in range(1, 13)
    ]
    add(
        study, "\n".join(["host,state,metric,value,better", *(f"{row},higher" for row in rows), ""])
    )
    key = analysis_of(study).history().events[0].id
    return {"path": {"key": key}}


def _history(study, owner):
    study_update(study=study, actor=owner, history=True)
    return _event(study, owner)


def _sweep(study, owner):
    rows = (f"db,{state},{depth},IOPS,{depth}00\n" for state in ("Old", "New") for depth in "124")
    add(study, "host,state,queue depth,metric,value\n" + "".join(rows))
    return {}


def _archive(study, owner):
    return {"path": {"id": study.uploads.get(filename="logs.zip").pk}}


_ACKNOWLEDGEMENT = f"{_STUDY}events/{{key}}/acknowledgement/"
_PREPARED = {
    f"PUT {_ACKNOWLEDGEMENT}": lambda *given: _event(*given) | {"body": {"reason": "Known"}},
    f"DELETE {_ACKNOWLEDGEMENT}": _event,
    f"GET {_STUDY}events/": _without_body(_history),
    f"GET {_STUDY}sweeps/": _sweep,
    "GET uploads/{id}/members/": _archive,
    f"DELETE {_STUDY}attributes/": lambda *_: {"query": {"name": "model"}},
    "POST account/password/": _password,
    "POST agent/enrol/": _enrolment,
    "POST agent/poll/": _with_job({"facts": {"os": "Linux"}}, released_at=True),
    "POST agent/jobs/{id}/heartbeat/": _with_job(_PROGRESS, **_RUNNING),
    "POST agent/jobs/{id}/results/": _with_job(_RESULT, **_RUNNING, repetitions=2),
    "POST agent/jobs/{id}/finish/": _with_job({"outcome": "done", **_PROGRESS}, **_RUNNING),
    "POST plans/{id}/fill/": _with_job({"dry_run": False}, status="failed", repetitions=3),
    "POST invitations/accept/": _invitation,
    "GET people/invitations/": _without_body(_portal_invitation),
    "DELETE people/invitations/{id}/": _portal_invitation,
    "POST workloads/{id}/merge/": _workloads,
    f"DELETE {_STUDY}": lambda study, owner: {"query": {"confirm": study.name}},
    f"GET {_STUDY}comparison/facts/": _differing_facts,
    f"GET {_STUDY}uploads/labels/": _without_body(_waiting_file),
    f"POST {_STUDY}uploads/labels/": _waiting_file,
    "POST study-imports/": lambda study, owner: {"body": {"file": b"".join(export(study))}},
}
