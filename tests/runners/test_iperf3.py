"""iperf3 between two real agents, on loopback."""

import socket

import pytest

from runners.agent.config import read_config
from runners.agent.errors import AgentError
from tests.runners.machines import QUICK_PORTAL, Lab
from tests.stack.programs import free_port, require

SERVER = {"host": "Far"}


@pytest.fixture(scope="module")
def quick_portal(new_portal):
    require("iperf3")
    with new_portal(env=QUICK_PORTAL) as running:
        yield running


@pytest.fixture
def lab(quick_portal, tmp_path):
    with Lab(quick_portal, tmp_path) as opened:
        yield opened


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.stack
def test_two_agents_give_a_delta_and_the_server_listens_only_meanwhile(lab):
    port = free_port()
    near, far = lab.enrol(), lab.enrol("Far", config=f"[iperf3]\nlisten = 127.0.0.1:{port}\n")
    assert not is_listening(port)
    settings = {"seconds": 1, "streams": 2, "rate_mbps": 50}
    first = lab.post(
        "{study}/plans/",
        state="Before",
        systems=[{"host": "HV"}, SERVER],
        benchmarks=[{"benchmark": "iperf3", "settings": settings, "server": SERVER}],
        repetitions=2,
        warmup_runs=0,
    )
    assert lab.ended(first["id"], "plans")["counts"] == {"done": 1}
    second = lab.post(f"plans/{first['id']}/repeat/", state="After")
    assert lab.ended(second["id"], "plans")["counts"] == {"done": 1}

    (row,) = (row for row in lab.rows("comparison") if row["metric"] == "throughput")
    assert (row["host"], row["target"], row["category"]) == ("HV", "Far", "network")
    assert (row["baseline"]["n"], row["candidate"]["n"]) == (2, 2)
    assert row["change_pct"] == pytest.approx(0, abs=25)
    assert {(job["server"]["host"], *job["generators"]) for job in lab.rows("jobs")} == {("Far",)}
    far.wait_until_clean()
    near.wait_until_clean()
    assert not is_listening(port)

    # The server is no maker of load, so a later job does not inherit it.
    probe = lab.ended(lab.queue({"seconds": 1}, benchmark="probe"))
    assert (probe["status"], probe["server"], probe["generators"]) == ("done", None, [])


@pytest.mark.stack
def test_a_job_needs_a_server_whose_owner_allows_it(lab):
    port = free_port()
    lab.enrol(), lab.enrol("Shut")
    far = lab.enrol("Far", config=f"[iperf3]\nlisten = 127.0.0.1:{port}\n")
    job = {"host": "HV", "state": "Before", "benchmark": "iperf3"}
    for given, words in (
        ({}, "needs a server"),
        ({"server": {"host": "Shut"}}, "[iperf3]"),
        ({"server": {"host": "127.0.0.1"}}, "has no agent"),
        ({"server": SERVER, "settings": {"address": "127.0.0.1"}}, "no such setting"),
        ({"server": SERVER, "host": "Far"}, "its own server"),
        ({"server": SERVER, "benchmark": "probe"}, "takes no server"),
    ):
        assert words in str(lab.post("{study}/jobs/", 400, **job | given))

    # The agent goes by its own file, whatever the portal last heard.
    (far.home / "agent.ini").write_text("")
    ended = lab.ended(lab.queue({"seconds": 1}, benchmark="iperf3", server=SERVER))
    assert ended["status"] == "failed"
    assert "The iperf3 server on Far did not start" in ended["error"]
    assert not is_listening(port)


@pytest.mark.parametrize("listen", ["0.0.0.0:5201", "localhost:5201", "127.0.0.1", "127.0.0.1:22"])
def test_listening_takes_one_address_and_an_ordinary_port(tmp_path, listen):
    (tmp_path / "agent.ini").write_text(f"[iperf3]\nlisten = {listen}\n")
    with pytest.raises(AgentError, match="listen"):
        read_config(tmp_path)
