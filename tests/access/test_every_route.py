"""Every route and method, as every kind of caller, against the table."""

import json
import logging
import re
from dataclasses import dataclass

import pytest
from django.conf import settings
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone
from knox.models import AuthToken

from benchsite.accounts.models import User
from results.datasets.analyses import analysis_of
from results.models import Study
from results.studies.edits import study_create
from results.studies.invitations import invitation_create
from results.studies.members import member_remove
from results.studies.ownership import owned_models, rows_of
from results.uploads.files.saved_mappings import SAVED_MAPPINGS
from runners.agents.enrolment import agent_invite
from tests.access import table
from tests.furnished import AGENT_TOKEN, furnish

MEMBERS = ("viewer", "editor", "owner")
PEOPLE = ("outsider", *MEMBERS, "administrator")
CALLERS = ("anonymous", "share link", "agent", *PEOPLE)
ADMITS = {
    table.ANYONE: CALLERS,
    table.LINK: ("share link",),
    table.SIGNED_IN: PEOPLE,
    table.VIEWER: PEOPLE[1:],
    table.EDITOR: PEOPLE[2:],
    table.OWNER: PEOPLE[3:],
    table.ADMINISTRATOR: PEOPLE[4:],
    table.AGENT: ("agent",),
    table.NOBODY: (),
}
READS = ("GET", "HEAD", "OPTIONS")
METHODS = (*READS, "POST", "PUT", "PATCH", "DELETE")
SECRET = "Confidential"
_PRIVATE = re.compile(f"{SECRET}|Älpha|Ticket 4711|counters.csv|shot.png".encode())
_WRITE = re.compile(r'(INSERT|UPDATE|DELETE)\b(?!.{0,6}"(django_session|runners_machine)")')


@dataclass(frozen=True)
class Rule:
    read: str | None
    write: str | dict | None
    model: str

    def least(self, method):
        if method in READS:
            return self.read
        return self.write.get(method) if isinstance(self.write, dict) else self.write

    def anyone_in(self):
        """Those who may use the route in some way."""
        return {who for method in METHODS for who in ADMITS.get(self.least(method), ())}


def rules():
    return {
        prefix + name: Rule(read, write, model)
        for prefix, lines in (("", table.PAGES), ("api:", table.API))
        for read, write, names in lines
        for name, _, model in (each.partition("=") for each in names.split())
    }


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(each, URLResolver):
            yield from routes(
                each.url_patterns, prefix + (f"{each.namespace}:" if each.namespace else "")
            )
        else:
            yield f"{prefix}{each.name or each.pattern}", each


@dataclass(frozen=True)
class Answer:
    status: int  # 401 also for a page that sends the caller to sign in.
    wrote: bool
    leaked: bool


class Walk:
    def __init__(self, study, people):
        self.study, self.link = study, study.share_links.get().token
        self.row = analysis_of(study).comparison().rows[0].key
        self.finding = study.dismissals.get().key
        self.client = Client(raise_request_exception=False)
        self.tokens = {name: AuthToken.objects.create(user) for name, user in people.items()}
        self.sessions = {name: self._session(user) for name, user in people.items()}
        self.client.get(reverse("shared-report", args=[self.link]))
        self.sessions["share link"] = self._session()
        models = {model.__name__: model for model in owned_models()}
        self.ids = {name: rows_of(model, study).first().pk for name, model in models.items()}
        admin = people["administrator"]
        self.ids |= {
            "User": people["viewer"].pk,
            "Membership": study.memberships.create(user=User.objects.create(), role="viewer").pk,
            "Note": study.notes.create(text="Hers", written_by=people["editor"]).pk,
            "PortalInvitation": invitation_create(study=None, actor=admin, days=1)[0].pk,
            "Total": study.combinations.get(kind="total").pk,
            "Twins": study.combinations.get(kind="twins").pk,
        }

    def _session(self, user=None):
        if user:
            self.client.force_login(user)
        cookie = self.client.cookies.pop(settings.SESSION_COOKIE_NAME, None)
        return cookie.value if cookie else ""

    def url(self, name, pattern, rule, who, slug=None):
        own_token = self.tokens[who][0].token_key if who in self.tokens else "none"
        values = {
            "slug": slug or self.study.slug,
            "pk": self.ids.get(rule.model),
            "form": "md",
            "code": "guessed",
            "signature": next(iter(self.study.reading_options[SAVED_MAPPINGS])),
            "token": self.link if who == "share link" else self.link[:-8] + "0" * 8,
            "key": own_token if name == "api:token" else self.finding,
        }
        path = reverse(name, kwargs={key: values[key] for key in pattern.pattern.converters})
        return f"{path}?row={self.row}" if name == "pair" else path

    def ask(self, method, url, who, body=""):
        """Whatever the request changes is taken back."""
        headers = {"agent": f"Agent {AGENT_TOKEN}", "share link": f"Token {self.link}"}
        self.client.cookies.clear()
        if who in self.tokens and url.startswith("/api/"):
            headers[who] = f"Token {self.tokens[who][1]}"
        else:
            self.client.cookies[settings.SESSION_COOKIE_NAME] = self.sessions.get(who, "")
        statements = []

        def note(execute, sql, *rest):
            statements.append(sql)
            return execute(sql, *rest)

        with transaction.atomic():
            with connection.execute_wrapper(note):
                sent = {"Authorization": headers[who]} if who in headers else {}
                response = self.client.generic(method, url, body, "application/json", headers=sent)
                shown = response.getvalue()
            transaction.set_rollback(True)
        to_sign_in = response.get("Location", "").startswith("/sign-in/?next=")
        status = 401 if to_sign_in else response.status_code
        return Answer(status, any(map(_WRITE.match, statements)), bool(_PRIVATE.search(shown)))


def refusals(rule, who):
    """The answers that keep this caller out. An outsider must not learn that a study exists."""
    kinds = {rule.least(method) for method in METHODS}
    if kinds & {table.LINK, table.NOBODY}:
        return {401, 404, 405}
    if who not in PEOPLE or table.AGENT in kinds:
        return {401}
    return {404, 405} if who == "outsider" and table.ADMINISTRATOR not in kinds else {403, 405}


def fault(name, rule, method, who, answer):
    least = rule.least(method)
    if answer.status >= 500:
        return "a server error"
    if (
        answer.leaked
        and who not in PEOPLE[1:]
        and not (who == "share link" and rule.read == table.LINK)
    ):
        return "it shows something of the study"
    if who in ADMITS.get(least, ()):
        if method in READS and answer.wrote:
            return "reading changed something"
        # With an empty body, a page's form may well find nothing to act on.
        shut = {401, 403, 405} | ({404} if method == "GET" or name.startswith("api:") else set())
        return "it keeps out a caller who is allowed" if answer.status in shut else None
    if answer.wrote:
        return "it changed something for a caller who may not"
    is_stray = least is None or (not name.startswith("api:") and method not in ("GET", "POST"))
    if is_stray and who in rule.anyone_in():
        return None  # A page may answer any method as if it were a GET.
    if (least is None or method == "OPTIONS") and answer.status == 405:
        return None
    return (
        None if answer.status in refusals(rule, who) else "it lets in a caller who is not allowed"
    )


def methods_of(pattern):
    view = getattr(pattern.callback, "cls", None)
    if view is None:
        return METHODS
    return [m for m in METHODS if hasattr(view, "get" if m == "HEAD" else m.lower())]


def callers_for(name, rule, method):
    """HEAD, OPTIONS and a page's unused methods are tried only by those who must be kept out."""
    allowed = ADMITS.get(rule.least(method), ())
    is_used = method in ("GET", "POST") or (name.startswith("api:") and method not in READS)
    callers = CALLERS if table.ADMINISTRATOR in (rule.read, rule.write) else CALLERS[:-1]
    if not is_used:
        readers = ADMITS.get(rule.read, ()) if method in READS or not rule.write else ()
        return [who for who in callers if who not in {*allowed, *readers}]
    # A note is its author's to change, and she is the editor.
    return [who for who in callers if (name, method, who) != ("api:note", "PATCH", "owner")]


@pytest.fixture
def walk(study, owner, editor, viewer, outsider, settings, caplog):
    Study.objects.update(name=SECRET)
    study.refresh_from_db()
    furnish(study, owner)
    study.jobs.update(status="running", started_at=timezone.now(), released_at=timezone.now())
    administrator = User.objects.create_superuser("administrator")
    people = dict(zip(PEOPLE, (outsider, viewer, editor, owner, administrator), strict=True))
    settings.RATES_PER_MINUTE = dict.fromkeys(settings.RATES_PER_MINUTE, 10**6)
    caplog.set_level(logging.ERROR, "django")  # Or thousands of refusals bury a fault.
    return Walk(study, people)


def test_the_table_has_every_route_and_no_other():
    assert sorted(name for name, _ in routes()) == sorted(rules())
    for name, pattern in routes():
        assert ("pk" in pattern.pattern.converters) == bool(rules()[name].model), name
        assert name.startswith("api:") or not getattr(pattern.callback, "csrf_exempt", False), name


def faults_by_caller(walk, name, pattern, rule):
    for method in methods_of(pattern):
        for who in callers_for(name, rule, method):
            answer = walk.ask(method, walk.url(name, pattern, rule, who), who)
            if problem := fault(name, rule, method, who, answer):
                yield f"{method} {name} as {who} gave {answer.status}: {problem}"


def faults_through_another_study(walk, name, pattern, rule):
    """The outsider puts a study of their own in the address."""
    if "slug" in pattern.pattern.converters:
        url = walk.url(name, pattern, rule, "outsider", slug="elsewhere")
        for method in ("GET", "POST") if rule.model else ("GET",):
            answer = walk.ask(method, url, "outsider")
            if (
                answer.leaked
                or answer.status >= 500
                or (rule.model and answer.status not in (404, 405))
            ):
                yield f"{method} {name} gave {answer.status} through another study"


def faults_when_archived(walk, name, pattern, rule):
    for method in methods_of(pattern) if name.startswith("api:") else ["POST"]:
        is_edit = method not in READS and rule.least(method) == table.EDITOR
        if is_edit and name not in table.OPEN_WHEN_ARCHIVED:
            answer = walk.ask(method, walk.url(name, pattern, rule, "editor"), "editor")
            if answer.status != 409 or answer.wrote:
                yield f"{method} {name} gave {answer.status} on an archived study"


@pytest.mark.exhaustive
def test_every_route_admits_whom_the_table_says(walk, outsider):
    known = rules()
    study_create(actor=outsider, name="Elsewhere")

    def found(check):
        return [text for name, each in routes() for text in check(walk, name, each, known[name])]

    faults = found(faults_by_caller) + found(faults_through_another_study)
    Study.objects.update(archived_at=timezone.now())
    faults += found(faults_when_archived)
    assert not faults, "\n".join(faults)


@pytest.mark.exhaustive
def test_no_route_is_left_to_a_removed_member_or_their_code_link_and_agent(walk, owner, editor):
    """The owner made everything in this study, and is removed from it."""
    study, known = walk.study, rules()
    code = agent_invite(study=study, actor=owner, host="Beta", guest=None)[1]
    invitation = invitation_create(study=study, actor=owner, role="owner", days=1)[1].split("/")[-2]
    study.memberships.filter(user=editor).update(role="owner")

    enrolment = json.dumps({"code": code, "token": "b" * 64})
    tries = {
        "code": [("POST", reverse("api:agent-enrol"), "anonymous", enrolment)],
        "invitation": [("GET", reverse("invitation", args=[invitation]), "anonymous")],
    }
    for who in ("owner", "share link", "agent"):
        tries[who] = [
            (method, walk.url(name, pattern, known[name], who), who)
            for name, pattern in routes()
            for method in {"GET", "POST"}.intersection(methods_of(pattern))
            if known[name].least(method) not in (None, table.ANYONE, table.SIGNED_IN)
            and name != "api:agent-poll"  # A held agent may ask, and is offered nothing.
        ]

    def gets_in(request):
        answer = walk.ask(*request)
        return answer.status < 400 or answer.leaked or answer.wrote

    assert all(any(map(gets_in, requests)) for requests in tries.values())
    member_remove(member=study.memberships.get(user=owner), actor=editor)
    assert [each for requests in tries.values() for each in requests if gets_in(each)] == []
