"""Hosts and guests as the systems that analysis takes."""

import re
from collections.abc import Collection

from benchsite.base.names import key_of
from results.analysis import dataset as data
from results.analysis.labels import KEY_MARK
from results.models import Study

Systems = dict[tuple[int, int | None], data.System]
_BARE_KEY = re.compile(r"[gh]\d+")


def system_key(host_id: int, guest_id: int | None) -> str:
    """For links. The mark keeps it apart from names, since a host may be called H12."""
    return KEY_MARK + (f"g{guest_id}" if guest_id else f"h{host_id}")


def key_named(systems: Collection[data.System], given: str) -> str:
    """The key of the system with this key or name. What matches none stays, and selects nothing."""
    if any(system.key == given for system in systems):
        return given
    by_name = {key_of(system.name): system.key for system in systems}
    # The timeline routes take a key without its mark, in a study where no name looks like one.
    if _BARE_KEY.fullmatch(given) and not any(map(_BARE_KEY.fullmatch, by_name)):
        return KEY_MARK + given
    return by_name.get(key_of(given), given)


def systems_of(study: Study) -> Systems:
    """Every host, each followed by its guests, by host and guest id."""
    rows = study.hosts.order_by("position", "id", "guests__position", "guests__id")
    found: Systems = {}
    for host_id, host, guest_id, guest in rows.values_list("id", "name", "guests", "guests__name"):
        found.setdefault((host_id, None), data.System(system_key(host_id, None), host, None))
        found[host_id, guest_id] = data.System(system_key(host_id, guest_id), host, guest)
    return found
