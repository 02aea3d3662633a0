"""A whole portal as real processes, embedded or in team mode."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import requests
import yaml

from tests.stack.api import Api
from tests.stack.programs import Process, free_port, wait_for

ROOT = Path(__file__).resolve().parents[2]
_OWN_SETTINGS = ("BENCHSITE_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "CELERY_")
_NEW_USER = """
import json
from django.conf import settings
from django.test import Client
from knox.models import AuthToken
from benchsite.accounts.models import User
user, _ = User.objects.get_or_create(
    username={name!r}, defaults=dict(is_superuser={admin}, is_staff={admin})
)
client = Client()
client.force_login(user, "django.contrib.auth.backends.ModelBackend")
cookie = client.cookies[settings.SESSION_COOKIE_NAME]
print(json.dumps([AuthToken.objects.create(user)[1], cookie.key, cookie.value]))
"""


class Portal:
    """`benchsite serve` on a folder of its own. Use as a context manager."""

    def __init__(self, folder, *arguments, env=None, programs=Path(sys.executable).parent):
        self.folder, self.programs, self.port = Path(folder), Path(programs), free_port()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = self.folder / "data"
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(_OWN_SETTINGS)}
        self.env["PATH"] = os.pathsep.join([str(self.programs), os.environ["PATH"]])
        self.env |= {"BENCHSITE_DATA_DIR": str(self.data_dir), **(env or {})}
        self.processes = {}
        self.users = {}
        self.add_process("web", ["benchsite", "serve", "--port", self.port, *arguments])

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *error):
        self.stop()

    def add_process(self, name, command):
        log = self.folder / f"{name}.log"
        self.processes[name] = Process(command, log, env=self.env, cwd=self.folder)
        return self.processes[name]

    def start(self):
        """Start whatever is not running, and wait until /healthz is content."""
        for process in self.processes.values():
            process.start()
        wait_for(self._is_healthy, "the portal to become healthy", pause=0.2)
        return self

    def stop(self):
        for process in self.processes.values():
            process.stop()

    def kill(self):
        for process in self.processes.values():
            process.kill()

    def restart(self):
        self.stop()
        return self.start()

    def log(self):
        return "".join(process.output() for process in self.processes.values())

    def health(self):
        """The body of /healthz, or {} if the web server does not answer."""
        with requests.Session() as session:
            session.trust_env = False
            try:
                return session.get(f"{self.url}/healthz", timeout=10).json()
            except requests.RequestException:
                return {}

    def run(self, *arguments, check=True):
        """Run `benchsite ...` on this portal's data, and return the finished process."""
        command = ["benchsite", *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=300
        )
        assert not (check and done.returncode), f"{command} failed:\n{done.stdout}{done.stderr}"
        return done

    def shell(self, code):
        """Run Python with Django set up, and return what it printed."""
        return self.run("shell", "--no-imports", "-c", code).stdout.strip()

    def token(self, name="owner", admin=False):
        return self._user(name, admin)[0]

    def api(self, name="owner", admin=False):
        return Api(self.url, self.token(name, admin))

    def cookie(self, name="owner", admin=False):
        """A signed-in session, in the form that Playwright takes."""
        _, key, value = self._user(name, admin)
        return {"name": key, "value": value, "url": self.url}

    def _user(self, name, admin):
        if name not in self.users:
            self.users[name] = json.loads(self.shell(_NEW_USER.format(name=name, admin=admin)))
        return self.users[name]

    def _is_healthy(self):
        for process in self.processes.values():
            process.check()
        return self.health().get("status") == "ok"


class TeamPortal(Portal):
    """The commands of docker-compose.yml, as local processes named after its services."""

    def __init__(self, folder, postgres, redis, env=None):
        self.postgres, self.redis = postgres, redis
        urls = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        super().__init__(folder, env=urls | (env or {}))
        self.env["GUNICORN_CMD_ARGS"] = f"--bind 127.0.0.1:{self.port}"
        services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
        self.commands = {
            name: shlex.split(service["command"])
            for name, service in services.items()
            if "build" in service
        }
        self._preparation = self.commands.pop("migrate")
        for name, command in self.commands.items():
            self.add_process(name, command)

    def start(self):
        if not any(process.running for process in self.processes.values()):
            self.run(*self._preparation[1:])
        return super().start()
