"""What the `benchsite` program says when it is not given what it needs."""

import pytest

from tests.stack.portal import Portal

pytestmark = pytest.mark.stack


def test_help_describes_our_commands_and_leaves_out_djangos(tmp_path):
    listed = {line.split()[0] for line in Portal(tmp_path).run().stdout.splitlines() if line}
    assert {"serve", "parse", "token", "gate"} <= listed
    assert "flush" not in listed


def test_a_mistyped_data_folder_is_not_taken_for_an_intact_portal(tmp_path):
    done = Portal(tmp_path).run("verify", check=False)
    assert (done.returncode, "There is no portal here" in done.stderr) == (1, True)


def test_a_database_that_is_not_up_to_date_is_no_regression(tmp_path):
    portal = Portal(tmp_path)
    portal.run("migrate", "contenttypes")
    done = portal.run("gate", "january", check=False)
    assert done.returncode == 2
    assert done.stderr.startswith("The database is from an earlier release.")


def test_the_server_loads_no_large_library_that_its_pages_do_without(tmp_path):
    code = "import sys, benchsite.urls, benchsite.management.commands.serve; print(*sys.modules)"
    loaded = set(Portal(tmp_path).shell(code).split())
    assert loaded & {"redis", "typst", "pptx", "apprise", "scipy.stats"} == set()
