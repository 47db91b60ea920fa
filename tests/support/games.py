"""A one-agent game for a domain, in which a test can wire what it needs."""

import goap
from goap import events


def timed(owner, step):
    return step.wait(step.action.duration, progress=1)


class Game:
    """It is its own agent's object. `wire(brain)` runs first; `behaviour` serves the rest."""

    def __init__(self, domain, behaviour=timed, wire=None, crowd=None, serves=None, **keys):
        self.domain = goap.loads(domain) if isinstance(domain, str) else domain
        self.brain = goap.Brain(self.domain)
        if wire:
            wire(self.brain)
        if behaviour:
            self.brain.behaviour(*(serves or self.domain.actions))(behaviour)
        self.done, self.position = False, (0, 0)
        self.crowd, self.log = crowd or goap.Crowd(), []
        self.crowd.subscribe(self.log.append)
        self.agent = self.crowd.add(self.brain, self, **keys)
        self.facts = self.agent.facts

    def tick(self, times=1):
        """Ticks are 0.1 s. Gives the last one's commands."""
        return [self.crowd.tick(0.1) for _ in range(times)][-1]

    def seen(self, type_):
        return [event for event in self.log if isinstance(event, type_)]

    @property
    def plans(self):
        return [event.plan for event in self.seen(events.PlanStarted)]

    @property
    def endings(self):
        return [(event.reason, event.detail) for event in self.seen(events.PlanInvalidated)]

    @property
    def completed(self):
        return [event.goal for event in self.seen(events.PlanCompleted)]
