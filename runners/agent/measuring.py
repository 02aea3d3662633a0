"""A benchmark's warm-up and repetitions."""

from __future__ import annotations

import glob
import os
import subprocess
import time
from pathlib import Path

from .benchmarks.base import Benchmark, Command, Context
from .channel import Channel
from .errors import AgentError
from .facts import machine_facts
from .outbox import Outbox
from .settings import Settings
from .telemetry import CpuMeter
from .tool import running

MOST_FILES = 100


def measure(
    benchmark: Benchmark, settings: Settings, context: Context, channel: Channel, outbox: Outbox
) -> None:
    command = benchmark.command(settings, context)
    for name, text in command.inputs.items():
        (context.scratch / name).write_bytes(text.encode())
    expected = command.seconds or benchmark.seconds(settings)
    runner = _Runner(benchmark.name, command, context.scratch, channel, expected)
    warmups, repetitions = channel.job["warmup_runs"], channel.job["repetitions"]
    channel.log(subprocess.list2cmdline(command.arguments))
    together, failures = channel.job.get("together"), []
    for index in range(warmups + repetitions):
        if together:
            channel.wait_for_start(index + 1)
        number = index - warmups + 1
        phase = f"Run {number} of {repetitions}" if number > 0 else "Warming up"
        channel.tell(phase=phase)
        channel.log(phase)
        try:
            files, cpu = runner.run(index, warmups + repetitions)
        except AgentError as error:
            if not together:
                raise
            # The others' later rounds are worth nothing without this machine.
            channel.log(str(error))
            failures += [f"Run {number} failed. {error}"] * (number > 0)
            continue
        if number > 0:
            outbox.add_run(number, files, {"facts": machine_facts(), "cpu": cpu})
            channel.tell(runs_ended=number)
    if failures:
        raise AgentError(failures[0])


class _Runner:
    def __init__(
        self, name: str, command: Command, folder: Path, channel: Channel, expected: int
    ) -> None:
        self.name, self.command, self.folder, self.channel = name, command, folder, channel
        self.expected = max(expected, 1)
        self.limit = channel.job["timeout_seconds"] or 2 * expected + 300

    def run(self, index: int, total: int) -> tuple[list[Path], list[list[float]]]:
        command, report = self.command, self.folder / self.command.report
        report.unlink(missing_ok=True)
        before = self._collectable()
        output = command.report if command.prints_report else ".output"
        meter, start = CpuMeter(), time.monotonic()
        with running(command.arguments, self.folder, output) as tool:
            while tool.process.poll() is None:
                self.channel.check()
                elapsed = time.monotonic() - start
                if elapsed > self.limit:
                    raise AgentError(
                        f"{self.name} was stopped at the time limit of {self.limit:,} s. "
                        + tool.last_words()
                    )
                meter.sample()
                tool.relay(self.channel, errors_only=command.prints_report)
                self.channel.tell(progress=(index + min(elapsed / self.expected, 0.99)) / total)
                time.sleep(0.25)
            cpu = meter.finish()
        self.channel.check()
        tool.relay(self.channel, errors_only=command.prints_report)
        if code := tool.process.returncode:
            raise AgentError(f"{self.name} exited with code {code}. {tool.last_words(report)}")
        # An old file that the command left alone is an earlier run's result.
        fresh = [path for path, mark in self._collectable().items() if before.get(path) != mark]
        if not fresh:
            wanted = command.collect or command.report
            raise AgentError(f"{self.name} ended without writing {wanted}. {tool.last_words()}")
        if len(fresh) > MOST_FILES:
            raise AgentError(f"{command.collect} matches over {MOST_FILES} new files. Narrow it.")
        return sorted(fresh), cpu

    def _collectable(self) -> dict[Path, tuple[int, int]]:
        pattern = self.command.collect or self.command.report
        paths = map(Path, glob.glob(os.path.join(glob.escape(str(self.folder)), pattern)))
        sizes = {path: path.stat() for path in paths if path.is_file()}
        return {path: (s.st_mtime_ns, s.st_size) for path, s in sizes.items() if s.st_size}
