"""Ingest, pages and the PDF at fleet size, beside LNT: python -m tests.benchmarks.speed"""

import os
import statistics
import tempfile
from contextlib import nullcontext
from pathlib import Path

from tests.benchmarks import browsing, fleet, peers, stand
from tests.benchmarks.stand import verdict
from tests.benchmarks.workbench import Workbench, peak_megabytes
from tests.stack.services import Postgres

PARTS = ("peer", "tenfold")


def against(work, ours, theirs, needed):
    """Print one line of seconds; `needed` is how many times faster Benchsite must be."""
    line = f"  {work:42} {ours:8.3f} s"
    if theirs:
        line += f"  peer {theirs:8.3f} s  {theirs / ours:6.2f} times as fast"
        if needed:
            line += f"  (needs {needed:g}: {verdict(theirs / ours >= needed)})"
    print(line, flush=True)


def measure_peer(folder, team, runs, lnt_environment):
    """On a PostgreSQL of its own, whose tidying up afterwards must not fall into our time."""
    with Postgres(durable=True) if team else nullcontext() as postgres:
        with peers.Lnt(peers.install_lnt(lnt_environment), folder, postgres) as lnt:
            times = {"ingest": lnt.ingest(runs)}
            pages = lnt.page_times()
        times |= {"copy": peers.copy_seconds(postgres, runs)} if postgres else {}
    os.sync()
    return times | {"pages": sum(pages), "page": statistics.median(pages)}


def measure(portal, runs):
    """Seconds by kind of work, and the workbench that took the runs one by one."""
    bench = Workbench(portal)
    times = {"ingest": bench.ingest([fleet.table([run]) for run in runs])}
    times["overview"] = bench.overview()
    times["compare"], times["compare again"] = bench.compare()
    times["pdf"] = bench.pdf()
    times["one file"] = Workbench(portal).ingest([fleet.table(runs)])
    return times, bench


def report(ours, theirs, uploads, team):
    goal = (lambda times: times) if team else (lambda times: None)
    against(
        f"{uploads} uploads of 200 values", ours["ingest"], theirs.get("ingest"), 10 if team else 5
    )
    against("the same values as one file, beside COPY", ours["one file"], theirs.get("copy"), 0.2)
    against("Overview, after new data", ours["overview"], theirs.get("pages"), 10 if team else 5)
    against("one system's Compare, after new data", ours["compare"], theirs.get("page"), goal(1))
    against("the same, repeated", ours["compare again"], theirs.get("page"), goal(3))
    against("PDF of all systems", ours["pdf"], theirs.get("pages"), goal(1))


def report_growth(portal, ours, systems):
    with peak_megabytes(portal) as peaks:
        larger, bench = measure(portal, list(fleet.runs(systems)))
        visits = browsing.visit_pages(portal, bench.slug)
        bench.wait_for_verdicts()
    for work, seconds in larger.items():
        growth, most = seconds / ours[work], 1.5 if work.startswith("compare") else 12
        line = f"  ten times the size: {work:22} {seconds:8.3f} s  x {growth:.2f}"
        print(f"{line}  (at most {most}: {verdict(growth <= most)})")
    for path, (seconds, elements) in visits.items():
        print(f"  in Chromium: /{path:30} {seconds:6.2f} s  {elements:7,} elements")
    print(f"  peak MB: {dict(peaks)}  (at most 500: {verdict(max(peaks.values()) <= 500)})")


def run(mode, parts, systems, lnt_environment):
    runs = list(fleet.runs(systems))
    with stand.running(mode) as portal:
        team, theirs = mode == "team", {}
        if "peer" in parts:
            portal.stop()
            theirs = measure_peer(portal.folder, team, runs, lnt_environment)
            portal.start()
        with stand.timing() as cost:
            ours, _ = measure(portal, runs)
        report(ours, theirs, len(runs), team)
        print(f"  all of it: {cost}")
        if "tenfold" in parts:
            report_growth(portal, ours, 10 * systems)


def main():
    parser = stand.arguments(__doc__)
    parser.add_argument("--systems", type=int, default=50)
    parser.add_argument("--without", nargs="+", choices=PARTS, default=[])
    parser.add_argument("--lnt", type=Path, help="a folder to keep LNT's environment in")
    options = parser.parse_args()
    parts = set(PARTS) - set(options.without)
    with tempfile.TemporaryDirectory() as scratch:
        for mode in options.mode:
            run(mode, parts, options.systems, options.lnt or Path(scratch))


if __name__ == "__main__":
    main()
