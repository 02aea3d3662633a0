"""The preview's form: what it offers, and what it sends."""

import json
from dataclasses import asdict
from typing import Any, NamedTuple

from django.http import QueryDict

from results.labels.labelling import LabelNames
from results.uploads.preview.offering import Preview
from results.uploads.suggestions.labels import VaryingPart
from results.uploads.suggestions.roles import ROLES, WORKLOAD

KINDS = ("state", "host", "guest", "load", "target")
_ROLE_NAMES = {
    "state": "State",
    "host": "Host",
    "guest": "Guest (VM)",
    "load": "Load",
    "target": "Target",
    "repetition": "Repetitions",
    "workload": "Workload, as the files say",
}
_MOST_VALUES = 8


class Choices(NamedTuple):
    pattern: str
    state_part: str  # The answer to "What do you want to compare?"
    others: dict[str, str]  # Roles, by the keys of parts.

    @classmethod
    def of(cls, fields: QueryDict) -> "Choices":
        state_part = fields.get("state_part", "")
        roles = {name[5:]: fields[name] for name in fields if name.startswith("role-")}
        others = {k: str(role) for k, role in roles.items() if role in ROLES and k != state_part}
        return cls(fields.get("pattern", "").strip(), state_part, others)

    @property
    def roles(self) -> dict[str, str]:
        return self.others | ({self.state_part: "state"} if self.state_part else {})

    @property
    def shown(self) -> str:
        """It tells whether the labels in a form were suggested for the choices in that form."""
        return json.dumps(self, sort_keys=True)


class Row(NamedTuple):
    labels: LabelNames
    typed: dict[str, str]  # Those that differ from what was offered. They outlast new suggestions.


def parts_for(preview: Preview, choices: Choices) -> dict[str, Any]:
    labels = [part for part in preview.parts if part.role in KINDS]
    states = [part.key for part in labels if part.role == "state"]
    asks = bool(choices.state_part) or (not preview.evident and len(labels) > 1)
    answer = choices.state_part or next(iter(states), "")
    in_turn = sorted(preview.parts, key=lambda part: part.role not in KINDS)
    return {"asks": asks, "parts": [_part(part, choices, answer) for part in in_turn]}


def _part(part: VaryingPart, choices: Choices, answer: str) -> dict[str, Any]:
    """What was only guessed is sent as a blank, so that it can follow another choice."""
    return {
        **part._asdict(),
        "values": part.values[:_MOST_VALUES],
        "more": max(len(part.values) - _MOST_VALUES, 0),
        "is_label": part.role in KINDS,
        "is_answer": part.key == answer,
        "answer": choices.state_part if part.key == answer else part.key,
        "options": [
            (choices.others.get(part.key, ""), name, True)
            if role == part.role
            else (role, name, False)
            for role, name in _ROLE_NAMES.items()
            if role != WORKLOAD or role == part.role
        ],
    }


def offer(labels: LabelNames) -> str:
    return "\t".join(getattr(labels, kind) for kind in KINDS)


def posted_rows(fields: QueryDict) -> dict[int, Row]:
    """By upload id."""
    offers = dict(zip(fields.getlist("upload"), fields.getlist("offered"), strict=False))
    rows = {}
    for pk, *names in zip(*(fields.getlist(name) for name in ("upload", *KINDS)), strict=False):
        if pk.isdecimal() and len(pk) < 19:
            labels = LabelNames.pick(dict(zip(KINDS, names, strict=True)))
            offered = dict(zip(KINDS, offers.get(pk, "").split("\t"), strict=False))
            typed = {k: name for k, name in asdict(labels).items() if name != offered.get(k, "")}
            rows[int(pk)] = Row(labels, typed)
    return rows
