"""fio reports of machines that run at once, one after another, or as twins."""

import json
from datetime import UTC, datetime

from results.labels.combinations import combination_create
from tests.intake import queue, work

START, DAY = 1_780_000_000, 86_400


def job(iops, depth=16, tail=3):
    latency = {"min": 9000, "max": 900_000_000, "mean": 1e9 * depth / iops, "stddev": 800.0}
    done = {"io_bytes": round(30 * iops * 4096), "bw_bytes": round(iops * 4096), "iops": iops}
    done |= {"runtime": 30_000, "total_ios": round(30 * iops), "lat_ns": latency}
    done["clat_ns"] = latency | {"percentile": {"99.000000": int(tail * latency["mean"])}}
    options = {"rw": "randread", "bs": "4k", "iodepth": str(depth), "ioengine": "libaio"}
    idle = {"io_bytes": 0, "bw_bytes": 0, "iops": 0.0, "runtime": 0, "total_ios": 0}
    named = {"jobname": "job", "groupid": 0, "error": 0, "job options": options | {"direct": "1"}}
    return named | {"read": done, "write": idle}


def report(iops, second=None, zone_hours=0, **settings):
    """`second` is when it ended, if it says so."""
    head = {"fio version": "fio-3.36"}
    if second is not None:
        clock = datetime.fromtimestamp(START + second + 3600 * zone_hours, UTC)
        head |= {"timestamp": START + second, "time": clock.ctime()}
    return json.dumps(head | {"jobs": [job(iops, **settings)]})


def client_server(rates, second):
    clients = [job(iops) | {"hostname": name} for name, iops in rates.items()]
    everyone = job(sum(rates.values())) | {"jobname": "All clients"}
    head = {"fio version": "fio-3.36", "timestamp": START + second}
    return json.dumps(head | {"client_stats": [*clients, everyone]})


def run(study, state, rates, second, *, apart=0, load="", **settings):
    """Rates are by "host" or "host/guest". Each starts `apart` seconds after the one before."""
    for place, (name, iops) in enumerate(rates.items()):
        host, _, guest = name.partition("/")
        ended = None if second is None else second + place * apart
        content, filename = report(iops, ended, **settings), f"{guest or host}.json"
        queue(study, content, filename, host=host, guest=guest, state=state, load=load)
    work()
    study.refresh_from_db()


def uneven_cluster(study, prefix="hv/"):
    """The total falls from 100,000 to 80,000 while three of four members gain."""
    names = [f"{prefix}vm{n}" for n in range(1, 5)]
    run(study, "before", dict(zip(names, (85_000, 4000, 5000, 6000), strict=True)), 0, apart=1)
    run(study, "after", dict(zip(names, (23_000, 18_000, 19_000, 20_000), strict=True)), DAY)


def twin_machines(study, first="esx01", second="esx02"):
    """The second is 12 % slower."""
    for n in range(3):
        run(study, "before", {first: 10_000 + 10 * n}, 100 * n)
        run(study, "after", {second: 0.88 * (10_000 + 10 * n)}, DAY + 100 * n)


def combined_machines(study, actor):
    """The total Rack loses 20 %, and the twins ESX 12 %."""
    uneven_cluster(study, prefix="")
    twin_machines(study)
    hosts = ["vm1", "vm2", "vm3", "vm4"]
    combination_create(study=study, actor=actor, kind="total", name="Rack", hosts=hosts)
    combination_create(study=study, actor=actor, kind="twins", name="ESX", hosts=["esx01", "esx02"])
