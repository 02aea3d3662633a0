"""A dismissal of missing results holds for those gaps, and for no others."""

import pytest

from results.analysis.rows import digest
from results.comparisons.findings import finding_dismiss, finding_restore, findings_with_dismissals
from results.datasets.analyses import analysis_of
from results.reports.building import build_report
from results.reports.choices import report_choose
from results.reports.ingredients import ingredients
from tests.intake import add
from tests.results.transfer.test_transfer import carried_over

HEADER = "state,metric,value,better\n"
PAIR = HEADER + "Pre,Score,100,higher\nPost,Score,90,higher\n"


def missing(study):
    study.refresh_from_db()
    found = findings_with_dismissals(study, analysis_of(study))
    (pair,) = (each for each in found if each[0].code == "missing_cells")
    return pair


def is_open(study):
    listed = missing(study)[1] is None
    report = build_report(*ingredients(study), sections=False)
    assert listed == ("Results are missing" in [item.label for item in report.trust.items])
    return listed


@pytest.fixture(params=["today", "0.1.0"])
def dismissed(request, study, owner):
    add(study, PAIR + "Pre,Extra,5,higher\n", host="A")
    add(study, HEADER + "Pre,Score,70,higher\nPost,Score,61,higher\nPre,Extra,7,higher\n", host="B")
    finding_dismiss(study=study, actor=owner, key=missing(study)[0].key, reason="Known")
    if request.param == "0.1.0":
        study.dismissals.update(key=f"missing_cells-{digest('Pre', 'Post')}")
    assert not is_open(study)
    return study


@pytest.mark.parametrize(
    ("host", "row"), [("A", "Pre,Other,3"), ("C", "Pre,Extra,3"), ("A", "Post,Other,3")]
)
def test_another_gap_in_the_same_states_is_open(dismissed, host, row):
    add(dismissed, f"{HEADER}{row},higher\n", host=host)
    assert is_open(dismissed)


def test_results_that_pair_leave_it_dismissed(dismissed):
    add(dismissed, HEADER + "Pre,Score,50,higher\nPost,Score,44,higher\n", host="0")
    assert not is_open(dismissed)


def test_it_stays_dismissed_in_a_report_of_some_systems(dismissed, owner):
    report_choose(study=dismissed, actor=owner, systems=["A"])
    assert not is_open(dismissed)


def test_it_can_be_restored(dismissed, owner):
    finding_restore(study=dismissed, actor=owner, key=missing(dismissed)[0].key)
    assert is_open(dismissed)


def test_it_is_exported(dismissed, owner):
    assert not is_open(carried_over(dismissed, owner))
