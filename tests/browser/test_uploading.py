"""Getting data in, in real Chromium."""

import base64
import re

import pytest
from playwright.sync_api import expect

from tests.folders import fio_log, sysbench_log, zipped
from tests.intake import FIXTURES

_TRANSFER = """files => {
    const transfer = new DataTransfer();
    for (const [name, data] of files) {
        transfer.items.add(new File([Uint8Array.from(atob(data), c => c.charCodeAt(0))], name));
    }
    return transfer;
}"""


def drop(page, files):
    page.wait_for_load_state()
    encoded = [[name, base64.b64encode(data).decode()] for name, data in files.items()]
    transfer = page.evaluate_handle(_TRANSFER, encoded)
    page.dispatch_event(".dropzone", "drop", {"dataTransfer": transfer})


def click(page, role, name):
    page.get_by_role(role, name=name).first.click()


@pytest.fixture
def slug(portal, page):
    slug = portal.api().new_study()
    page.goto(f"/studies/{slug}/uploads/")
    return slug


def test_a_newcomer_reads_the_demo_and_gets_a_delta_of_their_own(start_portal, open_page):
    portal = start_portal("--demo")
    page = open_page(portal, user=None)
    page.goto(re.search(r"http://\S+(/setup/\S+)", portal.log())[1])
    page.fill("[name=username]", "ada")
    for field in ("password1", "password2"):
        page.fill(f"[name={field}]", "a long new password")
    click(page, "button", "Create the administrator")

    click(page, "link", "Hyper-V")
    expect(page.locator(".heat").first).to_contain_text("Windows 10 Guest")
    click(page, "link", re.compile("^Compare$"))
    expect(page.locator(".js-plotly-plot .barlayer .point path").first).to_be_attached()

    click(page, "link", "Studies")
    click(page, "link", "New study")
    page.fill("[name=name]", "My patch")
    click(page, "button", "Create the study")
    expect(page.locator(".dropzone")).to_be_visible()
    drop(page, {"before.log": fio_log(50).encode(), "after.log": fio_log(40, 30).encode()})
    click(page, "button", "Confirm 2 files")
    click(page, "link", "See the answer")
    expect(page.locator("main")).to_contain_text(re.compile(r"−20(\.0)?\s%"))


def mixed_logs():
    """Five hosts, two states, and ten logs of four tools in each. Post loses a tenth."""
    disk_mark = (FIXTURES / "crystaldiskmark/version-8.txt").read_text()
    for host in range(1, 6):
        for state, factor in (("pre", 1), ("post", 0.9)):
            folder = f"results/{state}/db{host:02}"
            for run in range(4):
                yield f"{folder}/fio-{run}.log", fio_log((50 + run) * factor, run)
                yield f"{folder}/cpu-{run}.txt", sysbench_log((6000 + run) * factor)
            yield f"{folder}/cdm.txt", disk_mark.encode("utf-16")
            yield f"{folder}/diskspd.xml", (FIXTURES / "diskspd/read.xml").read_bytes()


def test_a_zip_of_100_mixed_logs_fills_the_comparison_with_one_confirmation(portal, page, slug):
    drop(page, {"logs.zip": zipped(dict(mixed_logs()))})
    click(page, "button", "Confirm 100 files")
    expect(page.get_by_role("link", name="Read 100")).to_be_visible(timeout=90_000)
    expect(page.locator(".coverage .filled")).to_have_count(10)
    click(page, "link", re.compile("^Compare$"))
    expect(page.locator("main .verdict.worse").first).to_be_visible()

    rows = portal.api().rows(f"studies/{slug}/comparison/", tool="fio", metric="read_iops")
    found = {row["host"]: (row["candidate"]["n"], round(row["change_pct"])) for row in rows}
    assert found == {f"db{host:02}": (4, -10) for host in range(1, 6)}


def test_a_wide_table_pasted_from_a_spreadsheet_is_mapped_and_imported(portal, page, slug):
    click(page, "link", "Paste a table")
    page.fill("[name=text]", "Task\tJanuary\tFebruary\r\nBuild\t200\t230\r\nDeploy\t50\t60\r\n")
    click(page, "button", "Continue")
    for column, state in (("January", "Pre"), ("February", "Post")):
        page.get_by_label(f"State of {column}").fill(state)
        page.get_by_label(f"Host of {column}").fill("ci")
    page.fill("[name=all-unit]", "s")
    page.select_option("[name=all-better]", "lower")
    expect(page.get_by_role("row", name=re.compile(r"Post ci Idle Build .* lower"))).to_be_visible()
    click(page, "button", "Import")
    expect(page.get_by_role("link", name="See the answer")).to_be_visible()

    rows = portal.api().rows(f"studies/{slug}/comparison/")
    found = {row["label"]: (round(row["change_pct"]), row["verdict"]) for row in rows}
    assert found == {"Build": (15, "worse"), "Deploy": (20, "worse")}


def test_a_chosen_folder_is_labelled_in_bulk_and_fixed_in_place(portal, page, slug, tmp_path):
    for state, thousands in (("pre", 50), ("post", 40)):
        (tmp_path / "logs" / state).mkdir(parents=True)
        (tmp_path / "logs" / state / "fio.log").write_text(fio_log(thousands))
    held_back = []
    page.route("**/grids.js", lambda route: held_back.append(route))
    page.set_input_files("[webkitdirectory]", tmp_path / "logs")
    page.get_by_label("Host for all files shown").fill("Rack 1")
    expect(page.get_by_label("Host of logs/pre/fio.log")).not_to_have_value("Rack 1")
    held_back[-1].continue_()
    expect(page.get_by_label("Host of logs/pre/fio.log")).to_have_value("Rack 1")
    click(page, "button", "Confirm 2 files")
    expect(page.get_by_role("link", name="Read 2")).to_be_visible()
    click(page, "link", "Edit logs/post/fio.log")
    page.fill(".editor [name=state]", "Patched")
    click(page, "button", "Save labels")
    expect(page.locator(".coverage")).to_contain_text(re.compile("Pre.*Patched.*Rack 1", re.DOTALL))


def test_a_block_of_cells_is_pasted_into_the_grid(portal, page, slug):
    click(page, "link", "Type values")
    click(page, "link", "PCMark")
    page.fill("[name=host]", "Desktop")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('5000\\t4900\\r\\n800\\t600\\r\\n')")
    page.locator("[name=value-0]").first.press("Control+V")
    click(page, "button", "Save values")
    expect(page.get_by_role("link", name="See the answer")).to_be_visible()

    rows = portal.api().rows(f"studies/{slug}/comparison/")
    found = {row["metric"]: round(row["candidate"]["value"]) for row in rows}
    assert found == {"storage_score": 4900, "storage_bandwidth": 600_000_000}
