"""The first answer and events of a fleet over HTTP, beside Apache Otava on series in memory."""

import statistics

from results.analysis.history.simulation import METRICS
from tests.benchmarks import history, stand
from tests.results.analysis.fleets import four_events, simulate

LEAST_TIMES = 3


def otava_seconds(python, fleet):
    """A series for each host and metric, with the mean of each state's runs."""
    states, means = list(range(len(fleet.states))), fleet.values.mean(axis=2)
    series = [(states, own.tolist()) for host in means for own in host.T]
    return history.ask_otava(python, series)["seconds"]


def first_answer(api, slug, threshold):
    api.patch(f"studies/{slug}/", json={"threshold_pct": threshold}).raise_for_status()
    with stand.timing() as cost:
        answer = api.json(f"studies/{slug}/summary/", page_size=1)
        events = api.rows(f"studies/{slug}/events/")
    assert answer["verdict"] == "worse", answer
    assert events
    return cost


def main():
    parser = stand.arguments(__doc__)
    parser.add_argument("--hosts", type=int, default=500)
    parser.add_argument("--states", type=int, default=24)
    parser.add_argument("--runs", type=int, default=1, help="of each host in each state")
    parser.add_argument("--otava", metavar="FOLDER", help="where to keep Otava's environment")
    options = parser.parse_args()
    size = {"hosts": options.hosts, "months": options.states}
    fleet = simulate(0, four_events(0, **size), runs=options.runs, **size)
    otava = options.otava and history.install_otava(options.otava)
    for mode in options.mode:
        with stand.running(mode) as portal:
            api = portal.api()
            slug = api.new_study()
            assert api.upload(slug, fleet.table())["status"] == "parsed"
            models = (
                f"{h},{it['model']}\n" for h, it in zip(fleet.hosts, fleet.attributes, strict=True)
            )
            inventory = {"file": ("hosts.csv", "host,model\n" + "".join(models))}
            api.post(f"studies/{slug}/inventory/", files=inventory).raise_for_status()
            costs, peers = [], []
            for step in range(1, 8):  # In turns, because the machine's speed drifts.
                peers += [otava_seconds(otava, fleet)] if otava else []
                # A new threshold outdates the analysis, as new data would.
                costs.append(first_answer(api, slug, 3 + step / 100))
        ours = stand.Cost(
            *(statistics.median(getattr(c, k) for c in costs) for k in vars(costs[0]))
        )
        print(f"  {options.hosts * len(METRICS):,} series of {options.states}: {ours}")
        if peers:
            theirs = statistics.median(peers)
            times = theirs / ours.seconds
            print(f"  Otava {theirs:.3f} s: {times:.1f} times as fast", end=" ")
            print(f"(needs {LEAST_TIMES}: {stand.verdict(times >= LEAST_TIMES)})")


if __name__ == "__main__":
    main()
