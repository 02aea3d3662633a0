"""Facts that people type for a system in a state."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import key_of, tidy
from results.labels.edits import drop_unused
from results.labels.labelling import Labeller, LabelNames
from results.models import Study, SystemFacts
from results.parsers.tools.mitigations import MITIGATIONS, STATES
from results.studies.activity import record
from results.studies.locks import changing

PLACE = ("host", "guest", "state")


def facts_set(
    *,
    study: Study,
    actor: User,
    labels: LabelNames,
    facts: Mapping[str, str],
    moved_from: LabelNames | None = None,
) -> SystemFacts:
    """Add to what was typed for a system in a state. A blank value takes a fact away.

    `moved_from` are wrong labels, whose typed facts come along.
    """
    if not labels.host or not labels.state:
        raise Refusal("Say which host and state the facts are of.")
    given = {tidy(name): tidy(value) for name, value in facts.items()}
    for name, value in given.items():
        _check_fact(name, value)
    with changing(study):
        place = place_of(study, labels)
        now = LabelNames(**{kind: label.name for kind, label in place.items() if label})
        if moved_from:
            _move(study, moved_from, place, {name for name, value in given.items() if not value})
            given = {name: value for name, value in given.items() if value}
        # A merge can leave several typed rows in one place. A dispute stays until it is settled.
        row, *others = typed_facts(study, now) or [SystemFacts(study=study, facts={}, **place)]
        kept = {name: value for name, value in (row.facts | given).items() if value}
        for other in others:
            rest = {name: value for name, value in other.facts.items() if name not in given}
            other.facts = {name: v for name, v in rest.items() if kept.setdefault(name, v) != v}
            if other.facts:
                other.save()
            else:
                other.delete()
        if not kept and not row.pk:
            raise Refusal("Set at least one fact.", field="facts")
        row.facts = kept
        row.save()
        record(study, actor, "set", f"facts of {labels}")
        if not kept:
            facts_delete(facts=row, actor=actor)
    return row


def typed_facts(study: Study, labels: LabelNames) -> list[SystemFacts]:
    place = {f"{kind}__key": key_of(getattr(labels, kind)) or None for kind in PLACE}
    return list(study.system_facts.filter(upload=None, **place))


def _move(study: Study, labels: LabelNames, place: dict[str, Any], cleared: set[str]) -> None:
    """Screenshots come too, unless they may document runs that are really there."""
    for row in typed_facts(study, labels):
        earlier = {kind: getattr(row, kind) for kind in PLACE}
        facts = {name: value for name, value in row.facts.items() if name not in cleared}
        study.system_facts.filter(pk=row.pk).update(facts=facts, **place)
        runs = study.runs.filter(host=row.host, guest=row.guest, condition__state=row.state)
        if not runs.exists():
            study.attachments.filter(upload=None, **earlier).update(**place)
        drop_unused(earlier.values())


def facts_delete(*, facts: SystemFacts, actor: User) -> None:
    if facts.upload:
        raise Refusal(f"These facts come from {facts.upload}. Delete that upload.", status=409)
    with changing(facts.study):
        record(
            facts.study, actor, "deleted", f"facts of {facts.guest or facts.host}, {facts.state}"
        )
        facts.delete()
        drop_unused([facts.host, facts.guest, facts.state])


def _check_fact(name: str, value: str) -> None:
    if not name:
        raise Refusal("Give each fact a name.", field="facts")
    if not name.startswith("mitigation.") or not value:
        return
    if name not in MITIGATIONS:
        raise Refusal(f"A mitigation is one of: {', '.join(MITIGATIONS)}.", field="facts")
    if value not in STATES:
        raise Refusal(f"A mitigation's state is one of: {', '.join(STATES)}.", field="facts")


def place_of(study: Study, labels: LabelNames) -> dict[str, Any]:
    rows = Labeller(study).labels(replace(labels, load="", target=""))
    return {kind: rows[kind] for kind in PLACE}
