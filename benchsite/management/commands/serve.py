import contextlib
import ipaddress
import signal
import socket
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from benchsite.embedded.lock import sole_use
from benchsite.embedded.web import listen, web_server
from benchsite.embedded.workers import running_workers
from benchsite.management.commands import prepare
from runners.agents.local import local_agent


class Command(prepare.Command):
    help = "Run the portal: web server and workers in one process."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 admits other machines")
        parser.add_argument(
            "--local-agent", action="store_true", help="let studies benchmark this machine"
        )

    def handle(self, *args: Any, demo: bool, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
            stack.enter_context(
                sole_use("Use that server, stop it, or set BENCHSITE_DATA_DIR to another folder.")
            )
            listener = stack.enter_context(listen(options["host"], options["port"]))
            url = _admit(listener)
            self.prepare(demo)
            server = web_server(listener)
            stack.enter_context(running_workers())
            if options["local_agent"]:
                stack.enter_context(local_agent(_own_url(listener)))
            self._greet(settings.PUBLIC_URL or url)
            connection.close()
            server.run()
        self.stdout.write("Benchsite has stopped.")

    def _greet(self, url: str) -> None:
        self.stdout.write(f"Benchsite is running at {url}/")
        self.stdout.write(f"Its data is in {settings.DATA_DIR}. Press Ctrl-C to stop.")
        self.invite(url)
        self.stdout.flush()


def _admit(listener: socket.socket) -> str:
    """Let Django answer under the listener's address, and return that address as a URL."""
    host, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(host)
    name = f"[{host}]" if address.version == 6 else host
    if address.is_unspecified:
        name = socket.gethostname()
    settings.ALLOWED_HOSTS.append(name)
    if not (address.is_loopback or settings.PUBLIC_URL or settings.EXTRA_HOSTS):
        settings.ALLOWED_HOSTS.append("*")  # Nobody has said what others call this machine.
    return f"http://{name}:{port}"


def _own_url(listener: socket.socket) -> str:
    if settings.BEHIND_TLS:
        return settings.PUBLIC_URL  # Plain HTTP would be redirected.
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
