"""python -m tests.benchmarks.full_disk: a portal whose data folder really runs out of space.

It mounts a small tmpfs on a temporary folder, which takes Linux and root.
"""

import argparse
import errno
import io
import os
import shutil
import subprocess
import tempfile
import time
import zipfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import requests

from tests.stack.portal import Portal, TeamPortal
from tests.stack.programs import wait_for
from tests.stack.services import Postgres, Redis

MB = 2**20
DISK_MB, RESERVE_MB = 96, 4
LABELS = {"host": "a", "state": "post"}


class CannotMount(Exception):
    pass


@contextmanager
def small_disk(folder):
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m", "tmpfs", folder]
    try:
        subprocess.run(command, check=True, capture_output=True, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise CannotMount(str(getattr(error, "stderr", error)).strip()) from None
    try:
        yield
    finally:
        subprocess.run(["umount", folder], check=True)


@contextmanager
def filled(folder, leaving_mb=0):
    """As another program would fill it."""
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file:
        while (spare := shutil.disk_usage(folder).free - leaving_mb * MB) > 0:
            try:
                file.write(bytes(min(spare, MB)))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
    try:
        yield
    finally:
        ballast.unlink()


def table(value, rows=1, megabytes=0):
    """Blank lines make it large without making it slow to read."""
    lines = "".join(f"m{row % 200},{value + row // 200},higher\n" for row in range(rows))
    return f"metric,value,better\n{lines}" + (" " * 1023 + "\n") * 1024 * megabytes


class Trial:
    def __init__(self, portal):
        self.portal, self.api, self.disk = portal, portal.api(), portal.data_dir
        self.slug = self.api.new_study()
        self.study = f"studies/{self.slug}/"
        self.browser = requests.Session()
        self.browser.trust_env = False
        self.browser.cookies.set(portal.cookie()["name"], portal.cookie()["value"])
        for state, value in (("pre", 100), ("post", 80)):
            self.api.upload(self.slug, table(value), host="a", state=state)

    def to_the_brim(self):
        """uploads and publishing are refused clearly, and pages and reports can still be read"""
        before = self._stored()
        with filled(self.disk):
            for size in (0, 1, 12):
                self._expect_refusal(self._send_raw, table(1, megabytes=size))
                self._expect_refusal(self._send_form, table(1, megabytes=size))
            self._expect_refusal(self.api.post, f"{self.study}reports/")
            assert self.api.get(f"{self.study}report.pdf").content.startswith(b"%PDF")
            assert self.api.json(f"{self.study}comparison/")["results"][0]["verdict"] == "worse"
            for page in ("", "uploads/", "reports/"):
                response = self.browser.get(f"{self.portal.url}/{self.study}{page}")
                assert response.status_code == 200, f"{page}: {response.status_code}"
            time.sleep(10)  # For the sweeps and heartbeats to meet it too.
            assert self._stored() == before

    def nearly(self):
        """a file that fits is taken, and one that does not is refused"""
        with filled(self.disk, leaving_mb=RESERVE_MB + 2):
            before = self._stored()
            for size in (3, 12):
                self._expect_refusal(self._send_raw, table(2, megabytes=size))
                self._expect_refusal(self._send_form, table(2, megabytes=size))
            assert self._stored() == before
            assert shutil.disk_usage(self.disk).free > (RESERVE_MB + 1) * MB, "Space is still held."
            assert self.api.upload(self.slug, table(2), **LABELS)["status"] == "parsed"

    def while_unpacking(self):
        """an archive that does not fit says so, and gives all its files when it is read again"""
        packed, sizes = io.BytesIO(), (1, 1, 12, 1, 1, 1)
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as files:
            for number, size in enumerate(sizes):
                files.writestr(f"{number}.csv", table(10 + number, megabytes=size))
        with filled(self.disk, leaving_mb=RESERVE_MB + 3):
            archive = self.api.upload(self.slug, packed.getvalue(), "logs.zip", **LABELS)
            assert archive["status"] == "failed", archive
            assert "space" in archive["error"], archive
            assert "Nothing was kept" not in archive["error"], archive
        self.api.post(f"{self.study}uploads/reread/", json={"outdated": True}).raise_for_status()
        archive = self.api.settled(archive["id"])
        assert (archive["status"], archive["members"]["parsed"]) == ("parsed", 6), archive

    def while_reading(self):
        """a file that was acknowledged just before is read whole once there is room"""
        rows = 100_000
        upload = self._send_raw(table(3, rows)).json()
        with filled(self.disk):
            time.sleep(20)
            if not isinstance(self.portal, TeamPortal):  # There the values go to another disk.
                assert self.api.json(f"uploads/{upload['id']}/")["status"] in ("queued", "parsing")
        upload = self.api.settled(upload["id"])
        assert (upload["status"], upload["value_count"]) == ("parsed", rows), upload

    def afterwards(self):
        """everything works again, in the same processes"""
        for process in self.portal.processes.values():
            process.check()
        wait_for(lambda: self.portal.health().get("status") == "ok", "health")
        for size in (0, 12):
            upload = self.api.upload(self.slug, table(1, megabytes=size), **LABELS)
            assert upload["status"] == "parsed", upload
        report = self.api.post(f"{self.study}reports/").json()
        wait_for(lambda: self.api.json(f"reports/{report['id']}/")["status"] == "ready", "a report")
        checked = self.portal.run("verify").stdout
        assert "are intact" in checked, checked
        assert not os.listdir(self.disk / "incoming")

    def _send_raw(self, content):
        return self.api.submit(self.slug, content, **LABELS)

    def _send_form(self, content):
        return self.api.post(f"{self.study}uploads/", LABELS, files={"file": ("a.csv", content)})

    def _expect_refusal(self, send, what):
        response = send(what)
        assert response.status_code == 507, f"{send.__name__}: {response} {response.text[:500]}"
        assert "Free some space" in response.json()["detail"]

    def _stored(self):
        folders = (self.disk / "files", self.disk / "incoming")
        files = {path for folder in folders for path in folder.rglob("*") if path.is_file()}
        return files, [
            self.api.json(self.study + rows)["count"] for rows in ("uploads/", "reports/")
        ]


def run(mode):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(small_disk(folder / "data"))
        env = {"BENCHSITE_RESERVE_MB": str(RESERVE_MB)}
        portal = Portal(folder, env=env)
        if mode == "team":
            portal = TeamPortal(folder, *map(stack.enter_context, (Postgres(), Redis())), env=env)
        trial = Trial(stack.enter_context(portal))
        steps = (trial.to_the_brim, trial.nearly, trial.while_unpacking, trial.while_reading)
        for step in (*steps, trial.afterwards):
            try:
                step()
            except Exception:
                print(portal.log()[-6000:])
                raise
            print(f"{mode}, {step.__name__.replace('_', ' ')}: {step.__doc__}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", choices=["team", "embedded"], help="by default, both")
    options = parser.parse_args()
    try:
        for mode in [options.mode] if options.mode else ["embedded", "team"]:
            run(mode)
    except CannotMount as error:
        print(f"Not run, because a tmpfs cannot be mounted here: {error}")


if __name__ == "__main__":
    main()
