"""The agent's end of a job: start its worker, report on it, and see that nothing is left."""

from __future__ import annotations

import json
import logging
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from .home import Home
from .outbox import INTERRUPTED, Outbox
from .portal import Portal, Refused, Unreachable
from .processes import end_descendants, own_command

logger = logging.getLogger(__name__)

LOG_SIZE = 20_000
_SECONDS_TO_STOP = 45


class Supervisor:
    def __init__(self, home: Home, portal: Portal, job: dict[str, Any], interval: float) -> None:
        self.home, self.portal, self.job, self.interval = home, portal, job, interval
        self.outbox = Outbox(home, int(job["id"]))
        self.report: dict[str, Any] = {"phase": "Starting", "progress": 0, "log": ""}
        if job.get("together"):
            self.report["ready_for"] = 0
        self.ending: dict[str, str] = {}
        self._log_sent = ""

    def run(self) -> None:
        # Until the portal has heard a first beat it offers the job again, so nothing may run.
        if self._beat()["stop"]:
            self.outbox.open()
            self.outbox.close({"outcome": "stopped", "error": ""})
            return
        self.outbox.open()
        worker = subprocess.Popen(
            own_command("work", str(self.home.path)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=0x200 if sys.platform == "win32" else 0,  # CREATE_NEW_PROCESS_GROUP
        )
        listener = threading.Thread(target=self._listen, args=(worker,), daemon=True)
        listener.start()
        interrupted = True
        try:
            _send(worker, self.job)
            self._watch(worker, listener)
            interrupted = False
        finally:
            _end(worker)
            listener.join(5)
            self._close(worker.returncode, interrupted)

    def _watch(self, worker: subprocess.Popen[bytes], listener: threading.Thread) -> None:
        while listener.is_alive():
            try:
                answer = self._beat()
            except Unreachable as error:
                logger.debug("%s", error)
            except Refused as refusal:
                logger.warning("Job %s: %s", self.job["id"], refusal)
                return
            else:
                if answer["stop"]:
                    return
                _send(worker, answer)
            listener.join(self.interval)

    def _beat(self) -> Any:
        report = dict(self.report)
        log = report["log"]
        if log == self._log_sent:
            del report["log"]
        answer = self.portal.call("POST", f"agent/jobs/{self.job['id']}/heartbeat/", report)
        self._log_sent = log
        return answer

    def _listen(self, worker: subprocess.Popen[bytes]) -> None:
        assert worker.stdout
        with worker.stdout, suppress(ValueError):
            for event in map(json.loads, worker.stdout):
                if "outcome" in event:
                    self.ending = event
                elif "log" in event:
                    self.report["log"] = (self.report["log"] + event["log"])[-LOG_SIZE:]
                else:
                    self.report.update(event)

    def _close(self, code: int, interrupted: bool) -> None:
        crashed = {"outcome": "failed", "error": f"The job's process died (exit code {code})."}
        ending = self.ending or crashed
        if interrupted and ending["outcome"] == "stopped":
            ending = INTERRUPTED
        logger.info("Job %s %s. %s", self.job["id"], ending["outcome"], ending["error"])
        self.outbox.close({**self.report, **ending})


def _send(worker: subprocess.Popen[bytes], message: object) -> None:
    assert worker.stdin
    with suppress(OSError):
        worker.stdin.write(json.dumps(message).encode() + b"\n")
        worker.stdin.flush()


def _end(worker: subprocess.Popen[bytes]) -> None:
    assert worker.stdin
    with suppress(OSError):
        worker.stdin.close()
    with suppress(subprocess.TimeoutExpired):
        worker.wait(_SECONDS_TO_STOP)
    worker.kill()
    worker.wait()
    end_descendants()
