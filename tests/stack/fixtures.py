"""Real servers and a real browser. A test that uses one is marked `stack` by itself.

BENCHSITE_TEST_DATABASE=postgresql runs the ordinary tests on a throwaway PostgreSQL.
"""

import json
import os
import shutil
import signal
from contextlib import ExitStack
from unittest import mock

import pytest
from django.conf import settings
from django.core.management.commands import migrate
from filelock import FileLock
from playwright.sync_api import expect

from benchsite import schema
from tests.stack.browser import chromium, new_page
from tests.stack.portal import Portal, TeamPortal
from tests.stack.services import Postgres, Redis

_STACK_FIXTURES = {"portal", "start_portal", "browser"}
_OPTIONAL = "no corpus"


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and the servers that tests start would inherit that.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    if not settings.DATABASES["default"]["ENGINE"].endswith("postgresql"):
        items[:] = [item for item in items if not item.get_closest_marker("postgresql")]
    for item in items:
        if _STACK_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.stack)
        if {"db", "transactional_db"}.intersection(item.fixturenames) or item.get_closest_marker(
            "django_db"
        ):
            item.add_marker(pytest.mark.database)
    # The slow files start first, so that no worker is left with one at the end.
    slow = {item.path for item in items if item.get_closest_marker("stack")}
    items.sort(key=lambda item: item.path not in slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


def _forbid_skip(report):
    """CI installs every program, so a skip there would hide a test that never runs."""
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if _OPTIONAL not in reason:
            report.outcome, report.longrepr = "failed", f"No test may skip in CI. {reason}"
    return report


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    database = settings.DATABASES["default"]
    if database["ENGINE"].endswith("postgresql"):
        database.update(HOST="127.0.0.1", PORT=request.getfixturevalue("postgres").port)


@pytest.fixture(scope="session")
def django_db_setup(request):
    """The test database gets its tables as a new portal's does: in one step."""
    handle = migrate.Command.handle

    def create_first(*arguments, **options):
        schema.create(schema.of_release())
        return handle(*arguments, **options)

    with mock.patch.object(migrate.Command, "handle", create_first):
        request.getfixturevalue("django_db_setup")


@pytest.fixture(scope="session")
def new_portal(tmp_path_factory):
    """new_portal(*serve_arguments, env=None) gives a stopped portal that has the user "owner".

    Its data folder is a copy of one that all workers share, since making one takes seconds.
    """
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    template, users = Portal(shared / "template"), shared / "template-users.json"
    with FileLock(shared / "template.lock"):
        if not users.exists():
            template.run("prepare")
            template.token()
            users.write_text(json.dumps(template.users))

    def make(*arguments, env=None):
        portal = Portal(tmp_path_factory.mktemp("portal"), *arguments, env=env)
        shutil.copytree(template.data_dir, portal.data_dir)
        portal.users = json.loads(users.read_text())
        return portal

    return make


@pytest.fixture(scope="session")
def portal(new_portal):
    """An embedded portal with the demo studies. Tests share it, so each makes its own study."""
    with new_portal("--demo") as running:
        yield running


@pytest.fixture
def start_portal(request, new_portal, tmp_path_factory):
    """start_portal(*serve_arguments, team=False, env=None) gives a running portal of your own."""
    with ExitStack() as stack:

        def start(*arguments, team=False, env=None):
            if not team:
                return stack.enter_context(new_portal(*arguments, env=env))
            folder = tmp_path_factory.mktemp("portal")
            postgres, redis = request.getfixturevalue("postgres"), stack.enter_context(Redis())
            return stack.enter_context(TeamPortal(folder, postgres, redis, env=env))

        yield start


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Django refuses queries while Playwright's event loop is open."""
    expect.set_options(timeout=30_000)
    with chromium() as running:
        yield running


@pytest.fixture
def open_page(browser):
    """open_page(portal, user="owner", admin=False, **options). Any page.problems fail the test."""
    opened = []

    def open_(portal, user="owner", admin=False, **options):
        opened.append(new_page(browser, portal, user, admin, **options))
        return opened[-1]

    yield open_
    for page in opened:
        page.context.close()
    assert [problem for page in opened for problem in page.problems] == []


@pytest.fixture
def page(portal, open_page):
    """The shared portal, signed in as the user behind portal.api()."""
    return open_page(portal)
