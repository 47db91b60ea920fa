"""Acting: one plan, carried out a step at a time until it ends for a named reason."""

from contextlib import suppress
from typing import NamedTuple

from goap.agent import events
from goap.agent.availability import Availability
from goap.agent.compiled_brain import BoundAction
from goap.agent.context import AgentContext
from goap.agent.events import Reason
from goap.agent.step import Report, RunningAction
from goap.agent.targets import PlanTargets
from goap.errors import CallbackError
from goap.expr.printer import to_source
from goap.expr.terms import Op, Ref, Term, all_of
from goap.expr.values import UndefinedError, Value, format_value
from goap.model.state import Context, Frame, State
from goap.model.targets import Point
from goap.search.goal_queries import describe_unmet
from goap.search.result import Plan


class EndReason(NamedTuple):
    reason: Reason
    detail: str = ""


class PlanExecutor:
    """No step starts or goes on while a condition of it is false, and each one ends once.

    While a step runs, its conditions and the goal's are evaluated only when a fact that they read
    has changed.
    """

    __slots__ = (
        "_before", "_body", "_frame",
        "_origin", "_repertoire", "_volatile", "_watched", "base_context", "itinerary", "news",
        "performance", "plan", "position", "purpose", "routines",
    )  # fmt: skip

    def __init__(
        self,
        body: AgentContext,
        repertoire: Availability,
        plan: Plan,
        context: Context,
        itinerary: PlanTargets | None,
    ) -> None:
        wiring = body.wiring
        self.plan = plan
        goal, steps = plan.goal or "", plan.steps
        if itinerary is not None:  # Only then can a name be that of a variant.
            goal = wiring.domain.goal(goal).name
            steps = tuple([wiring.domain.action(step).name for step in steps])
        self.purpose = wiring.purposes[goal]
        self.routines = tuple(map(wiring.routines.__getitem__, steps))
        self.itinerary = itinerary
        self.position = 0
        self.performance: RunningAction | None = None
        """Of the step at `position`, once it has started."""
        self.news = body.facts.news
        """The blackboard's, when the plan was taken up."""
        self._body = body
        self._repertoire = repertoire
        self.base_context = context
        """The game's object, and the state in which the goal was taken up."""
        self._frame = None if itinerary else body.facts.frame(context)
        """Without targets, this one serves the goal and every step."""
        self._before = wiring.domain.initial
        """The state in which the running step began, if it hopes for anything."""
        self._origin: Point | None = None
        """Where the agent was when the running step began, if that is a walk."""
        self._watched = 0
        self._volatile = False

    @property
    def interruptible(self) -> bool:
        return self.performance is None or self.performance.action.interruptible

    def context(self, position: int) -> Context:
        """For a step's expressions; at -1, for the goal's."""
        base, itinerary = self.base_context, self.itinerary
        if itinerary is None:
            return base
        return Context(base.owner, base.start, None, itinerary.target(position), itinerary.locate)

    def state_if_abandoned(self) -> State:
        """The facts as they would be if the plan ended now."""
        state = self._body.facts.state
        return state.replace(left) if (left := self._places_left()) else state

    def can_start(self, state: State) -> bool:
        """Whether the goal is still wanted in `state`, and the first step can run there."""
        purpose, goal = self.purpose, Frame(state.row, self.context(-1))
        return (
            bool(self.routines)
            and purpose.wants.unmet(goal) is not None
            and purpose.keep_while.unmet(goal) is None
            and self._lost_target() is None
            and self.routines[0].requires.unmet(Frame(state.row, self.context(0))) is None
        )

    def advance(self, dt: float, changed: int) -> EndReason | None:
        """Check the plan against the `changed` facts, and give the running step its time."""
        performance = self.performance
        if performance is None:
            return self.review()
        ending = None
        if changed & self._watched or self._volatile:
            ending = None if performance.settled else self.review()
        elif changed & (keep_while := self.purpose.keep_while).inputs:
            holds = self._frame is not None and keep_while.unmet(self._frame) is None
            ending = None if holds or performance.settled else self.review()
        elif self.itinerary is not None and not performance.settled:
            ending = self._lost_target()
        if ending is None and performance.advance(dt):
            return self._finish(performance)
        return ending

    def review(self) -> EndReason | None:
        """Why the plan cannot go on as it is, if it cannot."""
        facts, purpose = self._body.facts, self.purpose
        frame = self._frame or facts.frame(self.context(-1))
        wanting = purpose.wants.unmet(frame)
        if wanting is None:
            if self.interruptible:
                return EndReason(Reason.GOAL_COMPLETED)
        elif self.position == len(self.routines):
            return EndReason(Reason.GOAL_NOT_MET, _breach(wanting, facts.state, "is"))
        elif lapsed := purpose.keep_while.unmet(frame):
            return EndReason(Reason.GOAL_NO_LONGER_VALID, _breach(lapsed, facts.state, "became"))
        lost = None if self.itinerary is None else self._lost_target()
        return lost or self._review_step(self.routines[self.position])

    def start(self) -> EndReason | None:
        """Start the next step, which `review` has just passed, and run it for no time."""
        body, routine = self._body, self.routines[self.position]
        action = routine.action
        if objection := self._repertoire.objection(action.name, body.commons.stream.t):
            return EndReason(Reason.REQUIRED_FACT_CHANGED, objection)
        self._watched = self.purpose.wants.inputs | routine.watched
        self._volatile = self.purpose.volatile or routine.volatile
        target = self.itinerary.target(self.position) if self.itinerary else None
        if routine.hopes:
            self._before = body.facts.state
        self._origin = body.position() if routine.leaves else None
        step = self.plan.steps[self.position]
        self.performance = performance = RunningAction(
            routine.behaviour, step, action, target, body
        )
        self._tell(events.ActionStarted, performance)
        return self._finish(performance) if performance.advance(0.0) else None

    def abandon(self, detail: str) -> None:
        """Stop the running step, if there is one, and let go of every target."""
        if (performance := self.performance) is not None:
            performance.close()
            self._body.commons.commands.pop(self._body.name, None)
            self._cut_short(events.ActionCancelled, performance, detail)
        if self.itinerary:
            self.itinerary.release()

    def _lost_target(self) -> EndReason | None:
        """A step that is not rechecked may use up its own target."""
        running = self.performance
        spared = running.candidate if running and not running.action.recheck else None
        lost = self.itinerary and self.itinerary.lost(spared)
        return EndReason(Reason.TARGET_INVALIDATED, f"{lost} is gone") if lost else None

    def _review_step(self, routine: BoundAction) -> EndReason | None:
        facts, action, running = self._body.facts, routine.action, self.performance is not None
        frame = self._frame or facts.frame(self.context(self.position))
        if (action.recheck or not running) and (broken := routine.requires.unmet(frame)):
            detail = _breach(broken, facts.state, "became" if running else "is")
            return EndReason(Reason.REQUIRED_FACT_CHANGED, detail)
        if running and action.abort_when and routine.abort_when.unmet(frame) is None:
            return EndReason(Reason.ABORTED, to_source(all_of(action.abort_when)))
        return None

    def _finish(self, performance: RunningAction) -> EndReason | None:
        body, routine = self._body, self.routines[self.position]
        step = self.plan.steps[self.position]
        if performance.status is Report.CANCELLED:
            return EndReason(Reason.ABORTED, performance.detail)
        if performance.status is not Report.SUCCESS:
            return self._fail(performance, performance.detail)
        context = self.context(self.position)
        try:
            predicted = self._apply(routine, context, step)
            midway = body.facts.state if routine.then else None
            body.facts.apply(routine.then, context, step)
        except UndefinedError as error:
            return self._fail(performance, f"an effect has no value: {error}")
        self._repertoire.succeeded(routine.action.name, step)
        self._close(events.ActionSucceeded, performance)
        self.position += 1
        if self.itinerary:
            self.itinerary.release(self.position)
        body.run_hooks(step, routine.hooks)
        body.sense()
        if body.commons.stream.subscribers:
            self._check(step, predicted, midway)
        return self.review()

    def _fail(self, performance: RunningAction, why: str) -> EndReason:
        step = performance.name
        self._repertoire.failed(performance.action.name, step, self._body.commons.stream.t)
        self._cut_short(events.ActionFailed, performance, why)
        return EndReason(Reason.ACTION_FAILED, f"{step}: {why}")

    def _apply(self, routine: BoundAction, context: Context, step: str) -> dict[str, Value]:
        """Make a finished action's effects real. Gives their values, and any that are hoped for."""
        body = self._body
        body.expire(lambda sensor: not routine.hoped.isdisjoint(sensor.facts))
        values = body.facts.apply(routine.effects, context, step)
        if routine.hopes and body.commons.stream.subscribers:
            with suppress(UndefinedError):
                values |= self._before.effect_values(routine.hopes, context)
        if routine.then:
            body.sense()
        return values

    def _check(self, step: str, predicted: dict[str, Value], midway: State | None) -> None:
        """An effect that had appeared `midway`, before `then` was applied, has not been missed."""
        facts = self._body.facts
        missed = {
            name: sensed
            for name, value in predicted.items()
            if (sensed := facts.state[name]) != value and (midway is None or midway[name] != value)
        }
        self._body.report(events.StepChecked, step, predicted, missed)

    def _places_left(self) -> dict[str, Value]:
        """None for each location fact that the running step has made untrue."""
        body = self._body
        if self.performance is None or self._origin is None:
            return {}
        # An object with no position is given the domain's, which says nothing of its movement.
        if self._origin is not body.wiring.domain.position:
            with suppress(CallbackError):
                if body.position() == self._origin:
                    return {}
        return dict.fromkeys(self.routines[self.position].leaves)

    def _cut_short(
        self, type_: type[events.ActionEvent], ended: RunningAction, detail: str
    ) -> None:
        if self._origin is not None and (left := self._places_left()):
            self._body.facts.store(left, ended.name)
        self._close(type_, ended, detail)

    def _close(
        self, type_: type[events.ActionEvent], ended: RunningAction, detail: str = ""
    ) -> None:
        self.performance = None
        action = ended.action
        if action.cooldown:
            t = self._body.commons.stream.t
            self._repertoire.cool("action", action.name, t, action.cooldown)
        self._tell(type_, ended, detail)

    def _tell(self, type_: type[events.ActionEvent], step: RunningAction, detail: str = "") -> None:
        if self._body.commons.stream.subscribers:
            self._body.report(type_, step.name, detail, step.candidate and step.candidate.name)


def _breach(condition: Term, state: State, verb: str) -> str:
    """A false condition, in words: `HasAxe became false`, `needs Ammo > 0, is 0`."""
    negated = isinstance(condition, Op) and condition.operator == "not"
    bare = condition.args[0] if isinstance(condition, Op) and negated else condition
    if isinstance(bare, Ref) and not bare.at_start:
        return f"{bare.name} {verb} {format_value(state[bare.name])}"
    return describe_unmet(condition, state)
