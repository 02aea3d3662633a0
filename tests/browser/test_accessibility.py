"""Axe finds nothing serious on any page, light or dark."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.stack.browser import new_page
from tests.stack.portal import ROOT

_FURNISH = f"""
import json, sys
sys.path.insert(0, {str(ROOT)!r})
from tests.browser.sights import arrange
print(json.dumps(arrange()))
"""
_CHECK = """async (theme) => {
  document.documentElement.dataset.theme = theme;
  document.dispatchEvent(new Event("themechange"));
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  document.getAnimations().forEach((animation) => animation.cancel());
  // Of a table's rows that differ only in their words, one stands for all.
  const shape = (each) => [each.tagName, each.getAttribute("class"), each.getAttribute("style"),
    each.getAttributeNames(), !each.textContent.trim(), [...each.children].map(shape)];
  for (const body of document.querySelectorAll("tbody:not(#swagger-ui *)")) {
    const shapes = Map.groupBy(body.rows, (row) => JSON.stringify(shape(row)));
    shapes.forEach((rows) => rows.slice(1).forEach((row) => row.remove()));
  }
  // Only colours differ between the themes, and some costly rules are never serious.
  const lesser = axe._audit.rules.filter(({ impact }) => ["minor", "moderate"].includes(impact));
  const rules = Object.fromEntries(lesser.map(({ id }) => [id, { enabled: false }]));
  const only = theme === "dark" ? { runOnly: ["color-contrast", "link-in-text-block"] } : { rules };
  const { violations } = await axe.run({ resultTypes: ["violations"], ...only });
  return violations
    .filter((rule) => ["serious", "critical"].includes(rule.impact))
    .map(({ id, nodes: [node] }) => `${id} at ${node.target}: ${node.failureSummary}`);
}"""
_DRAWN = """() => !document.querySelector(".htmx-request") &&
  [...document.querySelectorAll("[data-chart]:has(script)")].every((chart) => chart.figure)"""
SIGNED_OUT = ("sign-in", "invitation", "password-reset", "shared-report", "no such link")
ERRORS = ("not found", "no such link")


@pytest.fixture(scope="module")
def site(new_portal):
    portal = new_portal()
    paths, passing = json.loads(portal.shell(_FURNISH).splitlines()[-1])
    with portal:
        yield portal, paths, passing


def faults_of(page, themes=("light", "dark")):
    page.wait_for_function(_DRAWN)
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    return [
        f"{page.url} ({theme}): {fault}"
        for theme in themes
        for fault in page.evaluate(_CHECK, theme)
    ]


def clicked_faults(name, page):
    """Opens what the page loads on a click."""
    if name == "uploads":
        with page.expect_response("**/editor/"):
            page.locator("[hx-get$='/editor/']").first.click()
        expect(page.get_by_role("button", name="Read again")).to_be_visible()
    faults = faults_of(page)
    if name == "compare":
        page.locator("#pairs th a").first.click()
        page.wait_for_url("**/compare/runs/*")
        faults += faults_of(page)
    return faults


def test_no_page_has_a_serious_fault_in_either_theme(site, browser):
    portal, paths, passing = site
    member, visitor = (new_page(browser, portal, user, bypass_csp=True) for user in ("owner", None))
    for page in (member, visitor):
        page.context.unroute_all()  # Watching requests turns the browser's cache off.
    faults, seen = [], {}
    for name, path in paths.items():
        page = visitor if name in SIGNED_OUT else member
        assert page.goto(path).status == (404 if name in ERRORS else 200), name
        if page.url not in seen.values():
            seen[name] = page.url
            faults += clicked_faults(name, page)
    for markup in passing.values():
        still = markup.replace("hx-trigger", "data-still")
        member.route(
            "**/passing/",
            lambda route, _, body=still: route.fulfill(body=body, content_type="text/html"),
            times=1,
        )
        assert member.goto("/passing/").ok
        faults += faults_of(member)
    assert not faults, "\n".join(faults)
    assert {"overview", "compare", "uploads", "upload-labels", "plan-repeat"} <= seen.keys()


def test_the_api_reference_has_no_serious_fault(site, browser):
    """One operation stands for all of them, since one template draws each."""
    page = new_page(browser, site[0], bypass_csp=True)
    document = page.request.get("/api/v1/schema/?format=json").json()
    notes = "/api/v1/notes/{id}/"
    uploads = "/api/v1/studies/{slug}/uploads/"
    document["paths"] = {path: document["paths"][path] for path in (notes, uploads)}
    page.route("**/api/v1/schema/*", lambda route: route.fulfill(json=document))
    page.goto("/api/v1/docs/")
    for method in ("patch", "post"):
        page.locator(f".opblock-{method} .opblock-summary-control").click()
        page.locator(f".opblock-{method}").get_by_role("button", name="Try it out").click()
    page.get_by_role("textbox", name="id", exact=True).fill("999")
    page.locator(".opblock-patch").get_by_role("button", name="Execute").click()
    expect(page.get_by_text("Server response")).to_be_visible()
    page.locator(".opblock-post").get_by_role("tab", name="Schema").first.click()
    faults = faults_of(page, ["light"])
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".opblock-tag-section").evaluate_all("(all) => all.forEach((x) => x.remove())")
    faults += faults_of(page, ["light"])
    assert not faults, "\n".join(faults)


def test_a_fault_would_be_noticed(browser):
    page = browser.new_page()
    page.set_content('<html lang="en"><title>Pale</title><p style="color: #eee">Pale</p>')
    assert ["color-contrast" in fault for fault in faults_of(page)] == [True, True]
