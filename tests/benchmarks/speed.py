"""Ingest, pages and the PDF at fleet size, beside LNT: python -m tests.benchmarks.speed"""

import statistics
import tempfile
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path

from tests.benchmarks import browsing, fleet, peers, stand
from tests.benchmarks.stand import verdict
from tests.benchmarks.workbench import Workbench, peak_megabytes
from tests.stack.services import Postgres

PARTS = ("peer", "tenfold")
TURNS = 5  # The machine's speed drifts, and both sides should feel that alike.


def against(work, ours, theirs, needed):
    """Print one line of seconds; `needed` is how many times faster Benchsite must be."""
    line = f"  {work:42} {ours:8.3f} s"
    if theirs:
        line += f"  peer {theirs:8.3f} s  {theirs / ours:6.2f} times as fast"
        if needed:
            line += f"  (needs {needed:g}: {verdict(theirs / ours >= needed)})"
    print(line, flush=True)


def measure(portal, runs):
    """Seconds by kind of work, and the workbench that took the runs one by one."""
    bench = Workbench(portal)
    times = {"ingest": bench.ingest(one_by_one(runs))} | reading_times(bench)
    return times | {"one file": Workbench(portal).ingest([fleet.table(runs)])}, bench


def one_by_one(runs):
    return [fleet.table([run]) for run in runs]


def reading_times(bench):
    times = {"overview": bench.overview()}
    times["compare"], times["compare again"] = bench.compare()
    return times | {"pdf": bench.pdf()}


def measure_in_turns(portal, team, runs, lnt_environment):
    """Our seconds and the peers'. Each side has the machine to itself, and a PostgreSQL."""
    with (
        Postgres(durable=True) if team else nullcontext() as postgres,
        peers.Lnt(peers.install_lnt(lnt_environment), portal.folder, postgres) as lnt,
    ):
        ours, theirs = defaultdict(list), defaultdict(list)
        for turn in range(TURNS):
            # LNT takes a share of the runs in the time that we take them all.
            portal.stop()
            share = runs[len(runs) * turn // TURNS : len(runs) * (turn + 1) // TURNS]
            theirs["ingest"].append(TURNS * lnt.ingest(share))
            lnt.tidy_up()
            bench = Workbench(portal.start())
            ours["ingest"].append(bench.ingest(one_by_one(runs)))
        for _ in range(TURNS):
            bench.wait_for_verdicts()
            pages = lnt.page_times()
            theirs["pages"].append(sum(pages))
            theirs["page"].append(statistics.median(pages))
            for work, seconds in reading_times(bench).items():
                ours[work].append(seconds)
        ours["one file"].append(Workbench(portal).ingest([fleet.table(runs)]))
        if postgres:
            bench.wait_for_verdicts()
            theirs["copy"].append(peers.copy_seconds(postgres, runs))
    return [{work: statistics.mean(each) for work, each in it.items()} for it in (ours, theirs)]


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
        team = mode == "team"
        if "peer" in parts:
            ours, theirs = measure_in_turns(portal, team, runs, lnt_environment)
        else:
            ours, theirs = measure(portal, runs)[0], {}
        report(ours, theirs, len(runs), team)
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
