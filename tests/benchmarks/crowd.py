"""Readers beside uploaders: pages a second, and whether an uploader ever sees a stale answer."""

import itertools
import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks import fleet, stand
from tests.benchmarks.workbench import Workbench, browser_of

_COLLEAGUE = """
from benchsite.accounts.models import User
from results.models import Study
Study.objects.get().memberships.create(user=User.objects.get(username="colleague"), role="editor")
"""
PAGES = ("", "compare/", "systems/", "uploads/")
_hosts, _seeds = itertools.count(), itertools.count(1000)


def crowd(bench, readers, uploaders, seconds, reader):
    """How many requests of each kind were served. Any error is raised."""
    deadline = time.monotonic() + seconds

    def read(number):
        browser = browser_of(bench.portal, reader)
        for page in itertools.islice(itertools.cycle(PAGES), number, None):
            bench.read(page, "Fleet", browser)
            if time.monotonic() > deadline:
                return
            yield "pages"

    def upload(_):
        """Each adds runs to a system of its own, and looks for them at once."""
        api, host = bench.portal.api(), f"host-{next(_hosts):03}"
        for count in itertools.count(fleet.RUNS + 1):
            [run, *_] = fleet.runs(1, first=next(_seeds))
            done = api.upload(bench.slug, fleet.table([run._replace(host=host)]))
            assert done["status"] == "parsed", done
            [row] = api.json(f"studies/{bench.slug}/comparison/", host=host, page_size=1)["results"]
            assert row["baseline"]["n"] == count, f"A stale answer: {row}"
            if time.monotonic() > deadline:
                return
            yield "uploads"

    work = [*map(read, range(readers)), *map(upload, range(uploaders))]
    with ThreadPoolExecutor(len(work)) as pool:
        return sum(pool.map(Counter, work), Counter())


def main():
    parser = stand.arguments(__doc__)
    sizes = {"systems": 50, "readers": 20, "uploaders": 4, "seconds": 30}
    for name, default in sizes.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--programs", type=Path, help="the bin folder of another version to serve")
    options = parser.parse_args()
    env = options.programs and {"PATH": f"{options.programs.resolve()}:{os.environ['PATH']}"}
    for mode in options.mode:
        with stand.running(mode, env) as portal:
            bench = Workbench(portal)
            bench.ingest([fleet.table(fleet.runs(options.systems))])
            portal.token("colleague")
            portal.shell(_COLLEAGUE)
            for reader in ("colleague", "owner"):
                with stand.timing() as cost:
                    served = crowd(
                        bench, options.readers, options.uploaders, options.seconds, reader
                    )
                rates = (f"{served[it] / cost.seconds:.1f} {it}" for it in ("pages", "uploads"))
                who = "others read" if reader == "colleague" else "the uploader reads"
                print(f"  {who}: {' and '.join(rates)} a second, none stale, in {cost}")


if __name__ == "__main__":
    main()
