"""Export, import and delete a million values: python -m tests.benchmarks.transfer [--team]"""

import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from tests.stack.portal import Portal, TeamPortal
from tests.stack.services import Postgres, Redis

METRICS = 100
# 5,000 more runs of each state.
MULTIPLY = """
import random
from django.db import transaction
from results.datasets.value_rows import add_values
from results.models import Metric, Run
metrics = list(Metric.objects.values_list("pk", flat=True))
shared = Run.objects.values("study_id", "upload_id", "host_id", "condition_id", "tool")
with transaction.atomic():
    runs = [Run(key=f"{s}-{n}", **run) for s, run in enumerate(shared) for n in range(5000)]
    for run in Run.objects.bulk_create(runs):
        add_values([(run.pk, m, None, None, random.gauss(99, 2), 0, 0) for m in metrics])
"""


@contextmanager
def measured(what, portal):
    def cpu():
        return sum(sum(each.cpu_times()[:2]) for each in _servers(portal))

    started, cpu_before = time.monotonic(), cpu()
    yield
    memory = max(each.memory_info().rss for each in _servers(portal)) / 2**20
    took, used = time.monotonic() - started, cpu() - cpu_before
    print(f"{what}: {took:.1f} s ({used:.1f} s of the portal's CPU), then {memory:.0f} MB in use")


def _servers(portal):
    tops = [psutil.Process(each.popen.pid) for each in portal.processes.values()]
    return [each for top in tops for each in (top, *top.children(recursive=True))]


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if "--team" in sys.argv:
            services = stack.enter_context(Postgres()), stack.enter_context(Redis())
            portal = stack.enter_context(TeamPortal(folder / "portal", *services))
        else:
            portal = stack.enter_context(Portal(folder / "portal"))
        api, archive = portal.api(), folder / "study.zip"
        slug = api.new_study("Large")
        rows = (f"A,{state},m{n},99\n" for state in ("Pre", "Post") for n in range(METRICS))
        api.upload(slug, "host,state,metric,value\n" + "".join(rows))
        with measured("Filling", portal):
            portal.shell(MULTIPLY)
        with measured("Export", portal), archive.open("wb") as file:
            file.writelines(api.get(f"studies/{slug}/export/", stream=True).iter_content(2**16))
        with measured(f"Import of {archive.stat().st_size / 2**20:.0f} MB", portal):
            made = api.post("study-imports/", data=archive.read_bytes(), timeout=600)
            assert made.status_code == 201, made.text
        copy = f"studies/{made.json()['slug']}/"
        assert api.json(f"{copy}measurements/", page_size=1)["count"] == 1_000_200
        with measured("Deletion", portal):
            assert api.delete(f"{copy}?confirm=Large", timeout=600).status_code == 204


if __name__ == "__main__":
    main()
