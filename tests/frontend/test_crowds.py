"""Only a crowd may be behind, only by others' new files, and never without saying so."""

from contextlib import ExitStack

import pytest

from frontend.views.datasets import crowds
from results.datasets.exclusions import run_exclude
from results.models import Role
from tests.intake import add

BEHIND = "New results have just arrived"
PAGES = ("", "compare/", "systems/")


def table(metric):
    return f"state,metric,value,better\nPre,{metric},100,higher\nPost,{metric},80,higher\n"


@pytest.fixture
def crowd(study):
    with ExitStack() as others:
        for _ in range(crowds.CROWD - 1):
            others.enter_context(crowds.reading(study))
        yield others
    crowds._shown.clear()


@pytest.fixture
def read(study, owner, outsider, client_as, crowd):
    """As a colleague, who has seen the study before its owner's second file."""
    study.memberships.create(user=outsider, role=Role.VIEWER)

    def text(page="compare/", who=outsider):
        return client_as(who).get(f"/studies/{study.slug}/{page}").content.decode()

    add(study, table("Early"), host="A")
    assert BEHIND not in text()
    add(study, table("Late"), host="A", filename="late.csv")
    study.uploads.update(uploaded_by=owner)
    return text


def is_current(text):
    return "Late" in text and BEHIND not in text


@pytest.mark.parametrize("page", PAGES)
def test_a_crowd_stays_on_its_analysis_and_says_so_while_the_uploader_moves_on(read, owner, page):
    assert is_current(read(page, owner))
    text = read(page)
    assert BEHIND in text
    assert "Early" in text
    assert "Late" not in text


def test_a_reader_alone_is_never_behind(read, crowd):
    crowd.close()
    assert is_current(read())


def test_a_crowd_catches_up_within_seconds(read):
    crowds._shown.expire(crowds._shown.timer() + crowds.MOST_SECONDS)
    assert is_current(read())


def test_an_edit_reaches_a_crowd_at_once(read, study, owner):
    run_exclude(run=study.runs.first(), actor=owner, reason="Noisy")
    assert is_current(read())


def test_downloads_and_the_api_are_never_behind(read, study, client_as, outsider):
    assert "Late" in read("compare/?format=csv")
    assert b"Late" in client_as(outsider).get(f"/api/v1/studies/{study.slug}/comparison/").content
