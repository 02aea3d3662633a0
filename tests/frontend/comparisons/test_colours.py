"""A group or a state has one colour, on the page and in the report."""

import json
import re
from pathlib import Path

import pytest

import frontend
from frontend.charts.sweeps import along_the_axis
from results.analysis.history.simulation import Planted, simulate
from results.datasets.analyses import analysis_of
from results.labels.attributes import attributes_set
from results.reports.building import build_report
from results.reports.forms import page
from tests.intake import add
from tests.results.analysis.disks import disks, matrix
from tests.results.reports.awkward import BRIEF

CSS = (Path(frontend.__file__).parent / "static/frontend/css/base.css").read_text()
LIGHT = dict(re.findall(r"(--series-\d): light-dark\(#(\w+)", CSS))


def on_page(figure):
    lines = (each for each in figure["data"] if "line" in each)
    return {it["name"]: (LIGHT[it["line"]["color"][4:-1]], it["line"]["dash"]) for it in lines}


def in_report(chart):
    return {each.name: (each.colour.lower(), each.dash) for each in chart.curves}


@pytest.mark.parametrize("groups", [3, 8])
def test_a_group_keeps_its_colour(pages, study, owner, groups):
    fleet = simulate(
        1, (Planted("step", 3, "cpu", -20, hosts=(7, 15)),), hosts=16, months=6, runs=1
    )
    add(study, fleet.table())
    racks = {(host, ""): {"rack": f"r{n % groups}"} for n, host in enumerate(fleet.hosts)}
    attributes_set(study=study, actor=owner, values=racks)
    text = pages.get(f"/studies/{study.slug}/").text
    shown = on_page(
        json.loads(re.search(r"data-chart.*?<script[^>]*>(.*?)</script>", text, re.S)[1])
    )
    report = build_report(analysis_of(study), BRIEF)
    printed = in_report(report.course.charts[0])
    assert printed.pop("All systems") not in shown.values()
    assert len(printed) == min(groups, 5)
    assert printed.items() <= shown.items()
    assert all(
        f"--series: #{colour}" in page.render(report).decode().lower()
        for colour, _ in printed.values()
    )


def test_a_state_keeps_its_colour_in_a_sweep():
    analysis = disks(matrix(queue_depth=(1, 8, 64)), lambda work: 0.8).analysis()
    (section,) = (each for each in build_report(analysis, BRIEF).sections if each.key == "sweeps")
    assert in_report(section.blocks[0]) == on_page(
        along_the_axis(analysis.sweep_changes()[0].curves())
    )
