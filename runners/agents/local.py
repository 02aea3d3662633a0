"""The agent that `benchsite serve --local-agent` runs on the portal's own machine."""

import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings

from benchsite.base.digests import digest
from runners.agent.home import Home
from runners.agent.processes import own_command
from runners.models import Machine


@contextmanager
def local_agent(url: str) -> Iterator[None]:
    """The agent keeps trying until the portal answers at the URL."""
    home, token = Home(settings.DATA_DIR / "agent"), secrets.token_urlsafe(32)
    home.create()
    home.remember(token=token)
    Machine.objects.update_or_create(is_local=True, defaults={"token_digest": digest(token)})
    command = own_command("run", "--url", url, "--home", str(home.path), "--attached")
    process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    try:
        yield
    finally:
        # Closing its input stops it, and so does the portal's death.
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=20)
        process.kill()
