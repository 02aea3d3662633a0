"""Waitress, set up for large uploads."""

import errno
import json
import socket
import tempfile
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.core.signals import request_finished
from django.core.wsgi import get_wsgi_application
from django.db import connection
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import ThreadedTaskDispatcher
from waitress.utilities import RequestEntityTooLarge

from benchsite.base.errors import Refusal, not_stored, too_large
from benchsite.base.storage import FORM_OVERHEAD

_THREADS = 12  # For reads, and as many for writes.


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OverflowError:
        raise CommandError("--port takes a number from 0 to 65535.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is in use by another program. Choose another with --port."
            ) from None
        raise CommandError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None


def web_server(listener: socket.socket) -> Any:
    tempfile.tempdir = str(settings.FILE_UPLOAD_TEMP_DIR)  # Where waitress keeps large bodies.
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        ident="Benchsite",
        threads=_THREADS,
        connection_limit=400,
        asyncore_use_poll=True,
        recv_bytes=2**18,
        max_request_body_size=settings.MAX_FILE_BYTES + FORM_OVERHEAD,
        # Django reads the proxy's headers itself, and only when told that there is a proxy.
        clear_untrusted_proxy_headers=settings.PROXIES == 0,
    )
    server.channel_class = _Channel
    server.task_dispatcher = _Lanes(server.task_dispatcher)
    request_finished.connect(_drop_page_cache)
    return server


def _drop_page_cache(**_: Any) -> None:
    """SQLite keeps 2 MB for each idle thread, of pages that the system has cached anyway."""
    if connection.vendor == "sqlite" and connection.connection:
        connection.connection.execute("PRAGMA shrink_memory")


class _Lanes:
    """SQLite has one writer. Those who wait for it must not take the threads that reads need."""

    def __init__(self, reads: ThreadedTaskDispatcher) -> None:
        self.reads, self.writes = reads, ThreadedTaskDispatcher()
        self.writes.set_thread_count(_THREADS)

    def add_task(self, channel: HTTPChannel) -> None:
        method = getattr(channel.requests[0], "command", None)  # A malformed request has none.
        (self.reads if method in ("GET", "HEAD") else self.writes).add_task(channel)

    def shutdown(self) -> None:
        self.reads.shutdown()
        self.writes.shutdown()


class _Answer:
    """A refusal in the form of waitress's own errors, but with the API's body."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        body = json.dumps({"detail": self.refusal.detail, "code": self.refusal.code})
        headers = [("Content-Type", "application/json")]
        return f"{self.refusal.status} Refused", headers, body.encode()


class _Parser(HTTPRequestParser):  # type: ignore[misc]
    """Waitress stores a whole body before Django sees it, so it meets these two faults first."""

    error: Any

    def received(self, data: bytes) -> int:
        try:
            consumed: int = super().received(data)
        except OSError as error:
            self.error, self.completed = _Answer(not_stored(error)), True
            return len(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error, self.expect_continue = _Answer(too_large(settings.MAX_FILE_BYTES)), False
            return len(data)
        return consumed


class _Channel(HTTPChannel):  # type: ignore[misc]
    parser_class = _Parser
