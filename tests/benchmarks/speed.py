"""Ingest, pages and the PDF at fleet size, beside LNT: python -m tests.benchmarks.speed"""

import argparse
import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks import browsing, fleet, peers
from tests.benchmarks.workbench import Workbench, peak_megabytes
from tests.stack.portal import Portal, TeamPortal
from tests.stack.services import Postgres, Redis

PARTS = ("peer", "tenfold", "crowd")


def verdict(held):
    return "holds" if held else "MISSED"


def against(work, ours, theirs, needed):
    """Print one line of seconds; `needed` is how many times faster Benchsite must be."""
    line = f"  {work:42} {ours:8.3f} s"
    if theirs:
        line += f"  peer {theirs:8.3f} s  {theirs / ours:6.2f} times as fast"
        if needed:
            line += f"  (needs {needed:g}: {verdict(theirs / ours >= needed)})"
    print(line, flush=True)


def measure_peer(folder, postgres, runs, lnt_environment):
    with peers.Lnt(peers.install_lnt(lnt_environment), folder, postgres) as lnt:
        times = {"ingest": lnt.ingest(runs)}
        pages = lnt.page_times()
    times |= {"pages": sum(pages), "page": statistics.median(pages)}
    return times | ({"copy": peers.copy_seconds(postgres, runs)} if postgres else {})


def measure(portal, runs):
    """Seconds by kind of work, and the workbench that took the runs one by one."""
    bench = Workbench(portal)
    times = {"ingest": bench.ingest([fleet.table([run]) for run in runs])}
    times["overview"] = bench.overview()
    times["compare"], times["compare again"] = bench.compare()
    times["pdf"] = bench.pdf()
    times["one file"] = Workbench(portal).ingest([fleet.table(runs)])
    return times, bench


def report(ours, theirs, team):
    goal = (lambda times: times) if team else (lambda times: None)
    against("500 uploads of 200 values", ours["ingest"], theirs.get("ingest"), 10 if team else 5)
    against("the same values as one file, beside COPY", ours["one file"], theirs.get("copy"), 0.2)
    against("Overview, after new data", ours["overview"], theirs.get("pages"), 10 if team else 5)
    against("one system's Compare, after new data", ours["compare"], theirs.get("page"), goal(1))
    against("the same, repeated", ours["compare again"], theirs.get("page"), goal(3))
    against("PDF of all systems", ours["pdf"], theirs.get("pages"), goal(1))


def report_growth(portal, ours):
    with peak_megabytes(portal) as peaks:
        larger, bench = measure(portal, list(fleet.runs(500)))
        visits = browsing.visit_pages(portal, bench.slug)
    for work, seconds in larger.items():
        growth, most = seconds / ours[work], 1.5 if work.startswith("compare") else 12
        line = f"  ten times the size: {work:22} {seconds:8.3f} s  x {growth:.2f}"
        print(f"{line}  (at most {most}: {verdict(growth <= most)})")
    for path, (seconds, elements) in visits.items():
        print(f"  in Chromium: /{path:30} {seconds:6.2f} s  {elements:7,} elements")
    print(f"  peak MB: {dict(peaks)}  (at most 500: {verdict(max(peaks.values()) <= 500)})")


def run(mode, parts, lnt_environment):
    print(f"{mode} mode", flush=True)
    runs = list(fleet.runs())
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        postgres = stack.enter_context(Postgres(durable=True)) if mode == "team" else None
        theirs = measure_peer(folder, postgres, runs, lnt_environment) if "peer" in parts else {}
        portal = (
            TeamPortal(folder, postgres, stack.enter_context(Redis()))
            if postgres
            else Portal(folder)
        )
        ours, bench = measure(stack.enter_context(portal), runs)
        report(ours, theirs, team=bool(postgres))
        if "crowd" in parts:
            print(f"  20 readers and 4 uploaders for 30 s, no error: {dict(bench.crowd())}")
        if "tenfold" in parts:
            report_growth(portal, ours)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", choices=["team", "embedded"], help="by default, both")
    parser.add_argument("--without", nargs="+", choices=PARTS, default=[])
    parser.add_argument("--lnt", type=Path, help="a folder to keep LNT's environment in")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        for mode in [options.mode] if options.mode else ["team", "embedded"]:
            run(mode, set(PARTS) - set(options.without), options.lnt or Path(scratch))


if __name__ == "__main__":
    main()
