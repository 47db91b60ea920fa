"""One agent's tick: sense, change mode, act, and queue for a plan when it needs one."""

import logging
import math
from functools import partial
from typing import Final

from goap.agent import events
from goap.agent.backoff import Backoff
from goap.agent.body import Body
from goap.agent.callouts import as_callback_error, call
from goap.agent.circumstances import Bar, Pace, Restraint
from goap.agent.events import Reason
from goap.agent.modes import ModeKeeper
from goap.agent.pacing import next_beat
from goap.agent.pursuit import Ending
from goap.agent.reloading import carried_over
from goap.agent.will import Will
from goap.agent.wiring import Wiring
from goap.model.errors import CallbackError
from goap.model.modes import ModeTransition
from goap.model.printer import text
from goap.model.state import Context
from goap.model.terms import all_of
from goap.model.values import UndefinedError

_log: Final = logging.getLogger("goap")


class Mind:
    """Joins the parts. It chooses at most once a tick, so no domain can make a tick endless."""

    __slots__ = ("_every", "_fault", "_owed", "_wake", "body", "modes", "will")

    def __init__(self, body: Body, will: Will, modes: ModeKeeper, every: float) -> None:
        self.body = body
        self.will = will
        self.modes = modes
        self._every = every
        self._wake = body.commons.stream.t + every * body.phase
        self._owed = 0.0
        self._fault: Backoff | None = None

    @property
    def stopped(self) -> bool:
        return self._wake == math.inf

    def tick(self, dt: float, t: float) -> None:
        if t < self._wake:
            self._owed += dt
            return
        if self._every:
            dt, self._owed = dt + self._owed, 0.0
            self._wake = next_beat(t, self._every, self.body.phase)
        body, will = self.body, self.will
        try:
            if body.wiring.senses:
                body.sense()
            if t >= self.modes.due and (transition := self.modes.fired(t)):
                self._change_mode(transition)
            if will.pending is not None:
                self.interrupt(will.pending)
            abandon = body.wiring.parts.abandon
            if abandon and will.pursuit and (why := call("the policy", abandon, body.agent)):
                self.interrupt(
                    Ending(Reason.ABORTED, why if isinstance(why, str) else "the policy")
                )
            if will.act(dt, t) and not self.stopped:
                body.commons.queue.waiting[self] = None
                if will.pursuit is not None and will.pursuit.performance is None:
                    body.commons.queue.between_steps.append(self)
            elif will.pursuit is None and will.chooser.should_look(t):
                body.commons.queue.watching[self] = None
        except Exception as error:
            self._recover(error, t)

    def deliberate(self, expansions: int) -> tuple[int, bool]:
        """Its turn in the planning queue."""
        t = self.body.commons.stream.t
        try:
            done = self.will.deliberate(self.modes.mode, expansions, t)
        except Exception as error:
            self._recover(error, t)
            done = True
        return self.will.spent, done

    def carry_on(self) -> bool:
        """Start the next step without waiting for a review. True if it no longer needs a turn."""
        t = self.body.commons.stream.t
        try:
            return self.will.carry_on(t)
        except Exception as error:
            self._recover(error, t)
            return True

    def look(self) -> bool:
        """Its turn among those that watch."""
        t = self.body.commons.stream.t
        try:
            return not self.stopped and self.will.chooser.look(self.modes.mode, t)
        except Exception as error:
            self._recover(error, t)
            return False

    def sense(self) -> None:
        """Update the facts outside its own tick. A failure is reported, not raised."""
        commons = self.body.commons
        try:
            self.body.sense()
        except CallbackError as error:
            commons.when_at_rest(partial(self._recover, error, commons.stream.t))

    def interrupt(self, ending: Ending) -> None:
        """Drop the plan, and any choice that is under way."""
        self.body.commons.queue.waiting.pop(self, None)
        self.will.end(ending)

    def suspend(self) -> None:
        """Tick no more. Unlike `halt`, this is safe while one of its behaviours is running."""
        self._wake = math.inf
        self.body.commons.queue.waiting.pop(self, None)

    def halt(self, ending: Ending) -> None:
        self.suspend()
        self.interrupt(ending)

    def wake(self) -> None:
        self._wake = self._owed = 0.0

    def snapshot(self) -> events.Snapshot:
        body, pursuit = self.body, self.will.pursuit
        return events.Snapshot(
            body.commons.stream.t,
            body.report.agent,
            body.wiring.domain,
            body.facts.state,
            self.will.decided,
            pursuit.position if pursuit else None,
            pursuit.performance.started if pursuit and pursuit.performance else None,
            self.modes.mode,
            self.stopped,
            body.memory.traces() if body.wiring.parts.retentions else (),
            pursuit.itinerary.claims() if pursuit and pursuit.itinerary else {},
            self._restraints(),
            self.will.repertoire.reweighings(),
            body.senses.schedules(),
            Pace(self._every, body.phase) if self._every else None,
        )

    def restraints_changed(self) -> None:
        self.body.report.restraints_changed()

    def report_restraints(self) -> None:
        reweighings = self.will.repertoire.reweighings()
        self.body.report(events.RestraintsChanged, self._restraints(), reweighings)

    def rewire(self, wiring: Wiring) -> None:
        """Go on with an edited domain, and plan afresh."""
        body, domain, mode = self.body, wiring.domain, self.modes.mode
        self.interrupt(Ending(Reason.MANUAL, "the domain was reloaded"))
        body.wiring = wiring
        body.facts.lay_out(carried_over(body.facts.state, domain), wiring.columns)
        body.expire(lambda _: True)
        self.will.forget()
        if mode not in domain.modes:
            self.modes.enter(domain.initial_mode)
        body.report.stream.publish(self.snapshot())
        body.report(events.Noted, f"the domain {domain.name} was reloaded")

    def _restraints(self) -> tuple[Restraint, ...]:
        commons = self.body.commons
        t, found = commons.stream.t, self.will.repertoire.restraints(commons.stream.t)
        for bar, rest in ((Bar.RETRY, self.will.chooser.retry), (Bar.FAULT, self._fault)):
            if rest is not None and t < rest.until:
                found.append(Restraint(bar, since=rest.since, until=rest.until))
        if self in commons.queue.overdue:
            found.append(Restraint(Bar.QUEUE, since=commons.queue.overdue[self]))
        return tuple(found)

    def _change_mode(self, transition: ModeTransition) -> None:
        body, mode = self.body, self.body.wiring.domain.modes[transition.to]
        when = text(all_of(transition.when))
        body.report(events.ModeChanged, mode.name, self.modes.mode or "", when)
        self.modes.enter(mode.name)
        self.interrupt(Ending(Reason.MODE_CHANGED, mode.name))
        try:
            body.facts.apply(body.wiring.real(mode.on_enter), Context(body.owner), mode.name)
        except UndefinedError as error:
            raise CallbackError(f"`on_enter` of {mode.name} has no value: {error}") from None

    def _recover(self, raised: Exception, t: float) -> None:
        """Report it, and rest for longer each time that it happens again at once."""
        error = as_callback_error(raised)
        _log.error("%s: %s", self.body.report.agent, error, exc_info=error.__cause__)
        self.body.report(events.CallableFailed, str(error))
        self.interrupt(Ending(Reason.ABORTED, str(error)))
        if self._fault is None or t > self._fault.until + max(1.0, self._every):
            self._fault = Backoff()
        self._fault.fail(t)
        self.restraints_changed()
        self._wake = max(self._wake, self._fault.until)
