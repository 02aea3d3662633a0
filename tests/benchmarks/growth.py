"""What ten times as many states, hosts, workloads, archive members or studies cost."""

import itertools
import time

from tests.benchmarks import archive, stand
from tests.benchmarks.workbench import browser_of
from tests.stack.programs import wait_for

MOST_GROWTH = 12
_PAGES = ("", "compare/", "compare/states/", "systems/", "checks/", "uploads/")
_ROUTES = ("summary/", "comparison/", "comparison/states/", "gate/")
_thresholds = itertools.cycle((3.01, 3.02))
_values = (100 + number * 37 % 101 / 50 for number in itertools.count())


def table(places):
    """Three runs of six metrics for each host, state and workload."""
    lines = (
        f"{host},{state},{workload},metric {metric},{next(_values)},higher,storage\n"
        for host, state, workload in places
        for metric in range(6)
        for _ in range(3)
    )
    return "host,state,workload,metric,value,better,category\n" + "".join(lines)


def states(count):
    return ((f"host-{host}", f"build {state}", "") for state in range(count) for host in range(4))


def hosts(count):
    return ((f"host-{host}", state, "") for state in ("Pre", "Post") for host in range(count))


def runners(count):
    """A new host for each state, as from a CI system."""
    return ((f"runner-{number}", f"build {number}", "") for number in range(count))


def workloads(count):
    """None has a partner on the other side."""
    return (
        ("host", state, f'"4k random read, queue depth {2 * number + side + 1}"')
        for side, state in enumerate(("Pre", "Post"))
        for number in range(count // 2)
    )


def of_one_study(places):
    def measure(portal, count):
        api, browser = portal.api(), browser_of(portal)
        slug, content = api.new_study(), table(places(count))
        with stand.timing() as cost:
            upload = api.upload(slug, content)
        assert upload["status"] == "parsed", upload
        yield "upload", cost, len(content)

        edited = time.monotonic()

        def outdate():
            """As new data would, so that each request pays for its own analysis, and no other."""
            nonlocal edited
            if time.monotonic() - edited > 1:  # The background analysis may have begun.
                wait_for(lambda: all(it["verdict"] for it in api.rows("studies/")), "the answers")
            edited = time.monotonic()
            change = {"threshold_pct": next(_thresholds)}
            api.patch(f"studies/{slug}/", json=change).raise_for_status()

        for route in _ROUTES:
            yield _fetched(api, f"studies/{slug}/", route, "API ", outdate)
        for page in _PAGES:
            yield _fetched(browser, f"{portal.url}/studies/{slug}/", page, "page /", outdate)

    return measure


def members(portal, count):
    yield "until the answer", archive.until_the_answer(portal.api(), archive.reports(count)), count


def studies(portal, count):
    """Those of a user who has no others."""
    name = f"owner-of-{count}"
    api, browser = portal.api(name), browser_of(portal, name)
    sent = [api.submit(api.new_study(f"Study {n}"), table(hosts(2))).json() for n in range(count)]
    assert all(api.settled(upload["id"])["status"] == "parsed" for upload in sent)
    yield _fetched(api, "", "studies/", "API ")
    yield _fetched(browser, f"{portal.url}/", "", "page /")


def _fetched(session, base, path, kind, prepare=lambda: None):
    """The median of three."""
    costs = []
    for _ in range(3):
        prepare()
        with stand.timing() as cost:
            response = session.get(base + path)
        assert response.status_code == 200, f"{path}: {response.status_code} {response.text[:300]}"
        costs.append(cost)
    return kind + path, sorted(costs, key=lambda cost: cost.seconds)[1], len(response.content)


SHAPES = {
    "states": (of_one_study(states), 20),
    "hosts": (of_one_study(hosts), 100),
    "runners": (of_one_study(runners), 20),
    "workloads": (of_one_study(workloads), 150),
    "members": (members, 100),
    "studies": (studies, 15),
}


def main():
    parser = stand.arguments(__doc__)
    parser.add_argument("--shape", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--size", type=int, help="the smaller of the two")
    options = parser.parse_args()
    for mode in options.mode:
        with stand.running(mode) as portal:
            list(SHAPES["states"][0](portal, 4))  # Imports and templates are loaded once.
            for shape in options.shape:
                measure, size = SHAPES[shape][0], options.size or SHAPES[shape][1]
                print(f"  {size:,} and {10 * size:,} {shape}")
                small, large = (list(measure(portal, count)) for count in (size, 10 * size))
                for (work, before, few), (_, after, many) in zip(small, large, strict=True):
                    longer, bulk = after.seconds / before.seconds, many / few
                    held = stand.verdict(max(longer, bulk) <= MOST_GROWTH)
                    growth = f"x {longer:4.1f}, bytes x {bulk:4.1f}"
                    print(f"    {work:23}{before} {after}  {growth}: {held}")


if __name__ == "__main__":
    main()
