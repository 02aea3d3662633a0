"""A large study's pages in Chromium: how long until each is drawn, and how big it is."""

from typing import NamedTuple

from tests.benchmarks import fleet
from tests.stack.browser import chromium, new_page

PAGES = (
    "",
    "?systems=all",
    "compare/",
    "compare/states/",
    "compare/devices/",
    "systems/",
    "systems/?state=Post&load=Idle",
    "checks/",
    "capacity/",
    "timelines/",
    "uploads/",
    "jobs/",
    "reports/",
    "settings/labels/",
    "settings/metrics/",
)
_DRAWN = """() => [...document.querySelectorAll("[data-chart]")]
    .every(chart => chart.querySelector(".main-svg"))"""


class Visit(NamedTuple):
    seconds: float
    elements: int


def visit_pages(portal, slug):
    """Each page's first visit. Raises AssertionError on an error in the page or its console."""
    with chromium() as browser:
        page = new_page(browser, portal)

        def visit(path):
            def load():
                assert page.goto(f"/studies/{slug}/{path}").ok, path
                page.wait_for_function(_DRAWN)

            return Visit(fleet.timed(load), page.locator("*").count())

        visits = {path: visit(path) for path in PAGES}
        assert page.problems == []
    return visits
