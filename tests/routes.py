"""Addresses that lead to the rows of a furnished study, for tests that walk every route."""

import os
import random
import re

from django.apps import apps
from django.urls import get_resolver
from knox.models import AuthToken

from benchsite.accounts.models import User
from results.datasets.analyses import analysis_of
from results.models import Invitation, Membership, SavedReport
from results.reports.share_links import link_create
from results.studies.invitations import invitation_create
from results.uploads.files.saved_mappings import SAVED_MAPPINGS
from tests.intake import FIXTURES, add

LONG_RUN = int(os.environ.get("BENCHSITE_FUZZ_EXAMPLES", 0))
# Wrong for nearly any field, each in a way that a database or a number parser minds.
JUNK = ["a\x00b", "9" * 30, "-1", "nan", "1e999", "²", "<i>'\"%{x}\\", "ΐ" * 200, "x" * 3000]
_MODELS = {
    "links": "ShareLink",
    "members": "Membership",
    "people": "User",
    "reports": "SavedReport",
    "reset": "User",
    "system-facts": "SystemFacts",
}


def junk_for(field, junk=JUNK):
    """All of it in a long run; otherwise the NUL, the huge number and one more."""
    return junk if LONG_RUN else [*junk[:2], random.Random(field).choice(junk[2:])]


class Rows:
    """Fills in routes. Adds a second member, and the codes that are shown only once."""

    def __init__(self, study, owner):
        self.study = study
        member = User.objects.create_user("colleague")
        Membership.objects.create(study=study, user=member, role="viewer")
        report = SavedReport.objects.filter(study=study, draft_form="").first()
        self.values = {
            "slug": study.slug,
            "form": "html",
            "token": link_create(report=report, actor=owner).token,
            "code": invitation_create(study=study, actor=owner, role="viewer", days=1)[1].split(
                "/"
            )[2],
            "tokens/key": AuthToken.objects.create(owner)[0].token_key,
            "findings/key": analysis_of(study).findings()[0].key,
            "signature": next(iter(study.reading_options[SAVED_MAPPINGS])),
            "totals/id": study.combinations.get(kind="total").pk,
            "twins/id": study.combinations.get(kind="twins").pk,
            "uploads/id": study.uploads.get(filename="times.csv").pk,
            "invitations/id": Invitation.objects.first().pk,
        }

    def parameters(self, route):
        """The values for a route such as "uploads/{id}/file/"."""
        return {
            name: self._value(resource, name)
            for resource, name in re.findall(r"([\w-]*)[/.](?:\{\w+\}/)??\{(\w+)\}", route)
        } | {name: self.values[name] for name in self.values if f"{{{name}}}" in route}

    def page_paths(self):
        """Every route that is not the API's, by its name."""
        paths = {}
        for name, forms in get_resolver().reverse_dict.items():
            if isinstance(name, str):
                route = "/" + re.sub(r"%\((\w+)\)s", r"{\1}", forms[0][0][0])
                route = route.replace("{pk}", "{id}")
                paths[name] = route.format(**self.parameters(route))
        return dict(sorted(paths.items()))

    def _value(self, resource, name):
        if known := self.values.get(f"{resource}/{name}", self.values.get(name)):
            return known
        if resource == "events":  # Worked out from a history, which a sound request adds.
            return "none"
        model = _model(_MODELS.get(resource, resource.replace("-", "").removesuffix("s")))
        return model.objects.latest("pk").pk


def _model(name):
    return {model.__name__.lower(): model for model in apps.get_models()}[name.lower()]


def add_timelines(study):
    """Enough of each kind of series that no timeline page is empty."""
    for name in ("loginvsi/timers.csv", "controlup/logon.txt", "fio/randread.json"):
        for state in ("Old", "New"):
            add(study, (FIXTURES / name).read_bytes(), name, host="Gamma", state=state)
