"""Finding and running the outside programs that tests use."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import psutil
import pytest


def require(*names):
    """The path of the first of these programs that is installed. Without one, the test skips."""
    # Debian keeps PostgreSQL's server programs off the PATH.
    postgres = sorted(
        Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: -float(path.parent.name)
    )
    folders = os.pathsep.join([os.environ.get("PATH", ""), *map(str, postgres)])
    for name in names:
        if found := shutil.which(name, path=folders):
            return found
    return pytest.skip(f"{names[0]} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=300, pause=0.1):
    """Poll until the condition gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {seconds} s for {what}")
        time.sleep(pause)
    return result


class Process:
    """A server with a log file, which can be stopped, killed and started again."""

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = [str(part) for part in command], Path(log), options
        self.popen = None

    @property
    def running(self):
        return self.popen is not None and self.popen.poll() is None

    def start(self):
        if not self.running:
            with self.log.open("ab") as log:
                self.popen = subprocess.Popen(
                    self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
                )
        return self

    def output(self):
        return self.log.read_text(errors="replace") if self.log.exists() else ""

    def check(self):
        assert self.running, f"{self.command} has ended:\n{self.output()[-4000:]}"

    def stop(self, signal=15):
        """Ask it to end, and return its exit code."""
        if self.running:
            self.popen.send_signal(signal)
            try:
                self.popen.wait(30)
            except subprocess.TimeoutExpired:
                self.kill()
        return self.popen and self.popen.returncode

    def kill(self):
        """SIGKILL for the process and its children, as when a container or machine dies."""
        if not self.running:
            return
        parent = psutil.Process(self.popen.pid)
        parent.suspend()  # So that it starts no child meanwhile.
        for process in [*parent.children(recursive=True), parent]:
            try:
                process.kill()
            except psutil.NoSuchProcess:
                continue
        self.popen.wait()
