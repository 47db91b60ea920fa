"""Acting: one plan, carried out a step at a time until it ends for a named reason."""

from dataclasses import dataclass

from goap.agent import events
from goap.agent.backoff import Setbacks
from goap.agent.blackboard import Blackboard
from goap.agent.brain import Wiring
from goap.agent.events import Reason
from goap.agent.reporting import Reporter
from goap.agent.step import Performance, Step
from goap.model.actions import Action
from goap.model.goals import Goal
from goap.model.state import Context, State
from goap.model.terms import Op, Ref, Term
from goap.model.values import UndefinedError, show
from goap.search.choice import needs


@dataclass(frozen=True, slots=True)
class Ending:
    reason: Reason
    detail: str = ""


@dataclass(slots=True)
class Pursuit:
    """No step starts or goes on while a condition of it is false, and each one ends once."""

    goal: Goal
    steps: tuple[str, ...]
    context: Context
    wiring: Wiring
    facts: Blackboard
    setbacks: Setbacks
    report: Reporter
    position: int = 0
    performance: Performance | None = None
    """Of the step at `position`, once it has started."""

    def advance(self, dt: float) -> Ending | None:
        """Give the running step its time. If that ends it, the next one starts at once."""
        ending = self._review()
        if ending is None and self.performance is not None:
            ending = self._perform(self.performance, dt)
        if ending is None and self.performance is None:
            ending = self._perform(self._start(), 0.0)
        return ending

    def cancel(self, detail: str) -> None:
        """Stop the running step, if there is one."""
        performance, self.performance = self.performance, None
        if performance is not None:
            performance.cancel()
            self.report(events.ActionCancelled, self._action.name, detail)

    @property
    def _action(self) -> Action:
        return self.wiring.domain.actions[self.steps[self.position]]

    def _review(self) -> Ending | None:
        state, context = self.facts.state, self.context
        wanting = next(state.unmet(self.goal.wants, context), None)
        if wanting is None:
            return Ending(Reason.GOAL_COMPLETED)
        if self.position == len(self.steps):
            return Ending(Reason.GOAL_NOT_MET, _breach(wanting, state, "is"))
        if lapsed := next(state.unmet(self.goal.relevance(running=True), context), None):
            return Ending(Reason.GOAL_NO_LONGER_VALID, _breach(lapsed, state, "became"))
        if broken := next(state.unmet(self._action.requires, context), None):
            verb = "became" if self.performance else "is"
            return Ending(Reason.REQUIRED_FACT_CHANGED, _breach(broken, state, verb))
        return None

    def _start(self) -> Performance:
        action = self._action
        step = Step(action, self.context.owner, self.facts)
        behaviour = self.wiring.behaviours[action.name]
        self.performance = Performance(behaviour.run, step, self.report.stream.t)
        self.report(events.ActionStarted, action.name)
        return self.performance

    def _perform(self, performance: Performance, dt: float) -> Ending | None:
        if not performance.advance(dt):
            return None
        action = self._action
        failure = self._apply(action) if performance.failure is None else performance.failure
        self.performance = None
        if failure is not None:
            self.setbacks.failed(action.name, self.report.stream.t)
            self.report(events.ActionFailed, action.name, failure)
            return Ending(Reason.ACTION_FAILED, f"{action.name}: {failure}")
        self.setbacks.succeeded(action.name)
        self.position += 1
        self.report(events.ActionSucceeded, action.name)
        self.facts.sense()
        return self._review()

    def _apply(self, action: Action) -> str | None:
        """Make a finished action's effects real, or say why they cannot be."""
        mirror = self.wiring.behaviours[action.name].mirror
        try:
            self.facts.apply(action.effects, self.context, action.name, mirror=mirror)
            if action.then:
                self.facts.sense()
                self.facts.apply(action.then, self.context, action.name)
        except UndefinedError as error:
            return f"an effect has no value: {error}"
        return None


def _breach(condition: Term, state: State, verb: str) -> str:
    """A false condition, in words: `HasAxe became false`, `needs Ammo > 0, is 0`."""
    negated = isinstance(condition, Op) and condition.operator == "not"
    bare = condition.args[0] if isinstance(condition, Op) and negated else condition
    if isinstance(bare, Ref) and not bare.at_start:
        return f"{bare.name} {verb} {show(state[bare.name])}"
    return needs(condition, state)
