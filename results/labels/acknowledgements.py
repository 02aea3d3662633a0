"""Events of a history that people have accepted. They are kept by names, and follow renames."""

from results.analysis.dataset import EventKey, Size
from results.models import Acknowledgement, Guest, Host, Label, Load, State, Study


def key_of(row: Acknowledgement) -> EventKey:
    return EventKey(
        state=row.state or None,
        categories=tuple(row.categories),
        worse=row.worse,
        attributes=tuple(sorted(row.attributes.items())),
        systems=tuple((host, guest) for host, guest in row.systems),
        sizes=tuple(map(Size._make, row.sizes)),
        hosts=row.hosts,
        lapse=row.lapse,
    )


def row_of(study: Study, key: EventKey) -> Acknowledgement:
    return Acknowledgement(
        study=study,
        state=key.state or "",
        categories=list(key.categories),
        worse=key.worse,
        attributes=dict(key.attributes),
        systems=list(map(list, key.systems)),
        sizes=list(map(list, key.sizes)),
        hosts=key.hosts,
        lapse=key.lapse,
    )


def acknowledged(study: Study) -> dict[EventKey, Acknowledgement]:
    return {key_of(row): row for row in study.acknowledgements.all()}


def follow(label: Label, name: str, host: str) -> None:
    """Before a rename or merge gives it this name. `host` is where a guest will be."""

    def renamed(system: list[str | None]) -> tuple[str | None, ...]:
        if isinstance(label, Host) and system[0] == label.name:
            return name, system[1]
        if isinstance(label, Guest) and system == [label.host.name, label.name]:
            return host, name
        return tuple(system)

    for row in label.study.acknowledgements.all():
        if isinstance(label, State) and row.state == label.name:
            row.state = name
        row.systems = list(dict.fromkeys(map(renamed, row.systems)))
        if isinstance(label, Load):
            sizes = map(Size._make, row.sizes)
            row.sizes = [it._replace(load=name) if it.load == label.name else it for it in sizes]
        row.save(update_fields=["state", "systems", "sizes"])
