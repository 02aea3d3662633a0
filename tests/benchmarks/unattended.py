"""What a portal does by itself while faults strike: a schedule runs, and a webhook is told."""

import re
from collections import Counter

from tests.runners.machines import Lab
from tests.stack.programs import wait_for

_LOSS = "host,state,metric,value,better\nA,Pre,Score,100,higher\nA,Post,Score,50,higher\n"
_TIMES = """
from runners.models import Plan
print(*(plan.due_at.isoformat() for plan in Plan.objects.exclude(due_at=None)))
"""


def settings_for(hook):
    return {"BENCHSITE_CHANNEL_OPS": hook.url, "BENCHSITE_NOTIFY_QUIET_SECONDS": "1"}


class Unattended(Lab):
    def __init__(self, portal, hook):
        super().__init__(portal, portal.folder)
        self.hook, self.losses, self.schedule = hook, [], None

    def fire_schedule(self):
        if self.schedule is None:
            self.enrol()
            self._subscribe(self.slug)
            probe = {"benchmark": "probe", "settings": {"seconds": 1}}
            once = {"benchmarks": [probe], "repetitions": 1, "warmup_runs": 0}
            plan = self.post("{study}/plans/", state="Before", systems=[{"host": "HV"}], **once)
            self.ended(plan["id"], "plans")
            answer = self.api.put(f"plans/{plan['id']}/schedule/", json={"cron": "* * * * *"})
            self.schedule = answer.json()["id"]
        self.fire_schedules()

    def turn_a_study_worse(self):
        self.losses.append(self.api.new_study(f"Loss {len(self.losses)}"))
        self._subscribe(self.losses[-1])
        assert self.api.submit(self.losses[-1], _LOSS).status_code == 202

    def check(self):
        """Returns the number of scheduled plans, of messages, and of those that arrived twice."""
        wait_for(lambda: len(self.rows("plans")) > 1, "the schedule to fire", pause=1)
        assert self.api.delete(f"schedules/{self.schedule}/").ok
        plans = [self.ended(plan["id"], "plans") for plan in self.rows("plans")]
        assert {plan["status"] for plan in plans} == {"done"}, plans
        # Not by the states' names: the times that this brings forward may share a minute.
        times = self.portal.shell(_TIMES).split()
        assert len(set(times)) == len(plans) - 1, f"A time started two plans: {times}"

        def named():
            bodies = "\n".join(each["body"] for each in self._sent(self.slug))
            return sorted(map(int, re.findall(r"^Plan (\d+)", bodies, re.MULTILINE)))

        ids = sorted(plan["id"] for plan in plans)
        wait_for(lambda: set(named()) >= set(ids), "every plan's end to be told", pause=1)
        assert named() == ids, "A plan's end was told twice"
        sent = self._sent(self.slug)
        for number, slug in enumerate(self.losses):
            own = wait_for(lambda slug=slug: self._sent(slug), f"news of {slug}", pause=1)
            assert [each["title"] for each in own] == [f"Loss {number}: now worse"]
            sent += own
        arrived = Counter((each["title"], each["message"]) for each in self.hook.messages)
        assert arrived.keys() == {(each["title"], each["body"]) for each in sent}
        return len(plans) - 1, len(sent), arrived.total() - len(sent)

    def _subscribe(self, slug):
        assert self.api.put(f"studies/{slug}/notifications/", json={"channels": ["ops"]}).ok

    def _sent(self, slug):
        """Its messages, once they have all been sent."""
        rows = self.api.rows(f"studies/{slug}/notifications/messages/")
        return rows if all(row["sent_at"] for row in rows) else []
