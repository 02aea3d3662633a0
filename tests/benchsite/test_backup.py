"""Round trips through `benchsite backup` and `restore`, and what `verify` finds."""

import json
import os
import shutil
import subprocess
from zipfile import ZipFile

import pytest

from tests.stack import sample
from tests.stack.api import Api
from tests.stack.portal import ROOT, Portal, TeamPortal
from tests.stack.services import Redis

pytestmark = pytest.mark.stack
FURNISH = """
from benchsite.accounts.models import User
from results.studies.edits import study_create
from tests.clusters import combined_machines
from tests.furnished import furnish
user = User.objects.create_user("furnisher")
furnish(study_create(actor=user, name="A row of every kind"), user)
combined_machines(study_create(actor=user, name="Combined", visibility="team"), user)
"""
# Every row of every installed model, as the ORM reads it, and every stored file.
EVERYTHING = """
import hashlib, json, pprint
from django.apps import apps
from django.conf import settings
state = {"key": settings.SECRET_KEY}
for model in apps.get_models(include_auto_created=True):
    rows = model._base_manager.order_by("pk").values_list()
    state[model._meta.label] = [pprint.pformat(row, width=10**6) for row in rows]
for path in settings.MEDIA_ROOT.rglob("*"):
    if path.is_file():
        state[path.name] = hashlib.sha256(path.read_bytes()).hexdigest()
print(json.dumps(state))
"""


def everything(portal):
    return json.loads(portal.shell(EVERYTHING))


@pytest.fixture(scope="module")
def source(new_portal):
    """A stopped portal, with a backup of it, and one that was taken while it ran."""
    portal = new_portal(env={"PYTHONPATH": str(ROOT)})
    portal.shell(FURNISH)
    with portal:
        sample.fill(portal)
        portal.live_backup = portal.folder / "live.zip"
        portal.run("backup", portal.live_backup)
        portal.while_running = portal.run("restore", portal.live_backup, check=False)
    portal.backup = portal.folder / "backup.zip"
    portal.run("backup", portal.backup)
    return portal


@pytest.fixture
def copy(source, tmp_path):
    portal = Portal(tmp_path / "copy")
    shutil.copytree(source.data_dir, portal.data_dir)
    return portal


def rewritten(backup, target, change):
    with ZipFile(backup) as original, ZipFile(target, "w") as archive:
        for name in original.namelist():
            archive.writestr(name, change(name, original.read(name)))
    return target


def test_a_portal_moves_to_team_mode_and_back_unchanged(source, postgres, tmp_path):
    original = everything(source)
    assert original["results.Series"]
    with Redis() as redis:
        team = TeamPortal(tmp_path / "team", postgres, redis)
        team.run("prepare")
        team.run("restore", source.backup)
        assert everything(team) == original
        # Through pipes, as with `docker compose exec`.
        piped = subprocess.check_output(["benchsite", "backup", "-"], env=team.env)
        with Portal(team.folder, env={"DATABASE_URL": team.env["DATABASE_URL"]}) as served:
            api = Api(served.url, source.token())
            sample.check(api)
            rows = api.rows("studies/combined/comparison/", metric="read_iops")
            changes = {(row["host"], row["members"], round(row["change_pct"])) for row in rows}
            assert changes == {("Rack", 4, -20), ("ESX", None, -12)}
    back = Portal(tmp_path / "back")
    subprocess.run(["benchsite", "restore", "-"], env=back.env, input=piped, check=True)
    assert everything(back) == original


def test_a_backup_of_earlier_tables_is_restored_and_upgraded(copy, source, tmp_path):
    copy.run("migrate", "sessions", "zero")
    copy.run("backup", tmp_path / "earlier.zip")
    later = Portal(tmp_path / "later")
    later.run("migrate", "sessions")  # So that the restore has to take a migration back.
    later.run("restore", tmp_path / "earlier.zip")
    assert everything(later) == everything(source) | {"sessions.Session": []}


def test_a_backup_is_for_its_owners_eyes_only(source):
    assert source.backup.stat().st_mode & 0o777 == 0o600


def test_a_restore_touches_no_portal_that_runs_or_holds_data(source):
    assert "already running" in source.while_running.stderr
    assert "already holds data" in source.run("restore", source.backup, check=False).stderr


def test_a_damaged_backup_is_refused_and_leaves_the_portal_empty(source, tmp_path):
    portal = Portal(tmp_path / "portal")
    stored = rewritten(source.live_backup, tmp_path / "stored.zip", lambda name, data: data)
    damaged = tmp_path / "damaged.zip"
    damaged.write_bytes(stored.read_bytes().replace(b"score,400,", b"score,401,"))
    assert "damaged or incomplete" in portal.run("restore", damaged, check=False).stderr
    assert not [path for path in portal.data_dir.glob("files/**/*") if path.is_file()]
    assert "Restored" in portal.run("restore", stored).stdout


def test_a_later_releases_backup_or_database_is_refused(source, copy, tmp_path):
    def from_the_future(name, data):
        return data.replace(b"0001_initial", b"9999_later") if name == "manifest.json" else data

    later = rewritten(source.backup, tmp_path / "later.zip", from_the_future)
    assert "later release" in Portal(tmp_path / "new").run("restore", later, check=False).stderr
    copy.shell(
        "from django.db.migrations.recorder import MigrationRecorder as R\n"
        "R.Migration.objects.create(app='results', name='9999_later')"
    )
    assert "later release" in copy.run("prepare", check=False).stderr


def test_verify_and_backup_name_changed_and_missing_files(copy, tmp_path):
    changed, missing, *_ = [p for p in copy.data_dir.glob("files/*/*/*") if p.stat().st_size]
    changed.write_bytes(changed.read_bytes()[:-1] + b"!")
    missing.unlink()
    for command, code in ((["verify"], 1), (["backup", tmp_path / "still-written.zip"], 3)):
        done = copy.run(*command, check=False)
        assert done.returncode == code
        assert f"{changed.name}) has changed" in done.stderr
        assert f"{missing.name}) cannot be read" in done.stderr
    assert (tmp_path / "still-written.zip").exists()


def test_verify_removes_only_old_strays(copy):
    files = copy.data_dir / "files"
    wanted = {path for path in files.rglob("*") if path.is_file()}
    for path in (*wanted, files / "old"):
        path.touch()
        os.utime(path, (0, 0))
    (files / "in-flight").touch()
    assert "are intact" in copy.run("verify", "--remove-strays").stdout
    assert {path for path in files.rglob("*") if path.is_file()} == wanted | {files / "in-flight"}
