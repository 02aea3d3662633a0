"""Each process's peak memory while a large study is stored, shown and reported on."""

from tests.benchmarks import fleet, stand
from tests.benchmarks.workbench import Workbench, peak_megabytes

MOST_MEGABYTES = 500
PAGES = ("", "?systems=all", "compare/", "compare/states/", "systems/", "checks/", "reports/")


def main():
    parser = stand.arguments(__doc__)
    parser.add_argument("--values", type=int, default=1_000_000)
    options = parser.parse_args()
    content = fleet.table(fleet.runs(options.values // (2 * fleet.RUNS * fleet.METRICS)))
    for mode in options.mode:
        with stand.running(mode) as portal, peak_megabytes(portal) as peaks:
            bench = Workbench(portal)
            bench.ingest([content])
            print(f"  stored: {dict(peaks)}", flush=True)
            for _ in range(2):  # The second analysis has to take the place of the first.
                bench.add_data()
                for page in PAGES:
                    bench.read(page, "Fleet")
                print(f"  shown: {dict(peaks)}", flush=True)
            bench.pdf(repeats=1)
            print(f"  reported on: {dict(peaks)}", flush=True)
            Workbench(portal).ingest([content])  # While the first study's analysis is kept.
        held = stand.verdict(max(peaks.values()) <= MOST_MEGABYTES)
        print(f"  peak MB: {dict(peaks)}  (at most {MOST_MEGABYTES}: {held})")


if __name__ == "__main__":
    main()
