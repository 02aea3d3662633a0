"""What people say of hosts and guests: model, site, ring. It is kept by their names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.db.models import QuerySet

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import key_of, tidy
from results.labels.labelling import checked_name
from results.models import Attribute, Guest, Host, Study
from results.studies.activity import record
from results.studies.locks import changing

MOST_NAMES = 100
Place = tuple[str, str]  # A host and its guest, which is blank for the host itself.
_DOMAIN = re.compile(r"(?:\.[a-z][\w-]*)+$", re.IGNORECASE)


def without_domain(host: str) -> str:
    return _DOMAIN.sub("", host) or host


class Inventory:
    """A study's attributes. esx01 finds those of esx01.example.com where no other host could."""

    def __init__(self, study: Study, hosts: Iterable[str]) -> None:
        self.values: dict[Place, dict[str, str]] = defaultdict(dict)
        for host, guest, name, value in study.attributes.values_list(
            "host", "guest", "name", "value"
        ):
            self.values[host, guest][name] = value
        self.known = set(map(key_of, hosts))
        listed = {host for host, _ in self.values}
        self._listed = _aliases(self.known, listed) if listed else {}

    def listed_as(self, host: str) -> str:
        return self._listed.get(key_of(host), key_of(host))

    def own(self, host: str, guest: str | None = None) -> dict[str, str]:
        return self.values.get((self.listed_as(host), key_of(guest or "")), {})

    def of(self, host: str, guest: str | None = None) -> dict[str, str]:
        """A guest has its host's too."""
        return dict(sorted((self.own(host) | self.own(host, guest)).items()))

    def awaited(self) -> list[str]:
        """The hosts that it lists and the study does not have."""
        return sorted({host for host, _ in self.values} - set(map(self.listed_as, self.known)))


def _aliases(hosts: set[str], listed: set[str]) -> dict[str, str]:
    alike: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((hosts - listed, listed - hosts)):
        for name in names:
            alike[without_domain(name)][side].append(name)
    return {
        ours[0]: theirs[0]
        for short, (ours, theirs) in alike.items()
        if len(ours) == len(theirs) == 1 and short in (*ours, *theirs)
    }


def inventory_of(study: Study) -> Inventory:
    return Inventory(study, study.hosts.values_list("name", flat=True))


class Applied(NamedTuple):
    systems: int
    names: list[str]
    awaited: list[str]  # Listed, and not in the study so far.
    unlisted: list[str]  # In the study, with no attribute.


def attributes_set(
    *, study: Study, actor: User | None, values: Mapping[Place, Mapping[str, str]]
) -> Applied:
    """A blank value removes the attribute. What is not mentioned stays."""
    wanted = {
        (checked_name(host, "host").casefold(), key_of(guest), _name(name)): (
            tidy(value) and checked_name(value, "value")
        )
        for (host, guest), own in values.items()
        for name, value in own.items()
    }
    with changing(study):
        _store(study, wanted)
        if study.attributes.order_by().values("name").distinct().count() > MOST_NAMES:
            raise Refusal(f"A study has at most {MOST_NAMES} attributes. Leave some columns out.")
        names = sorted({name for *_, name in wanted})
        whose = " / ".join(filter(None, *values)) if len(values) == 1 else f"{len(values)} systems"
        record(study, actor, "set", f"the attributes of {whose}: {', '.join(names)}")
        now = inventory_of(study)
        listed = {host for host, _ in now.values}
        hosts = study.hosts.values_list("name", flat=True)
        unlisted = [host for host in hosts if now.listed_as(host) not in listed]
    return Applied(len(values), names, now.awaited(), unlisted)


def _store(study: Study, wanted: dict[tuple[str, str, str], str]) -> None:
    """One machine keeps one entry, whether it is given with its domain or without."""
    inventory = inventory_of(study)
    ours = {
        given: host for host, given in _aliases(inventory.known, {k[0] for k in wanted}).items()
    }
    listed = {host for host, _ in inventory.values}
    stored = {(row.host, row.guest, row.name): row.pk for row in study.attributes.all()}
    rows: dict[tuple[str, str, str], str] = {}
    for (host, guest, name), value in wanted.items():
        entry = inventory.listed_as(ours.get(host, host))
        rows[entry if entry in listed else host, guest, name] = value
    replaced = [stored[key] for key in rows if key in stored]
    for start in range(0, len(replaced), 5000):
        Attribute.objects.filter(pk__in=replaced[start : start + 5000]).delete()
    new = (
        Attribute(study=study, host=host, guest=guest, name=name, value=value)
        for (host, guest, name), value in rows.items()
        if value
    )
    Attribute.objects.bulk_create(new, batch_size=1000)


def attribute_remove(*, study: Study, actor: User, name: str) -> None:
    with changing(study):
        if study.attributes.filter(name=key_of(name)).delete()[0]:
            record(study, actor, "removed", f"the attribute {key_of(name)}")


def follow(label: Host | Guest, host: str, guest: str = "") -> None:
    """Before a rename or merge gives it these names. What they have already wins."""
    inventory, rows = inventory_of(label.study), label.study.attributes.all()
    if isinstance(label, Guest):
        moving = rows.filter(host=inventory.listed_as(label.host.name), guest=label.key)
        _move(moving, rows, host=inventory.listed_as(host), guest=key_of(guest))
        return
    listed = {host for host, _ in inventory.values}
    afterwards = _aliases(inventory.known - {label.key} | {key_of(host)}, listed)
    moving = rows.filter(host=inventory.listed_as(label.name))
    _move(moving, rows, host=afterwards.get(key_of(host), key_of(host)))


def _move(moving: QuerySet[Attribute], rows: QuerySet[Attribute], **place: str) -> None:
    for row in moving:
        if rows.filter(**{"guest": row.guest, **place}, name=row.name).exclude(pk=row.pk).exists():
            row.delete()
        else:
            rows.filter(pk=row.pk).update(**place)


def _name(text: str) -> str:
    """A filter is written as model:R650;site:Oslo, so a name holds neither mark."""
    return checked_name(re.sub("[:;]", " ", text), "attribute").casefold()
