"""What Benchsite is measured against: LLVM LNT, and PostgreSQL's own COPY."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import requests

from tests.benchmarks import fleet
from tests.stack.programs import Process, free_port, wait_for

PACKAGES = ("llvm-lnt==0.4.21", "gunicorn", "psycopg2-binary")
SCHEMA = {
    "format_version": "2",
    "name": "bench",
    "metrics": [{"name": "score", "type": "Real", "bigger_is_better": True}],
    "run_fields": [{"name": "llvm_project_revision", "order": True}],
}


def install_lnt(folder):
    """In an environment of its own, because it pins an old SQLAlchemy. Returns its programs."""
    programs = Path(folder) / "bin"
    if not (programs / "lnt").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", *PACKAGES], check=True)
    return programs


class Lnt:
    """On the given PostgreSQL server, or else on SQLite. Use as a context manager."""

    def __init__(self, programs, folder, postgres=None):
        home, port = Path(folder) / "lnt", free_port()
        create = [programs / "lnt", "create", home, "--api-auth-token", "token"]
        self.database = postgres and postgres.new_database()
        if self.database:
            server, _, database = self.database.rpartition("/")
            create += ["--db-dir", server, "--default-db", database]
        subprocess.run(create, check=True, capture_output=True)
        (home / "schemas" / "bench.yaml").write_text(json.dumps(SCHEMA))
        (home / "application.py").write_text((home / "lnt.wsgi").read_text())
        command = [programs / "gunicorn", "-b", f"127.0.0.1:{port}", "application:application"]
        self.process = Process(command, home / "log", cwd=home)
        self.url = f"http://127.0.0.1:{port}"
        self.http = requests.Session()
        self.http.trust_env = False
        self.run_ids = {}

    def __enter__(self):
        self.process.start()
        wait_for(self._answers, "LNT")
        return self

    def __exit__(self, *error):
        self.process.stop()

    def _answers(self):
        self.process.check()
        try:
            return self.http.get(self.url, timeout=30).ok
        except requests.ConnectionError:
            return False

    def ingest(self, runs):
        """Seconds, with regression detection off, which is its fastest setting."""
        bodies = [json.dumps(self._report(run)) for run in runs]

        def send():
            for run, body in zip(runs, bodies, strict=True):
                response = self.http.post(
                    f"{self.url}/api/db_default/v4/bench/runs?merge=append&ignore_regressions=1",
                    body,
                    headers={"AuthToken": "token"},
                    allow_redirects=False,
                )
                assert response.status_code == 301, response.text
                path = urlsplit(response.headers["Location"]).path
                self.run_ids[run.host, run.state] = path.rpartition("/")[2]

        return fleet.timed(send)

    def tidy_up(self):
        """Now, or it would fall into the other side's time."""
        if self.database:
            with psycopg.connect(self.database, autocommit=True) as database:
                database.execute("VACUUM ANALYZE")
                database.execute("CHECKPOINT")
        os.sync()

    def page_times(self):
        """Seconds for each machine's comparison page."""

        def read(host):
            before, after = (self.run_ids[host, state] for state in fleet.STATES)
            response = self.http.get(f"{self.url}/db_default/v4/bench/{after}?compare_to={before}")
            assert "metric 199" in response.text

        hosts = list(dict.fromkeys(host for host, _ in self.run_ids))
        read(hosts[0])
        return [fleet.timed(lambda host=host: read(host)) for host in hosts]

    @staticmethod
    def _report(run):
        moment = "2026-01-01 00:00:00"
        revision = str(fleet.STATES.index(run.state) + 1)
        return {
            "format_version": "2",
            "machine": {"name": run.host},
            "run": {"start_time": moment, "end_time": moment, "llvm_project_revision": revision},
            "tests": [{"name": f"metric {n}", "score": v} for n, v in enumerate(run.values)],
        }


def copy_seconds(postgres, runs):
    """COPY of ready-made rows into a table with two foreign keys and a unique index."""
    rows = "".join(
        f"{number}\t{metric}\t{value}\n"
        for number, run in enumerate(runs)
        for metric, value in enumerate(run.values)
    )
    with psycopg.connect(postgres.new_database(), autocommit=True) as database:
        for name, count in (("run", len(runs)), ("metric", fleet.METRICS)):
            database.execute(f"CREATE TABLE {name} (id bigint PRIMARY KEY)")
            database.execute(f"INSERT INTO {name} SELECT generate_series(0, {count})")
        database.execute(
            "CREATE TABLE result (id bigserial PRIMARY KEY, run bigint REFERENCES run, "
            "metric bigint REFERENCES metric, value float8, UNIQUE (run, metric))"
        )

        def load():
            with database.cursor().copy("COPY result (run, metric, value) FROM STDIN") as copy:
                copy.write(rows)

        return fleet.median_time(load, lambda: database.execute("TRUNCATE result"), repeats=3)
