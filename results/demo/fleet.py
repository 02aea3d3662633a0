"""A simulated fleet over a year. Nothing in it was measured."""

from results.analysis.history.simulation import Planted, simulate
from results.datasets.analyses import analysis_of
from results.labels.acknowledgements import row_of
from results.labels.attributes import attributes_set
from results.models import Study, SystemFacts
from results.studies.locks import changing

STUDY = (
    "simulated-fleet",
    "Simulated fleet: 40 hosts over a year",
    "What have a year's monthly patches cost 40 hosts of three models? The data is simulated.",
    "a seeded simulation with five planted events. No machine was measured",
)
_JULY = 6
_NOTES = {"2026-03": "new memory mitigation", "2026-07": "firmware update"}
FLEET = simulate(
    2026,
    (
        Planted("step", 2, "memory", -5),
        Planted("step", _JULY, "storage", -8, model="R650"),
        Planted("step", 9, "storage", -20, hosts=(17,)),
        Planted("drift", 0, "cpu", -7, model="DL380"),
        Planted("suspect", 11, "memory", -18, hosts=(28,)),
    ),
    runs=2,
)


def furnish(study: Study) -> None:
    """What a team would have added to the results: an inventory, notes, facts and a decision."""
    inventory = dict(zip(FLEET.hosts, FLEET.attributes, strict=True))
    attributes_set(study=study, actor=None, values={(h, ""): own for h, own in inventory.items()})
    with changing(study):
        for state, note in _NOTES.items():
            study.states.filter(name=state).update(note=note)
        states = list(study.states.all())
        SystemFacts.objects.bulk_create(
            SystemFacts(study=study, host=host, state=state, facts={"microcode": microcode})
            for host in study.hosts.all()
            for month, state in enumerate(states)
            for microcode in [_microcode(inventory[host.name]["model"], month)]
        )
    study.refresh_from_db()
    event = next(each for each in analysis_of(study).history().events if each.state == "2026-03")
    with changing(study):
        accepted = row_of(study, event.key)
        accepted.reason, accepted.by = "The known cost of the mitigation. It stays on.", "Benchsite"
        accepted.save()


def _microcode(model: str, month: int) -> str:
    return "0x2c" if model == "R650" and month >= _JULY else "0x2b"
