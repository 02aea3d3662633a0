"""Assessing a large study in a child process, beside whatever the server holds in memory."""

from typing import Any

import django


def assess(study_id: int) -> dict[str, Any]:
    django.setup()
    # Models cannot be imported until then.
    from results.notifications import assessing

    return assessing.assess(study_id)
